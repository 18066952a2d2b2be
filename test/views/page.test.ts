import { describe, expect, test } from 'vitest';
import { assemble } from '../../src/refresh/snapshot.ts';
import { listPage } from '../../src/views/page/list-page.ts';
import { recordings } from '../explain/recordings.ts';
import { DAY, scene, unready } from '../explain/scene.ts';
import { apiServer, sendStatus } from '../support/api-server.ts';
import { censusOf, EPOCH, family, quietFleet } from '../support/objects.ts';
import { serve } from '../support/program.ts';
import { until } from '../support/until.ts';
import { outageFleet } from './fleet.ts';
import { linksOf, namesIn, partOf, serveDump, wordsOf } from './page-reader.ts';

const stalled = (more = {}) =>
  family({ version: 'b', sets: { a: [4], b: [0, 1] }, says: ['ProgressDeadlineExceeded', 'b'], ...more });

function pageOf(census, { age = 0, query = '' } = {}) {
  const scope = {
    scope: '*',
    up: true,
    lastSuccess: EPOCH,
    readAt: EPOCH,
    hasData: true,
    failure: null,
    malformed: [],
  };
  const snapshot = assemble([scope], [census]);
  const context = {
    snapshot,
    now: EPOCH + age,
    oldAfter: 100_000,
    fromFile: false,
    labelKeys: [],
    root: './',
  };
  return listPage(context, new URLSearchParams(query)).page;
}

test('quiet Deployments are folded, and the page may load nothing from outside', async () => {
  const { text, headers } = await (await serveDump([...stalled(), ...quietFleet(1)])).get('/');
  expect(namesIn(text)).toEqual(['shop/web', 'team-0/app-0']);
  expect(text).toMatch(/<details id="quiet"\s*>/);
  expect(headers['content-security-policy']).toMatch(/^default-src 'none'; (?!.*unsafe)/);
});

