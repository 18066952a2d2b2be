// Every panel of the dashboard, from real rollouts through Prometheus and Grafana's own transformations.
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, test } from 'vitest';
import { DASHBOARD, DASHBOARD_QUERIES } from '../support/shipped.ts';
import { until } from '../support/until.ts';
import { shippedJob } from './alerting/scrape-job.ts';
import { colorOf, show, tableOf } from './grafana/panel.ts';
import { startExporter } from './harness/exporter.ts';
import { startPrometheus } from './harness/prometheus.ts';
import { failPods } from './harness/releases.ts';
import { useCluster } from './harness/use-cluster.ts';
import { deploy } from './harness/workload.ts';

const SETUPS = {
  'one exporter': { replicas: 1, labels: {} },
  'two exporters': { replicas: 2, labels: {} },
  'two exporters and a cluster label': { replicas: 2, labels: { cluster: 'east' } },
};
const AGE = expect.stringMatching(/^[\d.]+ (ms|s|mins?)$/);
/** The last value shown of each field, in the panels that are not tables. */
const LATEST = {
  'Data age': [expect.stringMatching(/^-?\d+ (ms|s)$/)],
  'Failing scopes': ['0'],
  'Unreadable objects': ['0'],
  Down: ['0'],
  Failing: ['1'],
  Stalled: ['1'],
  Blocked: ['0'],
  'Below floor': ['0'],
  Rolling: ['2'],
  'Pods against the floor': { desired: '7', current: '9', updated: '5', available: '7', floor: '7' },
  'New against old': { 'new available': '0', 'old available': '4', 'new wanted': '2', 'old wanted': '4' },
  'Rollout duration': { median: AGE, '95th percentile': AGE },
  'Rollout outcomes': { completed: '5', rolled_back: '1' },
};
/** Without the Cluster column. The names 0042, 1e3 and 007 look like numbers. */
// prettier-ignore
const TABLES = {
  Findings: [
    ['Namespace', 'Deployment', 'Tag', 'Cause', 'Desired', 'Current', 'Updated', 'Available', 'Floor', 'Age', 'Muted', 'Image', 'team'],
    ['0042', '1e3', 'failing', 'Crashing', '2', '3', '1', '2', '2', AGE, 'muted', 'registry.example/shop/1e3:bad', '007'],
    ['shop', 'checkout', 'stalled', 'Starting', '2', '3', '1', '2', '2', AGE, '-', 'registry.example/shop/checkout:bad', 'retail'],
  ],
  Orphans: [
    ['Namespace', 'ReplicaSet', 'Reason', 'Pods'],
    ['0042', 'legacy', 'no_owner', '1'],
  ],
  'Ended rollouts': [
    ['Namespace', 'Deployment', 'Revision', 'Outcome', 'Duration', 'team'],
    ['0042', '1e3', '1', 'completed', AGE, '007'],
    ['catalog', 'search', '1', 'completed', AGE, 'retail'],
    ['catalog', 'search', '2', 'rolled_back', AGE, 'retail'],
    ['catalog', 'search', '3', 'completed', 'unknown', 'retail'],
    ['shop', 'checkout', '1', 'completed', AGE, 'retail'],
    ['shop', 'checkout', '2', 'completed', AGE, 'retail'],
  ],
};
/** test/e2e/scorecard.test.ts proves these on a whole month. */
// prettier-ignore
const SCORECARD = {
  'Deploys a day': [['007', expect.stringMatching(/^\d+\.\d$/)], ['retail', expect.stringMatching(/^\d+\.\d$/)]],
  'Releases that failed': [['007', '50%'], ['retail', '25%']],
  'Time to roll out': [['007', AGE], ['retail', AGE]],
  'Time until it served again': [['retail', AGE]],
};

const cluster = useCluster();
const servers = {};
let start, end;

/** Waits for a second at which every Prometheus has such a series from each of its exporters, and returns it. */
function scraped(query) {
  return until(query, async () => {
    // Far enough back that no scrape can still change it. On a busy machine, some time out.
    const time = Math.floor(Date.now() / 1000) - 2;
    for (const [name, { replicas }] of Object.entries(SETUPS))
      if ((await servers[name].api('query', { query, time })).result.length !== replicas) return null;
    return time;
  });
}

