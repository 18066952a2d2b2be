// A gate that is told what was deployed, as pipelines run it, with the real kubectl, Helm and kustomize.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, test } from 'vitest';
import { check, startProgram } from './harness/exporter.ts';
import { ended, gateOn } from './harness/gate.ts';
import { helm } from './harness/helm.ts';
import { mustRun } from './harness/programs.ts';
import { chartOf, failPod, failPods, image, manifest, SETTINGS, yamlOf } from './harness/releases.ts';
import { useCluster } from './harness/use-cluster.ts';
import { createNamespace, deploy } from './harness/workload.ts';

// Before Kubernetes 1.33 nothing counts terminating pods, and the name of this feature is refused.
const FEATURE = 'DeploymentReplicaSetTerminatingReplicas';
const countsTerminating = (await mustRun('kube-apiserver', ['--help'])).includes(FEATURE);
const features = countsTerminating ? [`--feature-gates=${FEATURE}=true`] : [];
const cluster = useCluster({ apiServerArgs: features, controllerArgs: features });

const { gate, apply } = gateOn(cluster);

/** The manifest of what `deploy` makes. */
function deployed(tag) {
  const object = manifest('web', tag);
  object.spec.template.spec.terminationGracePeriodSeconds = 0;
  return yamlOf(object);
}

describe.concurrent('a release that never served is exit 1', () => {
  test.for([
    ['undone', (web) => web.undo(), /web was undone: .*web:bad.*web:1\.0/],
    ['replaced', (web) => web.release('1.2'), /web was replaced: .*web:bad.*web:1\.2/],
    ['deleted', (web) => web.remove(), /web was deleted/],
    ['zero', (web) => web.scale(0), /web was scaled to zero/],
  ])('%s', async ([namespace, act, said], { expect }) => {
    const web = await deploy(cluster, `${namespace}/web`);
    await web.release('bad');
    const waiting = gate(namespace);
    await waiting.says('has 0 of 1');
    await act(web);
    expect(await waiting.finished).toMatchObject(ended(1, said));
  });

  test('rolled back by Helm', async ({ expect }) => {
    const chart = chartOf(cluster, 'rollback', manifest('web', 'TAG'));
    const run = (...args) => helm(cluster, ['-n', 'rollback', ...args]);
    await run('install', 'shop', chart, '--set=tag=v1', '--create-namespace', '--wait');
    await run('upgrade', 'shop', chart, '--set=tag=bad');
    const waiting = gate('rollback', ['-f', '-'], await run('get', 'manifest', 'shop'));
    await waiting.says('has 0 of 1');
    await run('rollback', 'shop');
    expect(await waiting.finished).toMatchObject(ended(1, /web was undone/));
  });
});

