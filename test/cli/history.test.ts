import { expect, test } from 'vitest';
import { crashes, DAY, scene, serverAt, serves } from '../explain/scene.ts';
import { sendStatus } from '../support/api-server.ts';
import { at } from '../support/objects.ts';
import { cli } from '../support/program.ts';

const limited = (spec) => (spec.containers[0].resources = { limits: { memory: '64Mi' } });
const cluster = (second = DAY + 700) =>
  serverAt(second, [
    ...scene({ name: 'web', pods: [[crashes]] }),
    ...scene({ name: 'api', finished: true, pods: Array(4).fill([serves]), change: limited }),
  ]);
const history = async (words, second?) => cli(['history', ...(await cluster(second)).args, ...words]);

test('it prints the last 24 hours, with what changed', async () => {
  const { code, stdout } = await history(['--pods']);
  expect([
    code,
    ...stdout
      .trimEnd()
      .split('\n')
      .map((line) => line.replace(/ {3,}/g, ' | ')),
  ]).toEqual([
    0,
    'NAMESPACE | NAME | REVISION | STARTED | WHAT | BY | FAILED | OUTCOME',
    'shop | web | 2 | 2030-01-02T00:00:00Z | release | - | yes | under way, failing',
    '  Changed: web a → b.',
    expect.stringMatching(/^ {2}Crashing: exit code .*; pods failing for at least \w+, not over\.$/),
    'shop | api | 2 | 2030-01-02T00:00:00Z | release | - | unknown | completed',
    '  Changed: memory limit added (64Mi).',
    '  Took 20s.',
  ]);
});

test.each([
  [['shop/api'], ['api 2']],
  [
    ['api', `--since=${at(0)}`],
    ['api 2', 'api 1'],
  ],
  [
    ['--since=2030-01-01', '--until=2030-01-01'],
    ['web 1', 'api 1'],
  ],
])('%j', async (words, expected) => {
  const { rollouts, complete } = JSON.parse((await history([...words, '-ojson'])).stdout);
  expect([complete, rollouts.map(({ name, revision }) => `${name} ${revision}`)]).toEqual([true, expected]);
});

test('an empty day says how to see more', async () => {
  expect(await history(['api'], 9 * DAY)).toEqual({
    code: 0,
    stdout: '',
    stderr: 'No rollouts in the last 24 hours. For more, add --since 7d.\n',
  });
});

test.each([
  [['nothing'], /nothing/],
  [['--since=yesterday'], /Bad value for --since: "yesterday" is not a time.* such as 7d/],
  [['--since=2030-02-30'], /is not a time/],
  [['--since=1h', '--until=999999999d'], /Swap the two/],
])('%j is exit 2', async (words, message) => {
  expect(await history(words)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});

test('a cluster that cannot be read is not an empty history', async () => {
  const server = await cluster();
  server.intercept = () => (response) => sendStatus(response, 403);
  const { code, stderr } = await cli(['history', ...server.args]);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/^error: /)]);
});

test('the table of check shows recent rollouts only for a Deployment that is named', async () => {
  const table = async (...names) =>
    (await cli(['check', ...(await cluster()).args, '-otable', ...names])).stdout;
  expect(await table('api')).toMatch(
    /Recent rollouts:\n.*\nshop +api +2 .*\n {2}Changed: memory limit added.*\n.*\nshop +api +1 /,
  );
  expect(await table()).not.toContain('Recent rollouts');
});
