import { describe, expect, test } from 'vitest';
import { looked, shown } from '../support/follow.ts';
import { at, family, recording } from '../support/objects.ts';
import { play, quiet } from '../track/timeline.ts';
import { rowAt, STALLED, stalled } from './rows.ts';

const RECREATE = { strategy: { type: 'Recreate' } };
const wayBack = (row) => shown(row).rollbackTo;
const noWayBack = (row) => shown(row).noWayBack;
const captions = (row) =>
  wayBack(row)
    .steps.map((step) => step.caption)
    .join(' ');

/** Short of pods since a second. */
function outage(since, more) {
  const items = family({ ...STALLED, ...more });
  items[0].status.conditions.push({ type: 'Available', status: 'False', lastTransitionTime: at(since) });
  return items;
}

describe('the revision', () => {
  test('is the one that serves, not the previous one', () => {
    const row = stalled({ sets: { good: [3], '1.4.2': [0, 1], '1.4.3': [0, 1] } });
    expect(wayBack(row)).toMatchObject({ revision: 1, serving: true });
  });

  test('is the previous one in an outage, with a warning unless it was seen serving', () => {
    const row = rowAt(recording('recreate-stalled'), null);
    expect(wayBack(row)).toMatchObject({ revision: 1, serving: false });
    expect(captions(row)).toContain('Revision 1 was not seen serving');
    const bad = { version: 'b', sets: { a: [0], b: [0, 4] }, says: ['ReplicaSetUpdated', 'b'] };
    expect(captions(play([quiet(RECREATE), [10, bad], [700]]).last)).toBe('Go back to revision 1 (web:a).');
  });

  test('is never one that came and went within the outage', () => {
    const sets = (created) => ({
      '1.4.1': [0, 0, 0, { created }],
      '1.4.2': [0, 0, 0, { created: -100 }],
      '1.4.3': [0, 4],
    });
    expect(wayBack(rowAt(outage(-100, { ...RECREATE, sets: sets(-900) }))).revision).toBe(1);
    expect(noWayBack(rowAt(outage(-900, { ...RECREATE, sets: sets(-900) })))).toMatch(/either failed or/);
  });

  test('is never one that was rolled back from', () => {
    const sets = { bad: [0, 0, 0, { revision: 2 }], '1.4.3': [0, 4, 4, { revision: 3, history: '1' }] };
    const row = rowAt(outage(700, { sets, says: ['NewReplicaSetAvailable', '1.4.3', 600] }));
    expect(wayBack(row)).toBeNull();
    expect(noWayBack(row)).not.toBeNull();
  });

  test('is never the one that a stalled rollback is leaving, even while that serves', () => {
    const row = stalled({
      sets: { b: [4, 4, 4, { revision: 2 }], '1.4.3': [0, 1, 1, { revision: 3, history: '1' }] },
    });
    expect([wayBack(row), noWayBack(row)]).toEqual([null, expect.stringContaining('not offered again')]);
  });

  test('is the one that serves when a release that was undone is deployed again', () => {
    const sets = {
      b: [4, 4, 4, { revision: 3, history: '1' }],
      '1.4.3': [0, 1, 1, { revision: 4, history: '2' }],
    };
    expect(wayBack(stalled({ sets })).revision).toBe(3);
  });

  test('is never one of unknown fate that a stalled rollback has left', () => {
    const sets = { b: [0, 0, 0, { revision: 2 }], '1.4.3': [0, 4, 4, { revision: 3, history: '1' }] };
    const row = stalled({ ...RECREATE, sets });
    expect([row.revisions[1].fared, wayBack(row)]).toEqual(['unknown', null]);
  });

  test('is never one that was seen to fail, even if it once looked good', () => {
    const { last } = play([
      quiet(RECREATE),
      [10, { version: 'b', sets: { a: [0], b: [4] }, says: ['NewReplicaSetAvailable', 'b'] }],
      [90, { look: { failing: true } }],
      [100, { version: 'c', sets: { a: [0], b: [0], c: [0, 4] }, says: ['ReplicaSetUpdated', 'c'] }],
      [700],
    ]);
    expect(wayBack(last).revision).toBe(1);
  });

  test('is one that served, before a later one that was watched and never seen to finish', () => {
    const begun = (version, sets) => ({ version, sets, says: ['ReplicaSetUpdated', version] });
    const { last } = play([
      quiet(RECREATE),
      [10, begun('b', { a: [0], b: [0, 4] })],
      [40, begun('c', { a: [0], b: [0], c: [0, 4] })],
      [700],
    ]);
    expect(last.revisions.map(({ fared }) => fared)).toEqual(['failed', 'unknown', 'served']);
    expect(wayBack(last).revision).toBe(1);
  });

  test('is never one that was watched, was not seen to finish, and serves only a few pods', () => {
    const begun = (version, sets) => ({ version, sets, says: ['ReplicaSetUpdated', version] });
    const last = (pods) =>
      play([[0, { ...begun('a', { a: [3, 4] }) }], [40, begun('b', { a: [pods], b: [0, 5 - pods] })], [700]])
        .last;
    expect(last(1).revisions[1]).toMatchObject({ watched: true, fared: 'unknown' });
    expect([last(1), last(4)].map((row) => wayBack(row)?.revision)).toEqual([undefined, 1]);
  });

  test('is never one that was watched and not seen to finish, while its pods are being replaced', () => {
    const begun = (version, sets) => ({ version, sets, says: ['ReplicaSetUpdated', version] });
    const look = { cause: { reason: 'starting' }, earlierCause: { reason: 'starting' } };
    const after = (first) => play([first, [40, begun('b', { a: [0, 4], b: [0, 1] })], [700, { look }]]).last;
    expect(after([0, begun('a', { a: [3, 4] })]).advice.wayBack).toBeNull();
    expect(after(quiet()).advice.wayBack.revision).toBe(1);
  });

  test('is never one that was watched and not seen to finish, even if there is no other', () => {
    const begun = (version, sets) => ({ version, sets, says: ['ReplicaSetUpdated', version] });
    const { last } = play([[0, begun('a', { a: [3, 4] })], [40, begun('b', { a: [0], b: [0, 4] })], [700]]);
    expect([last.revisions[1].fared, wayBack(last)]).toEqual(['unknown', null]);
  });

  test('is never one that is gone', () => {
    const row = stalled({ ...RECREATE, sets: { '1.4.3': [0, 4, 4, { revision: 5 }] } });
    expect(noWayBack(row)).toMatch(/^The cluster no longer has/);
  });
});

