// Which release failed, and what is on record of each incident.
import { describe, expect, test } from 'vitest';
import { assemble, incidentsOf } from '../../src/refresh/snapshot.ts';
import { stepWithOnset } from '../../src/track/step.ts';
import { incidentJson, rolloutJson } from '../../src/views/history-json.ts';
import { outcomeNotes } from '../../src/words/rollouts.ts';
import { parseMetrics } from '../support/client.ts';
import { renderSnapshot } from '../support/follow.ts';
import { at } from '../support/objects.ts';
import { DONE, MOVING, play, quiet, RECREATE } from './timeline.ts';

const IMAGE = [{ field: 'containers[web].image', kind: 'changed', from: 'a', to: 'b' }];
const look = (reason, more = {}, cause = {}) => ({
  look: { cause: { reason, container: 'web', pods: 4, ...cause }, changes: IMAGE, ...more },
});
const CRASHING = look('crash_loop', { failing: true });
const NO_REGISTRY = look('image_pull', { failing: true }, { symptom: 'registry_unreachable', registry: 'r' });

const begun = [10, { version: 'b', sets: { a: [4], b: [0, 1] }, says: [MOVING, 'b'] }];
const finished = (second) => [second, { sets: { a: [0], b: [4] }, says: [DONE, 'b'] }];
const released = [begun, finished(20)];
const lost = (second, more = {}, left = 0) => [second, { sets: { a: [0], b: [left, 4] }, ...more }];
const third = (second, more = {}, pods = [4]) => [
  second,
  { version: 'c', sets: { a: [0], b: [0], c: pods }, says: [DONE, 'c'], ...more },
];
const undone = (second, others = { b: [0] }) => [
  second,
  {
    version: 'a',
    sets: { a: [4, 4, 4, { revision: Object.keys(others).length + 2, history: '1' }], ...others },
    says: [DONE, 'a'],
  },
];

const rowAfter = (...steps) => play([quiet(), ...steps], { recorded: true }).last;
const rolloutOf = (row, revision = 2) =>
  rolloutJson({ row, rollout: row.revisions.find(({ number }) => number === revision) }, []);
const recordOf = (row) => incidentsOf([row], row.status.list.to).map((one) => incidentJson(one, []));
function seriesOf(row, name) {
  const scope = { scope: '*', up: true, readAt: row.status.list.to, hasData: true, malformed: [] };
  return parseMetrics(renderSnapshot(assemble([scope], [{ rows: [row], orphans: [] }]), {}))
    .filter((sample) => sample.name === `rollout_census_rollout_${name}_seconds`)
    .map(({ labels, value }) => [Number(labels.revision), value]);
}

test.each([
  ['a clean release', released, { failed: false, stalledSeconds: null, downSeconds: null }],
  ['one that is under way', [begun], { failed: null }],
  ['one that another process watched', [...released, [30, { restart: true }]], { failed: null }],
  ['one that was under way at a restart', [begun, [15, { restart: true }], finished(20)], { failed: null }],
  [
    'one that finished while lists failed',
    [begun, [900, { ...finished()[1], missed: true }]],
    { failed: null },
  ],
  ['one that is still stalled, with no suspect', [begun, [700]], { failed: null, stalledSeconds: 90 }],
  [
    'one that stalled with no suspect, and went on',
    [begun, [700], [760], finished(790)],
    { failed: null, stalledSeconds: 150 },
  ],
  [
    'one that stalled with no suspect, and was replaced',
    [begun, [700], [710, { version: 'c', sets: { a: [4], b: [0], c: [0, 1] }, says: [MOVING, 'c'] }]],
    { outcome: 'superseded', failed: true, endedBy: 'release' },
  ],
  [
    'one that a registry holds up',
    [begun, [100, NO_REGISTRY], [700, NO_REGISTRY]],
    { failed: null, stalledSeconds: 90 },
  ],
  [
    'one that a registry held up',
    [begun, [100, NO_REGISTRY], [700, NO_REGISTRY], finished(790)],
    { failed: false, stalledSeconds: 90 },
  ],
  [
    'one that a registry held up until it was replaced',
    [
      begun,
      [700, NO_REGISTRY],
      [710, { version: 'c', sets: { a: [4], b: [0], c: [0, 1] }, says: [MOVING, 'c'] }],
    ],
    { outcome: 'superseded', failed: false },
  ],
  [
    'one that served while the next stalled for want of a set',
    [...released, [100, { version: 'c' }], [800], [900]],
    { failed: false, stalledSeconds: null },
  ],
  [
    'one whose pods all turn unready after it has finished',
    [...released, lost(100, look('not_ready', {}, { servedFor: 80_000 }))],
    { outcome: 'completed', failed: true, cause: { reason: 'not_ready' }, endedBy: null },
  ],
  [
    'one whose pods mostly crash after it has finished',
    [...released, lost(100, CRASHING, 1)],
    { outcome: 'completed', failed: true, cause: { reason: 'crash_loop' } },
  ],
  ['the same without --pods', [...released, lost(100), [160]], { failed: null, downSeconds: 60 }],
  [
    'one that crashed and recovered',
    [...released, lost(100, CRASHING), [130, { ...finished()[1], look: {} }], [400]],
    { failed: true, endedBy: 'recovery' },
  ],
  [
    'one that crashed and was replaced',
    [...released, lost(100, CRASHING), third(200)],
    { failed: true, endedBy: 'release' },
  ],
  [
    'one that had served for hours when its pods failed',
    [...released, lost(9000, CRASHING)],
    { failed: false },
  ],
  [
    'one whose pod was drained soon after',
    [...released, lost(100, look('starting'), 3), finished(130)],
    { failed: false },
  ],
  ['one that finished and was undone', [...released, undone(9000)], { outcome: 'completed', failed: true }],
  ['the same, to a new process', [...released, undone(9000), [9010, { restart: true }]], { failed: true }],
  [
    'one that lost its pods twice',
    [...released, lost(100), [160], finished(170), lost(300), [330]],
    { failed: null, downSeconds: 90 },
  ],
  ['one from over a day ago, whose incidents may be forgotten', [...released, [87_300]], { failed: null }],
])('%s', (_, steps, expected) => {
  expect(rolloutOf(rowAfter(...steps))).toMatchObject({ kind: 'release', ...expected });
});

