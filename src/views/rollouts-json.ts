import { isComplete, type RecentRollout, type Snapshot } from '../refresh/snapshot.js';
import { durationOf } from '../history/revisions.js';
import { chosenLabels, imagesOf } from '../model/objects.js';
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

function rolloutJson({ row: { deployment }, rollout }: RecentRollout, labelKeys: readonly string[]): object {
  return {
    namespace: deployment.namespace,
    name: deployment.name,
    revision: rollout.number,
    images: imagesOf(rollout.template),
    labels: chosenLabels(deployment.labels, labelKeys),
    kind: rollout.kind,
    outcome: rollout.outcome,
    failed: rollout.failed,
    returnsTo: rollout.returnsTo,
    startedAt: time(rollout.startedAt),
    endedAt: time(rollout.endedAt),
    durationSeconds: durationOf(rollout),
    stalledSeconds: seconds(rollout.trouble?.stalledFor),
    downSeconds: seconds(rollout.trouble?.downFor),
    changes: rollout.changes,
    changeCause: rollout.changeCause,
    writtenBy: rollout.writtenBy,
  };
}

function seconds(ms: number | undefined): number | null {
  return ms ? Math.round(ms / 1000) : null;
}
