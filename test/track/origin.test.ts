// What each revision was. test/e2e/history.test.ts has a night on the real controller.
import { expect, test } from 'vitest';
import { follower } from '../support/follow.ts';
import { at, EPOCH, listingOf } from '../support/objects.ts';
import { objectsWith, V1 } from '../support/past.ts';
import { DONE, MOVING, play, quiet, REUSED } from './timeline.ts';

const begun = [10, { version: 'b', sets: { a: [4], b: [0, 1] }, says: [MOVING, 'b'] }];
const undone = (second) => [
  second,
  { version: 'a', sets: { a: [4, 4, 4, REUSED], b: [0] }, says: [DONE, 'a'] },
];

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
    ['b', null, null],
  ],
  // Each was annotated ahead of its release, so the first set holds the second's cause.
  [
    ['second', 'third', 'third'],
    [null, null, null],
  ],
  [
    ['a', 'b', 'c'],
    ['c', 'b', 'a'],
  ],
  [
    [undefined, 'kubectl set image a=1 --record', 'kubectl set image a=2 --record'],
    ['kubectl set image …', 'kubectl set image …', null],
  ],
])('the change causes %j are shown only where they are not inherited', (causes, shown) => {
  expect(revisionsWith(causes, {}).map(({ changeCause }) => changeCause)).toEqual(shown);
});

test('a cause that was seen to come with its release stays, and one that is written ahead of the next lands on neither', () => {
  const { list } = follower();
  const listed = (second, ...causes) => {
    const sets = causes.map((_, index) => [
      `v${index + 1}`,
      { created: 100 * index, written: 100 * index, pods: index === causes.length - 1 ? 4 : 0 },
    ]);
    const [deployment, ...own] = objectsWith({ sets: Object.fromEntries(sets), generation: causes.length });
    own.forEach(
      ({ metadata }, index) => (metadata.annotations['kubernetes.io/change-cause'] = causes[index]),
    );
    const [row] = list(listingOf([deployment, ...own]), { from: EPOCH + second * 1000 });
    return row.revisions.map(({ changeCause }) => changeCause);
  };
  listed(50, undefined);
  expect(listed(150, undefined, 'two')).toEqual(['two', null]);
  expect(listed(190, undefined, 'three')).toEqual(['two', null]);
  expect(listed(250, undefined, 'three', 'three')).toEqual([null, 'two', null]);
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
