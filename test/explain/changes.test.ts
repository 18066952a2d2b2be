import { expect, test } from 'vitest';
import { compareTemplates } from '../../src/history/changes.ts';
import { flattenTemplate } from '../../src/kube/decode/flatten.ts';
import { describeChanges } from '../../src/words/changes.ts';

const template = () => ({
  metadata: { labels: { app: 'api' }, annotations: { 'checksum/config': 'aaa' } },
  spec: {
    containers: [
      {
        name: 'app',
        image: 'api:1',
        args: ['--mode=a'],
        env: [
          { name: 'DB_MODE', value: 'a' },
          { name: 'DB_HOST', value: 'db' },
        ],
        resources: { limits: { memory: '256Mi', cpu: '1' } },
        readinessProbe: { httpGet: { path: '/ready', port: 80 }, periodSeconds: 10 },
      },
      { name: 'proxy', image: 'envoy:1' },
    ],
    volumes: [{ name: 'config', configMap: { name: 'api-1' } }],
  },
});

function after(edit) {
  const edited = template();
  edit({ ...edited, app: edited.spec.containers[0], proxy: edited.spec.containers[1] });
  return compareTemplates(flattenTemplate(template()), flattenTemplate(edited)).changes;
}

test('a value is given for a harmless field, and for no other', () => {
  const changes = after(({ app }) => {
    app.env[0].value = 'b';
    app.resources.limits.memory = '64Mi';
  });
  expect(changes).toEqual([
    { field: 'containers[app].resources.limits.memory', kind: 'changed', from: '256Mi', to: '64Mi' },
    { field: 'containers[app].env[DB_MODE]', kind: 'changed', from: null, to: null },
  ]);
});

test.each([
  ['env NEW added in app', ({ app }) => app.env.unshift({ name: 'NEW', value: 'x' })],
  ['env DB_HOST removed in app', ({ app }) => app.env.pop()],
  ['order of env changed in app', ({ app }) => app.env.reverse()],
  ['env DB_MODE changed in app', ({ app }) => (app.env[0] = { name: 'DB_MODE', valueFrom: { x: 'y' } })],
  ['arguments changed in app', ({ app }) => app.args.push('--more')],
  ['command added in app', ({ app }) => (app.command = ['/bin/api'])],
  ['cpu request added (2) in proxy', ({ proxy }) => (proxy.resources = { requests: { cpu: 2 } })],
  ['readiness probe periodSeconds 10 → 1 in app', ({ app }) => (app.readinessProbe.periodSeconds = 1)],
  ['readiness probe httpGet.path changed in app', ({ app }) => (app.readinessProbe.httpGet.path = '/?t=1')],
  ['liveness probe added in app', ({ app }) => (app.livenessProbe = app.readinessProbe)],
  ['mount /etc/api added in app', ({ app }) => (app.volumeMounts = [{ name: 'c', mountPath: '/etc/api' }])],
  ['volume tmp added', ({ spec }) => spec.volumes.push({ name: 'tmp', emptyDir: {} })],
  ['volume config configMap.name api-1 → api-2', ({ spec }) => (spec.volumes[0].configMap.name = 'api-2')],
  ['image envoy:1 → envoy:2 in proxy', ({ proxy }) => (proxy.image = 'envoy:2')],
  ['container proxy removed (envoy:1)', ({ spec }) => spec.containers.pop()],
  ['container init added (m:1)', ({ spec }) => (spec.initContainers = [{ name: 'init', image: 'm:1' }])],
  ['nodeSelector[pool] added', ({ spec }) => (spec.nodeSelector = { pool: 'gpu' })],
  ['annotation checksum/config changed', ({ metadata }) => (metadata.annotations['checksum/config'] = 'b')],
  [
    'a restart',
    ({ metadata }) => (metadata.annotations['kubectl.kubernetes.io/restartedAt'] = '2030-01-01T00:00:00Z'),
  ],
])('%s', (words, edit) => {
  expect(describeChanges(after(edit))).toBe(words);
});

test("the controller's label, empty fields and unquoted numbers are no change", () => {
  const changes = after(({ metadata, app, proxy }) => {
    metadata.labels['pod-template-hash'] = 'abc';
    metadata.creationTimestamp = null;
    app.resources.limits.cpu = 1;
    Object.assign(proxy, { resources: {}, env: [] });
  });
  expect(changes).toEqual([]);
});

test('every changed image is named, however few changes are shown', () => {
  const changes = after(({ app, proxy }) => {
    Object.assign(app, { image: 'api:2', args: [], env: [] });
    proxy.image = 'envoy:2';
  });
  expect(describeChanges(changes, 1)).toBe(
    'image api:1 → api:2 in app, image envoy:1 → envoy:2 in proxy and 3 more',
  );
});

test('a name cannot pass its value off as a harmless one', () => {
  const changes = after(({ app, metadata }) => {
    app.env.push({ name: 'X].image', value: 'hidden' }, { name: 'image', value: 'hidden' });
    metadata.annotations.serviceAccountName = 'hidden';
  });
  expect(changes).toHaveLength(3);
  expect(JSON.stringify(changes)).not.toContain('hidden');
});

test('a long image keeps its tag', () => {
  const words = describeChanges(after(({ app }) => (app.image = `${'x'.repeat(900)}:2.4`)));
  expect(words).toMatch(/^image api:1 → x+…x+:2\.4 in app$/);
  expect(words.length).toBeLessThan(150);
});
