// The one place where ReplicaSets meet their Deployments, for the cluster and for a dump alike.
import { isDeepStrictEqual } from 'node:util';
import type { Deployment, Family, ListedSet, ReplicaSet } from '../model/objects.js';

/** The UID of the Deployment that controls a set. */
export function ownerOf({ controller }: ListedSet): string | null {
  return controller?.isDeployment ? controller.uid : null;
}

/**
 * Files sets under their owners one at a time, so that a large list is never held whole. A set or a family that is
 * as it was `before` stays the object that it was: the fleet is never held twice, and `===` tells what changed.
 */
export class OwnerJoin {
  /** Sets with no controller, or with an owner that is not among the Deployments. */
  readonly strays: ListedSet[] = [];
  /** By the Deployment's UID. */
  readonly #families = new Map<string, Family>();
  #owned = 0;

  constructor(
    deployments: Iterable<Deployment>,
    private readonly before?: ReadonlyMap<string, Family>,
  ) {
    for (const deployment of deployments) this.#families.set(deployment.uid, { deployment, sets: [] });
  }

  add(listed: ListedSet): void {
    const family = this.#families.get(ownerOf(listed) ?? '');
    if (family) {
      const known = this.before?.get(family.deployment.uid)?.sets.find(({ name }) => name === listed.name);
      family.sets.push(known && isDeepStrictEqual(known, listed.set) ? known : listed.set);
      this.#owned++;
    } else if (!listed.controller || listed.controller.isDeployment) this.strays.push(listed);
  }

  /** How much it holds, in whole objects. What is kept of an owned set is about a quarter of one. */
  held(): number {
    return this.#owned / 4 + this.strays.length;
  }

  families(): Family[] {
    return [...this.#families.values()].map((unsorted) => {
      const family = { ...unsorted, sets: unsorted.sets.toSorted(newestFirst) };
      const known = this.before?.get(family.deployment.uid);
      return known && isDeepStrictEqual(known, family) ? known : family;
    });
  }
}

/** By revision. Of two with the same number, the controller prefers the one created first. */
function newestFirst(a: ReplicaSet, b: ReplicaSet): number {
  return (
    (b.revision ?? 0) - (a.revision ?? 0) ||
    (a.createdAt ?? 0) - (b.createdAt ?? 0) ||
    (a.name < b.name ? -1 : 1)
  );
}
