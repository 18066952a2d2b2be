// The docs' tables list exactly what the code has.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { CHECK } from '../src/cli/check-options.ts';
import { COMMON, SERVE } from '../src/cli/options.ts';
import { FAILURE_REASONS } from '../src/kube/source.ts';
import { FAMILIES } from '../src/metrics/families.ts';
import { createOwnMetrics } from '../src/metrics/own-metrics.ts';
import { CAUSE_REASONS } from '../src/status/trouble.ts';
import { ALL_TAGS } from '../src/track/tags.ts';
import { THREE_ROWS } from './support/objects.ts';
import { check } from './support/program.ts';

const read = (path) => readFileSync(path, 'utf8');
const rowsOf = (page) =>
  [...read(`docs/${page}.md`).matchAll(/^\| `([^`]+)` +\| (?:`([^`]+)`)?/gm)].map(([, first, second]) => [
    first,
    second,
  ]);
const firstColumn = (page) => rowsOf(page).map(([first]) => first);

test('tags', () => expect(firstColumn('tags')).toEqual(ALL_TAGS));

test('causes', () => expect(firstColumn('diagnosis').sort()).toEqual(CAUSE_REASONS.toSorted()));

test('failure reasons', () =>
  expect(firstColumn('troubleshooting').sort()).toEqual([...FAILURE_REASONS].sort()));

test('metrics', () => {
  const names = [...FAMILIES, ...createOwnMetrics('0').registry.getMetricsAsArray()].map(({ name }) => name);
  expect(firstColumn('metrics').sort()).toEqual(
    names.filter((name) => name.startsWith('rollout_census_')).sort(),
  );
});

test('options and their defaults', () => {
  const options = [COMMON, SERVE, CHECK]
    .flatMap(Object.values)
    .map(({ flags, fallback }) => [flags.replace(/ <.*/, ''), flags.includes('<') ? fallback : undefined]);
  expect(rowsOf('commands').filter(([first]) => first.startsWith('-'))).toEqual(options);
});

test("a row's JSON fields", async () => {
  const [row] = JSON.parse((await check(['--from-file', THREE_ROWS, '-o', 'json'])).stdout).deployments;
  const documented = /"deployments": \[([^]*)"orphans"/.exec(read('docs/http.md'))[1];
  expect([...documented.matchAll(/^ {6}"(\w+)":/gm)].map(([, key]) => key)).toEqual(Object.keys(row));
});

test('links lead somewhere', () => {
  const anchorsOf = (path) =>
    [...read(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const pages = [
    'README.md',
    'CONTRIBUTING.md',
    ...readdirSync('docs')
      .filter((name) => name.endsWith('.md'))
      .map((name) => `docs/${name}`),
  ];
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!http)([^)#]*)(?:#([^)]+))?\)/g)]
      .filter(([, file, anchor]) => {
        const target = file ? join(dirname(page), file) : page;
        return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page} ${link}`),
  );
  expect(broken).toEqual([]);
});
