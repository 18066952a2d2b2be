// Exporters, Prometheus with the shipped job and rules, and Alertmanager with the shipped routing.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { load } from 'js-yaml';
import { RULES_FILE, shippedText } from '../../support/shipped.ts';
import { until } from '../../support/until.ts';
import { startExporter } from '../harness/exporter.ts';
import { startPrometheus } from '../harness/prometheus.ts';
import { startAlertmanager } from './alertmanager.ts';
import { minutes, paced } from './pace.ts';
import { shippedJob } from './scrape-job.ts';

/** A scrape target that passes on the metrics of `exporter`, and fails while that is null. */
async function startTarget(exporter) {
  const server = createServer(async (_, response) => {
    const answer = await target.exporter?.get('/metrics').catch(() => null);
    response.writeHead(answer?.status ?? 503).end(answer?.bytes);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = `127.0.0.1:${server.address().port}`;
  const target = { exporter, address, stop: () => server.close().closeAllConnections() };
  return target;
}

/** `scrape` overrides parts of the job, and `editRule` changes each rule, as an operator may. */
export async function startMonitoring(
  cluster,
  args,
  { replicas = 1, startStore = startPrometheus, scrape = {}, editRule = () => {} } = {},
) {
  const newExporter = () =>
    cluster.own(
      startExporter([
        `--kubeconfig=${cluster.reader.kubeconfig}`,
        `--interval=${minutes(0.5)}ms`,
        '--deployment-labels=team',
        ...args,
      ]),
    );
  const targets = await Promise.all(
    Array.from({ length: replicas }, async () => cluster.own(startTarget(await newExporter()))),
  );
  const alertmanager = await cluster.own(startAlertmanager());
  const every = `${minutes(0.5)}ms`;
  const job = {
    ...shippedJob(targets.map(({ address }) => address)),
    scrape_interval: every,
    scrape_timeout: every,
    ...scrape,
  };
  const rules = paced(load(shippedText(RULES_FILE)));
  rules.groups[0].rules.forEach(editRule);
  const prometheus = await cluster.own(
    startStore({
      scrape_configs: [job],
      rule_files: [cluster.folder.write(`rules-${alertmanager.address.split(':')[1]}.yaml`, rules)],
      alerting: { alertmanagers: [{ static_configs: [{ targets: [alertmanager.address] }] }] },
    }),
  );
  /** Waits until a query has this many series. */
  const has = (query, count = 1) =>
    until(
      `${count} of ${query}`,
      async () => (await prometheus.query(query)).length === count,
      60_000 + minutes(20),
    );
  await has('rollout_census_up == 1', replicas);
  if (startStore === startPrometheus)
    await until(
      'Alertmanager',
      async () => (await prometheus.api('alertmanagers')).activeAlertmanagers.length,
    );

  // At this pace, a busy machine can look like an exporter that is gone.
  const sent = () =>
    alertmanager.notifications.filter(({ commonLabels }) => commonLabels.alertname !== 'RolloutCensusBlind');
  return { targets, newExporter, prometheus, alertmanager, has, sent };
}
