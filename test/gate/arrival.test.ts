// Whether a template is the one that was applied. test/e2e/gate-templates.test.ts asks the real API server.
import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import { arrivalOf } from '../../src/gate/arrival.ts';
import { parseManifests } from '../../src/gate/manifests.ts';
import { workloadFromPlain } from '../../src/kube/decode/workload.ts';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const objectOf = ({ pod, metadata, annotations, ...container }) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web', namespace: 'shop', ...metadata },
  spec: {
    template: {
      metadata: { annotations },
      spec: { containers: [{ name: 'web', image: 'web:1', ...container }], ...pod },
    },
  },
});
const manifestOf = (fields) => parseManifests(JSON.stringify(objectOf(fields))).manifests[0];
const see = (manifest, found, ignored = []) =>
  arrivalOf(manifest.fields, workloadFromPlain('Deployment', objectOf(found)), ignored);
const limits = (values) => ({ resources: { limits: values } });
const env = (values) => ({ env: Object.entries(values).map(([name, value]) => ({ name, value })) });

test.each([
  [
    'quantities',
    limits({ cpu: 0.5, memory: '1024Mi', 'ephemeral-storage': '1e3' }),
    limits({ cpu: '500m', memory: '1Gi', 'ephemeral-storage': '1k' }),
  ],
  [
    'a fraction of a byte or a millicore',
    limits({ cpu: '0.0001', memory: '1.1Gi' }),
    limits({ cpu: '1m', memory: '1181116006400m' }),
  ],
  [
    'empty values',
    { args: [], env: [{ name: 'A', value: '' }], resources: {}, tty: false, pod: { affinity: {} } },
    { env: [{ name: 'A' }] },
  ],
  [
    'empty values that get a default',
    { imagePullPolicy: '', livenessProbe: { timeoutSeconds: 0 } },
    { imagePullPolicy: 'Always', livenessProbe: { timeoutSeconds: 1 } },
  ],
  [
    'additions',
    { ...env({ A: '1' }), ports: [{ containerPort: 80 }] },
    { ...env({ B: '2', A: '1' }), ports: [{ containerPort: 9 }, { containerPort: 80, protocol: 'TCP' }] },
  ],
  [
    'the old name of a field',
    { pod: { serviceAccount: 'a' } },
    { pod: { serviceAccount: 'a', serviceAccountName: 'a' } },
  ],
  ['a container with no image', { image: ' ' }, { image: 'trigger:1' }],
])('no difference: %s', (_, wanted, found) => expect(see(manifestOf(wanted), found).differences).toEqual([]));

test.each([
  ['containers[web].env[A].value', env({ A: 'hunter2' }), env({ A: 'hunter3' })],
  ['containers[web].env[A].value', env({ A: '' }), env({ A: 'hunter3' })],
  ['containers[web].env[A].value', env({ A: '1.0' }), env({ A: '1' })],
  ['containers[web].env[A]', env({ A: '' }), {}],
  ['containers[web].args', { args: ['a'] }, { args: ['a', 'hunter3'] }],
  ['containers[web].env', env({ A: '1', B: '$(A)' }), env({ B: '$(A)', A: '1' })],
  [
    'containers[web].envFrom',
    { envFrom: [{ prefix: 'a' }, { prefix: 'b' }] },
    { envFrom: [{ prefix: 'b' }, { prefix: 'a' }] },
  ],
  ['containers[web].image', { image: 'nginx:1.27' }, { image: 'vendor/nginx:1.27' }],
  [
    'containers[web].ports[53/UDP]',
    { ports: [{ containerPort: 53, protocol: 'UDP' }] },
    { ports: [{ containerPort: 53 }] },
  ],
  ['containers[web].tty', { tty: false }, { tty: true }],
  ['containers[web].securityContext.runAsUser', { securityContext: { runAsUser: 0 } }, {}],
  ['containers[web].resources.limits.memory', limits({ memory: '1G' }), limits({ memory: '1Gi' })],
  [
    'annotations[a.b/readOnly]',
    { annotations: { 'a.b/readOnly': 'hunter2' } },
    { annotations: { 'a.b/readOnly': 'x' } },
  ],
  [
    'tolerations',
    { pod: { tolerations: [{ key: 'a', value: '1' }] } },
    {
      pod: {
        tolerations: [
          { key: 'a', value: '2' },
          { key: 'b', value: '1' },
        ],
      },
    },
  ],
])('a difference in %s', (field, wanted, found) => {
  const arrival = see(manifestOf(wanted), found);
  expect([arrival.differences, arrival.sentence]).toEqual([
    [field],
    expect.stringMatching(/add --ignore-field \S+$/),
  ]);
  expect(inspect([arrival, manifestOf(wanted)], { depth: null })).not.toContain('hunter');
});

