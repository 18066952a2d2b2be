// Incidents that were played on real controllers, each with what a person should be told.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { check } from '../support/program.ts';

const FOLDER = new URL('../fixtures/incidents/', import.meta.url).pathname;
const EXPECTED = JSON.parse(readFileSync(`${FOLDER}expected.json`, 'utf8'));

async function report(name, ...flags) {
  const { stdout } = await check(['--from-file', `${FOLDER}${name}.json`, '-o', 'json', ...flags]);
  const { deployments, shared } = JSON.parse(stdout);
  return { shared, row: deployments[0] };
}

test.each(Object.keys(EXPECTED))('%s', async (name) => {
  const { notSuspect = [], says = '', downForAtMostSeconds, ...wanted } = EXPECTED[name];
  const { row, shared } = await report(name, '--pods', '--events');

  expect({
    suspect: row.suspect?.kind ?? null,
    cause: row.cause?.reason,
    failing: row.tags.includes('failing'),
    wayBackTo: row.rollbackTo?.revision ?? null,
    shared: shared[0]?.kind,
  }).toMatchObject(wanted);
  expect(notSuspect).not.toContain(row.suspect?.kind);
  expect(`${row.suspect?.evidence} ${row.summary}`).toContain(says);
  if (downForAtMostSeconds) {
    const newest = readFileSync(`${FOLDER}${name}.json`, 'utf8')
      .match(/\d{4}-[\d-]+T[\d:]+Z/g)
      .sort()
      .at(-1);
    expect(Date.parse(newest) - Date.parse(row.since.down)).toBeLessThanOrEqual(downForAtMostSeconds * 1000);
  }
});

test('asking about one Deployment hides no wider outage', async () => {
  const { row } = await report('wide-outage-after-one-release', '--pods', 'shop-0');
  expect(row).toMatchObject({ name: 'shop-0', suspect: { kind: 'environment' }, rollbackTo: null });
});

test('a way back that has no suspect says so', async () => {
  const { row } = await report('disk-held-new-image', '--pods');
  expect(row.rollbackTo.steps[0].caption).toContain('Nothing proves that the release is at fault');
});

test.each(Object.keys(EXPECTED))('%s has no suspect without its Pods', async (name) => {
  expect((await report(name)).row.suspect).toBeNull();
});

test.each(['old-release-all-unready', 'wide-outage-after-one-release', 'rollback-from-a-few-crashes'])(
  '%s has no way back, even without its Pods',
  async (name) => expect((await report(name)).row.rollbackTo).toBeNull(),
);
