import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { Registry } from 'prom-client';
import { expect, test } from 'vitest';
import { createExposition } from '../../src/metrics/exposition.ts';
import { assemble, byName } from '../../src/refresh/snapshot.ts';
import { apiServer } from '../support/api-server.ts';
import { parseMetrics } from '../support/client.ts';
import { follower, looked, renderSnapshot } from '../support/follow.ts';
import { stamper } from '../support/controller.ts';
import {
  censusOf,
  EPOCH,
  family,
  listingOf,
  quietFleet,
  recording,
  recordingPath,
} from '../support/objects.ts';
import { serve } from '../support/program.ts';
import { until } from '../support/until.ts';

const NOW = EPOCH + 700_000;
const SCOPE = {
  scope: '*',
  up: true,
  lastSuccess: NOW,
  firstSuccess: NOW,
  readAt: NOW,
  hasData: true,
  failure: null,
  malformed: [],
  pods: { failure: null },
};

function render(census) {
  return renderSnapshot(assemble([SCOPE], [census]), { labelKeys: ['team'] });
}
const samplesOf = (census, name) =>
  parseMetrics(render(census))
    .filter((sample) => sample.name === `rollout_census_${name}`)
    .map(({ labels, value }) => ({ ...labels, value }));

test('the golden exposition', async () => {
  const stalled = family({
    version: 'b',
    sets: { old: [0], a: [4], b: [0, 1] },
    says: ['ReplicaSetUpdated', 'b'],
    metadata: { labels: { team: 'retail', 'app.kubernetes.io/managed-by': 'Helm' } },
  });
  const items = [
    ...stamper()(0, stalled),
    ...recording('ownerless-unmatched'),
    ...recording('brand-new-empty-status'),
  ];
  const census = censusOf(items, NOW);
  census.rows[0] = looked(census.rows[0], { cause: { reason: 'crash_loop', container: 'web' } });
  census.rows.sort((a, b) => byName(a.status.deployment, b.status.deployment));
  // The wording of a message is tested where it is made.
  const text = render(census).replace(/message=".*",page/g, 'message="…",page');
  await expect(text).toMatchFileSnapshot('../fixtures/golden.prom');
});

test('a message whose Pods are yet to be read is older than that of a replica which has read them', () => {
  const [listing, { list }] = [
    listingOf(family({ version: 'a', sets: { a: [0, 4] } })),
    follower({ pods: true }),
  ];
  const timeOf = (row) =>
    samplesOf({ rows: [row], orphans: [] }, 'incident_message_timestamp_seconds')[0].value;
  list(listing, { from: NOW - 30_000 });
  const [row] = list(listing, { from: NOW });
  expect(timeOf(row)).toBe(NOW / 1000 - 30);
  expect(timeOf(looked(row, { cause: { reason: 'crash_loop' } }))).toBe(NOW / 1000);
});

test('only a Deployment with a cause has a series for it', () => {
  const census = censusOf(quietFleet(2));
  const cause = { reason: 'out_of_memory', container: 'app', pods: 2, symptom: 'killed_for_memory' };
  census.rows[1] = { ...census.rows[1], diagnosis: { ...census.rows[1].diagnosis, cause } };
  expect(samplesOf(census, 'deployment_cause')).toEqual([
    { namespace: 'team-0', deployment: 'app-1', reason: 'out_of_memory', container: 'app', value: 2 },
  ]);
});

test.each([
  ['true', [{ by: 'annotation' }], []],
  ['2001-01-01T00:00:00Z', [], []],
  ['tomorrow', [], [{ value: 1 }]],
])('a mute of %j', (value, muted, mistakes) => {
  const metadata = { annotations: { 'rollout-census/mute': value } };
  const census = censusOf(family({ version: 'a', sets: { a: [4] }, metadata }), NOW);
  expect(samplesOf(census, 'deployment_muted')).toMatchObject(muted);
  expect(samplesOf(census, 'deployment_mute_mistake')).toMatchObject(mistakes);
});

