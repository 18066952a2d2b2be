// Each trace that tells how a rollout ended. The generations and times are those that the real controller leaves.
import { describe, expect, test } from 'vitest';
import { pairOf } from '../../src/history/revision.ts';
import { step, stepWithTemplates } from '../../src/track/step.ts';
import { filterRollouts, NO_FILTER } from '../../src/views/filter.ts';
import { follower } from '../support/follow.ts';
import { at, censusOf, EPOCH, listingOf } from '../support/objects.ts';
import {
  DONE,
  lineOf,
  MOVING,
  objectsWith,
  RECREATE,
  rowWith,
  TIMED_OUT,
  V1,
  watch,
} from '../support/past.ts';

const past = (state) => rowWith(state).revisions.map(lineOf).reverse();
const QUARTERS = { strategy: { rollingUpdate: { maxSurge: '25%', maxUnavailable: '25%' } } };

/** Revision 1 served until 160; revision 2 until 360. */
const v1 = { created: 0, generation: 5, written: 160 };
const v2 = { created: 100, generation: 8, written: 360 };
const v3 = { created: 300, pods: 4, generation: 4, written: 345, status: 360 };
const bad = { revision: 2, created: 100, generation: 2, written: 300 };

describe('a replaced rollout', () => {
  test.each([
    ['cleared the old pods before the next began', { sets: { v1, v2, v3 } }, '2 completed 100-160'],
    ['still had old pods then', { sets: { v1: { ...v1, written: 360 }, v2, v3 } }, '2 superseded 100-300'],
    ['has old pods even now', { sets: { v1: V1, v2, v3: { ...v3, pods: 1 } } }, '2 superseded 100-300'],
    [
      'proves nothing if they went in the second of the next, which may have removed them',
      { sets: { v1: { ...v1, written: 300 }, v2, v3 } },
      '2 null 100-?',
    ],
    [
      'ignores a later annotation',
      { sets: { v1: { ...v1, written: 900, status: 160 }, v2, v3 } },
      '2 completed 100-160',
    ],
    [
      'proves nothing under Recreate',
      { ...RECREATE, sets: { v1: { ...v1, written: 100 }, v2, v3 } },
      '2 null 100-?',
    ],
    [
      'nor when every pod may be missing',
      { strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: '100%' } }, sets: { v1, v2, v3 } },
      '2 null 100-?',
    ],
    ['nor when it was scaled to zero', { sets: { v1: { ...v1, size: 0 }, v2, v3 } }, '2 null 100-?'],
    [
      'nor when the old set was empty already',
      { sets: { v1: { ...v1, written: 50 }, v2, v3 } },
      '2 null 100-?',
    ],
    ['nor when its last pods may have been missing', { ...QUARTERS, sets: { v1, v2, v3 } }, '2 null 100-?'],
    ['nor without managedFields', { sets: { v1: { ...v1, written: null }, v2, v3 } }, '2 null 100-?'],
  ])('%s', (_, state, line) => expect(past(state)[1]).toBe(line));

  test('a bad set that is emptied at once says nothing of a deleted one that still served', () => {
    const sets = (emptied) => ({
      a: { revision: 5, created: 50, generation: 2, written: emptied },
      b: { revision: 6, created: 100, generation: 2, written: 360 },
      c: { ...v3, revision: 7, pods: 1 },
    });
    expect(past({ replicas: 1, sets: sets(100) })[1]).toBe('6 null 100-?');
    expect(past({ replicas: 1, sets: sets(130) })[1]).toBe('6 completed 100-130');
  });

  test('nor of one that a rollback has since returned to', () => {
    const sets = {
      a: { created: 50, revision: 2, generation: 2, written: 100 },
      b: { created: 100, revision: 3, generation: 2, written: 300 },
      v1: { ...V1, pods: 1, revision: 4, history: '1', generation: 9, written: 300, status: 200 },
    };
    expect(past({ replicas: 1, sets, written: 300 })[2]).toBe('3 null 100-?');
  });

  test('sets restored from a backup are not rollouts of that moment', () => {
    const copy = { created: 500, generation: 1, written: 500 };
    const row = rowWith({ sets: { a: copy, b: copy, c: { ...copy, pods: 4 } } });
    expect(
      filterRollouts({ rows: [row], orphans: [], now: EPOCH + 600_000 }, NO_FILTER).map(
        ({ rollout }) => rollout.number,
      ),
    ).toEqual([3]);
  });
});

