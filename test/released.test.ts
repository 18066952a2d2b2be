// What versions 0.1.0 to 0.4.0 made public. Users' scripts, queries and values files hold these names, so add to the
// lists when a version is released, and never change or remove an entry.
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { FAMILIES } from '../src/metrics/families.ts';
import { CAUSE_REASONS } from '../src/status/trouble.ts';
import { crashes, podOf } from './explain/scene.ts';
import { apiServer } from './support/api-server.ts';
import { parseMetrics } from './support/client.ts';
import { family, listOf, quietFleet, recording } from './support/objects.ts';
import { check, cli, serve } from './support/program.ts';
import { shippedText } from './support/shipped.ts';
import { until } from './support/until.ts';

const words = (text) => text.trim().split(/\s+/).filter(Boolean);
const missing = (released, present) => released.filter((name) => !present.includes(name));

const COMMON_FLAGS = `--kubeconfig --context -n --namespace -A --all-namespaces -l --selector --from-file
  --stall-after --request-timeout --refresh-timeout --sweep-interval --concurrency --log.level -V --version --pods
  --events`;
const FLAGS = {
  serve:
    '--web.listen-address --web.config.file --interval --max-age --deployment-labels --web.external-url --mute-namespaces',
  check: `-o --output --findings --fail-on --wait --timeout --interval -f --filename -R --recursive --expect-image
    --until --soak --all-workloads --tolerate --ignore-field --no-all-workloads --no-pods --no-events`,
  history: '--since --until -o --output',
};
const TAGS = `surge_over stale stalled floor_breach down degraded blocked pending paused recreate quiet
  deleting orphan_rs failing`;

const ROUTES = {
  '/': 'text/html',
  '/deployments/shop/web': 'text/html',
  '/api/v1/census': 'application/json',
  '/api/v1/census?q=web&namespace=shop&tag=stalled': 'application/json',
  '/api/v1/census?label=team=retail&cause=crash_loop&suspect=release': 'application/json',
  '/rollouts': 'text/html',
  '/api/v1/rollouts?outcome=completed&failed=true&kind=release&since=2030-01-01T00:00:00Z&until=2031-01-01T00:00:00Z':
    'application/json',
  '/incidents': 'text/html',
  '/api/v1/incidents?kind=down&since=2030-01-01T22:33Z&shared=node-1': 'application/json',
  '/metrics': 'text/plain',
  '/healthz': 'text/plain',
  '/readyz': 'text/plain',
};

const SET_FIELDS = 'name revision images desired current available';
const JSON_FIELDS = {
  '': 'complete scopes deployments orphans shared',
  'scopes.': 'scope up lastSuccess error errorReason malformed podsError',
  'scopes.malformed.': 'kind namespace name problem',
  'deployments.': `namespace name tags desired current updated ready available terminating floor strategy
    maxSurge maxUnavailable progressing revision rolling rollback rolloutStart lastProgress stallDeadline
    stalledSince stalledReason blockedBy managedBy newReplicaSet oldReplicaSets rollbackTo summary
    labels since lostPods severity muted mute cause causeUnknown failingSince changes noWayBack recovering suspect
    podsUnread changeCause writtenBy eventsUnread`,
  'deployments.since.': 'down floor_breach blocked pending paused',
  'deployments.changes.': 'field kind from to',
  'deployments.cause.': 'reason container pods pod restarts detail',
  'deployments.suspect.': 'kind name evidence',
  'deployments.rollbackTo.steps.': 'caption command',
  'deployments.progressing.': 'status reason',
  'deployments.managedBy.': 'tool release',
  'deployments.newReplicaSet.': SET_FIELDS,
  'deployments.oldReplicaSets.': SET_FIELDS,
  'deployments.rollbackTo.': `${SET_FIELDS} serving command`,
  'orphans.': 'namespace name reason current',
};

