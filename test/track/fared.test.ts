// How each revision fared, which the way back goes by.
import { expect, test } from 'vitest';
import { shown } from '../support/follow.ts';
import { at, censusOf, EPOCH } from '../support/objects.ts';
import { objectsWith, V1 } from '../support/past.ts';
import { DONE, MOVING, play, quiet, RECREATE, REUSED, upgraded } from './timeline.ts';

const released = [100, { version: 'b', sets: { a: [0], b: [4] }, says: [DONE, 'b'] }];
const pods = (available) => ({ sets: { a: [0], b: [available, 4] } });
const next = [500, { version: 'c', sets: { a: [0], b: [0], c: [0, 4] }, says: [MOVING, 'c'] }];
const lastOf = (...steps) => play(steps, { recorded: true }).last;

test.each([
  ['served', 'it ran until the next release', [released]],
  ['served', 'it lost one pod of four', [released, [400, pods(3)]]],
  ['served', 'it recovered from an outage', [released, [200, pods(0)], [230, pods(4)], [290]]],
  ['failed', 'it had only just recovered', [released, [400, pods(0)], [450, pods(4)]]],
  ['failed', 'it lost every pod', [released, [400, pods(0)]]],
  [
    'failed',
    'pods were lost after the last list, and how many is unknown',
    [released, [400, { ...pods(3), unseen: true }]],
  ],
])('revision 2 of a Recreate has %s if %s', (fared, _, steps) => {
  expect(lastOf(quiet(RECREATE), ...steps, next).revisions[1]).toMatchObject({ number: 2, fared });
});

test.each([
  ['failed', [0, 1, 1]],
  ['unknown', [0, 0, 1]],
])('a stalled revision has %s with the counts %j: a quota is not its fault', (fared, counts) => {
  const stuck = [10, { version: 'b', sets: { a: [4], b: counts }, says: [MOVING, 'b'] }];
  expect(lastOf(quiet(), stuck, [700])).toMatchObject({ rollout: { stall: {} }, revisions: [{ fared }, {}] });
});

test.each([
  ['failed', 'crash_loop'],
  ['served', 'starting'],
])('a revision has %s if half its pods are lost, and the cause is %s', (fared, reason) => {
  const half = [400, { ...pods(2), look: { cause: { reason } } }];
  expect(lastOf(quiet(), released, half).revisions[0]).toMatchObject({ number: 2, fared });
});

test('the way back is to the revision that served, although an unfinished one has more pods', () => {
  const half = { version: 'b', sets: { a: [1], b: [3, 4] }, says: [MOVING, 'b'] };
  const worse = { version: 'c', sets: { a: [1], b: [3], c: [0, 1] }, says: [MOVING, 'c'] };
  expect(lastOf(quiet(), [10, half], [20, worse], [700]).advice.wayBack.revision).toBe(1);
});

test('a Recreate rollback that was seen to finish does not start again when it loses its pods', () => {
  const back = (available) => ({ sets: { a: [available, 4, 4, REUSED], b: [0] } });
  const last = lastOf(upgraded(RECREATE), [10, { version: 'a', ...back(4) }], [11, back(0)]);
  expect(shown(last)).toMatchObject({ rolling: false, lostPods: true });
});

test('a first rollout whose conditions came late has lost no pods', () => {
  const [deployment, set] = objectsWith({
    sets: { v1: { ...V1, available: 0 } },
    says: [MOVING, 'v1', 4],
    available: ['False', 4],
    metadata: { creationTimestamp: at(0) },
  });
  expect(shown(censusOf([deployment, set], EPOCH + 60_000).rows[0]).lostPods).toBeNull();
});

test('a revision that lost its pod for a moment, just before a bad release, is the way back once it has recovered', () => {
  const { rows } = play(
    [
      [0, { version: 'a', replicas: 1, sets: { a: [1] }, says: [DONE, 'a'] }],
      [100, { sets: { a: [0, 1] } }],
      [110, { version: 'b', sets: { a: [1], b: [0, 1] }, says: [MOVING, 'b'] }],
      [800],
    ],
    { recorded: true },
  );
  expect(rows.slice(2).map(({ revisions }) => revisions[1].fared)).toEqual(['failed', 'served']);
  expect(rows[3].advice.wayBack.revision).toBe(1);
});

test('a set that fills up after its template was replaced has not completed', () => {
  const replaced = { version: 'b', observed: 1 };
  const { last } = play(
    [
      [0, { version: 'a', sets: { a: [0, 4] }, says: [MOVING, 'a'], ...RECREATE }],
      [1, replaced],
      [2, { sets: { a: [4] }, observed: 1, restart: true }],
    ],
    { recorded: true },
  );
  expect(last.revisions.map(({ outcome }) => outcome)).not.toContain('completed');
});

test('a revision that stalled, and serves every pod that is wanted after it was replaced, is the way back', () => {
  const { last } = play([
    [0, { version: 'a', sets: { a: [0, 4] }, says: [MOVING, 'a'] }],
    [700],
    [710, { version: 'b', sets: { a: [4], b: [0, 1] }, says: [MOVING, 'b', 710] }],
    [1400],
  ]);
  expect(last.advice.wayBack.revision).toBe(1);
});

test('a revision that was replaced before it got its last pod is rejected, although it serves', () => {
  const { last } = play([
    [0, { version: 'a', sets: { a: [4] }, says: [DONE, 'a'] }],
    [10, { version: 'b', sets: { a: [1], b: [3, 4] }, says: [MOVING, 'b', 10] }],
    [60, { version: 'c', sets: { a: [1], b: [3], c: [0, 1] }, says: [MOVING, 'c', 60] }],
    [1400],
  ]);
  expect([last.revisions[1].fared, last.advice.wayBack.revision]).toEqual(['rejected', 1]);
});

test("a revision is not forgotten while the Deployment's own number lags behind its sets", () => {
  const lagging = { metadata: { annotations: { 'deployment.kubernetes.io/revision': '1' } } };
  const { rows } = play([
    [0, { version: 'a', sets: { a: [4] }, says: [DONE, 'a'], ...lagging }],
    [10, { version: 'b', sets: { a: [4], b: [0, 1] }, says: [MOVING, 'b'] }],
    [20, { version: 'c', observed: 2 }],
  ]);
  expect(rows[2].revisions.map(({ number }) => number)).toEqual([null, 2, 1]);
});
