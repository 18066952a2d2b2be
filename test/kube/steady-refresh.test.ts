import { describe, expect, test } from 'vitest';
import { ReadError } from '../../src/kube/source.ts';
import { apiServer, sendJson, sendStatus } from '../support/api-server.ts';
import { at, family, listingOf, quietFleet } from '../support/objects.ts';
import { sourceOf } from '../support/source.ts';

const LARGE = { history: 9, namespaces: 2 };
const ignore = () => {};

/** `refresh()` checks the census against a full one, and returns the ReplicaSet lists that it took. */
async function reading(items, settings?) {
  const api = await apiServer(items);
  const { read } = await sourceOf(api, settings);
  async function refresh(signal?) {
    api.calls = [];
    const sorted = ({ families }) =>
      families.toSorted((a, b) => a.deployment.uid.localeCompare(b.deployment.uid));
    expect(sorted(await read(signal))).toEqual(sorted(listingOf(api.items)));
    return api.calls
      .filter(({ kind, page }) => kind === 'ReplicaSet' && page === 0)
      .map(({ namespace, query }) => query.get('labelSelector') ?? namespace ?? 'all');
  }
  function replace(index, state) {
    const name = `app-${index}`;
    const { namespace } = api.items.find(({ metadata }) => metadata.name === name).metadata;
    api.items = [
      ...api.items.filter(({ metadata }) => metadata.labels.app !== name),
      ...family({ name, namespace, generation: 2, ...state }),
    ];
  }
  expect(await refresh()).toEqual(['all']);
  return { api, read, refresh, replace };
}

const FINISHED = { version: 'v2', sets: { v1: [0], v2: [4] } };

test('only the sets of changed Deployments are listed, in one request to a namespace', async () => {
  const { refresh, replace } = await reading(quietFleet(120, LARGE));
  expect(await refresh()).toEqual([]);
  for (const index of [7, 8, 10]) replace(index, FINISHED);
  expect(await refresh()).toEqual(['app=app-7', 'app in (app-8,app-10)']);
  expect(await refresh()).toEqual([]);
});

test('history that the controller has yet to trim is listed until it has', async () => {
  const { api, refresh, replace } = await reading(quietFleet(120, LARGE));
  replace(7, { ...FINISHED, revisionHistoryLimit: 0 });
  await refresh();
  api.items = api.items.filter(({ metadata }) => metadata.name !== 'app-7-v1');
  expect(await refresh()).toEqual(['app=app-7']);
  expect(await refresh()).toEqual([]);
});

test.each([
  ['pending', { observed: 1 }],
  ['paused', { paused: true }],
])('the sets of a %s change are listed every time, since they change alone', async (_, state) => {
  const { api, refresh, replace } = await reading(quietFleet(120, LARGE));
  replace(7, { version: 'v2', sets: { v1: [4] }, ...state });
  await refresh();
  api.items.at(-1).status.conditions = [{ type: 'ReplicaFailure', status: 'True' }];
  expect(await refresh()).toEqual(['app=app-7']);
});

test('a namespace is listed whole when its selectors share no key, and everything when most have changed', async () => {
  const { refresh, replace } = await reading(quietFleet(120, LARGE));
  replace(0, FINISHED);
  replace(2, { ...FINISHED, selector: { matchExpressions: [{ key: 'app', operator: 'Exists' }] } });
  expect(await refresh()).toEqual(['team-0']);
  for (let index = 0; index < 120; index++) replace(index, FINISHED);
  expect(await refresh()).toEqual(['all']);
});

test.each([
  ['between sweeps', 600_000],
  ['in a sweep', 0],
])('a family that did not change stays the same object %s', async (_, sweepInterval) => {
  const { read, replace } = await reading(quietFleet(120, LARGE), { sweepInterval });
  // Its sets are listed every time.
  replace(9, { version: 'v2', sets: { v1: [4] }, paused: true });
  const before = (await read()).families;
  replace(7, FINISHED);
  const fresh = (await read()).families.filter((family) => !before.includes(family));
  expect(fresh.map(({ deployment }) => deployment.name)).toEqual(['app-7']);
});

test('sets that do not add up to their Deployment are listed until they do', async () => {
  const { api, refresh, replace } = await reading(quietFleet(120, LARGE));
  replace(7, FINISHED);
  const newSet = api.items.pop();
  await refresh();
  expect(await refresh()).toEqual(['app=app-7']);
  api.items.push(newSet);
  expect([await refresh(), await refresh()]).toEqual([['app=app-7'], []]);
});

test('a change is not lost to a refresh that fails', async () => {
  const { api, refresh, replace } = await reading(quietFleet(120, LARGE));
  replace(7, FINISHED);
  api.intercept = ({ kind }) => kind === 'ReplicaSet' && ((response) => sendStatus(response, 500));
  await expect(refresh()).rejects.toThrow('HTTP 500');
  api.intercept = ignore;
  expect(await refresh()).toEqual(['app=app-7']);
});

test.each([
  ['it fits in two pages', 100, 600_000],
  ['the sweep is due', 120, 0],
])('everything is listed when %s', async (_, size, sweepInterval) => {
  const { refresh } = await reading(quietFleet(size, LARGE), { sweepInterval });
  expect(await refresh()).toEqual(['all']);
});