test('a Deployment that has been quiet for an hour costs ten series and its history none, with one header to a family', () => {
  const text = render(censusOf(quietFleet(1200, { history: 1 }), NOW + 3_600_000));
  expect(parseMetrics(text).filter(({ labels }) => labels.deployment)).toHaveLength(12_000);
  expect(text.match(/^# TYPE rollout_census_deployment_tag /gm)).toHaveLength(1);
});

test('text from the cluster stays inside its label', () => {
  const text = render(censusOf(family({ version: 'x"} 1\nforged 1\\', sets: {} })));
  expect(text).toContain(String.raw`image="registry.example/web:x\"} 1\nforged 1\\",`);
});

test('copied labels cannot collide with our own', async () => {
  const exporter = await serve([
    '--from-file',
    recordingPath('awkward-labels'),
    '--deployment-labels=namespace,9lives,Team.Name,empty,constructor',
  ]);
  expect((await exporter.samples('deployment_tag'))[0].labels).toEqual({
    namespace: 'awkward-labels',
    deployment: 'storefront',
    tag: 'quiet',
    label_namespace: 'not-the-namespace',
    label_9lives: 'digit',
    label_team_name: 'upper',
  });
});

test.each([false, true])(
  'a snapshot is rendered once, however often it is scraped (gzip: %s)',
  async (zipped) => {
    const body = createExposition(new Registry(), {});
    const snapshotOf = (size) => assemble([SCOPE], [censusOf(quietFleet(size))]);
    const [one, two] = [snapshotOf(1), snapshotOf(2)];
    const unzipped = async (snapshot) =>
      String((zipped ? gunzipSync : Buffer.from)(await buffer(await body(snapshot, zipped))));
    const first = await unzipped(one);
    one.rows.pop();
    expect(await unzipped(one)).toEqual(first);
    expect((await unzipped(two)).trim()).toBe(renderSnapshot(two, {}).trim());
  },
);

test('a row is rendered once, however many snapshots it is in', async () => {
  const body = createExposition(new Registry(), {});
  const census = censusOf(quietFleet(2));
  const textOf = async () => String(await buffer(await body(assemble([SCOPE], [census]))));
  const first = await textOf();
  census.rows[0].status.deployment.desired = 9;
  expect(await textOf()).toBe(first);
  census.rows[0] = { ...census.rows[0] };
  expect(await textOf()).toContain('desired_replicas{namespace="team-0",deployment="app-0"} 9');
});

test('gzip is sent on request, and is made once for each snapshot', async () => {
  const exporter = await serve(['--from-file', recordingPath('healthy-quiet'), '--interval=1h']);
  const scrape = (encoding) => exporter.get('/metrics', { headers: { 'accept-encoding': encoding } });
  const [first, second] = [await scrape('gzip'), await scrape('br, gzip;q=0.5')].map(({ bytes }) =>
    String(gunzipSync(bytes)),
  );
  const plain = (await scrape('gzip;q=0')).text;
  const cached = (text) => text.slice(0, text.indexOf('# HELP process_'));
  expect([cached(first), cached(second)]).toEqual([cached(plain), cached(plain)]);
  expect(cached(plain)).toContain('tag="quiet"} 1');
  expect(second).toBe(first);
  expect(first).toContain('\nprocess_cpu_seconds_total ');
  expect((await scrape('identity')).text).not.toBe(plain);
});

test("outcome counters start at 0 and go with their namespace's last Deployment", async () => {
  const stamp = stamper();
  const api = await apiServer(stamp(0, quietFleet(2, { namespaces: 2 })));
  api.now = () => NOW;
  const exporter = await serve(api.args);
  expect((await exporter.samples('rollouts_total')).map(({ value }) => value)).toEqual([0, 0, 0, 0, 0, 0]);
  const release = { name: 'app-0', namespace: 'team-0', generation: 2, version: 'v2' };
  stamp(600, family({ ...release, sets: { v1: [4], v2: [0, 1] }, says: ['ReplicaSetUpdated', 'v2'] }));
  api.items = stamp(
    690,
    family({ ...release, sets: { v1: [0], v2: [4] }, says: ['NewReplicaSetAvailable', 'v2'] }),
  );
  await until('the rollout', () => exporter.metric('rollout_duration_seconds_count'));
  expect(await exporter.metric('rollout_duration_seconds_sum')).toBe(90);
  expect(
    (await exporter.samples('rollouts_total')).map(
      ({ labels, value }) => `${labels.namespace} ${labels.outcome} ${value}`,
    ),
  ).toEqual(['team-0 completed 1', 'team-0 rolled_back 0', 'team-0 superseded 0']);
});
