// The reader keeps their place while rows move on a real control plane. Each test moves rows of its own.
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { until } from '../support/until.ts';
import { findings, refreshed, startBrowser } from './harness/browser.ts';
import { startExporter } from './harness/exporter.ts';
import { useCluster } from './harness/use-cluster.ts';
import { deploy } from './harness/workload.ts';

const cluster = useCluster();
const apps = {};
let browser, exporter;

beforeAll(async () => {
  browser = await cluster.own(startBrowser());
  exporter = await cluster.own(startExporter(['--kubeconfig', cluster.reader.kubeconfig]));
  await Promise.all(
    [...'abcdefghijklmn'].map(async (name) => {
      apps[name] = await deploy(cluster, `shop/${name}`, { replicas: 1 });
      await apps[name].patch({ progressDeadlineSeconds: 1 });
      await apps[name].release('bad');
    }),
  );
  await until('the stalls', async () => (await exporter.census('?tag=stalled')).deployments.length === 14);
});

/** More updates for the reader's place to outlast, and less waiting. */
function hurried() {
  const { setTimeout } = globalThis;
  globalThis.setTimeout = (task, ms) => setTimeout(task, ms / 4);
}

async function open(path = '/', ...preparations) {
  const viewport = { width: 1000, height: 500 };
  const page = await browser.open(exporter.url + path, { viewport }, hurried, ...preparations);
  onTestFinished(() => page.context().close());
  return page;
}
const link = (page, name) => page.getByRole('link', { name: `shop/${name}`, exact: true });
const card = (page, name) => page.locator('#findings li', { has: link(page, name) });
const top = async (locator) => (await locator.boundingBox()).y;
const scrollTo = (locator, y) =>
  locator.evaluate((element, y) => globalThis.scrollBy(0, element.getBoundingClientRect().top - y), y);
const selection = (page) => page.evaluate(() => String(globalThis.getSelection()));
const alarm = (page) => page.locator('#alarm').textContent();
const claims = async (page) => [await page.title(), await page.locator('.freshness').textContent()];
const OLD = ['(!) Not updating · rollout-census', 'Old data'];
const focus = (page) => page.evaluate(() => globalThis.document.activeElement.textContent);
const select = (locator, words) =>
  locator
    .locator('.summary')
    .first()
    .evaluate(({ firstChild }, words) => {
      const from = firstChild.data.indexOf(words);
      globalThis.getSelection().setBaseAndExtent(firstChild, from, firstChild, from + words.length);
    }, words);
// Safari moves a node only by taking it out, which drops the focus.
const withoutMoveBefore = () => delete globalThis.Element.prototype.moveBefore;

/** An outage moves a row up, past the stalls. */
async function moveUp(name, ...pages) {
  const rank = async (page) => (await findings(page)).indexOf(`shop/${name}`);
  const before = await rank(pages[0]);
  await apps[name].failPod('1.0');
  for (const page of pages) await expect.poll(() => rank(page)).toBeLessThan(before);
}

test('what is on the screen stays there when its first card leaves for the top', async () => {
  const page = await open();
  await scrollTo(card(page, 'h'), -10);
  const before = await top(card(page, 'j'));
  await moveUp('h', page);
  expect(await top(card(page, 'j'))).toBeCloseTo(before, -0.5);
});

test('focus stays on its Deployment, in the same spot, whether it moves or is passed', async () => {
  const [moved, passed] = [await open('/', withoutMoveBefore), await open()];
  const readers = [
    [moved, 'k'],
    [passed, 'e'],
  ];
  for (const [page, name] of readers) {
    await link(page, name).focus();
    await scrollTo(card(page, name), 100);
  }
  await moveUp('k', moved, passed);
  for (const [page, name] of readers) {
    expect(await top(card(page, name))).toBeCloseTo(100, -0.5);
    await page.keyboard.press('Enter');
    await page.waitForURL(`${exporter.url}/deployments/shop/${name}`);
  }
});

