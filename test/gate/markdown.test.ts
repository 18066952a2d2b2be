import { marked } from 'marked';
import { expect, test } from 'vitest';
import { apiServer } from '../support/api-server.ts';
import { family, THREE_ROWS } from '../support/objects.ts';
import { check } from '../support/program.ts';

const MARKDOWN = ['-o', 'markdown'];
const cellsOf = (text) =>
  marked
    .lexer(text)
    .find(({ type }) => type === 'table')
    .rows.map((row) => row.map((cell) => cell.text));

test('a census is a table, with a summary of each finding', async () => {
  const { code, stdout } = await check(['--from-file', THREE_ROWS, ...MARKDOWN, '--findings']);
  expect(code).toBe(1);
  expect(cellsOf(stdout).map((cells) => cells.slice(0, 3))).toEqual([
    ['`prod/checkout`', '`stalled` `floor_breach`', '2 of 4'],
    ['`prod/storefront`', '`surge_over` `stale`', '10 of 10'],
  ]);
  expect(stdout).toMatch(/3 Deployments: [^]*#### `prod\/storefront`\n\n`The new release /);
});

test('a gate gives each outcome, and the way back', async () => {
  const api = await apiServer([
    ...family({ name: 'api', version: 'b', sets: { b: [4] } }),
    ...family({ version: 'b', sets: { a: [4], b: [0, 1] }, says: ['ProgressDeadlineExceeded', 'b'] }),
  ]);
  const { stdout } = await check([...api.args, '--wait', ...MARKDOWN]);
  const duration = expect.stringMatching(/^\d+m?s$/);
  expect(cellsOf(stdout)).toEqual([
    ['`shop/web`', '**stalled**', duration, '4 of 4', '`registry.example/web:b`', '-'],
    ['`shop/api`', 'quiet', duration, '4 of 4', '`registry.example/api:b`', '-'],
  ]);
  expect(stdout).toMatch(/^### Deploy gate: failed\n[^]*--to-revision=1\n```\n/);
});

test.each([[[]], [['--wait']]])('what could not be read is in the document too: %j', async (more) => {
  const { code, stdout } = await check(['--from-file', THREE_ROWS, 'typo', ...MARKDOWN, ...more]);
  expect([code, stdout]).toEqual([2, expect.stringContaining('No Deployment named typo')]);
});

test.each([[[]], [['--wait', '--no-pods']]])('text from the cluster is only ever code: %j', async (more) => {
  const hostile = 'EVIL` | \\| <img src=EVIL> [EVIL](https://x.example) @EVIL ``` EVIL\n```\n# EVIL \\';
  const annotations = { 'meta.helm.sh/release-name': hostile, 'meta.helm.sh/release-namespace': hostile };
  const items = family({
    name: hostile,
    version: hostile,
    sets: { a: [4], [hostile]: [0, 1] },
    says: ['ProgressDeadlineExceeded'],
    metadata: { annotations },
  });
  items[0].status.conditions.push({ type: 'ReplicaFailure', status: 'True', message: hostile });
  const { stdout } = await check([...(await apiServer(items)).args, ...MARKDOWN, ...more]);
  const html = marked.parse(stdout);
  expect(html.match(/<(td|h4|p|pre)><code[^<]*EVIL/g).length).toBeGreaterThanOrEqual(5);
  expect(html.replace(/<code[^>]*>[^<]*<\/code>/g, '')).not.toMatch(/EVIL|<a|<img/);
  expect(cellsOf(stdout)[0].at(-1)).toBe('-');
});
