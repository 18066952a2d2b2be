// A steady refresh: lists again only the ReplicaSets that may have changed, from the watch cache where it can.
import pLimit from 'p-limit';
import { isConsistent, newSetOf } from '../../model/consistency.js';
import { conditionOf, isLive, total, type Deployment, type Family } from '../../model/objects.js';
import { selectorText } from '../../model/selector.js';
import { KINDS } from '../decode/kinds.js';
import { OwnerJoin } from '../join.js';
import { LONGEST_SELECTOR, PAGE_ITEMS } from '../limits.js';
import { list, listCached } from './list.js';
import type { Session } from './session.js';

/** By the Deployment's UID. */
export type Families = ReadonlyMap<string, Family>;

/** `swept` is how many sets the last sweep listed. Null when a sweep is the better way. */
export async function relistChanged(
  session: Session,
  deployments: readonly Deployment[],
  known: Families,
  swept: number,
): Promise<Family[] | null> {
  const pages = Math.ceil(swept / PAGE_ITEMS);
  if (pages <= 2) return null;
  const { concurrency } = session.cluster;

  async function relist(wanted: Deployment[], from: typeof listCached): Promise<Family[] | null> {
    const namespaces = new Set(wanted.map(({ namespace }) => namespace));
    // A sweep's pages come one after another, and each takes at least as long as one of these requests.
    if (wanted.length > deployments.length / 2 || namespaces.size > concurrency * pages) return null;
    const limit = pLimit(concurrency);
    const lists = await limit
      .map(namespaces, (scope) => {
        const own = wanted.filter(({ namespace }) => namespace === scope);
        const query = { ...KINDS.ReplicaSet, scope, labelSelector: coveringSelector(own) };
        return from(session, query, () => new OwnerJoin(own, known));
      })
      .finally(limit.clearQueue);
    // Only a sweep keeps track of what is malformed.
    if (lists.some(({ malformed }) => malformed.length > 0)) return null;
    return lists.flatMap(({ collected }) => collected.families());
  }

  const changed = deployments.filter((deployment) => known.get(deployment.uid)?.deployment !== deployment);
  const cached = await relist(changed, listCached);
  if (!cached) return null;
  const families = new Map([...known, ...cached.map((family) => [family.deployment.uid, family] as const)]);
  const doubted = deployments.filter(({ uid }) => {
    const [family, before] = [families.get(uid), known.get(uid)];
    return !family || changesUnseen(family) || (family !== before && mayBeStale(family, before));
  });
  const fresh = await relist(doubted, list);
  if (!fresh) return null;
  for (const family of fresh) families.set(family.deployment.uid, family);
  return deployments.flatMap(({ uid }) => families.get(uid) ?? []);
}

/** Its sets can change, or have yet to, without a write to the Deployment. */
function changesUnseen(family: Family): boolean {
  const { deployment, sets } = family;
  if (!isConsistent(family)) return true;
  const { counts, desired, paused, historyLimit } = deployment;
  const isWhole = [counts?.current, counts?.updated, counts?.available].every((count) => count === desired);
  // While paused, a failure shows only on the set. History is trimmed a moment after a rollout's last status.
  return (paused && (!isWhole || hasFailure(family))) || (isWhole && sets.length > historyLimit + 1);
}

/**
 * Sets from the watch cache may be older than the Deployment, which came from etcd. They must show all that its
 * status says of them, as in the controller's `calculateStatus`, and something new.
 */
function mayBeStale(family: Family, before: Family | undefined): boolean {
  const { deployment, sets } = family;
  const { unavailable, desired, counts } = deployment;
  const newSet = newSetOf(family);
  // While old sets are live, only `unavailable` says how many pods are wanted, and not when it is 0.
  const isScaled = sets.some((set) => set !== newSet && isLive(set))
    ? unavailable > 0 && unavailable === total(sets, 'desired') - total(sets, 'available')
    : newSet?.desired === desired;
  return (
    !isScaled ||
    newSet?.current !== counts?.updated ||
    hasFailure(family) !== (conditionOf(deployment, 'ReplicaFailure')?.status === 'True') ||
    sets.every((set) => before?.sets.includes(set))
  );
}

function hasFailure({ sets }: Family): boolean {
  return sets.some(({ failure }) => failure !== null);
}

/** Matches at least the sets of all these Deployments, by the label keys that they share. Empty matches all. */
function coveringSelector(deployments: readonly Deployment[]): string {
  const equalities = deployments.map(({ selector }) => selector.filter(({ operator }) => operator === 'In'));
  const shared = (equalities[0] ?? []).flatMap(({ key }) => {
    const terms = equalities.flatMap((own) => own.find((term) => term.key === key) ?? []);
    const values = [...new Set(terms.flatMap((term) => term.values))];
    return terms.length === deployments.length ? [{ key, operator: 'In' as const, values }] : [];
  });
  const text = selectorText(shared);
  return text.length > LONGEST_SELECTOR ? '' : text;
}
