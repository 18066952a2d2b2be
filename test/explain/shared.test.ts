import { describe, expect, test } from 'vitest';
import { at } from '../support/objects.ts';
import { check, serve } from '../support/program.ts';
import { sendStatus } from '../support/api-server.ts';
import { until } from '../support/until.ts';
import {
  cannotPull,
  crashes,
  creating,
  DAY,
  reportOf,
  scene,
  serverAt,
  serves,
  unready,
  waits,
} from './scene.ts';

/** Deployments in two namespaces, one for each story. */
const fleetOf = (...stories) =>
  stories.flatMap((story, index) => scene({ name: `app${index}`, namespace: `team-${index % 2}`, ...story }));
const three = (story) => fleetOf(story, story, story);

const UNREACHABLE = { pods: [[cannotPull('no such host')]] };
const SICK_NODE = { pods: [[crashes], [serves]] };
const needing = (source) => (spec) => (spec.containers[0].envFrom = [{ [source]: { name: 'db' } }]);
const lacks = (kind) => [[waits('CreateContainerConfigError', `${kind} "db" not found`)]];

test.each([
  ['a registry', three(UNREACHABLE), 'registry registry.example'],
  ['a Secret', three({ pods: lacks('secret'), both: needing('secretRef') }), 'secret db'],
  ['a ConfigMap', three({ pods: lacks('configmap'), both: needing('configMapRef') }), 'configmap db'],
  ['a node', three(SICK_NODE), 'node n0'],
  ['a node that only two have', fleetOf(SICK_NODE, SICK_NODE, UNREACHABLE), null],
  ['three bad releases on one node', three({ pods: [[crashes]] }), null],
  ['three tags that one registry lacks', three({ pods: [[cannotPull('app:b: not found')]] }), null],
  [
    'a Secret that three releases ask for',
    three({ pods: lacks('secret'), change: needing('secretRef') }),
    null,
  ],
])('%s', async (_, items, expected) => {
  const [kind, name] = expected?.split(' ') ?? [];
  const shared = { kind, name, deployments: 3, namespaces: 2, atLeast: false };
  expect((await reportOf(items)).shared).toEqual(expected ? [shared] : []);
});

test('the table and the metric say it alike', async () => {
  const sentence = '3 Deployments in 2 namespaces cannot pull from registry.example.';
  const args = [...(await serverAt(DAY + 700, three(UNREACHABLE))).args, '--pods'];
  expect((await check([...args, '-otable'])).stdout.split('\n')[0]).toBe(sentence);
  const exporter = await serve(args);
  await until('the Pods', async () => (await exporter.census()).shared.length > 0);
  expect((await exporter.get('/metrics')).text).toContain(sentence);
});

test('a count says "at least" while some Pods cannot be read', async () => {
  const api = await serverAt(DAY + 700, [
    ...three(UNREACHABLE),
    ...scene({ namespace: 'closed', ...UNREACHABLE }),
  ]);
  api.intercept = ({ kind, namespace }) =>
    kind === 'Pod' && namespace === 'closed' && ((response) => sendStatus(response, 403));
  expect((await check([...api.args, '--pods', '-otable'])).stdout).toMatch(
    /^At least 3 Deployments in 2 namespaces/,
  );
});

describe('a wider outage', () => {
  const LATER = 2 * DAY;
  const down = (second, does = unready, more = { since: second }) => ({
    finished: true,
    lostAt: second,
    pods: Array(4).fill([does, more]),
  });
  const moved = (second) => down(second, creating, { from: second });

  test.each([
    ['three within a minute', [down(LATER), down(LATER + 30), down(LATER + 60)], 3],
    ['and those that follow them', [0, 30, 60, 80].map((after) => down(LATER + after)), 4],
    ['three over a longer time', [down(LATER), down(LATER + 30), down(LATER + 61)], undefined],
    ['two', [down(LATER), down(LATER)], undefined],
    ['a drain', [moved(LATER), moved(LATER), down(LATER)], undefined],
    ['three that had just been released', Array(3).fill(down(DAY + 300)), undefined],
  ])('%s', async (_, stories, deployments) => {
    const { shared } = await reportOf(fleetOf(...stories), LATER + 300);
    expect(shared).toMatchObject(deployments ? [{ kind: 'onset', name: at(LATER), deployments }] : []);
  });

  test('stays the suspect of one that is the last to recover', async () => {
    const api = await serverAt(LATER + 300, three(down(LATER)));
    const exporter = await serve([...api.args, '--pods']);
    const evidence = async () =>
      (await exporter.census()).deployments.map(({ suspect }) => suspect?.evidence);
    await until('the suspects', async () =>
      (await evidence()).every((text) => text?.includes('same minute')),
    );
    api.items = fleetOf(down(LATER));
    await until('the others to go', async () => (await evidence()).length === 1);
    expect(await evidence()).toEqual([expect.stringContaining('same minute')]);
  });
});
