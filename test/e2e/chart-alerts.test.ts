// What the chart's values do to the alerts, under `promtool test rules`.
import { dump, load } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { scratchFolder } from '../support/scratch.ts';
import { ALERTS, shippedText } from '../support/shipped.ts';
import { BEFORE, down, stalled } from './alerting/incidents.ts';
import { storm } from './alerting/noise.ts';
import { fires, testRules } from './alerting/promtool.ts';
import * as is from './alerting/states.ts';
import { CHART, render } from './harness/helm.ts';
import { mustRun, TOOLS } from './harness/programs.ts';

const specOf = async (values) => (await render(values)).find(({ kind }) => kind === 'PrometheusRule').spec;
const tuned = (prometheusRule) => specOf({ prometheusRule: { enabled: true, ...prometheusRule } });
const alertsIn = ({ groups }) => groups[0].rules.filter(({ alert }) => alert);
const from = (before, moment) => [
  [BEFORE, before],
  [0, moment],
];
const NO_FLOOR_ALERT = { DeploymentBelowFloor: { enabled: false } };

describe.concurrent('the rendered rules', () => {
  test.each([
    [
      'a wait and a severity',
      { ...NO_FLOOR_ALERT, DeploymentDown: { after: '5m', severity: 'ticket' } },
      { story: from(is.serving(), is.outage()), alerts: [fires('DeploymentDown', 'ticket', 6.5)] },
    ],
    [
      'a wait beyond the second one, which follows it',
      { ...NO_FLOOR_ALERT, DeploymentDown: { after: '20m30s' } },
      { story: from(is.web([is.set(1, 0)], { replicas: 0 }), is.outage()), alerts: [down(22)] },
    ],
    [
      'a wait where there was none',
      { RolloutStalled: { after: '3m' } },
      { story: from(is.serving(), is.badImage()), alerts: [stalled(14.5)] },
    ],
    [
      'a wait that Prometheus keeps',
      { RolloutCensusBlind: { after: '10m' } },
      {
        story: [[BEFORE, is.serving()]],
        exporters: [{ hangs: [0, Infinity] }],
        alerts: [fires('RolloutCensusBlind', 'warning', 10.5, { labels: { scope: '*' } })],
      },
    ],
    [
      'a count and labels',
      { DeploymentDown: { enabled: false }, ManyDeploymentsDown: { count: 3, labels: { owner: 'sre' } } },
      {
        replay: storm(3),
        minutes: 5,
        alerts: [fires('ManyDeploymentsDown', 'critical', 3.5, { labels: { owner: 'sre' } })],
      },
    ],
  ])('take %s', async (_, alerts, scenario) => testRules(scenario, dump(await tuned({ alerts }))));

  test("are a plain file with the manual's command", async () => {
    const [command] = /^helm template .*plainFile[^]*?> rules.yaml$/m.exec(shippedText('docs/alerts.md'));
    const folder = scratchFolder();
    folder.write('census.yaml', { prometheusRule: { alerts: { RolloutStalled: { after: '3m' } } } });
    const script = `${command.replace('manifests/chart', CHART)} && cat rules.yaml`;
    const env = { ...process.env, PATH: `${TOOLS}/bin:${process.env.PATH}` };
    const rules = await mustRun('sh', ['-c', script], { cwd: folder.path, env }).finally(folder.remove);
    await testRules({ story: from(is.serving(), is.badImage()), alerts: [stalled(14.5)] }, rules);
  });

  test('take every value of version 0.2.0', async () => {
    const values = load(shippedText('test/fixtures/released/values-0.2.0.yaml'));
    expect(
      alertsIn(await specOf({ ...values, prometheusRule: { ...values.prometheusRule, enabled: true } })),
    ).toHaveLength(ALERTS.length);
  });

  test('take a wait for every alert', async () => {
    const alerts = Object.fromEntries(ALERTS.map(({ alert }) => [alert, { after: '2d' }]));
    for (const { alert, expr, for: wait } of alertsIn(await tuned({ alerts })))
      expect(wait ?? expr, alert).toMatch(alert === 'RolloutCensusBlind' ? '172680s' : /172800\b|^172800s/);
  });

  test('take labels and a runbook for all', async () => {
    const spec = await tuned({
      alertLabels: { source: 'rollouts' },
      runbookUrl: 'https://wiki.example/runbook',
    });
    expect(alertsIn(spec)).toMatchObject(
      ALERTS.map(({ alert, labels }) => ({
        labels: { ...labels, source: 'rollouts' },
        annotations: { runbook_url: `https://wiki.example/runbook#${alert.toLowerCase()}` },
      })),
    );
  });

  test('have, for kube-prometheus-stack, no info alert', async () => {
    const spec = await specOf(load(shippedText('manifests/examples/kube-prometheus-stack/values.yaml')));
    expect(alertsIn(spec).filter(({ labels }) => labels.severity === 'info')).toEqual([]);
  });

  test.each([
    [{ alerts: { RolloutStuck: { enabled: false } } }, 'RolloutStuck, which is no alert. They are Many'],
    [{ alerts: { DeploymentDown: { after: '5 minutes' } } }, '/prometheusRule/alerts/DeploymentDown/after'],
    [{ alerts: { DeploymentDown: { count: 3 } } }, 'which only ManyDeploymentsDown takes'],
    [{ alerts: { RolloutCensusBlind: { after: '1m' } } }, 'must be 2m or more'],
    [{ alertLabels: { severity: 'page' } }, 'alertLabels has severity'],
    [{ runbookUrl: 'wiki/runbook' }, '/prometheusRule/runbookUrl'],
  ])('refuse %j', (values, message) => expect(tuned(values)).rejects.toThrow(message));
});
