// A reader on the morning after, in Chromium, against a loopback server whose objects the test can change.
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { apiServer, sendJson, sendStatus } from '../support/api-server.ts';
import { stamper } from '../support/controller.ts';
import { at, EPOCH, family, quietFleet } from '../support/objects.ts';
import { serve } from '../support/program.ts';
import { until } from '../support/until.ts';
import { container, ended, pod, waiting } from '../explain/pods.ts';
import { cannotPull, crashes, scene, serves, waits, DAY } from '../explain/scene.ts';
import { findings, refreshed, startBrowser } from './harness/browser.ts';

let browser;
beforeAll(async () => (browser = await startBrowser()));
afterAll(() => browser.stop());

const SERVING = { version: 'a', sets: { a: [4] }, says: ['NewReplicaSetAvailable', 'a'] };
const ROLLING = { version: 'b', sets: { a: [4], b: [0, 1] }, says: ['ReplicaSetUpdated', 'b'] };
const LOST = { ...SERVING, sets: { a: [0, 4] } };

/** Each state is `[second, fields]`. */
function life(name, ...states) {
  const stamp = stamper();
  return states
    .map(([second, fields], index) => stamp(second, family({ name, generation: index + 1, ...fields })))
    .at(-1);
}

async function open(items, path = '/', options = {}, flags = [], second = 3600) {
  const api = await apiServer(items);
  const started = Date.now();
  api.now = () => EPOCH + second * 1000 + Date.now() - started;
  const exporter = await serve([...api.args, '--interval=200ms', ...flags]);
  const hurried = () => {
    const { setTimeout } = globalThis;
    globalThis.setTimeout = (task, ms) => setTimeout(task, ms / 8);
  };
  const page = await browser.open(
    exporter.url + path,
    { viewport: { width: 1000, height: 500 }, locale: 'en-GB', ...options },
    hurried,
  );
  onTestFinished(() => page.context().close());
  return { api, exporter, page };
}
const top = async (locator) => (await locator.boundingBox()).y;
const rolling = (count) =>
  Array.from({ length: count }, (_, index) => life(`r${index}`, [0, SERVING], [3500, ROLLING])).flat();

test('the key stays where it is while findings come and go', async () => {
  const { api, page } = await open(rolling(8));
  await page.locator('#key-summary').click();
  await page
    .locator('#key')
    .evaluate((key) => (key.ownerDocument.activeElement.blur(), key.scrollIntoView()));
  const before = await top(page.locator('#key'));
  for (const count of [14, 5]) {
    api.items = rolling(count);
    await expect.poll(() => findings(page)).toHaveLength(count);
    expect(Math.abs((await top(page.locator('#key'))) - before)).toBeLessThan(2);
  }
});

test('a long outage comes before a new one and a first start, and a muted one last', async () => {
  const muted = { metadata: { annotations: { 'rollout-census/mute': 'true' } } };
  const { page } = await open([
    ...life('a-muted', [0, { ...SERVING, ...muted }], [100, { ...LOST, ...muted }]),
    ...life('b-starting', [3400, { ...LOST, says: ['ReplicaSetUpdated', 'a'] }]),
    ...life('c-new', [0, SERVING], [3500, LOST]),
    ...life('d-long', [0, SERVING], [600, LOST]),
  ]);
  expect(await findings(page)).toEqual(['shop/d-long', 'shop/c-new', 'shop/b-starting', 'shop/a-muted']);
});