describe('found by the story generator', () => {
  test('a set that was just told to empty did not do so when its status was last written', () => {
    const items = objectsWith({
      replicas: 1,
      sets: {
        v1: { created: 0, generation: 2, written: 300, status: 10 },
        bad: { created: 50, generation: 2, written: 100 },
        worse: { created: 100, generation: 2, written: 300 },
        v4: { created: 300, pods: 1, written: 300 },
      },
    });
    items[1].status.replicas = 1;
    expect(lineOf(censusOf(items).rows[0].revisions[1])).toBe('3 null 100-?');
  });
});

describe('a rollback', () => {
  const back = { ...V1, revision: 3, history: '1', written: 300 };

  test('of a release that never came up', () => {
    expect(past({ sets: { bad, v1: back }, written: 300, says: [DONE, 'v1', 300] })).toEqual([
      '1 null 0-?',
      '2 rolled_back 100-300',
      '3<1 completed 300-300',
    ]);
  });

  const one = { replicas: 1, written: 300 };
  test.each([
    ["the old set's status never changed", one, {}, { pods: 1, generation: 20 }, 'rolled_back'],
    ['the old set may have been refilled', one, {}, { pods: 1, status: 330, generation: 3 }, 'null'],
    ['the old set has yet to be refilled', one, { pods: 1 }, { pods: 0, status: 160, generation: 2 }, 'null'],
  ])('when %s', (_, state, undone, old, outcome) => {
    const sets = { bad: { ...bad, ...undone }, v1: { ...back, ...old } };
    expect(past({ ...state, sets })[1]).toMatch(`2 ${outcome} 100-`);
  });

  test('is still known for one after the next release, but not how it went', () => {
    const sets = {
      bad,
      v1: { ...back, pods: 0, generation: 2, written: 560, status: 560 },
      v4: { revision: 4, created: 500, pods: 1, written: 500, status: 560 },
    };
    expect(past({ replicas: 1, sets, written: 500 }).slice(1)).toEqual([
      '2 null 100-?',
      '3<1 null ?-?',
      '4 completed 500-560',
    ]);
  });

  test.each([
    ['a later change to the Deployment', 900],
    ['an undo that only removed a field', 100],
  ])('is not dated by %s', (_, written) => {
    expect(past({ sets: { bad, v1: back }, written, says: [DONE, 'v1', 300] })[2]).toBe(
      '3<1 completed ?-300',
    );
  });
});

