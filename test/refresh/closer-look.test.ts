import { pino } from 'pino';
import { describe, expect, test } from 'vitest';
import { lookFailureLog } from '../../src/cli/rollout-log.ts';
import { createOwnMetrics } from '../../src/metrics/own-metrics.ts';
import { createMonitor, refreshAll } from '../../src/refresh/monitor.ts';
import { dumpOf } from '../../src/kube/file/documents.ts';
import { objectsOf } from '../../src/kube/file/objects.ts';
import { container, pod, waiting } from '../explain/pods.ts';
import { apiServer, sendStatus } from '../support/api-server.ts';
import { at, EPOCH, family, listOf, quietFleet } from '../support/objects.ts';
import { check, serve } from '../support/program.ts';
import { until } from '../support/until.ts';

/** A release whose pod has failed to pull its image since EPOCH. With `serving` 0, it is down too. */
function troubled(namespace, serving = 4) {
  const items = family({ namespace, version: 'b', sets: { a: [serving, 4], b: [0, 1] } });
  return [...items, pod([container(waiting('ImagePullBackOff'))], { set: items[2] })];
}
const cluster = async (items) => Object.assign(await apiServer(items), { now: () => EPOCH + 120_000 });
const rowsOf = async (api, ...args) =>
  JSON.parse((await check([...api.args, '-o', 'json', ...args])).stdout).deployments;
const podLists = ({ calls }) => calls.filter(({ kind }) => kind === 'Pod');
const templateReads = ({ calls }) => calls.filter(({ query }) => query.has('fieldSelector'));

test('a quiet fleet costs no extra request', async () => {
  const api = await cluster(quietFleet(20, { history: 2 }));
  await rowsOf(api, '--pods');
  expect(api.calls.map(({ kind }) => kind)).toEqual(['Deployment', 'ReplicaSet']);
});

test('without --pods, no Pod is requested, and the changes are still found', async () => {
  const api = await cluster(troubled('shop'));
  expect(await rowsOf(api)).toMatchObject([
    {
      tags: ['surge_over', 'stale'],
      cause: null,
      causeUnknown: expect.stringContaining('--pods'),
      changes: [{ field: 'containers[web].image', to: 'registry.example/web:b' }],
    },
  ]);
  expect(podLists(api)).toEqual([]);
});

test('a 403 on Pods leaves the census whole, and says once what to grant', async () => {
  const api = await cluster(troubled('shop'));
  api.intercept = ({ kind }) => kind === 'Pod' && ((response) => sendStatus(response, 403));
  const exporter = await serve([...api.args, '--pods']);
  await until('five looks', () => podLists(api).length >= 5);
  const grant = expect.stringMatching(/--verb=list --resource=pods/);
  expect(await exporter.census()).toMatchObject({
    complete: true,
    deployments: [{ tags: ['surge_over', 'stale'], cause: null, causeUnknown: grant }],
  });
  expect(exporter.logs().filter(({ level }) => level !== 'info')).toMatchObject([{ msg: grant }]);
  expect(await exporter.metric('closer_look_failures_total', { reason: 'forbidden' })).toBeGreaterThan(3);
});

test('a look that hangs delays no census, even one request at a time', async () => {
  const api = await cluster(troubled('shop'));
  api.intercept = ({ kind }) => kind === 'Pod' && (() => {});
  const exporter = await serve([...api.args, '--pods', '--concurrency=1']);
  await until('ten refreshes', async () => (await exporter.metric('refreshes_total')) >= 10);
  expect(podLists(api)).not.toEqual([]);
  expect(await exporter.census()).toMatchObject({
    complete: true,
    deployments: [{ cause: null, causeUnknown: expect.any(String) }],
  });
});

const crowd = (size) => Array.from({ length: size }, (_, n) => troubled(`team-${n}`, n % 20 ? 4 : 0)).flat();

test("an exporter's look keeps to its caps, and takes the worst first", async () => {
  const api = await cluster(crowd(200));
  const exporter = await serve([...api.args, '--pods', '--interval=1h']);
  const down = async () => (await exporter.census()).deployments.filter(({ tags }) => tags.includes('down'));
  await until(
    'the look',
    async () => (await exporter.census()).deployments.filter((row) => row.changes).length === 25,
  );
  expect([podLists(api).length, templateReads(api).length]).toEqual([50, 50]);
  expect(await down()).toMatchObject(
    Array(10).fill({ cause: { reason: 'image_pull' }, changes: { length: 1 } }),
  );
  const { deployments } = await exporter.census();
  expect(deployments.filter(({ causeUnknown }) => causeUnknown?.includes('worst first'))).toHaveLength(150);
});

