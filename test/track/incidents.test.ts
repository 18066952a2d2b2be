// What the alerts are told, and when an outage is over.
import { describe, expect, test } from 'vitest';
import { lostPodsOf } from '../../src/history/incidents.ts';
import { isRecovering } from '../../src/history/since.ts';
import { assemble } from '../../src/refresh/snapshot.ts';
import { jsonPieces } from '../../src/views/json.ts';
import { rowLine } from '../../src/views/line.ts';
import { censusMarkdown } from '../../src/views/markdown.ts';
import { listPage } from '../../src/views/page/list-page.ts';
import { table } from '../../src/views/table.ts';
import { parseMetrics } from '../support/client.ts';
import { renderSnapshot } from '../support/follow.ts';
import { badImage, DONE, MOVING, play, quiet, RECREATE, second } from './timeline.ts';

const [DOWN, UP] = [{ sets: { a: [0, 4] } }, { sets: { a: [4] } }];
/** The first state has held for a long time when it is first listed. */
const rowsOf = ([time, first], ...steps) =>
  play([[time - 900, { ...first, unseen: true }], [time], ...steps], { recorded: true }).rows.slice(1);
function snapshotOf(row) {
  const { wall, to } = row.status.list;
  const scope = { scope: '*', up: true, lastSuccess: wall, readAt: to, hasData: true, malformed: [] };
  return assemble([scope], [{ rows: [row], orphans: [] }]);
}
const seriesOf = (row, name) =>
  parseMetrics(renderSnapshot(snapshotOf(row), {})).filter(
    (sample) => sample.name === `rollout_census_incident_${name}_seconds`,
  );
/** What the alert rules are told: each incident that may be open, with its length if that is known. */
const reportsOf = (row) =>
  seriesOf(row, 'seen_timestamp').map(({ labels: { kind, incident } }) => ({
    ...{ kind, incident },
    seconds: seriesOf(row, 'duration').find(({ labels }) => labels.incident === incident)?.value ?? null,
  }));
const openOf = (row, kind) =>
  reportsOf(row)
    .filter((one) => one.kind === kind)
    .map(({ seconds }) => seconds);

describe('an outage', () => {
  /** The seconds at which a row says that it has only just recovered. They are those at which its alert is held open. */
  function recoveringAt(...steps) {
    const rows = rowsOf(quiet(), ...steps).filter((row) => row && !row.status.noneReady);
    expect(rows.map((row) => openOf(row, 'outage').length > 0)).toEqual(rows.map(isRecovering));
    return rows.filter(isRecovering).map((row) => second(row.status.list.to));
  }

  test('is over once pods have served for a minute', () =>
    expect(recoveringAt([100, DOWN], [130, UP], [189], [190])).toEqual([130, 189]));

  test('after a relapse, they must serve twice as long as they may have', () =>
    expect(recoveringAt([100, DOWN], [130, UP], [200], [230, DOWN], [260, UP], [519], [520])).toEqual([
      130, 260, 519,
    ]));

  test('is not over while it is failing', () =>
    expect(recoveringAt([100, DOWN], [130, { ...UP, look: { failing: true } }], [400])).toEqual([130, 400]));

  test('is over at once if it lasted too long for a crash loop', () => {
    expect(recoveringAt([100, DOWN], [699], [730, UP])).toEqual([730]);
    expect(recoveringAt([100, DOWN], [700], [730, UP])).toEqual([]);
  });

  test('or if another revision serves', () =>
    expect(
      recoveringAt([100, DOWN], [130, { version: 'b', sets: { a: [0], b: [4] }, says: [DONE, 'b'] }]),
    ).toEqual([]));

  test('or if no pods are wanted', () =>
    expect(recoveringAt([100, DOWN], [130, { replicas: 0, sets: { a: [0] } }])).toEqual([]));

  test('keeps its longest stretch through a moment of service', () => {
    const rows = rowsOf(quiet(), [100, DOWN], [190], [200, UP], [210, DOWN], [240], [310]);
    expect(rows.map((row) => openOf(row, 'outage'))).toEqual([[], [0], [90], [90], [90], [90], [100]]);
  });

  test('a process that starts just after one says so, but not after a first start or what may have been a dip', () => {
    const last = (...steps) => isRecovering(rowsOf(...steps, [150, { restart: true }]).at(-1));
    const [down, up] = [{ sets: { a: [0, 1] } }, { sets: { a: [1] } }];
    expect(last(quiet({ replicas: 1, ...up }), [100, down], [130, up])).toBe(true);
    expect(
      last(
        [100, { version: 'a', replicas: 1, ...down, says: [MOVING, 'a'] }],
        [130, { ...up, says: [DONE, 'a'] }],
      ),
    ).toBe(false);
    expect(last(quiet(), [100, { sets: { a: [2, 4] } }], [130, UP])).toBe(false);
  });

  describe.each([
    ['a Recreate', RECREATE],
    ['a rolling update with no floor', { strategy: { rollingUpdate: { maxUnavailable: '100%' } } }],
  ])('%s whose pods are failing', (_, strategy) => {
    const released = [100, { version: 'b', sets: { a: [0], b: [0, 4] }, says: [MOVING, 'b'] }];
    const FAILING = { look: { failing: true } };
    const outages = (...steps) => rowsOf(...steps).map((row) => openOf(row, 'outage'));

    test('is one, from when the old pods went until a pod serves', () => {
      const another = { version: 'c', sets: { a: [0], b: [0], c: [0, 4] }, says: [MOVING, 'c'] };
      const mended = { sets: { a: [0], b: [0], c: [4] }, says: [DONE, 'c'] };
      const steps = [released, [190, FAILING], [250, another], [280, mended], [400]];
      expect(outages(quiet(strategy), ...steps)).toEqual([[], [], [90], [90], [90], []]);
    });

    test('is not ended by a restart of the exporter', () =>
      expect(outages(quiet(strategy), released, [190, FAILING], [220, { restart: true }]).at(-1)).toEqual([
        null,
      ]));

    test('is none if nothing served before it', () => {
      const neverUp = quiet({ ...strategy, sets: { a: [0, 4] }, says: [MOVING, 'a'] });
      expect(outages(neverUp, [50, FAILING], released, [190, FAILING]).flat().filter(Boolean)).toEqual([]);
    });
  });

  test('a healthy Recreate is none', () => {
    const down = { version: 'b', sets: { a: [0], b: [0, 4] }, says: [MOVING, 'b'] };
    const rows = rowsOf(quiet(RECREATE), [100, down], [130, { sets: { a: [0], b: [4] }, says: [DONE, 'b'] }]);
    expect(rows.map((row) => [openOf(row, 'outage'), isRecovering(row)])).toEqual(Array(3).fill([[], false]));
  });
});

