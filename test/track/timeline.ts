// Plays the life of one Deployment through `step`.
import { durationOf } from '../../src/history/revision.ts';
import { idleSinceOf, stallsAt } from '../../src/history/rollout.ts';
import { stamper } from '../support/controller.ts';
import { follower, looked } from '../support/follow.ts';
import { EPOCH, family, listingOf } from '../support/objects.ts';

export const DONE = 'NewReplicaSetAvailable';
export const MOVING = 'ReplicaSetUpdated';
export const TIMED_OUT = 'ProgressDeadlineExceeded';
export const RECREATE = { strategy: { type: 'Recreate' } };
export const REUSED = { revision: 3, history: '1' };

export const quiet = (more = {}) => [0, { version: 'a', sets: { a: [4] }, says: [DONE, 'a'], ...more }];
export const upgraded = (more = {}) => [
  0,
  { version: 'b', sets: { a: [0], b: [4] }, says: [DONE, 'b'], ...more },
];
export const badImage = [
  10,
  { version: 'b', sets: { a: [4], b: [0, 1, 1, { created: 5 }] }, says: [MOVING, 'b', 5] },
];
/** In seconds: its start, its last progress, since when it is idle, and its deadline. */
export function timingOf(row) {
  const { startedAt = null, lastProgressAt = null } = row.rollout ?? {};
  const due = stallsAt(row);
  return [startedAt, lastProgressAt, due && idleSinceOf(row.rollout), due].map(second);
}
export const second = (ms) => (ms === null ? null : (ms - EPOCH) / 1000);

/**
 * Each step is `[second, changes]`, and changes the state before it; the deadline is 600 s. A change to the spec
 * advances the generation. Among the changes, `restart` forgets everything first, `unseen` skips the reading,
 * `missed` says that a list failed before it, `takes` is how long the reading lasts, `ahead` steps the API server's clock, and `look` is what a closer look finds.
 * With `recorded`, objects have the times that a real cluster keeps.
 */
export function play(steps, { recorded = false, ...settings } = {}) {
  const stamp = recorded ? stamper() : (_, items) => items;
  const start = () => follower({ stallAfter: 300_000, ...settings });
  const processes = [start()];
  let state = { generation: 0 };
  let offset = 0;
  const rows = steps.map(([time, { restart, unseen, takes = 0, ahead, missed, look, ...changes } = {}]) => {
    const edited = ['version', 'replicas', 'paused'].some((key) => key in changes);
    state = {
      ...state,
      ...changes,
      generation: changes.generation ?? state.generation + Number(edited),
      observed: changes.observed,
    };
    const items = stamp(time, family(state));
    if (restart) processes.push(start());
    if (unseen) return null;
    const from = EPOCH + time * 1000;
    if (ahead) offset = ahead * 1000;
    const reading = { from, to: from + takes * 1000, offset, missed };
    const [row] = processes.at(-1).list(listingOf(items), reading);
    return look ? looked(row, look) : row;
  });
  const stalledAt = steps.map(([time]) => time).filter((_, index) => rows[index]?.tags.includes('stalled'));
  const events = processes.flatMap((process) => process.events);
  // What the counters count.
  const ended = events
    .filter(({ type, revision }) => type === 'ended' && revision.outcome)
    .map(({ revision, revision: { outcome } }) => ({
      outcome,
      durationSeconds: outcome === 'completed' ? durationOf(revision) : null,
    }));
  return { rows, last: rows.at(-1), events, ended, stalledAt };
}