beforeAll(async () => {
  const [checkout, search, numeric] = await Promise.all([
    deploy(cluster, 'shop/checkout', { labels: { team: 'retail' } }),
    deploy(cluster, 'catalog/search', { labels: { team: 'retail' }, replicas: 3 }),
    deploy(cluster, '0042/1e3', { labels: { team: '007' }, annotations: { 'rollout-census/mute': 'true' } }),
  ]);
  const matchLabels = { app: 'legacy' };
  const template = {
    metadata: { labels: matchLabels },
    spec: { containers: [{ name: 'app', image: 'app' }] },
  };
  await cluster.api('POST', '/apis/apps/v1/namespaces/0042/replicasets', {
    metadata: { name: 'legacy' },
    spec: { replicas: 1, selector: { matchLabels }, template },
  });
  const exporters = await Promise.all(
    [0, 1].map(() =>
      cluster.own(startExporter(['--kubeconfig', cluster.admin, '--pods', '--deployment-labels=team'])),
    ),
  );
  const serve = async ([name, { replicas, labels }]) => {
    const targets = exporters.slice(0, replicas).map(({ address }) => address);
    servers[name] = await cluster.own(startPrometheus({ scrape_configs: [shippedJob(targets, labels)] }));
  };
  await Promise.all(Object.entries(SETUPS).map(serve));

  start = await scraped('rollout_census_deployment_revision{deployment="checkout"}');
  await Promise.all([checkout.release('1.1'), search.release('bad'), numeric.release('bad')]);
  await scraped(`rollout_census_rollout_ended_seconds{deployment="checkout", revision="2"}
    and on (instance) rollout_census_deployment_rolling{deployment="search"} == 1`);
  await failPods(cluster, numeric.namespace, 'bad', 'crash_loop');
  await search.patch({ progressDeadlineSeconds: 1 });
  await scraped('rollout_census_incident_start_timestamp_seconds{deployment="search", cause="starting"}');
  await search.patch({ progressDeadlineSeconds: 600 });
  // A rollback that no list showed under way is dated by the last write to the spec. A later write leaves it no duration.
  for (const { pid } of exporters) process.kill(pid, 'SIGSTOP');
  try {
    await search.undo();
    await search.settled();
    await sleep(1100);
    await search.patch({ progressDeadlineSeconds: 601 });
  } finally {
    for (const { pid } of exporters) process.kill(pid, 'SIGCONT');
  }
  await checkout.patch({ progressDeadlineSeconds: 3 });
  await checkout.release('bad');
  end = await scraped(
    [
      'rollout_census_deployment_tag{deployment="checkout", tag="stalled"}',
      'rollout_census_incident_start_timestamp_seconds{deployment="checkout", cause="starting"}',
      'rollout_census_deployment_tag{tag="failing"}',
      'rollout_census_rollout_ended_seconds{deployment="search", revision="3"}',
    ].join(' and on (instance) '),
  );
});

/** Fills in variables as Grafana does. Those not chosen are "All", or else their default. */
function interpolate(text, chosen) {
  const defaults = DASHBOARD.templating.list.map(({ name, allValue, current }) => [
    name,
    allValue ?? current?.value,
  ]);
  const values = {
    ...Object.fromEntries(defaults),
    __range: `${end - start}s`,
    __range_s: end - start,
    __interval: '1s',
    ...chosen,
  };
  return text.replace(/\$([a-z_]+)/g, (_, name) => values[name]);
}

const panelOf = (title) => DASHBOARD.panels.find((panel) => panel.title === title);
const lastOf = (fields) =>
  Object.fromEntries(Object.entries(fields).map(([name, { cells }]) => [name, cells.at(-1).text]));
const sorted = ([headings, ...rows]) => [headings, ...rows.sort()];

test('every panel is checked', () => {
  expect(DASHBOARD.panels.map(({ title }) => title).sort()).toEqual(
    [...Object.keys({ ...LATEST, ...TABLES, ...SCORECARD }), 'Tags over time', 'Incidents'].sort(),
  );
});

