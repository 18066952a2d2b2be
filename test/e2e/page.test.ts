import { once } from 'node:events';
import { createServer, request } from 'node:http';
import axe from 'axe-core';
import bcrypt from 'bcryptjs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startDemoCluster } from '../../demo/cluster.ts';
import { family, listOf } from '../support/objects.ts';
import { scratchFolder } from '../support/scratch.ts';
import { until } from '../support/until.ts';
import { LONG_NAME, LONG_NAMESPACE, longNames } from '../views/fleet.ts';
import { findings, refreshed, startBrowser } from './harness/browser.ts';
import { startExporter } from './harness/exporter.ts';
import { useCluster } from './harness/use-cluster.ts';
import { deploy } from './harness/workload.ts';

const cluster = useCluster();
const folder = scratchFolder();
afterAll(folder.remove);
const stalled = {
  version: '1.4.3',
  sets: { '1.4.2': [4], '1.4.3': [0, 1] },
  says: ['ProgressDeadlineExceeded', '1.4.3'],
};
const fleet = [
  ...family({ ...stalled, name: 'checkout' }),
  ...family({ ...stalled, name: 'ledger', namespace: 'pay' }),
  ...family({ name: 'search', version: '2', sets: { 2: [0, 4] } }),
  ...longNames(),
];
const DUMP = folder.write('fleet.json', listOf(fleet));
const FROM_FILE = ['--from-file', DUMP, '--deployment-labels=team', '--interval=1h'];
const UNDO = 'kubectl -n shop rollout undo deployment/checkout --to-revision=1';
let browser, live, dump, demo;

beforeAll(async () => {
  browser = await cluster.own(startBrowser());
  live = await cluster.own(startExporter(['--kubeconfig', cluster.reader.kubeconfig]));
  dump = await cluster.own(startExporter(FROM_FILE));
  const recorded = await cluster.own(startDemoCluster());
  demo = await cluster.own(startExporter([...recorded.args, '--interval=1h']));
  await until('the closer look', async () => (await demo.row('shop', 'checkout')).changes);
});

async function open(url, options?) {
  const page = await browser.open(url, options);
  onTestFinished(() => page.context().close());
  return page;
}
const text = (page, selector) => page.locator(selector).first().innerText();
const unfold = (page) =>
  page.locator('details').evaluateAll((all) => all.forEach((one) => (one.open = true)));
async function violations(page) {
  await page.evaluate(axe.source);
  const result = await page.evaluate(() => globalThis.axe.run());
  return result.violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
}

test('a live rollout appears and finishes without a reload, and is then history', async () => {
  const web = await deploy(cluster, 'shop/web');
  const page = await open(live.url);
  await expect.poll(() => text(page, 'h1')).toBe('All quiet');
  web.hold();
  await web.release('1.1');
  await expect
    .poll(() => page.locator('.summary:first-of-type').allInnerTexts())
    .toEqual([expect.stringContaining('The new release (web:1.1) has 0 of 1 pods available')]);
  web.unhold();
  await expect.poll(() => text(page, 'h1')).toBe('All quiet');
  await page.getByRole('link', { name: 'Recent rollouts' }).click();
  await expect
    .poll(() => text(page, 'tbody tr'))
    .toMatch(
      /^shop\/web.* ago.*Release.*revision 2, by kubectl-patch.*web 1.0 → 1.1.*completed.*took \d+m?s/s,
    );
  expect(page.problems).toEqual([]);
});

describe.each([true, false])('with JavaScript %s', (javaScriptEnabled) => {
  test('filters work by keyboard and stay in the URL', async () => {
    const page = await open(dump.url, { javaScriptEnabled });
    await page.getByRole('link', { name: 'stalled 3' }).press('Enter');
    await page.waitForURL(/tag=stalled/);
    expect(await findings(page)).toHaveLength(3);
    await page.selectOption('#namespace', 'shop');
    await page.getByRole('searchbox').fill('1.4.2');
    await page.keyboard.press('Enter');
    await page.waitForURL(/q=1.4.2/);
    expect(await findings(await open(page.url()))).toEqual(['shop/checkout']);
    await page.getByRole('link', { name: 'Clear filters' }).press('Enter');
    await page.waitForURL(`${dump.url}/`);
    expect(await findings(page)).toHaveLength(4);
  });

  test('after Back the fields show the filters that apply', async () => {
    const page = await open(`${dump.url}/?q=1.4`, { javaScriptEnabled });
    await page.selectOption('#namespace', 'pay');
    await page.fill('#q', 'ledger');
    await page.getByRole('button', { name: 'Filter' }).click();
    await page.waitForURL(/namespace=pay/);
    await page.goBack({ waitUntil: 'commit' });
    await expect.poll(() => findings(page)).toHaveLength(2);
    await expect
      .poll(async () => [await page.inputValue('#q'), await page.inputValue('#namespace')])
      .toEqual(['1.4', '']);
  });
});

