// Which release failed. The history, its filters, the metrics and the scorecard all go by this.
import { MOST_KEPT, type Incident } from '../history/incidents.js';
import { hasEnded, lastTimeOf, sortTime, wasCutShort, type Revision } from '../history/revision.js';
import type { History } from '../history/revisions.js';
import { cameShortlyBefore, RECENT } from '../history/times.js';
import { isRecorded, type Blame, type Recorded } from './record.js';

/** Null where this process cannot tell. */
export function hasFailed(revision: Revision, history: History): boolean | null {
  if (undoneBy(revision, history) ?? incidentsAgainst(revision, history)[0]) return true;
  const { number } = revision;
  const { status, incidents, revisions } = history;
  const next = revisions.find((other) => other.number === (number ?? NaN) + 1);
  const mayHaveBeenUndone = next?.kind === null && !!next.set?.earlierRevisions.length;
  const start = sortTime(revision) ?? -Infinity;
  const isOldestKept = ({ kind }: Incident, index: number): boolean =>
    incidents[index + MOST_KEPT - 1]?.kind === kind;
  const mayBeForgotten =
    start <= status.list.to - RECENT ||
    incidents.filter(isOldestKept).some(({ startedAt }) => startedAt > start);
  const isUnexplained = incidentsSoonAfter(revision, history).some(({ record: { blames } }) => {
    const { suspect, cause } = blames[number ?? 0] ?? {};
    return !suspect && cause?.reason !== 'starting';
  });
  const isClear = hasEnded(revision) && revision.watchedThroughout;
  return isClear && !mayHaveBeenUndone && !mayBeForgotten && !isUnexplained ? false : null;
}

/** Those that it was the suspect of, and stalls with no suspect if it was then replaced unfinished. */
export function incidentsAgainst(revision: Revision, { incidents }: History): Recorded[] {
  const { number } = revision;
  if (number === null) return [];
  // A release that fails as the one before it did has failed too. A restart has not.
  const blamesIt = ([at, { suspect }]: [string, Blame]): boolean =>
    suspect?.kind === 'release' &&
    (suspect.revision === number || (Number(at) === number && revision.kind === 'release'));
  return incidents.filter(isRecorded).filter((incident) => {
    const { blames } = incident.record;
    const wasGivenUp = incident.kind === 'stalled' && (wasCutShort(revision) || endedByChange(incident));
    return Object.entries(blames).some(blamesIt) || (wasGivenUp && blames[number]?.suspect === null);
  });
}

function endedByChange({ record: { endedBy } }: Recorded): boolean {
  return endedBy === 'release' || endedBy === 'rollback';
}

/** Those that held while it was current, and began during its rollout or within an hour after. */
export function incidentsSoonAfter(revision: Revision, { incidents }: History): Recorded[] {
  return incidents.filter(isRecorded).filter(({ heldFor, startedAt, endedAt }) => {
    const isOwn = revision.number === null ? endedAt === null && 0 in heldFor : revision.number in heldFor;
    return isOwn && (revision.outcome === 'in_flight' || cameShortlyBefore(lastTimeOf(revision), startedAt));
  });
}

/** The rollback that undid it. One undo can pass over restarts, and over releases that never finished. */
export function undoneBy(revision: Revision, { revisions }: History): Revision | undefined {
  const { number, kind } = revision;
  const later = revisions.slice(0, revisions.indexOf(revision)).reverse();
  for (const [index, next] of later.entries()) {
    if (number === null || (next.number ?? number + index + 1) !== number + index + 1) break;
    // A restart is not at fault if the rollback undoes the release before it too.
    if (next.returnsTo !== null)
      return next.returnsTo < number && (kind !== 'restart' || next.returnsTo === number - 1)
        ? next
        : undefined;
    if (kind !== 'release' || (next.kind !== 'restart' && !wasCutShort(revision))) break;
  }
  return undefined;
}

/** When a release failed, and when its Deployment was whole again: null until then, and NaN where it is unknown. */
export function failureOf(
  revision: Revision,
  history: History,
): { since: number; until: number | null } | null {
  const [undo, incidents] = [undoneBy(revision, history), incidentsAgainst(revision, history)];
  if (!undo && incidents.length === 0) return null;
  const since = Math.min(...incidents.map(({ startedAt }) => startedAt), undo?.startedAt ?? Infinity);
  const wasReplaced = !!undo || wasCutShort(revision) || incidents.some(endedByChange);
  const later = history.revisions.slice(0, history.revisions.indexOf(revision));
  const mend = wasReplaced ? later.findLast((one) => !wasCutShort(one)) : revision;
  const isOpen = mend?.outcome === 'in_flight' || incidents.some(({ endedAt }) => endedAt === null);
  const until = Math.max(mend?.endedAt ?? NaN, ...incidents.map(({ endedAt }) => endedAt ?? NaN));
  return { since: since === Infinity ? NaN : since, until: isOpen ? null : until };
}
