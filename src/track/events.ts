// What has happened between two records of a Deployment. The log and the counters both go by this.
import { withoutFlight, type Revision } from '../history/revisions.js';
import type { Row } from './row.js';

export interface RolloutEvent {
  type: 'started' | 'ended' | 'stalled' | 'failing';
  row: Row;
  revision: Revision | undefined;
}

interface Known {
  /** Oldest first. */
  revisions: readonly Revision[];
  row: Row;
}

/** A process's first list gives the trouble that it finds, and nothing of the past. */
export function eventsBetween(before: Known | undefined, now: Known, isFirstList: boolean): RolloutEvent[] {
  const { row } = now;
  // A new release that is in the same trouble as the last one is news too.
  const same = before?.row.deployment.template.fingerprint === row.deployment.template.fingerprint;
  const troubles = (['stalled', 'failing'] as const)
    .filter((tag) => row.tags.includes(tag) && !(same && before.row.tags.includes(tag)))
    .map((type) => ({ type, row, revision: row.revisions[0] }));
  return isFirstList ? troubles : [...startsAndEnds(before, now), ...troubles];
}

function startsAndEnds(before: Known | undefined, { revisions, row }: Known): RolloutEvent[] {
  const known = new Map(before?.revisions.map((revision) => [revision.number, revision]));
  // A rollout that began before it had a number is the next one to appear.
  let unnumbered = known.get(null);
  known.delete(null);
  const events: RolloutEvent[] = [];
  for (const revision of revisions.filter(({ watched }) => watched)) {
    let was = known.get(revision.number);
    if (!was) [was, unnumbered] = [unnumbered, undefined];
    if (!was) events.push({ type: 'started', row, revision });
    const isNews = !was || !before || !isOver(was, before.row) || revision.outcome !== was.outcome;
    if (isOver(revision, row) && isNews) events.push({ type: 'ended', row, revision });
  }
  return unnumbered ? [...events, { type: 'ended', row, revision: withoutFlight(unnumbered) }] : events;
}

/** The controller makes a first set before it writes any status. That rollout has no outcome, and has only just begun. */
function isOver({ outcome }: Revision, { counts }: Row): boolean {
  return outcome === null ? counts !== null : outcome !== 'in_flight';
}
