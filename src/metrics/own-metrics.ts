// Series that accumulate over the exporter's life, rendered afresh for every scrape.
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import { OUTCOMES } from '../history/outcome.js';
import { durationOf } from '../history/revision.js';
import { FAILURE_REASONS } from '../kube/source.js';
import type { Failure } from '../model/objects.js';
import type { Refresh } from '../refresh/monitor.js';
import type { RolloutEvent } from '../track/events.js';

export interface OwnMetrics {
  registry: Registry;
  onRequest: () => void;
  onBytes: (count: number) => void;
  onRefresh: (refresh: Refresh) => void;
  onEvent: (event: RolloutEvent) => void;
  onLookFailure: (failure: Failure) => void;
}

export function createOwnMetrics(version: string): OwnMetrics {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  // Gauges named _total, which `promtool check metrics` refuses.
  for (const name of ['handles', 'requests', 'resources'])
    registry.removeSingleMetric(`nodejs_active_${name}_total`);

  const counter = (name: string, help: string, labelNames: string[] = []): Counter =>
    new Counter({ name, help, labelNames, registers });

  const rollouts = counter('rollout_census_rollouts_total', 'Rollouts that ended, by outcome.', [
    'namespace',
    'outcome',
  ]);
  const rolloutDuration = new Histogram({
    name: 'rollout_census_rollout_duration_seconds',
    help: 'How long completed rollouts with a known start took.',
    buckets: [15, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200],
    registers,
  });
  const refreshes = counter('rollout_census_refreshes_total', 'Attempts to read a scope.');
  const failures = counter(
    'rollout_census_refresh_failures_total',
    'Attempts to read a scope that failed, by reason.',
    ['reason'],
  );
  const lookFailures = counter(
    'rollout_census_closer_look_failures_total',
    'Reads of Pods or templates that failed, by reason. The reason internal is a fault in rollout-census.',
    ['reason'],
  );
  const refreshDuration = new Histogram({
    name: 'rollout_census_refresh_duration_seconds',
    help: 'How long attempts to read a scope took.',
    buckets: [0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300],
    registers,
  });
  const requests = counter('rollout_census_api_requests_total', 'Requests sent to the API server.');
  const bytes = counter(
    'rollout_census_api_response_bytes_total',
    'Body bytes received from the API server, before decompression.',
  );
  new Gauge({
    name: 'rollout_census_build_info',
    help: 'Always 1. The label gives the version.',
    labelNames: ['version'],
    registers,
  }).set({ version }, 1);

  // A counter must exist at 0 for increase() to see its first step.
  for (const byReason of [failures, lookFailures])
    for (const reason of FAILURE_REASONS) byReason.inc({ reason }, 0);
  const counted = new Map<string, ReadonlySet<string>>();
  function followNamespaces(scope: string, namespaces: ReadonlySet<string>): void {
    const before = counted.get(scope) ?? new Set();
    for (const outcome of OUTCOMES) {
      for (const namespace of namespaces) if (!before.has(namespace)) rollouts.inc({ namespace, outcome }, 0);
      for (const namespace of before) if (!namespaces.has(namespace)) rollouts.remove({ namespace, outcome });
    }
    counted.set(scope, namespaces);
  }

  return {
    registry,
    onRequest: () => requests.inc(),
    onBytes: (count) => bytes.inc(count),
    onRefresh({ after, seconds, rows }) {
      refreshes.inc();
      refreshDuration.observe(seconds);
      if (after.failure) failures.inc({ reason: after.failure.reason });
      else followNamespaces(after.scope, new Set(rows.map(({ status }) => status.deployment.namespace)));
    },
    onEvent({ type, row, revision }) {
      if (type !== 'ended' || !revision?.outcome) return;
      rollouts.inc({ namespace: row.status.deployment.namespace, outcome: revision.outcome });
      const seconds = revision.outcome === 'completed' ? durationOf(revision) : null;
      if (seconds !== null) rolloutDuration.observe(seconds);
    },
    onLookFailure: ({ reason }) => lookFailures.inc({ reason }),
  };
}