describe('changes in 160 of 400 namespaces', () => {
  async function refreshOf(selector) {
    const items = quietFleet(600, { history: 9, namespaces: 400 });
    for (const { kind, metadata, spec } of selector ? items : []) {
      Object.assign(metadata.labels, selector.matchLabels);
      if (kind === 'Deployment') spec.selector = selector;
    }
    const { api, refresh, replace } = await reading(items, { concurrency: 4 });
    for (let index = 0; index < 160; index++) replace(index, { ...FINISHED, ...(selector && { selector }) });
    return { lists: await refresh(), api };
  }

  test('are read by one search', async () => {
    expect((await refreshOf()).lists).toEqual([expect.stringMatching(/^app in \(app-0,.*,app-159\)$/)]);
  });

  test('are read by a sweep if they all select alike, which takes fewer round trips', async () => {
    const { lists, api } = await refreshOf({ matchLabels: { tier: 'web' } });
    expect(lists).toEqual(['all']);
    expect(api.calls.length).toBeLessThanOrEqual(14);
  });
});

test('the lists of several namespaces are sent side by side', async () => {
  const { api, refresh, replace } = await reading(quietFleet(120, LARGE), { concurrency: 2 });
  for (const index of [7, 8]) replace(index, FINISHED);
  const held = [];
  api.intercept = ({ namespace }) =>
    namespace &&
    ((response, list) => held.push(() => sendJson(response, 200, list)) === 2 && held.map((send) => send()));
  expect(await refresh()).toHaveLength(2);
});

test('lists that ran out of time are not repeated', async () => {
  const { api, refresh, replace } = await reading(quietFleet(120, LARGE));
  replace(7, FINISHED);
  const deadline = new AbortController();
  const late = new ReadError('timeout', 'too late', '');
  api.intercept = ({ namespace }) => namespace && (() => deadline.abort(late));
  await expect(refresh(deadline.signal)).rejects.toThrow('too late');
  expect(await refresh()).toEqual(['all']);
});

describe('the watch cache', () => {
  const BEFORE = { version: 'v2', sets: { v1: [4], v2: [0, 1] }, status: { unavailableReplicas: 1 } };

  /** `servedBy()` refreshes, and says where each namespace's list was sent. */
  async function withCache() {
    const items = quietFleet(120, LARGE);
    items[1].metadata.resourceVersion = '77';
    const { api, refresh, replace } = await reading(items);
    async function servedBy() {
      await refresh();
      return api.calls
        .filter(({ namespace }) => namespace)
        .map(({ query }) => query.get('resourceVersion') ?? 'etcd');
    }
    return { api, replace, servedBy };
  }

  test('answers alone when its sets add up to the status, and is no older than any set seen', async () => {
    const { api, replace, servedBy } = await withCache();
    replace(7, FINISHED);
    expect(await servedBy()).toEqual(['77']);
    replace(8, BEFORE);
    expect(await servedBy()).toEqual(['77']);
    expect(api.calls.at(-1).query.get('resourceVersionMatch')).toBe('NotOlderThan');
  });

  test('is asked with no limit, which would send Kubernetes 1.30 to etcd, unless the answer is too large', async () => {
    const { api, replace, servedBy } = await withCache();
    api.intercept = ({ query }) =>
      !query.has('limit') && ((response) => sendJson(response, 200, 'x'.repeat(17 * 1024 * 1024)));
    replace(7, FINISHED);
    await servedBy();
    const limits = api.calls.filter(({ namespace }) => namespace).map(({ query }) => query.get('limit'));
    expect(limits).toEqual([null, '31']);
  });

  test.each([
    ['the new set is missing', { version: 'v2', sets: { v1: [4] } }, BEFORE],
    ['it shows nothing new', FINISHED, { ...FINISHED, generation: 3 }],
    [
      'a pod of an old set stands in for one of the new',
      { ...BEFORE, sets: { v1: [3, 4], v2: [1] } },
      { ...BEFORE, sets: { v1: [3], v2: [1, 2] } },
    ],
    ['a count is behind', BEFORE, { version: 'v2', sets: { v1: [4], v2: [1] } }],
    [
      'the only live set is not yet scaled',
      FINISHED,
      { ...FINISHED, replicas: 6, sets: { v1: [0], v2: [4, 4, 6] } },
    ],
    [
      'an old set is not yet scaled',
      { version: 'v2', sets: { v1: [4], v2: [1] } },
      { version: 'v2', sets: { v1: [4, 4, 3], v2: [1] } },
    ],
    [
      'the new set is not yet scaled',
      { version: 'v2', sets: { v1: [3], v2: [1] } },
      { ...BEFORE, sets: { v1: [3], v2: [1, 1, 2] } },
    ],
  ])('gives way to etcd when %s', async (_, stale, fresh) => {
    const { api, replace, servedBy } = await withCache();
    replace(7, stale);
    api.cached = api.items;
    if (fresh.generation) await servedBy();
    replace(7, fresh);
    expect((await servedBy()).at(-1)).toBe('etcd');
  });

  test.each([
    ['after', 2, ['77']],
    ['with', 1, ['77', 'etcd']],
  ])('sets that do not add up, and were written %s their Deployment', async (_, seconds, expected) => {
    const { api, replace, servedBy } = await withCache();
    replace(7, FINISHED);
    const writes = (second) => ['', 'status'].map((subresource) => ({ subresource, time: at(second) }));
    const named = (name) => api.items.find(({ metadata }) => metadata.name === name);
    named('app-7').metadata.managedFields = writes(1);
    named('app-7-v2').metadata.managedFields = writes(seconds);
    named('app-7-v2').status.readyReplicas = 3;
    expect(await servedBy()).toEqual(expected);
    expect(await servedBy()).toEqual(['etcd']);
  });

  test('gives way to etcd when it fails, as it does after etcd is restored from a backup', async () => {
    const { api, replace, servedBy } = await withCache();
    api.intercept = ({ query }) =>
      query.has('resourceVersion') &&
      ((response) => sendStatus(response, 504, 'Too large resource version', { 'retry-after': '1' }));
    replace(7, FINISHED);
    expect(await servedBy()).toEqual(['77', 'etcd']);
  });
});
