// The one place where ReplicaSets meet their Deployments, for the cluster and for a dump alike.
import {
  allContainers,
  type Deployment,
  type Family,
  type ListedSet,
  type ReplicaSet,
} from '../model/objects.js';

/** The UID of the Deployment that controls a set. */
export function ownerOf({ controller }: ListedSet): string | null {
  return controller?.isDeployment ? controller.uid : null;
}

/** Files sets under their owners one at a time, so that a large list is never held whole. */
export class OwnerJoin {
  /** Sets with no controller, or with an owner that is not among the Deployments. */
  readonly strays: ListedSet[] = [];
  /** How many sets other kinds of controller own. */
  foreign = 0;
  /** By the Deployment's UID. */
  readonly #families = new Map<string, Family>();
  #owned = 0;

  constructor(deployments: Iterable<Deployment>) {
    for (const deployment of deployments) this.#families.set(deployment.uid, { deployment, sets: [] });
  }

  add(listed: ListedSet): void {
    const family = this.#families.get(ownerOf(listed) ?? '');
    if (family) {
      family.sets.push(listed.set);
      shareNames(listed.set, family.deployment);
      this.#owned++;
    } else if (listed.controller && !listed.controller.isDeployment) this.foreign++;
    else this.strays.push(listed);
  }

  /** How much it holds, in whole objects. What is kept of an owned set is about a quarter of one. */
  held(): number {
    return this.#owned / 4 + this.strays.length;
  }

  families(): Family[] {
    return [...this.#families.values()].map((family) => ({
      ...family,
      sets: family.sets.toSorted(newestFirst),
    }));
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

/** A container's name is then held once, and not once for each revision. */
function shareNames(set: ReplicaSet, deployment: Deployment): void {
  const own = allContainers(deployment.template);
  for (const container of allContainers(set.template))
    container.name = own.find(({ name }) => name === container.name)?.name ?? container.name;
}
