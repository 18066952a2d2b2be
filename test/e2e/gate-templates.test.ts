// A release is its template: the gate against the real API server's defaults, and a real mutating webhook.
import { once } from 'node:events';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { describe, test } from 'vitest';
import { authority } from '../support/certificates.ts';
import { until } from '../support/until.ts';
import { ended, gateOn } from './harness/gate.ts';
import { helm } from './harness/helm.ts';
import { chartOf, manifest, yamlOf } from './harness/releases.ts';
import { useCluster } from './harness/use-cluster.ts';
import { createNamespace } from './harness/workload.ts';

const cluster = useCluster();
const { gate, apply } = gateOn(cluster);
const FILE = ['-f', '-'];

function web(mode, more = {}, tag = '1.0') {
  const object = manifest('web', tag);
  Object.assign(object.spec.template.spec.containers[0], { env: [{ name: 'MODE', value: mode }], ...more });
  return object;
}

describe.concurrent('a release that changes no image', () => {
  test.for([[[]], [['--server-side', '--field-manager=kustomize-controller']]])(
    'is waited for: %j',
    async ([how], { expect }) => {
      const namespace = `late-${how.length}`;
      await createNamespace(cluster, namespace);
      await apply(namespace, yamlOf(web('hunter1')), ...how);
      const waiting = gate(namespace, FILE, yamlOf(web('hunter2')));
      await waiting.says('still differs from its manifest in containers[web].env[MODE].value.');
      await apply(namespace, yamlOf(web('hunter2')), ...how);
      const { code, stderr } = await waiting.finished;
      expect([code, stderr.includes('hunter'), stderr]).toEqual([
        0,
        false,
        expect.stringContaining('is quiet: Revision 2'),
      ]);
    },
  );

  test('may mend an old failure by removing a variable', async ({ expect }) => {
    const withDeadline = (mode, seconds) =>
      yamlOf({
        ...web(mode),
        spec: { ...web(mode, mode ? {} : { env: [] }).spec, progressDeadlineSeconds: seconds },
      });
    await createNamespace(cluster, 'mend');
    cluster.kubelet.held.add('mend/web');
    await apply('mend', withDeadline('broken', 1));
    expect(await gate('mend', FILE, withDeadline('broken', 1)).finished).toMatchObject(
      ended(1, /is stalled/),
    );
    const waiting = gate('mend', FILE, withDeadline('', 600));
    await waiting.says('containers[web].env[MODE]');
    await apply('mend', withDeadline('', 600));
    cluster.kubelet.held.delete('mend/web');
    expect(await waiting.finished).toMatchObject({ code: 0 });
  });

  test('has not arrived once it is undone, although kubectl still has it on record', async ({ expect }) => {
    const added = yamlOf(
      web('a', {
        env: [
          { name: 'MODE', value: 'a' },
          { name: 'NEW', value: 'on' },
        ],
        resources: { limits: { cpu: 1 } },
      }),
    );
    await createNamespace(cluster, 'undone');
    for (const input of [yamlOf(web('a')), added]) {
      await apply('undone', input);
      await gate('undone', FILE, input).finished;
    }
    await cluster.kubectl(['-n', 'undone', 'rollout', 'undo', 'deployment/web']);
    expect(await gate('undone', [...FILE, '--timeout=3s'], added).finished).toMatchObject(
      ended(1, /its manifest in containers\[web\].env\[NEW\] and containers\[web\].resources.limits.cpu/),
    );
  });

  test('is not kept waiting by how the server spells it', async ({ expect }) => {
    const object = web('', {
      ...{ args: [], imagePullPolicy: '', stdin: false, workingDir: '', securityContext: {} },
      resources: { requests: { cpu: 0.5, memory: '1024Mi' }, limits: { cpu: '1000m', memory: '1.1Gi' } },
      ports: [{ containerPort: 80, hostPort: 0, protocol: '' }],
      readinessProbe: { httpGet: { port: 80, path: '' }, initialDelaySeconds: 0, timeoutSeconds: 0 },
      volumeMounts: [{ name: 'keys', mountPath: '/keys', readOnly: false, subPath: '' }],
    });
    const volumes = [
      { name: 'keys', secret: { secretName: 'keys', defaultMode: 'MODE_BITS' } },
      { name: 'scratch', emptyDir: { sizeLimit: '0.5Gi', medium: '' } },
    ];
    Object.assign(object.spec.template.spec, {
      volumes,
      hostNetwork: false,
      serviceAccount: 'web',
      nodeSelector: {},
      tolerations: null,
    });
    const input = yamlOf(object).replace('MODE_BITS', '0440');
    await createNamespace(cluster, 'spelling');
    await apply('spelling', input, '--server-side', '--field-manager=other');
    expect(await gate('spelling', [...FILE, '--timeout=20s'], input).finished).toMatchObject({ code: 0 });
  });
});

