import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { EPOCH } from '../support/objects.ts';
import {
  badImage,
  DONE,
  MOVING,
  play,
  quiet,
  RECREATE,
  REUSED,
  timingOf,
  TIMED_OUT,
  upgraded,
} from './timeline.ts';

describe('stalls at the deadline and stays stalled', () => {
  test.each(
    Object.entries({
      'a bad image while scaled up repeatedly': [
        quiet(),
        badImage,
        [300, { replicas: 6, sets: { a: [6], b: [0, 2] }, says: [MOVING, 'b', 300] }],
        [609],
        [610],
        [700, { replicas: 9, sets: { a: [9], b: [0, 3] } }],
      ],
      'a bad image while an old pod flaps': [
        quiet(),
        badImage,
        [300, { sets: { a: [3, 4], b: [0, 1] } }],
        [609, { sets: { a: [4], b: [0, 1] }, says: [MOVING, 'b', 600] }],
        [610],
        [700],
      ],
      'a rollback blocked by quota': [
        upgraded(),
        [10, { version: 'a', sets: { a: [0, 0, 1, REUSED], b: [4] } }],
        [609],
        [610],
        [700],
      ],
      'a Recreate rollback whose pods never get ready': [
        upgraded(RECREATE),
        [10, { version: 'a', sets: { a: [0, 4, 4, REUSED], b: [0] } }],
        [609],
        [610],
        [700],
      ],
      'a Recreate held by terminating pods': [
        quiet(RECREATE),
        [10, { version: 'b', sets: { a: [0] } }],
        [609],
        [610],
        [700],
      ],
      'a Recreate undone while held, whose pods never get ready': [
        quiet(RECREATE),
        [5, { version: 'b', sets: { a: [0] } }],
        [10, { version: 'a', sets: { a: [0, 4] } }],
        [609],
        [610],
        [700],
      ],
      'a wedged rollout': [quiet(), [10, { version: 'b' }], [609], [610], [700]],
      'a new pod that keeps regaining its old high': [
        quiet(),
        [10, { ...badImage[1], sets: { a: [4], b: [1] } }],
        [300, { sets: { a: [4], b: [0, 1] } }],
        [609, { sets: { a: [4], b: [1] } }],
        [610],
        [700],
      ],
      'a stall that is then paused': [quiet(), badImage, [610], [700, { paused: true }]],
    }),
  )('%s', (_, steps) => {
    const { stalledAt, last } = play(steps);
    expect(stalledAt).toEqual([610, 700]);
    expect(last.rollout.stall).toMatchObject({ reason: 'no_progress', since: EPOCH + 610_000 });
  });

  test('a bad image with the deadline disabled, after --stall-after', () => {
    const steps = [
      quiet({ progressDeadlineSeconds: 2147483647, says: undefined }),
      [10, { ...badImage[1], says: undefined }],
      [309],
      [310],
    ];
    expect(play(steps).stalledAt).toEqual([310]);
  });

  test("the controller's verdict, when a scale-up clears it", () => {
    const { stalledAt, last } = play([
      quiet(),
      badImage,
      [606, { says: [TIMED_OUT, 'b', 605] }],
      [608, { replicas: 6, sets: { a: [6], b: [0, 1] }, says: [MOVING, 'b', 607] }],
    ]);
    expect(stalledAt).toEqual([606, 608]);
    expect(last.rollout.stall).toMatchObject({ reason: 'deadline_exceeded', since: EPOCH + 605_000 });
  });
});

