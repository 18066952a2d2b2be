// Plays stories on the real controller, each in its own namespace, while exporters watch. It is the kubelet too.
import { setTimeout as sleep } from 'node:timers/promises';
import { apiServer } from '../../support/api-server.ts';
import { until } from '../../support/until.ts';
import { startExporter } from '../harness/exporter.ts';
import { isReady, setReady } from '../harness/kubelet.ts';
import { watch } from '../harness/watch.ts';
import { deploy } from '../harness/workload.ts';
import { followAdvice } from './advice.ts';
import { dated } from './clock.ts';
import { replayedGates, startGate } from './gate.ts';
import { kubelet } from './kubelet.ts';
import { seenAtRest } from './plain.ts';
import { replayedClaims, replayedTags } from './replay.ts';
import { DEADLINE, RESTARTED_AT, revisionOf, truthOf, versionOf } from './truth.ts';

const KINDS = {
  Deployment: '/apis/apps/v1/deployments',
  ReplicaSet: '/apis/apps/v1/replicasets',
  Pod: '/api/v1/pods',
};

/** `life` is the story's own state, and `stage` what all the stories share. */
const ACTIONS = {
  release(life, kind, number) {
    startGate(life, `${kind}-${number}`);
    return life.workload.release(`${kind}-${number}`);
  },
  restart: ({ workload }, _, number) =>
    workload.patch({ template: { metadata: { annotations: { [RESTARTED_AT]: `step ${number}` } } } }),
  pause: ({ workload }) => workload.patch({ paused: true }),
  resume: ({ workload }) => workload.patch({ paused: false }),
  scale: ({ workload }, replicas) => workload.scale(Number(replicas)),
  /** As kubectl does it, without a process for each. */
  async undo({ workload }) {
    const sets = (await workload.sets()).sort((a, b) => revisionOf(b) - revisionOf(a));
    if (sets[1] && !(await workload.get()).spec.paused) await workload.copyTemplate(sets[1]);
  },
  async 'lose one pod'({ stage, pods }) {
    const pod = [...pods.values()].find(isReady);
    if (pod) await Promise.allSettled([setReady(stage.cluster, pod, false)]);
  },
  /** As when something that one version needs goes away: none of its pods gets ready again. */
  async 'lose every pod'({ stage, workload, pods, broken }) {
    const version = versionOf((await workload.get()).spec.template);
    broken.add(version);
    const own = [...pods.values()].filter((pod) => versionOf(pod) === version);
    await Promise.allSettled(own.map((pod) => setReady(stage.cluster, pod, false)));
  },
  /** As when a ConfigMap is pruned: pods that run go on, and no new one starts. */
  'break the configuration': (life) => (life.configurationIsGone = true),
  'sicken a node': (life) => (life.hasSickNode = true),
  'restart the exporter': ({ stage }) => stage.restartExporter(),
};

let batches = 0;

/** Gives, for each story, what truly happened, and all that the product said of it, then and on the recorded changes. */
export async function playAll(cluster, stories) {
  const api = await apiServer([]);
  const results = [];
  for (const result of await playLive(cluster, stories))
    results.push({
      ...result,
      replayed: replayedClaims(result),
      sights: replayedTags(result),
      replayedGates: await replayedGates(result, api),
    });
  return results;
}

