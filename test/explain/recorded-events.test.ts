// What is said of the Events that a real kubelet wrote.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { apiServer } from '../support/api-server.ts';
import { check } from '../support/program.ts';

const read = (name) =>
  JSON.parse(readFileSync(join(import.meta.dirname, `../fixtures/events/${name}.json`), 'utf8'));

test.for(Object.entries(read('expected')))('%s', async ([name, { cause, says, never }]) => {
  const { at, items } = read(name);
  const api = await apiServer(items);
  api.now = () => Date.parse(at);
  const { stdout, stderr } = await check(['--pods', '--events', '-o', 'json', ...api.args]);
  expect(stdout, stderr).not.toBe('');

  const [row] = JSON.parse(stdout).deployments;
  expect(row.cause?.reason).toBe(cause);
  // The namespace is named after the case, and must not pass for an answer.
  const summary = row.summary.replaceAll(name, '').toLowerCase();
  for (const word of says) expect(summary).toContain(word.toLowerCase());
  for (const word of never) expect(stdout + stderr).not.toContain(word);
});
