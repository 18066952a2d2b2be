import { hasFailed, timeIn } from '../history/fared.js';
import { durationOf } from '../history/revision.js';
import { chosenLabels, imagesOf } from '../model/objects.js';
import { isComplete, type RecentRollout, type Snapshot } from '../refresh/snapshot.js';
import { array, scopeJson, time } from './json.js';

/** The scopes come first, as in the census: a short list from a half-read cluster must not pass for a calm night. */
export function* rolloutsJsonPieces(
  snapshot: Snapshot,
  rollouts: readonly RecentRollout[],
  labelKeys: readonly string[],
): Generator<string> {
  yield `{"complete":${String(isComplete(snapshot))},\n`;
  yield* array('scopes', snapshot.scopes, scopeJson, ',');
  yield* array('rollouts', rollouts, (entry) => rolloutJson(entry, labelKeys), '}');
}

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