describe.each(Object.entries(SETUPS))('with %s', (setup, { labels }) => {
  async function ask({ expr, instant }, chosen?) {
    const query = interpolate(expr, chosen);
    const { result } = await (instant
      ? servers[setup].api('query', { query, time: end })
      : servers[setup].api('query_range', { query, start, end, step: 1 }));
    return result;
  }
  const shown = (title, chosen?) =>
    show(
      panelOf(title),
      (target) => ask(target, chosen),
      (text) => interpolate(text, chosen),
    );

  test.each(Object.entries(LATEST))('%s shows the true numbers', async (title, expected) => {
    const last = lastOf(await shown(title));
    expect(Array.isArray(expected) ? Object.values(last) : last).toEqual(expected);
  });

  test.each(Object.entries(TABLES))('the table %s', async (title, expected) => {
    const { Cluster, ...fields } = await shown(title);
    expect(sorted(tableOf(fields))).toEqual(expected);
    expect(Cluster?.cells[0].text).toBe(labels.cluster);
  });

  test.each(Object.entries(SCORECARD))('the scorecard has %s', async (title, rows) => {
    expect(sorted(tableOf(await shown(title)))).toEqual([['Team', title], ...rows]);
  });

  test('the timeline names each Deployment and its gravest tag', async () => {
    const prefix = labels.cluster ? `${labels.cluster}: ` : '';
    expect(lastOf(await shown('Tags over time'))).toEqual({
      [`${prefix}0042/1e3`]: 'failing',
      [`${prefix}catalog/search`]: 'quiet',
      [`${prefix}shop/checkout`]: 'stalled',
    });
  });

  test('the incidents have their cause and suspect, and one that is over stays in view', async () => {
    const prefix = labels.cluster ? `${labels.cluster}: ` : '';
    const lanes = Object.entries(await shown('Incidents')).map(([name, { cells }]) => [
      name,
      cells.map(({ text }) => text),
    ]);
    expect(Object.fromEntries(lanes)).toMatchObject({
      [`${prefix}0042/1e3: crash_loop, suspect: release`]: expect.arrayContaining(['pods failing']),
      [`${prefix}catalog/search: starting`]: expect.arrayContaining(['stalled']),
      [`${prefix}shop/checkout: starting`]: expect.arrayContaining(['stalled']),
    });
  });

  test.each(['Findings', 'Ended rollouts'])('a name in %s links to that Deployment', async (title) => {
    const { Deployment } = await shown(title, { team: '007' });
    expect(Deployment.cells).toMatchObject([
      { links: [expect.stringMatching(/&var-namespace=0042&var-deployment=1e3$/)] },
    ]);
  });

  test('trouble is coloured, and a zero is not green', async () => {
    const colorIn = async (title) => Object.values(await shown(title))[0].cells[0].color;
    expect(await colorIn('Stalled')).toBe(colorOf('orange'));
    expect(await colorIn('Down')).toBe(colorOf('text'));
    const { Tag } = await shown('Findings', { namespace: 'shop' });
    expect(Tag.cells).toMatchObject([{ color: colorOf('orange') }]);
  });

  test('a duration of NaN reads as unknown', async () => {
    const asNaN = async (target) => (await ask(target)).map((series) => ({ ...series, value: [end, 'NaN'] }));
    const { Duration } = await show(panelOf('Ended rollouts'), asNaN, interpolate);
    expect(Duration.cells[0].text).toBe('unknown');
  });

  test('each deploy is marked once', async () => {
    const deploys = DASHBOARD_QUERIES.find(({ name }) => name === 'Deploys');
    const marks = await ask(deploys, { namespace: 'shop' });
    expect(marks.map(({ values }) => values.map(([, revision]) => revision))).toEqual([['2', '3']]);
  });

  test('the variables list what there is', async () => {
    const options = {};
    for (const { name, query } of DASHBOARD.templating.list.filter(({ type }) => type === 'query')) {
      const [, series, label] = /^label_values\((.+), (\w+)\)$/.exec(interpolate(query, {}));
      options[name] = await servers[setup].api(`label/${label}/values`, { 'match[]': series });
    }
    expect(options).toEqual({
      cluster: Object.values(labels),
      team: ['007', 'retail'],
      namespace: ['0042', 'catalog', 'shop'],
      deployment: ['1e3', 'checkout', 'search'],
    });
  });

  test.each([
    [{ namespace: 'catalog' }, { desired: '3', failing: '0', findings: [] }],
    [{ deployment: 'checkout' }, { desired: '2', failing: '0', findings: ['checkout'] }],
    [{ team: 'retail' }, { desired: '5', failing: '0', findings: ['checkout'] }],
    [{ team: '007' }, { desired: '2', failing: '1', findings: ['1e3'] }],
  ])('%j narrows the panels', async (variables, expected) => {
    const chosen = { ...labels, ...variables };
    expect({
      desired: lastOf(await shown('Pods against the floor', chosen)).desired,
      failing: Object.values(lastOf(await shown('Failing', chosen)))[0],
      findings: (await shown('Findings', chosen)).Deployment?.cells.map(({ text }) => text) ?? [],
    }).toEqual(expected);
  });

  test('a cluster with no data gives no value anywhere, not zeros', async () => {
    for (const query of DASHBOARD_QUERIES) expect(await ask(query, { cluster: 'elsewhere' })).toEqual([]);
  });
});
