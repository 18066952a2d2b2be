import { describe, expect, test } from 'vitest';
import { summarize } from '../../src/words/summary.ts';
import { looked } from '../support/follow.ts';
import { family, recording } from '../support/objects.ts';
import { rowAt, STALLED, stalled } from './rows.ts';

const change = (field, from = null, to = null) => ({ field, kind: 'changed', from, to });
const IMAGE = change('containers[checkout].image', 'checkout:1.4.2', 'checkout:1.4.3');
const LIMIT = change('containers[checkout].resources.limits.memory', '256Mi', '64Mi');
const RESTART = change('annotations[kubectl.kubernetes.io/restartedAt]');
const OUT_OF_MEMORY = { reason: 'out_of_memory', restarts: 4, memoryLimit: { amount: '64Mi', ofPod: false } };
const ROLLING = { ...STALLED, says: ['ReplicaSetUpdated', '1.4.3'] };

test('a stall names both releases and how long, or the date for a file', () => {
  expect(summarize(stalled())).toBe(
    'The new release (checkout:1.4.3) has 0 of 1 pods available. The previous release (checkout:1.4.2) still serves 4 of 4 pods. The rollout has made no progress for 14m.',
  );
  expect(summarize(rowAt(family(STALLED), null))).toContain('no progress since 2030-01-01T00:00:00Z.');
});

