// A steady refresh: lists again only the ReplicaSets that may have changed, from the watch cache where it can.
import pLimit from 'p-limit';
import { fullName, type Deployment, type Family } from '../../model/objects.js';
import { KINDS } from '../decode/kinds.js';
import { PAGE_ITEMS } from '../limits.js';
import { ReadError } from '../source.js';
import { addsUpToStatus, changesUnseen, isUntrimmed } from './freshness.js';
import { list, listCached } from './list.js';
import { fetchPage } from './page.js';
import { planRelists } from './relist-plan.js';
import type { Session } from './session.js';
import { Rejoin, type Joined } from './sweep.js';

/** Null when only a sweep will do. */
export async function relistChanged(
  session: Session,
  deployments: readonly Deployment[],
  known: Joined,
): Promise<Joined | null> {
  if (countSets(known) <= 2 * PAGE_ITEMS) return null;
  try {
    return await relistInStages(session, deployments, known);
  } catch (error) {
    // The same plan would run out of time again.
    if (session.signal.aborted || (error instanceof ReadError && error.reason === 'timeout'))
      known.sweep.at = -Infinity;
    throw error;
  }
}

async function relistInStages(
  session: Session,
  deployments: readonly Deployment[],
  known: Joined,
): Promise<Joined | null> {
  const families = new Map<string, Family>();
  const [fromCache, fromEtcd]: [Deployment[], Deployment[]] = [[], []];
  const hasCache = session.cluster.newest.has('ReplicaSet');
  let atRest = true;
  for (const deployment of deployments) {
    const family = known.families.get(deployment.uid);
    const changed = family?.deployment !== deployment;
    if (changed) atRest = false;
    if (changesUnseen(deployment, family)) fromEtcd.push(deployment);
    else if (changed || isUntrimmed(family)) (hasCache ? fromCache : fromEtcd).push(deployment);
    else families.set(deployment.uid, family);
  }

  const cached = await relist(session, fromCache, known, true);
  if (!cached) return null;
  const doubted = cached.filter(
    (family) => !addsUpToStatus(family, known.families.get(family.deployment.uid)),
  );
  const fresh = await relist(session, [...fromEtcd, ...doubted.map((it) => it.deployment)], known, false);
  if (!fresh) return null;

  const adopted = new Set<string>();
  for (const family of [...cached, ...fresh]) {
    families.set(family.deployment.uid, family);
    for (const { name } of family.sets)
      adopted.add(fullName({ namespace: family.deployment.namespace, name }));
  }
  const orphans = known.sweep.orphans.filter((set) => !adopted.has(fullName(set)));
  const relisted = { families, sweep: { ...known.sweep, orphans } };
  return atRest && (await isMiscounted(session, countSets(relisted))) ? null : relisted;
}

async function relist(
  session: Session,
  wanted: readonly Deployment[],
  known: Joined,
  cached: boolean,
): Promise<Family[] | null> {
  if (wanted.length === 0) return [];
  const { concurrency } = session.cluster;
  const plan = planRelists(wanted, known.families, { total: countSets(known), concurrency, cached });
  if (!plan) return null;
  const limit = pLimit(concurrency);
  const lists = await limit
    .map(plan, ({ scope, labelSelector, deployments }) => {
      const query = { ...KINDS.ReplicaSet, scope, labelSelector };
      return (cached ? listCached : list)(session, query, () => new Rejoin(deployments, known.families));
    })
    .finally(limit.clearQueue);
  if (lists.some(({ malformed }) => malformed.length > 0)) return null;
  return lists.flatMap(({ collected }) => collected.families());
}

/** Deleting an empty old set leaves its Deployment untouched. At rest, a one-item page's count shows it. */
async function isMiscounted(session: Session, expected: number): Promise<boolean> {
  const query = { ...KINDS.ReplicaSet, scope: session.scope };
  const page = await fetchPage(session, { query, limit: 1, continueToken: '', onItem: () => undefined });
  const rest = page?.continueToken === '' ? 0 : (page?.remaining ?? null);
  return page !== null && rest !== null && page.count + rest !== expected;
}

function countSets({ families, sweep }: Joined): number {
  let total = sweep.unowned;
  for (const family of families.values()) total += family.sets.length;
  return total;
}
