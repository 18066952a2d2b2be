// The shipped Alertmanager config, given the alerts that the shipped rules can raise.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ALERTMANAGER_FILE, ALERTS, shippedPath } from '../support/shipped.ts';
import { until } from '../support/until.ts';
import { startAlertmanager } from './alerting/alertmanager.ts';
import { minutes } from './alerting/pace.ts';
import { mustRun } from './harness/programs.ts';

const OF_A_STORM = ['DeploymentDownWithOthers', 'DeploymentDownSeparately'];
const GRAVEST_FIRST = `DeploymentDown RolloutStalledUnavailable DeploymentBlocked DeploymentChangeUnobserved
  RolloutFailing RolloutStalled DeploymentBelowFloor RolloutLeftPaused`.split(/\s+/);
let alertmanager;

beforeAll(async () => {
  alertmanager = await startAlertmanager();
});
afterAll(() => alertmanager.stop());

function alert(alertname, labels = {}) {
  const own = ALERTS.find((rule) => rule.alert === alertname)?.labels;
  return { alertname, namespace: 'shop', deployment: 'web', ...own, ...labels };
}

/** Raises the alerts in a cluster of their own, and gives a line for each notification. */
async function sentFor(cluster, ...alerts) {
  await alertmanager.raise(...alerts.map((labels) => ({ cluster, ...labels })));
  const sent = () => alertmanager.notifications.filter(({ groupLabels }) => groupLabels.cluster === cluster);
  await until('a notification', () => sent().length > 0);
  await sleep(minutes(3));
  return sent()
    .map(({ receiver, alerts: all }) => `${all.map(({ labels }) => labels.alertname).sort()} to ${receiver}`)
    .sort();
}

describe.concurrent('Alertmanager', () => {
  test.each([
    ['DeploymentDown', 'payments', 'payments-pager'],
    ['RolloutFailing', 'payments', 'payments-chat'],
    ['RolloutStalled', 'payments', 'payments-chat'],
    ['RolloutLeftPaused', 'payments', 'payments-chat'],
    ['DeploymentDown', 'unlisted', 'platform-pager'],
    ['RolloutFailing', 'unlisted', 'platform-chat'],
    ['RolloutStalled', 'unlisted', 'platform-chat'],
    ['ManyDeploymentsDown', undefined, 'platform-pager'],
    ['ReplicaSetOrphaned', undefined, 'platform-chat'],
  ])('sends %s of team %s to %s', async (alertname, team, receiver) => {
    expect(await sentFor(`${alertname}-${team}`, alert(alertname, { label_team: team }))).toEqual([
      `${alertname} to ${receiver}`,
    ]);
  });

  // In pairs, since a third alert could hide a missing rule. The milder comes first, as it may.
  const pairs = GRAVEST_FIRST.flatMap((graver, index) =>
    GRAVEST_FIRST.slice(index + 1).map((milder) => [graver, milder]),
  );
  test('sends only the graver of any two alerts about one Deployment', async () => {
    const ofADeployment = ALERTS.filter(({ annotations }) => annotations.way_back).map(({ alert }) => alert);
    expect([...GRAVEST_FIRST, ...OF_A_STORM].sort()).toEqual(ofADeployment.sort());
    const check = async ([graver, milder]) => {
      const sent = await sentFor(`${graver}-${milder}`, alert(milder), alert(graver));
      expect(sent).toEqual([expect.stringMatching(`^${graver} to `)]);
    };
    await Promise.all(pairs.map(check));
  });

  test.each(['DeploymentDownWithOthers', 'DeploymentBelowFloor'])(
    'sends %s from forty namespaces once',
    async (alertname) => {
      const many = Array.from({ length: 40 }, (_, index) => alert(alertname, { namespace: `team-${index}` }));
      expect(await sentFor(`many-${alertname}`, ...many)).toHaveLength(1);
    },
  );

  test('sends RolloutFailing once for each namespace', async () => {
    const both = ['shop', 'search'].map((namespace) => alert('RolloutFailing', { namespace }));
    expect(await sentFor('failing', ...both)).toEqual(Array(2).fill('RolloutFailing to platform-chat'));
  });

  test.each(['namespace', 'exported_namespace'])(
    'opens another incident for an outage in another %s',
    async (label) => {
      const cluster = `second-${label}`;
      await sentFor(cluster, alert('DeploymentDown', { [label]: 'prod' }));
      await sentFor(cluster, alert('DeploymentDown', { [label]: 'search' }));
      const keys = alertmanager.pagerduty
        .filter(({ payload }) => payload.summary.startsWith(`[${cluster}]`))
        .map(({ dedup_key }) => dedup_key);
      expect([keys.length, new Set(keys).size]).toEqual([2, 2]);
    },
  );

  test('pages once for a storm, tells each chat once, and then pages for what is apart from it or outlasts it', async () => {
    const many = alert('ManyDeploymentsDown', { namespace: undefined, deployment: undefined });
    const members = [...Array(12).keys()].map((index) => ({
      namespace: `ns-${index}`,
      label_team: index < 2 ? 'payments' : 'unlisted',
    }));
    const raisedFor = (labels, also = 'DeploymentDownWithOthers') =>
      ['DeploymentDown', 'RolloutFailing', also].map((name) => alert(name, labels));
    let known = [];
    async function newsAfter(...alerts) {
      const [all, before] = [await sentFor('storm', ...alerts), known];
      known = all;
      return all.filter(
        (line, index) => index - all.indexOf(line) >= before.filter((one) => one === line).length,
      );
    }

    expect(await newsAfter(many, ...members.flatMap((labels) => raisedFor(labels)))).toEqual(
      [
        `${Array(2).fill('DeploymentDownWithOthers')} to payments-chat`,
        `${Array(10).fill('DeploymentDownWithOthers')} to platform-chat`,
        'ManyDeploymentsDown to platform-pager',
      ].sort(),
    );
    expect(await newsAfter(...raisedFor({ label_team: 'payments' }, 'DeploymentDownSeparately'))).toEqual([
      'DeploymentDownSeparately to payments-pager',
    ]);
    const over = [many, ...members.slice(1).flatMap((labels) => raisedFor(labels))];
    const news = await newsAfter(...over.map((labels) => ({ ...labels, endsAt: new Date() })));
    expect(news.filter((line) => line.endsWith('pager'))).toEqual([
      'DeploymentDown to payments-pager',
      'ManyDeploymentsDown to platform-pager',
    ]);
  });

  test('inhibits nothing of another Deployment, another cluster or another rules file', async () => {
    const others = [
      alert('DeploymentBlocked', { deployment: 'api' }),
      alert('HighLatency', { severity: 'warning' }),
    ];
    expect(
      await Promise.all([
        sentFor('east', alert('DeploymentDown'), ...others),
        sentFor('west', alert('RolloutStalled')),
      ]),
    ).toEqual([
      ['DeploymentBlocked,HighLatency to platform-chat', 'DeploymentDown to platform-pager'],
      ['RolloutStalled to platform-chat'],
    ]);
  });

  test('has a config that amtool accepts', () =>
    mustRun('amtool', ['check-config', shippedPath(ALERTMANAGER_FILE)]));
});
