// Rollouts on the real controller, as told by an exporter that watched, one that was replaced, and Prometheus.
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, test } from 'vitest';
import { scorecardQuery } from '../support/scorecard.ts';
import { until } from '../support/until.ts';
import { shippedJob } from './alerting/scrape-job.ts';
import { startExporter } from './harness/exporter.ts';
import { freePort } from './harness/programs.ts';
import { startPrometheus } from './harness/prometheus.ts';
import { useCluster } from './harness/use-cluster.ts';
import { deploy } from './harness/workload.ts';

const cluster = useCluster();
let watcher, latecomer, prometheus;

const listOf = async (exporter, query = '') =>
  JSON.parse((await exporter.get(`/api/v1/rollouts${query}`)).text).rollouts;
const outcomesOf = async (exporter, name) =>
  (await listOf(exporter))
    .filter((rollout) => rollout.name === name)
    .map(({ outcome }) => outcome)
    .reverse();
const byTeam = async (title) =>
  Object.fromEntries(
    (await prometheus.query(scorecardQuery(title, 30))).map(({ labels, value }) => [labels.team, value]),
  );

/** Makes a change, and leaves it once the watcher has seen its outcome. The cluster's times are to the second. */
async function step(workload, change, revision, outcome) {
  workload.hold();
  await change();
  await sleep(2100);
  workload.unhold();
  await until(
    `revision ${revision} of ${workload.name} to be ${outcome}`,
    async () => (await outcomesOf(watcher, workload.name))[revision - 1] === outcome,
  );
  await sleep(1100);
}

beforeAll(async () => {
  const start = (...more) =>
    cluster.own(
      startExporter(['--kubeconfig', cluster.reader.kubeconfig, '--deployment-labels=team', ...more]),
    );
  watcher = await start();
  const replaced = await start();
  const later = `127.0.0.1:${await freePort()}`;
  prometheus = await cluster.own(
    startPrometheus({ scrape_configs: [shippedJob([watcher.address, replaced.address, later])] }),
  );

  const [web, jobs] = await Promise.all([
    deploy(cluster, 'shop/web', { labels: { team: 'shop' } }),
    deploy(cluster, 'batch/jobs', { labels: { team: 'data' }, strategy: { type: 'Recreate' } }),
  ]);
  await sleep(1100);
  await Promise.all(
    [web, jobs].map(async (workload) => {
      await step(workload, () => workload.release('2'), 2, 'completed');
      await workload.patch({ progressDeadlineSeconds: 2 });
      await step(workload, () => workload.release('bad-3'), 3, 'in_flight');
      await until('the stall', async () =>
        (await watcher.row(workload.namespace, workload.name)).tags.includes('stalled'),
      );
      await workload.patch({ progressDeadlineSeconds: 600 });
      await step(workload, () => workload.undo(), 4, 'completed');
    }),
  );
  await replaced.stop();
  await step(web, () => web.release('bad-5'), 5, 'in_flight');
  await step(web, () => web.release('6'), 6, 'completed');
  await web.scale(3);
  await web.settled();
  latecomer = await start(`--web.listen-address=${later}`);
});

const WEB = ['completed', 'completed', 'rolled_back', 'completed', 'superseded', 'completed'];

test('the exporter that watched knows every outcome that a set shows, and what failed', async () => {
  expect(await outcomesOf(watcher, 'web')).toEqual(WEB);
  // A Recreate empties the old set first, so nothing shows that the stalled release did not finish between two lists.
  expect(await outcomesOf(watcher, 'jobs')).toEqual(['completed', 'completed', null, 'completed']);
  expect(await listOf(watcher, '?namespace=batch&failed=true')).toMatchObject([{ revision: 3 }]);
});

test('both stalls are on record, each ended by its rollback', async () => {
  const incidentsOf = async (exporter) =>
    JSON.parse((await exporter.get('/api/v1/incidents?kind=stalled')).text).incidents;
  expect(await incidentsOf(watcher)).toMatchObject(
    Array(2).fill({ revision: 3, startIsExact: true, suspect: null, endedBy: 'rollback' }),
  );
  expect(watcher.output.stderr.match(/"event":"incident_ended","kind":"stalled"/g)).toHaveLength(2);
  expect(await incidentsOf(latecomer)).toEqual([]);
});