describe('the latest rollout', () => {
  const latest = (v2, more) =>
    past({
      ...QUARTERS,
      sets: { v1, v2: { created: 100, pods: 4, generation: 3, written: 130, ...v2 } },
      ...more,
    }).at(-1);
  function finished(updated, changed) {
    const condition = { type: 'Progressing', status: 'True', reason: DONE, message: 'ReplicaSet "web-v2"' };
    return {
      status: {
        conditions: [{ ...condition, lastUpdateTime: at(updated), lastTransitionTime: at(changed) }],
      },
    };
  }

  test.each([
    ['ends when the controller said', { status: 190 }, { says: [DONE, 'v2', 190] }, 'completed 100-190'],
    ['though pods are lost later', { status: 9000, available: 1 }, finished(190, 100), 'completed 100-190'],
    [
      'unless that may have been a wake from zero',
      { written: 9000, available: 1 },
      finished(190, 100),
      'null 100-?',
    ],
    [
      'or a wake in the same second',
      { written: 190, available: 0 },
      { says: [DONE, 'v2', 190] },
      'null 100-?',
    ],
    ['not at a later resume', { status: 190 }, finished(400, 400), 'completed 100-?'],
    ['though it may be a little slow', { status: 190 }, finished(193, 100), 'completed 100-193'],
    ['not at a resume just afterwards', { status: 190 }, finished(193, 193), 'completed 100-?'],
    ['even one that scaling followed', { written: 9000 }, finished(5000, 5000), 'completed 100-?'],
    ['with no deadline, by its sets', { status: 190 }, {}, 'completed 100-?'],
    ['is unknown if they are short', { available: 3 }, {}, 'null 100-?'],
    [
      'is in flight until its last pod',
      { available: 3 },
      { says: [TIMED_OUT, 'v2', 760] },
      'in_flight 100-?',
    ],
  ])('%s', (_, v2, more, line) => expect(latest(v2, more)).toBe(`2 ${line}`));

  test('scaling to zero half way is no completion, nor is a release to no pods, but a later sleep changes nothing', () => {
    const asleep = (old, v2, said) =>
      past({
        replicas: 0,
        sets: { v1: { ...v1, ...old }, v2: { created: 100, ...v2 } },
        says: [DONE, 'v2', said],
      }).at(-1);
    expect(asleep({}, { generation: 2, written: 160 }, 160)).toBe('2 null 100-?');
    expect(asleep({ written: 50 }, { generation: 1, written: 100 }, 100)).toBe('2 null 100-?');
    expect(asleep({ size: 4 }, { generation: 5, written: 900 }, 160)).toBe('2 completed 100-160');
  });

  test.each([
    ['with', {}],
    ['without', { written: null }],
  ])('neither a sleep half way nor the waking completes a release, %s managedFields', (_, times) => {
    const last = (replicas, set) =>
      past({
        replicas,
        sets: { v1: { ...v1, size: 0, ...times }, bad: { ...bad, ...set, ...times } },
        says: [DONE, 'bad', 160],
        ...times,
      }).at(-1);
    expect(last(0, { written: 160 })).toBe('2 null 100-?');
    expect(last(4, { pods: 4, available: 0, generation: 3 })).toBe('2 null 100-?');
  });

  test('has no number before it has a set, and has not started while a pause holds it', () => {
    const state = { sets: { v1: V1 }, version: 'v2', says: [DONE, 'v1', 10] };
    expect(rowWith(state).revisions).toMatchObject([
      {
        number: null,
        outcome: 'in_flight',
        template: { containers: [{ image: 'registry.example/web:v2' }] },
      },
      { number: 1 },
    ]);
    expect(rowWith({ ...state, paused: true }).revisions).toMatchObject([{ number: 1 }]);
  });
});