describe('never stalls', () => {
  const gains = (from, counts) =>
    counts.map((count, index) => [from + 500 * index, { sets: { a: [4 - count], b: [count, count + 1] } }]);
  test.each(
    Object.entries({
      'a slow rollout that keeps gaining': [quiet(), badImage, ...gains(500, [1, 2, 3]), [2099]],
      'pods that are ready long before they are available': [
        quiet(),
        badImage,
        [500, { sets: { a: [4], b: [0, 1, 1, { ready: 1 }] } }],
        [999],
        [1000, { sets: { a: [3], b: [1, 2] } }],
        [1599],
      ],
      'a rollout scaled down halfway, whose pods go later than the spec': [
        [0, { version: 'b', replicas: 12, sets: { a: [6], b: [6, 7] }, says: [MOVING, 'b'] }],
        [10, { replicas: 4, observed: 1 }],
        [20, { sets: { a: [6, 6, 3], b: [6, 7, 2] } }],
        [30, { sets: { a: [3], b: [1, 2] } }],
        ...gains(500, [2, 3]),
        [1599],
      ],
      'a paused canary, and its first deadline after resuming': [
        quiet(),
        badImage,
        [500, { paused: true }],
        [5000],
        [5010, { paused: false }],
        [5609],
      ],
      'a scale-up that never gets ready': [quiet(), [10, { replicas: 20, sets: { a: [4, 20] } }], [5000]],
      'a rollout that finishes between refreshes and then loses a pod': [
        quiet(),
        [30, { version: 'b', sets: { a: [0], b: [3, 4] }, says: [DONE, 'b', 20] }],
        [5000],
      ],
      'a rollback to a set that drained since it was last seen': [
        [0, { version: 'b', replicas: 20, sets: { a: [18], b: [2, 3] }, says: [MOVING, 'b'] }],
        ...[5, 6, 7, 8].map((count, index) => [
          30 + 500 * index,
          {
            ...(index === 0 && { version: 'a' }),
            sets: { a: [count, count + 1, count + 1, REUSED], b: [20 - count] },
          },
        ]),
      ],
      'an exporter restart in mid-rollout': [quiet(), badImage, [600, { restart: true }], [1199]],
      'a verdict on the previous release, at first sight': [
        [0, { version: 'a', sets: { a: [3, 4, 4, REUSED], b: [0, 1] }, says: [TIMED_OUT, 'b'] }],
        [599],
      ],
    }),
  )('%s', (_, steps) => expect(play(steps).stalledAt).toEqual([]));
});

describe('a stall clears', () => {
  const stalled = [quiet(), badImage, [620, { says: [TIMED_OUT, 'b', 605] }]];
  const outcomes = ({ ended }) => ended.map(({ outcome, durationSeconds }) => [outcome, durationSeconds]);

  test('with a fixed image, even while the old verdict lingers', () => {
    const sets = { a: [0], b: [0], c: [4, 4, 4, { created: 640 }] };
    const result = play([
      ...stalled,
      [630, { version: 'c', observed: 2 }],
      [635],
      [645, { sets: { a: [4], b: [0], c: [0, 1, 1, { created: 640 }] }, says: [MOVING, 'c', 640] }],
      [700, { sets, says: [DONE, 'c', 690] }],
      [800],
    ]);
    expect(result.stalledAt).toEqual([620]);
    expect(outcomes(result)).toEqual([
      ['superseded', null],
      ['completed', 50],
    ]);
  });

  test('with a rollback', () => {
    const result = play([
      ...stalled,
      [630, { version: 'a', sets: { a: [4, 4, 4, REUSED], b: [0, 1, 0] } }],
      [660, { sets: { a: [4, 4, 4, REUSED], b: [0] }, says: [DONE, 'a', 640] }],
      [800],
    ]);
    expect(result.stalledAt).toEqual([620]);
    expect(outcomes(result)).toEqual([
      ['rolled_back', null],
      ['completed', 10],
    ]);
  });

  test('with progress, even if the verdict was listed a moment before the set', () => {
    expect(
      play([
        ...stalled,
        [630, { sets: { a: [4], b: [1] } }],
        [640, { says: [MOVING, 'b', 630] }],
        [1229],
        [1230],
      ]).stalledAt,
    ).toEqual([620, 1230]);
  });

  test.each([
    ['scaling to zero', { replicas: 0, sets: { a: [0], b: [0] }, says: [DONE, 'b', 625] }],
    [
      'scaling to zero while paused',
      { paused: true, replicas: 0, sets: { a: [0], b: [0] }, says: [TIMED_OUT, 'b', 611] },
    ],
    ['deletion', { metadata: { deletionTimestamp: '2030-01-01T00:10:25Z' } }],
  ])('with %s, which is no outcome', (_, change) => {
    expect(play([...stalled, [630, change]], { recorded: true })).toMatchObject({
      stalledAt: [620],
      ended: [],
      last: { rollout: null },
    });
  });
});

