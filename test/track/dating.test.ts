// When an outage began, and which shortages are one incident.
import { expect, test } from 'vitest';
import { lostPodsOf } from '../../src/history/incidents.ts';
import { openIncident } from '../../src/history/since.ts';
import { DAY, reportOf, scene, unready } from '../explain/scene.ts';
import { stamper } from '../support/controller.ts';
import { at, censusOf, EPOCH, family } from '../support/objects.ts';
import { play, quiet, second } from './timeline.ts';

const [DOWN, SHORT, UP] = [{ sets: { a: [0, 4] } }, { sets: { a: [3, 4] } }, { sets: { a: [4] } }];
const last = (...steps) => play([quiet(), ...steps], { recorded: true }).last;

test("a set's status time, which stays old when all its pods turn unready, does not date an outage", async () => {
  const items = scene({
    finished: true,
    lostAt: 3 * DAY,
    pods: Array(4).fill([unready, { since: 3 * DAY }]),
  });
  for (const { kind, metadata } of items)
    if (kind === 'ReplicaSet') for (const entry of metadata.managedFields) entry.time = at(DAY + 20);
  const [row] = (await reportOf(items, 3 * DAY + 30, [])).deployments;
  expect(row.summary).toContain('It has been down for 30s');
});

test('says "at least" where it was short of pods before it had none, and goes by the Pods', async () => {
  const pods = [100, 200, 200, 200].map((after) => [unready, { since: 3 * DAY + after }]);
  const items = scene({ finished: true, lostAt: 3 * DAY + 100, pods });
  items[0].metadata.managedFields.find(({ subresource }) => subresource).time = at(3 * DAY + 280);
  const summary = async (flags) => (await reportOf(items, 3 * DAY + 300, flags)).deployments[0].summary;
  expect(await summary([])).toContain('down for at least 20s');
  expect(await summary(['--pods'])).toContain('down for at least 1m40s');
});

test('dips below the floor that keep coming are one incident, which ends two minutes after the last', () => {
  const dips = Array.from({ length: 10 }, (_, index) => [
    [100 + 100 * index, SHORT],
    [130 + 100 * index, UP],
  ]).flat();
  const incident = openIncident(last(...dips, [1149]), 'floor_breach');
  expect([second(incident.startedAt), incident.longest]).toEqual([100, 900_000]);
  expect(openIncident(last(...dips, [1150]), 'floor_breach')).toBeUndefined();
});

test('dips to no pod at all end with their outage', () => {
  const loop = [
    [100, DOWN],
    [400, UP],
    [410, DOWN],
    [700, UP],
  ];
  const open = (time) => ['down', 'floor_breach'].map((kind) => !!openIncident(last(...loop, [time]), kind));
  expect([open(759), open(760)]).toEqual([
    [true, true],
    [false, false],
  ]);
});

test('a process that starts in a dip, or between two, does not say that they are over', () => {
  const open = (time) =>
    openIncident(last([100, SHORT], [130, UP], [time, { restart: true }]), 'floor_breach');
  expect([open(249), open(250)]).toMatchObject([{ longest: null }, undefined]);
  expect(openIncident(last([100, { ...SHORT, restart: true }], [130, UP]), 'floor_breach')).toBeDefined();
});

test.each([
  [600, 'rolled out only 9m40s ago'],
  [3 * DAY, 'rolled out 2d23h ago'],
])('a release that lost its pods at once is, %i s later, %s', async (later, words) => {
  const items = scene({
    finished: true,
    lostAt: DAY + 60,
    pods: Array(4).fill([unready, { since: DAY + 60 }]),
  });
  expect((await reportOf(items, DAY + later)).deployments[0].summary).toContain(words);
});

test('one dip ends at once, and a later one is another', () => {
  expect(openIncident(last([150], [200, SHORT], [230, UP]), 'floor_breach')).toBeUndefined();
  expect(
    second(openIncident(last([150], [200, SHORT], [230, UP], [350, SHORT]), 'floor_breach').startedAt),
  ).toBe(350);
});

test.each([
  [
    'a scale to zero',
    [[100, DOWN], [400], [430, { replicas: 0, sets: { a: [0] } }], [460, { replicas: 4, ...DOWN }]],
    460,
  ],
  ['a clock that was set back', [[100, DOWN], [130, UP], [200], [3000, { ahead: -2700 }], [3030, DOWN]], 330],
])('an outage after %s is a new one', (_, steps, start) => {
  expect(second(openIncident(last(...steps), 'down').startedAt)).toBe(start);
});

test('an outage is no relapse of the first start', () => {
  const { last: row } = play(
    [quiet({ ...DOWN, says: ['ReplicaSetUpdated', 'a'] }), [30, quiet()[1]], [100], [500, DOWN]],
    { recorded: true },
  );
  expect(second(openIncident(row, 'down').startedAt)).toBe(500);
});

test("an incident is of the new set's revision while the Deployment still has the number before", () => {
  const items = family({
    version: 'b',
    sets: { a: [0], b: [0, 4] },
    metadata: { annotations: { 'deployment.kubernetes.io/revision': '1' } },
  });
  expect(openIncident(censusOf(items, EPOCH).rows[0], 'down').revision).toBe(2);
});

test('a first rollout with no deadline, whose conditions came late, has lost no pods', () => {
  const items = stamper()(
    0,
    family({
      version: 'a',
      ...DOWN,
      progressDeadlineSeconds: 2147483647,
      metadata: { creationTimestamp: at(0) },
    }),
  );
  items[0].status.conditions[0].lastTransitionTime = at(4);
  expect(lostPodsOf(censusOf(items, EPOCH + 5000).rows[0])).toBeNull();
});
