// Reads one scope: every Deployment, then either all ReplicaSets (a sweep) or only those that may have changed.
import { isDeepStrictEqual } from 'node:util';
import type { Deployment, Family, ListedSet, Listing, Malformed } from '../../model/objects.js';
import { KINDS } from '../decode/kinds.js';
import { OwnerJoin, ownerOf } from '../join.js';
import { ReadError } from '../source.js';
import { everything, list } from './list.js';
import { changesUnseen, relistChanged, type Known } from './relist.js';
import type { Query, Session } from './session.js';

/** What the last successful read of a scope knew. */
export interface ScopeCache extends Known {
  listing: Listing;
  decoded: Map<string, Deployment>;
  /** When the last sweep began, how many sets it listed, and those of them that it could not understand. */
  sweep: { at: number; count: number; malformed: Malformed[] };
}

export async function readScope(
  session: Session,
  known: ScopeCache | undefined,
  sweepInterval: number,
): Promise<ScopeCache> {
  const { scope } = session;
  const decoded = known?.decoded ?? new Map<string, Deployment>();
  // Versions that are out of date go before the list, which may fail after it has added some more.
  decoded.forEach(({ uid, resourceVersion }, stamp) => {
    if (known?.families.get(uid)?.deployment.resourceVersion !== resourceVersion) decoded.delete(stamp);
  });
  // Deployments come first, so that every set their status speaks of is in the later list.
  const query = { ...KINDS.Deployment, scope, decoded };
  const { collected, malformed } = await list(session, query, everything<Deployment>);
  // The resource version alone would not do: another format or server version gives another fingerprint.
  const deployments = collected.objects.map((deployment) => {
    const before = known?.families.get(deployment.uid)?.deployment;
    return before && isDeepStrictEqual(before, deployment) ? before : deployment;
  });

  /** `read` are the families whose sets were listed. The others are as they were. */
  function result(read: Family[], orphans: ListedSet[], sweep: ScopeCache['sweep']): ScopeCache {
    let families = known?.families ?? new Map<string, Family>();
    for (const family of read) families.set(family.deployment.uid, family);
    const listing = {
      families: deployments.map(({ uid }) => families.get(uid)).filter((family) => family !== undefined),
      orphans,
      malformed: [...malformed, ...sweep.malformed],
      clockOffset: session.clockOffset,
    };
    // A Deployment has gone, or was listed twice.
    if (families.size !== deployments.length) {
      families = new Map(listing.families.map((family) => [family.deployment.uid, family]));
      listing.families = [...families.values()];
    }
    const unsettled = new Set(read.filter(changesUnseen).map(({ deployment }) => deployment));
    return { listing, families, unsettled, decoded, sweep };
  }

  const at = performance.now();
  const orphans = known?.listing.orphans ?? [];
  if (known && at - known.sweep.at < sweepInterval) {
    const relisting = relistChanged(session, deployments, known, known.sweep.count);
    const families = await relisting.catch((error: unknown) => {
      // The same lists would run out of time again.
      if (error instanceof ReadError && error.reason === 'timeout') known.sweep.at = -Infinity;
      throw error;
    });
    if (families) return result(families, notAdopted(orphans, families), known.sweep);
  }
  const join = (): OwnerJoin => new OwnerJoin(deployments, known?.families);
  const sets = await list(session, { ...KINDS.ReplicaSet, scope }, join);
  const confirmed = await confirmOrphans(session, query, sets.collected.strays, orphans);
  return result(sets.collected.families(), confirmed, { at, count: sets.count, malformed: sets.malformed });
}

function notAdopted(orphans: ListedSet[], families: Family[]): ListedSet[] {
  if (orphans.length === 0) return orphans;
  const owned = new Set(
    families.flatMap(({ deployment, sets }) => sets.map(({ name }) => `${deployment.namespace}/${name}`)),
  );
  return orphans.filter(({ namespace, name }) => !owned.has(`${namespace}/${name}`));
}

/** An owner that is missing may have been created between the two lists, so Deployments are listed once more. */
async function confirmOrphans(
  session: Session,
  query: Query<Deployment>,
  strays: ListedSet[],
  confirmed: ListedSet[],
): Promise<ListedSet[]> {
  // A UID never comes back.
  const gone = new Set([null, ...confirmed.map(ownerOf)]);
  const doubtful = strays.filter((set) => !gone.has(ownerOf(set)));
  if (doubtful.length === 0) return strays;

  const [only, ...others] = new Set(doubtful.map(({ namespace }) => namespace));
  const scope = only && others.length === 0 ? only : query.scope;
  const { collected, malformed } = await list(session, { ...query, scope }, everything<Deployment>);
  const owners = new Set([...collected.objects, ...malformed].flatMap(({ uid }) => uid || []));
  return strays.filter((set) => !owners.has(ownerOf(set) ?? ''));
}