test('times that are not known are left out', () => {
  const times = (steps) => timingOf(play(steps).last);
  // Start, last progress, idle since, deadline.
  expect(times([quiet(), badImage])).toEqual([5, 10, 10, 610]);
  expect(times([badImage])).toEqual([5, null, 10, 610]);
  expect(times([[10, { version: 'a', sets: { a: [0, 1, 1, REUSED], b: [4] } }]])).toEqual([
    null,
    null,
    10,
    610,
  ]);
  expect(times([quiet(), badImage, [20, { paused: true }]])).toEqual([5, 10, null, null]);
  expect(times([quiet()])).toEqual([null, null, null, null]);
});

test('raising the deadline of a stalled rollout does not move its times', () => {
  const { rows } = play([quiet(), badImage, [610], [700, { progressDeadlineSeconds: 3600 }]]);
  expect(timingOf(rows[3])).toEqual(timingOf(rows[2]));
});

test('a change made between the two lists is one rollout', () => {
  const metadata = { annotations: { 'deployment.kubernetes.io/revision': '1' } };
  const between = [5, { sets: { a: [3, 4], b: [0, 1] }, status: { replicas: 4 } }];
  const { rows, ended } = play([quiet({ metadata }), between, badImage]);
  expect([rows.map(({ rollout }) => rollout !== null), ended]).toEqual([[false, false, true], []]);
});

test('a template that only reads differently, as after an upgrade of the API server, is no new release', () => {
  const reread = [300, { generation: 2, version: 'B', sets: { a: [4], B: [0, 1] } }];
  expect(play([quiet(), badImage, reread, [610]]).stalledAt).toEqual([610]);
  const { events } = play([quiet(), badImage, [610], [700, reread[1]]]);
  expect(
    events.filter(({ type, incident }) => type === 'incident_started' && incident.kind === 'stalled'),
  ).toHaveLength(1);
});

test("a release is no older than the sight before it, even if the API server's clock has since jumped", () => {
  const steps = [quiet(), [10, { ...badImage[1], ahead: 660 }], [599], [600]];
  expect(play(steps, { recorded: true }).stalledAt).toEqual([600]);
});

describe('properties', () => {
  // Each sight comes after a pause, with some noise that is not progress: scaling up and old pods flapping.
  const sight = fc.record({
    pause: fc.integer({ min: 1, max: 400 }),
    oldReady: fc.nat(4),
    grow: fc.boolean(),
  });
  const sights = fc.array(sight, { minLength: 1, maxLength: 25 });
  function timeline(list, gainsBy) {
    let [time, replicas] = [10, 100];
    return list.map(({ pause, oldReady, grow }) => {
      const gained = gainsBy((time += pause));
      return [
        time,
        { replicas: (replicas += Number(grow)), sets: { a: [oldReady, 4], b: [gained, gained + 1] } },
      ];
    });
  }

  test('a rollout that gains within every deadline is never stalled', () => {
    const gaps = fc.array(fc.integer({ min: 200, max: 600 }), { minLength: 60, maxLength: 60 });
    fc.assert(
      fc.property(sights, gaps, (list, between) => {
        const gains = between.map(
          (_, index) => 10 + between.slice(0, index + 1).reduce((sum, gap) => sum + gap),
        );
        const steps = timeline(list, (time) => gains.filter((gain) => gain <= time).length);
        expect(play([quiet(), badImage, ...steps]).stalledAt).toEqual([]);
      }),
      { seed: 2 },
    );
  });

  test('one that never gains is stalled from its deadline on', () => {
    fc.assert(
      fc.property(sights, (list) => {
        const steps = [...timeline(list, () => 0), [20_000]];
        expect(play([quiet(), badImage, ...steps]).stalledAt).toEqual(
          steps.map(([time]) => time).filter((time) => time >= 610),
        );
      }),
      { seed: 3 },
    );
  });
});
