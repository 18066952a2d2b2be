// Trouble that looks like the fault of a release, a node or the configuration, and is not shown to be.
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, test } from 'vitest';
import { until } from '../support/until.ts';
import { adviser, captions } from './harness/advice.ts';
import { startExporter } from './harness/exporter.ts';
import { bind, newPod, setReady } from './harness/kubelet.ts';
import { failPod } from './harness/releases.ts';
import { useCluster } from './harness/use-cluster.ts';
import { deploy } from './harness/workload.ts';

const cluster = useCluster();
const { rowOnce, follow } = adviser(cluster, '--pods');
const SHORT = { progressDeadlineSeconds: 4 };
const READS_SETTINGS = { envFrom: [{ configMapRef: { name: 'settings' } }] };
let exporter;
beforeAll(async () => {
  exporter = await cluster.own(startExporter(['--kubeconfig', cluster.admin, '--pods']));
});

/** The rows of an exporter that saw it all and of a new process, once each passes `test`. */
const bothRows = (namespace, test, timeout?) =>
  Promise.all([
    until(
      `the exporter's row in ${namespace}: ${test}`,
      async () => {
        const row = await exporter.row(namespace, 'web');
        return row && test(row) && row;
      },
      timeout,
    ),
    rowOnce(namespace, test, timeout),
  ]);
const hasCause = (reason) => (row) =>
  row.cause?.reason === reason && (row.rollbackTo ?? row.noWayBack) !== null;

/** Revision 2 has finished. The cluster's times are to the second. */
async function released(namespace, spec = {}) {
  const web = await deploy(cluster, `${namespace}/web`, { container: READS_SETTINGS, ...spec });
  await next(web, '2.0');
  return web;
}
async function next(web, version) {
  await sleep(2000);
  await (version
    ? web.release(version)
    : cluster.kubectl(['-n', web.namespace, 'rollout', 'restart', 'deployment/web']));
  await web.settled();
  await sleep(2000);
}
async function crash(web) {
  for (const pod of await web.pods()) await failPod(cluster, pod, 'crash_loop');
  return bothRows(web.namespace, (row) => row.tags.includes('failing') && row.changes);
}

describe.concurrent('pods that have yet to fail', () => {
  test('a rollback that has only just begun is left to finish', async () => {
    const web = await released('undo');
    const [{ rollbackTo }] = await crash(web);
    web.hold();
    await follow(rollbackTo);
    // A new process did not see the pods go, so it advises only once the rollback has been down for a minute.
    for (const row of await bothRows('undo', hasCause('starting'), 120_000))
      expect(row).toMatchObject({
        suspect: null,
        rollbackTo: null,
        noWayBack: expect.stringContaining('under way'),
      });
  });

  test('a drained pod soon after a release does not blame the release', async () => {
    const web = await released('drain', { replicas: 1 });
    web.hold();
    await cluster.kubectl(['-n', 'drain', 'delete', 'pod', '--all']);
    for (const row of await bothRows('drain', hasCause('starting')))
      expect(row).toMatchObject({ suspect: null, rollbackTo: null });
  });

  test('an old pod that is drained during a bad release leaves its revision a good one', async () => {
    const web = await deploy(cluster, 'old-pod/web', { ...SHORT, replicas: 1 });
    await sleep(2000);
    web.hold();
    await web.release('bad');
    await failPod(cluster, await newPod(cluster, 'old-pod'), 'image_pull');
    await bothRows('old-pod', (row) => row.tags.includes('stalled'));
    await cluster.kubectl(['-n', 'old-pod', 'delete', 'pod', (await web.pods('1.0'))[0].metadata.name]);
    await bothRows('old-pod', (row) => row.tags.includes('down') && row.rollbackTo?.revision === 1);
    expect((await rowOnce('old-pod', Boolean)).suspect?.kind).not.toBe('environment');
  });
});

describe.concurrent('a pod that fails alone on its node', () => {
  test('is not the fault of the node if its ConfigMap has gone', async () => {
    const web = await deploy(cluster, 'midway/web', { ...SHORT, container: READS_SETTINGS });
    web.hold();
    await web.release('2.0');
    for (const node of ['a', 'b']) {
      const pod = await newPod(cluster, 'midway');
      await bind(cluster, pod, node);
      await (node === 'a' ? setReady(cluster, pod, true) : failPod(cluster, pod, 'container_config'));
    }
    for (const { suspect } of await bothRows('midway', (row) => row.tags.includes('stalled') && row.suspect))
      expect(suspect).toMatchObject({ kind: 'configuration', name: 'ConfigMap settings' });
  });
});

describe.concurrent('a release that finishes and then crashes', () => {
  test('is not cleared by a restart', async () => {
    const web = await released('restarted');
    await crash(web);
    await next(web, null);
    const [row, late] = await crash(web);
    expect(late.suspect?.kind).not.toBe('configuration');
    expect(row).toMatchObject({
      suspect: { kind: 'release', name: 'revision 2' },
      rollbackTo: { revision: 1 },
    });
  });

  test('is never offered after a fix crashes too, or else only with a warning', async () => {
    const web = await released('fixed');
    await crash(web);
    await next(web, '2.1');
    const [watched, late] = await crash(web);
    expect(watched.rollbackTo.revision).toBe(1);
    expect(captions(late.rollbackTo)).toContain('check that it is a good one');
  });
});

test('a Recreate is no outage while its pods start, and is one once they crash', async () => {
  const web = await deploy(cluster, 'recreated/web', { strategy: { type: 'Recreate' } });
  await bothRows('recreated', (row) => row.tags.includes('quiet'));
  const outages = () =>
    exporter.samples('incident_duration_seconds', { namespace: 'recreated', kind: 'outage' });
  await sleep(2000);
  await web.release('bad');
  await web.until(({ updatedReplicas }) => updatedReplicas === 2);
  await bothRows('recreated', (row) => row.tags.includes('down') && row.cause?.reason === 'starting');
  expect(await outages()).toEqual([]);

  for (const { suspect } of await crash(web)) expect(suspect.kind).toBe('release');
  expect(await outages()).toHaveLength(1);
});