describe('with 5,000 Deployments and 600 findings', () => {
  const census = censusOf(outageFleet());
  const first = pageOf(census);
  const findingsOn = (query) => namesIn(partOf(pageOf(census, { query }), 'findings'));

  test('the outages come first', () => {
    const names = ['page=1', 'page=2', 'page=3'].flatMap(findingsOn);
    expect(new Set(names).size).toBe(120);
    expect(names.findIndex((name) => !name.includes('/worker-'))).toBe(100);
    expect(wordsOf(first)).toContain('600 Deployments need attention 100 have nothing serving.');
  });

  test('the worst namespaces come first, and lead to their rows', () => {
    const counts = linksOf(partOf(first, 'by-namespace'));
    expect(counts.slice(0, 3).map(({ text }) => text)).toEqual([
      'zone 70 down of 70',
      'yard 30 down of 30',
      'team-0 2',
    ]);
    expect(findingsOn(counts[1].href.slice(2))).toEqual(Array(30).fill(expect.stringMatching(/^yard\//)));
  });

  test('the other namespaces are counted, and the form lists them all', () => {
    expect(partOf(first, 'by-namespace')).toContain('and 244 more');
    expect(first.match(/<option>/g)).toHaveLength(302);
  });

  test('it pages, and the first view stays under 200 kB', () => {
    expect(Buffer.byteLength(first)).toBeLessThan(200_000);
    expect(first).toContain('Page 1 of 15');
    expect(pageOf(census, { query: 'page=999' })).toContain('Page 15 of 15');
  });

  test('no two elements share an id, by which an update finds them', () => {
    const ids = [...first.matchAll(/\sid="([^"]*)"/g)].map(([, id]) => id);
    expect(ids).toEqual([...new Set(ids)]);
  });
});

test('each count by cause leads to as many rows', async () => {
  const items = recordings.flatMap(({ name, objectsAt, seconds }) =>
    objectsAt(seconds).map((object) => ({ ...object, metadata: { ...object.metadata, namespace: name } })),
  );
  const exporter = await serveDump(items, '--pods');
  const counts = linksOf(partOf((await exporter.get('/')).text, 'by-cause'));
  const causes = new Set(recordings.flatMap(({ cause }) => cause ?? []));
  expect(new Set(counts.map(({ href }) => href.replace('./?cause=', '')))).toEqual(causes);
  for (const { href, text } of counts) {
    const rows = namesIn((await exporter.get(href.slice(1))).text);
    expect(text).toMatch(new RegExp(` ${rows.length}$`));
  }
});

test('how to turn on --pods is said once, and only where a cause is missing', async () => {
  const hints = async (items) =>
    (await (await serveDump(items)).get('/')).text.split('add --pods').length - 1;
  expect([await hints([...stalled(), ...stalled({ name: 'api' })]), await hints(quietFleet(2))]).toEqual([
    1, 0,
  ]);
});

test('only the chosen labels show, and each leads to the rows that have it', async () => {
  const labelled = (name, team) => stalled({ name, metadata: { labels: { team, tier: 'front' } } });
  const exporter = await serveDump(
    [...labelled('a', 'red'), ...labelled('b', 'blue')],
    '--deployment-labels=team',
  );
  const { text } = await exporter.get('/');
  expect(text).not.toContain('front');
  const { href } = linksOf(text).find((link) => link.text === 'team=blue');
  expect(namesIn((await exporter.get(href.slice(1))).text)).toEqual(['shop/b']);
});

test.each([
  ['true', 'Its alerts are muted for as long as it has the annotation'],
  ['2999-01-31T09:00:00Z', 'Its alerts are muted until 31 Jan 2999 09:00 UTC.'],
  ['tomorrow', 'annotation cannot be read, and mutes nothing.'],
])('a mute of %s is shown on a finding, a quiet row and its own page', async (value, words) => {
  const metadata = { annotations: { 'rollout-census/mute': value } };
  const exporter = await serveDump([
    ...stalled({ metadata }),
    ...family({ name: 'calm', version: 'a', sets: { a: [4] }, metadata }),
  ]);
  const [list, own] = await Promise.all(['/', '/deployments/shop/web'].map((path) => exporter.get(path)));
  for (const part of [partOf(list.text, 'findings'), partOf(list.text, 'quiet'), own.text])
    expect(wordsOf(part)).toContain(words);
});

test('muted outages count as muted, and lead nothing', async () => {
  const lost = (namespace) =>
    scene({ namespace, finished: true, lostAt: 3 * DAY, pods: Array(4).fill([unready, { since: 3 * DAY }]) });
  const outages = ['dev-a', 'dev-b', 'dev-c'].flatMap(lost);
  const pageWith = async (items, ...flags) => (await (await serveDump(items, ...flags)).get('/')).text;
  expect(wordsOf(partOf(await pageWith(outages), 'shared'))).toContain('3 Deployments lost pods together');

  const page = await pageWith([...outages, ...stalled()], '--mute-namespaces=dev-*');
  expect(wordsOf(page)).toContain('1 Deployment needs attention 4 Deployments: 1 finding, 3 muted, 0 quiet.');
  expect(partOf(page, 'shared')).toBe('');
  expect(wordsOf(partOf(page, 'facets'))).not.toMatch(/dev-|down/);
  expect(namesIn(page)).toEqual(['shop/web', 'dev-a/web', 'dev-b/web', 'dev-c/web']);
  expect(await pageWith(outages, '--mute-namespaces=dev-*')).toContain(
    '<title>Nothing needs attention, apart from 3 muted',
  );
});

test('a card has two lines, and no tag that only describes a rollout', async () => {
  const { text } = await (await serveDump(stalled())).get('/');
  expect(wordsOf(partOf(text, 'finding:shop/web'))).toMatch(
    /^warning shop\/web stalled for [\w ]+ The new release \(web:b\) has 0 of 1 pods available\. The previous release \(web:a\) still serves 4 of 4 pods\. 4 of 4 available, \d needed$/,
  );
});

test('data that has grown old does not look healthy, even before a refresh fails', () => {
  const census = censusOf(quietFleet(1));
  expect(pageOf(census)).toContain('>All quiet</h1>');
  expect(wordsOf(pageOf(census, { age: 101_000 }))).toMatch(
    /Still waiting for the cluster.*Cannot tell whether all is well.*As it was 1m41s ago/,
  );
});

test('a failing namespace marks its own rows as old, and no others', async () => {
  const api = await apiServer([...stalled(), ...stalled({ namespace: 'data' })]);
  const exporter = await serve([...api.args, '-n', 'shop,data']);
  api.intercept = ({ namespace }) => namespace === 'data' && ((response) => sendStatus(response, 403));
  await until('the failure', async () => !(await exporter.census()).complete);
  const { text } = await exporter.get('/');
  expect(wordsOf(partOf(text, 'alarm'))).toContain('Cannot read namespace data.');
  expect(['data', 'shop'].map((name) => partOf(text, `finding:${name}/web`).includes('As it was'))).toEqual([
    true,
    false,
  ]);
  for (const path of ['/?namespace=shop', '/deployments/shop/web', '/rollouts?namespace=shop'])
    expect((await exporter.get(path)).text).not.toMatch(/Cannot read|untrusted/);
});
