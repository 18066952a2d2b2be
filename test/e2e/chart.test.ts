// What the chart renders and refuses. No cluster is needed.
import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { load, loadAll } from 'js-yaml';
import { expect, onTestFinished, test } from 'vitest';
import { kustomizeFiles } from '../../scripts/manifests/kustomize-files.ts';
import { scratchFolder } from '../support/scratch.ts';
import { CHART, render } from './harness/helm.ts';
import { mustRun, ROOT } from './harness/programs.ts';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const byKind = (objects) => Object.fromEntries(objects.map((object) => [object.kind, object]));
const kindsOf = (objects) => objects.map(({ kind }) => kind).sort();
const SECURED = { existingSecret: 'web', tls: true };
const SECRET_KEY = { name: 'scrape', key: 'key' };

test('helm lint passes', async () => {
  expect(await mustRun('helm', ['lint', '--strict', CHART])).toContain('0 chart(s) failed');
});

test('the Kustomize files are what the chart renders; otherwise run npm run generate:manifests', async () => {
  for (const { path, text } of await kustomizeFiles()) expect(read(path), path).toBe(text);
});

test('by default the chart and the Kustomize base hold the same five objects', async () => {
  const chart = await render();
  const base = loadAll(await mustRun('kustomize', ['build', join(ROOT, 'manifests/base')]));
  expect(kindsOf(chart)).toEqual([
    'ClusterRole',
    'ClusterRoleBinding',
    'Deployment',
    'Service',
    'ServiceAccount',
  ]);
  expect(kindsOf(base)).toEqual(kindsOf(chart));
  expect(byKind(base).Deployment.spec).toEqual(byKind(chart).Deployment.spec);
});

test('an overlay moves the base, and the subject of its binding, to another namespace and image', async () => {
  const folder = scratchFolder();
  onTestFinished(folder.remove);
  folder.write('kustomization.yaml', {
    namespace: 'monitoring',
    resources: [relative(folder.path, join(ROOT, 'manifests/base'))],
    images: [{ name: 'rollout-census', newName: 'registry.example/rollout-census' }],
  });
  const { ClusterRoleBinding, Deployment } = byKind(
    loadAll(await mustRun('kustomize', ['build', folder.path])),
  );
  expect(ClusterRoleBinding.subjects).toMatchObject([{ namespace: 'monitoring' }]);
  expect(Deployment.spec.template.spec.containers[0].image).toMatch(/^registry\.example\/rollout-census:\d/);
});

test('the listen address, probes, Service and ServiceMonitor agree', async () => {
  const { Deployment, Service, ServiceMonitor } = byKind(
    await render({ serviceMonitor: { enabled: true } }, { release: 'east' }),
  );
  const [{ args, ports, livenessProbe, readinessProbe }] = Deployment.spec.template.spec.containers;
  const [{ name, containerPort }] = ports;
  expect(args).toContain(`--web.listen-address=:${containerPort}`);
  expect([livenessProbe.httpGet.port, readinessProbe.httpGet.port]).toEqual([name, name]);
  expect(Service.spec.ports).toMatchObject([{ targetPort: name }]);
  expect(Service.metadata.labels).toMatchObject(ServiceMonitor.spec.selector.matchLabels);
  expect(Service.metadata.labels[ServiceMonitor.spec.jobLabel]).toBe('rollout-census');
  expect(ServiceMonitor.spec.endpoints).toMatchObject([
    { port: Service.spec.ports[0].name, scheme: 'http', honorLabels: true },
  ]);
});

test('the pod gets its token, no Service links and a read-only filesystem', async () => {
  expect(byKind(await render()).Deployment.spec.template.spec).toMatchObject({
    automountServiceAccountToken: true,
    enableServiceLinks: false,
    containers: [{ securityContext: { readOnlyRootFilesystem: true } }],
  });
});

test('the rules and the dashboard pass through Helm unchanged', async () => {
  const { PrometheusRule, ConfigMap } = byKind(
    await render({ prometheusRule: { enabled: true }, dashboard: { enabled: true } }),
  );
  expect(PrometheusRule.spec).toEqual(load(read('manifests/prometheus/rules.yaml')));
  expect(JSON.parse(ConfigMap.data['rollout-census.json'])).toEqual(
    JSON.parse(read('grafana/rollout-census.json')),
  );
  expect(ConfigMap.metadata.labels.grafana_dashboard).toBe('1');
});

const INGRESS = { enabled: true, host: 'census.example.com' };
const argsOf = (objects) => byKind(objects).Deployment.spec.template.spec.containers[0].args;

test('an Ingress leads to the Service, and gives the alerts their links', async () => {
  const objects = await render({
    ingress: { ...INGRESS, tlsSecret: 'tls' },
    muteNamespaces: ['preview-*', 'ci'],
  });
  const { Ingress, Service } = byKind(objects);
  expect(Ingress.spec.rules[0].http.paths[0].backend.service).toEqual({
    name: Service.metadata.name,
    port: { name: Service.spec.ports[0].name },
  });
  expect(argsOf(objects)).toEqual(
    expect.arrayContaining([
      '--web.external-url=https://census.example.com',
      '--mute-namespaces=preview-*,ci',
    ]),
  );
  expect(argsOf(await render({ ingress: INGRESS, externalUrl: 'https://sso.example/census' }))).toContain(
    '--web.external-url=https://sso.example/census',
  );
});

