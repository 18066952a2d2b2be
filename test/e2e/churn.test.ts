// Cheap reading must not change the answer: protobuf against JSON, and steady refreshes against a full census.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { beforeAll, expect, test, vi } from 'vitest';
import { until } from '../support/until.ts';
import { check, startExporter } from './harness/exporter.ts';
import { startRelay } from './harness/relay.ts';
import { useCluster } from './harness/use-cluster.ts';
import { createNamespace, deploy } from './harness/workload.ts';

const cluster = useCluster();
const SELECTOR = {
  matchExpressions: [
    { key: 'app', operator: 'In', values: ['app-3', 'other'] },
    { key: 'absent', operator: 'DoesNotExist' },
  ],
};
const VARIETY = [
  { strategy: { type: 'Recreate' } },
  { strategy: { rollingUpdate: { maxSurge: '30%', maxUnavailable: '50%' } }, revisionHistoryLimit: 0 },
  {
    sidecars: [{ name: 'proxy', image: 'envoy:1.31', env: [{ name: 'MODE', value: 'é' }] }],
    annotations: { 'meta.helm.sh/release-name': 'shop' },
  },
  { selector: SELECTOR },
  { revisionHistoryLimit: 1 },
];
const workloads = [];
const create = (index) => deploy(cluster, `team-${index % 3}/app-${index}`, VARIETY[index]);

beforeAll(async () => {
  // Another controller's sets take the list past two pages, below which it is always read whole.
  await createNamespace(cluster, 'ballast');
  const { metadata } = await cluster.api('POST', '/api/v1/namespaces/ballast/configmaps', {
    metadata: { name: 'owner' },
  });
  const ownerReferences = [
    { apiVersion: 'v1', kind: 'ConfigMap', name: 'owner', uid: metadata.uid, controller: true },
  ];
  await Promise.all(
    Array.from({ length: 1050 }, (_, index) =>
      createSet('ballast', `set-${index}`, `set-${index}`, { ownerReferences }),
    ),
  );
  workloads.push(...(await Promise.all(Array.from({ length: 12 }, (_, index) => create(index)))));
});

function createSet(namespace, name, app, metadata = {}) {
  const template = {
    metadata: { labels: { app } },
    spec: { containers: [{ name: 'main', image: 'manual' }] },
  };
  return cluster.api('POST', `/apis/apps/v1/namespaces/${namespace}/replicasets`, {
    metadata: { name, labels: { app }, ...metadata },
    spec: { replicas: 0, selector: { matchLabels: { app } }, template },
  });
}

const ACTIONS = {
  release: (workload, step) => workload.release(`2.${step}`),
  'bad release': (workload, step) => workload.release(`bad.${step}`),
  undo: (workload) => workload.undo().catch(() => 'it is paused, or has no history'),
  scale: (workload, step) => workload.scale(step % 5),
  pause: (workload, step) => workload.patch({ paused: step % 2 === 0 }),
  'lose a pod': (workload) =>
    cluster.kubectl([
      '-n',
      workload.namespace,
      'delete',
      'pods',
      '-l',
      `app=${workload.name}`,
      '--wait=false',
    ]),
  async replace(workload) {
    await workload.remove();
    await until('its sets to go', async () => (await workload.sets()).length === 0);
    await create(workloads.indexOf(workload));
  },
};
/** These change no Deployment, so only a sweep sees them. */
const BY_HAND = {
  'add sets by hand': ({ namespace, name }, step) =>
    Promise.all([1, 2, 3].map((index) => createSet(namespace, `manual-${step}-${index}`, name))),
  async 'delete an old set'(workload) {
    const set = (await workload.sets()).find(({ spec }) => spec.replicas === 0);
    if (set)
      await cluster.kubectl([
        '-n',
        workload.namespace,
        'delete',
        'rs',
        set.metadata.name,
        '--ignore-not-found',
      ]);
  },
};

const censusVia = async ({ kubeconfig }) =>
  JSON.parse((await check(['--kubeconfig', kubeconfig, '-o', 'json'])).stdout).deployments;

/** The cluster's times are to the second, and a watcher may date a change by the list that showed it. */
const SLACK = 2000;
const unknownOrEqual = (fresh, steady) => fresh === null || isDeepStrictEqual(fresh, steady);
const onlyIf = (fresh, steady) => !fresh || steady;
const unknownOrNoEarlier = (fresh, steady) =>
  fresh === null || Date.parse(fresh) >= Date.parse(steady) - SLACK;

