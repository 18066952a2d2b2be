// Large objects, many namespaces and scopes that hang.
import { describe, expect, test } from 'vitest';
import { FULL_PAGE_BYTES, MAX_PAGE_BYTES, PAGE_BYTES } from '../../../src/kube/limits.ts';
import { container, pod, waiting } from '../../explain/pods.ts';
import { apiServer, sendJson } from '../../support/api-server.ts';
import { EPOCH, family, quietFleet } from '../../support/objects.ts';
import { check, serve } from '../../support/program.ts';
import { sourceOf } from '../../support/source.ts';
import { until } from '../../support/until.ts';

const hang = () => {};
const scopesUpTo = (count) => Array.from({ length: count }, (_, index) => `team-${index}`);

function withTemplatesOf(bytes, items) {
  const env = [{ name: 'CONFIG', value: 'x'.repeat(bytes) }];
  for (const { spec } of items) spec.template.spec.containers[0].env = env;
  return items;
}

describe('pages are sized by their bytes', () => {
  test('550 sets with 280 kB templates are read', { timeout: 120_000 }, async () => {
    expect(500 * 280_000).toBeGreaterThan(MAX_PAGE_BYTES);
    const api = await apiServer(withTemplatesOf(280_000, quietFleet(50, { history: 10 })));
    const { families } = await (await sourceOf(api)).read();
    expect(families.map(({ sets }) => sets.length)).toEqual(Array(50).fill(11));

    const limits = api.calls
      .filter(({ kind }) => kind === 'ReplicaSet')
      .map(({ query }) => Number(query.get('limit')));
    expect(limits[0]).toBe(500);
    expect(limits[1] * 280_000).toBeLessThan(FULL_PAGE_BYTES);
    expect(Math.max(...limits.slice(2)) * 280_000).toBeLessThan(PAGE_BYTES);
  });

  test('the next list starts small, and grows again when the objects shrink', async () => {
    const api = await apiServer(withTemplatesOf(1_000_000, quietFleet(5)));
    const { read } = await sourceOf(api);
    const firstLimit = async () => {
      api.calls = [];
      await read();
      return api.calls[0].query.get('limit');
    };
    expect([await firstLimit(), await firstLimit()]).toEqual(['500', '4']);
    api.items = quietFleet(5);
    expect([await firstLimit(), await firstLimit()]).toEqual(['4', '500']);
  });

  test('a page that is large whatever the limit is still read', async () => {
    const api = await apiServer(withTemplatesOf(FULL_PAGE_BYTES / 2, quietFleet(2)));
    const whole = (kind) => ({ kind: `${kind}List`, items: api.items.filter((item) => item.kind === kind) });
    api.intercept =
      ({ kind }) =>
      (response) =>
        sendJson(response, 200, whole(kind));
    expect((await (await sourceOf(api)).read()).families).toHaveLength(2);
  });
});

describe('when 24 of 60 scopes hang', () => {
  const scopes = scopesUpTo(60);
  const [hanging, healthy] = [scopes.slice(0, 24), scopes.slice(24)];

  async function partlyHanging() {
    const api = await apiServer(quietFleet(60, { namespaces: 60 }));
    api.intercept = ({ namespace }) => hanging.includes(namespace) && hang;
    return api;
  }

  test('the others are read again and again before one hanging request has timed out', async () => {
    const api = await partlyHanging();
    const exporter = await serve([...api.args, '-n', scopes.join(), '--request-timeout=1h'], { wait: false });
    const reads = (scope) =>
      api.calls.filter(({ namespace, kind }) => namespace === scope && kind === 'ReplicaSet');
    await until('three reads of each', () => healthy.every((scope) => reads(scope).length >= 3));
    const census = await exporter.census();
    expect(census.scopes.filter(({ up }) => up).map(({ scope }) => scope)).toEqual(healthy);
    expect(await exporter.metric('refresh_failures_total', { reason: 'timeout' })).toBe(0);
  });

  test('the others still get their closer look', async () => {
    const api = await partlyHanging();
    api.items.push(...family({ namespace: 'team-59', version: 'v2', sets: { v1: [4], v2: [0, 1] } }));
    const exporter = await serve(
      [...api.args, '-n', scopes.join(), '--request-timeout=1h', '--interval=1s'],
      { wait: false },
    );
    const changes = await until('its changes', async () => (await exporter.row('team-59', 'web')).changes);
    expect(changes).toMatchObject([{ field: 'containers[web].image' }]);
  });

  test('check blames only those that hang', async () => {
    const api = await partlyHanging();
    const { code, stdout } = await check([
      ...api.args,
      '-n',
      scopes.join(),
      '--refresh-timeout=2s',
      '-o',
      'json',
    ]);
    expect(code).toBe(2);
    expect(JSON.parse(stdout).scopes.map(({ errorReason }) => errorReason)).toEqual([
      ...hanging.map(() => 'timeout'),
      ...healthy.map(() => null),
    ]);
  });
});

