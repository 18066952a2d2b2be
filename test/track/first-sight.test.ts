// What a process that started a moment ago makes of the cluster's own times.
import { describe, expect, test } from 'vitest';
import { shown } from '../support/follow.ts';
import {
  badImage,
  DONE,
  MOVING,
  play,
  quiet,
  RECREATE,
  REUSED,
  second,
  timingOf,
  TIMED_OUT,
  upgraded,
} from './timeline.ts';

/** Reads nothing of `steps`, and then takes one fresh census at each of `times`. */
const firstSights = (steps, ...times) =>
  play(
    [
      ...steps.map(([time, changes]) => [time, { ...changes, unseen: true }]),
      ...times.map((time) => [time, { restart: true }]),
    ],
    { recorded: true },
  );
const later = ([, changes], time) => [time, changes];
const longAgo = (step) => [
  later([0, { ...step[1], sets: { a: [4] }, version: 'a' }], -9000),
  later(step, -5000),
];
const NO_DEADLINE = { progressDeadlineSeconds: 2147483647, says: undefined };

describe('a stall that the controller does not report is seen at its deadline, and not before', () => {
  test.each(
    Object.entries({
      'a bad image': [quiet(), badImage],
      'a bad image that was given a share of a scale-up': [
        quiet(),
        badImage,
        [300, { replicas: 6, sets: { a: [6], b: [0, 2] }, says: [MOVING, 'b', 300] }],
      ],
      'a bad image while an old pod flaps': [
        quiet(),
        badImage,
        [300, { sets: { a: [3, 4], b: [0, 1] } }],
        [400, { sets: { a: [4], b: [0, 1] }, says: [MOVING, 'b', 400] }],
      ],
      'a bad image that an old pod cleared, with no edit since the release': [
        quiet(),
        badImage,
        [400, { says: [TIMED_OUT, 'b'] }],
        [500, { says: [MOVING, 'b'] }],
      ],
      'a third template, if the first two may have served': [
        later(quiet(), -900),
        [-800, { version: 'b', sets: { a: [2], b: [2, 3] } }],
        [-400, { version: 'c', sets: { a: [2], b: [0], c: [0, 3] } }],
        [10, { version: 'd', sets: { a: [2], b: [0], c: [0], d: [0, 3] } }],
      ],
      'a rollout that gained a pod and then stopped': [
        later(quiet(), -500),
        later(badImage, -300),
        [10, { sets: { a: [3], b: [1, 2] } }],
      ],
      'a rollback blocked by quota': [
        ...longAgo(upgraded()),
        [10, { version: 'a', sets: { a: [0, 0, 1, REUSED], b: [4] } }],
      ],
      'a Recreate rollback whose pods never get ready': [
        ...longAgo(upgraded(RECREATE)),
        [10, { version: 'a', sets: { a: [0, 4, 4, REUSED], b: [0] } }],
      ],
      'a Recreate held by terminating pods': [quiet(RECREATE), [10, { version: 'b', sets: { a: [0] } }]],
      'a wedged rollout': [quiet(), [10, { version: 'b' }]],
      'a canary that was resumed': [
        later(quiet(), -5000),
        later(badImage, -4000),
        [-3900, { paused: true, says: ['DeploymentPaused'] }],
        [10, { paused: false, says: ['DeploymentResumed'] }],
      ],
    }),
  )('%s', (_, steps) => {
    const { stalledAt, last } = firstSights(steps, 609, 610, 5000);
    expect(stalledAt).toEqual([610, 5000]);
    expect([last.rollout.stall.reason, second(last.rollout.stall.since)]).toEqual(['no_progress', 610]);
  });

  test('a bad image with the deadline disabled', () => {
    const steps = [quiet(NO_DEADLINE), [10, { ...badImage[1], says: undefined }]];
    expect(firstSights(steps, 309, 310).stalledAt).toEqual([310]);
  });
});

describe('however old the times are, there is no stall in', () => {
  test.each(
    Object.entries({
      'a scale-up that never gets ready': [quiet(), [10, { replicas: 20, sets: { a: [4, 20] } }]],
      'pods lost after a rollout': [...longAgo(upgraded()), [10, { sets: { a: [0], b: [0, 4] } }]],
      'pods lost after a Recreate rollback that the controller never announced': [
        ...longAgo(upgraded(RECREATE)),
        [10, { version: 'a', sets: { a: [0, 4, 4, REUSED], b: [0] } }],
        [40, { sets: { a: [4, 4, 4, REUSED], b: [0] } }],
        [100, { sets: { a: [0, 4, 4, REUSED], b: [0] } }],
      ],
      'a paused canary': [quiet(), badImage, [20, { paused: true, says: ['DeploymentPaused'] }]],
    }),
  )('%s', (_, steps) => expect(firstSights(steps, 700, 90_000).stalledAt).toEqual([]));
});

