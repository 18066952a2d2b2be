// Reads one scope: every Deployment, then either all ReplicaSets (a sweep) or only those that may have changed.
import { isDeepStrictEqual } from 'node:util';
import type { Deployment, Family, Listing } from '../../model/objects.js';
import { KINDS } from '../decode/kinds.js';
import { list, type Collector } from './list.js';
import { relistChanged } from './relist.js';
import type { Session } from './session.js';
import { sweepAll, type Joined } from './sweep.js';

/** What the last successful read of a scope knew. */
export interface ScopeCache extends Joined {
  listing: Listing;
  decoded: Map<string, Deployment>;
}

export async function readScope(
  session: Session,
  known: ScopeCache | undefined,
  sweepInterval: number,
): Promise<ScopeCache> {
  const decoded = known?.decoded ?? new Map<string, Deployment>();
  // Versions that are out of date go before the list, which may fail after it has added some more.
  decoded.forEach(({ uid, resourceVersion }, stamp) => {
    if (known?.families.get(uid)?.deployment.resourceVersion !== resourceVersion) decoded.delete(stamp);
  });
  // Deployments come first, so that every set their status speaks of is in the later list.
  const query = { ...KINDS.Deployment, scope: session.scope, decoded };
  const { collected, malformed } = await list(session, query, () => keepingUnchanged(known?.families));
  const deployments = [...collected.objects.values()];

  const due = !known || performance.now() - known.sweep.at >= sweepInterval;
  const { families, sweep } =
    (due ? null : await relistChanged(session, deployments, known)) ??
    (await sweepAll(session, deployments, known));
  const listing = {
    families: deployments.map(({ uid }) => families.get(uid)).filter((family) => family !== undefined),
    orphans: sweep.orphans,
    malformed: [...malformed, ...sweep.malformed],
    clockOffset: session.clockOffset,
  };
  return { listing, families, sweep, decoded };
}

/**
 * An unchanged Deployment stays the object that it was. Its resource version alone cannot say so:
 * the same object fingerprints differently after the API server is upgraded.
 */
function keepingUnchanged(
  families: ReadonlyMap<string, Family> | undefined,
): Collector<Deployment> & { objects: Map<string, Deployment> } {
  const objects = new Map<string, Deployment>();
  return {
    objects,
    held: () => objects.size,
    add(deployment) {
      const before = families?.get(deployment.uid)?.deployment;
      objects.set(deployment.uid, before && isDeepStrictEqual(before, deployment) ? before : deployment);
    },
  };
}