test('one check reads all that it needs', async () => {
  expect(await rowsOf(await cluster(crowd(120)), '--pods')).toMatchObject(
    Array(120).fill({ cause: { reason: 'image_pull' }, changes: { length: 1 } }),
  );
});

test('a Deployment with 2,100 pods is diagnosed, and so is its neighbour', async () => {
  const big = family({ name: 'big', version: 'c', replicas: 2100, sets: { c: [0, 2100] } });
  const pods = Array.from({ length: 2100 }, (_, n) =>
    pod([container(waiting('ImagePullBackOff'))], {
      set: big[1],
      metadata: { name: `big-${n}`, uid: `big-${n}` },
    }),
  );
  const rows = await rowsOf(await cluster([...big, ...pods, ...troubled('shop')]), '--pods');
  expect(rows.map(({ name, cause }) => [name, cause.pods])).toEqual([
    ['big', 2100],
    ['web', 1],
  ]);
});

describe('when Pod lists begin to be refused', () => {
  const refuse = (api) =>
    (api.intercept = ({ kind }) => kind === 'Pod' && ((response) => sendStatus(response, 403)));

  test('the diagnosis and its incident stand, and the metrics and the page say so', async () => {
    const api = await cluster(troubled('shop'));
    const exporter = await serve([...api.args, '--pods']);
    await until('the look', async () => (await exporter.metric('pods_up')) === 1);
    refuse(api);
    await until('the refusal', async () => (await exporter.metric('pods_up')) === 0);
    expect(await exporter.row('shop', 'web')).toMatchObject({
      tags: expect.arrayContaining(['failing']),
      cause: { reason: 'image_pull' },
      podsUnread: { error: expect.stringContaining('--resource=pods'), lastRead: expect.any(String) },
    });
    expect((await exporter.get('/metrics')).text).toMatch(/incident_duration_seconds.*kind="failing"/);
    expect((await exporter.get('/')).text).toContain('Cannot read Pods');
    api.intercept = () => false;
    await until('the right to be back', async () => (await exporter.metric('pods_up')) === 1);
  });

  test('a quiet fleet does not hide it, and is asked again once in a sweep interval', async () => {
    const api = await cluster(quietFleet(2));
    const exporter = await serve([...api.args, '--pods', '--sweep-interval=300ms']);
    await until('the first try', async () => (await exporter.metric('pods_up')) === 1);
    refuse(api);
    await until('the refusal', async () => (await exporter.metric('pods_up')) === 0);
    expect((await exporter.get('/')).text).toContain('Cannot tell whether all is well');
    api.intercept = () => false;
    await until('the right to be back', async () => (await exporter.metric('pods_up')) === 1);
  });

  test('a quiet fleet is not asked more often than that', async () => {
    const api = await cluster(quietFleet(2));
    const exporter = await serve([...api.args, '--pods']);
    await until('five refreshes', async () => (await exporter.metric('refreshes_total')) > 5);
    expect(podLists(api)).toHaveLength(1);
  });

  test('check cannot tell whether anything is failing', async () => {
    const api = await cluster(troubled('shop'));
    refuse(api);
    const codeOf = async (...args) => (await check([...api.args, '--pods', ...args])).code;
    expect([await codeOf('--fail-on=failing'), await codeOf('--fail-on=down'), await codeOf()]).toEqual([
      2, 0, 1,
    ]);
  });
});

