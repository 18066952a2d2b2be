// From the real controller to a webhook. With ALERTS_REAL_TIME=1 no wait is shortened, and it takes 40 minutes.
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { beforeAll, describe, expect, test } from 'vitest';
import { until } from '../support/until.ts';
import { startMonitoring } from './alerting/monitoring.ts';
import { minutes } from './alerting/pace.ts';
import { startPrometheus } from './harness/prometheus.ts';
import { failPod, UNTIL_FAILING } from './harness/releases.ts';
import { useCluster } from './harness/use-cluster.ts';
import { startVictoriaMetrics } from './harness/victoria-metrics.ts';
import { deploy } from './harness/workload.ts';

const PAYMENTS = { labels: { team: 'payments' } };
const helmRelease = (name, namespace) => ({
  labels: { team: 'payments', 'app.kubernetes.io/managed-by': 'Helm' },
  annotations: { 'meta.helm.sh/release-name': name, 'meta.helm.sh/release-namespace': namespace },
});

/** Longer than `group_interval`: what has not been sent by then will not be. */
const silence = ({ prometheus }) => sleep(minutes(6) + (prometheus.delay ?? 0));
const sentAtLeast = ({ sent }, count) =>
  until(`${count} notifications`, () => sent().length >= count, 60_000 + minutes(10));
const digest = ({ sent }) =>
  sent().map(({ receiver, status, alerts }) => {
    const firing = alerts.filter((alert) => alert.status === 'firing').map(({ labels }) => labels.alertname);
    return [receiver, status, ...firing].join(' ');
  });

/** What OpenShift's Prometheus for user workloads does to a rule: every selector and the result get its namespace. */
function confine(rule) {
  rule.expr = rule.expr.replace(
    /\b(rollout_census[\w:]+|ALERTS)(?:\{(.*?)\})?/g,
    '$1{namespace="monitoring",$2}',
  );
  rule.labels = { ...rule.labels, namespace: 'monitoring' };
}

/** Also makes changes come together, which at the faster pace they would not. */
async function unscraped(target, meanwhile) {
  const { exporter } = target;
  target.exporter = null;
  await meanwhile();
  target.exporter = exporter;
}

