// The other kinds, on the real StatefulSet, DaemonSet and Job controllers.
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, test } from 'vitest';
import { until } from '../support/until.ts';
import { ended, gateOn } from './harness/gate.ts';
import { bind, setReady } from './harness/kubelet.ts';
import { addNode, endPod, failPods, job, manifest, yamlOf } from './harness/releases.ts';
import { useCluster } from './harness/use-cluster.ts';
import { createNamespace } from './harness/workload.ts';

const cluster = useCluster({ moreControllers: ['statefulset', 'daemonset', 'job', 'ttl-after-finished'] });
const { gate, apply } = gateOn(cluster);
beforeAll(() => Promise.all(['a', 'b'].map((name) => addNode(cluster, name))));

const ALL = ['-f', '-'];
const waitFor = (namespace, objects, ...more) =>
  gate(namespace, [...ALL, '--kubeconfig', cluster.admin, ...more], yamlOf(...objects));
const podsIn = async (namespace) => (await cluster.api('GET', `/api/v1/namespaces/${namespace}/pods`)).items;
const firstPod = (namespace, phase) =>
  until('a pod', async () => (await podsIn(namespace)).find(({ status }) => status.phase === phase));
const setStatus = ({ metadata: { namespace, name } }, status) =>
  cluster.api('PATCH', `/api/v1/namespaces/${namespace}/pods/${name}/status`, { status });
const containerIn = (name, state) => ({
  name,
  image: name,
  imageID: '',
  ready: !!state.running,
  restartCount: 0,
  state,
});

const EVICTED = {
  phase: 'Failed',
  reason: 'Evicted',
  conditions: null,
  message: 'Pod ephemeral local storage usage exceeds the total limit of containers 1Mi. ',
};

async function release(namespace, objects, ...more) {
  await createNamespace(cluster, namespace);
  await apply(namespace, yamlOf(...objects));
  return waitFor(namespace, objects, ...more);
}

