import { hasFailed, timeIn } from '../history/fared.js';
import { durationOf } from '../history/revision.js';
import { chosenLabels, imagesOf } from '../model/objects.js';
import type { RecentRollout } from '../refresh/snapshot.js';
import { time } from './json.js';

export function rolloutJson({ row, rollout }: RecentRollout, labelKeys: readonly string[]): object {
  const { deployment } = row.status;
  return {
    namespace: deployment.namespace,
    name: deployment.name,
    revision: rollout.number,
    images: imagesOf(rollout.template),
    labels: chosenLabels(deployment.labels, labelKeys),
    kind: rollout.kind,
    outcome: rollout.outcome,
    failed: hasFailed(rollout, row),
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

function seconds(ms: number): number | null {
  return ms ? Math.round(ms / 1000) : null;
}