test('in a storm, a phone shows the first finding in its upper half, and folds open and stay open', async () => {
  const lacks = (name) => ({
    pods: [[waits('CreateContainerConfigError', `secret "${name}" not found`)]],
    both: (spec) => (spec.containers[0].envFrom = [{ secretRef: { name } }]),
  });
  const stories = [
    {
      pods: [[crashes, { node: 'ip-10-0-143-212.eu-central-1.compute.internal' }], [serves]],
      change: (spec) => (spec.containers[0].env = [...'ABCDE'].map((name) => ({ name, value: '1' }))),
    },
    { pods: [[cannotPull('no such host')]] },
    { finished: true, lostAt: 2 * DAY, pods: Array(4).fill([crashes, { since: 2 * DAY }]) },
    lacks('db'),
    lacks('queue'),
  ];
  const items = stories.flatMap((story, index) =>
    ['a', 'b', 'c'].flatMap((namespace) => scene({ name: `app${index}`, namespace, ...story })),
  );
  const phone = { viewport: { width: 390, height: 720 } };
  const { page } = await open(items, '/', phone, ['--pods'], 2 * DAY + 300);
  await expect.poll(() => page.locator('#shared a').count()).toBe(5);
  expect(await top(page.locator('.card').first())).toBeLessThan(360);
  await page.getByRole('link', { name: 'on node ip-10' }).click();
  await page.waitForURL(/shared=/);
  expect(await findings(page)).toEqual(['a/app0', 'b/app0', 'c/app0']);

  await page.getByRole('link', { name: 'Incidents' }).click();
  await page.getByText('3 Deployments in 3 namespaces').click();
  await refreshed(page);
  expect([await page.getByRole('link', { name: 'b/app0' }).isVisible(), page.problems]).toEqual([true, []]);

  await page.getByRole('link', { name: 'Recent rollouts' }).click();
  await page.getByText('and 2 more').first().click();
  expect(await page.locator('[data-heading=Changed]').first().innerText()).toMatch(
    /env A added[^]*env E added/,
  );
});

test('muted outages lead nothing, and a pasted pod or deployment/NAME finds its Deployment', async () => {
  const lost = { finished: true, lostAt: 2 * DAY, pods: Array(4).fill([crashes, { since: 2 * DAY }]) };
  const items = [
    ...['dev-a', 'dev-b', 'dev-c'].flatMap((namespace) => scene({ namespace, ...lost })),
    ...scene({ name: 'checkout', pods: [[crashes]] }),
  ];
  const { page, exporter } = await open(items, '/', {}, ['--pods', '--mute-namespaces=dev-*'], 2 * DAY + 300);
  const cause = await until('the cause', async () => (await exporter.row('shop', 'checkout'))?.cause);
  await refreshed(page);
  expect(await page.title()).toMatch(/^1 Deployment needs attention/);
  expect([(await findings(page))[0], await page.locator('#shared a').count()]).toEqual(['shop/checkout', 0]);

  for (const text of [cause.pod, 'deployment/checkout']) {
    await page.getByRole('searchbox').fill(text);
    await page.keyboard.press('Enter');
    await page.waitForURL(({ searchParams }) => [...searchParams.values()].includes(text));
    expect(await findings(page)).toEqual(['shop/checkout']);
  }
});

test('the reader keeps their place while the exporter restarts', async () => {
  const { api, exporter, page } = await open(rolling(14));
  const card = page.locator('.card').nth(9);
  await card.scrollIntoViewIfNeeded();
  const before = await top(card);
  await exporter.stop();
  let release;
  const released = new Promise((resolve) => (release = resolve));
  api.intercept = () => (response, list) => released.then(() => sendJson(response, 200, list));
  await serve([...api.args, `--web.listen-address=${new URL(exporter.url).host}`], { wait: false });
  await expect.poll(() => page.locator('#alarm').innerText()).toMatch(/^The exporter has restarted/);
  release();
  await expect.poll(() => page.locator('#alarm').textContent()).toBe('');
  expect(Math.abs((await top(card)) - before)).toBeLessThan(2);
});

test('Back returns to an open section, at the same place', async () => {
  const { page } = await open(quietFleet(45));
  await page.locator('#quiet-summary').click();
  const link = page.getByRole('link', { name: 'team-0/app-40' });
  await link.scrollIntoViewIfNeeded();
  const before = await top(link);
  await link.click();
  await page.locator('#state').waitFor();
  await page.goBack({ waitUntil: 'commit' });
  await expect.poll(() => top(link)).toBe(before);
});