describe.concurrent.for(['StatefulSet', 'DaemonSet'])('a %s', (kind) => {
  const db = (tag, spec?) => [manifest('db', tag, { kind, ...spec })];
  const installed = async (name, spec?) => {
    const namespace = `${kind.toLowerCase()}-${name}`;
    const { code, stderr } = await (await release(namespace, db('1.0', spec))).finished;
    if (code !== 0) throw new Error(stderr);
    return namespace;
  };

  test('is waited for through a late sync, and kubectl agrees', async ({ expect }) => {
    const namespace = await installed('late');
    const waiting = waitFor(namespace, db('2.0'));
    await waiting.says('db:1.0, not');
    await apply(namespace, yamlOf(...db('2.0')));
    expect(await waiting.finished).toMatchObject(
      ended(0, /db is rolled out: 2 of 2 pods are updated[^]*1 workload passed/),
    );
    await cluster.kubectl(['-n', namespace, 'rollout', 'status', `${kind}/db`, '--timeout=5s']);
  });

  test('fails early with its cause, and times out with --no-pods', async ({ expect }) => {
    const namespace = await installed('crash');
    const waiting = await release(namespace, db('bad'));
    await failPods(cluster, namespace, 'bad', 'crash_loop');
    expect(await waiting.finished).toMatchObject(
      ended(1, /db is failing.*\n {2}Cause: Crashing[^]*logs db-\S+ -c db --previous[^]*--tolerate/),
    );
    expect(await waitFor(namespace, db('bad'), '--no-pods', '--timeout=2s').finished).toMatchObject(
      ended(1, /db is not rolled out/),
    );
  });

  test('is told what its Events say of a volume', async ({ expect }) => {
    const namespace = `${kind.toLowerCase()}-volume`;
    const waiting = await cluster.own(
      await release(namespace, db('bad', { replicas: kind === 'DaemonSet' ? undefined : 1 })),
    );
    await firstPod(namespace, 'Pending');
    await expect.poll(async () => (await podsIn(namespace)).length).toBe(kind === 'DaemonSet' ? 2 : 1);
    for (const pod of await podsIn(namespace)) {
      const { name, uid } = pod.metadata;
      await cluster.api('POST', `/api/v1/namespaces/${namespace}/events`, {
        ...{
          metadata: { name },
          type: 'Warning',
          reason: 'FailedMount',
          lastTimestamp: new Date().toISOString(),
        },
        involvedObject: { kind: 'Pod', namespace, name, uid },
        message: 'MountVolume.SetUp failed for volume "config" : configmap "settings" not found',
      });
      await setStatus(pod, {
        startTime: new Date(Date.now() - 100_000).toISOString(),
        containerStatuses: [containerIn('db', { waiting: { reason: 'ContainerCreating' } })],
      });
    }
    await waiting.says('ConfigMap settings');
    await waiting.stop();
  });

  test('fails when it is replaced', async ({ expect }) => {
    const namespace = await installed('undo');
    const waiting = await release(namespace, db('bad'));
    await waiting.says('pods are updated');
    await cluster.kubectl(['-n', namespace, 'rollout', 'undo', `${kind}/db`]);
    expect(await waiting.finished).toMatchObject(ended(1, /db was replaced/));
  });

  test('that is given by name fails when a change of settings is undone', async ({ expect }) => {
    const namespace = await installed('named');
    const kubectl = (...args) => cluster.kubectl(['-n', namespace, ...args]);
    cluster.kubelet.held.add(`${namespace}/db`);
    await kubectl('set', 'env', `${kind}/db`, 'MODE=new');
    const waiting = gate(namespace, [...ALL, '--kubeconfig', cluster.admin], `${kind.toLowerCase()}.apps/db`);
    await waiting.says('pods are updated');
    await kubectl('rollout', 'undo', `${kind}/db`);
    expect(await waiting.finished).toMatchObject(ended(1, /db was replaced/));
  });

  test('fails the soak when it loses a pod', async ({ expect }) => {
    const namespace = await installed('soak');
    const waiting = waitFor(namespace, db('1.0'), '--soak=5m');
    await waiting.says('Soaking');
    await setReady(
      cluster,
      (await cluster.api('GET', `/api/v1/namespaces/${namespace}/pods`)).items[0],
      false,
    );
    expect(await waiting.finished).toMatchObject(ended(1, /db lost pods during the soak: .*only 1 of 2/));
  });

  test('with OnDelete passes as not tried', async ({ expect }) => {
    const spec = { updateStrategy: { type: 'OnDelete' } };
    const waiting = await release(await installed('ondelete', spec), db('bad', spec));
    expect(await waiting.finished).toMatchObject(
      ended(0, /only when someone deletes them[^]*1 was not tried/),
    );
    const strict = waitFor(`${kind.toLowerCase()}-ondelete`, db('bad', spec), '--fail-on=untried');
    expect(await strict.finished).toMatchObject(ended(1, /db is not tried/));
  });
});

test('a StatefulSet with a partition passes once the pods above it are updated', async ({ expect }) => {
  const db = (tag, partition) => [
    manifest('db', tag, { kind: 'StatefulSet', updateStrategy: { rollingUpdate: { partition } } }),
  ];
  await (
    await release('partition', db('1.0', 0))
  ).finished;
  const waiting = await release('partition', db('2.0', 1));
  expect(await waiting.finished).toMatchObject(
    ended(0, /1 of 2 pods are updated.* partition holds the others back/),
  );
  const lowered = waitFor('partition', db('2.0', 0));
  await lowered.says('spec.updateStrategy.rollingUpdate.partition');
  await apply('partition', yamlOf(...db('2.0', 0)));
  expect(await lowered.finished).toMatchObject(ended(0, /db is rolled out: 2 of 2 pods are updated/));
});

test('a fix that a StatefulSet does not take up says which pod is in its way', async ({ expect }) => {
  const db = (tag) => [manifest('db', tag, { kind: 'StatefulSet' })];
  await (
    await release('in-the-way', db('bad'), '--timeout=2s')
  ).finished;
  const stuck = await release('in-the-way', db('2.0'), '--timeout=3s');
  const { code, stderr } = await stuck.finished;
  expect([code, stderr]).toEqual([1, expect.stringContaining('Pod db-0 is of an earlier release')]);
  await cluster.shell(/^ +(kubectl .*)/m.exec(stderr)[1]);
  expect(await waitFor('in-the-way', db('2.0')).finished).toMatchObject({ code: 0 });
});