describe('over several refreshes', () => {
  /** Gives a function that lets seconds pass and refreshes. `world.looked` is what the last look asked for. */
  function watching(world, settings?) {
    let steady = EPOCH + 120_000;
    let dump;
    const source = {
      live: true,
      read: async () => ({
        ...(dump = world.unchanged ? dump : dumpOf(objectsOf(listOf(world.items)), true)).listing,
        clockOffset: 0,
      }),
      pods: async (namespace, sets) => (
        world.looked.push(namespace),
        { pods: dump.pods, cutShort: sets.some(({ name }) => name === world.tooLarge) }
      ),
      tryPods: async () => {},
      templates: () => [],
    };
    const clocks = { wall: () => steady, steady: () => steady };
    const monitor = createMonitor({
      source,
      scopes: ['*'],
      pods: true,
      sweepInterval: 600_000,
      clocks,
      ...settings,
    });
    return async (seconds = 30) => {
      steady += seconds * 1000;
      world.looked = [];
      return (await refreshAll(monitor, new AbortController().signal)).rows;
    };
  }

  test('those that are failing keep their cause, and every row is read again within its bound', async () => {
    const world = { items: crowd(160) };
    const refresh = watching(world);
    const looks = [];
    for (let count = 0; count < 20; count++) looks.push((await refresh(), world.looked));
    for (const from of [0, 5, 10]) expect(new Set(looks.slice(from, from + 160 / 16).flat()).size).toBe(160);
    expect((await refresh()).filter((row) => row.diagnosis.failing)).toHaveLength(160);

    world.items = [...world.items, ...troubled('tonight')];
    await refresh();
    expect(world.looked).toContain('tonight');
  });

  test('a Deployment is looked at once more after its trouble, and then left alone', async () => {
    const world = { items: troubled('shop') };
    const refresh = watching(world);
    await refresh();
    world.items = family({ version: 'b', sets: { a: [0], b: [4] } });
    expect(await refresh(599)).toMatchObject([{ tags: ['quiet'], diagnosis: { cause: null } }]);
    expect(world.looked).toEqual(['shop']);
    await refresh(1);
    expect(world.looked).toEqual([]);
  });

  test('a whole set whose Pods were sound is not looked at again until it changes', async () => {
    const world = { items: troubled('shop') };
    const refresh = watching(world);
    const lookedAfter = async (change) => (Object.assign(world, change), await refresh(), world.looked);
    await refresh();
    expect(await lookedAfter({ unchanged: true })).toEqual(['shop']);
    const items = family({ version: 'b', sets: { a: [0], b: [4] } });
    expect(await lookedAfter({ unchanged: false, items })).toEqual(['shop']);
    expect(await lookedAfter({ unchanged: true })).toEqual([]);
    expect(await lookedAfter({ unchanged: false })).toEqual([]);
    items[2].metadata.managedFields = [{ subresource: 'status', time: at(200) }];
    expect(await lookedAfter({})).toEqual(['shop']);
  });

  test('a Deployment that is deleted and comes back is not remembered', async () => {
    const world = { items: troubled('shop') };
    const events = [];
    const refresh = watching(world, { onEvent: ({ type }) => events.push(type) });
    for (const items of [world.items, world.items, [], world.items])
      await (Object.assign(world, { items }), refresh());
    expect(events).toEqual(['incident_started', 'ended', 'incident_ended', 'started', 'incident_started']);
  });

  test('Pods that were only partly read prove nothing, and cost only their own row its cause', async () => {
    const items = [...troubled('shop'), ...family({ name: 'big', version: 'c', sets: { c: [0, 4] } })];
    expect(await watching({ items, tooLarge: 'big-c' })()).toMatchObject([
      { diagnosis: { failing: false, cause: null, failure: { reason: 'too_large' } } },
      { diagnosis: { failing: true } },
    ]);
  });
});

test.each(['pods', 'templates'])('a bug in the look at %s is logged and counted', async (where) => {
  const dump = dumpOf(objectsOf(listOf(troubled('shop'))), true);
  const source = {
    live: true,
    read: async () => dump.listing,
    // One goes wrong after its read has returned, and the other within it.
    pods: async () => ({ pods: where === 'pods' ? [{ ...dump.pods[0], containers: null }] : [] }),
    templates: () => (where === 'templates' ? null : []),
  };
  const [own, lines] = [createOwnMetrics('test'), []];
  const log = lookFailureLog(pino({}, { write: (line) => lines.push(JSON.parse(line)) }));
  const onLookFailure = (failure) => (own.onLookFailure(failure), log(failure));
  const monitor = createMonitor({ source, scopes: ['*'], pods: true, onLookFailure });
  for (let count = 0; count < 2; count++) await refreshAll(monitor, new AbortController().signal);
  expect(monitor.snapshot()).toMatchObject({ scopes: [{ up: true }], rows: { length: 1 } });
  expect(lines).toMatchObject([{ level: 50, msg: expect.stringContaining('please report it') }]);
  expect(await own.registry.metrics()).toContain('closer_look_failures_total{reason="internal"} 2');
});
