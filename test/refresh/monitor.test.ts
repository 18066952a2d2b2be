import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { createMonitor, refreshAll } from '../../src/refresh/monitor.ts';
import { parseDump } from '../../src/kube/file/documents.ts';
import { apiServer, sendJson, sendStatus } from '../support/api-server.ts';
import { family, listOf, quietFleet } from '../support/objects.ts';
import { serve } from '../support/program.ts';
import { until } from '../support/until.ts';

test("the last good data outlives failures until --max-age, and the clock's memory beyond it", async () => {
  const listing = parseDump(listOf(family({ version: 'b', sets: { a: [4], b: [0, 1] } })));
  let [now, up] = [0, true];
  const source = { live: true, read: async () => (up ? listing : Promise.reject(new Error('down'))) };
  const monitor = createMonitor({
    source,
    scopes: ['*'],
    stallAfter: 1,
    maxAge: 100_000,
    clocks: { wall: () => now, steady: () => now },
  });
  const { signal } = new AbortController();

  await refreshAll(monitor, signal);
  [now, up] = [100_000, false];
  expect(await refreshAll(monitor, signal)).toMatchObject({
    scopes: [{ up: false, hasData: true, lastSuccess: 0 }],
    rows: { length: 1 },
  });
  now++;
  expect(monitor.snapshot()).toMatchObject({
    scopes: [{ up: false, hasData: false, lastSuccess: 0 }],
    rows: [],
  });
  [now, up] = [600_000, true];
  expect((await refreshAll(monitor, signal)).rows[0].rollout.stall).toMatchObject({
    reason: 'no_progress',
    since: 600_000,
  });
});

test('refreshes never overlap, however short the interval', async () => {
  const api = await apiServer(quietFleet(1));
  api.intercept = () => (response, list) => setTimeout(sendJson, 20, response, 200, list);
  await serve([...api.args, '--interval=1ms']);
  await until('five refreshes', () => api.calls.length >= 10);
  expect(
    api.calls
      .slice(0, 10)
      .map(({ kind }) => kind[0])
      .join(''),
  ).toBe('DRDRDRDRDR');
});

test('a scope that hangs holds back no other', async () => {
  const api = await apiServer(quietFleet(2, { namespaces: 2 }));
  api.intercept = ({ namespace }) => namespace === 'team-0' && (() => {});
  const exporter = await serve([...api.args, '-n', 'team-0,team-1'], { wait: false });
  await until('three refreshes', async () => (await exporter.metric('refreshes_total')) >= 3);
  expect(await exporter.census()).toMatchObject({ complete: false, deployments: [{ namespace: 'team-1' }] });
  expect(await exporter.stop()).toMatchObject({ code: 0 });
});

test('a scope that waits to retry holds back no other, even one request at a time', async () => {
  const api = await apiServer(quietFleet(2, { namespaces: 2 }));
  api.intercept = ({ namespace }) =>
    namespace === 'team-0' && ((response) => sendStatus(response, 429, 'later', { 'retry-after': '60' }));
  const exporter = await serve([...api.args, '-n', 'team-0,team-1', '--concurrency=1'], { wait: false });
  await until('three refreshes', async () => (await exporter.metric('refreshes_total')) >= 3);
  expect(await exporter.metric('up', { scope: 'team-1' })).toBe(1);
});

test('it stops even while standard input is still open', async () => {
  const exporter = await serve(['--from-file=-'], { stdin: new PassThrough(), wait: false });
  expect(await exporter.stop()).toMatchObject({ code: 0 });
});

test('a lasting fault is logged once', async () => {
  const api = await apiServer([]);
  api.intercept = () => (response) => sendStatus(response, 403, `refusal ${api.calls.length}`);
  const exporter = await serve(api.args);
  await until('five refreshes', () => api.calls.length >= 5);
  expect(exporter.logs().filter(({ level }) => level === 'error')).toMatchObject([
    { scope: '*', reason: 'forbidden', time: expect.any(String) },
  ]);
});
