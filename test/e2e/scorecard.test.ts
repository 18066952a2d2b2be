// The dashboard's scorecard over a scripted month, in promtool.
import { expect, test } from 'vitest';
import { scorecardQuery } from '../support/scorecard.ts';
import { scratchFolder } from '../support/scratch.ts';
import { run } from './harness/programs.ts';

/** Replica `b` runs all month. Replica `a` is restarted as `c` on day 16, in the middle of an hour's report. */
const EXPORTERS = { a: [0, 16.01], b: [0, 99], c: [16.01, 99] };
const SAMPLES_A_DAY = 48;

/** `[day, team, revision, kind, outcome, seconds, more]`. `failed` is what the failure's series says at each sample. */
const MONTH = [
  [1, 'shop', 1, 'release', 'completed', 900], // Before the month, and undone within it.
  [3, 'shop', 2, 'rollback', 'completed', 10, { undoes: 1 }],
  [4, 'shop', 3, 'release', 'completed', 60],
  [5, 'shop', 4, 'restart', 'completed', 5],
  [9, 'shop', 5, 'release', 'rolled_back', 700, { failed: [100, 1900] }],
  [9.1, 'shop', 6, 'rollback', 'completed', 20, { undoes: 5 }],
  [12, 'shop', 7, 'release', 'completed', 80], // Finished, and undone a day later between two scrapes.
  [13, 'shop', 8, 'rollback', 'completed', 'NaN', { undoes: 7 }],
  [16, 'shop', 9, 'release', 'completed', 4000, { failed: [300, 2100] }], // Crashed, and then went on.
  [20, 'shop', 10, 'release', 'superseded', 5],
  [21, 'shop', 11, 'release', 'completed', 'NaN'],
  [22, 'shop', 12, 'restart', 'superseded', 800, { failed: [9000] }],
  [4, 'data', 2, 'release', 'completed', 30],
  [30, 'data', 3, 'release', 'completed', 50],
  [31.9, 'data', 4, 'release', null, null, { failed: [1, 2, 3, 4, 5, 6] }], // Still stuck.
  [10, 'ops', 2, 'release', 'completed', 7, { failed: [30] }], // Blamed, until a wider outage cleared it.
  [10, 'web', 2, 'release', 'superseded', 700, { mended: 110 }], // Stalled, and was replaced between two scrapes.
];

function seriesOf([day, team, revision, kind, outcome, seconds, { undoes = '', failed, mended } = {}]) {
  const labels = `namespace="${team}", deployment="web", revision="${revision}", kind="${kind}", label_team="${team}"`;
  const from = Math.round(day * SAMPLES_A_DAY);
  const reported = (name, more, values) =>
    Object.entries(EXPORTERS).flatMap(([instance, [start, end]]) => {
      const own = values.map((value, at) =>
        (from + at) / SAMPLES_A_DAY >= start && (from + at) / SAMPLES_A_DAY < end ? value : '_',
      );
      const series = `rollout_census_rollout_${name}_seconds{instance="${instance}", ${labels}${more}}`;
      return own.every((value) => value === '_')
        ? []
        : { series, values: `_x${from} ${own.join(' ')} stale` };
    });
  return [
    ...(outcome
      ? reported('ended', `, outcome="${outcome}"${undoes && `, undoes="${undoes}"`}`, [seconds, seconds])
      : []),
    ...(mended ? reported('mended', '', [mended, mended]) : []),
    ...(failed ? reported('failed', '', failed) : []),
  ];
}

test.each([
  ['Deploys a day', { shop: 6 / 30, data: 3 / 30, ops: 1 / 30, web: 1 / 30 }],
  ['Releases that failed', { shop: 3 / 6, data: 1 / 3, ops: 0, web: 1 }],
  ['Time to roll out', { shop: 80, data: 40, ops: 7 }],
  ['Time until it served again', { shop: 2000, web: 110 }],
])('%s', async (title, teams) => {
  const expected = {
    // promtool compares exactly.
    expr: `round(1000 * (${scorecardQuery(title, 30)}))`,
    eval_time: '32d',
    exp_samples: Object.entries(teams).map(([team, value]) => ({
      labels: `{team="${team}"}`,
      value: Math.round(1000 * value),
    })),
  };
  const folder = scratchFolder();
  const month = { interval: '30m', input_series: MONTH.flatMap(seriesOf), promql_expr_test: [expected] };
  const result = await run('promtool', [
    'test',
    'rules',
    folder.write('test.yaml', { evaluation_interval: '1d', tests: [month] }),
  ]);
  folder.remove();
  expect(result).toMatchObject({ code: 0, stderr: '' });
});
