// What rollouts_total and the duration histogram count. They count the outcomes of the history.
import { describe, expect, test } from 'vitest';
import { DONE, MOVING, play, REUSED } from './timeline.ts';

const quiet = (more?) => [0, { version: 'a', sets: { a: [4] }, says: [DONE, 'a'], ...more }];
const b = (available, current) => [available, current, current, { created: 5 }];
const started = [10, { version: 'b', sets: { a: [4], b: b(0, 1) }, says: [MOVING, 'b', 5] }];
const done = { sets: { a: [0], b: b(4, 4) }, says: [DONE, 'b', 35] };
const asleep = { replicas: 0, sets: { a: [0, 0, 0, { sizedFor: 0 }], b: b(0, 0) }, says: [DONE, 'b', 25] };

describe.each([true, false])('with recorded times: %s', (recorded) => {
  test.each([
    ['a rollout, once', [quiet(), started, [40, done], [55], [70, { replicas: 5 }]], [['completed', 30]]],
    [
      'one that fell between two lists',
      [quiet(), [40, { version: 'b', ...done }]],
      [['completed', recorded ? 0 : 30]],
    ],
    ['one that was in flight at the start', [started, [40, done]], [['completed', 30]]],
    ['none that had ended by then', [[40, { version: 'b', ...done }], [55]], []],
    ['none for a sleep half way', [quiet(), started, [30, asleep], [45]], []],
    [
      'one with no duration once it has woken and served',
      [quiet(), started, [30, asleep], [60, { replicas: 4, sets: { ...asleep.sets, b: b(4, 4) } }], [75]],
      [['completed', null]],
    ],
    [
      'none for a release to no pods',
      [quiet({ replicas: 0, sets: { a: [0] } }), [30, { version: 'b', ...asleep }]],
      [],
    ],
    [
      'a rollback, as two',
      [
        quiet(),
        started,
        [25, { version: 'a', sets: { a: [4, 4, 4, REUSED], b: b(0, 0) }, says: [DONE, 'a', 20] }],
        [40],
      ],
      [
        ['rolled_back', null],
        ['completed', recorded ? 0 : null],
      ],
    ],
    [
      'none that was undone before it had a set, and so never was a revision',
      [
        quiet(),
        [10, { version: 'b', says: ['ReplicaSetCreateError'] }],
        [25, { version: 'a', says: [DONE, 'a', 20] }],
        [40],
      ],
      [],
    ],
  ])('%s', (_, steps, expected) => {
    const { ended } = play(steps, { recorded });
    expect(ended.map(({ outcome, durationSeconds }) => [outcome, durationSeconds])).toEqual(expected);
  });
});

test('a duration runs from the new set to the word of the controller', () => {
  expect(play([quiet(), started, [40, done]]).ended).toMatchObject([{ durationSeconds: 30 }]);
});