describe.concurrent('what was deployed', () => {
  test.for([
    ['-f', ['-f', '-']],
    ['--expect-image', ['--expect-image', image('web', '2.0')]],
  ])(
    '%s waits out an old stalled release, and names the image that it finds',
    async ([flag, args], { expect }) => {
      const namespace = `sync${flag}`;
      const web = await deploy(cluster, `${namespace}/web`, { progressDeadlineSeconds: 1 });
      await web.release('bad');
      await web.until(({ conditions }) =>
        conditions.some(({ reason }) => reason === 'ProgressDeadlineExceeded'),
      );
      const input = deployed('2.0');
      const waiting = gate(namespace, args, input);
      await waiting.says(image('web', 'bad'));
      expect(await gate(namespace, [...args, '--timeout=10s'], input).finished).toMatchObject(
        ended(1, /has not arrived: .*shop\/web:bad[^]*Timed out/),
      );
      await web.patch({ ...manifest('web', '2.0').spec, progressDeadlineSeconds: 600 });
      expect(await waiting.finished).toMatchObject(ended(0, /web is quiet: Revision 3 \(web:2.0\)/));
    },
  );

  test("a Deployment is awaited in the context's namespace with a Role, and a broken neighbour does not count", async ({
    expect,
  }) => {
    await deploy(cluster, 'operator/neighbour', {
      version: 'bad',
      settle: false,
      progressDeadlineSeconds: 1,
    });
    const { kubeconfig } = await cluster.account('pipeline', ['operator']);
    await mustRun('kubectl', [
      '--kubeconfig',
      kubeconfig,
      'config',
      'set-context',
      '--current',
      '--namespace=operator',
    ]);
    const waiting = gate(null, ['--kubeconfig', kubeconfig, '-f', '-'], deployed('1.0'));
    await waiting.says('no such Deployment yet');
    await deploy(cluster, 'operator/web');
    expect(await waiting.finished).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^operator\/web .*\n$/),
    });
  });

  const RELEASE = (tag) => [SETTINGS, manifest('db', '1.0', { kind: 'StatefulSet' }), manifest('web', tag)];
  const PASSED =
    /web is quiet: Revision 1 \(web:v2\)[^]*Not checked: statefulset.apps\/db\. .*--no-all-workloads.*\n1 Deployment quiet/;

  test('helm get manifest', async ({ expect }) => {
    const chart = chartOf(cluster, 'helm', ...RELEASE('TAG'));
    await helm(cluster, ['-n', 'helm', 'install', 'shop', chart, '--set=tag=v2', '--create-namespace']);
    const input = await helm(cluster, ['-n', 'helm', 'get', 'manifest', 'shop']);
    expect(await gate('helm', ['-f', '-', '--no-all-workloads'], input).finished).toMatchObject(
      ended(0, PASSED),
    );
  });

  test('kustomize build', async ({ expect }) => {
    cluster.folder.write('overlay/all.yaml', yamlOf(...RELEASE('1.0')));
    cluster.folder.write('overlay/kustomization.yaml', {
      namespace: 'kustomize',
      resources: ['all.yaml'],
      images: [{ name: 'registry.example/shop/web', newTag: 'v2' }],
    });
    const input = await mustRun('kustomize', ['build', join(cluster.folder.path, 'overlay')]);
    await createNamespace(cluster, 'kustomize');
    await apply('kustomize', input);
    expect(await gate(null, ['-f', '-', '--no-all-workloads'], input).finished).toMatchObject(
      ended(0, PASSED),
    );
  });

  test('kubectl apply -o name, as arguments and piped', async ({ expect }) => {
    await createNamespace(cluster, 'names');
    const names = await apply('names', yamlOf(...RELEASE('v2')), '-o', 'name');
    expect(await gate('names', names.trim().split('\n')).finished).toMatchObject(ended(0, PASSED));
    expect(await gate('names', ['-f', '-', '--no-all-workloads'], names).finished).toMatchObject(
      ended(0, PASSED),
    );
  });

  test('a manifest given to --from-file is refused at once', async ({ expect }) => {
    const path = cluster.folder.write('plain.yaml', yamlOf(manifest('web', '1.0')));
    expect(await check(['--wait', '--from-file', path])).toMatchObject(ended(2, /^error: .* -f /m));
  });
});