test('one started afterwards says the same, or null where the cluster has forgotten', async () => {
  expect(await outcomesOf(latecomer, 'jobs')).toEqual([null, null, null, 'completed']);
  const outcomes = await outcomesOf(latecomer, 'web');
  // The set that was rolled back to has since been emptied, and with it went the proof of how revisions 3 and 4 ended.
  expect([outcomes[0], ...outcomes.slice(2)]).toEqual([null, null, null, 'superseded', 'completed']);
  const [newest] = await listOf(latecomer, '?label=team=shop');
  await expect
    .poll(async () => (await listOf(latecomer, '?label=team=shop'))[0])
    .toEqual({ ...(await listOf(watcher, '?namespace=shop'))[0], failed: null, writtenBy: null });
  expect(newest).toMatchObject({
    revision: 6,
    images: ['registry.example/shop/web:6'],
    labels: { team: 'shop' },
  });
  expect(newest.durationSeconds).toBeGreaterThanOrEqual(2);
});

test('the log has one line for each event, and a start-up repeats none', () => {
  const eventsOf = ({ output }) =>
    output.stderr
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
      .filter(({ deployment, event }) => deployment === 'web' && event !== 'incident_ended')
      // An end waits for a consistent list, so the next start may be logged before it.
      .sort((a, b) => a.revision - b.revision)
      .map(({ event, outcome }) => outcome ?? event);
  expect(eventsOf(watcher)).toEqual(
    WEB.flatMap((outcome, index) => ['started', ...(index === 2 ? ['stalled'] : []), outcome]),
  );
  expect(eventsOf(latecomer)).toEqual([]);
});

test("the scorecard's queries count each rollout once, across three exporters", async () => {
  const sources = 'count(group by (instance) (last_over_time(rollout_census_rollout_ended_seconds[1h])))';
  await expect.poll(async () => (await prometheus.query(sources))[0].value).toBe(3);
  await expect.poll(() => byTeam('Deploys a day')).toEqual({ shop: 5 / 30, data: 3 / 30 });
  expect(await byTeam('Releases that failed')).toEqual({
    shop: expect.closeTo(1 / 5),
    data: expect.closeTo(1 / 3),
  });
  const plausible = expect.toSatisfy((seconds) => seconds >= 0 && seconds < 60);
  for (const title of ['Time to roll out', 'Time until it served again'])
    expect(await byTeam(title)).toEqual({ shop: plausible, data: plausible });
  const series =
    'group by (deployment, revision, outcome) (last_over_time(rollout_census_rollout_ended_seconds[1h]))';
  expect(await prometheus.query(series)).toHaveLength(9);
});

test('each line says what it was, what changed, what wrote it, and whether it failed', async () => {
  const api = await deploy(cluster, 'night/api');
  const creator = (await api.get()).metadata.managedFields.find(({ fieldsV1 }) => fieldsV1['f:spec']).manager;
  const kubectl = async (words) => {
    await sleep(1100);
    await cluster.shell(`kubectl -n night ${words}`);
    await api.settled();
  };
  await kubectl(
    'patch deploy/api --record -p \'{"spec":{"template":{"spec":{"containers":[{"name":"api","env":[{"name":"PASSWORD","value":"hunter2"}]}]}}}}\'',
  );
  await kubectl('rollout restart deploy/api');
  await kubectl('set image deploy/api api=registry.example/shop/api:2');
  await kubectl('annotate --overwrite deploy/api kubernetes.io/change-cause="A new pool"');
  // Once the undo has reused the set before it, nothing shows any more that this cause is its own.
  await until('the cause', async () => (await listOf(watcher, '?namespace=night'))[0].changeCause);
  // A rollback has a start, and so a writer, only if it is seen under way.
  api.hold();
  await api.undo();
  await until('the rollback', async () => {
    const [{ revision, outcome }] = await listOf(watcher, '?namespace=night');
    return revision === 5 && outcome === 'in_flight';
  });
  api.unhold();
  await api.settled();
  const lines = async (exporter) =>
    (await listOf(exporter, '?namespace=night')).map(({ kind, failed, changes, changeCause, writtenBy }) => [
      ...[kind, failed, changes?.map(({ field }) => field).join(), changeCause, writtenBy],
    ]);
  await expect
    .poll(() => lines(watcher))
    .toEqual([
      ['rollback', false, 'containers[api].image', null, 'kubectl'],
      ['release', true, 'containers[api].image', 'A new pool', 'kubectl-set'],
      ['restart', false, 'annotations[kubectl.kubernetes.io/restartedAt]', null, 'kubectl-rollout'],
      ['release', false, 'containers[api].env[PASSWORD]', 'kubectl patch deploy/api …', 'kubectl-patch'],
      ['release', false, undefined, null, creator],
    ]);
  expect((await listOf(watcher, '?namespace=night&failed=true')).map(({ revision }) => revision)).toEqual([
    4,
  ]);
  expect((await watcher.get('/rollouts')).text).not.toContain('hunter2');
});
