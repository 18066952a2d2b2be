import { describe, expect, test } from 'vitest';
import { alertWayBack } from '../../src/words/alert-message.ts';
import { looked, shown } from '../support/follow.ts';
import { at, family, recording } from '../support/objects.ts';
import { play, quiet } from '../track/timeline.ts';
import { rowAt, STALLED, stalled } from './rows.ts';

const UNDO = 'kubectl -n shop rollout undo deployment/checkout --to-revision=1';
const RESUME = 'kubectl -n shop rollout resume deployment/checkout';
const HELM = { 'meta.helm.sh/release-name': 'store', 'meta.helm.sh/release-namespace': 'releases' };
const RECREATE = { strategy: { type: 'Recreate' } };
const flux = (group) => ({
  [`${group}.toolkit.fluxcd.io/name`]: 'apps',
  [`${group}.toolkit.fluxcd.io/namespace`]: 'gitops',
});
const argo = (application) => ({
  annotations: { 'argocd.argoproj.io/tracking-id': `${application}:apps/Deployment:shop/checkout` },
});
const wayBack = (row) => shown(row).rollbackTo;
const noWayBack = (row) => shown(row).noWayBack;
const commands = (row) => wayBack(row).steps.map((step) => step.command);
const captions = (row) =>
  wayBack(row)
    .steps.map((step) => step.caption)
    .join(' ');

/** Short of pods since a second. */
function outage(since, more) {
  const items = family({ ...STALLED, ...more });
  items[0].status.conditions.push({ type: 'Available', status: 'False', lastTransitionTime: at(since) });
  return items;
}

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

describe('the revision', () => {
  test('is the one that serves, not the previous one', () => {
    const row = stalled({ sets: { good: [3], '1.4.2': [0, 1], '1.4.3': [0, 1] } });
    expect(wayBack(row)).toMatchObject({ revision: 1, serving: true });
  });

  test('is the previous one in an outage, with a warning unless it was seen serving', () => {
    const row = rowAt(recording('recreate-stalled'), null);
    expect(wayBack(row)).toMatchObject({ revision: 1, serving: false });
    expect(captions(row)).toContain('Revision 1 was not seen serving');
    const bad = { version: 'b', sets: { a: [0], b: [0, 4] }, says: ['ReplicaSetUpdated', 'b'] };
    expect(captions(play([quiet(RECREATE), [10, bad], [700]]).last)).toBe('Go back to revision 1 (web:a).');
  });

  test('is never one that came and went within the outage', () => {
    const sets = (created) => ({
      '1.4.1': [0, 0, 0, { created }],
      '1.4.2': [0, 0, 0, { created: -100 }],
      '1.4.3': [0, 4],
    });
    expect(wayBack(rowAt(outage(-100, { ...RECREATE, sets: sets(-900) }))).revision).toBe(1);
    expect(noWayBack(rowAt(outage(-900, { ...RECREATE, sets: sets(-900) })))).toMatch(/either failed or/);
  });

  test('is never one that was rolled back from', () => {
    const sets = { bad: [0, 0, 0, { revision: 2 }], '1.4.3': [0, 4, 4, { revision: 3, history: '1' }] };
    const row = rowAt(outage(700, { sets, says: ['NewReplicaSetAvailable', '1.4.3', 600] }));
    expect(wayBack(row)).toBeNull();
    expect(noWayBack(row)).not.toBeNull();
  });

  test('is never the one that a stalled rollback is leaving, even while that serves', () => {
    const row = stalled({
      sets: { b: [4, 4, 4, { revision: 2 }], '1.4.3': [0, 1, 1, { revision: 3, history: '1' }] },
    });
    expect([wayBack(row), noWayBack(row)]).toEqual([null, expect.stringContaining('not offered again')]);
  });

  test('is the one that serves when a release that was undone is deployed again', () => {
    const sets = {
      b: [4, 4, 4, { revision: 3, history: '1' }],
      '1.4.3': [0, 1, 1, { revision: 4, history: '2' }],
    };
    expect(wayBack(stalled({ sets })).revision).toBe(3);
  });

  test('is never one of unknown fate that a stalled rollback has left', () => {
    const sets = { b: [0, 0, 0, { revision: 2 }], '1.4.3': [0, 4, 4, { revision: 3, history: '1' }] };
    const row = stalled({ ...RECREATE, sets });
    expect([row.revisions[1].fared, wayBack(row)]).toEqual(['unknown', null]);
  });

  test('is never one that was seen to fail, even if it once looked good', () => {
    const { last } = play([
      quiet(RECREATE),
      [10, { version: 'b', sets: { a: [0], b: [4] }, says: ['NewReplicaSetAvailable', 'b'] }],
      [90, { look: { failing: true } }],
      [100, { version: 'c', sets: { a: [0], b: [0], c: [0, 4] }, says: ['ReplicaSetUpdated', 'c'] }],
      [700],
    ]);
    expect(wayBack(last).revision).toBe(1);
  });

  test('is one that served, before a later one that was watched and never seen to finish', () => {
    const begun = (version, sets) => ({ version, sets, says: ['ReplicaSetUpdated', version] });
    const { last } = play([
      quiet(RECREATE),
      [10, begun('b', { a: [0], b: [0, 4] })],
      [40, begun('c', { a: [0], b: [0], c: [0, 4] })],
      [700],
    ]);
    expect(last.revisions.map(({ fared }) => fared)).toEqual(['failed', 'unknown', 'served']);
    expect(wayBack(last).revision).toBe(1);
  });

  test('is never one that was watched, was not seen to finish, and serves only a few pods', () => {
    const begun = (version, sets) => ({ version, sets, says: ['ReplicaSetUpdated', version] });
    const last = (pods) =>
      play([[0, { ...begun('a', { a: [3, 4] }) }], [40, begun('b', { a: [pods], b: [0, 5 - pods] })], [700]])
        .last;
    expect(last(1).revisions[1]).toMatchObject({ watched: true, fared: 'unknown' });
    expect([last(1), last(4)].map((row) => wayBack(row)?.revision)).toEqual([undefined, 1]);
  });

  test('is never one that was watched and not seen to finish, while its pods are being replaced', () => {
    const begun = (version, sets) => ({ version, sets, says: ['ReplicaSetUpdated', version] });
    const look = { cause: { reason: 'starting' }, earlierCause: { reason: 'starting' } };
    const after = (first) => play([first, [40, begun('b', { a: [0, 4], b: [0, 1] })], [700, { look }]]).last;
    expect(after([0, begun('a', { a: [3, 4] })]).advice.wayBack).toBeNull();
    expect(after(quiet()).advice.wayBack.revision).toBe(1);
  });

  test('is never one that was watched and not seen to finish, even if there is no other', () => {
    const begun = (version, sets) => ({ version, sets, says: ['ReplicaSetUpdated', version] });
    const { last } = play([[0, begun('a', { a: [3, 4] })], [40, begun('b', { a: [0], b: [0, 4] })], [700]]);
    expect([last.revisions[1].fared, wayBack(last)]).toEqual(['unknown', null]);
  });

  test('is never one that is gone', () => {
    const row = stalled({ ...RECREATE, sets: { '1.4.3': [0, 4, 4, { revision: 5 }] } });
    expect(noWayBack(row)).toMatch(/^The cluster no longer has/);
  });
});

