// The JSON of recent rollouts and of incidents.
import { hasFailed, incidentsAgainst } from '../advice/failed.js';
import { gravestOf, lastBlame, revisionOf } from '../advice/record.js';
import { durationOf } from '../history/revision.js';
import { timeIn } from '../history/since.js';
import { chosenLabels, imagesOf } from '../model/objects.js';
import {
  watchingSince,
  type RecentIncident,
  type RecentRollout,
  type Snapshot,
} from '../refresh/snapshot.js';
import { filterIncidents, filterRollouts, type Filter } from './filter.js';
import { array, blameJson, jsonDocument, time } from './json.js';

export type Pieces = (snapshot: Snapshot, filter: Filter, labelKeys: readonly string[]) => Iterable<string>;

export const rolloutPieces: Pieces = (snapshot, filter, labelKeys) =>
  document(
    snapshot,
    array('rollouts', filterRollouts(snapshot, filter), (one) => rolloutJson(one, labelKeys)),
  );

export const incidentPieces: Pieces = (snapshot, filter, labelKeys) =>
  document(
    snapshot,
    array('incidents', filterIncidents(snapshot, filter), (one) => incidentJson(one, labelKeys)),
  );

function document(snapshot: Snapshot, list: Iterable<string>): Iterable<string> {
  return jsonDocument(snapshot, [
    [`,\n"watchingSince":${JSON.stringify(time(watchingSince(snapshot)))}`],
    list,
  ]);
}

export function rolloutJson({ row, rollout }: RecentRollout, labelKeys: readonly string[]): object {
  const { deployment } = row.status;
  const incident = gravestOf(incidentsAgainst(rollout, row));
  return {
    namespace: deployment.namespace,
    name: deployment.name,
    revision: rollout.number,
    images: imagesOf(rollout.template),
    labels: chosenLabels(deployment.labels, labelKeys),
    kind: rollout.kind,
    outcome: rollout.outcome,
    failed: hasFailed(rollout, row),
    cause: blameJson(incident?.record.blames[rollout.number ?? 0]).cause,
    endedBy: incident?.record.endedBy ?? null,
    returnsTo: rollout.returnsTo,
    startedAt: time(rollout.startedAt),
    endedAt: time(rollout.endedAt),
    durationSeconds: durationOf(rollout),
    stalledSeconds: seconds(timeIn('stalled', rollout, row)),
    downSeconds: seconds(timeIn('down', rollout, row)),
    changes: rollout.changes,
    changeCause: rollout.changeCause,
    writtenBy: rollout.writtenBy,
  };
}

export function incidentJson({ row, incident }: RecentIncident, labelKeys: readonly string[]): object {
  const { namespace, name, labels } = row.status.deployment;
  return {
    namespace,
    name,
    labels: chosenLabels(labels, labelKeys),
    revision: revisionOf(incident),
    kind: incident.kind,
    startedAt: time(incident.startedAt),
    endedAt: time(incident.endedAt),
    startIsExact: incident.record.startIsExact,
    ...blameJson(lastBlame(incident)),
    endedBy: incident.record.endedBy,
  };
}

function seconds(ms: number): number | null {
  return ms ? Math.round(ms / 1000) : null;
}