test('selected text holds the page, which soon says that it is old, and goes on after a click', async () => {
  const [page, unheld] = [await open(), await open()];
  await select(card(page, 'm'), 'm:bad');
  await scrollTo(card(page, 'm'), 200);
  const before = await findings(page);
  await moveUp('m', unheld);
  await expect
    .poll(() => alarm(page))
    .toMatch(/^Not updating while text is selected.* is from .*\d:\d\d:\d\d/);
  await refreshed(page);
  expect([await selection(page), await findings(page), ...(await claims(page))]).toEqual([
    'm:bad',
    before,
    ...OLD,
  ]);
  expect(await top(card(page, 'm'))).toBeCloseTo(200, -0.5);

  await page.mouse.click(2, 300);
  await expect.poll(() => findings(page)).toEqual(await findings(unheld));
  expect([await alarm(page), page.problems]).toEqual(['', []]);
  expect(await claims(page)).toEqual([await unheld.title(), expect.stringMatching(/^Read /)]);
});

test('an exporter that goes away is reported while text is selected', async () => {
  const leaving = await cluster.own(startExporter(['--kubeconfig', cluster.reader.kubeconfig]));
  const page = await browser.open(leaving.url, {}, hurried);
  onTestFinished(() => page.context().close());
  await select(card(page, 'n'), 'n:bad');
  await leaving.stop();
  await expect.poll(() => alarm(page)).toMatch(/^Cannot reach the exporter\. What you see is from /);
  expect([await selection(page), ...(await claims(page))]).toEqual(['n:bad', ...OLD]);
});

test('text that is selected in the search box does not hold the page', async () => {
  const page = await open();
  await page.getByRole('searchbox').fill('half');
  await page.keyboard.press('ControlOrMeta+a');
  await moveUp('l', page);
  await page.keyboard.type('whole');
  expect(await page.inputValue('#q')).toBe('whole');
});

test('a finding that ends stays, marked, until the reader lets go of it', async () => {
  const page = await open();
  await link(page, 'b').focus();
  await apps.b.undo();
  await expect.poll(() => page.locator('#quiet').textContent()).toContain('shop/b');
  await refreshed(page);
  const mark = await card(page, 'b')
    .locator('.card')
    .evaluate((element) => globalThis.getComputedStyle(element, '::after').content);
  expect([await focus(page), mark]).toEqual(['shop/b', expect.stringContaining('moved off this page')]);
  // What comes next depends on whether an update saw the rollback, which ranks below the stalls.
  const rows = await findings(page);
  const next = rows[rows.indexOf('shop/b') + 1] ?? (await page.locator('#quiet-summary').textContent());
  await page.keyboard.press('Tab');
  await expect.poll(() => findings(page)).not.toContain('shop/b');
  expect(await focus(page)).toBe(next);
});

test('focus in the Quiet table stays on its Deployment when a row is added above it', async () => {
  await deploy(cluster, 'table/web', { replicas: 1 });
  const page = await open('/?namespace=table&tag=quiet');
  await page.getByRole('link', { name: 'table/web' }).focus();
  await deploy(cluster, 'table/api', { replicas: 1 });
  await page.locator('#quiet').getByRole('link', { name: 'table/api' }).waitFor();
  expect(await focus(page)).toBe('table/web');
});

test('an opened Quiet section is still open after it has been empty', async () => {
  const web = await deploy(cluster, 'calm/web', { replicas: 1 });
  const page = await open('/?namespace=calm');
  await page.click('#quiet summary');
  web.hold();
  await web.release('1.1');
  await page.locator('#quiet').waitFor({ state: 'detached' });
  web.unhold();
  expect(await page.locator('#quiet').evaluate((section) => section.open)).toBe(true);
});

test('the picker gains a new namespace, and keeps what was typed and picked', async () => {
  const page = await open();
  await page.getByLabel('Namespace', { exact: true }).selectOption('shop');
  await page.getByRole('searchbox').fill('half');
  await deploy(cluster, 'added/web', { replicas: 1 });
  await expect.poll(() => page.locator('option').allTextContents()).toContain('added');
  await page.keyboard.type(' typed');
  expect([await page.inputValue('#q'), await page.inputValue('#namespace')]).toEqual(['half typed', 'shop']);
});
