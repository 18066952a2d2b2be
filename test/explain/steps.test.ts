import { describe, expect, test } from 'vitest';
import { alertMessage } from '../../src/words/alert-message.ts';
import { looked, shown } from '../support/follow.ts';
import { at, family } from '../support/objects.ts';
import { rowAt, STALLED, stalled } from './rows.ts';

const UNDO = 'kubectl -n shop rollout undo deployment/checkout --to-revision=1';
const RESUME = 'kubectl -n shop rollout resume deployment/checkout';
const HELM = { 'meta.helm.sh/release-name': 'store', 'meta.helm.sh/release-namespace': 'releases' };
const HISTORY = 'helm -n releases history store';
const ROLL_BACK = 'helm -n releases rollback store NUMBER';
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

/** Revision 1 is from second 0 and revision 2 from second 100. `writers` maps a field manager to its last write. */
function written(writers, metadata, sets = {}) {
  const managedFields = Object.entries(writers).map(([manager, second]) => ({
    manager,
    time: at(second),
    fieldsV1: { 'f:spec': { 'f:template': {} } },
  }));
  return stalled({
    metadata: { ...metadata, managedFields },
    sets: { '1.4.2': [4], '1.4.3': [0, 1, 1, { created: 100 }], ...sets },
  });
}

describe('the steps', () => {
  test.each([
    ['kubectl', {}, [UNDO], /^Go back to revision 1 \(checkout:1.4.2\)\.$/],
    ['a label alone', { labels: { 'app.kubernetes.io/managed-by': 'Helm' } }, [UNDO], /^Go back to/],
    [
      'Helm',
      { annotations: HELM },
      [HISTORY, 'helm -n releases get manifest store --revision NUMBER | grep -w image', ROLL_BACK, UNDO],
      /the one before it.*NUMBER has registry.example\/checkout:1.4.2\. If it does not, skip to the last step/,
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
      [
        null,
        'flux -n gitops reconcile kustomization apps --with-source',
        `flux -n gitops suspend kustomization apps && ${UNDO}`,
        'flux -n gitops resume kustomization apps',
      ],
      /in Git.*Kustomization gitops\/apps.*stopgap.*once .* Flux has fetched the revert/,
    ],
    [
      'a Flux HelmRelease',
      { labels: flux('helm'), annotations: HELM },
      [
        null,
        expect.stringMatching(/^flux \$\(kubectl -n gitops get helmrelease apps .* reconcile kustomization /),
        'flux -n gitops reconcile helmrelease apps --with-source',
        `flux -n gitops suspend helmrelease apps && ${UNDO}`,
        'flux -n gitops resume helmrelease apps',
      ],
      /in Git.*HelmRelease gitops\/apps.*stopgap/,
    ],
    [
      "a Canary that is not Flagger's",
      { ownerReferences: [{ apiVersion: 'example.com/v1', kind: 'Canary', name: 'c', controller: true }] },
      [null],
      /in Canary \(c\), which owns/,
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
    expect(wayBack(row).command).toBe(expected[0] === UNDO ? UNDO : null);
  });

  test("mend Flagger's primary in its target, whose marks it has", () => {
    const owner = { apiVersion: 'flagger.app/v1beta1', kind: 'Canary', name: 'pay', controller: true };
    const row = stalled({ name: 'web-primary', metadata: { ownerReferences: [owner], annotations: HELM } });
    expect(shown(row).managedBy).toEqual({ tool: 'Flagger', release: 'pay' });
    expect(wayBack(row)).toMatchObject({ command: null, steps: [{ command: null }] });
    expect(captions(row)).toMatch(/^Undo the change in Deployment web, .*skipAnalysis: true on Canary pay /);
  });

  test.each([
    [{}, / patch deployment/],
    [{ annotations: HELM }, /^helm .* rollback/],
    [argo('store'), /^argocd app sync/],
    [{ labels: flux('kustomize') }, /^flux .* reconcile kustomization/],
    [{ labels: flux('helm') }, /^flux .* reconcile helmrelease/],
  ])('resume only once the template is back, under %j', (metadata, before) => {
    const all = commands(rowAt(family({ ...STALLED, paused: true, metadata }), null));
    expect(all.join()).not.toContain('rollout undo');
    expect(all[all.indexOf(RESUME) - 1]).toMatch(before);
    for (const joined of all.filter((command) => command?.includes(`&& ${RESUME}`)))
      expect(joined).toMatch(/ patch deployment.* && kubectl -n shop rollout resume/);
  });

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

describe('who wrote the template', () => {
  const instance = { labels: { 'app.kubernetes.io/instance': 'store' } };
  const both = { ...argo('store'), labels: flux('kustomize') };
  const argoAndHelm = { annotations: { ...argo('app').annotations, ...HELM } };
  const SYNC = 'argocd app sync store';
  const RECONCILE = 'flux -n gitops reconcile kustomization apps --with-source';

  test.each([
    ['Argo CD 2', { 'argocd-controller': 100 }, instance, SYNC],
    ['an early Argo CD 2', { 'argocd-application-controller': 100 }, instance, SYNC],
    ['Argo CD 2 after Helm', { helm: 0, 'argocd-controller': 100 }, { ...instance, annotations: HELM }, SYNC],
    ['Argo CD with a label of its own', { 'argocd-controller': 100 }, {}, 'argocd app sync APPLICATION'],
    ['Argo CD after Flux', { 'kustomize-controller': 0, 'argocd-controller': 100 }, both, SYNC],
    ['Flux after Argo CD', { 'argocd-controller': 0, 'kustomize-controller': 100 }, both, RECONCILE],
    ['Flux, which has taken all the fields', { 'kustomize-controller': 100 }, both, RECONCILE],
    ['Helm, long after Argo CD', { 'argocd-controller': -900, helm: 100 }, argoAndHelm, ROLL_BACK],
    ['a tool that embeds Helm', { fleetagent: 100 }, { annotations: HELM }, ROLL_BACK],
  ])('is %s', (_, writers, metadata, command) => {
    const row = written(writers, metadata);
    expect(commands(row)).toContain(command);
    expect(wayBack(row).command).toBeNull();
  });

  test("is not Argo CD by a chart's label alone", () => {
    const row = written({ 'kubectl-client-side-apply': 100 }, instance);
    expect([shown(row).managedBy, commands(row)]).toEqual([null, [UNDO]]);
  });

  test('may leave the application to be filled in', () => {
    expect(captions(written({ 'argocd-controller': 100 }, {}))).toContain('Fill in APPLICATION');
  });

  test.each([[{ 'argocd-controller': 0, 'argocd-server': 100 }], [{ 'argocd-server': 100 }]])(
    "is a person in Argo CD's UI, with no commit to revert: %j",
    (writers) => {
      const caption =
        "Go back to revision 1 (checkout:1.4.2). It was edited in Argo CD's UI, so there is no commit to revert.";
      expect(wayBack(written(writers, argo('store')))).toMatchObject({
        command: UNDO,
        steps: [{ caption, command: UNDO }],
      });
    },
  );

  test('is both Git and a person', () => {
    const row = written({ 'argocd-controller': 100, 'argocd-server': 150 }, argo('store'));
    expect(captions(row)).toMatch(/^Revert .* may not undo what argocd-server changed outside Git/);
  });

  test.each([
    [{ 'argocd-controller': 0 }, true],
    // Nothing says which of the two wrote last, and a revert in Git might not reach the bad change.
    [{ 'argocd-controller': 0, 'kubectl-set': 0 }, false],
  ])('is Argo CD only if it wrote alone, when both revisions are from one second: %j', (writers, syncs) => {
    const row = written(writers, argo('store'), { '1.4.3': [0, 1, 1, { created: 0 }] });
    expect(commands(row).includes(SYNC)).toBe(syncs);
  });

  test('is Helm, which has no release of what Argo CD deployed just before', () => {
    expect(commands(written({ 'argocd-controller': 0, helm: 100 }, argoAndHelm))).toEqual([UNDO]);
  });
});

describe("Helm's steps", () => {
  const byHelm = (sets?) => written({ helm: 100 }, { annotations: HELM }, sets);

  test('check no image where none changed', () => {
    const items = family({ ...STALLED, metadata: { annotations: HELM } });
    const [current] = items[0].spec.template.spec.containers;
    items[1].spec.template.spec.containers = [{ ...current, args: ['--old'] }];
    const changes = [{ field: 'containers[checkout].args', kind: 'removed', from: null, to: null }];
    const row = looked(rowAt(items), { changes });
    expect(commands(row)).toEqual([HISTORY, ROLL_BACK]);
    expect(captions(row) + alertMessage(row).wayBack).not.toContain('Check');
  });

  test('give one time, that of the first bad revision', () => {
    expect(captions(byHelm()).match(/\d+ \w+ \d+ [\d:]+ UTC/g)).toEqual(['1 Jan 2030 00:01:40 UTC']);
  });

  test('give no time if the first bad revision is gone', () => {
    const row = byHelm({ '1.4.3': [0, 1, 1, { revision: 3, created: 100 }] });
    expect(captions(row)).toContain('NUMBER is the last release before the bad change.');
    expect(captions(row) + alertMessage(row).wayBack).not.toContain('UTC');
  });
});

test.each([
  [{}, UNDO],
  [
    { metadata: { annotations: HELM } },
    'Run "helm -n releases history store". The bad release is the last one from no later than 1 Jan 2030 00:00:00 UTC. NUMBER is the one before it, passing over any that failed. Add -o yaml to see the time zone of each. Check that "helm -n releases get manifest store --revision NUMBER" has registry.example/checkout:1.4.2. Then run "helm -n releases rollback store NUMBER".',
  ],
  [
    { metadata: argo('store') },
    'Revert the change in Git, so that Argo CD (store) deploys revision 1 (checkout:1.4.2) again.',
  ],
  [
    { sets: { '1.4.3': [0, 4] } },
    'This is the first rollout, so there is no earlier revision to go back to. See more: kubectl -n shop describe deployment/checkout',
  ],
  [{ sets: { '1.4.3': [4] }, says: undefined }, 'See more: kubectl -n shop describe deployment/checkout'],
  [
    { metadata: { annotations: { 'meta.helm.sh/release-name': 'x'.repeat(400) } } },
    'The steps are on its status page.',
  ],
])("an alert's way back %#", (state, text) => expect(alertMessage(stalled(state)).wayBack).toBe(text));