test('a rollback under a partition does not pass while the canary is still there', async ({ expect }) => {
  const db = (tag) => [
    manifest('db', tag, { kind: 'StatefulSet', updateStrategy: { rollingUpdate: { partition: 1 } } }),
  ];
  for (const tag of ['1.0', '2.0']) await (await release('canary', db(tag))).finished;
  const canary = (finalizers) =>
    cluster.api('PATCH', '/api/v1/namespaces/canary/pods/db-1', { metadata: { finalizers } });
  await canary(['example.com/hold']);
  expect(await (await release('canary', db('1.0'), '--timeout=2s')).finished).toMatchObject(
    ended(1, /1 of 2 pods are updated/),
  );
  await canary(null);
  expect(await waitFor('canary', db('1.0')).finished).toMatchObject(ended(0, /2 of 2 pods are updated/));
});

test("a DaemonSet's dead node is named, and the soak goes on when it is scaled away", async ({ expect }) => {
  const objects = [manifest('logs', '1.0', { kind: 'DaemonSet' })];
  await addNode(cluster, 'dying');
  const soaking = await release('nodes', objects, '--soak=3s');
  await soaking.says('Soaking');
  // On a busy machine the soak could otherwise end before the node does.
  process.kill(soaking.pid, 'SIGSTOP');
  const pod = (await podsIn('nodes')).find(({ spec }) => JSON.stringify(spec).includes('dying'));
  await bind(cluster, pod, 'dying');
  await setStatus(pod, {
    conditions: [{ type: 'Ready', status: 'False' }],
    containerStatuses: [containerIn('logs', { running: {} })],
  });
  const daemons = () => cluster.api('GET', '/apis/apps/v1/namespaces/nodes/daemonsets/logs');
  await until('the count', async () => (await daemons()).status.numberAvailable === 2);
  process.kill(soaking.pid, 'SIGCONT');
  await soaking.says('It has no ready pod on node dying.');
  await cluster.api('DELETE', '/api/v1/nodes/dying');
  await cluster.api('DELETE', `/api/v1/namespaces/nodes/pods/${pod.metadata.name}?gracePeriodSeconds=0`);
  expect(await soaking.finished).toMatchObject(ended(0, /2 of 2 pods are updated[^]*healthy for 3s/));
});

