// The requests of the closer look.
import { expect, test } from 'vitest';
import { container, pod, waiting } from '../explain/pods.ts';
import { apiServer, sendStatus } from '../support/api-server.ts';
import { family } from '../support/objects.ts';
import { sourceOf } from '../support/source.ts';
import { flattenTemplate } from '../../src/kube/decode/flatten.ts';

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
  /** Checks that each set gets its own Pod, and says where each list was sent. */
  async function look() {
    api.calls = [];
    const answers = await Promise.all(
      sets.map((set, at) => source.pods(families[at].deployment.namespace, [set], signal)),
    );
    expect(answers).toMatchObject(
      sets.map(({ podKeys: { uid } }) => ({ pods: [{ setUid: uid }], cutShort: false })),
    );
    return api.calls.map(({ query }) => query.get('resourceVersion') ?? 'etcd');
  }
  return { api, source, look };
}

test('Pods come from the watch cache, once a resource version is known', async () => {
  const { look } = await troubled(1);
  expect([await look(), await look()]).toEqual([['etcd'], ['77']]);
});

test('templates are listed by name, and one that is gone is null', async () => {
  const { api, source } = await troubled(2);
  const wanted = ['web-a', 'web-b', 'web-gone'].map((name) => ({
    kind: 'ReplicaSet',
    namespace: 'team-1',
    name,
  }));
  for (const { metadata, spec } of api.items.filter(({ kind }) => kind === 'ReplicaSet'))
    spec.template.metadata.labels.home = metadata.namespace;
  expect(await Promise.all(source.templates('*', wanted, signal))).toEqual([
    ...[5, 6].map((at) => flattenTemplate(api.items[at].spec.template)),
    null,
  ]);
});

test('many templates come in one answer, each from its own namespace, and by name if that fails', async () => {
  const { api, source } = await troubled(6);
  const sets = api.items.filter(({ kind }) => kind === 'ReplicaSet');
  for (const { metadata, spec } of sets) spec.template.metadata.labels.home = metadata.namespace;
  const wanted = sets.map(({ kind, metadata: { namespace, name } }) => ({ kind, namespace, name }));
  const requests = async () => {
    api.calls = [];
    expect(await Promise.all(source.templates('*', wanted, signal))).toEqual(
      sets.map(({ spec }) => flattenTemplate(spec.template)),
    );
    return api.calls.length;
  };
  expect(await requests()).toBe(1);
  api.intercept = ({ namespace }) => !namespace && ((response) => sendStatus(response, 403));
  expect(await requests()).toBe(13);
});
