// What has happened between two rows of a Deployment. The log and the counters both go by this.
import { isRecorded, revisionOf, type Recorded } from '../advice/record.js';
import type { Revision } from '../history/revision.js';
import type { Row } from './row.js';

export type RolloutEvent = { row: Row; revision: Revision | undefined } & (
  { type: 'started' | 'ended' } | { type: 'incident_started' | 'incident_ended'; incident: Recorded }
);

/** A process's first list gives the trouble that it finds, and nothing of the past. */
export function eventsBetween(before: Row | undefined, row: Row): RolloutEvent[] {
  const rollouts = row.status.list.previous === null ? [] : startsAndEnds(before, row);
  return [...rollouts, ...incidentsBetween(before, row)];
}

/** Only the last incident of a kind can be open, so kinds tell the open ones apart. */
function incidentsBetween(before: Row | undefined, row: Row): RolloutEvent[] {
  const [was, now] = [before?.incidents.filter(isRecorded) ?? [], row.incidents.filter(isRecorded)];
  const open = new Set(was.filter(({ endedAt }) => endedAt === null).map(({ kind }) => kind));
  return now.flatMap((incident): RolloutEvent[] => {
    const revision = row.revisions.find(({ number }) => number === revisionOf(incident));
    // The record of an incident that had ended before is still the same object.
    const isNews = !was.some(({ record }) => record === incident.record);
    if (incident.endedAt !== null)
      return isNews && open.delete(incident.kind)
        ? [{ type: 'incident_ended', row, revision, incident }]
        : [];
    return open.has(incident.kind) ? [] : [{ type: 'incident_started', row, revision, incident }];
  });
}

function startsAndEnds(before: Row | undefined, row: Row): RolloutEvent[] {
  const known = new Map(before?.revisions.map((revision) => [revision.number, revision]));
  const events: RolloutEvent[] = [];
  for (const revision of row.revisions.toReversed()) {
    if (!revision.watched || revision.number === null) continue;
    const was = known.get(revision.number);
    if (!was) events.push({ type: 'started', row, revision });
    // An outcome can be learnt after the end.
    const isNews = !was?.over || revision.outcome !== was.outcome;
    if (revision.over && isNews) events.push({ type: 'ended', row, revision });
  }
  return events;
}
