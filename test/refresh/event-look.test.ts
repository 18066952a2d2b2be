import { expect, test } from 'vitest';
import { creating, DAY, scene, serverAt, unready } from '../explain/scene.ts';
import { sendStatus } from '../support/api-server.ts';
import { check, serve } from '../support/program.ts';
import { until } from '../support/until.ts';

const GETS_404 = [
  unready,
  { warning: ['Unhealthy', 'Readiness probe failed: HTTP probe failed with statuscode: 404'] },
];
const NO_RULES = [
  creating,
  { warning: ['FailedMount', 'MountVolume.SetUp failed for volume "x" : configmap "rules" not found'] },
];
const serverWith = (items) => serverAt(DAY + 700, items);
const eventCalls = (api) => api.calls.filter(({ kind }) => kind === 'Event');

test('--events needs --pods', async () => {
  expect(await check([...(await serverWith([])).args, '--events'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('needs --pods'),
  });
});

test('asks for the Warnings of one pod, and only with --events', async () => {
  const api = await serverWith(scene({ pods: [GETS_404, GETS_404] }));
  await check([...api.args, '--pods']);
  expect(eventCalls(api)).toEqual([]);
  const { stdout } = await check([...api.args, '--pods', '--events', '-otable']);
  expect(eventCalls(api).map(({ query }) => query.get('fieldSelector'))).toEqual([
    'involvedObject.kind=Pod,involvedObject.name=web-b-0,involvedObject.uid=shop-web-b-0,type=Warning',
  ]);
  expect(stdout).toContain('its readiness probe gets status 404');
});

test('without the right, all else goes on and the row says so', async () => {
  const api = await serverWith(scene({ pods: [GETS_404] }));
  api.intercept = ({ kind }) => kind === 'Event' && ((response) => sendStatus(response, 403));
  const args = [...api.args, '--pods', '--events'];
  const { code, stdout } = await check([...args, '-ojson']);
  expect([code, JSON.parse(stdout).deployments[0]]).toMatchObject([
    1,
    { suspect: { kind: 'release' }, eventsUnread: expect.stringContaining('events.enabled') },
  ]);
  expect((await check([...args, '-otable'])).stdout).toContain('Its Events could not be read');
  const exporter = await serve(args);
  await until('the page', async () =>
    (await exporter.get('/deployments/shop/web')).text.includes('Its Events could not be read'),
  );
});

test('what an Event said stands when it has expired, and not for another pod', async () => {
  const api = await serverWith(scene({ pods: [NO_RULES] }));
  const exporter = await serve([...api.args, '--pods', '--events']);
  const reason = async () => (await exporter.census()).deployments[0].cause?.reason;
  await until('the Events', async () => (await reason()) === 'volume');

  api.items = scene({ pods: [[creating]] });
  const asked = eventCalls(api).length;
  await until('more looks', () => eventCalls(api).length > asked + 2);
  expect(await reason()).toBe('volume');

  api.items.find(({ kind }) => kind === 'Pod').metadata.uid = 'another';
  await until('the other pod', async () => (await reason()) === 'starting');
});

test('Pods and Events share the 50 lists of a round, and every row gets its turn', async () => {
  const api = await serverWith(
    Array.from({ length: 60 }, (_, index) => scene({ namespace: `team-${index}`, pods: [NO_RULES] })).flat(),
  );
  // A census begins a round, and the next one waits until that round's lists have all been made.
  const exporter = await serve([...api.args, '--pods', '--events', '--interval=1s']);
  await until('every cause', async () =>
    (await exporter.census()).deployments.every(({ cause }) => cause?.reason === 'volume'),
  );
  const kinds = api.calls.map(({ kind }) => ({ Pod: 'p', Event: 'e' })[kind] ?? '').join('');
  expect(Math.max(...kinds.match(/p{25}e+/g).map((round) => round.length))).toBe(50);
});