test('a count takes along what was typed, but its own filter wins', async () => {
  const page = await open(dump.url);
  await page.fill('#q', '1.4.3');
  await page.selectOption('#namespace', 'pay');
  await page.click('#namespace-shop');
  await page.waitForURL(`${dump.url}/?namespace=shop&q=1.4.3`);
  await page.fill('#q', 'check');
  await page.click('#tag-stalled');
  await page.waitForURL(`${dump.url}/?q=check&namespace=shop&tag=stalled`);
});

test.each([
  ['strips it', '/tools/census/', [], ''],
  ['strips it', '/tools/census', ['--web.external-url=https://ops.example/tools/census'], ''],
  ['passes it on', '/tools/census', ['--web.external-url=https://ops.example/tools/census'], '/tools/census'],
])(
  'behind a proxy that %s, %s works with %j, and commands can be copied',
  async (_, entrance, flags, passed) => {
    const exporter = await cluster.own(startExporter([...FROM_FILE, ...flags]));
    const strays = [];
    const proxy = createServer((incoming, outgoing) => {
      if (!incoming.url.startsWith('/tools/census')) strays.push(incoming.url);
      request(exporter.url + incoming.url.replace('/tools/census', passed), (answer) =>
        answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
      ).end();
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => proxy.close().closeAllConnections());

    const page = await open(`http://127.0.0.1:${proxy.address().port}${entrance}`, {
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    await page.getByRole('link', { name: 'shop/checkout' }).click();
    await page.locator('#way-back').getByRole('button', { name: 'Copy' }).click();
    await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(UNDO);
    await page.locator('#way-back code').selectText();
    expect(await page.evaluate(() => String(globalThis.getSelection()))).toBe(UNDO);
    await page.getByRole('link', { name: 'All in this namespace' }).click();
    await page.waitForURL(/census\/\?namespace=shop$/);
    await page.getByRole('link', { name: 'Recent rollouts' }).click();
    await page.waitForURL(/census\/rollouts\?namespace=shop$/);
    expect([strays, page.problems]).toEqual([[], []]);
  },
);

test('a changed password asks for a new sign-in', async () => {
  const config = (password) =>
    folder.write('web.yml', { basic_auth_users: { reader: bcrypt.hashSync(password, 4) } });
  const args = [...FROM_FILE, '--web.config.file', config('old')];
  const exporter = await cluster.own(startExporter(args));
  const page = await open(exporter.url, { httpCredentials: { username: 'reader', password: 'old' } });
  await refreshed(page);
  expect(await text(page, '#alarm')).toBe('');
  config('new');
  await expect.poll(() => text(page, '#alarm')).toMatch(/^You need to sign in again/);
});

test('a failing API, and then a vanished exporter, are unmistakable wherever the reader is', async () => {
  await deploy(cluster, 'calm/web');
  const account = await cluster.account('fragile', ['calm']);
  const exporter = await cluster.own(startExporter(['--kubeconfig', account.kubeconfig, '-n', 'calm']));
  const page = await open(exporter.url, { viewport: { width: 390, height: 200 } });
  await page.locator('footer').scrollIntoViewIfNeeded();
  await account.revoke('calm');
  await expect
    .poll(() => text(page, '#troubles'))
    .toMatch(/Cannot read namespace calm[^]*HTTP 403[^]*kubectl -n calm create role/);
  expect(await text(page, '#alarm')).toContain('Cannot read namespace calm.');
  expect([
    await page.evaluate(() => globalThis.scrollY > 200),
    (await page.locator('#alarm').boundingBox()).y,
  ]).toEqual([true, 0]);
  expect([await text(page, 'h1'), await text(page, '.freshness')]).toEqual([
    'Cannot tell whether all is well',
    expect.stringMatching(/^Old data/),
  ]);
  expect(await violations(page)).toEqual([]);

  await account.grant('calm');
  await expect.poll(() => text(page, 'h1')).toBe('All quiet');
  await exporter.stop();
  await expect.poll(() => text(page, '#alarm')).toContain('Cannot reach the exporter');
  expect(await text(page, 'h1')).toBe('Cannot tell whether all is well');
});

test('one failing namespace marks only its own rows, and is in the picker when it recovers', async () => {
  await Promise.all(['east/web', 'west/web'].map((name) => deploy(cluster, name, { replicas: 1 })));
  const account = await cluster.account('partial', ['east']);
  const exporter = await cluster.own(startExporter(['--kubeconfig', account.kubeconfig, '-n', 'east,west']));
  const page = await open(`${exporter.url}/?tag=quiet`);
  const ages = () => page.locator('#quiet tbody td:first-child').allInnerTexts();
  expect(await text(page, '#alarm')).toContain('Cannot read namespace west. Nothing from there is shown.');
  await account.grant('west');
  await account.revoke('east');
  await expect.poll(ages).toEqual([expect.stringMatching(/^east\/web\s+As it was/), 'west/web']);
  expect(await page.locator('option').allTextContents()).toEqual(['All namespaces', 'east', 'west']);
});

test('stray slashes leave a page styled, and its links working', async () => {
  const page = await open(`${dump.url}//deployments/shop//checkout/`);
  await page.getByRole('link', { name: 'All in this namespace' }).click();
  await page.waitForURL(`${dump.url}/?namespace=shop`);
  expect(page.problems).toEqual([]);
});

test('hostile text stays text', async () => {
  const hostile = `bad"'><img src=x onerror=alert(1)><script>alert(2)`;
  const web = await deploy(cluster, 'hostile/web', {
    progressDeadlineSeconds: 1,
    annotations: { 'meta.helm.sh/release-name': hostile },
  });
  await web.release(hostile);
  await expect.poll(async () => (await live.row('hostile', 'web'))?.tags).toContain('stalled');
  const quoted = encodeURIComponent(hostile);
  const page = await open(live.url);
  for (const path of [
    '/',
    '/deployments/hostile/web',
    '/rollouts',
    `/incidents?q=${quoted}`,
    `/?label=${quoted}`,
    `/?q=${quoted}`,
    `/?tag=${quoted}`,
    `/deployments/hostile/${quoted}`,
  ]) {
    await page.goto(live.url + path);
    expect(`${await text(page, 'main')} ${await page.evaluate(() => globalThis.q?.value)}`).toContain(
      hostile,
    );
    expect(await page.locator('main img, main script').count()).toBe(0);
    expect(page.problems.filter((problem) => !/status of 40[04]/.test(problem))).toEqual([]);
  }
});

const PATHS = [
  '/?quietPage=1',
  '/incidents',
  '/rollouts',
  '/deployments/shop/checkout',
  '/deployments/shop/none',
];

test.each([
  ['light', 1280],
  ['dark', 390],
])(
  'every page is accessible, and has no raw timestamp, in the %s theme at %i pixels',
  async (colorScheme, width) => {
    const page = await open(demo.url, { colorScheme, viewport: { width, height: 800 } });
    for (const path of PATHS) {
      await page.goto(demo.url + path);
      await unfold(page);
      expect(await violations(page)).toEqual([]);
      expect(await text(page, 'main')).not.toMatch(/\dT\d\d:/);
    }
  },
);

test('the longest names, images and filters stay on the screen', async () => {
  const filtered = `/?namespace=${LONG_NAMESPACE}&tag=quiet`;
  const page = await open(dump.url);
  for (const path of [...PATHS, filtered, `/deployments/${LONG_NAMESPACE}/${LONG_NAME}`]) {
    await page.goto(dump.url + path);
    await unfold(page);
    for (const width of [1280, 970, 390, 320]) {
      await page.setViewportSize({ width, height: 800 });
      const edges = await page
        .locator('main :is(h1, h3, p, td, code, select, .applied a, summary, .tag)')
        .evaluateAll((all) => all.map((element) => element.getBoundingClientRect().right));
      expect(Math.max(...edges)).toBeLessThanOrEqual(width);
      expect(await page.evaluate(() => globalThis.document.documentElement.scrollWidth)).toBe(width);
      if (path === filtered) expect(await text(page, '#quiet')).toContain('calm:a-tag@sha256:');
    }
  }
});

test('on a phone the way back is within the second screen, and a label leads to its rows', async () => {
  const page = await open(`${demo.url}/deployments/payments/ledger`, {
    viewport: { width: 390, height: 740 },
  });
  const { y, height } = await page.locator('#way-back').boundingBox();
  expect(y + height).toBeLessThan(2 * 740);
  await page.getByRole('link', { name: 'team=payments' }).click();
  await page.waitForURL(/label=team/);
  expect([await findings(page), page.problems]).toEqual([
    ['payments/ledger', 'payments/fraud-score', 'payments/refunds'],
    [],
  ]);
});