describe.concurrent('how it ends', () => {
  test('--soak catches pods that are Ready and then crash', async ({ expect }) => {
    const web = await deploy(cluster, 'soak/web');
    await web.release('1.1');
    const waiting = gate('soak', ['--soak=5m']);
    await waiting.says('Soaking');
    await failPods(cluster, 'soak', '1.1', 'crash_loop');
    expect(await waiting.finished).toMatchObject(
      ended(1, /web lost pods during the soak[^]*--to-revision=1/),
    );
  });

  test('--soak catches a crash that is over by the next list', async ({ expect }) => {
    const web = await deploy(cluster, 'flicker/web');
    await web.release('1.1').then(web.settled);
    const waiting = gate('flicker', ['--soak=5m']);
    await waiting.says('Soaking');
    process.kill(waiting.pid, 'SIGSTOP');
    // The cluster's times are to the second.
    await sleep(1000);
    await web.failPod();
    await web.until(({ availableReplicas }) => availableReplicas === 1);
    await web.startPod();
    await web.settled();
    process.kill(waiting.pid, 'SIGCONT');
    expect(await waiting.finished).toMatchObject(
      ended(1, /web lost pods during the soak: After \w+ of the soak, a pod had restarted or stopped being/),
    );
  });

  test('with no flags, a worker that restarts seconds after its start does not pass', async ({ expect }) => {
    const web = await deploy(cluster, 'worker/web');
    const args = ['check', '--wait', '-n', 'worker', '-f-', '--kubeconfig', cluster.admin];
    const { ready, output, finished } = startProgram(args, { input: deployed('1.0') });
    await ready(() => output.stderr.includes('Soaking for 15s'));
    // With no probe, it can be Ready again before any count has changed.
    const [{ metadata }] = await web.pods();
    const restarted = {
      name: 'web',
      image: 'web',
      imageID: '',
      ready: true,
      restartCount: 1,
      state: { running: {} },
    };
    await cluster.api('PATCH', `/api/v1/namespaces/worker/pods/${metadata.name}/status`, {
      status: { containerStatuses: [restarted] },
    });
    expect(await finished).toMatchObject(ended(1, /web lost pods during the soak: .*a pod had restarted/));
  });

  test.for([
    ['drained', ended(0, /healthy for 5s/)],
    ['drained-and-crashed', ended(1, /lost pods/)],
  ])('--soak goes on once a pod is replaced: %s', async ([namespace, expected], { expect }) => {
    const web = await deploy(cluster, `${namespace}/web`);
    const waiting = gate(namespace, [
      '--kubeconfig',
      cluster.admin,
      '--soak=5s',
      ...(expected.code ? ['--soak=5m'] : []),
    ]);
    await waiting.says('Soaking');
    // On a busy machine the soak could otherwise end before the drain.
    process.kill(waiting.pid, 'SIGSTOP');
    const [{ metadata }, other] = await web.pods();
    web.hold();
    await cluster.api('POST', `/api/v1/namespaces/${namespace}/pods/${metadata.name}/eviction`, {
      ...{ apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name: metadata.name } },
    });
    await web.until(({ availableReplicas }) => availableReplicas === 1);
    process.kill(waiting.pid, 'SIGCONT');
    await waiting.says('1 of 2');
    if (expected.code) await failPod(cluster, other, 'crash_loop');
    else web.unhold();
    expect(await waiting.finished).toMatchObject(expected);
  });

  test('the way back of one Helm release is given once', async ({ expect }) => {
    const objects = ['a', 'b', 'c'].map((name) => manifest(name, 'TAG'));
    const chart = chartOf(cluster, 'three', ...objects);
    const run = (...args) => helm(cluster, ['-n', 'three', ...args]);
    await run('install', 'shop', chart, '--set=tag=v1', '--create-namespace', '--wait');
    await run('upgrade', 'shop', chart, '--set=tag=bad');
    await expect
      .poll(async () => (await cluster.api('GET', '/api/v1/namespaces/three/pods')).items.length)
      .toBe(9);
    await failPods(cluster, 'three', 'bad', 'crash_loop');
    const { stderr } = await gate('three', ['--kubeconfig', cluster.admin]).finished;
    expect(
      [stderr.match(/helm.* history /g), stderr.match(/same as for three\/a\./g)].map(
        (found) => found?.length,
      ),
      stderr,
    ).toEqual([1, 2]);
  });

  test('a release that changes only the replicas is given no older change', async ({ expect }) => {
    await createNamespace(cluster, 'replicas');
    for (const tag of ['1.0', '2.0']) {
      await apply('replicas', yamlOf(manifest('web', tag)));
      await gate('replicas').finished;
    }
    const input = yamlOf(manifest('web', '2.0', { replicas: 3 }));
    cluster.kubelet.held.add('replicas/web');
    await apply('replicas', input);
    const waiting = gate('replicas', ['-f-'], input);
    await waiting.says('2 of 3');
    cluster.kubelet.held.delete('replicas/web');
    expect(await waiting.finished).toMatchObject({ code: 0, stderr: expect.not.stringContaining('Changed') });
    await cluster.kubectl(['-n', 'replicas', 'scale', 'deployment/web', '--replicas=1']);
    expect(await gate('replicas', ['-f-'], input).finished).toMatchObject({ code: 0 });
  });

  test('--soak passes a release that is scaled up and down', async ({ expect }) => {
    const web = await deploy(cluster, 'steady/web');
    const waiting = gate('steady', ['--soak=8s']);
    await waiting.says('Soaking');
    for (const replicas of [4, 1]) await web.scale(replicas).then(web.settled);
    expect(await waiting.finished).toMatchObject(ended(0, /healthy for 8s/));
  });

  test.for([
    ['image_pull', /pull/],
    ['crash_loop', /restart/],
  ])('--pods ends at %s, with the cause', async ([cause, words], { expect }) => {
    const namespace = cause.replace('_', '-');
    const web = await deploy(cluster, `${namespace}/web`);
    await web.release('bad');
    const waiting = gate(namespace, ['--kubeconfig', cluster.admin, '--pods', '-o', 'markdown']);
    await waiting.says('are still starting');
    if (cause === 'image_pull') {
      await failPods(cluster, namespace, 'bad', cause, 0);
      await waiting.says('pull');
    }
    await failPods(cluster, namespace, 'bad', cause);
    const { code, stdout, stderr } = await waiting.finished;
    expect([code, /web is failing: The suspect is the release.*\n.*/.exec(stderr)?.[0]]).toEqual([
      1,
      expect.stringMatching(words),
    ]);
    for (const part of ['failing', words, /web:1\.0.*web:bad/, '--to-revision=1'])
      expect(stdout).toMatch(part);
  });

  test('--tolerate lets pods that come right pass', async ({ expect }) => {
    const web = await deploy(cluster, 'patient/web');
    web.hold();
    await web.release('1.1');
    await failPods(cluster, 'patient', '1.1', 'crash_loop');
    const flags = ['--kubeconfig', cluster.admin, '--pods'];
    expect(await gate('patient', flags).finished).toMatchObject(ended(1, /add --tolerate 5m/));
    expect(await gate('patient', [...flags, '--tolerate=2s']).finished).toMatchObject(
      ended(1, /raise --tolerate[^]*after [2-9]s/),
    );
    const waiting = gate('patient', [...flags, '--tolerate=5m']);
    await waiting.says('is crashing');
    const [{ metadata }] = await web.pods('1.1');
    web.unhold();
    await cluster.api('DELETE', `/api/v1/namespaces/patient/pods/${metadata.name}`);
    expect(await waiting.finished).toMatchObject({ code: 0 });
  });

  test('--until rolled-out passes a finished rollout whose scale-up is stuck, and no other', async ({
    expect,
  }) => {
    const web = await deploy(cluster, 'scaled/web');
    await web.release('1.1').then(web.settled);
    web.hold();
    await web.scale(3);
    expect(await gate('scaled', ['--until=rolled-out']).finished).toMatchObject(
      ended(0, /1 Deployment rolled out/),
    );
    await web.release('1.2');
    expect(await gate('scaled', ['--until=rolled-out', '--timeout=10s']).finished).toMatchObject({ code: 1 });
  });

  test('old pods that are draining are in the closing line, where the API reports them', async ({
    expect,
  }) => {
    const web = await deploy(cluster, 'draining/web');
    await web.pinPods();
    await web.release('1.1');
    await web.until(({ terminatingReplicas }) => terminatingReplicas === 2 || !countsTerminating);
    const closing = countsTerminating
      ? /quiet after \w+; 2 pods are still terminating\.\n$/
      : /quiet after \w+\.\n$/;
    expect(await gate('draining').finished).toMatchObject(ended(0, closing));
  });
});
