import { dump } from 'js-yaml';
import { expect, test } from 'vitest';
import { flattenTemplate } from '../../src/kube/decode/flatten.ts';
import { parseManifests } from '../../src/gate/manifests.ts';
import { sortNames } from '../../src/gate/names.ts';
import { parseYaml } from '../../src/text/yaml.ts';

const WEB = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      initContainers:
        - { name: migrate, image: "web:2" }
      containers:
        - name: web
          image: web:2
`;
const containers = [
  { name: 'web', image: 'web:2' },
  { name: 'migrate', image: 'web:2' },
];
const { fields } = flattenTemplate({
  spec: { containers: [containers[0]], initContainers: [containers[1]] },
});
const ONLY_WEB = { manifests: [{ namespace: null, name: 'web', labels: {} }], unchecked: [] };
const object = (apiVersion, kind, name, more = {}) => dump({ apiVersion, kind, metadata: { name }, ...more });
const asJson = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web' },
  spec: { template: { spec: { containers: [containers[0]], initContainers: [containers[1]] } } },
};

test.each([
  ['plain', WEB],
  ['Windows line ends', WEB.replaceAll('\n', '\r\n')],
  ['as Helm prints it', `---\n# Source: a.yaml\n---\n# Source: b.yaml\n${WEB}\n---\n`],
  ['a key given twice', WEB.replace('  name: web\n', '  name: old\n  name: web\n')],
  ['an empty namespace', WEB.replace('metadata:', 'metadata:\n  namespace: ""\n  labels:')],
  [
    'among other kinds',
    `${object('v1', 'Secret', 's')}---\n${WEB}---\n${object('x.example/v1', 'Deployment', 'd')}`,
  ],
  ['beside a binary value', `${object('v1', 'ConfigMap', 'c')}data:\n  a: !!binary aGk=\n---\n${WEB}`],
  ['JSON', JSON.stringify(asJson, null, 2)],
  ['a List', dump({ apiVersion: 'v1', items: [asJson], kind: 'List' })],
])('%s', (_, text) => {
  const applied = parseManifests(text);
  expect(applied).toMatchObject(ONLY_WEB);
  expect(applied.manifests[0].fields.get('').digest).toBe(fields.get('').digest);
});

test('workloads of other kinds are named', () => {
  const pods = { spec: { template: { spec: { containers: [] } } } };
  const text = [
    object('apps/v1', 'StatefulSet', 'db'),
    object('batch/v1', 'CronJob', 'sweep'),
    object('v1', 'Pod', 'once'),
    object('v1', 'Service', 'web'),
    object('x.example/v1', 'Fleet', 'games', pods),
  ].join('---\n');
  expect(parseManifests(text, false).unchecked).toEqual([
    'statefulset.apps/db',
    'cronjob.batch/sweep',
    'pod/once',
    'fleet.x.example/games',
  ]);
});

test('what kubectl apply prints is read as names', () => {
  expect(
    parseManifests('service/web\r\ndeployment.apps/web configured\r\ndaemonset.apps/logs\r\n'),
  ).toMatchObject({
    manifests: [
      { namespace: null, name: 'web', labels: null, fields: null },
      { kind: 'DaemonSet', name: 'logs' },
    ],
    unchecked: [],
  });
});

test('its warnings and what it pruned are not waited for', () => {
  const text = 'Warning: spec.a: deprecated\ndeployment.apps/web replaced\ndeployment.apps/old pruned\n';
  expect(parseManifests(text).manifests).toMatchObject([{ name: 'web' }]);
});

test('a Job that the server names cannot be waited for, and is not passed over in silence', () => {
  const text = WEB.replace('apps/v1', 'batch/v1')
    .replace('Deployment', 'Job')
    .replace('name: web', 'generateName: a-');
  expect(parseManifests(text, false).unchecked).toEqual(['job.batch/?']);
  expect(() => parseManifests(text)).toThrow('kubectl create -o yaml');
});

test.each([
  ['3_600', 3600],
  ['0_17', 15],
  ['n', false],
  ['Y', true],
  ['"n"', 'n'],
  ['v1_2', 'v1_2'],
  ['{ a: 1, <<: { a: 2, b: 2 }, b: 3 }', { a: 2, b: 3 }],
  ['{ <<: [{ a: 1 }, { a: 2, b: 2 }], <<: { c: 3 } }', { a: 1, b: 2, c: 3 }],
])('kubectl reads %s as %j', (text, value) =>
  expect(parseYaml(`x: ${text}`, { asKubectl: true })).toEqual([{ x: value }]),
);

test('what Argo CD skips is not waited for', () => {
  const text = WEB.replace('metadata:', 'metadata:\n  annotations: { argocd.argoproj.io/hook: Skip }');
  expect(parseManifests(text)).toEqual({ manifests: [], unchecked: ['hook deployment.apps/web'] });
});

test('a file of comments holds nothing', () =>
  expect(parseManifests('---\n# Source: off.yaml\n')).toMatchObject({ manifests: [], unchecked: [] }));

test.each([
  [WEB.replace('  name: web\n', '  generateName: web-\n'), 'has a Deployment with no name'],
  [WEB.replace('name: web', 'name: ${APP}'), 'no valid metadata.name'],
  [WEB.replace('metadata:', 'metadata:\n  namespace: ${NAMESPACE}'), 'no valid metadata.namespace'],
  [
    WEB.replace('image: web:2', 'image: {{ .Values.image }}'),
    'no valid spec.template.spec.containers.0.image',
  ],
  [WEB.slice(0, WEB.indexOf('      containers')), 'no valid spec.template.spec.containers'],
  [WEB.replace('Deployment', 'deployment'), 'unknown kind'],
  [object('kustomize.config.k8s.io/v1beta1', 'Kustomization', 'k'), 'kustomize build'],
  [WEB + WEB.replaceAll('web', 'api'), 'several objects with no "---" between them'],
  ['replicaCount: 2\n', 'not a Kubernetes object'],
  ['deploy/web.yaml\nbase/api.yaml\n', 'no known kind'],
])('refuses %#', (text, message) => expect(() => parseManifests(text)).toThrow(message));

test('a kind is told from a namespace', () => {
  expect(sortNames(['web', 'shop/api', 'deploy/a', 'configmap/c\ndeployment.apps/b\njob.batch/j\n'])).toEqual(
    {
      deployments: ['web', 'shop/api', 'a', 'b'],
      others: ['configmap/c', 'job.batch/j'],
    },
  );
});