/** From now on, this field of the first container is rewritten in that namespace. */
async function rewriteIn(namespace, field, rewrite) {
  const ca = await authority();
  let calls = 0;
  const server = createServer(await ca.issue('webhook'), async (request, response) => {
    const { request: asked, ...review } = await json(request);
    const value = rewrite(asked.object.spec.template.spec.containers[0][field]);
    const patch = btoa(
      JSON.stringify([{ op: 'add', path: `/spec/template/spec/containers/0/${field}`, value }]),
    );
    const answer = { uid: asked.uid, allowed: true, patchType: 'JSONPatch', patch };
    calls++;
    response
      .setHeader('content-type', 'application/json')
      .end(JSON.stringify({ ...review, response: answer }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  await cluster.own({ stop: () => server.close().closeAllConnections() });
  await createNamespace(cluster, namespace);
  await cluster.api('POST', '/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations', {
    metadata: { name: namespace },
    webhooks: [
      {
        name: 'rewrite.registry.example',
        clientConfig: { url: `https://127.0.0.1:${server.address().port}`, caBundle: btoa(ca.cert) },
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
        rules: [
          {
            operations: ['CREATE', 'UPDATE'],
            apiGroups: ['apps'],
            apiVersions: ['v1'],
            resources: ['deployments'],
          },
        ],
        sideEffects: 'None',
        admissionReviewVersions: ['v1'],
      },
    ],
  });
  const dryRun = `/apis/apps/v1/namespaces/${namespace}/deployments?dryRun=All`;
  await until('the webhook', () => cluster.api('POST', dryRun, web('')).then(() => calls > 0));
}

describe.concurrent.for([
  ['mirror', (name) => name.replace('registry.example/shop', 'mirror.example')],
  ['digest', (name) => name.replace(/:\d.0$/, `@sha256:${'a'.repeat(64)}`)],
])('under a webhook that rewrites images: %s', ([namespace, rewrite]) => {
  const input = yamlOf(manifest('web', '1.0'));

  test('kubectl apply passes, and says so', async ({ expect }) => {
    await rewriteIn(namespace, 'image', rewrite);
    await apply(namespace, input);
    expect(await gate(namespace, FILE, input).finished).toMatchObject(
      ended(0, /then changed containers\[web\].image/),
    );
  });

  test('a server-side apply is given the flag at once, and the flag works', async ({ expect }) => {
    const own = `${namespace}-applied`;
    await rewriteIn(own, 'image', rewrite);
    await apply(own, input, '--server-side');
    const waiting = await cluster.own(gate(own, FILE, input));
    await waiting.says("add --ignore-field 'containers[web].image'");
    await waiting.stop();
    expect(await gate(own, [...FILE, '--ignore-field=containers[web].image'], input).finished).toMatchObject({
      code: 0,
    });
  });
});

test.for([
  ['resources', { limits: { cpu: 4 } }, {}],
  [
    'env',
    [
      { name: 'A', value: '1' },
      { name: 'B', valueFrom: { secretKeyRef: { name: 'b', key: 'b' } } },
    ],
    [{ name: 'A', value: '1' }],
  ],
])(
  'kubectl apply passes under a webhook that removes some of %s',
  async ([field, wanted, left], { expect }) => {
    const namespace = `removed-${field}`;
    await rewriteIn(namespace, field, () => left);
    for (const tag of ['1.0', '2.0']) {
      const input = yamlOf(web('a', { [field]: wanted }, tag));
      await apply(namespace, input);
      expect(await gate(namespace, [...FILE, '--timeout=20s'], input).finished).toMatchObject(
        ended(0, /a webhook or the server then changed/),
      );
    }
  },
);

describe.concurrent('under a webhook that caps a limit for good', () => {
  const cap = (namespace) => rewriteIn(namespace, 'resources', () => ({ limits: { cpu: '1' } }));
  const greedy = (mode) => web(mode, { resources: { limits: { cpu: 4 } } });
  const PASSED = ended(0, /then changed containers\[web\].resources.limits.cpu\./);

  test('kubectl apply passes at once, and a late sync is still waited for', async ({ expect }) => {
    await cap('capped');
    await apply('capped', yamlOf(greedy('a')));
    expect(await gate('capped', [...FILE, '--timeout=20s'], yamlOf(greedy('a'))).finished).toMatchObject(
      PASSED,
    );
    expect(await gate('capped', [...FILE, '--timeout=3s'], yamlOf(greedy('b'))).finished).toMatchObject({
      code: 1,
    });
  });

  test('Helm passes only with --ignore-field, and a value that it never applied does not', async ({
    expect,
  }) => {
    await cap('capped-helm');
    await helm(cluster, ['-n', 'capped-helm', 'install', 'shop', chartOf(cluster, 'capped', greedy('a'))]);
    const run = (mode, ...more) => gate('capped-helm', [...FILE, ...more], yamlOf(greedy(mode))).finished;
    const flag = '--ignore-field=containers[*].resources';
    expect(await run('a', '--timeout=1s')).toMatchObject(
      ended(1, /add --ignore-field 'containers\[web\].resources.limits.cpu'/),
    );
    expect(await run('a', flag)).toMatchObject({ code: 0 });
    expect(await run('b', flag, '--timeout=1s')).toMatchObject(
      ended(1, /has not arrived: .*env\[MODE\].value/),
    );
  });
});

test('what a webhook or another writer adds is no difference', async ({ expect }) => {
  await rewriteIn('added', 'env', (env) => [
    ...env.filter(({ name }) => name !== 'AGENT'),
    { name: 'AGENT', value: 'on' },
  ]);
  await apply('added', yamlOf(web('a')), '--server-side');
  await cluster.kubectl(['-n', 'added', 'set', 'env', 'deployment/web', 'DEBUG=1']);
  await cluster.kubectl(['-n', 'added', 'rollout', 'restart', 'deployment/web']);
  expect(await gate('added', [...FILE, '--timeout=20s'], yamlOf(web('a'))).finished).toMatchObject({
    code: 0,
  });
});