const METRICS = {
  rollout_census_deployment_desired_replicas: 'namespace deployment',
  rollout_census_deployment_current_replicas: 'namespace deployment',
  rollout_census_deployment_updated_replicas: 'namespace deployment',
  rollout_census_deployment_ready_replicas: 'namespace deployment',
  rollout_census_deployment_available_replicas: 'namespace deployment',
  rollout_census_deployment_floor_replicas: 'namespace deployment',
  rollout_census_deployment_tag: 'namespace deployment tag label_team',
  rollout_census_deployment_info: 'namespace deployment strategy image managed_by label_team',
  rollout_census_deployment_revision: 'namespace deployment',
  rollout_census_deployment_rolling: 'namespace deployment',
  rollout_census_deployment_rollback: 'namespace deployment',
  rollout_census_deployment_rollout_start_timestamp_seconds: 'namespace deployment',
  rollout_census_deployment_last_progress_timestamp_seconds: 'namespace deployment',
  rollout_census_deployment_stall_deadline_timestamp_seconds: 'namespace deployment',
  rollout_census_deployment_stalled_since_timestamp_seconds: 'namespace deployment reason',
  rollout_census_replicaset_desired_replicas: 'namespace deployment replicaset role image',
  rollout_census_replicaset_available_replicas: 'namespace deployment replicaset role image',
  rollout_census_deployments: '',
  rollout_census_tagged_deployments: 'tag',
  rollout_census_orphan_replicaset_replicas: 'namespace replicaset reason',
  rollout_census_rollouts_total: 'namespace outcome',
  rollout_census_rollout_duration_seconds_bucket: 'le',
  rollout_census_up: 'scope',
  rollout_census_last_success_timestamp_seconds: 'scope',
  rollout_census_malformed_objects: 'scope',
  rollout_census_refreshes_total: '',
  rollout_census_refresh_failures_total: 'reason',
  rollout_census_refresh_duration_seconds_bucket: 'le',
  rollout_census_api_requests_total: '',
  rollout_census_api_response_bytes_total: '',
  rollout_census_build_info: 'version',
  rollout_census_incident_duration_seconds: 'namespace deployment kind label_team scope process incident',
  rollout_census_incident_seen_timestamp_seconds:
    'namespace deployment kind label_team scope process incident',
  rollout_census_incident_message_timestamp_seconds: 'namespace deployment message page way_back',
  rollout_census_deployment_suspect: 'namespace deployment kind',
  rollout_census_rollout_failed_seconds: 'namespace deployment revision kind label_team',
  rollout_census_incident_start_timestamp_seconds: 'namespace deployment kind cause suspect label_team',
  rollout_census_closer_look_failures_total: 'reason',
  process_cpu_seconds_total: '',
  process_resident_memory_bytes: '',
  process_start_time_seconds: '',
  nodejs_heap_size_used_bytes: '',
};
/** These have series only in a story of their own. The tests of those stories hold their labels. */
const RARE_METRICS = `deployment_cause deployment_muted deployment_mute_mistake deployment_recovering pods_up
  incident_absent_timestamp_seconds rollout_ended_seconds shared_trouble_deployments rollout_mended_seconds`;
const ROLLOUT_FIELDS = `namespace name revision images labels outcome returnsTo startedAt endedAt durationSeconds kind
  failed changes changeCause writtenBy stalledSeconds downSeconds cause endedBy`;
const INCIDENT_FIELDS =
  'namespace name labels revision kind startedAt endedAt startIsExact suspect cause endedBy';
const CAUSES =
  'image_pull container_config out_of_memory crash_loop unschedulable not_ready starting rejected evicted volume';
const OUTCOMES = 'completed rolled_back superseded';
const FAILURE_REASONS = `unauthorized forbidden credentials throttled expired timeout connection tls
  server_error bad_response too_large file internal`;

const ALERTS = [
  ['DeploymentDown', 'critical', 'summary description status_page runbook_url way_back'],
  ['RolloutStalledUnavailable', 'critical', 'summary description status_page runbook_url way_back'],
  ['DeploymentBlocked', 'warning', 'summary description status_page runbook_url way_back'],
  ['DeploymentChangeUnobserved', 'warning', 'summary description status_page runbook_url way_back'],
  ['RolloutStalled', 'warning', 'summary description status_page runbook_url way_back'],
  ['DeploymentBelowFloor', 'warning', 'summary description status_page runbook_url way_back'],
  ['RolloutLeftPaused', 'info', 'summary description status_page runbook_url way_back'],
  ['RolloutFailing', 'warning', 'summary description status_page runbook_url way_back'],
  ['DeploymentDownWithOthers', 'warning', 'summary description status_page runbook_url way_back'],
  ['DeploymentDownSeparately', 'critical', 'summary description status_page runbook_url way_back'],
  ['ManyDeploymentsDown', 'critical', 'summary description status_page runbook_url'],
  ['ReplicaSetOrphaned', 'info', 'summary description runbook_url'],
  ['RolloutCensusBlind', 'warning', 'summary description runbook_url'],
  ['RolloutCensusMalformedObjects', 'info', 'summary description runbook_url'],
];