async function playLive(cluster, stories) {
  const batch = `batch-${++batches}`;
  const start = (...flags) =>
    startExporter([
      '--kubeconfig',
      cluster.reader.kubeconfig,
      `--selector=batch=${batch}`,
      '--interval=400ms',
      ...flags,
    ]);
  const exporters = { watcher: await start(), restarted: await start() };
  exporters.adviser = await start('--pods', `--kubeconfig=${cluster.admin}`, '--interval=700ms');
  let restarting = null;
  const stage = {
    cluster,
    restartExporter: () =>
      (restarting ??= start().then(async (exporter) => {
        const old = exporters.restarted;
        [exporters.restarted, restarting] = [exporter, null];
        await old.stop();
      })),
  };
  const lives = new Map(
    stories.map((story, index) => [
      `${batch}-${index}`,
      {
        stage,
        story,
        changes: [],
        said: [],
        marks: [],
        gates: [],
        pods: new Map(),
        starting: new Map(),
        broken: new Set(),
        nodes: new Map(),
        reported: new Set(),
      },
    ]),
  );

  let lastChange = Date.now();
  const watches = await Promise.all(
    Object.entries(KINDS).map(([kind, path]) =>
      watch(cluster, `${path}?labelSelector=app=web`, (object, gone) => {
        const life = lives.get(object.metadata.namespace);
        if (!life) return;
        life.changes.push({ at: (lastChange = Date.now()), kind, object, gone });
        if (kind === 'Deployment') life.replicas = object.spec.replicas;
        if (kind === 'Pod') life.pods[gone ? 'delete' : 'set'](object.metadata.uid, object);
      }),
    ),
  );

  async function ask(name) {
    const exporter = exporters[name];
    const { deployments, scopes } = await exporter.census();
    const { rollouts } = JSON.parse((await exporter.get('/api/v1/rollouts')).text);
    for (const row of deployments) {
      const own = rollouts.filter(({ namespace }) => namespace === row.namespace);
      const listedAt = Date.parse(scopes[0].lastSuccess);
      lives.get(row.namespace).said.push({ by: name, listedAt, row, rollouts: own });
    }
  }
  let [playing, asking] = [true, true];
  const repeat = async (pause, goesOn, work) => {
    while (goesOn()) await Promise.all([work(), sleep(pause)]);
  };
  repeat(
    50,
    () => playing,
    () => [...lives.values()].forEach(kubelet),
  );
  // One that is being replaced cannot answer.
  const questions = repeat(
    500,
    () => asking,
    () => Promise.all([ask('watcher'), ask('restarted').catch(() => {})]),
  );

  try {
    await Promise.all([...lives].map(([namespace, life]) => play(life, namespace, batch)));
    // Whatever is stuck gets the time to stall.
    await until('the cluster to come to rest', () => Date.now() - lastChange > DEADLINE + 3000, 180_000);
    asking = false;
    await questions;
    exporters.late = await start();
    await Promise.all([ask('watcher'), ask('late')]);
    const results = await Promise.all(
      [...lives].map(async ([namespace, { story, changes, said, marks, gates }]) => ({
        gates: await Promise.all(gates),
        ...{ story, changes: dated(changes), said, marks },
        truth: truthOf(dated(changes)),
        views: await viewsOf(exporters.watcher, namespace),
      })),
    );
    await Promise.all(['watcher', 'restarted', 'late'].map((name) => exporters[name].stop()));
    const advice = await Promise.all(
      [...lives.values()].map((life) => followAdvice(life, exporters.adviser)),
    );
    for (const { broke } of watches) if (broke) throw new Error(`A watch ended early. ${broke}`);
    return results.map((result, index) => ({
      ...result,
      advice: advice[index],
    }));
  } finally {
    playing = asking = false;
    await restarting;
    await Promise.all([...watches, ...Object.values(exporters)].map((thing) => thing.stop()));
  }
}

async function play(life, namespace, batch) {
  const { first, spec, steps, outcomes } = life.story;
  life.workload = await deploy(life.stage.cluster, `${namespace}/web`, {
    ...{ version: `${first}-0`, labels: { batch }, settle: false },
    container: { envFrom: [{ configMapRef: { name: 'settings' } }] },
    ...{ progressDeadlineSeconds: DEADLINE / 1000, ...spec },
  });
  for (const [index, [seconds, action]] of steps.entries()) {
    if (outcomes) await seenAtRest(life);
    await sleep(seconds * 1000);
    life.marks.push(Date.now());
    const [verb, word] = action in ACTIONS ? [action] : action.split(' ');
    await ACTIONS[verb](life, word, index + 1);
  }
}

async function viewsOf(exporter, namespace) {
  const text = async (path) => (await exporter.get(path)).text;
  const logs = exporter.output.stderr.trim().split('\n');
  return {
    metrics: (await text('/metrics'))
      .split('\n')
      .filter((line) => line.includes(`namespace="${namespace}"`))
      .join('\n'),
    listPage: await text(`/?namespace=${namespace}`),
    historyPage: await text(`/rollouts?namespace=${namespace}`),
    log: logs.map((line) => JSON.parse(line)).filter((line) => line.namespace === namespace),
  };
}