test('every view says that a Deployment has only just recovered', () => {
  const row = rowsOf(quiet(), [100, DOWN], [130, UP]).at(-1);
  const snapshot = snapshotOf(row);
  const context = { snapshot, now: row.status.list.to, oldAfter: 60_000, labelKeys: [], root: '' };
  const { page } = listPage(context, new URLSearchParams());
  expect(row.tags).toEqual(['quiet']);
  expect(page).not.toContain('All quiet');
  expect(page).toContain('1 Deployment has only just recovered');
  for (const text of [table(snapshot, snapshot, false), censusMarkdown(snapshot, '', [])])
    expect(text.join()).toContain('for now, but may be between crashes');
  expect(rowLine(row)).toContain(' recovering=true tag=quiet');
  expect(JSON.parse([...jsonPieces(snapshot)].join('')).deployments[0].recovering).toBe(true);
  const metrics = renderSnapshot(snapshot, {});
  expect(metrics).toContain('rollout_census_deployment_recovering{namespace="shop",deployment="web"} 1');
  expect(metrics).toMatch(/message="[^"]*may be between crashes/);
});

test("a new process times an incident by the cluster's times, and a pause counts from the change that it holds back", () => {
  expect(
    openOf(rowsOf(quiet(), [100, { ...DOWN, unseen: true }], [400, { restart: true }]).at(-1), 'outage'),
  ).toEqual([300]);
  const paused = rowsOf(quiet(), [50, { paused: true }], [900], [910, { version: 'b', unseen: true }], [930]);
  expect(openOf(paused.at(-1), 'paused')).toEqual([20]);
});

test('an incident is absent from the list before it, and from the one that sees it end', () => {
  const rows = rowsOf(quiet(), [100, { sets: { a: [2, 4] } }], [130, UP], [429], [430]);
  const [{ incident }] = reportsOf(rows[1]);
  const absent = rows.map((row) =>
    seriesOf(row, 'absent_timestamp').flatMap(({ labels, value }) =>
      labels.incident === incident ? second(value * 1000) : [],
    ),
  );
  expect(absent).toEqual([[], [0], [130], [130], []]);
});

test('a muted Deployment has no open incident', () => {
  const metadata = { annotations: { 'rollout-census/mute': 'true' } };
  expect(reportsOf(rowsOf(quiet({ metadata }), [100, DOWN]).at(-1))).toEqual([]);
});

test('a stall is the same incident in every process, until the rollout gets further', () => {
  const stalls = (...steps) => reportsOf(rowsOf(quiet(), badImage, ...steps).at(-1));
  const [first] = stalls([700]);
  const further = stalls([700], [710, { sets: { a: [3], b: [1, 2] } }], [1310]);
  expect([stalls([700]), further]).toMatchObject([[{ kind: 'stalled', seconds: 90 }], [{ seconds: 0 }]]);
  expect(further[0].incident).not.toBe(first.incident);
  expect(stalls([700, { restart: true }])).toEqual([first, { ...further[0], seconds: null }]);
});

test('a new revision that fails too is a new incident, and news', () => {
  const failing = { look: { failing: true } };
  const worse = { version: 'c', sets: { a: [4], b: [0], c: [0, 1] }, says: [MOVING, 'c'] };
  const { rows } = play(
    [quiet(), [10, { ...badImage[1], ...failing }], [300], [310, { ...worse, ...failing }]],
    { pods: true },
  );
  expect(rows.slice(2).map((row) => openOf(row, 'failing'))).toEqual([[290], [0]]);
  const again = { version: 'd', sets: { a: [4], b: [0], c: [0], d: [0, 1] } };
  const last = { version: 'e', sets: { a: [4], b: [0], c: [0], d: [0], e: [0, 1] } };
  const { events } = play([quiet(), badImage, [20, worse], [30, again], [700], [710, last]]);
  expect(
    events
      .filter(({ type, incident }) => type === 'incident_started' && incident.kind === 'stalled')
      .map(({ revision }) => revision.number),
  ).toEqual([4, 5]);
});

test('no pods at first sight, with nothing to show that it ever had any, is no outage', () => {
  const { last } = play([[0, { version: 'a', sets: { a: [0, 4] }, says: ['NewReplicaSetAvailable', 'a'] }]]);
  const timed = reportsOf(last)
    .filter(({ seconds }) => seconds !== null)
    .map(({ kind }) => kind);
  expect([lostPodsOf(last), timed]).toEqual([null, ['down', 'not_starting', 'floor_breach']]);
});
