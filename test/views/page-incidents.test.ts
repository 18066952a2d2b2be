// A running exporter's record of incidents, on its pages and in its JSON.
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { listen } from '../../src/http/server.ts';
import { OPEN } from '../../src/http/web-config.ts';
import { parseSelector } from '../../src/model/selector.ts';
import { createMonitor, refreshAll } from '../../src/refresh/monitor.ts';
import { crashes, creating, DAY, scene, serves, unready } from '../explain/scene.ts';
import { apiServer } from '../support/api-server.ts';
import { exporterClient } from '../support/client.ts';
import { at, EPOCH } from '../support/objects.ts';
import { sourceOf } from '../support/source.ts';
import { namesIn, partOf, wordsOf } from './page-reader.ts';

const OUTAGE = 4 * DAY;
const four = (does, more = {}) => Array(4).fill([does, more]);
const well = (name) => scene({ name, finished: true, pods: four(serves) });
const struck = (name) =>
  scene({ name, finished: true, lostAt: OUTAGE, pods: four(crashes, { since: OUTAGE }) });
const SERVICES = ['api', 'cart', 'mail'];

async function exporter(settings = {}) {
  const server = await apiServer([]);
  const cluster = await sourceOf(server);
  let now;
  const read = async (_, signal) => ({ ...(await cluster.read(signal)), clockOffset: 0 });
  const monitor = createMonitor({
    ...{ source: { ...cluster, read }, scopes: ['*'], pods: true, sweepInterval: 600_000, ...settings },
    clocks: { wall: () => now, steady: () => now },
  });
  const site = { snapshot: monitor.snapshot, oldAfter: Infinity, labelKeys: [], prefix: '' };
  const { url, close } = await listen(site, { host: '127.0.0.1', port: 0 }, () => OPEN, pino());
  onTestFinished(close);
  const { get } = exporterClient(url);
  const json = async (path) => JSON.parse((await get(`/api/v1/${path}`)).text);
  return {
    get,
    json,
    incidents: async (query = '') => (await json(`incidents?${query}`)).incidents,
    async list(second, items) {
      [now, server.items] = [EPOCH + second * 1000, items];
      await refreshAll(monitor, new AbortController().signal);
    },
  };
}

/** Four services lose their database for 15 minutes, days after their release. One is deleted meanwhile. */
async function night() {
  const watching = await exporter();
  await watching.list(OUTAGE - 30, [...[...SERVICES, 'gone', 'calm'].flatMap(well)]);
  await watching.list(OUTAGE + 200, [...[...SERVICES, 'gone'].flatMap(struck), ...well('calm')]);
  await watching.list(OUTAGE + 400, [...SERVICES.flatMap(struck), ...well('calm')]);
  for (const second of [900, 3600]) await watching.list(OUTAGE + second, [...SERVICES, 'calm'].flatMap(well));
  return watching;
}

test('an outage that is over is on record, also for a Deployment that was deleted', async () => {
  const { json, incidents } = await night();
  const watchingSince = at(OUTAGE - 30);
  expect(await json('incidents')).toMatchObject({ complete: true, scopes: [{ up: true }], watchingSince });
  expect(await json('rollouts')).toMatchObject({ watchingSince });
  const blamed = {
    startedAt: at(OUTAGE),
    startIsExact: true,
    cause: { reason: 'crash_loop' },
    suspect: { kind: 'environment' },
  };
  expect(await incidents('kind=down')).toMatchObject([
    ...SERVICES.map((name) => ({
      name,
      revision: 2,
      ...blamed,
      endedAt: at(OUTAGE + 900),
      endedBy: 'recovery',
    })),
    { name: 'gone', ...blamed, endedAt: at(OUTAGE + 400), endedBy: 'deleted' },
  ]);
});

test.each([
  [undefined, true, null],
  [/^shop$/, false, ['shop/api muted']],
])('with %s muted, an open incident leads the page: %s', async (mutedNamespaces, leads, marked) => {
  const { list, get } = await exporter({ mutedNamespaces });
  await list(OUTAGE - 30, well('api'));
  await list(OUTAGE + 200, struck('api'));
  const words = wordsOf((await get('/incidents')).text);
  expect([words.includes('1 is not over.'), words.match(/\S+ muted/g)]).toEqual([leads, marked]);
});