test.each([
  [{}, false],
  [{ ingress: INGRESS }, true],
  [{ ingress: INGRESS, webConfig: { existingSecret: 'web' } }, true],
  [
    {
      ingress: INGRESS,
      webConfig: { existingSecret: 'web' },
      serviceMonitor: { enabled: true, basicAuth: { username: SECRET_KEY, password: SECRET_KEY } },
    },
    false,
  ],
])('with %j, a warning that no password protects the page is %s', async (values, warns) => {
  const args = ['install', 'census', CHART, '--dry-run=client', '--kubeconfig=/dev/null', '--values=-'];
  const notes = await mustRun('helm', args, { input: JSON.stringify(values) });
  expect(notes.includes('WARNING: no password protects the page')).toBe(warns);
});

test('an image can be pinned by digest on a registry with a port', async () => {
  const image = {
    repository: 'registry.example:5000/ops/census',
    tag: 'v1',
    digest: `sha256:${'a'.repeat(64)}`,
  };
  const [container] = byKind(await render({ image })).Deployment.spec.template.spec.containers;
  expect(container.image).toBe(`${image.repository}:v1@${image.digest}`);
});

test('an account and its rights can be brought from outside', async () => {
  const objects = await render({ rbac: { create: false }, serviceAccount: { create: false, name: 'mine' } });
  expect(kindsOf(objects)).toEqual(['Deployment', 'Service']);
  expect(byKind(objects).Deployment.spec.template.spec.serviceAccountName).toBe('mine');
});

test('namespaces that YAML would read as a number or a boolean stay names', async () => {
  const roles = (await render({ namespaces: ['2024', 'true'] })).filter(({ kind }) => kind === 'Role');
  expect(roles.map(({ metadata }) => metadata.namespace)).toEqual(['2024', 'true']);
});

test('the longest release name gives a valid Service name', async () => {
  const { Service } = byKind(await render({}, { release: 'r'.repeat(53) }));
  expect(Service.metadata.name).toMatch(/^r{53}[a-z-]{0,9}[a-z]$/);
});

test.each([
  [{ namespace: 'shop' }, "'namespace' not allowed"],
  [{ serviceMonitor: { enable: true } }, "'enable' not allowed"],
  [{ namespaces: 'shop' }, '/namespaces'],
  [{ namespaces: ['shop,payments'] }, '/namespaces/0'],
  [{ namespaces: ['shop', 'shop'] }, '/namespaces'],
  [{ interval: '30' }, '/interval'],
  [{ interval: '0s' }, '/interval'],
  [{ image: { repository: 'registry.example/census:1.0' } }, '/image/repository'],
  [{ serviceMonitor: { basicAuth: { username: SECRET_KEY } } }, '/serviceMonitor/basicAuth'],
  [{ extraArgs: ['--namespace=shop'] }, 'Use the value namespaces'],
  [{ extraArgs: ['-nshop'] }, 'Use the value namespaces'],
  [{ namespaces: ['shop'], extraArgs: ['-A'] }, 'Use the value namespaces'],
  [{ extraArgs: ['--web.config.file', '/web.yml'] }, 'Use the value webConfig'],
  [{ extraArgs: ['--web.listen-address=:8080'] }, 'need port 10180'],
  [
    { extraEnv: [{ name: 'ROLLOUT_CENSUS_NAMESPACE', value: 'shop' }] },
    'extraEnv has ROLLOUT_CENSUS_NAMESPACE',
  ],
  [{ podLabels: { 'app.kubernetes.io/name': 'other' } }, 'podLabels has app.kubernetes.io/name'],
  [{ serviceAccount: { create: false } }, 'set serviceAccount.name'],
  [{ webConfig: { tls: true } }, 'needs webConfig.existingSecret'],
  [{ webConfig: { existingSecret: 'web', tlsSecret: 'tls' } }, 'webConfig.tls is false'],
  [{ webConfig: SECURED, serviceMonitor: { enabled: true } }, 'needs serviceMonitor.tlsConfig'],
  [{ webConfig: SECURED, serviceMonitor: { enabled: true, scheme: 'http' } }, 'Leave the scheme empty'],
  [{ serviceMonitor: { enabled: true, tlsConfig: { serverName: 'census' } } }, 'the scrape is plain HTTP'],
  [
    { serviceMonitor: { enabled: true, basicAuth: { username: SECRET_KEY, password: SECRET_KEY } } },
    'asks for no password',
  ],
  [{ extraArgs: ['--pods'] }, 'Use the value pods.enabled'],
  [{ extraArgs: ['--events'] }, 'Use the value events.enabled'],
  [{ events: { enabled: true } }, 'events.enabled needs pods.enabled'],
  [{ pods: { enabled: true }, events: { enable: true } }, '/events'],
  [{ ingress: { enabled: true } }, 'ingress.host is empty'],
  [{ externalUrl: 'census.example.com' }, '/externalUrl'],
  [{ muteNamespaces: ['a,b'] }, '/muteNamespaces/0'],
  [{ networkPolicy: { enabled: true } }, 'networkPolicy.from is empty'],
  [{ podDisruptionBudget: { enabled: true } }, 'needs replicas of 2 or more'],
])('refuses %j', async (values, message) => {
  await expect(render(values)).rejects.toThrow(message);
});
