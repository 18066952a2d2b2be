import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, test } from 'vitest';
import { check as checkInProcess } from '../support/program.ts';
import { until } from '../support/until.ts';
import { check, startExporter } from './harness/exporter.ts';
import { isReady } from './harness/kubelet.ts';
import { useCluster } from './harness/use-cluster.ts';
import { deploy } from './harness/workload.ts';

const DEADLINE = 8000;
const SHORT = { progressDeadlineSeconds: DEADLINE / 1000 };
const RECREATE = { ...SHORT, strategy: { type: 'Recreate' } };

const cluster = useCluster();
const common = () => ['--kubeconfig', cluster.reader.kubeconfig, `--stall-after=${DEADLINE}ms`];
const serve = (...args) => cluster.own(startExporter([...common(), '--interval=500ms', ...args]));
let exporter;
/** Every census that the exporter has published, oldest first. */
const history = [];
/** Every row of a stream of plain checks, none of which remembers anything. */
const firstSights = [];

beforeAll(async () => {
  exporter = await serve();
  // The first check loads its modules. That would hold up this process, which is the kubelet too, for a whole deadline.
  await checkInProcess(common());
  let watching = true;
  const watch = (async () => {
    while (watching) {
      const { scopes, deployments } = await exporter.census();
      const at = Date.parse(scopes[0].lastSuccess);
      if (at !== history.at(-1)?.at) history.push({ at, deployments });
      await sleep(100);
    }
  })();
  const recheck = (async () => {
    while (watching) {
      const { stdout } = await checkInProcess([...common(), '-o', 'json']);
      firstSights.push(...JSON.parse(stdout).deployments);
      await sleep(500);
    }
  })();
  await cluster.own({ stop: () => ((watching = false), Promise.all([watch, recheck])) });
});

const sightsOf = ({ namespace }) =>
  history.flatMap(({ at, deployments }) =>
    deployments.filter((row) => row.namespace === namespace).map((row) => ({ at, ...row })),
  );
const firstSightsOf = ({ namespace }) => firstSights.filter((row) => row.namespace === namespace);
const seen = (workload, test) =>
  until(`${workload.namespace}: ${test}`, () => test(sightsOf(workload).at(-1)) && sightsOf(workload).at(-1));
const isStalled = ({ tags }) => tags.includes('stalled');
const isQuiet = ({ tags }) => tags.includes('quiet');

/** The time of the second census from now: the first one sure to have begun after this call. */
async function twoIntervals() {
  const index = history.length + 1;
  return (await until('two refreshes', () => history[index])).at;
}

async function app(namespace, options) {
  const workload = await deploy(cluster, `${namespace}/web`, options);
  await seen(workload, isQuiet);
  return workload;
}

async function upgraded(namespace, options) {
  const workload = await app(namespace, options);
  await workload.release('1.1');
  await seen(workload, (row) => isQuiet(row) && row.revision === 2);
  return workload;
}

/** Repeats `disturb` for a number of deadlines. */
async function during(deadlines, disturb = async () => {}) {
  for (const end = Date.now() + deadlines * DEADLINE; Date.now() < end; await sleep(DEADLINE / 4))
    await disturb();
}

