// Every series that comes from a snapshot. A value of null is unknown, and has no sample.
import { rollingBackTo } from '../history/revision.js';
import { stallsAt } from '../history/rollout.js';
import { isRecovering } from '../history/since.js';
import { isLive, MANAGED_BY_LABEL } from '../model/objects.js';
import { countTags, hasData, type ScopeStatus } from '../refresh/snapshot.js';
import type { Row } from '../track/row.js';
import { releaseContainer } from '../words/release.js';
import { HISTORY_METRICS } from './history.js';
import { INCIDENT_METRICS } from './incidents.js';
import type { Metric, PerRow, PerSnapshot } from './metric.js';

const seconds = (ms: number | null): number | null => (ms === null ? null : ms / 1000);

function perDeployment(value: (row: Row) => number | null | undefined): PerRow {
  return { ofRow: (row, emit) => emit(value(row)) };
}

function perLiveSet(count: 'desired' | 'available'): PerRow {
  return {
    ofRow(row, emit) {
      if (!row.rollout) return;
      const { newSet, oldSets } = row.status;
      // The new set is shown even while it wants no pods: it names the release that is held up.
      for (const set of [...(newSet ? [newSet] : []), ...oldSets.filter(isLive)]) {
        const image = releaseContainer(row, set.template)?.image ?? '';
        emit(set[count], { replicaset: set.name, role: set === newSet ? 'new' : 'old', image });
      }
    },
  };
}

function perScope(value: (scope: ScopeStatus) => number | null): PerSnapshot {
  return {
    ofSnapshot: ({ scopes }, emit) =>
      scopes.forEach((status) => emit(value(status), { scope: status.scope })),
  };
}

