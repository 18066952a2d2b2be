import { copyFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { apiServer, sendStatus } from '../support/api-server.ts';
import { DEMO, family, quietFleet, recordingPath, THREE_ROWS } from '../support/objects.ts';
import { check, scratch, serve } from '../support/program.ts';
import { until } from '../support/until.ts';
import { serveDump } from '../views/page-reader.ts';

const statuses = (exporter) =>
  Promise.all(
    ['/healthz', '/readyz', '/metrics', '/api/v1/census', '/api/v1/rollouts'].map(
      async (path) => (await exporter.get(path)).status,
    ),
  );

test('before the first answer it is alive but not ready', async () => {
  const api = await apiServer([]);
  api.intercept = () => () => {};
  const exporter = await serve(api.args, { wait: false });
  expect(await statuses(exporter)).toEqual([200, 503, 200, 503, 503]);
  expect([await exporter.metric('up'), await exporter.metric('last_success_timestamp_seconds')]).toEqual([
    0, 0,
  ]);
  expect((await exporter.get('/')).text).toContain('Still reading the cluster');
});

test('data older than --max-age is withdrawn from every view', async () => {
  const api = await apiServer(quietFleet(1));
  const exporter = await serve([...api.args, '--max-age=200ms']);
  expect(await exporter.metric('deployments')).toBe(1);
  api.intercept = () => (response) => sendStatus(response, 403);
  await until('the data to go', async () => (await exporter.census()).deployments.length === 0);
  expect(await statuses(exporter)).toEqual([200, 200, 200, 503, 503]);
  expect((await exporter.get('/metrics')).text).not.toMatch(/^rollout_census_(deployment|tagged)/m);
  expect(await exporter.metric('last_success_timestamp_seconds')).toBeGreaterThan(0);
  for (const path of ['/', '/rollouts'])
    expect((await exporter.get(path)).text).toContain('<h1>No data</h1>');
  expect((await exporter.get('/deployments/team-0/app-0')).status).toBe(503);
});

test('a file is read again at each refresh, and no time passes in it', async () => {
  const path = scratch().write('dump.json', '');
  const exporter = await serve(['--from-file', path, '--stall-after=1m']);
  expect(await exporter.census()).toMatchObject({ scopes: [{ up: false, errorReason: 'file' }] });
  copyFileSync(recordingPath('no-deadline-bad-image'), path);
  await until('the new content', () => exporter.metric('up'));
  const refreshes = await exporter.metric('refreshes_total');
  await until('more refreshes', async () => (await exporter.metric('refreshes_total')) > refreshes + 2);
  const [{ tags, stallDeadline, rolloutStart }] = (await exporter.census()).deployments;
  expect([tags, Date.parse(stallDeadline) - Date.parse(rolloutStart)]).toEqual([
    ['surge_over', 'stale'],
    60_000,
  ]);
});

test('the JSON of serve is that of check', async () => {
  const { deployments, orphans, shared } = JSON.parse(
    (await check(['--from-file', DEMO, '-o', 'json'])).stdout,
  );
  expect(await (await serve(['--from-file', DEMO])).census()).toEqual({
    complete: true,
    shared,
    scopes: [
      {
        scope: '*',
        podsError: null,
        up: true,
        lastSuccess: expect.stringMatching(/^\d{4}-.*Z$/),
        error: null,
        errorReason: null,
        malformed: [],
      },
    ],
    deployments,
    orphans,
  });
});

describe('filters', () => {
  const stalled = {
    version: '1.4.3',
    sets: { '1.4.2': [4], '1.4.3': [0, 1] },
    says: ['ProgressDeadlineExceeded', '1.4.3'],
  };
  const team = (name) => ({ metadata: { labels: { team: name, tier: 'front' } } });
  const [, orphan] = family({ name: 'gone', version: 'a', sets: { a: [1] } });
  const fleet = [
    ...family({ name: 'checkout', ...stalled, ...team('red') }),
    ...family({ name: 'ledger', namespace: 'pay', version: '3', sets: { 3: [0, 4] }, ...team('blue') }),
    ...family({ name: 'cart', version: '1.5', sets: { '1.4.2': [0], 1.5: [4] } }),
    orphan,
  ];

  test.each([
    ['tag=stalled,down', ['ledger', 'checkout']],
    ['tag=stalled,down&namespace=shop', ['checkout']],
    ['tag=down,blocked&tag=orphan_rs', ['ledger', 'gone-a']],
    ['q=SHOP+1.4.3', ['checkout']],
    ['q=1.4.2', ['checkout']],
    ['q=&tag=&label=&cause=&namespace=pay', ['ledger']],
    ['namespace=none', []],
    ['label=team=red', ['checkout']],
    ['label=team+in+(red,blue),tier&label=team!=red', ['ledger']],
    ['label=!team', ['cart', 'gone-a']],
    ['cause=unknown', ['ledger', 'checkout']],
    ['cause=crash_loop', []],
  ])('?%s', async (query, names) => {
    const { deployments, orphans } = await (await serveDump(fleet)).census(`?${query}`);
    expect([...deployments, ...orphans].map(({ name }) => name)).toEqual(names);
  });

  test.each([
    ['/api/v1/census?tag=stuck', /stuck.* is not one of surge_over/],
    ['/api/v1/census?tags=stalled', /tags.* is not a filter/],
    ['/api/v1/census?namespace=unread', /unread.* is not one of prod/],
    ['/?tag=<b>', /&lt;b&gt;.* is not one of/],
    ['/api/v1/rollouts?label=team:shop', /Bad label filter: .* write key=value/],
    ['/api/v1/rollouts?page=2', /page.* is not a filter/],
    ['/rollouts?cause=oom', /oom.* is not one of image_pull/],
    ['/?page=0', /not a page number/],
  ])('%s is a 400 that says why', async (path, why) => {
    const exporter = await serve(['--from-file', THREE_ROWS, '-n', 'prod']);
    expect(await exporter.get(path)).toMatchObject({ status: 400, text: expect.stringMatching(why) });
  });
});

describe('addresses', () => {
  const ROUTES = ['/', '/rollouts', '/deployments/prod/checkout', '/api/v1/rollouts', '/metrics', '/healthz'];
  const stylesheetOf = async (exporter, path) => {
    const href = /rel="stylesheet" href="(.*?)"/.exec((await exporter.get(path)).text)[1];
    return new URL(href, exporter.url + path).pathname;
  };

  test('a trailing or doubled slash changes nothing', async () => {
    const exporter = await serve(['--from-file', THREE_ROWS]);
    for (const path of ROUTES.flatMap((route) => [`${route}/`, route.replaceAll('/', '//')]))
      expect([path, (await exporter.get(path)).status]).toEqual([path, 200]);
    for (const path of ['//', '/rollouts/?q=a//b/', '//deployments//prod/checkout/'])
      expect(await stylesheetOf(exporter, path)).toBe('/assets/page.css');
    expect((await exporter.get('/rollouts/?q=a//b/')).text).toContain('value="a//b/"');
  });

  test.each(['/tools/census', '/tools/census/', '/roll'])(
    'under %s every route answers with and without it',
    async (given) => {
      const exporter = await serve([
        '--from-file',
        THREE_ROWS,
        `--web.external-url=https://ops.example${given}`,
      ]);
      const prefix = given.replace(/\/$/, '');
      for (const path of [prefix, ...ROUTES, ...ROUTES.map((route) => prefix + route)])
        expect([path, (await exporter.get(path)).status]).toEqual([path, 200]);
      for (const path of ['/', prefix, '/deployments/prod/checkout'])
        expect(await stylesheetOf(exporter, path)).toBe(`${prefix}/assets/page.css`);
    },
  );

  test('a prefix that is itself a route is read as the prefix', async () => {
    const exporter = await serve([
      '--from-file',
      THREE_ROWS,
      '--web.external-url=https://ops.example/rollouts',
    ]);
    expect((await exporter.get('/rollouts')).text).toContain('id="findings"');
    expect((await exporter.get('/rollouts/rollouts')).text).toContain('in the last 24 hours');
  });
});
