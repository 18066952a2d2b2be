import { describe, expect, test } from 'vitest';
import { alertWayBack } from '../../src/words/alert-message.ts';
import { looked, shown } from '../support/follow.ts';
import { family } from '../support/objects.ts';
import { rowAt, STALLED, stalled } from './rows.ts';

const UNDO = 'kubectl -n shop rollout undo deployment/checkout --to-revision=1';
const RESUME = 'kubectl -n shop rollout resume deployment/checkout';
const HELM = { 'meta.helm.sh/release-name': 'store', 'meta.helm.sh/release-namespace': 'releases' };
const flux = (group) => ({
  [`${group}.toolkit.fluxcd.io/name`]: 'apps',
  [`${group}.toolkit.fluxcd.io/namespace`]: 'gitops',
});
const argo = (application) => ({
  annotations: { 'argocd.argoproj.io/tracking-id': `${application}:apps/Deployment:shop/checkout` },
});
const wayBack = (row) => shown(row).rollbackTo;
const commands = (row) => wayBack(row).steps.map((step) => step.command);
const captions = (row) =>
  wayBack(row)
    .steps.map((step) => step.caption)
    .join(' ');

describe('the steps', () => {
  test.each([
    ['kubectl', {}, [UNDO], /^Go back to revision 1 \(checkout:1.4.2\)\.$/],
    ['a label alone', { labels: { 'app.kubernetes.io/managed-by': 'Helm' } }, [UNDO], /^Go back to/],
    [
      'Helm',
      { annotations: HELM },
      ['helm -n releases history store', null, null],
      /deployed at 1 Jan 2030 00:00:00 UTC.*the one before it.*"helm -n releases rollback store NUMBER"/,
    ],
    [
      'Argo CD',
      argo('store'),
      [null, expect.stringMatching(/^argocd app terminate-op store; /), 'argocd app sync store', UNDO],
      /in Git.*stopgap: Argo CD undoes it/,
    ],
    [
      'Argo CD, in any namespace',
      argo('team_store'),
      [null, expect.stringContaining('team/store'), 'argocd app sync team/store', UNDO],
      /stopgap/,
    ],
    [
      "Argo CD's mark, copied from another object",
      { annotations: { 'argocd.argoproj.io/tracking-id': 'store:apps/Deployment:staging/checkout' } },
      [UNDO],
      /^Go back to/,
    ],
    [
      'a Flux Kustomization',
      { labels: flux('kustomize') },
      [null, 'flux -n gitops reconcile kustomization apps --with-source', UNDO],
      /in Git.*stopgap: Flux undoes it/,
    ],
    [
      'a Flux HelmRelease',
      { labels: flux('helm'), annotations: HELM },
      [null],
      /HelmRelease gitops\/apps in Git.*stopgap/,
    ],
    [
      'an operator',
      { ownerReferences: [{ kind: 'Kafka', name: 'events', controller: true }], annotations: HELM },
      [null],
      /in Kafka \(events\).*would overwrite/,
    ],
  ])('with %s', (_, metadata, expected, words) => {
    const row = stalled({ metadata });
    expect(commands(row)).toEqual(expected);
    expect(captions(row)).toMatch(words);
    expect(wayBack(row).command).toBe(UNDO);
  });

  test.each([{}, { annotations: HELM }, argo('store')])(
    'resume only once the template is back, under %j',
    (metadata) => {
      const all = commands(rowAt(family({ ...STALLED, paused: true, metadata }), null));
      expect(all.at(-1)).toBe(RESUME);
      expect(all.join()).not.toContain('rollout undo');
      for (const before of all.filter((_, index) => all[index + 1] === RESUME))
        expect(String(before)).toMatch(/ patch deployment|^argocd app sync|^null$/);
    },
  );

  test('warn of a ConfigMap that only the earlier revision reads, which may have been pruned', () => {
    const read = (name) => [{ object: `ConfigMap ${name}`, key: null, optional: false, asVolume: false }];
    const changes = [{ field: 'containers[checkout].envFrom', kind: 'changed', from: null, to: null }];
    const row = looked(stalled(), { changes, reads: read('app-b2'), earlierReads: read('app-a1') });
    expect(captions(row)).toContain('It needs ConfigMap app-a1, so check first');
  });

  test('keep a name from the cluster to one word, which is no flag', () => {
    expect(commands(stalled({ name: "x'; $(id)" }))[0]).toContain(`undo 'deployment/x'\\''; $(id)' --to`);
    const annotations = { 'meta.helm.sh/release-name': '--kube-apiserver=x; id' };
    expect(commands(stalled({ metadata: { annotations } }))[0]).toBe(
      "helm -n shop history 'kube-apiserver=x; id'",
    );
  });
});

test.each([
  [{}, UNDO],
  [
    { metadata: { annotations: HELM } },
    'Run "helm -n releases history store". The bad release is the last one from no later than 1 Jan 2030 00:00:00 UTC. NUMBER is the one before it, passing over any that failed. Check that "helm -n releases get manifest store --revision NUMBER" has registry.example/checkout:1.4.2. Then run "helm -n releases rollback store NUMBER".',
  ],
  [
    { metadata: argo('store') },
    'Revert the change in Git, so that Argo CD (store) deploys revision 1 (checkout:1.4.2) again.',
  ],
  [
    { sets: { '1.4.3': [0, 4] } },
    'This is the first rollout, so there is no earlier revision to go back to.',
  ],
  [
    { sets: { '1.4.3': [4] }, says: undefined },
    'Look first at what this shows: kubectl -n shop describe deployment/checkout',
  ],
  [
    { metadata: { annotations: { 'meta.helm.sh/release-name': 'x'.repeat(400) } } },
    'The steps are on its status page.',
  ],
])("an alert's way back %#", (state, text) => expect(alertWayBack(stalled(state))).toBe(text));
