// A steady refresh: lists again only the ReplicaSets that may have changed, from the watch cache where it can.
import pLimit from 'p-limit';
import { isConsistent, newSetOf } from '../../model/consistency.js';
import { groups } from '../../model/groups.js';
import {
  conditionOf,
  isLive,
  total,
  type Deployment,
  type Family,
  type Selector,
} from '../../model/objects.js';
import { selectorText } from '../../model/selector.js';
import { KINDS } from '../decode/kinds.js';
import { OwnerJoin } from '../join.js';
import { LONGEST_SELECTOR, PAGE_ITEMS, WORTH_A_SEARCH } from '../limits.js';
import { list, listCached } from './list.js';
import type { Session } from './session.js';

/** What the last read of a scope left. */
export interface Known {
  /** By the Deployment's UID. */
  families: Map<string, Family>;
  /** Those of which `changesUnseen` holds. */
  unsettled: ReadonlySet<Deployment>;
}

/** The Deployments whose sets one list is for. */
interface Batch {
  scope: string;
  own: Deployment[];
}

/** Gives the families that it has read, or null when a sweep is the better way. The last sweep listed `swept` sets. */
export async function relistChanged(
  session: Session,
  deployments: readonly Deployment[],
  { families, unsettled }: Known,
  swept: number,
): Promise<Family[] | null> {
  const pages = Math.ceil(swept / PAGE_ITEMS);
  if (pages <= 2) return null;
  const { concurrency } = session.cluster;

  async function relist(batches: Batch[], from: typeof listCached): Promise<Family[] | null> {
    const wanted = batches.flatMap(({ own }) => own);
    // A sweep's pages come one after another, and each takes at least as long as one of these requests.
    if (wanted.length > deployments.length / 2 || batches.length > concurrency * pages) return null;
    const limit = pLimit(concurrency);
    const lists = await limit
      .map(batches, ({ scope, own }) => {
        const text = selectorText(coveringSelector(own));
        const query = {
          ...KINDS.ReplicaSet,
          scope,
          labelSelector: text.length > LONGEST_SELECTOR ? '' : text,
        };
        return from(session, query, () => new OwnerJoin(own, families));
      })
      .finally(limit.clearQueue);
    // Only a sweep keeps track of what is malformed.
    if (lists.some(({ malformed }) => malformed.length > 0)) return null;
    return lists.flatMap(({ collected }) => collected.families());
  }

  const changed = deployments.filter((deployment) => families.get(deployment.uid)?.deployment !== deployment);
  const cached = await relist(searchesFor(changed, session.scope, deployments), listCached);
  if (!cached) return null;
  const isDoubted = (family: Family): boolean =>
    changesUnseen(family) ? !isAhead(family) : mayBeStale(family, families.get(family.deployment.uid));
  const doubted = new Set(cached.filter(isDoubted).map(({ deployment }) => deployment));
  const again = [...doubted, ...deployments.filter((deployment) => unsettled.has(deployment))];
  const fresh = await relist(byNamespace(again), list);
  return fresh && [...cached.filter(({ deployment }) => !doubted.has(deployment)), ...fresh];
}

function byNamespace(wanted: Deployment[]): Batch[] {
  return groups(wanted, ({ namespace }) => namespace).map((own) => ({ scope: own[0].namespace, own }));
}

/**
 * Deployments of many namespaces that select by the same keys share one search of the whole scope, unless that would
 * bring many others along, as where every tenant has the same application.
 */
function searchesFor(wanted: Deployment[], scope: string, all: readonly Deployment[]): Batch[] {
  const searches: Batch[] = [];
  const rest: Deployment[] = [];
  for (const alike of groups(wanted, ({ selector }) => selector.map(({ key }) => key).join())) {
    const parts = Math.ceil(selectorText(coveringSelector(alike)).length / (0.8 * LONGEST_SELECTOR)) || 1;
    for (let part = 0; part < parts; part++) {
      const own = alike.filter((_, index) => index % parts === part);
      const cover = coveringSelector(own);
      const isPicked = ({ selector }: Deployment): boolean =>
        cover.every(({ key, values }) =>
          selector.some((term) => term.key === key && values.includes(term.values[0] ?? '')),
        );
      const fits = cover.length > 0 && selectorText(cover).length <= LONGEST_SELECTOR;
      if (fits && byNamespace(own).length >= WORTH_A_SEARCH && all.filter(isPicked).length <= 2 * own.length)
        searches.push({ scope, own });
      else rest.push(...own);
    }
  }
  return [...searches, ...byNamespace(rest)];
}

/** Its sets can change, or have yet to, without a write to the Deployment. */
export function changesUnseen(family: Family): boolean {
  const { deployment, sets } = family;
  if (!isConsistent(family)) return true;
  const { counts, desired, paused, historyLimit } = deployment;
  const isWhole = [counts?.current, counts?.updated, counts?.available].every((count) => count === desired);
  // While paused, a failure shows only on the set. History is trimmed a moment after a rollout's last status.
  return (paused && (!isWhole || hasFailure(family))) || (isWhole && sets.length > historyLimit + 1);
}

/** A set has been written since the Deployment was, so the watch cache is not behind, and etcd would show no better. */
function isAhead({ deployment, sets }: Family): boolean {
  const writtenAt = Math.max(deployment.specWrittenAt ?? Infinity, deployment.statusWrittenAt ?? Infinity);
  return sets.some((set) => Math.max(set.specWrittenAt ?? 0, set.statusWrittenAt ?? 0) > writtenAt);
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
function coveringSelector(deployments: readonly Deployment[]): Selector {
  const equalities = deployments.map(({ selector }) => selector.filter(({ operator }) => operator === 'In'));
  return (equalities[0] ?? []).flatMap(({ key }) => {
    const terms = equalities.flatMap((own) => own.find((term) => term.key === key) ?? []);
    const values = [...new Set(terms.flatMap((term) => term.values))];
    return terms.length === deployments.length ? [{ key, operator: 'In' as const, values }] : [];
  });
}