describe('a running process', () => {
  const follow = (...lists) =>
    watch(...lists)
      .last.revisions.map(lineOf)
      .reverse();
  const old = { ...v1, written: 100 };
  const up = { created: 100, pods: 4, written: 100, status: 130 };
  const trying = {
    ...RECREATE,
    sets: { v1: old, v2: { ...up, available: 0, status: 100 } },
    says: [MOVING, 'v2', 100],
  };
  const done = { ...RECREATE, sets: { v1: old, v2: up }, says: [DONE, 'v2', 130] };
  const next = {
    ...RECREATE,
    sets: { v1: old, v2: { ...v2, written: 300 }, v3: { ...v3, status: 310, written: 300 } },
    says: [DONE, 'v3', 310],
  };

  test('keeps an ending that the cluster has lost', () => {
    expect(follow([120, trying], [150, done], [180, done], [330, next], [360, next])).toEqual([
      '1 null 0-?',
      '2 completed 100-130',
      '3 completed 300-310',
    ]);
  });

  test('never says completed of a rollout that was stuck on its last pod', () => {
    const stuck = { ...QUARTERS, sets: { v1, v2: { ...up, available: 3 } }, says: [TIMED_OUT, 'v2', 200] };
    const after = { ...QUARTERS, sets: { v1, v2, v3 } };
    expect(watch([290, stuck], [370, after]).last.revisions[1]).toMatchObject({
      outcome: null,
      fared: 'failed',
    });
    expect(follow([290, { ...stuck, says: [MOVING, 'v2', 160] }], [370, after])[1]).toBe('2 null 100-?');
  });

  test.each([
    [21, '2 rolled_back 100-300'],
    [22, '2 null 100-?'],
  ])('knows by generation 20 becoming %i whether the old set kept its pods', (generation, line) => {
    const scaled = { ...QUARTERS, generation: 9 };
    const during = {
      v1: { ...V1, pods: 3, generation: 20, status: 105 },
      bad: { ...bad, pods: 2, available: 0 },
    };
    const after = {
      bad: { ...bad, generation: 9 },
      v1: { ...V1, revision: 3, history: '1', generation, written: 300, status: 310 },
    };
    expect(
      follow(
        [290, { ...scaled, sets: during }],
        [320, { ...scaled, generation: 10, written: 300, sets: after }],
      )[1],
    ).toBe(line);
  });

  test('keeps a revision whose set was deleted for a day, and no longer', () => {
    const pruned = { ...next, sets: { v3: { ...next.sets.v3, revision: 3 } } };
    expect(follow([150, done], [330, pruned])).toContain('2 completed 100-130');
    expect(follow([150, done], [330, pruned], [86_600, pruned])).toEqual(['3 completed 300-310']);
  });
});

test('the recent rollouts are those under way in the last 24 hours, newest first', () => {
  const rows = [
    rowWith({ name: 'web', sets: { v1, v2, v3 } }),
    rowWith({ name: 'stuck', sets: { v1: V1, bad: { ...bad, created: 200, pods: 1, available: 0 } } }),
  ];
  const at = (second) =>
    filterRollouts({ rows, orphans: [], now: EPOCH + second * 1000 }, NO_FILTER).map(
      ({ row, rollout }) => `${row.status.deployment.name} ${rollout.number}`,
    );
  expect(at(400)).toEqual(['web 3', 'stuck 2', 'web 2', 'web 1', 'stuck 1']);
  expect(at(86_400 + 160)).toEqual(['web 3', 'stuck 2', 'web 2']);
  expect(at(86_400 + 161)).toEqual(['web 3', 'stuck 2']);
  expect(at(86_400 * 9)).toEqual(['stuck 2']);
});

test('a period includes a rollback whose unknown start may fall in it', () => {
  const sets = {
    v2: { revision: 2, created: 100, generation: 3, written: 900 },
    v1: { ...V1, revision: 3, history: '1', generation: 4, written: 900, status: 910 },
  };
  const snapshot = { rows: [rowWith({ sets, written: null })], orphans: [], now: EPOCH + 2_000_000 };
  const between = (...seconds) => {
    const [since, until] = seconds.map((second) => [new Date(EPOCH + second * 1000).toISOString()]);
    return filterRollouts(snapshot, { ...NO_FILTER, since, until }).map(({ rollout }) => rollout.number);
  };
  expect(snapshot.rows[0].revisions[0]).toMatchObject({ number: 3, startedAt: null });
  expect([between(50, 99), between(200, 300), between(901, 1000)]).toEqual([[], [3], []]);
});

test('what a revision changed is dropped once the history no longer shows it', () => {
  const { list } = follower();
  const listed = (second) =>
    list(listingOf(objectsWith({ sets: { v1, v2, v3 } })), { from: EPOCH + second * 1000 })[0];
  const first = listed(400);
  const { comparesWith, template } = first.revisions[0];
  const comparison = { changes: [{ field: 'containers[web].image' }], reads: [], earlierReads: [] };
  const compared = stepWithTemplates(first, { pair: pairOf(comparesWith, template), comparison });
  const changesAt = (second) =>
    step(compared, first.status, listed(second).status.list, { stallAfter: 1 }).revisions[0].changes;
  expect([changesAt(80_000), changesAt(90_000)]).toEqual([comparison.changes, null]);
});