describe.concurrent('stalls within a deadline and two intervals, and without a gap', () => {
  const badImage = async (workload) => {
    await workload.release('bad');
    await workload.until((status) => status.updatedReplicas > 0);
  };
  const cases = {
    'a bad image while the Deployment is scaled up repeatedly': async () => {
      const workload = await app('autoscaled', SHORT);
      await badImage(workload);
      let replicas = 2;
      return { workload, disturb: () => workload.scale(++replicas) };
    },
    'a bad image while an old pod flaps': async () => {
      const workload = await app('flapping', SHORT);
      await badImage(workload);
      const disturb = async () => {
        await workload.failPod('1.0');
        await workload.until((status) => status.readyReplicas === 1);
        await workload.startPod('1.0');
      };
      return { workload, disturb };
    },
    'a bad image with the deadline disabled': async () => {
      const workload = await app('no-deadline', { progressDeadlineSeconds: 2147483647 });
      await badImage(workload);
      return {
        workload,
        summary:
          /^The new release \(web:bad\) has 0 of 1 pods available\. The previous release \(web:1.0\) still serves 2 of 2 pods\. The rollout has made no progress for \d+s\.$/,
      };
    },
    'a bad image whose template keeps being touched': async () => {
      const workload = await app('touched', SHORT);
      await badImage(workload);
      const disturb = () =>
        workload.patch({ template: { metadata: { annotations: { at: `${Date.now()}` } } } });
      return { workload, disturb, summary: /templates in a row have had no pod available/ };
    },
    'a rollback blocked by quota': async () => {
      const workload = await upgraded('quota', SHORT);
      await workload.quota({ pods: 2 });
      await workload.undo();
      return { workload, summary: /^The rollback to revision 1 .* exceeded quota/ };
    },
    'a Recreate rollback whose pods never get ready': async () => {
      const workload = await upgraded('recreate-back', RECREATE);
      workload.hold();
      await workload.undo();
      await workload.until((status) => status.updatedReplicas === 2 && !status.readyReplicas);
      return {
        workload,
        summary:
          /^The rollback to revision 1 .* Nothing is serving\. It has been down for \w+; the rollout has made no progress for \w+\.$/,
      };
    },
    'a Recreate held by terminating pods': async () => {
      const workload = await app('terminating', RECREATE);
      await workload.pinPods();
      await workload.release('1.1');
      return { workload, summary: /^The new release \(web:1.1\) waits for the old pods to stop/ };
    },
    'a rollout wedged by a stale desired-replicas annotation': async () => {
      const workload = await app('wedged', SHORT);
      const [{ metadata }] = await workload.sets();
      const annotations = { 'deployment.kubernetes.io/desired-replicas': '7' };
      await cluster.api('PATCH', `/apis/apps/v1/namespaces/wedged/replicasets/${metadata.name}`, {
        metadata: { annotations },
      });
      await workload.release('1.1');
      return { workload };
    },
  };

  test.for(Object.keys(cases))('%s', async (name, { expect }) => {
    const { workload, disturb, summary = /no progress for/ } = await cases[name]();
    const [from] = await Promise.all([twoIntervals(), during(2.5, disturb)]);
    const sights = sightsOf(workload);
    const first = sights.findIndex(isStalled);
    expect(first).toBeGreaterThan(0);
    expect(sights[first - 1].at).toBeLessThan(from + DEADLINE);
    expect(sights.slice(first).filter((sight) => !isStalled(sight))).toEqual([]);
    // The controller alone would have missed it.
    expect(sights.at(-1)).toMatchObject({
      stalledReason: 'no_progress',
      progressing: expect.toSatisfy((condition) => condition?.status !== 'False'),
      summary: expect.stringMatching(summary),
    });
    expect(
      await exporter.metric('deployment_stalled_since_timestamp_seconds', { namespace: workload.namespace }),
    ).toBe(Date.parse(sights[first].stalledSince) / 1000);

    // A process that starts now says the same at once.
    await disturb?.();
    await workload.until(() => true);
    const only = ['-n', workload.namespace];
    const [late, plain] = await Promise.all([serve(...only), check([...common(), ...only])]);
    expect((await late.row(workload.namespace, 'web')).tags).toContain('stalled');
    expect(plain).toMatchObject({ code: 1, stdout: expect.stringMatching(/tag=\S*stalled/) });
    await late.stop();
  });
});

