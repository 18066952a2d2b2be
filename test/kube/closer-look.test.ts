// What the closer look asks of the watch cache, once a resource version is known.
import { expect, test } from 'vitest';
import { flattenTemplate } from '../../src/kube/decode/flatten.ts';
import { container, pod, waiting } from '../explain/pods.ts';
import { apiServer, sendStatus } from '../support/api-server.ts';
import { family } from '../support/objects.ts';
import { sourceOf } from '../support/source.ts';

const { signal } = new AbortController();

/** Each namespace has the same release, and so the same hashes. */
async function troubled(namespaces) {
  const items = Array.from({ length: namespaces }, (_, index) => {
    const own = family({ namespace: `team-${index}`, version: 'b', sets: { a: [4], b: [0, 1] } });
    return [...own, pod([container(waiting('ImagePullBackOff'))], { set: own[2] })];
  }).flat();
  for (const { metadata } of items) metadata.resourceVersion = '77';
  const api = await apiServer(items);
  const source = await sourceOf(api);
  const { families } = await source.read();
  const sets = families.map(({ sets }) => sets[0]);
  /** Checks that each set gets its own Pod, and returns the namespace of each request. */
  async function look() {
    api.calls = [];
    const answers = await Promise.all(
      sets.map((set, at) => source.pods(families[at].deployment.namespace, [set], signal)),
    );
    expect(answers).toMatchObject(
      sets.map(({ podKeys: { uid } }) => ({ pods: [{ setUid: uid }], cutShort: false })),
    );
    return api.calls.map(({ namespace }) => namespace ?? '*');
  }
  return { api, source, look };
}

test('the Pods of many namespaces come in one list, but never from etcd', async () => {
  const { look } = await troubled(20);
  expect(await look()).toHaveLength(20);
  expect(await look()).toEqual(['*']);
});

test('a few namespaces are asked one by one', async () => {
  const { look } = await troubled(2);
  await look();
  expect(await look()).toEqual(['team-0', 'team-1']);
});

test('so are many, if Pods may not be listed everywhere', async () => {
  const { api, look } = await troubled(20);
  api.intercept = ({ namespace }) => !namespace && ((response) => sendStatus(response, 403));
  await look();
  expect(await look()).toHaveLength(21);
});

test('the templates of many namespaces come in one list, and namesakes are told apart', async () => {
  const { api, source } = await troubled(20);
  const sets = api.items.filter(({ kind }) => kind === 'ReplicaSet');
  for (const { metadata, spec } of sets) spec.template.metadata.labels.home = metadata.namespace;
  api.calls = [];
  const wanted = ['web-a', 'web-b'].map((name) => ({ kind: 'ReplicaSet', name }));
  const answers = await Promise.all(
    Array.from({ length: 20 }, (_, index) => source.templates(`team-${index}`, wanted, signal)),
  );
  expect(answers.flat()).toEqual(sets.map(({ spec }) => flattenTemplate(spec.template)));
  expect(api.calls).toHaveLength(1);
});

test('two templates come in one list, and by name if the cache lacks one', async () => {
  const { api, source } = await troubled(2);
  const wanted = ['web-a', 'web-b'].map((name) => ({ kind: 'ReplicaSet', name }));
  for (const [cached, requests] of [
    [null, 1],
    [api.items.slice(0, 2), 2],
  ]) {
    Object.assign(api, { cached, calls: [] });
    expect(await source.templates('team-0', wanted, signal)).toEqual(
      [1, 2].map((at) => flattenTemplate(api.items[at].spec.template)),
    );
    expect(api.calls).toHaveLength(requests);
  }
});