test('a template that stalls for want of a set has that time itself', () => {
  expect(rolloutOf(rowAfter([100, { version: 'c' }], [800], [900]), null).stalledSeconds).toBe(200);
});

test('a release is clear after twenty dips, unless the cap may have dropped one that followed it', () => {
  const dips = (from, sets, dipped) =>
    Array.from({ length: 21 }, (_, index) => [
      [from + 300 * index, { sets: dipped }],
      [from + 300 * index + 10, { sets }],
    ]).flat();
  const [, change] = begun;
  const before = [...dips(100, { a: [4] }, { a: [3, 4] }), [9000, change], finished(9010)];
  const after = [...released, ...dips(5000, { a: [0], b: [4] }, { a: [0], b: [3, 4] })];
  expect([before, after].map((steps) => rolloutOf(rowAfter(...steps)).failed)).toEqual([false, null]);
  expect(recordOf(rowAfter(...after))).toHaveLength(20);
});

test('a wider outage clears a release that was blamed at first', () => {
  const blamed = rowAfter(...released, lost(100, CRASHING));
  const cleared = stepWithOnset(blamed, blamed.status.list.to);
  expect([blamed, cleared].map((row) => rolloutOf(row).failed)).toEqual([true, false]);
  expect(seriesOf(cleared, 'failed')).toEqual([]);
});

test('of two bad releases and an undo, both have failed', () => {
  const row = rowAfter(
    ...released,
    lost(100, CRASHING),
    third(200, CRASHING, [0, 4]),
    undone(300, { b: [0], c: [0] }),
  );
  expect([2, 3, 4].map((number) => rolloutOf(row, number).failed)).toEqual([true, true, false]);
});

test('of a crash, a restart and an undo, the release has failed, also to a new process', () => {
  const row = rowAfter(...released, lost(100), third(200, {}, [0, 4]), undone(300, { b: [0], c: [0] }));
  const revisions = row.revisions.map((one) => ({
    ...one,
    watchedThroughout: false,
    ...(one.number === 3 && { kind: 'restart' }),
  }));
  const later = { ...row, revisions, incidents: [] };
  expect([2, 3].map((number) => rolloutOf(later, number).failed)).toEqual([true, null]);
});

test('three releases that crashed each say how it ended', () => {
  const crashed = [...released, lost(100, CRASHING), [160, CRASHING]];
  const noteOf = (...steps) => {
    const row = rowAfter(...crashed, ...steps);
    return outcomeNotes(
      row.revisions.find(({ number }) => number === 2),
      row,
    ).at(-1);
  };
  expect([noteOf(), noteOf([190, { ...finished()[1], look: {} }], [400]), noteOf(third(220))]).toEqual([
    'nothing serving for 1m, not over',
    'nothing serving for 1m30s, recovered with no release',
    'nothing serving for 2m, ended by a later release',
  ]);
});

