// The gate's promise: for any pair of specs, however they are written, it does not pass before the write, and passes
// after it. SEED and ROUNDS choose other pairs, and more of them.
import fc from 'fast-check';
import { test } from 'vitest';
import { check } from '../support/program.ts';
import { helm } from './harness/helm.ts';
import { chartOf, manifest, yamlOf } from './harness/releases.ts';
import { useCluster } from './harness/use-cluster.ts';
import { createNamespace } from './harness/workload.ts';

const cluster = useCluster({ moreControllers: ['statefulset', 'daemonset'] });
const [SEED, ROUNDS] = [Number(process.env.SEED ?? 1), Number(process.env.ROUNDS ?? 3)];

/** The field is left out. */
const _ = undefined;
const [A, B] = ['A', 'B'].map((name) => ({ name, value: name }));
const secret = (more) => ({ name: 'A', valueFrom: { secretKeyRef: { name: 'db', key: 'url', ...more } } });
const POD_NAME = { name: 'A', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } };
const CPUS = { name: 'A', valueFrom: { resourceFieldRef: { resource: 'limits.cpu' } } };
const [ONE, TWO] = ['one', 'two'].map((name) => ({ name, image: `${name}:1` }));
const from = (...names) => names.map((name) => ({ configMapRef: { name } }));
const probe = (more) => ({ httpGet: { port: 80 }, ...more });
const mount = (mountPath, more?) => ({ name: 'always', mountPath, ...more });
const volume = (source) => [{ name: 'extra', ...source }];
const TOKEN = { serviceAccountToken: { path: 'token' } };
const NAME_FILE = { downwardAPI: { items: [{ path: 'name', ...POD_NAME.valueFrom }] } };
const spread = (topologyKey, matchLabels) => ({
  ...{ maxSkew: 1, whenUnsatisfiable: 'ScheduleAnyway' },
  ...{ topologyKey, labelSelector: { matchLabels } },
});
const zones = (...values) => ({
  nodeAffinity: {
    requiredDuringSchedulingIgnoredDuringExecution: {
      nodeSelectorTerms: [{ matchExpressions: [{ key: 'zone', operator: 'In', values }] }],
    },
  },
});

/** The values that each field can have. No two of them mean the same. */
const FIELDS = {
  'container.image': ['web:1', 'web:2', 'vendor/web:1', `web:1@sha256:${'a'.repeat(64)}`],
  'container.env': [
    _,
    [A],
    [A, B],
    [B, A],
    [{ name: 'A' }],
    [secret({})],
    [secret({ optional: true })],
    [POD_NAME],
    [CPUS],
  ],
  'container.envFrom': [_, from('a'), from('a', 'b'), from('b', 'a')],
  'container.args': [_, ['a'], ['a', 'b'], ['b', 'a'], ['a', '']],
  'container.ports': [
    _,
    [{ containerPort: 80 }],
    [{ containerPort: 80, name: 'http' }],
    [{ containerPort: 53, protocol: 'UDP' }],
  ],
  'container.resources': [
    {},
    { limits: { cpu: 0.5 } },
    { limits: { cpu: '500m', memory: '1024Mi' } },
    { requests: { cpu: 1 } },
  ],
  'container.readinessProbe': [_, probe({}), probe({ periodSeconds: 3 }), probe({ initialDelaySeconds: 5 })],
  'container.securityContext': [
    _,
    { runAsUser: 0 },
    { privileged: false },
    { capabilities: { drop: ['ALL'] } },
  ],
  'container.volumeMounts': [_, [mount('/a')], [mount('/a', { readOnly: true })], [mount('/a'), mount('/b')]],
  'container.imagePullPolicy': [_, 'Never'],
  'container.tty': [false, true],
  'pod.containers': [[], [ONE], [ONE, TWO], [TWO, ONE]],
  'pod.initContainers': [
    _,
    ...[['a'], ['a', 'b'], ['b', 'a']].map((names) => names.map((name) => ({ ...ONE, name }))),
  ],
  'pod.volumes': [
    [],
    volume({ emptyDir: {} }),
    volume({ secret: { secretName: 'a' } }),
    volume({ projected: { sources: [TOKEN] } }),
    volume({ projected: { sources: [TOKEN, NAME_FILE] } }),
  ],
  'pod.tolerations': [_, [{ key: 'a' }], [{ key: 'a' }, { key: 'b' }], [{ key: 'a', effect: 'NoSchedule' }]],
  'pod.nodeSelector': [_, { a: '1' }, { a: '1', b: '' }],
  'pod.affinity': [_, zones('a'), zones('a', 'b')],
  'pod.topologySpreadConstraints': [
    _,
    [spread('zone', { a: '1' })],
    [spread('zone', { a: '1', b: '2' })],
    [spread('rack', { a: '1' })],
  ],
  'pod.imagePullSecrets': [_, [{ name: 'a' }], [{ name: 'a' }, { name: 'b' }]],
  'pod.terminationGracePeriodSeconds': [_, 0, 60],
  'pod.automountServiceAccountToken': [_, false, true],
  'metadata.annotations': [_, { a: '1' }, { a: '2' }, { a: '1', 'b.example/c': '' }],
  'spec.replicas': [_, 0, 2],
  'spec.revisionHistoryLimit': [_, 0, 3],
};
const NAMES = Object.keys(FIELDS);
const KINDS = ['Deployment', 'StatefulSet', 'DaemonSet'];
/** A DaemonSet has no replicas, and Kubernetes 1.30 refuses to change a StatefulSet's history limit. */
const CANNOT_CHANGE = { 'spec.replicas': 'DaemonSet', 'spec.revisionHistoryLimit': 'StatefulSet' };

