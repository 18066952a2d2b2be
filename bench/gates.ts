// Puts three deploy gates through the same releases on a real control plane, and prints how each ended.
// Run with: npm run build && npx tsx bench/gates.ts [kubectl] [helm] [helm-legacy] [census]
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startControlPlane } from '../test/e2e/harness/control-plane.ts';
import { startProgram } from '../test/e2e/harness/exporter.ts';
import { startKubelet } from '../test/e2e/harness/kubelet.ts';
import { run } from '../test/e2e/harness/programs.ts';
import {
  addNode,
  chartOf,
  endPod,
  failPods,
  image,
  job,
  manifest,
  yamlOf,
} from '../test/e2e/harness/releases.ts';
import { createNamespace } from '../test/e2e/harness/workload.ts';
import { until } from '../test/support/until.ts';

const TIMEOUT = '--timeout=60s';

/** A release is `{ kind, tag, mode }`, in which `mode` is the value of a variable. */
function objectOf({ kind, tag, mode = 'old' }) {
  const object = kind === 'Job' ? job('web', tag) : manifest('web', tag, { kind });
  if (kind === 'Deployment') object.spec.progressDeadlineSeconds = 40;
  object.spec.template.spec.containers[0].env = [{ name: 'MODE', value: mode }];
  return object;
}

const cluster = await startControlPlane({ moreControllers: ['statefulset', 'daemonset', 'job'] });
const kubelet = startKubelet(cluster);
for (const node of ['a', 'b', 'c']) await addNode(cluster, node);
const env = { ...process.env, KUBECACHEDIR: join(cluster.folder.path, 'cache') };
const inNamespace = (namespace) => [`--kubeconfig=${cluster.admin}`, `--namespace=${namespace}`];
const kubectl = (namespace, args, input?) =>
  run('kubectl', [...inNamespace(namespace), ...args], { env, input });
const helm = (namespace, release, ...more) =>
  run(
    'helm',
    [
      ...inNamespace(namespace),
      'upgrade',
      '-i',
      'web',
      chartOf(cluster, namespace, objectOf(release)),
      ...more,
    ],
    { env },
  );
const apply = (namespace, release) => kubectl(namespace, ['apply', '-f-'], yamlOf(objectOf(release)));
const status = (namespace, kind, ...more) =>
  kubectl(namespace, ['rollout', 'status', `${kind}/web`, TIMEOUT, ...more]);
const pathOf = (namespace, kind) =>
  `/apis/${kind === 'Job' ? 'batch' : 'apps'}/v1/namespaces/${namespace}/${kind.toLowerCase()}s/web`;

async function withKubectl(namespace, { kind, tag, mode = 'old' }) {
  const waitFor = (what) => kubectl(namespace, ['wait', `${kind}/web`, `--for=${what}`, TIMEOUT]);
  if (kind === 'Job')
    return Promise.race([
      waitFor('condition=Complete'),
      waitFor('condition=Failed').then((result) => ({ ...result, code: 1 })),
    ]);
  await waitFor(`jsonpath={.spec.template.spec.containers[0].image}=${image('web', tag)}`);
  await waitFor(`jsonpath={.spec.template.spec.containers[0].env[0].value}=${mode}`);
  await until(
    'the controller',
    async () => (await cluster.api('GET', pathOf(namespace, kind))).status.observedGeneration > 1,
  );
  return status(namespace, kind, '--revision=2');
}
const helmWith = (strategy) => ({
  apply: helm,
  wait: (namespace, release) => helm(namespace, release, `--wait=${strategy}`, '--wait-for-jobs', TIMEOUT),
  applies: true,
});

/** Each at its best: kubectl first waits for what changed and is told the revision, and Helm tries both of its ways. */
const GATES = {
  kubectl: { apply, wait: withKubectl },
  helm: helmWith('watcher'),
  'helm-legacy': helmWith('legacy'),
  census: {
    apply,
    wait(namespace, release) {
      const flags = ['--wait', '-f-', '--until=rolled-out', TIMEOUT];
      const { finished, output } = startProgram(['check', ...inNamespace(namespace), ...flags], {
        input: yamlOf(objectOf(release)),
      });
      // On a busy machine, many copies of Node can take longer to start than a case lasts.
      return Object.assign(finished, { watching: until('its first line', () => output.stderr) });
    },
  },
};

const scale = (namespace, count) => kubectl(namespace, ['scale', 'deploy/web', `--replicas=${count}`]);
const crash = (namespace, { tag }) => failPods(cluster, namespace, tag, 'crash_loop');
/** `before` runs between the release and the gate, and `during` five seconds after the gate has something to see. */
const CASES = {
  good: { tag: 'v2' },
  'crash-loop': { tag: 'bad', during: crash },
  undone: { tag: 'bad', during: (namespace) => kubectl(namespace, ['rollout', 'undo', 'deploy/web']) },
  replaced: {
    tag: 'bad',
    during: (namespace) => kubectl(namespace, ['set', 'image', 'deploy/web', `web=${image('web', 'v3')}`]),
  },
  'scaled-to-zero': { tag: 'bad', during: (namespace) => scale(namespace, 0) },
  'ready-then-crash': { tag: 'v2', during: crash },
  'synced-late': { tag: 'v2', late: true, during: apply },
  'setting-synced-late': { tag: 'v1', mode: 'new', late: true, during: apply },
  'scale-up-pending': {
    tag: 'v2',
    async before(namespace) {
      await status(namespace, 'Deployment');
      kubelet.held.add(`${namespace}/web`);
      await scale(namespace, 3);
    },
  },
  'statefulset-crash-loop': { kind: 'StatefulSet', tag: 'bad', during: crash },
  'daemonset-crash-loop': { kind: 'DaemonSet', tag: 'bad', during: crash },
  'job-fails': { kind: 'Job', tag: 'v2', during: (namespace) => endPod(cluster, namespace, 'web', 'Failed') },
};

async function attempt(tool, [name, { late, before, during, kind = 'Deployment', ...changes }]) {
  const [gate, release, isJob] = [GATES[tool], { kind, ...changes }, kind === 'Job'];
  // Helm waits only for what it applies itself.
  if (gate.applies && (late || before)) return `${name}: does not apply`;
  const namespace = `${tool}-${name}`;
  await createNamespace(cluster, namespace);
  if (!isJob) await gate.apply(namespace, { kind, tag: 'v1' }).then(() => status(namespace, kind));
  if (!late && !gate.applies) await gate.apply(namespace, release);
  await before?.(namespace);
  const started = performance.now();
  const waiting = gate.wait(namespace, release);
  const ending = waiting.then((result) => ({ ...result, took: performance.now() - started }));
  const generation = () =>
    cluster.api('GET', pathOf(namespace, kind)).then(
      ({ metadata }) => metadata.generation,
      () => 0,
    );
  await until('the release', async () => late || (await generation()) > (isJob ? 0 : 1));
  await waiting.watching;
  await sleep(5000);
  await during?.(namespace, release);
  const { code, stdout, stderr, took } = await ending;
  return `${name}: exit ${code} after ${Math.round(took / 1000)} s: ${(stderr || stdout).trim().split('\n').at(-1)}`;
}

try {
  for (const tool of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(GATES)) {
    const results = await Promise.all(Object.entries(CASES).map((entry) => attempt(tool, entry)));
    console.log([tool, ...results].join('\n  '));
  }
} finally {
  await kubelet.stop();
  await cluster.stop();
}