describe.concurrent('never stalls', () => {
  async function slowly(workload, pods) {
    for (let pod = 0; pod < pods; pod++) {
      await sleep(DEADLINE / 3);
      await workload.startPod('1.1');
    }
  }
  async function heldRelease(namespace, options) {
    const workload = await app(namespace, { ...SHORT, ...options });
    workload.hold();
    await workload.release('1.1');
    return workload;
  }
  const cases = {
    'a slow rollout that keeps gaining over several deadlines': async () => {
      const workload = await heldRelease('slow', { replicas: 9 });
      await slowly(workload, 9);
      return [workload, ['quiet']];
    },
    'a rollout with minReadySeconds': async () => {
      const workload = await app('min-ready', { ...SHORT, replicas: 4, minReadySeconds: 4 });
      await workload.release('1.1');
      await workload.settled();
      return [workload, ['quiet']];
    },
    'a rollout scaled down halfway': async () => {
      const workload = await heldRelease('shrunk', { replicas: 16 });
      for (let pod = 0; pod < 8; pod++) await workload.startPod('1.1');
      await seen(workload, (row) => row.newReplicaSet.available === 8);
      await workload.scale(8);
      await workload.until((status) => status.replicas <= 9);
      // Each later gain is below the earlier high of 8, and together they outlast a deadline.
      // Only new pods are counted: the controller may keep some old ones or, on stale counts, drop them all.
      while ((await workload.pods('1.1')).filter(isReady).length < 8) await slowly(workload, 1);
      workload.unhold();
      return [workload, ['quiet']];
    },
    'a rollout that loses most of its new pods and regains them one at a time': async () => {
      const workload = await heldRelease('evicted', { replicas: 8 });
      for (let pod = 0; pod < 6; pod++) await workload.startPod('1.1');
      await seen(workload, (row) => row.newReplicaSet.available === 6);
      for (let pod = 0; pod < 5; pod++) await workload.failPod('1.1');
      await slowly(workload, 7);
      return [workload, ['quiet']];
    },
    'a canary that is resumed after a long pause': async () => {
      const workload = await heldRelease('resumed', { replicas: 2 });
      await workload.until((status) => status.updatedReplicas === 1);
      await workload.patch({ paused: true });
      await during(1.5);
      await workload.patch({ paused: false });
      await slowly(workload, 2);
      return [workload, ['quiet']];
    },
    'a paused canary': async () => {
      const workload = await heldRelease('canary', { replicas: 4 });
      await workload.startPod('1.1');
      await workload.until((status) => status.updatedReplicas === 2);
      await workload.patch({ paused: true });
      await during(2);
      return [workload, ['surge_over', 'stale', 'paused']];
    },
    'a scale-up that never gets ready': async () => {
      const workload = await app('scale-up', SHORT);
      workload.hold();
      await workload.scale(6);
      await during(2);
      return [workload, ['floor_breach']];
    },
  };

  test.for(Object.keys(cases))('%s', async (name, { expect }) => {
    const [workload, tags] = await cases[name]();
    await seen(workload, (row) => row.tags.join() === tags.join());
    expect(firstSightsOf(workload).length).toBeGreaterThan(3);
    expect([...sightsOf(workload), ...firstSightsOf(workload)].filter(isStalled)).toEqual([]);
  });

  test('a rollout that finishes between two refreshes and then loses a pod', async ({ expect }) => {
    const workload = await app('between', SHORT);
    const frozen = await serve();
    process.kill(frozen.pid, 'SIGSTOP');
    await workload.release('1.1');
    await workload.settled();
    await workload.failPod('1.1');
    await workload.until((status) => status.availableReplicas === 1);
    process.kill(frozen.pid, 'SIGCONT');
    await during(2, async () => expect((await frozen.row('between', 'web')).tags).not.toContain('stalled'));
    expect(await frozen.row('between', 'web')).toMatchObject({
      tags: ['floor_breach'],
      rolling: false,
      revision: 2,
    });
    expect(await frozen.metric('rollouts_total', { namespace: 'between', outcome: 'completed' })).toBe(1);
    expect(firstSightsOf(workload).filter(isStalled)).toEqual([]);
  });

  test('an exporter restart in mid-rollout', async ({ expect }) => {
    const workload = await heldRelease('restart', { replicas: 10 });
    await slowly(workload, 4);
    const [restarted] = await Promise.all([serve(), slowly(workload, 1)]);
    for (let pod = 5; pod < 10; pod++) {
      expect(await restarted.row('restart', 'web')).toMatchObject({ rolling: true, stalledReason: null });
      await slowly(workload, 1);
    }
    await expect.poll(() => restarted.row('restart', 'web')).toMatchObject({ tags: ['quiet'] });
    expect(firstSightsOf(workload).filter(isStalled)).toEqual([]);
  });
});

describe.concurrent('a stall clears, and its outcome is counted once', () => {
  test.for([
    ['a fixed image', 'superseded', (workload) => workload.release('1.2')],
    ['a rollback', 'rolled_back', (workload) => workload.undo('--to-revision=1')],
  ])('%s', async ([, outcome, mend], { expect }) => {
    const namespace = outcome.replace('_', '-');
    const workload = await app(namespace, SHORT);
    const outcomes = async () =>
      Object.fromEntries(
        (await exporter.samples('rollouts_total', { namespace })).map(({ labels, value }) => [
          labels.outcome,
          value,
        ]),
      );
    await twoIntervals();
    const before = await outcomes();
    await workload.release('bad');
    const stalled = await seen(workload, isStalled);
    expect(stalled.rollbackTo.command).toBe(
      `kubectl -n ${namespace} rollout undo deployment/web --to-revision=1`,
    );
    // A fix that is out within the second leaves nothing to show that the bad release had not finished.
    workload.hold();
    await mend(workload);
    await twoIntervals();
    workload.unhold();
    await seen(workload, isQuiet);
    await twoIntervals();
    expect(await outcomes()).toEqual({ ...before, [outcome]: 1, completed: before.completed + 1 });
    expect(await exporter.samples('deployment_stalled_since_timestamp_seconds', { namespace })).toEqual([]);
  });
});
