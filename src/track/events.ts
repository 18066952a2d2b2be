// What has happened between two rows of a Deployment. The log and the counters both go by this.
import type { Revision } from '../history/revision.js';
import { templateChanged } from '../status/status.js';
import type { Row } from './row.js';

export interface RolloutEvent {
  type: 'started' | 'ended' | 'stalled' | 'failing';
  row: Row;
  revision: Revision | undefined;
}

/** A process's first list gives the trouble that it finds, and nothing of the past. */
export function eventsBetween(before: Row | undefined, row: Row): RolloutEvent[] {
  // A new release that is in the same trouble as the last one is news too.
  const told = before && !templateChanged(before.status, row.status) ? before.tags : [];
  const troubles = (['stalled', 'failing'] as const)
    .filter((tag) => row.tags.includes(tag) && !told.includes(tag))
    .map((type) => ({ type, row, revision: row.revisions[0] }));
  return row.status.list.previous === null ? troubles : [...startsAndEnds(before, row), ...troubles];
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
