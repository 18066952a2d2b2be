// The chart and the Kustomize files, installed on the real API server and run as installed.
import { join, relative } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { helm, install } from './harness/helm.ts';
import { createRestrictedNamespace, podOf, runPod, tokenOf } from './harness/installed-pod.ts';
import { ROOT } from './harness/programs.ts';
import { requestAs, rightsOf } from './harness/rights.ts';
import { useCluster } from './harness/use-cluster.ts';
import { deploy } from './harness/workload.ts';

const cluster = useCluster();
const FLEET = ['data', 'payments', 'search', 'shop'];
const MANIFESTS = join(ROOT, 'manifests');
let everyonesRights;

/** Applies a user's overlay, whose resources and components are folders of manifests/. */
function applyOverlay(name, { resources, components = [], ...rest }) {
  const folder = join(cluster.folder.path, name);
  const from = (path) => relative(folder, join(MANIFESTS, path));
  const overlay = { resources: resources.map(from), components: components.map(from), ...rest };
  cluster.folder.write(`${name}/kustomization.yaml`, overlay);
  return cluster.kubectl(['apply', '-k', folder]);
}

beforeAll(async () => {
  for (const name of [...FLEET, 'monitoring', 'platform']) await createRestrictedNamespace(cluster, name);
  // No pods, since the restricted level would refuse these.
  for (const name of FLEET) await deploy(cluster, `${name}/app`, { replicas: 0, labels: { team: name } });
  everyonesRights = await rightsOf(cluster, (await cluster.account('nobody')).token, 'default');

  // The operator's kinds, without its schemas: the API server checks only their metadata.
  for (const kind of ['ServiceMonitor', 'PrometheusRule']) {
    const plural = `${kind.toLowerCase()}s`;
    const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
    await cluster.api('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
      metadata: { name: `${plural}.monitoring.coreos.com` },
      spec: {
        group: 'monitoring.coreos.com',
        scope: 'Namespaced',
        names: { kind, plural },
        versions: [{ name: 'v1', served: true, storage: true, schema }],
      },
    });
  }
  await cluster.kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
});

// They pile up in one cluster, so each also shows that it can live beside the ones before it.
describe.each([
  { how: 'the chart', release: 'monitoring/rollout-census', scopes: ['*'], values: {} },
  {
    how: 'the chart with namespaces, beside the first release',
    release: 'monitoring/east',
    scopes: ['payments', 'shop'],
    values: { namespaces: ['payments', 'shop'] },
  },
  {
    how: 'the chart with namespaces and pods, under the same name elsewhere',
    more: ['pods'],
    release: 'platform/east',
    scopes: ['data', 'shop'],
    values: { namespaces: ['data', 'shop'], pods: { enabled: true } },
  },
  {
    how: 'kubectl apply -k manifests',
    release: 'rollout-census/rollout-census',
    scopes: ['*'],
    apply: () => cluster.kubectl(['apply', '-k', MANIFESTS]),
  },
  {
    how: 'an overlay for one namespace and the operator',
    release: 'shop/rollout-census',
    scopes: ['shop'],
    apply: () =>
      applyOverlay('own', {
        namespace: 'shop',
        resources: ['base'],
        components: ['components/single-namespace', 'components/prometheus-operator'],
      }),
  },
  {
    how: 'an overlay with pods in one namespace',
    more: ['pods'],
    release: 'data/rollout-census',
    scopes: ['data'],
    apply: () =>
      applyOverlay('own-pods', {
        namespace: 'data',
        resources: ['base'],
        components: ['components/single-namespace', 'components/pods'],
      }),
  },
  {
    how: 'an overlay with pods in the whole cluster',
    more: ['pods'],
    release: 'payments/rollout-census',
    scopes: ['*'],
    apply: () =>
      applyOverlay('pods', {
        namespace: 'payments',
        namePrefix: 'all-',
        resources: ['base'],
        components: ['components/pods'],
      }),
  },
  {
    how: 'the chart with pods and events',
    more: ['pods', 'events'],
    release: 'platform/west',
    scopes: ['*'],
    values: { pods: { enabled: true }, events: { enabled: true } },
  },
  {
    how: 'an overlay with pods and events in one namespace',
    more: ['pods', 'events'],
    release: 'search/rollout-census',
    scopes: ['search'],
    apply: () =>
      applyOverlay('own-events', {
        namespace: 'search',
        resources: ['base'],
        components: ['components/single-namespace', 'components/pods', 'components/events'],
      }),
  },
])('$how', ({ release, scopes, more = [], values, apply = () => install(cluster, release, values) }) => {
  const reads = (namespace) => scopes.includes('*') || scopes.includes(namespace);
  let pod, token;
  beforeAll(async () => {
    await apply();
    pod = await podOf(cluster, release);
    token = await tokenOf(cluster, pod);
  });

  test('runs in a namespace that enforces the restricted level', async () => {
    const spec = structuredClone(pod.spec);
    delete spec.containers[0].securityContext;
    const path = `/api/v1/namespaces/${pod.metadata.namespace}/pods?dryRun=All`;
    await expect(cluster.api('POST', path, { metadata: { name: 'lax' }, spec })).rejects.toThrow(
      /violates PodSecurity \\"restricted/,
    );
  });

  test("completes a census with the pod's arguments and token, and passes its probes", async () => {
    const exporter = await runPod(cluster, pod);
    const census = await exporter.census();
    expect(census).toMatchObject({ complete: true, scopes: scopes.map((scope) => ({ scope, up: true })) });
    const teams = (await exporter.samples('deployment_info', { deployment: 'app' })).map(
      ({ labels }) => labels.label_team,
    );
    expect(teams.sort()).toEqual(FLEET.filter(reads));
    const [{ livenessProbe, readinessProbe }] = pod.spec.containers;
    for (const { httpGet } of [livenessProbe, readinessProbe]) {
      expect(httpGet.scheme).toBe('HTTP');
      expect((await exporter.get(httpGet.path)).status).toBe(200);
    }
    await exporter.stop();
  });

  test('has an account that can list the two kinds where it reads, Pods and Events with their flags, and nothing else', async () => {
    const { args } = pod.spec.containers[0];
    expect(['pods', 'events'].filter((kind) => args.includes(`--${kind}`))).toEqual(more);
    const lists = ['list apps/deployments', 'list apps/replicasets', ...more.map((kind) => `list /${kind}`)];
    for (const { metadata } of (await cluster.api('GET', '/api/v1/namespaces')).items) {
      expect(await rightsOf(cluster, token, metadata.name), metadata.name).toEqual(
        [...everyonesRights, ...(reads(metadata.name) ? lists : [])].sort(),
      );
    }
    const status = async (method, path) => (await requestAs(cluster, token, method, path)).status;
    expect(await status('GET', '/apis/apps/v1/deployments')).toBe(scopes.includes('*') ? 200 : 403);
    expect(await status('GET', '/apis/apps/v1/namespaces/shop/deployments/app')).toBe(403);
    expect(await status('DELETE', '/apis/apps/v1/namespaces/shop/deployments/app')).toBe(403);
    expect(await status('GET', `/api/v1/namespaces/${pod.metadata.namespace}/secrets`)).toBe(403);
  });
});