const CHART_VALUES = `global enabled image.repository image.tag image.digest image.pullPolicy imagePullSecrets
  namespaces selector deploymentLabels interval logLevel extraArgs extraEnv webConfig.existingSecret
  webConfig.key webConfig.tls webConfig.tlsSecret replicas resources.requests resources.limits podLabels
  podAnnotations podSecurityContext nodeSelector tolerations affinity topologySpreadConstraints
  priorityClassName rbac.create serviceAccount.create serviceAccount.name serviceMonitor.enabled
  serviceMonitor.labels serviceMonitor.interval serviceMonitor.scheme serviceMonitor.tlsConfig
  serviceMonitor.basicAuth.username serviceMonitor.basicAuth.password serviceMonitor.relabelings
  serviceMonitor.metricRelabelings prometheusRule.enabled prometheusRule.labels dashboard.enabled
  dashboard.namespace dashboard.labels dashboard.annotations networkPolicy.enabled networkPolicy.from
  networkPolicy.egress podDisruptionBudget.enabled pods.enabled muteNamespaces externalUrl service.annotations
  ingress.enabled ingress.host ingress.className ingress.annotations ingress.tlsSecret prometheusRule.alertLabels
  prometheusRule.runbookUrl prometheusRule.alerts prometheusRule.plainFile events.enabled`;

const stalled = () =>
  family({
    version: 'b',
    sets: { a: [4], b: [0, 1] },
    says: ['ProgressDeadlineExceeded', 'b'],
    metadata: {
      labels: { team: 'retail', 'app.kubernetes.io/managed-by': 'Helm' },
      annotations: { 'meta.helm.sh/release-name': 'web', 'meta.helm.sh/release-namespace': 'shop' },
    },
  });
const rolling = (generation, sets) => family({ name: 'api', version: 'b', generation, sets });
const malformed = {
  kind: 'Deployment',
  metadata: { namespace: 'shop', name: 'odd' },
  spec: { replicas: 'x' },
};
/** Enough to fill every field and series. */
const crashing = () => podOf(stalled().at(-1), 0, crashes, { from: 0 });
const fleet = (more = []) => [
  ...stalled(),
  crashing(),
  ...recording('ownerless-unmatched'),
  malformed,
  ...more,
];
const checkOf = (items, ...args) => check(['--from-file=-', ...args], { stdin: listOf(items) });

/** The dotted path of every field, with lists passed through. */
function paths(value, prefix = '') {
  if (Array.isArray(value)) return value.flatMap((item) => paths(item, prefix));
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [prefix + key, ...paths(inner, `${prefix}${key}.`)]);
}

test.each(Object.entries(FLAGS))('the flags of %s', async (command, flags) => {
  const { stdout } = await cli([command, '--help']);
  const listed = [...stdout.matchAll(/^ {2}(?:(-\w), )?(--[\w.-]+)/gm)].flat();
  expect(missing(words(`${COMMON_FLAGS} ${flags}`), listed)).toEqual([]);
});

test.each([
  [0, 'a quiet fleet', quietFleet(1), []],
  [1, 'a finding', stalled(), []],
  [0, 'a finding that --fail-on leaves out', stalled(), ['--fail-on=down']],
  [1, 'a finding, with every tag in --fail-on', stalled(), [`--fail-on=${words(TAGS).join()}`]],
  [1, 'a finding in a table', stalled(), ['--output=table']],
  [1, 'a finding in Markdown', stalled(), ['--output=markdown']],
  [2, 'a malformed object', fleet(), []],
  [2, 'a name that does not exist', quietFleet(1), ['deployment/absent']],
  [2, 'bad usage', quietFleet(1), ['--no-such-flag']],
])('check exits %i for %s', async (code, _, items, args) => {
  expect(await checkOf(items, ...args)).toMatchObject({ code });
});

test('check exits 0 for a cluster with no Deployments', async () => {
  expect(await check((await apiServer([])).args)).toMatchObject({ code: 0 });
});