test('a rollout is dated from its set, and a rollback from when it was asked for', () => {
  const times = (steps) => timingOf(firstSights(steps, 400).last);
  // Start, last progress, idle since, deadline.
  expect(times([quiet(), badImage, [70, { sets: { a: [3], b: [1, 2] } }]])).toEqual([10, 70, 70, 670]);
  const back = (a, b) => ({ sets: { a: [a, a + 1, a + 1, REUSED], b: [b] } });
  expect(times([...longAgo(upgraded()), [10, { version: 'a', ...back(0, 4) }], [70, back(1, 3)]])).toEqual([
    10, 70, 70, 670,
  ]);
});

test('a later step of a rollback is not taken for its start', () => {
  const back = (a, b) => ({ sets: { a: [a, a + 1, a + 1, REUSED], b: [b] } });
  const steps = [...longAgo(upgraded()), [10, { version: 'a', ...back(0, 4) }], [70, back(1, 3)]];
  const { last } = firstSights([...steps, [200, { paused: true }]], 400);
  expect([last.rollout.startedAt, last.revisions[0].startedAt].map(second)).toEqual([null, null]);
});

test('a timed-out condition that the set has overtaken between the two lists is no stall', () => {
  const gained = [700, { sets: { a: [4], b: [1] }, status: { readyReplicas: 4, availableReplicas: 4 } }];
  const steps = [quiet(), badImage, [611, { says: [TIMED_OUT, 'b'] }]];
  expect(firstSights(steps, 701).stalledAt).toEqual([701]);
  expect(firstSights([...steps, gained], 701).stalledAt).toEqual([]);
});

describe('spells', () => {
  const spellsOf = (row) =>
    Object.fromEntries(
      Object.entries(shown(row).since).flatMap(([tag, time]) =>
        time ? [[tag, second(Date.parse(time))]] : [],
      ),
    );
  const refusal = { conditions: [{ type: 'ReplicaFailure', status: 'True', message: 'exceeded quota' }] };

  test.each([
    [
      'pods that are lost in two steps',
      [quiet(), [50, { sets: { a: [2, 4] } }], [80, { sets: { a: [0, 4] } }]],
      { down: 80, floor_breach: 50 },
      true,
    ],
    ['a scale-up', [quiet(), [50, { replicas: 20, sets: { a: [4, 20] } }]], { floor_breach: 50 }, false],
    [
      'pods lost after a scale-up',
      [quiet(), [20, { replicas: 20, sets: { a: [20] } }], [50, { sets: { a: [4, 20] } }]],
      { floor_breach: 50 },
      true,
    ],
    [
      'a wake from zero',
      [quiet({ replicas: 0, sets: { a: [0] } }), [50, { replicas: 4, sets: { a: [0, 4] } }]],
      { down: 50, floor_breach: 50 },
      false,
    ],
    [
      'a first rollout',
      [[50, { version: 'a', sets: { a: [0, 4] }, says: [MOVING, 'a'] }]],
      { down: 50, floor_breach: 50 },
      false,
    ],
    [
      'a Recreate',
      [quiet(RECREATE), [50, { version: 'b', sets: { a: [0], b: [0, 4] }, says: [MOVING, 'b'] }]],
      { down: 50 },
      false,
    ],
    ['a pause', [quiet(), [50, { paused: true, says: ['DeploymentPaused'] }]], { paused: 50 }, null],
    ['a refusal', [quiet(), [50, { status: refusal }]], { blocked: 50 }, null],
  ])('%s has the same times whether or not it was seen', (_, steps, since, lostPods) => {
    for (const { last } of [firstSights(steps, 400), play([...steps, [400]], { recorded: true })])
      expect([spellsOf(last), shown(last).lostPods]).toEqual([since, lostPods]);
  });

  test('an unobserved change is pending since it was made', () => {
    const unobserved = { generation: 2, observed: 1, replicas: 3 };
    const steps = [quiet(), [50, { ...unobserved, unseen: true }], [400, { ...unobserved, restart: true }]];
    expect(spellsOf(play(steps, { recorded: true }).last)).toEqual({ pending: 50 });
  });

  test('with no times in the cluster, they start at first sight and stay', () => {
    const { last } = play([[400, { version: 'a', sets: { a: [0, 4] }, says: [DONE, 'a'] }], [500]]);
    expect(spellsOf(last)).toEqual({ down: 400, floor_breach: 400 });
  });

  test('a recovery between two sights starts them afresh', () => {
    const [down, up] = [{ sets: { a: [0, 4] } }, { sets: { a: [4] }, unseen: true }];
    const { last } = play([quiet(), [50, down], [60, up], [70, { ...down, unseen: true }], [80]], {
      recorded: true,
    });
    expect(spellsOf(last)).toEqual({ down: 70, floor_breach: 70 });
  });
});
