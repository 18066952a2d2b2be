// Turns a case into a file for `promtool test rules`, and runs it on the shipped rules.
import { expect } from 'vitest';
import { scratchFolder } from '../../support/scratch.ts';
import { RULES_FILE, shippedText } from '../../support/shipped.ts';
import { run } from '../harness/programs.ts';
import { inputOf, LEAD, scrapesOf, selectorOf, STEP } from './scrapes.ts';

export const WEB = { namespace: 'shop', deployment: 'web', label_team: 'payments', label_tier: 'front' };

/** `alertname` first fires at minute `from`, and is resolved at minute `to`, if ever. */
export function fires(alertname, severity, from, { to = Infinity, labels = WEB, ...says } = {}) {
  return { alertname, from, to, labels: { ...labels, severity }, says };
}

const at = (minute) => `${(LEAD + minute) * 60}s`;
const RECORDED = 'last_over_time({__name__=~"rollout_census:.*"}[2d])';
const FIRING = 'ALERTS{alertstate="firing"}';

/** Passes only if these alerts, with exactly these labels, fire for exactly these times, and no other ever does. */
export async function testRules(scenario, rules = shippedText(RULES_FILE)) {
  const { minutes = 30, alerts, recordsNothing } = scenario;
  const series = await scrapesOf(scenario);
  const sample = ({ alertname, labels }, value, name = '') => ({
    labels: selectorOf(name, { alertname, alertstate: 'firing', ...labels }),
    value,
  });
  const edges = alerts.flatMap(({ from, to }) => [from - STEP, from, to - STEP, to]).filter(Number.isFinite);
  const lengthOf = ({ from, to }) => (Math.min(to, minutes + STEP) - from) / STEP;
  const counts = new Map();
  for (const alert of alerts) {
    const { labels } = sample(alert);
    counts.set(labels, (counts.get(labels) ?? 0) + lengthOf(alert));
  }
  const test = {
    interval: '30s',
    input_series: inputOf(series),
    promql_expr_test: [
      ...[...new Set(edges)].map((minute) => ({
        expr: FIRING,
        eval_time: at(minute),
        exp_samples: alerts
          .filter(({ from, to }) => from <= minute && minute < to)
          .map((alert) => sample(alert, 1, 'ALERTS')),
      })),
      {
        expr: `count_over_time(${FIRING}[2d])`,
        eval_time: at(minutes),
        exp_samples: [...counts].map(([labels, value]) => ({ labels, value })),
      },
      ...(recordsNothing ? [{ expr: RECORDED, eval_time: at(minutes), exp_samples: [] }] : []),
    ],
    alert_rule_test: alerts.filter(({ says }) => says.summary).map((alert) => annotationTest(alert, series)),
  };
  const folder = scratchFolder();
  const file = { rule_files: [folder.write('rules.yaml', rules)], evaluation_interval: '30s', tests: [test] };
  const result = await run('promtool', ['test', 'rules', folder.write('test.yaml', file)]);
  folder.remove();
  if (result.code !== 0) throw new Error(`Times below are ${LEAD}m ahead.\n${result.stdout}${result.stderr}`);
}

/** With `mentions`, the description must be the exporter's latest message, and that must hold each of them. */
function annotationTest({ alertname, from, labels, says: { minute = from, mentions, ...text } }, series) {
  const annotations = { runbook_url: `docs/runbook.md#${alertname.toLowerCase()}`, ...text };
  if (mentions) {
    const listedAt = ({ values }) => Math.max(...values.slice(0, (LEAD + minute) / STEP + 1));
    const [latest] = [...series.values()]
      .filter(({ labels: own }) => own.way_back && own.cluster === labels.cluster)
      .filter(({ labels: own }) => own.namespace === labels.namespace)
      .sort((a, b) => listedAt(b) - listedAt(a));
    for (const words of mentions) expect(latest.labels.message).toContain(words);
    annotations.description = latest.labels.message;
    annotations.way_back = latest.labels.way_back;
    annotations.status_page ??= `/deployments/${labels.namespace}/${labels.deployment}`;
  }
  return {
    alertname,
    eval_time: at(minute),
    exp_alerts: [{ exp_labels: labels, exp_annotations: annotations }],
  };
}