test.each([
  [0, 'a quiet fleet', quietFleet(1)],
  [1, 'a stall', stalled()],
  [2, 'no match', []],
])('check --wait exits %i for %s', async (code, _, items) => {
  expect(await check([...(await apiServer(items)).args, '--wait', '--soak=0s'])).toMatchObject({ code });
});

test('the fields of a line, and options from variables', async () => {
  const env = { ROLLOUT_CENSUS_FROM_FILE: '-' };
  const { stdout } = await check([], { env, stdin: listOf(stalled()) });
  const fields = words('desired current updated available surge unavail progressing reason new old tag');
  expect(missing(fields, stdout.match(/\w+(?==)/g))).toEqual([]);
});

test('the routes', async () => {
  const exporter = await serve((await apiServer(stalled())).args);
  for (const [path, type] of Object.entries(ROUTES)) {
    const { status, headers } = await exporter.get(path);
    expect([path, status, headers['content-type'].split(';')[0]]).toEqual([path, 200, type]);
  }
});

test.each([
  ['check', async () => JSON.parse((await checkOf(fleet(), '--output=json', '--pods')).stdout)],
  [
    'the endpoint',
    async () => {
      const exporter = await serve([...(await apiServer(fleet())).args, '--pods']);
      await until('the closer look', async () =>
        (await exporter.census()).deployments.some(({ changes }) => changes),
      );
      return exporter.census();
    },
  ],
])('the JSON fields of %s', async (_, census) => {
  const released = Object.entries(JSON_FIELDS).flatMap(([at, names]) =>
    words(names).map((name) => at + name),
  );
  expect(missing(released, paths(await census()))).toEqual([]);
});

test('the metrics, their labels and the fixed values of those', async () => {
  const api = await apiServer(fleet(rolling(1, { a: [4] })));
  const exporter = await serve([...api.args, '--deployment-labels=team', '--pods']);
  for (const available of [1, 2]) {
    api.items = fleet(rolling(2, { a: [4 - available], b: [available, available + 1] }));
    const newSet = { replicaset: 'api-b' };
    await until(
      'progress',
      async () => (await exporter.metric('replicaset_available_replicas', newSet)) === available,
    );
  }

  const samples = parseMetrics((await exporter.get('/metrics')).text);
  const present = samples.flatMap(({ name, labels }) => [
    name,
    ...Object.keys(labels).map((key) => `${name} ${key}`),
  ]);
  const released = Object.entries(METRICS).flatMap(([name, keys]) => [
    name,
    ...words(keys).map((key) => `${name} ${key}`),
  ]);
  expect(missing(released, present)).toEqual([]);
  const values = samples.flatMap(({ labels }) => [labels.outcome, labels.reason, labels.role]);
  expect(missing(words(`${OUTCOMES} ${FAILURE_REASONS} new old deadline_exceeded`), values)).toEqual([]);
});

test('the rarer metrics, the causes, and the fields of rollouts and incidents', async () => {
  const names = FAMILIES.map(({ name }) => name.replace('rollout_census_', ''));
  const exporter = await serve((await apiServer(stalled())).args);
  const { rollouts } = JSON.parse((await exporter.get('/api/v1/rollouts')).text);
  expect(missing(words(RARE_METRICS), names)).toEqual([]);
  expect(missing(words(CAUSES), CAUSE_REASONS)).toEqual([]);
  expect(missing(words(ROLLOUT_FIELDS), paths(rollouts))).toEqual([]);
  const { incidents, watchingSince } = JSON.parse((await exporter.get('/api/v1/incidents')).text);
  expect([missing(words(INCIDENT_FIELDS), paths(incidents)), typeof watchingSince]).toEqual([[], 'string']);
});

test.each(ALERTS)('the alert %s is %s', (name, severity, annotations) => {
  const rules = load(shippedText('manifests/prometheus/rules.yaml')).groups.flatMap((group) => group.rules);
  const rule = rules.find(({ alert }) => alert === name);
  expect(rule?.labels.severity).toBe(severity);
  expect(missing(words(annotations), Object.keys(rule.annotations))).toEqual([]);
});

test("the chart's values", () => {
  const allowed = paths(JSON.parse(shippedText('manifests/chart/values.schema.json')));
  const present = allowed.map((path) => path.replaceAll('properties.', ''));
  expect(missing(words(CHART_VALUES), present)).toEqual([]);
});
