import { pino } from 'pino';
import { expect, test } from 'vitest';
import { logEvent } from '../../src/cli/rollout-log.ts';
import { looked } from '../support/follow.ts';
import { DONE, MOVING, RECREATE, TIMED_OUT, V1, watch } from '../support/past.ts';

/** The lines logged as one Deployment passes through these lists. With `running`, an empty census came first. */
function linesOf(lists, running = false) {
  const lines = [];
  const log = pino({ base: null, timestamp: false }, { write: (line) => lines.push(JSON.parse(line)) });
  for (const event of watch(...(running ? [[0, null]] : []), ...lists).events) logEvent(event, log);
  return lines;
}
const listed = (state, second) => [second, state];
const eventsOf = (...args) =>
  linesOf(...args).map(({ event, revision, outcome }) =>
    [event, revision, outcome]
      .filter((x) => x !== undefined)
      .map(String)
      .join(' '),
  );

const bad = { revision: 2, created: 100, pods: 1, available: 0, written: 100 };
const quiet = listed({ sets: { v1: V1 }, says: [DONE, 'v1', 10] }, 50);
const rolling = listed({ sets: { v1: V1, bad }, says: [MOVING, 'bad', 100] }, 120);
const stalled = listed({ sets: { v1: V1, bad }, says: [TIMED_OUT, 'bad', 700] }, 720);
const cause = { reason: 'image_pull', container: 'web' };
const failing = (list) => [...list, (row) => looked(row, { cause, failing: true })];
const undone = listed(
  {
    sets: {
      bad: { ...bad, pods: 0, generation: 2, written: 730 },
      v1: { ...V1, revision: 3, history: '1', written: 730 },
    },
    written: 730,
    generation: 2,
    says: [DONE, 'v1', 730],
  },
  750,
);

test('each start, failure, stall and end is one line', () => {
  const rows = [
    quiet,
    rolling,
    rolling,
    failing(rolling),
    failing(stalled),
    failing(stalled),
    undone,
    undone,
  ];
  const about = { namespace: 'shop', deployment: 'web', revision: 2, images: ['registry.example/web:bad'] };
  expect(linesOf(rows)).toMatchObject([
    { ...about, level: 30, event: 'started', msg: 'shop/web revision 2 started: registry.example/web:bad.' },
    { ...about, level: 40, event: 'failing', cause: 'image_pull' },
    {
      ...about,
      level: 40,
      event: 'stalled',
      msg: expect.stringMatching(/^shop\/web revision 2 is stalled\. \w/),
    },
    {
      ...about,
      event: 'ended',
      outcome: 'rolled_back',
      durationSeconds: 630,
      msg: 'shop/web revision 2 was rolled back after 10m.',
    },
    { revision: 3, event: 'started', msg: 'shop/web revision 3 started: back to revision 1.' },
    { revision: 3, event: 'ended', outcome: 'completed', durationSeconds: 0 },
    {
      ...about,
      level: 30,
      event: 'incident_ended',
      kind: 'failing',
      cause: 'image_pull',
      suspect: 'release',
    },
    {
      ...about,
      event: 'incident_ended',
      kind: 'stalled',
      endedBy: 'rollback',
      durationSeconds: 50,
      msg: 'shop/web revision 2 is no longer stalled, after 50s: ended by a rollback.',
    },
  ]);
});

test('a start-up logs the trouble that it finds, and none of the past', () => {
  expect(eventsOf([stalled, stalled])).toEqual(['stalled 2']);
  expect(eventsOf([undone])).toEqual([]);
});

test('a new Deployment is logged, and the past of one that only comes into view is not', () => {
  expect(eventsOf([quiet], true)).toEqual(['started 1', 'ended 1 completed']);
  expect(eventsOf([rolling], true)).toEqual(['started 2']);
  expect(eventsOf([undone], true)).toEqual([]);
});

test('a rollout that waits for its set starts once it has one', () => {
  const waiting = listed({ ...RECREATE, sets: { v1: V1 }, version: 'bad', says: [DONE, 'v1', 10] }, 90);
  expect(eventsOf([quiet, waiting, waiting, rolling])).toEqual(['started 2']);
});

test('an end with no known outcome is still logged', () => {
  const empty = { generation: 2, pods: 0, written: 130 };
  const asleep = listed(
    { replicas: 0, sets: { v1: { created: 0, ...empty }, bad: { ...bad, ...empty } } },
    150,
  );
  expect(eventsOf([rolling, asleep, asleep])).toEqual(['ended 2 null']);
});

test('an image cannot act on a terminal', () => {
  const [line] = linesOf([quiet, listed({ sets: { v1: V1, 'x\u009b2J': bad } }, 120)]);
  expect(JSON.stringify(line)).toMatch(/^[ -~]+x\\\\u009b2J[ -~]+$/);
});
