// What each revision was, and how it went. test/e2e/history.test.ts has a night on the real controller.
import { expect, test } from 'vitest';
import { rolloutJson } from '../../src/views/rollouts-json.ts';
import { follower } from '../support/follow.ts';
import { at, EPOCH, listingOf } from '../support/objects.ts';
import { objectsWith, V1 } from '../support/past.ts';
import { DONE, MOVING, play, quiet, REUSED } from './timeline.ts';

const begun = [10, { version: 'b', sets: { a: [4], b: [0, 1] }, says: [MOVING, 'b'] }];
const finished = (second) => [second, { sets: { a: [0], b: [4] }, says: [DONE, 'b'] }];
const undone = (second) => [
  second,
  { version: 'a', sets: { a: [4, 4, 4, REUSED], b: [0] }, says: [DONE, 'a'] },
];

test.each([
  ['a clean release', [begun, finished(20)], { failed: false, stalledSeconds: null, downSeconds: null }],
  ['one that is under way', [begun], { failed: null }],
  ['one that another process watched', [begun, finished(20), [30, { restart: true }]], { failed: null }],
  [
    'one that stalled and went on',
    [begun, [700], [760], finished(790)],
    { failed: true, stalledSeconds: 150, unrecoveredSince: null },
  ],
  ['one that is still stalled', [begun, [700]], { failed: true, unrecoveredSince: EPOCH + 610_000 }],
  [
    'one whose stall ended over a day ago, and its rollout less',
    [begun, [700], [710, { sets: { a: [3], b: [1, 2] } }], finished(1200), [87_300]],
    { failed: null },
  ],
  [
    'one that served while the next stalled for want of a set',
    [begun, finished(20), [100, { version: 'c' }], [800], [900]],
    { failed: false, stalledSeconds: null, unrecoveredSince: null },
  ],
  [
    'the same, if it was never watched',
    [begun, finished(20), [100, { version: 'c' }], [800, { restart: true }], [900]],
    { failed: null, stalledSeconds: null, unrecoveredSince: null },
  ],
  ['one that was failing', [begun, [100, { look: { failing: true } }], finished(200)], { failed: true }],
  ['one that fails soon after', [begun, finished(20), [3000, { look: { failing: true } }]], { failed: true }],
  [
    'one that had served for hours when its pods failed',
    [begun, finished(20), [9000, { look: { failing: true } }]],
    { failed: null, unrecoveredSince: null },
  ],
  [
    'one that finished and was undone',
    [begun, finished(20), undone(9000)],
    { outcome: 'completed', failed: true },
  ],
  [
    'the same, to a new process',
    [begun, finished(20), undone(9000), [9010, { restart: true }]],
    { failed: true },
  ],
  [
    'one that lost its pods twice',
    [
      begun,
      finished(20),
      [100, { sets: { a: [0], b: [0, 4] } }],
      [160],
      finished(170),
      [300, { sets: { a: [0], b: [0, 4] } }],
      [330],
    ],
    { failed: null, downSeconds: 90 },
  ],
])('%s', (_, steps, expected) => {
  const row = play([quiet(), ...steps], { recorded: true }).last;
  const rollout = row.revisions.find(({ number }) => number === 2);
  expect({ ...rollout, ...rolloutJson({ row, rollout }, []) }).toMatchObject({
    kind: 'release',
    ...expected,
  });
});

test('a return to a revision that served is a rollback, and to one that never did is not', () => {
  const kindAfter = (...steps) => play([quiet(), begun, ...steps], { recorded: true }).last.revisions[0].kind;
  const third = [20, { version: 'c', sets: { a: [4], b: [0], c: [0, 1] }, says: [MOVING, 'c'] }];
  const back = [
    30,
    {
      version: 'b',
      sets: { a: [4], b: [0, 1, 1, { revision: 4, history: '2' }], c: [0] },
      says: [MOVING, 'b'],
    },
  ];
  expect([kindAfter(undone(20)), kindAfter(third, back)]).toEqual(['rollback', null]);
});

/** Newest first, for revisions that began at seconds 0, 100 and 200. */
function revisionsWith(causes, writers) {
  const sets = {
    v1: { ...V1, pods: 0, generation: 2 },
    v2: { created: 100, written: 200, generation: 2 },
    v3: { created: 200, written: 200, pods: 4 },
  };
  const [deployment, ...own] = objectsWith({ sets });
  own.forEach(({ metadata }, index) => (metadata.annotations['kubernetes.io/change-cause'] = causes[index]));
  const fieldsV1 = { 'f:spec': { 'f:template': {} } };
  deployment.metadata.managedFields = Object.entries(writers).map(([manager, second]) => ({
    manager,
    time: at(second),
    fieldsV1,
  }));
  return follower().list(listingOf([deployment, ...own]), { from: EPOCH + 300_000 })[0].revisions;
}

test.each([
  [
    ['a', 'a', 'b'],
    ['b', null, 'a'],
  ],
  [
    [undefined, 'kubectl set image a=1 --record', 'kubectl set image a=2 --record'],
    ['kubectl set image …', 'kubectl set image …', null],
  ],
])('the change causes %j are shown only where they are not inherited', (causes, shown) => {
  expect(revisionsWith(causes, {}).map(({ changeCause }) => changeCause)).toEqual(shown);
});

test.each([
  [{ helm: 99, 'kubectl-set': 200 }, ['kubectl-set', 'helm', null]],
  [{ helm: 250 }, [null, null, null]],
  [{ helm: 150 }, [null, null, null]],
  // Helm changed it during a pause, and kubectl only resumed it.
  [{ helm: 150, 'kubectl-rollout': 200 }, [null, null, null]],
])('the writers %j', (writers, named) => {
  expect(revisionsWith([], writers).map(({ writtenBy }) => writtenBy)).toEqual(named);
});
