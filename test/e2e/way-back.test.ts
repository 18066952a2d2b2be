// Runs the steps that are offered, as they are shown, with the real kubectl.
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { adviser, captions } from './harness/advice.ts';
import { bind, newPod, setReady } from './harness/kubelet.ts';
import { failPod, failPods } from './harness/releases.ts';
import { useCluster } from './harness/use-cluster.ts';
import { watch } from './harness/watch.ts';
import { deploy } from './harness/workload.ts';

const cluster = useCluster();
const SHORT = { progressDeadlineSeconds: 4 };
const READS_SETTINGS = { envFrom: [{ configMapRef: { name: 'settings' } }] };
const shell = (command) => cluster.shell(command);
const { rowOnce, stalledAt, serves, follow } = adviser(cluster);
const newPodIn = (namespace) => newPod(cluster, namespace);
const withPods = adviser(cluster, '--pods');

describe.concurrent('when the release is not at fault', () => {
  test('a broken ConfigMap, and then a restart', async () => {
    const web = await deploy(cluster, 'restart/web', { ...SHORT, container: READS_SETTINGS });
    web.hold();
    await shell('kubectl -n restart rollout restart deployment/web');
    await failPod(cluster, await newPodIn('restart'), 'crash_loop');
    const expected = {
      suspect: { kind: 'configuration', name: 'ConfigMap settings' },
      rollbackTo: null,
      noWayBack: expect.stringContaining('Check what changed in ConfigMap settings.'),
    };
    expect([await withPods.stalledAt('restart', 2), await stalledAt('restart', 2)]).toMatchObject([
      expected,
      {
        suspect: null,
        rollbackTo: null,
        noWayBack: expect.stringContaining('is the same but for a restart'),
      },
    ]);
  });

  test('a ConfigMap that both revisions need was pruned', async () => {
    const web = await deploy(cluster, 'pruned/web', { ...SHORT, container: READS_SETTINGS });
    web.hold();
    await web.release('2.0');
    await failPod(cluster, await newPodIn('pruned'), 'container_config');
    expect(await withPods.stalledAt('pruned', 2)).toMatchObject({
      suspect: { kind: 'configuration', name: 'ConfigMap settings' },
      rollbackTo: null,
      noWayBack: expect.stringContaining('Restore ConfigMap settings'),
    });
  });

  test('a new pod fails alone on its node, and three later ones serve', async () => {
    const strategy = { rollingUpdate: { maxSurge: 2, maxUnavailable: 0 } };
    const web = await deploy(cluster, 'node/web', { ...SHORT, replicas: 4, strategy });
    web.hold();
    await web.release('2.0');
    for (const node of ['sick', 'a', 'b', 'c']) {
      const pod = await newPodIn('node');
      await bind(cluster, pod, node);
      const started = { startTime: new Date().toISOString() };
      await (node === 'sick' ? failPod(cluster, pod, 'crash_loop') : setReady(cluster, pod, true, started));
    }
    await web.until((status) => status.updatedReplicas === 4 && status.replicas === 5);
    const row = await withPods.stalledAt('node', 2);
    expect(row).toMatchObject({ suspect: { kind: 'node', name: 'sick' }, rollbackTo: null });
    expect(row.noWayBack).toMatch(/kubectl describe node sick$/);
    await cluster.api('POST', '/api/v1/nodes', { metadata: { name: 'sick' } });
    await shell(row.noWayBack.split(': ').at(-1));
    expect(await stalledAt('node', 2)).toMatchObject({ suspect: null, rollbackTo: { revision: 1 } });
  });
});