test.each([
  ['healthy-quiet', /^Revision 2 \(storefront:1.4.3\) serves 4 of 4 pods\.$/],
  ['scaled-to-zero', /^Scaled to zero\.$/],
  [
    'one-pod-unready',
    /^Some pods of the new release \(storefront:1.4.2\) are not ready\. The Deployment serves 9 of 10 pods\.$/,
  ],
  [
    'recreate-old-pods-terminating',
    'The new release (admin:1.4.3) waits for the old pods to stop, as its Recreate strategy requires. Nothing is serving.',
  ],
  [
    'rollback-in-flight',
    'The rollback to revision 1 (storefront:1.4.2) has 1 of 3 pods available. The previous release (storefront:1.4.3) still serves 8 of 10 pods, beside 1 new pod.',
  ],
  [
    'rollback-unobserved',
    'The rollback to revision 1 (storefront:1.4.2) has no pods; the controller has not observed the latest change.',
  ],
  [
    'restart-in-flight',
    '(storefront:1.4.2) has 0 of 2 pods available. The previous release (storefront:1.4.2) still serves 3 of 4 pods.',
  ],
  ['quota-blocks-rollout', /Kubernetes refuses more pods: ".*exceeded quota: limits, requested: pods=1/],
  [
    'stalled-old-dying',
    /still serves 2 of 4 pods\. It needs at least 4 available, and has had fewer since 2026-/,
  ],
  ['finished-then-unready', /are not ready\. Nothing is serving\. It was rolled out at 2026-/],
])('%s', (name, summary) => {
  expect(summarize(rowAt(recording(name), null))).toMatch(summary);
});

describe('after a closer look', () => {
  const rolling = rowAt(family(ROLLING), 100);

  test('it leads with the cause, and with the change that explains it', () => {
    const row = looked(rolling, { cause: OUT_OF_MEMORY, failing: true, changes: [IMAGE, LIMIT] });
    expect(summarize(row)).toBe(
      'The new release (checkout:1.4.3) runs out of memory: its limit went from 256Mi to 64Mi. The previous release (checkout:1.4.2) still serves 4 of 4 pods. A failing container has restarted 4 times.',
    );
  });

  test("a cause that is no container's failure is said of the pods", () => {
    const cause = { reason: 'unschedulable', container: null, quote: '1 Insufficient cpu' };
    expect(summarize(looked(rolling, { cause }))).toContain(
      'Pods of the new release (checkout:1.4.3) are waiting for a node that fits: 1 Insufficient cpu.',
    );
  });

  test.each([
    ['(checkout:1.4.3; a restart)', [RESTART]],
    ['(checkout:1.4.3) has', [IMAGE, RESTART]],
    [
      '(checkout:1.4.3; memory limit 256Mi → 64Mi, env A changed and 1 more)',
      [IMAGE, LIMIT, change('containers[checkout].env[A]'), change('containers[checkout].env[B]')],
    ],
  ])('it names what else changed: %s', (words, changes) => {
    expect(summarize(looked(rolling, { changes }))).toContain(words);
  });
});

describe('images', () => {
  function withSidecar(list, ownImage?) {
    const items = family(STALLED);
    for (const { spec } of items) {
      const [app] = spec.template.spec.containers;
      (spec.template.spec[list] ??= []).push({
        name: 'proxy',
        image: app.image.replace('checkout', 'envoy'),
      });
      app.image = ownImage ?? app.image;
    }
    return summarize(rowAt(items));
  }

  test.each(['containers', 'initContainers'])('the one of the %s whose image changed is named', (list) => {
    expect(withSidecar(list, 'checkout:same')).toMatch(
      /^The new release \(envoy:1.4.3 in container proxy\).*previous release \(envoy:1.4.2 in container proxy\)/,
    );
  });

  test('all that changed are named', () => {
    expect(withSidecar('containers')).toMatch(
      /\(checkout:1.4.3, envoy:1.4.3\).*\(checkout:1.4.2, envoy:1.4.2\)/,
    );
  });

  test('those that differ only in their registry are given whole', () => {
    const items = family(STALLED);
    items[1].spec.template.spec.containers[0].image = 'mirror.example/checkout:1.4.3';
    expect(summarize(rowAt(items))).toMatch(
      /\(registry.example\/checkout:1.4.3\).*\(mirror.example\/checkout:1.4.3\)/,
    );
  });
});

test('Ready pods that wait out minReadySeconds are serving', () => {
  const items = family({ version: 'a', minReadySeconds: 300, sets: { a: [0, 4, 4, { ready: 4 }] } });
  expect(summarize(rowAt(items))).toBe(
    'The Deployment serves 4 of 4 pods. 4 pods are Ready and serving, but still waiting out minReadySeconds.',
  );
});

test('pods that their set counts as available are not waiting, though the Deployment lags', () => {
  const items = family({ ...ROLLING, sets: { '1.4.3': [4] }, status: { availableReplicas: 0 } });
  expect(summarize(rowAt(items))).toBe(
    'The new release (checkout:1.4.3) has 4 of 4 pods available. The Deployment serves 4 of 4 pods.',
  );
});

test('without its ReplicaSets it makes no claim about them', () => {
  const [deployment] = family(STALLED);
  expect(summarize(rowAt([deployment], null))).toBe(
    'The new release (checkout:1.4.3) has 1 of 4 pods updated. The Deployment serves 4 of 4 pods. The rollout has made no progress since 2030-01-01T00:00:00Z.',
  );
});

test('nor does it count pods towards a change that the controller has not observed', () => {
  const [deployment] = family({ version: 'b', sets: { a: [4] }, generation: 2, observed: 1 });
  expect(summarize(rowAt([deployment], null))).toMatch(
    /^The new release \(web:b\) is waiting; .* latest change\. The Deployment served 4 of 4 pods before that\./,
  );
});

test('5,000 live sets make it no longer', () => {
  const sets = Object.fromEntries(Array.from({ length: 5000 }, (_, index) => [`v${index}`, [1]]));
  const summary = summarize(stalled({ replicas: 5000, sets: { ...sets, '1.4.3': [0, 1] } }));
  expect(summary).toMatch(/\. Earlier releases still serve 5000 of 5000 pods\./);
  expect(summary.length).toBeLessThan(300);
});

test('it sends the reader to a tool only where that has a release', () => {
  const annotations = { 'meta.helm.sh/release-name': 'shop' };
  expect(summarize(stalled({ metadata: { annotations } }))).toContain(
    'managed by Helm (shop), so roll back there',
  );
  const labels = { 'app.kubernetes.io/managed-by': 'Helm' };
  expect(summarize(stalled({ metadata: { labels } }))).toBe(summarize(stalled()));
});