test.each([
  ['every scope', 1, () => 400],
  ['every scope', 2, () => 400],
  ['one scope', 2, (namespace) => (namespace === 'team-5' ? 1000 : 50)],
])(
  'a server that is slow for %s is waited for in a full queue, at --concurrency %i',
  async (_, concurrency, delayOf) => {
    const api = await apiServer(quietFleet(6, { namespaces: 6 }));
    api.intercept =
      ({ namespace }) =>
      (response, list) =>
        setTimeout(sendJson, delayOf(namespace), response, 200, list);
    const exporter = await serve([...api.args, '-n', scopesUpTo(6).join(), `--concurrency=${concurrency}`]);
    expect((await exporter.census()).complete).toBe(true);
  },
);

describe('the closer look', () => {
  async function troubled(count) {
    const items = scopesUpTo(count).flatMap((namespace) => {
      const own = family({ namespace, version: 'b', sets: { a: [4], b: [0, 1] } });
      return [...own, pod([container(waiting('ImagePullBackOff'))], { set: own[2] })];
    });
    return Object.assign(await apiServer(items), { now: () => EPOCH + 120_000 });
  }
  const rowsOf = async ({ args }) =>
    JSON.parse((await check([...args, '--pods', '-o', 'json'])).stdout).deployments;

  test('reads all of 50 namespaces whose Pod lists take 0.7 s each', async () => {
    const api = await troubled(50);
    api.intercept = ({ kind }) =>
      kind === 'Pod' && ((response, list) => setTimeout(sendJson, 700, response, 200, list));
    const exporter = await serve([...api.args, '--pods', '--interval=1h']);
    await until('the look', async () => (await exporter.metric('pods_up')) !== undefined);
    const { deployments } = await exporter.census();
    expect(deployments.map(({ cause }) => cause?.reason)).toEqual(Array(50).fill('image_pull'));
  });

  test('gives up a list that hangs after ten seconds, and reads the others', async () => {
    const api = await troubled(2);
    api.intercept = ({ kind, namespace }) => kind === 'Pod' && namespace === 'team-0' && hang;
    expect(await rowsOf(api)).toMatchObject([
      { cause: null, causeUnknown: expect.stringContaining('within 10s') },
      { cause: { reason: 'image_pull' } },
    ]);
  });
});

test('at --concurrency 1, a scope that keeps timing out leaves the others many refreshes in between', async () => {
  const api = await apiServer(quietFleet(2, { namespaces: 2 }));
  api.intercept = ({ namespace }) => namespace === 'team-0' && hang;
  const args = ['-n', 'team-0,team-1', '--concurrency=1', '--request-timeout=1s'];
  const exporter = await serve([...api.args, ...args], { wait: false });
  await until(
    'two timeouts',
    async () => (await exporter.metric('refresh_failures_total', { reason: 'timeout' })) >= 2,
  );
  const callsOf = (scope) => api.calls.filter(({ namespace }) => namespace === scope).length;
  expect(callsOf('team-1')).toBeGreaterThan(3 * callsOf('team-0'));
  expect(await exporter.metric('up', { scope: 'team-1' })).toBe(1);
});

test('fresh objects without end are refused', async () => {
  const api = await apiServer([]);
  api.intercept = () => (response, list) => {
    const name = `endless-${api.calls.length}`;
    sendJson(response, 200, {
      ...list,
      items: family({ name, version: 'a', sets: {} }),
      metadata: { continue: `0-${name}` },
    });
  };
  expect(await check(api.args)).toMatchObject({ code: 2, stderr: expect.stringContaining('5000 pages') });
});
