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
    'rollback-sticks-too': ['1 completed, failed', '2 completed, failed', '3<1 in_flight, failed'],
    'recreate-rollback-sticks-too': ['1 completed, failed', '2 completed, failed', '3<1 in_flight, failed'],
    'scaled-to-zero-within-a-second': [
      '1 completed, served',
      '2 completed, served',
      '3 completed, served',
      '4 superseded, failed',
      '5 null, unknown',
    ],
    'served-set-deleted-at-zero': [
      '2 null, unknown',
      '3 null, unknown',
      '4 null, unknown',
      '5 null, unknown',
    ],
    'undone-twice-at-zero': [
      '1 completed, served',
      '2 completed, served',
      '3 completed, rejected',
      '4<2 null, unknown',
      '5 null, unknown',
    ],
    'deployed-again': [
      '1 completed, served',
      '2 completed, rejected',
      '3<1 completed, served',
      '4 completed, served',
    ],
  }),
)('the revisions of %s', (name, lines) => expect(linesOf(replay(recordingOf(name)).last)).toEqual(lines));

// Each once led to a false outcome. `+` marks a consistent list, and a revision that is not named has no outcome.
test.each([
  ['woken-after-the-announcement', '----', '2 in_flight'],
  ['finished-as-the-template-changed', '---', '4 in_flight'],
  ['recreate-finished-unseen', '---', '4 in_flight'],
  ['recreate-finished-unannounced', '--++', '3 in_flight'],
  ['returned-to-before-it-is-renumbered', '--', '5 in_flight'],
  ['undone-between-the-two-lists', '+-+', '3 in_flight'],
  ['later-set-between-the-two-lists', '-', '5 in_flight'],
  ['cleared-after-the-template-changed', '---', '6 in_flight'],
  ['whole-for-a-moment', '--', '4 in_flight'],
  ['undone-at-zero', '+', ''],
  ['undone-twice-between-the-two-lists', '--', ''],
  ['returned-to-a-set-that-was-never-filled', '-', '5 in_flight'],
  ['undone-at-zero-before-it-shrank', '-', ''],
  ['undone-at-zero-by-a-late-controller', '-', ''],
  ['scaled-between-the-two-lists', '-', '2 in_flight'],
  ['returned-to-as-it-was-emptied', '-', '3 in_flight'],
  ['scaled-down-to-the-pods-it-had', '-', '2 in_flight'],
  ['last-old-set-deleted-after-a-rollback', '+', '5 completed'],
  ['returned-past-an-empty-set', '-', 'null in_flight'],
  ['whole-then-lost-then-undone', '+-', '2 superseded, 3 superseded, 4 superseded, 6 in_flight'],
  ['created-at-full-size', '-', '4 in_flight'],
  ['available-at-zero-then-returned-to', '-', '3 in_flight'],
  ['returned-to-and-scaled-down', '-', 'null in_flight'],
  ['whole-unannounced-then-scaled-up', '+-', '2 in_flight'],
  ['whole-and-undone-between-the-two-lists', '-', '4 in_flight'],
])('the lists of %s are %s, and give "%s"', (name, consistent, outcomes) => {
  const { rows, last } = replay(recordingOf(name, `${FIXTURES}/races`));
  const known = last.revisions.flatMap(({ number, outcome }) => (outcome ? `${number} ${outcome}` : []));
  expect(rows.map(({ status }) => (status.consistent ? '+' : '-')).join('')).toBe(consistent);
  expect(known.reverse().join(', ')).toBe(outcomes);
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

test.each([
  ['rollback-sticks-too', 'down'],
  ['recreate-rollback-sticks-too', 'failed'],
])('in %s, the revision that lost its pods is no way back', (name, toNewProcess) => {
  for (const [from, fared] of [
    [0, 'failed'],
    [-1, toNewProcess],
  ]) {
    expect(replay(recordingOf(name), from).last).toMatchObject({
      revisions: [{ number: 3, outcome: 'in_flight', returnsTo: 1 }, { number: 2, fared }, { number: 1 }],
      advice: { wayBack: null, noWayBack: expect.any(String) },
    });
  }
});
