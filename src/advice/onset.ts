// Finds a wider outage: Deployments that had served, and lost pods together although most of them had no release.
import { lostPodsOf } from '../history/incidents.js';
import type { History } from '../history/revisions.js';
import { troubleSince } from '../history/since.js';
import { isNodesFault } from '../status/cause.js';
import { CONTAINER_FAILURES } from '../status/trouble.js';
import { isLongAfter, rolledOutAt } from './evidence.js';

/** Two can be chance. */
export const MANY = 3;
const UNRELEASED = 2;
export const TOGETHER = 60_000;

type Advised = History & { advice: { onset: number | null } };

/** When it lost pods that served. Pods that were only moved are not lost, and a node that is at fault says more. */
export function lostPodsAt(history: History): number | null {
  const { cause, readsPods } = history.diagnosis;
  const byCounts = lostPodsOf(history) === true ? troubleSince(history) : null;
  if (!readsPods) return byCounts;
  if (!cause || isNodesFault(cause)) return null;
  return cause.servedFor ? (byCounts ?? cause.since) : CONTAINER_FAILURES.has(cause.reason) ? byCounts : null;
}

/** Those that have newly turned out to be part of one, each with the time at which it began. */
export function findOnsets<T extends Advised>(fleet: readonly T[]): Map<T, number> {
  const struck = fleet
    .flatMap((one) => {
      const at = lostPodsAt(one);
      return at === null ? [] : { one, at, isUnreleased: !one.rollout && isLongAfter(rolledOutAt(one), at) };
    })
    .sort((a, b) => a.at - b.at);
  const found = new Map<T, number>();
  for (const start of new Set(struck.map(({ at }) => at))) {
    const group = struck.filter(({ at }) => at >= start && at <= start + TOGETHER);
    if (group.length < MANY || group.filter(({ isUnreleased }) => isUnreleased).length < UNRELEASED) continue;
    const onsetOf = ({ one }: (typeof group)[number]): number | undefined =>
      one.advice.onset ?? found.get(one);
    const onset = group.map(onsetOf).find(Boolean) ?? start;
    for (const member of group) if (!onsetOf(member)) found.set(member.one, onset);
  }
  return found;
}