test.each([
  ['q=cart', ['cart']],
  ['namespace=none', []],
  ['suspect=release', []],
  ['cause=crash_loop&q=gone', ['gone']],
  ['failed=true', []],
  [`since=${at(OUTAGE + 401)}`, SERVICES],
  [`until=${at(OUTAGE - 1)}`, []],
])('the page and the JSON agree on ?%s', async (query, names) => {
  const { get, incidents } = await night();
  expect([...new Set((await incidents(query)).map(({ name }) => name))]).toEqual(names);
  const { text } = await get(`/incidents?${query}`);
  expect(
    wordsOf(partOf(text, 'incidents'))
      .match(/(?<=shop\/)\w+/g)
      ?.sort() ?? [],
  ).toEqual(names);
});

test('those that began together are one entry, which says why and how it ended', async () => {
  const { text } = await (await night()).get('/incidents');
  expect(wordsOf(text)).toMatch(/1 incident seen .*watching since 4 Jan 2030 23:59 UTC/);
  const entry = wordsOf(partOf(text, 'incidents'));
  expect(entry).toContain('4 Deployments in 1 namespace');
  expect(entry).toContain('shop/gone nothing serving for 6m40s, the Deployment was deleted');
  expect(entry).toMatch(
    /5 Jan 2030 00:00 UTC .* the longest for 15m Crashing: 4 The suspect is the environment/,
  );
  expect(entry).toContain('recovered with no release: 3');
  expect(namesIn(text).sort()).toEqual(SERVICES.map((name) => `shop/${name}`));
});

test("a Deployment's page has its incidents between its rollouts", async () => {
  const { text } = await (await night()).get('/deployments/shop/api');
  expect(wordsOf(partOf(text, 'revisions'))).toMatch(
    /nothing serving for 15m Crashing .* recovered with no release .* revision 2 .* revision 1 .* watching since/,
  );
});

test('a stall whose pods then fail is one entry, and a later outage is another', async () => {
  const { list, get } = await exporter();
  const entries = async () => (await get('/incidents')).text.match(/<tr id="incident-/g).length;
  await list(DAY + 700, scene({ pods: [[unready]] }));
  await list(DAY + 1100, scene({ pods: [[crashes, { since: DAY + 900 }]] }));
  expect(wordsOf((await get('/incidents')).text)).toMatch(/pods failing for .* stalled for /);
  expect(await entries()).toBe(1);
  await list(DAY + 1400, scene({ pods: [[crashes, { since: DAY + 900 }]], oldPods: four(unready) }));
  expect(await entries()).toBe(2);
});

test('all of it is forgotten a day after its end', async () => {
  const { list, incidents } = await night();
  await list(OUTAGE + DAY + 500, SERVICES.flatMap(well));
  expect([...new Set((await incidents()).map(({ name }) => name))]).toEqual(SERVICES);
  await list(OUTAGE + DAY + 900, SERVICES.flatMap(well));
  expect(await incidents()).toEqual([]);
});

test('a Deployment that only leaves the selector is not said to be deleted', async () => {
  const { list, incidents } = await exporter({ selector: parseSelector('app=api') });
  const items = struck('api');
  await list(OUTAGE + 200, items);
  expect(await incidents('kind=down')).toMatchObject([{ endedBy: null }]);
  items[0].metadata = { ...items[0].metadata, labels: {}, resourceVersion: '99' };
  await list(OUTAGE + 230, items);
  expect(await incidents()).toEqual([]);
});

test('pods that were only replaced are told from pods that failed', async () => {
  const { list, get } = await exporter();
  await list(OUTAGE - 30, well('api'));
  const pods = four(creating, { from: OUTAGE });
  await list(OUTAGE + 10, scene({ name: 'api', finished: true, lostAt: OUTAGE, pods }));
  expect(wordsOf((await get('/incidents')).text)).toContain('Pods that served were removed, as in a drain');
});