/** A fresh process may know less of these than one that has watched, and may be later. It never contradicts. */
const REMEMBERED = {
  rolloutStart: unknownOrNoEarlier,
  lastProgress: unknownOrNoEarlier,
  stallDeadline: unknownOrNoEarlier,
  since: (fresh, steady) =>
    Object.keys(steady).every(
      (tag) => !fresh[tag] === !steady[tag] && unknownOrNoEarlier(fresh[tag], steady[tag]),
    ),
  lostPods: onlyIf,
  recovering: onlyIf,
  suspect: unknownOrEqual,
  rollbackTo: unknownOrEqual,
  changes: unknownOrEqual,
  // A write in the second in which the revision before began names no writer, and only a watcher may know that start.
  writtenBy: (fresh, steady) => steady === null || unknownOrEqual(fresh, steady),
};
/** A process that knows less of these says so in its sentences. */
const TOLD = ['lostPods', 'recovering', 'suspect', 'rollbackTo', 'changes'];

/** Sentences count ages up to the moment of reading. */
const ageless = (rows) => JSON.parse(JSON.stringify(rows).replaceAll(/ (\d+(ms|[hms]))+\b/g, ' AGE'));

/** Gives the fresh row with all that it may lack filled in, so that whatever still differs is a fault. */
function filledIn(fresh, steady) {
  const allowed = Object.keys(REMEMBERED).filter((field) => REMEMBERED[field](fresh[field], steady[field]));
  if (TOLD.some((field) => !isDeepStrictEqual(fresh[field], steady[field])))
    allowed.push('summary', 'noWayBack');
  return { ...fresh, ...Object.fromEntries(allowed.map((field) => [field, steady[field]])) };
}

let serial = 0;

/** After each round of random actions, the exporter's rows must come to equal a full census's. */
async function churn(exporter, actions, rounds) {
  const step = fc.tuple(fc.nat(workloads.length - 1), fc.constantFrom(...Object.keys(actions)), fc.nat(300));
  for (const round of fc.sample(fc.array(step, { minLength: 15, maxLength: 15 }), {
    seed: 5,
    numRuns: rounds,
  })) {
    for (const [index, action, pause] of round) {
      await actions[action](workloads[index], serial++);
      await sleep(pause);
    }
    await vi.waitFor(
      async () => {
        const [{ deployments }, full] = await Promise.all([exporter.census(), censusVia(cluster.reader)]);
        const steady = ageless(deployments);
        expect(full).toHaveLength(workloads.length);
        expect(steady).toEqual(ageless(full).map((row, index) => filledIn(row, steady[index])));
      },
      { timeout: 30_000 },
    );
  }
}

test("under random churn, steady refreshes give a full census's rows once it settles", async () => {
  const relay = await cluster.own(startRelay(cluster));
  const exporter = await cluster.own(
    startExporter(['--kubeconfig', relay.kubeconfig, '--sweep-interval=24h']),
  );
  await churn(exporter, ACTIONS, 4);
  const lists = relay.seen.filter(({ url }) => /replicasets\?(?!.*(?:continue|fieldSelector))/.test(url));
  expect(lists.filter(({ url }) => url.includes('/namespaces/')).length).toBeGreaterThan(lists.length / 2);
  expect(lists.filter(({ url, status }) => url.includes('NotOlderThan') && status === 200)).not.toEqual([]);
  expect(await exporter.metric('up')).toBe(1);
  await exporter.stop();
});

test('a sweep finds the sets that were added or deleted by hand', async () => {
  const exporter = await cluster.own(
    startExporter(['--kubeconfig', cluster.reader.kubeconfig, '--sweep-interval=2s']),
  );
  await churn(exporter, BY_HAND, 1);
  await exporter.stop();
});

test('protobuf and JSON give equal censuses', async () => {
  const asProtobuf = await cluster.own(startRelay(cluster));
  const asJson = await cluster.own(
    startRelay(cluster, ({ headers }) => (headers.accept = 'application/json')),
  );
  await workloads[2].patch({ paused: false });
  await workloads[2].quota({ pods: 0 });
  await workloads[2].scale(9);
  await workloads[2].until(({ conditions }) => conditions.some(({ type }) => type === 'ReplicaFailure'));
  await cluster.kill('kube-controller-manager');

  const [viaProtobuf, viaJson] = (await Promise.all([asProtobuf, asJson].map(censusVia))).map(ageless);
  expect(viaProtobuf).toEqual(viaJson);
  expect(viaProtobuf.flatMap(({ tags }) => tags)).toEqual(
    expect.arrayContaining(['blocked', 'quiet', 'recreate', 'stale']),
  );
  // The closer look reads templates as JSON.
  const ofCensus = ({ url }) => !url.includes('Selector=');
  expect(
    [asProtobuf, asJson].map(({ seen }) => [...new Set(seen.filter(ofCensus).map(({ type }) => type))]),
  ).toEqual([['application/vnd.kubernetes.protobuf'], ['application/json']]);
});
