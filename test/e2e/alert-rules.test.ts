// The shipped rules, at their real durations, under `promtool test rules`.
import { describe, expect, test } from 'vitest';
import { ALERTS, RULES_FILE, SCRAPE_FILE, shippedPath } from '../support/shipped.ts';
import { FAILURES, RESTARTS, SEVERAL } from './alerting/exporters.ts';
import { INCIDENTS } from './alerting/incidents.ts';
import { LOOPS, STEERING } from './alerting/noise.ts';
import { testRules } from './alerting/promtool.ts';
import { RECORDINGS } from './alerting/recordings.ts';
import { ROUTINE } from './alerting/routine.ts';
import { mustRun } from './harness/programs.ts';

const silent = Object.entries(ROUTINE).map(([name, story]) => [name, { story, minutes: 80, alerts: [] }]);
const SUITES = {
  incidents: Object.entries(INCIDENTS),
  silence: silent,
  'Pods of a real kubelet': Object.entries(RECORDINGS),
  'crash loops': Object.entries(LOOPS),
  'storms, mutes and teams': Object.entries(STEERING),
  'an exporter restart': Object.entries(RESTARTS),
  'several exporters': Object.entries(SEVERAL),
  'a failing exporter': Object.entries(FAILURES),
};

describe.concurrent.each(Object.entries(SUITES))('%s', (_, cases) => {
  test.each(cases)('%s', (_, scenario) => testRules(scenario));
});

test('each recorded release that cannot work fires within 4 minutes of its first failure', () => {
  const delays = Object.values(RECORDINGS).flatMap(({ secondsFromFailure }) => secondsFromFailure ?? []);
  expect(delays).toHaveLength(7);
  expect(Math.max(...delays)).toBeLessThanOrEqual(240);
});

test('some case checks the annotations of each alert', () => {
  const expected = Object.values(SUITES).flatMap((cases) => cases.flatMap(([, { alerts }]) => alerts));
  expect(new Set(expected.filter(({ says }) => says.summary).map(({ alertname }) => alertname))).toEqual(
    new Set(ALERTS.map(({ alert }) => alert)),
  );
});

test('promtool accepts the rules and the scrape config', async () => {
  await mustRun('promtool', ['check', 'rules', '--lint-fatal', shippedPath(RULES_FILE)]);
  await mustRun('promtool', ['check', 'config', shippedPath(SCRAPE_FILE)]);
});