export const FAMILIES: readonly Metric[] = [
  {
    name: 'rollout_census_deployment_desired_replicas',
    help: 'Pods that the spec asks for.',
    ...perDeployment(({ status }) => status.deployment.desired),
  },
  {
    name: 'rollout_census_deployment_current_replicas',
    help: 'Pods of every revision, terminating ones excluded.',
    ...perDeployment(({ status }) => status.counts?.current),
  },
  {
    name: 'rollout_census_deployment_updated_replicas',
    help: 'Pods of the current template.',
    ...perDeployment(({ status }) => status.counts?.updated),
  },
  {
    name: 'rollout_census_deployment_ready_replicas',
    help: 'Pods that are ready.',
    ...perDeployment(({ status }) => status.counts?.ready),
  },
  {
    name: 'rollout_census_deployment_available_replicas',
    help: 'Pods that have been ready for minReadySeconds.',
    ...perDeployment(({ status }) => status.counts?.available),
  },
  {
    name: 'rollout_census_deployment_floor_replicas',
    help: 'Fewest available pods that a rolling update allows.',
    ...perDeployment(({ status }) => status.floor),
  },
  {
    name: 'rollout_census_deployment_tag',
    help: '1 for each tag that holds.',
    copiesLabels: true,
    ofRow: ({ tags }, emit) => tags.forEach((tag) => emit(1, { tag })),
  },
  {
    name: 'rollout_census_deployment_info',
    help: "Always 1. Labels give the strategy, the first container's image and the managing tool.",
    copiesLabels: true,
    ofRow: ({ status: { deployment } }, emit) =>
      emit(1, {
        strategy: deployment.strategy.type,
        image: deployment.template.containers[0]?.image ?? '',
        managed_by: deployment.labels[MANAGED_BY_LABEL] ?? '',
      }),
  },
  {
    name: 'rollout_census_deployment_revision',
    help: 'The revision number.',
    ...perDeployment(({ status }) => status.revision),
  },
  {
    name: 'rollout_census_deployment_rolling',
    help: '1 while a template change is in flight, otherwise 0.',
    ...perDeployment(({ rollout }) => Number(rollout !== null)),
  },
  {
    name: 'rollout_census_deployment_rollback',
    help: '1 if the rollout in flight is a rollback, otherwise 0.',
    ...perDeployment((row) => row.rollout && Number(rollingBackTo(row) !== null)),
  },
  {
    name: 'rollout_census_deployment_rollout_start_timestamp_seconds',
    help: 'When the rollout in flight began.',
    ...perDeployment(({ rollout }) => rollout && seconds(rollout.startedAt)),
  },
  {
    name: 'rollout_census_deployment_last_progress_timestamp_seconds',
    help: 'When the new ReplicaSet was last seen to gain.',
    ...perDeployment(({ rollout }) => rollout && seconds(rollout.lastProgressAt)),
  },
  {
    name: 'rollout_census_deployment_stall_deadline_timestamp_seconds',
    help: 'When the rollout counts as stalled unless it gains.',
    ...perDeployment((row) => seconds(stallsAt(row))),
  },
  {
    name: 'rollout_census_deployment_stalled_since_timestamp_seconds',
    help: 'When the rollout became stalled.',
    ofRow({ rollout }, emit) {
      if (rollout?.stall) emit(seconds(rollout.stall.since), { reason: rollout.stall.reason });
    },
  },
  {
    name: 'rollout_census_deployment_cause',
    help: 'Pods of the current template that are not available for this reason. Needs --pods.',
    ofRow({ diagnosis: { cause } }, emit) {
      if (cause) emit(cause.pods, { reason: cause.reason, container: cause.container ?? '' });
    },
  },
  {
    name: 'rollout_census_deployment_suspect',
    help: '1 for what the evidence points to: release, configuration, node or environment.',
    ofRow({ advice: { suspect } }, emit) {
      if (suspect) emit(1, { kind: suspect.kind });
    },
  },
  {
    name: 'rollout_census_deployment_recovering',
    help: '1 while it serves again after an outage, but too briefly for its alerts to resolve.',
    ...perDeployment((row) => (isRecovering(row) ? 1 : null)),
  },
  {
    name: 'rollout_census_deployment_muted',
    help: '1 while the Deployment raises no alert, by its annotation or its namespace.',
    ofRow({ status: { mute } }, emit) {
      if (mute?.by) emit(1, { by: mute.by });
    },
  },
  {
    name: 'rollout_census_deployment_mute_mistake',
    help: '1 if its mute annotation cannot be read, and so mutes nothing.',
    ...perDeployment(({ status }) => (status.mute?.mistake ? 1 : null)),
  },
  {
    name: 'rollout_census_replicaset_desired_replicas',
    help: 'Pods wanted by each live ReplicaSet of a rolling Deployment.',
    ...perLiveSet('desired'),
  },
  {
    name: 'rollout_census_replicaset_available_replicas',
    help: 'Available pods of each live ReplicaSet of a rolling Deployment.',
    ...perLiveSet('available'),
  },
  {
    name: 'rollout_census_orphan_replicaset_replicas',
    help: 'Pods of each ReplicaSet that nothing controls.',
    ofSnapshot({ orphans }, emit) {
      for (const { namespace, name, reason, current } of orphans)
        emit(current, { namespace, replicaset: name, reason });
    },
  },
  {
    name: 'rollout_census_deployments',
    help: 'Deployments in the census.',
    countsAll: true,
    ofSnapshot: (snapshot, emit) => emit(hasData(snapshot) ? snapshot.rows.length : null),
  },
  {
    name: 'rollout_census_tagged_deployments',
    help: 'Deployments that have each tag.',
    countsAll: true,
    ofSnapshot(snapshot, emit, { pods }) {
      if (!hasData(snapshot)) return;
      for (const [tag, count] of countTags(snapshot.rows))
        if (tag !== 'failing' || pods) emit(count, { tag });
    },
  },
  {
    name: 'rollout_census_up',
    help: "1 if the scope's last refresh succeeded, otherwise 0.",
    ...perScope(({ up }) => Number(up)),
  },
  {
    name: 'rollout_census_pods_up',
    help: "With --pods: 0 while the scope's Pods cannot be listed, otherwise 1.",
    ...perScope(({ pods }) => pods && Number(pods.failure === null)),
  },
  {
    name: 'rollout_census_last_success_timestamp_seconds',
    help: 'When the scope was last read whole; 0 if never.',
    ...perScope(({ lastSuccess }) => seconds(lastSuccess ?? 0)),
  },
  {
    name: 'rollout_census_malformed_objects',
    help: 'Objects that could not be understood and are missing from the census.',
    ...perScope(({ hasData, malformed }) => (hasData ? malformed.length : null)),
  },
  ...HISTORY_METRICS,
  ...INCIDENT_METRICS,
];
