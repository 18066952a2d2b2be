import pLimit from 'p-limit';
import { expect, test } from 'vitest';
import { check, startExporter } from './harness/exporter.ts';
import { newPod } from './harness/kubelet.ts';
import { useCluster } from './harness/use-cluster.ts';
import { deploy } from './harness/workload.ts';

const [NAMESPACES, EACH] = [100, 10];
const cluster = useCluster();

test('with 1,000 troubled Deployments, a check reads them all after its census, and an exporter keeps to its cap', async () => {
  await cluster.kubelet.stop();
  const names = Array.from({ length: NAMESPACES * EACH }, (_, n) => `team-${n % NAMESPACES}/app-${n}`);
  const all = await pLimit(8).map(names, (name) => deploy(cluster, name, { replicas: 1, settle: false }));
  for (const workload of all) await workload.until((status) => status.replicas === 1);

  const { kubeconfig, user } = await cluster.account('looker', ['*']);
  await cluster.kubectl(['create', 'clusterrole', 'pods', '--verb=list', '--resource=pods']);
  await cluster.kubectl(['create', 'clusterrolebinding', 'pods', '--clusterrole=pods', `--user=${user}`]);
  const requests = () => cluster.audit().filter((event) => event.user.username === user);
  const resources = () => requests().map(({ objectRef }) => objectRef.resource);

  const { stdout } = await check(['--kubeconfig', kubeconfig, '--pods', '-o', 'json']);
  const { complete, deployments } = JSON.parse(stdout);
  expect([complete, deployments.length]).toEqual([true, 1000]);
  expect(deployments.filter(({ cause }) => cause?.reason === 'starting')).toHaveLength(1000);
  // The census is whole before the first Pod is asked for.
  await expect
    .poll(() => resources().slice(resources().indexOf('pods')))
    .toEqual(Array(NAMESPACES).fill('pods'));

  const causesOf = async (exporter) =>
    (await exporter.census()).deployments.filter(({ cause }) => cause).length;
  const serve = (interval) =>
    cluster.own(startExporter(['--kubeconfig', kubeconfig, '--pods', `--interval=${interval}`]));
  const once = await serve('1h');
  await expect.poll(() => causesOf(once)).toBe(50 * EACH);
  await expect.poll(() => resources().filter((resource) => resource === 'pods').length).toBe(NAMESPACES + 50);
  const exporter = await serve('2s');
  await expect.poll(() => causesOf(exporter)).toBe(1000);
  expect(new Set(requests().map(({ verb }) => verb))).toEqual(new Set(['list']));
});

test('--events reads the Warnings of a troubled pod, and says so if it may not', async () => {
  await deploy(cluster, 'mounts/web', { version: 'bad', replicas: 1, settle: false });
  const { name, uid } = (await newPod(cluster, 'mounts')).metadata;
  const waiting = {
    name: 'web',
    image: 'web:bad',
    imageID: '',
    ready: false,
    restartCount: 0,
    state: { waiting: { reason: 'ContainerCreating' } },
  };
  await cluster.api('PATCH', `/api/v1/namespaces/mounts/pods/${name}/status`, {
    status: { startTime: new Date().toISOString(), containerStatuses: [waiting] },
  });
  const tell = (missing, type, podUid) =>
    cluster.api('POST', '/api/v1/namespaces/mounts/events', {
      metadata: { name: missing },
      involvedObject: { kind: 'Pod', namespace: 'mounts', name, uid: podUid },
      type,
      reason: 'FailedMount',
      message: `MountVolume.SetUp failed for volume "files" : configmap "${missing}" not found`,
      lastTimestamp: new Date(Date.now() - (missing === 'rules' ? 5000 : 0)).toISOString(),
    });
  await tell('rules', 'Warning', uid);
  await tell('no-warning', 'Normal', uid);
  await tell('of-another-pod', 'Warning', 'another');

  const { kubeconfig, user } = await cluster.account('mounts-reader', ['mounts']);
  async function grant(resource) {
    await cluster.kubectl([
      '-n',
      'mounts',
      'create',
      'role',
      resource,
      '--verb=list',
      `--resource=${resource}`,
    ]);
    await cluster.kubectl([
      '-n',
      'mounts',
      'create',
      'rolebinding',
      resource,
      `--role=${resource}`,
      `--user=${user}`,
    ]);
  }
  async function census() {
    const { stdout } = await check([
      '--kubeconfig',
      kubeconfig,
      '-n',
      'mounts',
      '--pods',
      '--events',
      '-ojson',
    ]);
    return JSON.parse(stdout);
  }

  await grant('pods');
  await expect.poll(census).toMatchObject({
    complete: true,
    deployments: [{ cause: { reason: 'starting' }, eventsUnread: expect.stringContaining('events.enabled') }],
  });
  await grant('events');
  await expect.poll(census).toMatchObject({
    deployments: [
      {
        cause: { reason: 'volume', pod: name, detail: expect.stringContaining('ConfigMap rules') },
        eventsUnread: null,
      },
    ],
  });
});