/** There is one workload for each field. In each round it changes that field, and nothing else. */
function objectOf(field, choices, index, seed) {
  const parts = { container: {}, pod: {}, metadata: {}, spec: {} };
  for (const [at, name] of NAMES.entries()) {
    const [part, key] = name.split('.');
    parts[part][key] = FIELDS[name][choices[at] % FIELDS[name].length];
  }
  // A DaemonSet has no replicas.
  const kinds = KINDS.filter((one) => one !== CANNOT_CHANGE[field]);
  const kind = kinds[(index + seed) % kinds.length];
  if (field !== 'spec.replicas') parts.spec.replicas = kind === 'DaemonSet' ? _ : 0;
  const object = manifest(field.toLowerCase().replace('.', '-'), '1', { kind, ...parts.spec });
  Object.assign(object.spec.template.metadata, parts.metadata);
  object.spec.template.spec = {
    ...parts.pod,
    serviceAccountName: 'web',
    containers: [{ name: 'web', ...parts.container }, ...parts.pod.containers],
    volumes: [{ name: 'always', emptyDir: {} }, ...parts.pod.volumes],
  };
  return JSON.parse(JSON.stringify(object));
}

const kubectl = (flags) => (namespace, objects) =>
  cluster.kubectl(['-n', namespace, 'apply', '-f-', ...flags], { input: yamlOf(...objects) });
const upgrade = (flag) => (namespace, objects) =>
  helm(cluster, ['-n', namespace, 'upgrade', '-i', 'shop', chartOf(cluster, namespace, ...objects), flag]);
const WRITERS = {
  'server-side': kubectl(['--server-side', '--field-manager=kustomize-controller']),
  'client-side': kubectl([]),
  helm: upgrade('--server-side=true'),
  'helm-as-version-3': upgrade('--server-side=false'),
};

test.concurrent.for(Object.keys(WRITERS))('%s', async (namespace, { expect }) => {
  const seed = 10 * SEED + Object.keys(WRITERS).indexOf(namespace);
  const random = fc.sample(fc.noBias(fc.nat(999)), { seed, numRuns: NAMES.length * (NAMES.length + ROUNDS) });
  const choices = NAMES.map(() => random.splice(0, NAMES.length));
  const current = () => NAMES.map((field, index) => objectOf(field, choices[index], index, seed));
  const gate = (objects, timeout) =>
    check(
      ['--kubeconfig', cluster.admin, '-n', namespace, '--wait', '-f-', '--soak=0s', `--timeout=${timeout}`],
      {
        stdin: yamlOf(...objects),
      },
    );

  await createNamespace(cluster, namespace);
  await WRITERS[namespace](namespace, current());
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, field] of NAMES.entries())
      choices[index][index] += 1 + (random.pop() % (FIELDS[field].length - 1));
    const objects = current();

    const before = await gate(objects, '1s');
    const awaited = [...before.stderr.matchAll(/\/(\S+) has not arrived/g)].map(([, name]) => name);
    expect([before.code, awaited.sort()], `SEED=${SEED}, round ${round}`).toEqual([
      1,
      objects.map(({ metadata }) => metadata.name).sort(),
    ]);

    await WRITERS[namespace](namespace, objects);
    const after = await gate(objects, '40s');
    expect([after.code, after.stderr.includes('webhook')], after.stderr).toEqual([0, false]);
  }
});
