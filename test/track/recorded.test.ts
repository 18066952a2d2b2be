// Stories from the real controller, replayed through `step`. A recording has a list from just before each of its steps.
import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { hasEnded } from '../../src/history/revision.ts';
import { step } from '../../src/track/step.ts';
import { follower, shown } from '../support/follow.ts';
import { FIXTURES, listingOf } from '../support/objects.ts';

const folder = `${FIXTURES}/stories`;
const recordingOf = (name, within = folder) => JSON.parse(readFileSync(`${within}/${name}.json`, 'utf8'));

/** A process that starts at this list. */
function replay({ lists }, from = 0) {
  const { list, events } = follower();
  const rows = lists.slice(from).map(({ at, items }) => list(listingOf(items), { from: Date.parse(at) })[0]);
  return { rows, last: rows.at(-1), events };
}
const linesOf = ({ revisions }) =>
  revisions
    .map(
      ({ number, returnsTo, outcome, fared }) =>
        `${number}${returnsTo ? `<${returnsTo}` : ''} ${outcome}, ${fared}`,
    )
    .reverse();

describe.each(readdirSync(folder).map((file) => file.replace('.json', '')))('%s', (name) => {
  const recording = recordingOf(name);
  const outcomesOf = ({ revisions }) => new Map(revisions.map(({ number, outcome }) => [number, outcome]));

  test('a process that starts at any list says nothing false, and nothing that the first does not', () => {
    const first = outcomesOf(replay(recording).last);
    for (const row of [...recording.lists.keys()].flatMap((from) => replay(recording, from).rows)) {
      for (const { number, outcome } of row.revisions.filter(hasEnded)) {
        const { whole, finished } = recording.turns.find(({ revision }) => revision === number);
        expect(outcome === 'completed' ? whole : !finished, `revision ${number} ${outcome}`).toBe(true);
        expect(outcome).toBe(first.get(number));
      }
    }
  });

  test('`step` changes nothing that it is given, and cares for the identity of nothing', () => {
    const frozen = (value) =>
      value && typeof value === 'object'
        ? (Object.values(value).forEach(frozen), Object.freeze(value))
        : value;
    const play = (pass) =>
      recording.lists.reduce((record, { at, items }) => {
        const time = Date.parse(at);
        const previous = record ? record.status.list : null;
        const list = { from: time, to: time, wall: time, clockJump: 0, isDump: false, previous };
        return step(pass(record), pass(listingOf(items).families[0]), pass(list), {});
      }, undefined);
    const copied = (value) =>
      Array.isArray(value)
        ? value.map(copied)
        : value && typeof value === 'object'
          ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, copied(inner)]))
          : value;
    expect(play(copied)).toEqual(play(frozen));
  });
});

test.each(
  Object.entries({
    'bad-release-undone': ['1 completed, served', '2 rolled_back, rejected', '3<1 completed, served'],
    'never-ready-then-replaced': ['1 null, unknown', '2 completed, served'],
    'stuck-on-its-last-pod': ['1 completed, served', '2 null, failed', '3 completed, served'],
    'released-at-zero': ['1 completed, served', '2 null, failed', '3 completed, served'],
    'edited-while-paused': ['1 completed, served', '2 completed, served'],
    'deployed-again': [
      '1 completed, served',
      '2 completed, rejected',
      '3<1 completed, served',
      '4 completed, served',
    ],
  }),
)('the revisions of %s', (name, lines) => expect(linesOf(replay(recordingOf(name)).last)).toEqual(lines));

test.each([
  ['woken-after-the-announcement', 1],
  ['finished-as-the-template-changed', 3],
  ['recreate-finished-unseen', 3],
  ['recreate-finished-unannounced', 2],
  ['returned-to-before-it-is-renumbered', 3],
  ['undone-between-the-two-lists', 2],
  ['later-set-between-the-two-lists', 5],
  ['cleared-after-the-template-changed', 5],
  ['whole-for-a-moment', 3],
  ['undone-at-zero', 3],
  ['undone-twice-between-the-two-lists', 5],
  ['returned-to-a-set-that-was-never-filled', 3],
  ['undone-at-zero-before-it-shrank', 5],
  ['undone-at-zero-by-a-late-controller', 2],
  ['scaled-between-the-two-lists', 1],
  ['returned-to-as-it-was-emptied', 2],
  ['scaled-down-to-the-pods-it-had', 1],
  ['last-old-set-deleted-after-a-rollback', 4],
  ['returned-past-an-empty-set', 6],
  ['whole-then-lost-then-undone', 5],
  ['created-at-full-size', 3],
  ['available-at-zero-then-returned-to', 1],
  ['returned-to-and-scaled-down', 3],
  ['whole-unannounced-then-scaled-up', 1],
  ['whole-and-undone-between-the-two-lists', 2],
])('the lists of %s prove no outcome of revision %i', (name, number) => {
  const { revisions } = replay(recordingOf(name, `${FIXTURES}/races`)).last;
  expect(hasEnded(revisions.find((revision) => revision.number === number))).toBe(false);
});

test('a first rollout has not ended while the controller has yet to write a status', () => {
  const { lists } = recordingOf('first-set-before-any-status', `${FIXTURES}/races`);
  const { events } = replay({ lists: [{ at: lists[0].at, items: [] }, ...lists] });
  expect(events.map(({ type, revision }) => `${type} ${revision.outcome}`)).toEqual([
    'started null',
    'ended completed',
  ]);
});

test('a release to no pods has not been tried', () => {
  expect(linesOf(replay(recordingOf('released-at-zero')).rows[2]).at(-1)).toBe('2 null, untried');
});

test('three edits while paused are one rollout', () => {
  const { events } = replay(recordingOf('edited-while-paused'));
  expect(events.map(({ type, revision }) => `${type} ${revision.number}`)).toEqual(['started 2', 'ended 2']);
});

test('a release that was rolled back is no rollback when it is deployed again', () => {
  for (const from of [0, 3])
    expect(shown(replay(recordingOf('deployed-again'), from).rows.at(-2))).toMatchObject({
      rolling: true,
      rollback: false,
    });
});

test.each(['rollback-sticks-too', 'recreate-rollback-sticks-too'])(
  'in %s, the revision that lost its pods is no way back',
  (name) => {
    for (const from of [0, -1]) {
      expect(replay(recordingOf(name), from).last).toMatchObject({
        revisions: [
          { number: 3, outcome: 'in_flight', returnsTo: 1 },
          { number: 2, fared: 'failed' },
          { number: 1 },
        ],
        advice: { wayBack: null, noWayBack: expect.any(String) },
      });
    }
  },
);