describe('one is needed', () => {
  test.each([
    'storefront-halfway',
    'recreate-mid-roll',
    'first-rollout-starting',
    'scale-up',
    'one-pod-unready',
  ])('not by %s', (name) => {
    const row = rowAt(recording(name), null);
    expect([wayBack(row), noWayBack(row)]).toEqual([null, null]);
  });

  test('by a rollout that is failing', () => {
    const row = rowAt(recording('no-deadline-bad-image'), null);
    expect(wayBack(looked(row, { failing: true })).revision).toBe(1);
  });

  test('by a Recreate that has been down for a minute', () => {
    const down = { version: 'b', sets: { a: [0], b: [0, 4] }, says: ['ReplicaSetUpdated', 'b'] };
    const after = (seconds) => wayBack(play([quiet(RECREATE), [10, down], [10 + seconds]]).last)?.revision;
    expect([after(59), after(60)]).toEqual([undefined, 1]);
  });

  test('by a release that lost its pods within an hour of finishing', () => {
    const lostAt = (second) =>
      rowAt(
        outage(second, { sets: { a: [0], '1.4.3': [0, 4] }, says: ['NewReplicaSetAvailable', '1.4.3'] }),
        second,
      );
    expect(wayBack(lostAt(3600)).revision).toBe(1);
    expect([wayBack(lostAt(3601)), noWayBack(lostAt(3601))]).toEqual([
      null,
      expect.stringMatching(/^Nothing shows that a release came shortly before/),
    ]);
  });

  test('by a first rollout that stalls, which has none', () => {
    expect(noWayBack(rowAt(recording('first-rollout-never-ready'), null))).toMatch(
      /^This is the first rollout/,
    );
  });
});

test('between two crashes, the way back still reaches past a release that failed before it', () => {
  const { last } = play([
    quiet(),
    [
      10,
      {
        version: 'b',
        sets: { a: [4], b: [0, 1] },
        says: ['ReplicaSetUpdated', 'b'],
        look: { failing: true },
      },
    ],
    [60, { version: 'c', sets: { a: [0], b: [0], c: [4] }, says: ['NewReplicaSetAvailable', 'c', 60] }],
    [305, { look: { failing: true } }],
  ]);
  expect(wayBack(last)).toMatchObject({ revision: 1 });
});
