// Records the demo from a real controller: a small company's cluster on a bad night.
import { writeFileSync } from 'node:fs';
import { dumpText, newestTime, STATUS, storyClock, warning } from '../demo/dump.ts';
import { startControlPlane } from '../test/e2e/harness/control-plane.ts';
import { isReady, startKubelet } from '../test/e2e/harness/kubelet.ts';
import { deploy } from '../test/e2e/harness/workload.ts';

const TEAMS = { shop: 'retail', payments: 'payments', data: 'data', 'kube-system': 'platform' };
const RECREATE = { strategy: { type: 'Recreate' } };
const QUARTERS = { strategy: { rollingUpdate: { maxSurge: '25%', maxUnavailable: '25%' } } };
const HELM = { helm: true };
const [MINUTE, HOUR] = [60, 3600];
/** The deadline that is waited out. The dump gives the usual ten minutes, and the story makes up the rest. */
const SHORT = 30;
/** What each Deployment's unready pods report. */
const TROUBLE = {
  checkout: STATUS.crashing('OOMKilled', 137, 7),
  mailer: STATUS.crashing('Error', 78, 7),
  ledger: STATUS.crashing('Error', 1, 7),
  'fraud-score': STATUS.unschedulable,
  storefront: STATUS.creating,
  uploads: STATUS.creating,
  reviews: STATUS.crashing('Error', 2, 7),
};
/** How many pods each loses when their database goes away. */
const STRUCK = { orders: 4, accounts: 3, refunds: 2 };
const PROBE_FAILS = ['Unhealthy', 'Readiness probe failed: HTTP probe failed with statuscode: 503'];
/** The reason and message of an Event about each of a Deployment's unready pods. */
const WARNINGS = {
  uploads: ['FailedMount', 'MountVolume.SetUp failed for volume "pv-photos" : mount failed: exit status 32'],
  ...Object.fromEntries(Object.keys(STRUCK).map((name) => [name, PROBE_FAILS])),
};
const WITH_A_CLAIM = {
  metadata: { labels: { app: 'uploads' } },
  spec: {
    containers: [{ name: 'uploads', image: 'registry.example/shop/uploads:3.0.1' }],
    volumes: [{ name: 'photos', persistentVolumeClaim: { claimName: 'photos' } }],
    terminationGracePeriodSeconds: 0,
  },
};

// Namespace and name, version, replicas, and anything else.
const FLEET = [
  ['shop/checkout', '1.4.1', 4, HELM],
  ['shop/storefront', '8.11.0', 10, { progressDeadlineSeconds: HOUR }],
  ['shop/search', '2.7.1', 8],
  ['shop/catalog', '4.2.0', 8, QUARTERS],
  ['shop/recommender', '5.0.2', 3],
  ['shop/wishlist', '0.4.0', 2],
  ['shop/legacy-worker', '0.9.7', 2],
  ['shop/cart', '2.2.0', 4, HELM],
  ['shop/thumbnails', '1.0.8', 3, QUARTERS],
  ['shop/admin', '6.0.0', 1, RECREATE],
  [
    'shop/mailer',
    '1.2.0',
    2,
    { container: { envFrom: [{ configMapRef: { name: 'smtp' } }] }, progressDeadlineSeconds: SHORT },
  ],
  ['shop/orders', '9.1.0', 4],
  ['shop/accounts', '2.6.3', 3],
  ['shop/reviews', '1.7.0', 2],
  ['shop/uploads', '3.0.1', 2, { template: WITH_A_CLAIM, progressDeadlineSeconds: SHORT }],
  ['payments/refunds', '4.0.2', 4],
  ['payments/ledger', '3.1.0', 2, RECREATE],
  ['payments/fraud-score', '0.19.4', 6, QUARTERS],
  ['payments/gateway', '11.3.0', 6, HELM],
  ['payments/invoices', '2.0.3', 3],
  ['data/ingest', '7.4.0', 4],
  ['data/backfill', '0.3.0', 0],
  ['data/warehouse-api', '3.3.3', 2],
  ['kube-system/coredns', '1.12.1', 2, QUARTERS],
  ['kube-system/metrics-server', '0.8.0', 1, QUARTERS],
  ['kube-system/ingress', '1.13.2', 3, HELM],
];

const cluster = await startControlPlane();
cluster.kubelet = startKubelet(cluster);
const { pass, stretch } = storyClock();

async function create([fullName, version, replicas, { helm, ...more } = {}]) {
  const [namespace, name] = fullName.split('/');
  const labels = { team: TEAMS[namespace], ...(helm && { 'app.kubernetes.io/managed-by': 'Helm' }) };
  const annotations = helm && {
    'meta.helm.sh/release-name': name,
    'meta.helm.sh/release-namespace': namespace,
  };
  return [name, await deploy(cluster, fullName, { version, replicas, labels, annotations, ...more })];
}

/** Starts a release of which only `ready` pods get ready. */
async function begin(workload, version, { ready = 0, container = {}, why, ...spec } = {}) {
  const { name } = workload;
  const containers = [{ name, image: `registry.example/shop/${name}:${version}`, ...container }];
  workload.hold();
  const isHelm = (await workload.get()).metadata.annotations['meta.helm.sh/release-name'];
  const metadata = why && { annotations: { 'kubernetes.io/change-cause': why } };
  await workload.patch(
    { ...spec, template: { spec: { containers } } },
    isHelm ? 'helm' : 'kubectl-client-side-apply',
    metadata,
  );
  for (let pod = 0; pod < ready; pod++) await workload.startPod(version);
  await workload.until((status) => status.updatedReplicas > ready);
}
async function release(workload, version, seconds, more?) {
  await begin(workload, version, more);
  await pass(seconds);
  workload.unhold();
  await workload.settled();
}
const restart = ({ namespace, name }) =>
  cluster.kubectl(['-n', namespace, 'rollout', 'restart', `deploy/${name}`]);
