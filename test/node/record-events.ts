// Records test/fixtures/events on a real kubelet: `npx tsx test/node/record-events.ts [CASE…]`. It needs what
// `npm run test:node` needs.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { dumpOf, dumpText } from '../e2e/harness/dump.ts';
import { mustRun, ROOT } from '../e2e/harness/programs.ts';
import { createNamespace, deploy } from '../e2e/harness/workload.ts';
import { scratchFolder } from '../support/scratch.ts';
import { BUSYBOX } from './disk.ts';
import { CASES } from './event-cases.ts';
import { startCluster } from './machine.ts';

const FOLDER = join(ROOT, 'test/fixtures/events');
/** With more, the emulated kubelet falls minutes behind. */
const AT_ONCE = 3;
const PATIENCE = 12 * 60_000;
/** A recording waits for this deadline, unless pods are evicted: the controller takes each new pod for progress. */
const DEADLINE_SECONDS = 60;

const template = (version, { pod, container } = {}) => ({
  metadata: { labels: { app: 'web', version } },
  spec: {
    terminationGracePeriodSeconds: 1,
    containers: [{ name: 'app', image: BUSYBOX, ...container }],
    nodeName: null,
    ...pod,
  },
});

async function dumpWhen(cluster, namespace, isRipe) {
  for (const end = Date.now() + PATIENCE; ; await sleep(3000)) {
    const dump = await dumpOf(cluster, namespace);
    const ofKind = (kind) => dump.items.filter((item) => item.kind === kind);
    if (isRipe(ofKind('Deployment')[0].status, ofKind('Pod'), ofKind('Event'))) return dump;
    if (Date.now() > end) throw new Error(`Its Events: ${ofKind('Event').map(({ message }) => message)}`);
  }
}

async function record(cluster, name) {
  const { prepare, first, meanwhile, awaits, restarts = 0, evictions = 0 } = CASES[name];
  const done = new AbortController();
  try {
    await createNamespace(cluster, name);
    await prepare?.(cluster, name);
    const spec = { replicas: 1, template: template('1', first), settle: false };
    const workload = await deploy(cluster, `${name}/web`, spec);
    const serving = () => dumpWhen(cluster, name, (status) => status.availableReplicas === 1);
    if (!first) await serving();
    await meanwhile?.(cluster, workload, done.signal);
    await serving();

    await workload.patch({ template: template('2', CASES[name]), progressDeadlineSeconds: DEADLINE_SECONDS });
    const dump = await dumpWhen(
      cluster,
      name,
      (status, pods, events) =>
        (evictions > 0 || status.conditions.some(({ reason }) => reason === 'ProgressDeadlineExceeded')) &&
        events.some(({ message }) => awaits.test(message)) &&
        // A probe's Event can come before the status that says that the container runs.
        (!events.some(({ reason }) => reason === 'Unhealthy') ||
          pods.every((pod) => pod.status.phase !== 'Pending')) &&
        pods.some((pod) => (pod.status.containerStatuses?.[0].restartCount ?? 0) >= restarts) &&
        pods.filter((pod) => pod.status.reason === 'Evicted').length >= evictions,
    );
    writeFileSync(join(FOLDER, `${name}.json`), dumpText(dump));
    console.log(`${name}: recorded`);
  } catch (error) {
    console.error(`${name}: not recorded. ${error.message}`);
    process.exitCode = 1;
  }
  done.abort();
  await cluster.api('DELETE', `/api/v1/namespaces/${name}`);
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CASES);
const started = [];
const own = async (starting) => started.at(started.push(await starting) - 1);
try {
  const store = scratchFolder();
  await own({ stop: store.remove });
  const flags = [`--root=${store.path}/store`, `--runroot=${store.path}/run`, '--storage-driver=vfs'];
  const cluster = await startCluster(own, {
    buildah: async (...args) => (await mustRun('buildah', [...flags, ...args])).trim(),
    moreControllers: ['persistentvolume-binder', 'persistentvolume-attach-detach'],
  });
  console.log('The node is ready.');
  mkdirSync(FOLDER, { recursive: true });

  const waiting = names.filter((name) => !CASES[name].isLast);
  const takeTurns = async () => {
    while (waiting.length > 0) await record(cluster, waiting.shift());
  };
  await Promise.all(Array.from({ length: AT_ONCE }, takeTurns));
  for (const name of names.filter((name) => CASES[name].isLast)) await record(cluster, name);
} finally {
  for (const thing of started.reverse()) await thing.stop();
}