describe('one is needed', () => {
  test.each([
    'storefront-halfway',
    'recreate-mid-roll',
    'first-rollout-starting',
    'scale-up',
    'one-pod-unready',
  ])('not by %s', (name) => {
    const row = rowAt(recording(name), null);
    expect([wayBack(row), noWayBack(row)]).toEqual([null, null]);
  });

  test('by a rollout that is failing', () => {
    const row = rowAt(recording('no-deadline-bad-image'), null);
    expect(wayBack(looked(row, { failing: true })).revision).toBe(1);
  });

  test('by a Recreate that has been down for a minute', () => {
    const down = { version: 'b', sets: { a: [0], b: [0, 4] }, says: ['ReplicaSetUpdated', 'b'] };
    const after = (seconds) => wayBack(play([quiet(RECREATE), [10, down], [10 + seconds]]).last)?.revision;
    expect([after(59), after(60)]).toEqual([undefined, 1]);
  });

  test('by a release that lost its pods within an hour of finishing', () => {
    const lostAt = (second) =>
      rowAt(
        outage(second, { sets: { a: [0], '1.4.3': [0, 4] }, says: ['NewReplicaSetAvailable', '1.4.3'] }),
        second,
      );
    expect(wayBack(lostAt(3600)).revision).toBe(1);
    expect([wayBack(lostAt(3601)), noWayBack(lostAt(3601))]).toEqual([
      null,
      expect.stringMatching(/^Nothing shows that a release came shortly before/),
    ]);
  });

  test('by a first rollout that stalls, which has none', () => {
    expect(noWayBack(rowAt(recording('first-rollout-never-ready'), null))).toMatch(
      /^This is the first rollout/,
    );
  });
});

test('between two crashes, the way back still reaches past a release that failed before it', () => {
  const { last } = play([
    quiet(),
    [
      10,
      {
        version: 'b',
        sets: { a: [4], b: [0, 1] },
        says: ['ReplicaSetUpdated', 'b'],
        look: { failing: true },
      },
    ],
    [60, { version: 'c', sets: { a: [0], b: [0], c: [4] }, says: ['NewReplicaSetAvailable', 'c', 60] }],
    [305, { look: { failing: true } }],
  ]);
  expect(wayBack(last)).toMatchObject({ revision: 1 });
});
