import { expect, test } from 'vitest';
import { stamper } from '../support/controller.ts';
import { family } from '../support/objects.ts';
import { linksOf, namesIn, partOf, serveDump, wordsOf } from './page-reader.ts';

const HOUR = 3600;

/** Deployed two days ago, and released again at `second`. That took 90 seconds, unless it is `stuck`. */
function released(name, team, second, stuck = false) {
  const stamp = stamper();
  const state = (at, version, sets, reason) =>
    stamp(at, family({ name, version, sets, says: [reason, version], metadata: { labels: { team } } }));
  state(-48 * HOUR, '1.0', { '1.0': [4] }, 'NewReplicaSetAvailable');
  const begun = state(second, '2.0', { '1.0': [4], '2.0': [0, 1] }, 'ReplicaSetUpdated');
  return stuck ? begun : state(second + 90, '2.0', { '1.0': [0], '2.0': [4] }, 'NewReplicaSetAvailable');
}

const serveNight = () =>
  serveDump(
    [
      ...released('api', 'red', -5 * HOUR),
      ...released('old', 'red', -30 * HOUR),
      ...released('web', 'blue', -HOUR),
      ...released('worker', 'red', 0, true),
    ],
    '--deployment-labels=team',
  );

test('it lists the last 24 hours, newest first, with ages and outcomes', async () => {
  const { text } = await (await serveNight()).get('/rollouts');
  expect(namesIn(text)).toEqual(['shop/worker', 'shop/web', 'shop/api']);
  expect(wordsOf(text)).toContain('3 rollouts in the last 24 hours');
  expect(wordsOf(partOf(text, 'counts'))).toBe('Rollouts under way 1 completed 2');
  expect(wordsOf(partOf(text, 'rollout-2:shop/api'))).toBe(
    'shop/api team=red 31 Dec 2029 19:00 UTC 5h ago Release revision 2 api 1.0 → 2.0 completed took 1m30s not known whether it failed',
  );
});

test.each([
  ['label=team=red', ['worker', 'api']],
  ['label=team+notin+(red,green)', ['web']],
  ['tag=quiet&label=team=red', ['api']],
  ['q=web:2.0', ['web']],
  ['q=worker:1.0', []],
  ['namespace=none', []],
  ['outcome=in_flight', ['worker']],
  ['failed=true', []],
  ['kind=release&outcome=completed,unknown', ['web', 'api']],
  ['since=2029-12-31T20:00:00%2B01:00&until=2029-12-31T23:00', ['web', 'api']],
  ['since=2029-12-31T20:00:01+01:00&until=2029-12-31T22:59:59Z', []],
  ['since=2029-12-31T19:00Z&until=2029-12-31T22:59Z', ['api']],
  ['since=2029-12-31&until=2029-12-31', ['web', 'api']],
  ['since=2029-12-30T12:00:00Z&until=2029-12-31T00:00:00Z', ['old']],
])('the page and the JSON agree on ?%s', async (query, names) => {
  const exporter = await serveNight();
  const { rollouts } = JSON.parse((await exporter.get(`/api/v1/rollouts?${query}`)).text);
  expect(rollouts.map(({ name }) => name)).toEqual(names);
  expect(namesIn((await exporter.get(`/rollouts?${query}`)).text)).toEqual(
    names.map((name) => `shop/${name}`),
  );
});

test('"until" includes the whole of the minute or the second that it names', async () => {
  const exporter = await serveDump([...released('api', 'red', -HOUR + 20), ...released('web', 'red', 0)]);
  const namesUntil = async (time) =>
    namesIn((await exporter.get(`/rollouts?since=2029-12-31&until=2029-12-31T${time}`)).text);
  expect(await Promise.all(['22:59', '23:00', '23:00Z', '23:00:19Z', '23:00:20Z'].map(namesUntil))).toEqual([
    [],
    ['shop/api'],
    ['shop/api'],
    [],
    ['shop/api'],
  ]);
});

test('a rollout that is not known to have succeeded is not green', async () => {
  const { text } = await (await serveNight()).get('/rollouts');
  expect(partOf(text, 'rollout-2:shop/api')).toMatch(/class="tag plain">completed/);
});

test('the counts lead to their rows, and the tabs keep the filters that both lists have', async () => {
  const exporter = await serveNight();
  const { text } = await exporter.get('/rollouts?label=team=red&outcome=in_flight');
  const { href } = linksOf(partOf(text, 'counts')).find((link) => link.text === 'completed 1');
  expect(namesIn((await exporter.get(href.slice(1))).text)).toEqual(['shop/api']);
  expect(linksOf(text).find((link) => link.text === 'Deployments').href).toBe('./?label=team%3Dred');
});

test.each([
  ['/?label=team=blue', 200, 'shop/web'],
  ['/?label=green', 200, 'write team=green'],
  ['/?label=team:red&q=api', 400, /Bad label filter[^]*value="api"[^]*value="team:red"/],
  ['/rollouts?since=last+night&q=api', 400, /is not a time[^]*value="api"/],
  ['/rollouts?since=2030-01-02T00:00&until=2030-01-01T00:00', 400, 'Swap the two'],
  ['/api/v1/census?failed=true', 400, 'is not a filter'],
  ['/deployments/shop/%E0%A4%A', 404, 'See all Deployments'],
  [`/deployments/shop/${'x'.repeat(5000)}`, 404, 'See all Deployments'],
])('answer %# says what to do', async (path, status, words) => {
  expect(await (await serveNight()).get(path)).toMatchObject({ status, text: expect.stringMatching(words) });
});
