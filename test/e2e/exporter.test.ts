import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, test } from 'vitest';
import { check, startExporter } from './harness/exporter.ts';
import { run } from './harness/programs.ts';
import { scrapeJob, startPrometheus } from './harness/prometheus.ts';
import { useCluster } from './harness/use-cluster.ts';
import { deploy } from './harness/workload.ts';

const cluster = useCluster();
let exporter, prometheus;

beforeAll(async () => {
  exporter = await cluster.own(
    startExporter(['--kubeconfig', cluster.reader.kubeconfig, '--deployment-labels=team']),
  );
  prometheus = await cluster.own(startPrometheus({ scrape_configs: [scrapeJob([exporter])] }));
});

const tagsOf = async ({ namespace, name }) =>
  (await prometheus.query(`rollout_census_deployment_tag{namespace="${namespace}",deployment="${name}"}`))
    .map(({ labels }) => labels.tag)
    .sort();

describe('as Prometheus sees it', () => {
  test('a healthy rollout goes from quiet through surge_over,stale back to quiet', async () => {
    const web = await deploy(cluster, 'shop/web', { labels: { team: 'retail' } });
    await expect.poll(() => tagsOf(web)).toEqual(['quiet']);
    web.hold();
    await web.release('1.1');
    await expect.poll(() => tagsOf(web)).toEqual(['stale', 'surge_over']);
    web.unhold();
    await expect.poll(() => tagsOf(web)).toEqual(['quiet']);
    expect(await prometheus.query('rollout_census_deployment_info{deployment="web"}')).toMatchObject([
      { labels: { namespace: 'shop', image: 'registry.example/shop/web:1.1', label_team: 'retail' } },
    ]);
  });

  test('a bad image becomes stalled', async () => {
    const checkout = await deploy(cluster, 'shop/checkout', { progressDeadlineSeconds: 3 });
    await checkout.release('bad');
    await expect.poll(() => tagsOf(checkout)).toEqual(['stale', 'stalled', 'surge_over']);
  });

  test("a deleted Deployment's series disappear", async () => {
    const doomed = await deploy(cluster, 'shop/doomed');
    const series = (more = '') => prometheus.query(`{deployment="doomed"${more}}`);
    // Ten of the Deployment itself, and one for its first rollout. Its start may have been seen as an incident too.
    await expect.poll(() => series(',__name__!~".+_incident_.+"')).toHaveLength(11);
    await doomed.remove();
    await expect.poll(series).toEqual([]);
  });
});

test('promtool accepts the whole exposition, from a cluster and from a file', async () => {
  const demo = await cluster.own(
    startExporter(['--from-file=demo/fleet.json', '--deployment-labels=team,app.kubernetes.io/partOf']),
  );
  for (const source of [exporter, demo]) {
    const { text } = await source.get('/metrics');
    expect(text).toContain('rollout_census_deployment_tag{');
    expect(await run('promtool', ['check', 'metrics'], { input: text })).toEqual({
      code: 0,
      stdout: '',
      stderr: '',
    });
  }
});

test("kubectl's own JSON and YAML give the rows of the live cluster", async () => {
  await deploy(cluster, 'dump/web').then((web) => web.release('1.1').then(web.settled));
  const live = await check(['--kubeconfig', cluster.reader.kubeconfig, '-n', 'dump']);
  expect(live).toMatchObject({ code: 0, stdout: expect.stringMatching(/^dump\/web .* tag=quiet\n$/) });
  for (const format of ['json', 'yaml']) {
    const input = await cluster.kubectl(['get', 'deploy,rs,pods', '-n', 'dump', '-o', format]);
    expect(await check(['--from-file', '-'], { input })).toEqual(live);
  }
});

describe('rights', () => {
  test('a user with none gets exit 2, up 0 and a grant command that works', async () => {
    await deploy(cluster, 'private/web');
    const { kubeconfig } = await cluster.account('nobody');
    const refused = await check(['--kubeconfig', kubeconfig]);
    expect(refused).toMatchObject({ code: 2, stdout: '' });
    expect(refused.stderr).toContain('permission to "list" deployments.apps is missing');

    const blind = await cluster.own(startExporter(['--kubeconfig', kubeconfig]));
    expect(await blind.metric('up', { scope: '*' })).toBe(0);
    expect(await blind.metric('deployments')).toBeUndefined();
    expect((await blind.get('/api/v1/census')).status).toBe(503);

    for (const command of refused.stderr.split('it with: ')[1].trim().split(' && ')) {
      await cluster.kubectl(command.split(' ').slice(1));
    }
    await expect.poll(() => blind.metric('up')).toBe(1);
  });

  test('a Role in two namespaces is enough, and a third fails alone', async () => {
    await Promise.all(['red', 'green', 'blue'].map((namespace) => deploy(cluster, `${namespace}/web`)));
    const { kubeconfig } = await cluster.account('tenant', ['red', 'green']);
    const two = await check(['--kubeconfig', kubeconfig, '-n', 'red,green']);
    expect(two).toMatchObject({ code: 0, stdout: expect.stringMatching(/^green\/web .*\nred\/web .*\n$/) });

    const args = ['--kubeconfig', kubeconfig, '-n', 'red,green', '-n', 'blue'];
    expect(await check(args)).toEqual({
      code: 2,
      stdout: two.stdout,
      stderr: expect.stringContaining('kubectl -n blue create role'),
    });
    const partial = await cluster.own(startExporter(args));
    expect((await partial.samples('up')).map(({ labels, value }) => [labels.scope, value])).toEqual([
      ['red', 1],
      ['green', 1],
      ['blue', 0],
    ]);
    expect(await partial.metric('deployments')).toBe(2);
  });
});

test('the audit log shows only lists, and no request to the exporter causes one', async () => {
  const { kubeconfig, user } = await cluster.account('audited', ['*']);
  const idle = await cluster.own(startExporter(['--kubeconfig', kubeconfig, '--interval=1h']));
  const requests = (name) => cluster.audit().filter((event) => event.user.username === name);
  const { rollouts } = JSON.parse((await idle.get('/api/v1/rollouts')).text);
  const compared = rollouts
    .filter(({ revision }) => revision > 1)
    .flatMap(({ namespace }) => Array(2).fill(['replicasets', namespace]));
  for (let round = 0; round < 10; round++) {
    for (const path of ['/metrics', '/api/v1/census', '/', '/rollouts', '/healthz', '/readyz'])
      expect((await idle.get(path)).status).toBe(200);
  }
  await sleep(500);
  // The census, and then the two templates that each revision in the history is compared by.
  const [deployments, sets, ...later] = requests(user).map(({ objectRef }) => [
    objectRef.resource,
    objectRef.namespace,
  ]);
  expect([deployments, sets, ...later.sort()]).toEqual([
    ['deployments', undefined],
    ['replicasets', undefined],
    ...compared.sort(),
  ]);

  const all = [...requests(user), ...requests(cluster.reader.user)];
  expect(
    new Set(
      all.map(({ verb, objectRef, userAgent }) => `${verb} ${objectRef.resource} ${userAgent.split('/')[0]}`),
    ),
  ).toEqual(new Set(['list deployments rollout-census', 'list replicasets rollout-census']));
});