// The same names are used again, so each has a cluster of its own.
describe.each([
  ['Prometheus', startPrometheus],
  ['vmalert', startVictoriaMetrics],
])('notifications from %s', { timeout: 300_000 + minutes(30) }, (_, startStore) => {
  const cluster = useCluster();
  const monitor = (args, replicas?) => startMonitoring(cluster, args, { replicas, startStore });
  beforeAll(async () => {
    await cluster.shell('kubectl create clusterrole pods --verb=list --resource=pods');
    await cluster.shell(
      'kubectl create clusterrolebinding pods --clusterrole=pods --serviceaccount=default:reader',
    );
  });

  test.concurrent('a failing release is one, through its stall, two replicas and a restart', async () => {
    const web = await deploy(cluster, 'shop/checkout', helmRelease('storefront', 'shop'));
    const args = ['--namespace=shop', '--pods', '--web.external-url=https://census.example.com'];
    const monitoring = await monitor(args, 2);
    const { targets, has } = monitoring;

    web.hold();
    const [container] = (await web.get()).spec.template.spec.containers;
    const env = [{ name: 'DB_PASSWORD', valueFrom: { secretKeyRef: { name: 'db', key: 'password' } } }];
    await web.patch({ template: { spec: { containers: [{ ...container, env }] } } }, 'helm');
    const pod = await until('the pod', async () =>
      (await web.pods()).find(({ spec }) => spec.containers[0].env),
    );
    for (const { exporter } of targets)
      await until('the changes', async () =>
        exporter.row('shop', 'checkout').then(({ changes, tags }) => changes && !tags.includes('pending')),
      );
    await failPod(cluster, pod, 'crash_loop');
    await sentAtLeast(monitoring, 1);
    const [{ labels, annotations }] = monitoring.sent()[0].alerts;
    expect({ ...labels, alertgroup: undefined }).toEqual({
      alertname: 'RolloutFailing',
      severity: 'warning',
      namespace: 'shop',
      deployment: 'checkout',
      label_team: 'payments',
    });
    expect(annotations.status_page).toBe('https://census.example.com/deployments/shop/checkout');
    for (const words of ['exit code 3', 'env DB_PASSWORD added', 'still serves 2 of 2'])
      expect(annotations.description).toContain(words);
    expect(annotations.description).not.toContain('between crashes');
    expect(annotations.description).toMatch(/^The new release /);
    expect(annotations.way_back).toMatch(
      /^Run "helm -n shop history storefront".* UTC.* Then run "helm -n shop rollback storefront NUMBER"/,
    );

    await web.patch({ progressDeadlineSeconds: 10 + minutes(4) / 1000 }, 'helm');
    await has('ALERTS{alertname="RolloutStalled"}');
    await Promise.all(targets.map(({ exporter }) => exporter.stop()));
    await has('rollout_census_up', 0);
    targets[0].exporter = await monitoring.newExporter();
    await silence(monitoring);
    expect(digest(monitoring)).toEqual(['payments-chat firing RolloutFailing']);

    await web.undo();
    await sentAtLeast(monitoring, 2);
    expect(digest(monitoring).slice(1)).toEqual(['payments-chat resolved']);
    await has('{__name__=~"ALERTS|rollout_census:.*"}', 0);
    expect((await monitoring.prometheus.rules()).filter(({ health }) => health !== 'ok')).toEqual([]);
  });

  test.concurrent(
    'a broken Helm release is one, and a ten-minute gap in scrapes neither resolves nor repeats it',
    async () => {
      const spec = { ...helmRelease('catalog', 'catalog'), progressDeadlineSeconds: 3 };
      const parts = await Promise.all(
        ['api', 'web', 'worker'].map((name) => deploy(cluster, `catalog/${name}`, spec)),
      );
      const monitoring = await monitor(['--namespace=catalog']);
      const [target] = monitoring.targets;
      const { exporter } = target;

      await unscraped(target, async () => {
        await Promise.all(parts.map((part) => part.release('bad')));
        await until(
          'the stalls',
          async () => (await exporter.samples('deployment_tag', { tag: 'stalled' })).length === 3,
        );
      });
      await sentAtLeast(monitoring, 1);
      await unscraped(target, async () => {
        await sleep(minutes(10));
        await monitoring.has('ALERTS{alertname="RolloutCensusBlind",alertstate="firing"}');
      });
      await silence(monitoring);
      expect(digest(monitoring)).toEqual([
        'payments-chat firing RolloutStalled RolloutStalled RolloutStalled',
      ]);
    },
  );

  test.concurrent(
    'an alert outlasts a mute that cannot be read, follows its team, and ends with a mute',
    async () => {
      const ledger = await deploy(cluster, 'books/ledger', { ...PAYMENTS, replicas: 1 });
      const preview = await deploy(cluster, 'preview-7/ledger', { ...PAYMENTS, replicas: 1 });
      const monitoring = await monitor(['--selector=app=ledger', '--mute-namespaces=preview-*']);
      const edit = (verb, pair) =>
        cluster.kubectl([verb, '--overwrite', '-n', 'books', 'deployment/ledger', pair]);

      await edit('annotate', 'rollout-census/mute=until Monday');
      await Promise.all([ledger.failPod(), preview.failPod()]);
      await sentAtLeast(monitoring, 1);
      expect(monitoring.sent()[0].alerts[0].annotations.description).toContain('so it mutes nothing');
      await edit('label', 'team=search');
      await sentAtLeast(monitoring, 3);
      await edit('annotate', 'rollout-census/mute=true');
      await sentAtLeast(monitoring, 4);
      await monitoring.has('ALERTS{deployment="ledger"}', 0);
      expect(digest(monitoring).sort()).toEqual([
        'payments-pager firing DeploymentDown',
        'payments-pager resolved',
        'platform-pager firing DeploymentDown',
        'platform-pager resolved',
      ]);
      expect((await monitoring.targets[0].exporter.row('books', 'ledger')).tags).toContain('down');
    },
  );

  test.concurrent.for([
    ['relabelled', undefined],
    ['confined', confine],
  ])('without honor_labels, %s alerts give each namespace its own command', async ([name, editRule]) => {
    const namespaces = [`${name}-prod`, 'monitoring'];
    const spec = { progressDeadlineSeconds: 3 };
    const both = await Promise.all(
      namespaces.map((namespace) => deploy(cluster, `${namespace}/${name}`, spec)),
    );
    const { alertmanager, sent } = await startMonitoring(cluster, [`--selector=app=${name}`], {
      startStore,
      scrape: { honor_labels: false },
      editRule,
    });
    await Promise.all(both.map((one) => one.release('bad')));
    await sentAtLeast({ sent }, 2);

    for (const namespace of namespaces) {
      const { text } = await until(`the message of ${namespace}`, () =>
        alertmanager.slack
          .map(({ attachments }) => attachments[0])
          .find(({ title }) => title === `${namespace}/${name}: the rollout stalled.`),
      );
      expect(text.match(/^kubectl .*/gm)).toEqual([
        `kubectl -n ${namespace} rollout undo deployment/${name} --to-revision=1`,
      ]);
    }
    const labelled = sent().map(({ commonLabels }) => commonLabels.namespace);
    expect(labelled.sort()).toEqual(editRule ? ['monitoring', 'monitoring'] : namespaces.sort());
  });

  test.concurrent(
    'a hundred Deployments that go down together page once, and each chat is told of its own',
    async () => {
      const limit = pLimit(10);
      const fleet = await limit.map(Array(100).keys(), (index) =>
        deploy(cluster, `storm-${index % 20}/app-${index}`, {
          replicas: 1,
          labels: { pool: 'lost', team: index % 4 ? `team-${index % 20}` : 'payments' },
        }),
      );
      const monitoring = await monitor(['--selector=pool=lost', '--pods']);
      const [target] = monitoring.targets;
      const { exporter } = target;

      await unscraped(target, async () => {
        for (const app of fleet) app.hold();
        await limit.map(fleet, async (app) => failPod(cluster, (await app.pods())[0], 'registry_down'));
        await until(
          'the storm',
          async () => (await exporter.samples('deployment_tag', { tag: 'failing' })).length === 100,
          UNTIL_FAILING,
        );
      });
      const told = (to) =>
        monitoring
          .sent()
          .filter(({ receiver }) => receiver.endsWith(to))
          .map(({ alerts }) => alerts.map(({ labels }) => labels.alertname));
      // At this pace an evaluation can outlast `group_wait`, so a chat may get its list in two parts.
      for (const [chat, count] of [
        ['payments-chat', 25],
        ['platform-chat', 75],
      ]) {
        await until(`the list in ${chat}`, () => told(chat).at(-1)?.length === count, 120_000 + minutes(20));
        expect(told(chat).length).toBeLessThanOrEqual(2);
        expect(new Set(told(chat).flat())).toEqual(new Set(['DeploymentDownWithOthers']));
      }
      expect(told('pager')).toEqual([['ManyDeploymentsDown']]);
      expect(monitoring.alertmanager.pagerduty[0].payload.custom_details.firing).toMatch(
        /^100 Deployments in 20 namespaces cannot pull from registry\.example\. Check/,
      );
    },
  );
});