test('each Service selects the pod of its own release', async () => {
  const { items } = await cluster.api('GET', '/api/v1/namespaces/monitoring/services');
  expect(items).toHaveLength(2);
  for (const { spec } of items) {
    const selector = Object.entries(spec.selector).map((pair) => pair.join('='));
    const pods = await cluster.api('GET', `/api/v1/namespaces/monitoring/pods?labelSelector=${selector}`);
    expect(pods.items).toHaveLength(1);
  }
});

test('narrowing a release to namespaces takes its ClusterRole away', async () => {
  await install(cluster, 'platform/narrowed');
  const account = 'narrowed-rollout-census';
  const token = (await cluster.kubectl(['-n', 'platform', 'create', 'token', account])).trim();
  const status = async (path) => (await requestAs(cluster, token, 'GET', `/apis/apps/v1/${path}`)).status;
  await expect.poll(() => status('deployments')).toBe(200);
  await install(cluster, 'platform/narrowed', { namespaces: ['data'] });
  await expect.poll(() => status('deployments')).toBe(403);
  expect(await status('namespaces/data/deployments')).toBe(200);
});

test('the API server accepts every option at once, and uninstalling leaves nothing', async () => {
  const scheduling = {
    nodeSelector: { 'kubernetes.io/os': 'linux' },
    tolerations: [{ key: 'monitoring', operator: 'Exists' }],
    affinity: {
      podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: 'zone' }] },
    },
    topologySpreadConstraints: [{ maxSkew: 1, topologyKey: 'zone', whenUnsatisfiable: 'ScheduleAnyway' }],
    priorityClassName: 'system-cluster-critical',
    imagePullSecrets: [{ name: 'pull' }],
  };
  await install(cluster, 'platform/full', {
    ...scheduling,
    pods: { enabled: true },
    muteNamespaces: ['preview-*'],
    ingress: { enabled: true, host: 'census.example.com', className: 'nginx', tlsSecret: 'tls' },
    service: { annotations: { 'example.com/internal': 'true' } },
    replicas: 2,
    selector: 'team in (data, shop)',
    extraArgs: ['--stall-after=20m'],
    extraEnv: [{ name: 'TZ', value: 'UTC' }],
    podLabels: { tier: 'monitoring' },
    podAnnotations: { 'example.com/owner': 'platform' },
    serviceMonitor: { enabled: true },
    prometheusRule: { enabled: true },
    dashboard: { enabled: true, namespace: 'monitoring', annotations: { grafana_folder: 'Kubernetes' } },
    networkPolicy: { enabled: true, from: [{ podSelector: {} }], egress: [{ ports: [{ port: 6443 }] }] },
    podDisruptionBudget: { enabled: true },
  });
  const pod = await podOf(cluster, 'platform/full');
  expect(pod).toMatchObject({
    metadata: { labels: { tier: 'monitoring' }, annotations: { 'example.com/owner': 'platform' } },
    spec: { ...scheduling, tolerations: expect.arrayContaining(scheduling.tolerations) },
  });
  const { deployments } = await (await runPod(cluster, pod)).census();
  expect(deployments.map(({ namespace }) => namespace)).toEqual(['data', 'shop']);

  const kinds =
    'deploy,svc,sa,clusterrole,clusterrolebinding,servicemonitor,prometheusrule,cm,netpol,pdb,ing';
  const objects = async () =>
    JSON.parse(
      await cluster.kubectl(['get', kinds, '-A', '-l', 'app.kubernetes.io/instance=full', '-o', 'json']),
    ).items;
  expect(await objects()).toHaveLength(kinds.split(',').length);
  await helm(cluster, ['uninstall', 'full', '--namespace=platform']);
  await expect.poll(objects).toEqual([]);
});