test("times are shown and typed in the reader's zone, and the URL holds UTC", async () => {
  const items = [
    ...life('early', [-90_000, SERVING], [600, ROLLING]),
    ...life('late', [-90_000, SERVING], [3000, ROLLING]),
  ];
  const { page, exporter } = await open(items, '/rollouts?namespace=shop', { timezoneId: 'Asia/Tokyo' });
  const clock = page.locator('tr time.clock').first();
  expect([await clock.innerText(), await clock.getAttribute('title')]).toEqual([
    expect.stringMatching(/09:50 GMT\+9/),
    '1 Jan 00:50 UTC',
  ]);
  await page.getByLabel('From').fill('2030-01-01T09:00');
  await page.getByLabel('to', { exact: true }).fill('2030-01-01T09:30');
  await refreshed(page);
  await page.getByRole('button', { name: 'Filter' }).click();
  await page.waitForURL(/namespace=shop&since=2030-01-01T00%3A00Z&until=2030-01-01T00%3A30Z/);
  await refreshed(page);
  expect(await page.locator('tr.row td:first-child').allInnerTexts()).toEqual(['shop/early']);
  expect([await page.getByLabel('From').inputValue(), page.problems]).toEqual(['2030-01-01T09:00', []]);

  const plain = await browser.open(page.url(), { javaScriptEnabled: false, timezoneId: 'Asia/Tokyo' });
  expect([
    await plain.getByLabel('From').inputValue(),
    await plain.locator('tr time.clock').innerText(),
  ]).toEqual(['2030-01-01T00:00', '1 Jan 00:10 UTC']);
  await plain.context().close();

  // A link's seconds stay until its field is edited.
  await page.goto(`${exporter.url}/rollouts?since=2030-01-01T00:00:17Z&until=2030-01-01T00:30:41Z`);
  await page.getByLabel('to', { exact: true }).fill('2030-01-01T09:55');
  await page.getByRole('button', { name: 'Filter' }).click();
  await page.waitForURL(/since=2030-01-01T00%3A00%3A17Z&until=2030-01-01T00%3A55Z/);
  expect(await page.locator('tr.row td:first-child').allInnerTexts()).toEqual(['shop/late', 'shop/early']);
  await exporter.stop();
});

test('a namespace that cannot be read leaves the form as it was filled', async () => {
  const { api, exporter, page } = await open(rolling(1), '/', {}, ['-n', 'shop,bank', '--max-age=1ms']);
  api.intercept = ({ namespace }) => namespace === 'bank' && ((response) => sendStatus(response, 403));
  await page.locator('#unread').waitFor();
  await page.goto(`${exporter.url}/?namespace=bank&q=web`);
  expect([await page.locator('h1').innerText(), await page.locator('#q').inputValue()]).toEqual([
    'No data',
    'web',
  ]);
});

test('nothing is claimed past the last read', async () => {
  const { api, exporter, page } = await open(rolling(1), '/deployments/shop/r0', { timezoneId: 'UTC' });
  expect(await page.locator('#rollout').innerText()).toMatch(/In \dm/);
  api.intercept = () => (response) => sendStatus(response, 500);
  await expect.poll(() => page.locator('#rollout').innerText()).toContain('Not known, as the data is old');
  const [{ lastSuccess }] = (await exporter.census()).scopes;
  await expect.poll(() => Date.now() - Date.parse(lastSuccess)).toBeGreaterThan(2500);
  await exporter.stop();
  await expect
    .poll(() => page.locator('#alarm').innerText())
    .toMatch(new RegExp(`is from .*${lastSuccess.slice(11, 19)}`));
});

test('a failing Deployment says for how long, with its suspect', async () => {
  const items = life('web', [0, SERVING], [3000, ROLLING]);
  const crashing = pod([container(waiting('CrashLoopBackOff'), 3, ended(3040, 3042), { name: 'web' })], {
    set: items[2],
    startTime: at(3000),
  });
  const { page } = await open([...items, crashing], '/deployments/shop/web', { timezoneId: 'UTC' }, [
    '--pods',
  ]);
  await expect
    .poll(() => page.locator('.card').innerText())
    .toMatch(/failing for at least 9m\w*\s+suspect: release/);
});
