// Rollouts that look idle for longer than they have been. The deadline is 600 s.
import { expect, test } from 'vitest';
import { at, censusOf, EPOCH } from '../support/objects.ts';
import { objectsWith, V1 } from '../support/past.ts';
import { MOVING, play, quiet, RECREATE, REUSED, TIMED_OUT, upgraded } from './timeline.ts';

const stalledAt = (...steps) => play(steps, { recorded: true }).stalledAt;
const release = (time, version, sets, more = {}) => [
  time,
  { version, sets, says: [MOVING, version], ...more },
];
const stuck = (created) => [0, 1, 1, { created }];

test('a pod of any template since the first ends the deadline that they share', () => {
  expect(
    stalledAt(
      quiet(),
      release(10, 'b', { a: [4], b: stuck(10) }),
      release(200, 'c', { a: [4], b: stuck(10), c: stuck(200) }),
      release(400, 'd', {
        a: [3],
        b: [1, 1, 1, { created: 10 }],
        c: [0, 0, 0, { created: 200 }],
        d: stuck(400),
      }),
      [999],
      [1000],
    ),
  ).toEqual([1000]);
});

test('a release and its undo between two lists give a fresh deadline', () => {
  const sets = {
    a: [4],
    b: [0, 1, 1, { created: 10, revision: 4, history: '2' }],
    c: [0, 0, 0, { created: 490, revision: 3 }],
  };
  expect(
    stalledAt(
      quiet(),
      release(10, 'b', { a: [4], b: stuck(10) }),
      [500, { generation: 4, sets }],
      [1099],
      [1100],
    ),
  ).toEqual([1100]);
});

test('a pod that a rollback gains before the controller has reported it is progress', () => {
  const status = { replicas: 4, updatedReplicas: 4, readyReplicas: 4, availableReplicas: 4 };
  expect(
    stalledAt(
      upgraded(),
      [100, { version: 'a', observed: 1, status, unseen: true }],
      [400, { observed: 1, sets: { a: [1, 2, 2, REUSED], b: [3] } }],
      [410, { status: {}, says: [MOVING, 'a'] }],
      [999],
      [1000],
    ),
  ).toEqual([1000]);
});

test('a template from before the process began may have served, and shares no deadline', () => {
  const gone = (created) => [0, 0, 0, { created }];
  expect(
    stalledAt(
      quiet(RECREATE),
      release(10, 'b', { a: [0], b: [4, 4, 4, { created: 10 }] }, { unseen: true }),
      [100, { sets: { a: [0], b: [0, 4, 4, { created: 10 }] }, restart: true }],
      release(200, 'c', { a: [0], b: gone(10), c: [0, 4, 4, { created: 200 }] }),
      release(400, 'd', { a: [0], b: gone(10), c: gone(200), d: [0, 4, 4, { created: 400 }] }),
      [999],
      [1000],
    ),
  ).toEqual([1000]);
});

test('a new process does not hold an earlier timeout against a template that has no set yet', () => {
  expect(
    stalledAt(
      quiet(RECREATE),
      release(10, 'b', { a: [0, 4, 0] }, { says: [TIMED_OUT], unseen: true }),
      [700, { version: 'c', restart: true }],
      [1299],
      [1300],
    ),
  ).toEqual([1300]);
});

test('a set that was returned to may have had a pod since, although it has none now', () => {
  const status = { replicas: 4, updatedReplicas: 4, readyReplicas: 4, availableReplicas: 4 };
  const sets = (current) => ({ a: [current, current, 0, REUSED], b: [4] });
  expect(
    stalledAt(
      upgraded(),
      [100, { version: 'a', observed: 1, status, sets: sets(0), unseen: true }],
      [150, { observed: 1, sets: sets(1), unseen: true }],
      [300, { observed: 1, sets: sets(0), restart: true }],
      [899, { observed: 1 }],
      [900, { observed: 1 }],
    ),
  ).toEqual([900]);
});

test('the second of two unobserved changes is not dated by the first, since it may have left no time', () => {
  const items = objectsWith({ sets: { a: V1 }, version: 'c', generation: 3, observed: 1 });
  items[0].metadata.managedFields[0].time = at(100);
  expect(censusOf(items, EPOCH + 800_000).rows[0].tags).not.toContain('stalled');
  items[0].metadata.generation = 2;
  expect(censusOf(items, EPOCH + 800_000).rows[0].tags).toContain('stalled');
});