const memory = (limit) => ({ resources: { limits: { memory: limit } } });
const says = (reason) => (status) => status.conditions.some((condition) => condition.reason === reason);

async function theDayBefore(it) {
  await pass(72 * HOUR);
  await release(it.checkout, '1.4.2', 80, { container: memory('256Mi') });
  await pass(9 * HOUR);
  await release(it.cart, '2.3.1', 45, { why: 'Keep baskets for a week' });
  await pass(HOUR);
  await release(it.cart, '2.3.1', 40, { container: { env: [{ name: 'CACHE_SIZE', value: '2000' }] } });
  await pass(2 * HOUR);
  await begin(it.invoices, '2.0.4');
  await pass(7 * MINUTE);
  await release(it.invoices, '2.0.5', 30);
  await pass(3 * HOUR);
  await release(it.storefront, '8.12.0', 200);
  await pass(HOUR);
  await begin(it.thumbnails, '1.1.0');
  await pass(5 * MINUTE);
  await it.thumbnails.undo();
  await it.thumbnails.until((status) => status.updatedReplicas === 3);
  it.thumbnails.unhold();
  await it.thumbnails.settled();
  await pass(2 * HOUR);
  await release(it.gateway, '11.4.0', 130);
  await pass(20 * MINUTE);
  await release(it['warehouse-api'], '3.4.0', 50, { why: 'Use the new connection pool' });
  await pass(12 * MINUTE);
  for (let pod = 0; pod < 2; pod++) await it['warehouse-api'].failPod('3.4.0');
  await pass(6 * MINUTE);
  await it['warehouse-api'].undo();
  await it['warehouse-api'].settled();
  await pass(30 * MINUTE);
  await restart(it.coredns);
  await it.coredns.settled();
  await cluster.kubectl(['-n', 'shop', 'delete', 'deploy/legacy-worker', '--cascade=orphan']);
  await pass(HOUR);
  await begin(it.search, '2.8.0', { ready: 1 });
  await it.search.patch({ paused: true });
  await pass(25 * MINUTE);
}

async function theNight(it) {
  await release(it.reviews, '1.8.0', 40);
  await pass(3 * MINUTE);
  for (let pod = 0; pod < 2; pod++) await it.reviews.failPod('1.8.0');
  await pass(4 * MINUTE);
  const env = [{ name: 'DB_MODE', value: 'replica' }];
  await begin(it.checkout, '1.4.3', {
    container: memory('64Mi'),
    progressDeadlineSeconds: SHORT,
    why: 'Trim memory limits',
  });
  it.mailer.hold();
  await restart(it.mailer);
  await begin(it.ledger, '3.2.0', { container: { env }, progressDeadlineSeconds: SHORT });
  await begin(it.uploads, '3.0.2');
  await pass(10 * MINUTE - SHORT);
  for (const workload of [it.checkout, it.ledger, it.mailer, it.uploads])
    await workload.until(says('ProgressDeadlineExceeded'));
  await it.catalog.failPod();
  for (let pod = 0; pod < 3; pod++) await it['fraud-score'].failPod();
  await cluster.api('PATCH', '/apis/apps/v1/namespaces/shop/deployments/wishlist', {
    metadata: { finalizers: ['example.com/backup'] },
  });
  await it.wishlist.remove();
  await pass(2 * MINUTE);
  for (const [name, pods] of Object.entries(STRUCK))
    for (let pod = 0; pod < pods; pod++) await it[name].failPod();
  await pass(3 * MINUTE);
  await it.ingest.quota({ pods: 6 });
  await it.ingest.release('7.5.0');
  await it.ingest.until(says('FailedCreate'));
  await begin(it.storefront, '8.13.0', { ready: 3 });
  await pass(100);
  await it.storefront.startPod('8.13.0');
  await it.storefront.until((status) => status.updatedReplicas === 5);
}

async function theLastMoment(it) {
  await it.reviews.undo();
  await it.reviews.settled();
  await cluster.kill('kube-controller-manager');
  await it.recommender.release('5.1.0');
}

async function dump() {
  const text = await cluster.kubectl(['get', 'deploy,rs,pods', '-A', '-o', 'json', '--show-managed-fields']);
  const items = stretch(JSON.parse(text).items);
  const now = newestTime(items);
  const events = [];
  for (const item of items) {
    if (item.spec.progressDeadlineSeconds === SHORT) item.spec.progressDeadlineSeconds = 10 * MINUTE;
    if (item.kind !== 'Pod' || isReady(item)) continue;
    const { app } = item.metadata.labels;
    // A pod that waits for a node has only just replaced one that was lost.
    if (TROUBLE[app] === STATUS.unschedulable)
      item.metadata.creationTimestamp = item.status.conditions[0].lastTransitionTime;
    item.status = (TROUBLE[app] ?? STATUS.running)(item, now);
    if (app in WARNINGS) events.push(warning(item, now, ...WARNINGS[app]));
  }
  return [...items, ...events];
}

try {
  const fleet = Object.fromEntries(await Promise.all(FLEET.map(create)));
  await theDayBefore(fleet);
  await theNight(fleet);
  const reviews = (await dump()).filter(({ metadata }) => metadata.labels?.app === 'reviews');
  await theLastMoment(fleet);
  writeFileSync('demo/before-rollback.json', dumpText(reviews));
  writeFileSync('demo/fleet.json', dumpText(await dump()));
} finally {
  await cluster.kubelet.stop();
  await cluster.stop();
}
