import { describe, expect, test } from 'vitest';
import { assemble } from '../../src/refresh/snapshot.ts';
import { deploymentPage } from '../../src/views/page/deployment-page.ts';
import { recordings } from '../explain/recordings.ts';
import { scene, unready } from '../explain/scene.ts';
import { apiServer, sendStatus } from '../support/api-server.ts';
import { stamper } from '../support/controller.ts';
import { censusOf, EPOCH, family, quietFleet } from '../support/objects.ts';
import { serve } from '../support/program.ts';
import { until } from '../support/until.ts';
import { partOf, serveDump, wordsOf } from './page-reader.ts';

const STALLED = { version: 'b', sets: { a: [4], b: [0, 1] }, says: ['ProgressDeadlineExceeded', 'b'] };
const dumped = async (items, ...args) =>
  (await (await serveDump(items, ...args)).get('/deployments/shop/web')).text;

/** Read `second`s into a rollout by an exporter whose own clock is an hour behind, and shown `later` seconds on. */
function livePage(second, later) {
  const stamp = stamper();
  stamp(-5000, family({ version: 'a', sets: { a: [4] } }));
  const items = stamp(
    0,
    family({ ...STALLED, says: ['ReplicaSetUpdated', 'b'], progressDeadlineSeconds: 600 }),
  );
  const readAt = EPOCH + second * 1000;
  const lastSuccess = readAt - 3_600_000;
  const scope = { scope: '*', up: true, lastSuccess, readAt, hasData: true, failure: null, malformed: [] };
  const snapshot = assemble([scope], [censusOf(items, readAt)]);
  const context = {
    snapshot,
    now: lastSuccess + later * 1000,
    oldAfter: 100_000,
    fromFile: false,
    labelKeys: [],
    root: './',
  };
  return wordsOf(partOf(deploymentPage(context, snapshot.rows[0]), 'rollout'));
}

test('it reads from what is wrong to the way back, before any other command', async () => {
  const { objectsAt, seconds } = recordings.find(({ cause }) => cause === 'out_of_memory');
  const items = objectsAt(seconds);
  const { namespace, name } = items.find(({ kind }) => kind === 'Deployment').metadata;
  const { text } = await (await serveDump(items, '--pods')).get(`/deployments/${namespace}/${name}`);
  const [story] = wordsOf(text).split('Rollouts and incidents');
  expect(story).toMatch(
    /What is wrong .* runs out of memory.* Why The suspect is the release.* What changed since revision 1 .*memory limit.* The way back .*changes the cluster.* rollout undo \S+ --to-revision=1/,
  );
  expect(story).not.toMatch(/get pods|floor/);
  expect(wordsOf(partOf(text, 'tags'))).toContain('failing Every pod of the current template keeps failing');
});

test('the way back is that of the JSON, step by step', async () => {
  const annotations = { 'meta.helm.sh/release-name': 'shop', 'meta.helm.sh/release-namespace': 'releases' };
  const exporter = await serveDump(family({ ...STALLED, metadata: { annotations } }));
  const { text } = await exporter.get('/deployments/shop/web');
  const { steps } = (await exporter.row('shop', 'web')).rollbackTo;
  expect(wordsOf(partOf(text, 'way-back'))).toContain(
    steps.map(({ caption, command }) => (command ? `${caption} ${command} Copy` : caption)).join(' '),
  );
  expect(steps.map(({ command }) => command)).toContain('helm -n releases rollback shop NUMBER');
});

test('with no way back it says why', async () => {
  const page = await dumped(family({ ...STALLED, sets: { b: [0, 4] } }));
  expect(wordsOf(partOf(page, 'way-back'))).toMatch(/^The way back This is the first rollout/);
});

test('a rollback names the revision that was asked for', async () => {
  const sets = { a: [0, 1, 1, { revision: 4, history: '2' }], b: [4, 4, 4, { revision: 3 }] };
  const page = await dumped(family({ version: 'a', sets, says: ['ReplicaSetUpdated', 'a'] }));
  expect(wordsOf(partOf(page, 'state'))).toContain('The rollback to revision 2');
  expect(wordsOf(partOf(page, 'revisions'))).toMatch(
    /Rollback to 2 revision 4 web b → a under way.* revision 3 web a → b failed/,
  );
});

test("ages are on the API server's clock, and a deadline is never said to lie in the past", () => {
  expect(livePage(120, 5)).toMatch(/Started 2m5s ago Last progress 2m5s ago Will count as stalled In 7m5\ds/);
  expect(livePage(595, 11)).toContain('Will count as stalled Any moment now');
});

test('a dump gives ages', async () => {
  expect(wordsOf(partOf(await dumped(scene({ pods: [[unready]] })), 'state'))).toContain(
    'no progress for 10m.',
  );
});

test('a file without ReplicaSets makes no claim about them', async () => {
  const page = await dumped(family(STALLED).slice(0, 1));
  expect(page).not.toMatch(/No ReplicaSet has|New pods: /);
  expect(wordsOf(partOf(page, 'sets'))).toContain('nothing is known of them');
});

describe('a name that is not in the census', () => {
  test('is a 404 that leads to the list', async () => {
    const exporter = await serveDump([...quietFleet(2), ...family(STALLED)]);
    const { status, text } = await exporter.get('/deployments/shop/webb');
    expect([status, text]).toEqual([404, expect.stringContaining('See all Deployments')]);
  });

  test('may exist while the cluster cannot be read', async () => {
    const api = await apiServer(quietFleet(1));
    const exporter = await serve(api.args);
    api.intercept = () => (response) => sendStatus(response, 403);
    await until('the failure', async () => !(await exporter.census()).complete);
    const { status, text } = await exporter.get('/deployments/shop/web');
    expect([status, wordsOf(text)]).toEqual([
      503,
      expect.stringMatching(/Cannot read the cluster.* it may well exist/),
    ]);
  });

  test('exists if it is malformed', async () => {
    const exporter = await serveDump([...quietFleet(1), ...family({ ...STALLED, replicas: 'many' })]);
    const { status, text } = await exporter.get('/deployments/shop/web');
    expect([status, wordsOf(text)]).toEqual([
      503,
      expect.stringMatching(/replicas.* It exists, but is malformed/),
    ]);
    expect((await exporter.get('/deployments/shop/other')).status).toBe(404);
  });
});
