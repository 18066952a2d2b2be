// Whether a template is the one that was applied. test/e2e/gate-templates.test.ts asks the real API server.
import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import { describeWait, followArrival, hasArrived } from '../../src/gate/arrival.ts';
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
const see = (before, manifest, found, at = 0) =>
  followArrival(before, manifest, workloadFromPlain('Deployment', objectOf(found)), {
    at,
    goal: { ignored: [] },
  });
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
  ['a variable that is only removed', env({}), env({ A: '1' })],
])('no difference: %s', (_, wanted, found) =>
  expect(see(undefined, manifestOf(wanted), found).differences).toEqual([]),
);

test.each([
  ['containers[web].env[A].value', env({ A: 'hunter2' }), env({ A: 'hunter3' })],
  ['containers[web].env[A].value', env({ A: '' }), env({ A: 'hunter3' })],
  ['containers[web].env[A].value', env({ A: '1.0' }), env({ A: '1' })],
  ['containers[web].env[A]', env({ A: '' }), {}],
  ['containers[web].args', { args: ['a'] }, { args: ['a', 'hunter3'] }],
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
  const arrival = see(undefined, manifestOf(wanted), found);
  expect([hasArrived(arrival), describeWait(arrival)]).toEqual([
    false,
    expect.stringContaining(`differs in ${field}. `),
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
  expect(see(undefined, parseManifests(text).manifests[0], volume(256, true)).differences).toEqual([]);
});

const WANTED = { ...limits({ cpu: 2 }), ...env({ A: 'new' }) };
const REWRITTEN = { ...WANTED, ...limits({ cpu: 1 }) };
const EARLIER = { ...REWRITTEN, ...env({ A: 'old' }) };
const wrote = (manager, second, more = {}, operation = 'Update') => ({
  ...{ manager, operation, time: `2030-01-01T00:00:0${second}Z` },
  fieldsV1: { 'f:metadata': more, 'f:spec': { 'f:template': { 'f:spec': {} } } },
});
const by = (fields, manager, more = {}) => ({
  ...fields,
  metadata: { managedFields: [wrote(manager, 1)], ...more },
});
const applied = (fields, record, ...later) => ({
  ...fields,
  metadata: {
    annotations: { [LAST_APPLIED]: JSON.stringify(objectOf(record)) },
    managedFields: [wrote('kubectl-client-side-apply', 1, { [`f:${LAST_APPLIED}`]: {} }), ...later],
  },
});
const FLUX = { labels: { 'helm.toolkit.fluxcd.io/name': 'web' } };

/** Each state is seen 30 seconds after the one before. Only the last may have arrived. */
test.each([
  ['kubectl recorded this manifest', [applied(REWRITTEN, WANTED)], true],
  ['it recorded the one before', [applied(EARLIER, EARLIER), applied(REWRITTEN, REWRITTEN)], false],
  [
    'it recorded this one, which was then undone',
    Array(3).fill(applied(EARLIER, WANTED, wrote('kubectl', 2))),
    false,
  ],
  [
    'the gate sees a sync bring it closer',
    [by(EARLIER, 'helm-controller', FLUX), by(REWRITTEN, 'helm-controller', FLUX)],
    true,
  ],
  [
    'the sync that the gate sees may be that of an earlier commit',
    [by({ ...EARLIER, image: 'web:0' }, 'helm-controller', FLUX), by(EARLIER, 'helm-controller', FLUX)],
    false,
  ],
  ['the gate sees it created', [null, by(REWRITTEN, 'helm-controller', FLUX)], true],
  ['a sync brings it no closer', [by(REWRITTEN, 'x'), by({ ...WANTED, ...env({ A: 'old' }) }, 'x')], false],
  ['GitOps has yet to sync', Array(9).fill(by(EARLIER, 'helm', FLUX)), false],
  ['Helm wrote it, and no more comes', Array(2).fill(by(REWRITTEN, 'helm')), true],
  ['Helm wrote it, but a whole variable is missing', Array(9).fill(by(limits({ cpu: 2 }), 'helm')), false],
  ['Helm wrote it, with another image', Array(9).fill(by({ ...REWRITTEN, image: 'web:0' }, 'helm')), false],
])('a field still differs, and %s', (_, states, expected) => {
  let arrival;
  const results = states.map((state, index) => {
    const found = state && { ...state, metadata: { ...state.metadata, generation: index } };
    arrival = found ? see(arrival, manifestOf(WANTED), found, index * 30_000) : 'absent';
    return !!found && hasArrived(arrival);
  });
  expect(results).toEqual([...Array(states.length - 1).fill(false), expected]);
});