test('the scorecard is told of a failure until it is mended, and then how long that took', () => {
  const crashed = [...released, lost(100, CRASHING), [160, CRASHING]];
  const told = (...steps) => ['failed', 'mended'].map((name) => seriesOf(rowAfter(...steps), name));
  expect(told(...crashed)).toEqual([[[2, 60]], []]);
  expect(told(...crashed, third(220))).toEqual([[], [[2, 120]]]);
  expect(told(...crashed, third(220), [3900])).toEqual([[], []]);
  expect(told(begun, [100, NO_REGISTRY], [700, NO_REGISTRY])).toEqual([[], []]);
});

describe('the record', () => {
  const downOf = (...steps) => recordOf(rowAfter(...steps)).find(({ kind }) => kind === 'down');

  test('keeps an outage for a day after its end, with the cause that it had before its pods started again', () => {
    const outage = [...released, lost(9000, CRASHING), [9870, look('starting')], finished(9900), [9990]];
    expect(downOf(...outage)).toMatchObject({
      ...{ namespace: 'shop', name: 'web', revision: 2, startedAt: at(9000), endedAt: at(9900) },
      ...{ startIsExact: true, cause: { reason: 'crash_loop' }, suspect: { kind: 'environment' } },
      endedBy: 'recovery',
    });
    expect(downOf(...outage, [9900 + 86_399])).toBeDefined();
    expect(downOf(...outage, [9900 + 86_400])).toBeUndefined();
  });

  test('keeps its cause when the suspect stands on a list that is torn', () => {
    const torn = { look: {}, status: { replicas: 3 } };
    expect(downOf(...released, lost(9000, CRASHING), [9030, torn]).cause).toMatchObject({
      reason: 'crash_loop',
    });
  });

  test.each([
    [null, []],
    ['recovery', [finished(200), [300]]],
    ['rollback', [undone(200)]],
    ['release', [third(200)]],
    [
      'recovery',
      [third(200, CRASHING, [0, 4]), [900, { sets: { a: [0], b: [0], c: [4] }, look: {} }], [1000]],
    ],
    ['scaled_to_zero', [[200, { replicas: 0, sets: { a: [0], b: [0] } }]]],
    ['deleted', [[200, { metadata: { deletionTimestamp: at(200) } }]]],
  ])('says that an outage was ended by %s', (endedBy, steps) => {
    expect(downOf(...released, lost(100), ...steps).endedBy).toBe(endedBy);
  });

  test('says that undoing a template that never got its set is a rollback', () => {
    const row = rowAfter([100, { version: 'c' }], [800], [810, { version: 'a' }]);
    expect(recordOf(row)).toMatchObject([{ kind: 'stalled', revision: null, endedBy: 'rollback' }]);
  });

  test('has no exact start for what was found at a start, unless the cluster dates it', () => {
    const found = [400, { restart: true }];
    const partly = lost(50, { unseen: true }, 2);
    expect(downOf(...released, partly, lost(100, { unseen: true }), found).startIsExact).toBe(false);
    expect(downOf(...released, lost(100, { unseen: true }), found)).toMatchObject({
      startedAt: at(100),
      startIsExact: true,
    });
    expect(recordOf(rowAfter(begun, [700, { restart: true }]))).toMatchObject([
      { kind: 'stalled', startIsExact: false },
    ]);
  });

  test('leaves out a Recreate, a scale-up and a scale from zero, until they take too long', () => {
    const recreate = [10, { version: 'b', sets: { a: [0], b: [0, 4] }, says: [MOVING, 'b'] }];
    const kindsOf = (first, ...steps) =>
      recordOf(play([first, ...steps], { recorded: true }).last).map(({ kind }) => kind);
    const asleep = quiet({ replicas: 0, sets: { a: [0] } });
    const woken = [10, { replicas: 4, sets: { a: [0, 4] } }];
    expect(kindsOf(quiet(RECREATE), recreate, [250], finished(260), [400])).toEqual([]);
    expect(kindsOf(quiet(), [10, { replicas: 9, sets: { a: [4, 9] } }], [250])).toEqual([]);
    expect(kindsOf(asleep, woken, [250])).toEqual([]);
    expect(kindsOf(asleep, woken, [610])).toContain('down');
    // With no deadline of its own, it goes by --stall-after.
    const [, noDeadline] = quiet({ replicas: 0, sets: { a: [0] }, progressDeadlineSeconds: 2 ** 31 - 1 });
    expect(kindsOf([0, noDeadline], woken, [310])).toContain('down');
    expect(kindsOf(quiet(RECREATE), recreate, [700]).sort()).toEqual(['down', 'stalled']);
  });
});