describe.concurrent('with kubectl', () => {
  test('two bad releases in a row go back to the one that serves', async () => {
    const web = await deploy(cluster, 'twice/web', SHORT);
    await web.release('bad-1');
    await web.until((status) => status.updatedReplicas === 1);
    await web.release('bad-2');
    await failPods(cluster, 'twice', 'bad-2', 'crash_loop');
    const { suspect, rollbackTo } = await withPods.stalledAt('twice', 3);
    expect(suspect).toMatchObject({ kind: 'release', name: 'revision 2' });
    await follow(rollbackTo);
    await serves('twice', '1.0');
  });

  test('a managed-by label with no release behind it is no reason to use Helm', async () => {
    const labels = { 'app.kubernetes.io/managed-by': 'Helm' };
    await (await deploy(cluster, 'label/web', { ...SHORT, labels })).release('bad');
    const { summary, rollbackTo } = await stalledAt('label', 2);
    expect(summary + JSON.stringify(rollbackTo.steps)).not.toMatch(/helm/i);
    await follow(rollbackTo);
    await serves('label', '1.0');
  });

  test('a Secret that only the new revision needs', async () => {
    const web = await deploy(cluster, 'secret/web', { ...SHORT, container: READS_SETTINGS });
    web.hold();
    const envFrom = [...READS_SETTINGS.envFrom, { secretRef: { name: 'db' } }];
    await web.patch({
      template: {
        spec: { containers: [{ ...(await web.get()).spec.template.spec.containers[0], envFrom }] },
      },
    });
    await failPod(cluster, await newPodIn('secret'), 'container_config', { missing: 'secret "db"' });
    const { suspect, rollbackTo } = await withPods.stalledAt('secret', 2);
    expect(suspect.kind).toBe('release');
    await follow(rollbackTo);
    await serves('secret', '1.0');
  });

  test.for([
    ['late', 4],
    ['early', 600],
  ])(
    'a canary that is paused %s does not spread on the way back',
    async ([namespace, progressDeadlineSeconds]) => {
      const web = await deploy(cluster, `${namespace}/web`, { progressDeadlineSeconds, replicas: 4 });
      await web.release('bad');
      await (namespace === 'late' ? stalledAt(namespace, 2) : newPodIn(namespace));
      await web.patch({ paused: true });
      // Resumed, it would now take every pod.
      await web.patch({ strategy: { rollingUpdate: { maxSurge: '100%', maxUnavailable: '100%' } } });
      const { rollbackTo } = await rowOnce(namespace, (row) => row.tags.includes('paused') && row.rollbackTo);
      const isBad = (set) => set.spec.template.spec.containers[0].image.endsWith(':bad');
      const before = (await web.sets()).find(isBad).spec.replicas;
      const wanted = [];
      const sets = `/apis/apps/v1/namespaces/${namespace}/replicasets?labelSelector=app=web`;
      await cluster.own(watch(cluster, sets, (set) => isBad(set) && wanted.push(set.spec.replicas)));
      await shell(rollbackTo.command);
      await serves(namespace, '1.0');
      expect([Math.max(...wanted) <= before, wanted.at(-1)]).toEqual([true, 0]);
    },
  );

  test('a Recreate says that it waits for the old pods', async () => {
    const web = await deploy(cluster, 'waits/web', { strategy: { type: 'Recreate' } });
    await web.pinPods();
    await web.release('2.0');
    await web.until((status) => !status.availableReplicas);
    expect((await rowOnce('waits', Boolean)).summary).toContain('waits for the old pods to stop');
  });

  test('a fix that fails too never leads back to the release that lost its pods', async () => {
    const web = await deploy(cluster, 'fix/web', SHORT);
    await sleep(2000);
    await web.release('2.0');
    await web.settled();
    await sleep(2000);
    for (let pod = 0; pod < 2; pod++) await web.failPod('2.0');
    await sleep(2000);
    await web.release('bad');
    const { rollbackTo } = await stalledAt('fix', 3);
    expect(rollbackTo.revision).toBe(1);
    await follow(rollbackTo);
    await serves('fix', '1.0');
  });

  test('Recreate goes back past a release that never served, to one that was not seen serving', async () => {
    const web = await deploy(cluster, 'recreate/web', { ...SHORT, strategy: { type: 'Recreate' } });
    await web.release('bad-1');
    expect((await stalledAt('recreate', 2)).rollbackTo).toMatchObject({ revision: 1, serving: false });
    await web.release('bad-2');
    const { rollbackTo } = await stalledAt('recreate', 3);
    expect(rollbackTo).toMatchObject({ revision: 1, current: 0, available: 0 });
    expect(captions(rollbackTo)).toContain('not seen serving');
    await follow(rollbackTo);
    await serves('recreate', '1.0');
  });

  test('a release that finished and then lost its pods', async () => {
    const web = await deploy(cluster, 'lost/web');
    await web.release('2.0');
    await web.settled();
    // The cluster's times are to the second, and a shortage that comes with a resize is a scale-up.
    await sleep(2000);
    for (let pod = 0; pod < 2; pod++) await web.failPod('2.0');
    const { summary, rollbackTo } = await rowOnce('lost', (row) => row.tags.includes('down'));
    expect(summary).toMatch(/rolled out only \w+ ago/);
    await follow(rollbackTo);
    await serves('lost', '1.0');
  });

  test('a rollback that stalls is not sent back to the revision that it leaves', async () => {
    const web = await deploy(cluster, 'abandon/web', SHORT);
    await web.release('2.0');
    await web.settled();
    web.hold();
    await web.undo();
    expect(await stalledAt('abandon', 3)).toMatchObject({
      summary: expect.stringContaining('The rollback to revision 1 '),
      rollbackTo: null,
      noWayBack: expect.stringContaining('the revision that it left is not offered again'),
    });
  });

  test("the stopgap under Argo CD's mark", async () => {
    const annotations = { 'argocd.argoproj.io/tracking-id': 'shop:apps/Deployment:argo/web' };
    const web = await deploy(cluster, 'argo/web', { ...SHORT, annotations, createdBy: 'argocd-controller' });
    await web.release('bad', 'argocd-controller');
    const { steps } = (await stalledAt('argo', 2)).rollbackTo;
    await follow({ steps: steps.filter((step) => step.caption.includes('stopgap')) });
    await serves('argo', '1.0');
  });

  test('a first rollout and a deleted revision have none, and say why', async () => {
    await deploy(cluster, 'first/web', { ...SHORT, version: 'bad', settle: false });
    const gone = await deploy(cluster, 'gone/web', { ...SHORT, strategy: { type: 'Recreate' } });
    const [{ metadata }] = await gone.sets();
    await gone.release('bad');
    await stalledAt('gone', 2);
    await cluster.api('DELETE', `/apis/apps/v1/namespaces/gone/replicasets/${metadata.name}`);
    expect([await stalledAt('first', 1), await stalledAt('gone', 2)]).toMatchObject([
      { rollbackTo: null, noWayBack: expect.stringContaining('first') },
      { rollbackTo: null, noWayBack: expect.stringContaining('no longer') },
    ]);
  });
});