// These mostly wait, so they run together.
describe.concurrent('over time', () => {
  describe.concurrent.for(['Deployment', 'StatefulSet'])('patience with a %s', (kind) => {
    test('its old failure does not end the wait while the rest has yet to arrive', async ({ expect }) => {
      const namespace = `inherited-${kind.toLowerCase()}`;
      const db = manifest('db', 'bad', { kind, replicas: 1 });
      await createNamespace(cluster, namespace);
      await apply(namespace, yamlOf(db, manifest('web', '1.0')));
      await failPods(cluster, namespace, 'bad', 'crash_loop');
      const objects = [db, manifest('web', '2.0')];
      expect(await waitFor(namespace, objects, '--pods', '--timeout=3s').finished).toMatchObject(
        ended(1, /Timed out/),
      );
      expect(await (await release(namespace, objects, '--pods')).finished).toMatchObject(
        ended(1, /db is failing/),
      );
    });

    test('a pod that is evicted for its own limit is not taken for a drain', async ({ expect }) => {
      const namespace = `evicted-${kind.toLowerCase()}`;
      const waiting = await release(namespace, [manifest('db', '1.0', { kind })], '--soak=20s');
      await waiting.says('Soaking');
      const [{ metadata }] = await podsIn(namespace);
      const { name, uid } = metadata;
      await cluster.api('POST', `/api/v1/namespaces/${namespace}/events`, {
        ...{ metadata: { name }, type: 'Warning', reason: 'Evicted', message: EVICTED.message },
        involvedObject: { kind: 'Pod', namespace, name, uid },
      });
      await setStatus({ metadata }, EVICTED);
      expect(await waiting.finished).toMatchObject(ended(1, /db lost pods during the soak/));
    });

    test('within --tolerate, a lost pod starts the soak again', async ({ expect }) => {
      const namespace = `tolerated-${kind.toLowerCase()}`;
      const waiting = await release(
        namespace,
        [manifest('db', '1.0', { kind })],
        '--soak=8s',
        '--tolerate=5m',
      );
      await waiting.says('Soaking');
      const [pod] = (await cluster.api('GET', `/api/v1/namespaces/${namespace}/pods`)).items;
      await setReady(cluster, pod, false);
      await sleep(9000);
      expect(waiting.output.stderr).not.toContain('healthy for');
      await setReady(cluster, pod, true);
      expect(await waiting.finished).toMatchObject(ended(0, /healthy for 8s/));
    });
  });

  test('five pods were evicted for their own limit, and the sixth is Ready', async ({ expect }) => {
    const objects = [manifest('web', '1.0', { replicas: 1 })];
    await createNamespace(cluster, 'sixth');
    await apply('sixth', yamlOf(...objects));
    for (let count = 0; count < 5; count++) await setStatus(await firstPod('sixth', 'Running'), EVICTED);
    await firstPod('sixth', 'Running');
    expect(await waitFor('sixth', objects).finished).toMatchObject(ended(1, /web is failing[^]*evicted/));
  });

  describe.concurrent('a Job', () => {
    test('is waited for beside a Deployment, and may be cleaned up once it has completed', async ({
      expect,
    }) => {
      const waiting = await release('job', [job('migrate', '1.0'), manifest('web', '1.0')], '--soak=4s');
      await waiting.says('1 active pod');
      await endPod(cluster, 'job', 'migrate', 'Succeeded');
      await waiting.says('Soaking');
      await cluster.api('DELETE', '/apis/batch/v1/namespaces/job/jobs/migrate');
      expect(await waiting.finished).toMatchObject(
        ended(0, /Job job\/migrate is complete[^]*2 workloads passed/),
      );
    });

    test('that fails ends the wait at once', async ({ expect }) => {
      const waiting = await release('job-fails', [job('migrate', '1.0'), manifest('web', 'bad')]);
      await endPod(cluster, 'job-fails', 'migrate', 'Failed');
      expect(await waiting.finished).toMatchObject(ended(1, /migrate has failed: .*BackoffLimitExceeded/));
    });

    test('whose image cannot be pulled fails early', async ({ expect }) => {
      const waiting = await release('job-pull', [job('migrate', 'bad')]);
      await failPods(cluster, 'job-pull', 'bad', 'image_pull');
      expect(await waiting.finished).toMatchObject(
        ended(1, /migrate is failing.*\n {2}Cause: Image cannot be pulled/),
      );
    });

    test.for([
      [
        'memory',
        { reason: 'OOMKilled', exitCode: 137 },
        /Container migrate of pod \S+ was killed for memory/,
      ],
      [
        'code',
        { reason: 'Error', exitCode: 42 },
        /exited with code 42\.\n +kubectl -n job-code logs migrate-\w+ -c migrate/,
      ],
    ])('that fails is given its cause: %s', async ([name, terminated, words], { expect }) => {
      const waiting = await release(`job-${name}`, [job('migrate', '1.0')]);
      const containerStatuses = [containerIn('migrate', { terminated })];
      await setStatus(await firstPod(`job-${name}`, 'Running'), {
        phase: 'Failed',
        conditions: null,
        containerStatuses,
      });
      expect(await waiting.finished).toMatchObject(ended(1, words));
    });

    test('that only its sidecar holds up is not said to crash', async ({ expect }) => {
      const object = job('migrate', '1.0');
      object.spec.template.spec.containers.push({ name: 'proxy', image: 'proxy:1' });
      await createNamespace(cluster, 'job-sidecar');
      await apply('job-sidecar', yamlOf(object));
      const now = new Date().toISOString();
      await setStatus(await firstPod('job-sidecar', 'Running'), {
        conditions: [{ type: 'Ready', status: 'False' }],
        containerStatuses: [
          containerIn('migrate', { terminated: { exitCode: 0, startedAt: now, finishedAt: now } }),
          containerIn('proxy', { running: {} }),
        ],
      });
      const { stderr } = await waitFor('job-sidecar', [object], '--timeout=1s').finished;
      expect([/has finished, but not proxy\./.test(stderr), /Cause/.test(stderr)], stderr).toEqual([
        true,
        false,
      ]);
    });

    const fleeting = [job('migrate', '1.0', { ttlSecondsAfterFinished: 0 })];
    const jobsIn = async (namespace) =>
      (await cluster.api('GET', `/apis/batch/v1/namespaces/${namespace}/jobs`)).items;

    test.for([
      ['Succeeded', 0, /migrate is complete/],
      ['Failed', 1, /migrate has failed: .*BackoffLimitExceeded/],
    ])(
      'with a TTL of 0 that has %s and gone is judged by its Events',
      async ([phase, code, words], { expect }) => {
        const namespace = `job-ttl-${code}`;
        const waiting = await release(namespace, fleeting);
        await waiting.says('1 active pod');
        await endPod(cluster, namespace, 'migrate', phase);
        expect(await waiting.finished).toMatchObject(ended(code, words));
        await expect.poll(() => jobsIn(namespace)).toEqual([]);
        expect(await waitFor(namespace, fleeting).finished).toMatchObject(ended(code, /its Events show/));

        const remedy = ended(2, /no Event of this deploy .* ttlSecondsAfterFinished/);
        expect(await waitFor(namespace, fleeting, '--no-events', '--timeout=1s').finished).toMatchObject(
          remedy,
        );
        // The cluster's times are to the second.
        await sleep(1000);
        await apply(namespace, yamlOf(manifest('web', '2.0')));
        expect(await waitFor(namespace, [...fleeting, manifest('web', '2.0')]).finished).toMatchObject(
          remedy,
        );
      },
    );

    test('that is deleted before it ends is exit 2, and one that was never seen is waited for', async ({
      expect,
    }) => {
      const objects = [job('migrate', '1.0')];
      const waiting = await release('job-gone', objects);
      await waiting.says('1 active pod');
      await cluster.api('DELETE', '/apis/batch/v1/namespaces/job-gone/jobs/migrate');
      expect(await waiting.finished).toMatchObject(ended(2, /no Event of this deploy shows how it ended/));
      expect(await waitFor('job-gone', objects, '--timeout=1s').finished).toMatchObject(
        ended(1, /no such Job yet/),
      );
    });

    test.for([
      ['kubectl-client-side-apply', ended(1, /test has failed/)],
      ['argocd-controller', ended(0, /Not checked: hook Job \S+test\./)],
    ])('that is a hook, and that %s made, has failed', async ([manager, expected], { expect }) => {
      const hook = {
        ...job('test', '1.0'),
        metadata: { name: 'test', annotations: { 'helm.sh/hook': 'test' } },
      };
      const objects = [hook, manifest('web', '1.0')];
      await createNamespace(cluster, manager);
      await apply(manager, yamlOf(...objects), `--field-manager=${manager}`);
      await endPod(cluster, manager, 'test', 'Failed');
      expect(await waitFor(manager, objects).finished).toMatchObject(expected);
    });

    test('that is applied suspended is not tried, and a hook is left to its tool', async ({ expect }) => {
      const suspended = job('later', '1.0', { suspend: true });
      await (
        await release('job-later', [suspended])
      ).finished;
      const hook = {
        ...job('test', '1.0'),
        metadata: { name: 'test', annotations: { 'helm.sh/hook': 'test' } },
      };
      expect(await waitFor('job-later', [suspended, hook]).finished).toMatchObject(
        ended(0, /Not checked: hook Job job-later\/test\.\n.*1 was not tried/),
      );
    });
  });
});

test('a kind that may not be listed is exit 2, and the grant that it names is enough', async ({ expect }) => {
  const objects = [manifest('db', '1.0', { kind: 'StatefulSet' })];
  await (
    await release('rights', objects)
  ).finished;
  const { kubeconfig } = await cluster.account('stranger');
  const run = () => gate('rights', [...ALL, '--kubeconfig', kubeconfig], yamlOf(...objects)).finished;
  const refused = await run();
  expect(refused).toMatchObject(ended(2, /--resource=statefulsets\.apps /));
  await cluster.shell(/Grant it with: (.*)/.exec(refused.stderr)[1]);
  await expect.poll(async () => (await run()).code).toBe(0);
});