test('YAML is read as kubectl reads it', () => {
  const volume = (defaultMode, optional) => ({
    pod: { volumes: [{ name: 'v', secret: { defaultMode, optional } }] },
  });
  const text = `---\n${JSON.stringify(objectOf(volume('MODE', 'SWITCH')), null, 1)
    .replace('"MODE"', '0400')
    .replace('"SWITCH"', 'yes')}`;
  expect(see(parseManifests(text).manifests[0], volume(256, true)).differences).toEqual([]);
});

test('to ignore an image lets a mirror pass, but no other tag', () => {
  const differences = (image) => see(manifestOf({}), { image }, [/image/]).differences;
  expect([differences('mirror.example/web:1'), differences('mirror.example/web:0')]).toEqual([
    [],
    ['containers[web].image'],
  ]);
  expect(see(manifestOf({}), { image: 'web:0' }).sentence).toBe('Container web has web:0, not web:1.');
});

const OWNS = {
  variable: { 'f:env': { 'k:{"name":"A"}': { '.': {}, 'f:name': {}, 'f:value': {} } } },
  limit: { 'f:resources': { 'f:limits': { 'f:cpu': {} } } },
  policy: { 'f:terminationMessagePolicy': {} },
};
const wrote = (manager, operation, second, owns, isWhole = true) => ({
  ...{ manager, operation, time: `2030-01-01T00:00:0${second}Z` },
  fieldsV1: {
    'f:metadata': { 'f:annotations': manager === 'csa' ? { [`f:${LAST_APPLIED}`]: {} } : {} },
    'f:spec': {
      ...(isWhole && { 'f:selector': {} }),
      'f:template': { 'f:spec': { 'f:containers': { 'k:{"name":"web"}': owns } } },
    },
  },
});
const live = (fields, managedFields, record = {}) => ({
  ...fields,
  metadata: { managedFields, annotations: { [LAST_APPLIED]: JSON.stringify(objectOf(record)) } },
});
const [A, FILE] = [env({ A: '1' }), { terminationMessagePolicy: 'File' }];

test.each([
  ['server-side apply set it', live(A, [wrote('flux', 'Apply', 1, OWNS.variable)]), 1],
  ['Helm 3 set it', live(A, [wrote('helm', 'Update', 1, OWNS.variable, false)]), 1],
  ['client-side apply recorded it', live(A, [wrote('csa', 'Update', 1, {}, false)], A), 1],
  ['a webhook added it', live(A, [wrote('flux', 'Apply', 1, {})]), 0],
  [
    'a patch added it later',
    live(A, [wrote('flux', 'Apply', 1, {}), wrote('set', 'Update', 2, OWNS.variable, false)]),
    0,
  ],
  [
    'a tool that was replaced set it',
    live(A, [wrote('helm', 'Update', 1, OWNS.variable), wrote('csa', 'Update', 2, {})]),
    0,
  ],
  ['it is a default that Helm 3 owns', live(FILE, [wrote('helm', 'Update', 1, OWNS.policy)]), 0],
  ['it is a default that an apply set', live(FILE, [wrote('flux', 'Apply', 1, OWNS.policy)]), 1],
])('the manifest lacks a field, and %s', (_, found, count) =>
  expect(see(manifestOf({}), found).differences).toHaveLength(count),
);

const [WANTED, CAPPED] = [limits({ cpu: 2 }), limits({ cpu: 1 })];

test.each([
  ['kubectl recorded this manifest', live(CAPPED, [wrote('csa', 'Update', 1, OWNS.limit)], WANTED), true],
  ['it recorded the one before', live(CAPPED, [wrote('csa', 'Update', 1, OWNS.limit)], CAPPED), false],
  [
    'it was undone since',
    live(CAPPED, [wrote('csa', 'Update', 1, {}), wrote('kubectl', 'Update', 2, OWNS.limit, false)], WANTED),
    false,
  ],
  ['Helm wrote it', live(CAPPED, [wrote('helm', 'Apply', 1, OWNS.limit)], WANTED), false],
])('a value differs, and %s', (_, found, isRewritten) => {
  const field = ['containers[web].resources.limits.cpu'];
  expect(see(manifestOf(WANTED), found)).toMatchObject(
    isRewritten ? { differences: [], rewritten: field } : { differences: field, rewritten: [] },
  );
});
