// What the advice goes by: a Deployment's history, with its release placed among the others.
import { heldSince, troubleSince } from '../history/incidents.js';
import { onlyMarks } from '../history/marks.js';
import type { Revision } from '../history/revision.js';
import type { History } from '../history/revisions.js';
import { hasRolledOut, isQuiet, type State } from '../history/state.js';
import { cameShortlyBefore, isAfter } from '../history/times.js';
import { imagesOf, type ReplicaSet } from '../model/objects.js';
import type { Comparison } from '../model/template.js';
import { CONTAINER_FAILURES } from '../status/pod-trouble.js';

export interface Release {
  /** A release is in flight, or came shortly before the trouble. */
  followsRelease: boolean;
  /** When that release was rolled out, if it has been. */
  releasedAt: number | null;
  /** The set that the current template is compared with, and the result once both have been read. */
  baseline: ReplicaSet | null;
  comparison: Comparison | null;
}

export interface Evidence extends History, Release {}

export function recentRelease(history: History): Pick<Release, 'followsRelease' | 'releasedAt'> {
  const { reused, newSet, progressing } = history.status;
  if (history.rollout || isQuiet(history)) return { followsRelease: !!history.rollout, releasedAt: null };
  const at = rolledOutAt(history);
  if (cameShortlyBefore(at, troubleAt(history))) return { followsRelease: true, releasedAt: at };
  const isUndatedRollback = reused && newSet?.specWrittenAt === null && progressing === null;
  return { followsRelease: isUndatedRollback, releasedAt: null };
}

/** For the current template, outside a rollout. */
export function rolledOutAt(state: State): number | null {
  const { newSet, progressing, reused } = state.status;
  // A resume writes the condition anew, with both times alike, however old the release is.
  if (hasRolledOut(state) && isAfter(progressing?.updatedAt, progressing?.changedAt))
    return progressing?.updatedAt ?? null;
  return (reused ? newSet?.specWrittenAt : newSet?.createdAt) ?? null;
}

/** The trouble had begun by this time. */
export function troubleAt(history: History): number {
  const short = heldSince(history, 'floor_breach') ?? heldSince(history, 'down');
  return troubleSince(history) ?? short ?? history.status.list.to;
}

/** Null until the templates have been compared, unless their images settle it. */
export function reallyDiffers({ comparison, baseline, status }: Evidence): boolean | null {
  if (comparison) return comparison.changes.length > 0 && !onlyMarks(comparison.changes);
  return (
    (baseline && imagesOf(baseline.template).join() !== imagesOf(status.deployment.template).join()) || null
  );
}

/** The oldest revision after this set's that was tried. */
export function firstSince({ revisions }: History, set: ReplicaSet): Revision | undefined {
  return revisions.findLast(
    ({ number, fared }) => (number ?? Infinity) > (set.revision ?? 0) && fared !== 'untried',
  );
}

/** A rollout that is within its deadline, and whose pods have yet to fail. A paused one has no deadline to tell by. */
export function mayOnlyBeSlow({ status, diagnosis, rollout }: State): boolean {
  const hasFailed = diagnosis.failing || CONTAINER_FAILURES.has(diagnosis.cause?.reason);
  return rollout !== null && !rollout.stall && !status.deployment.paused && !hasFailed;
}

/** Outside a rollout, this is what a drained or lost node looks like: no container has done anything wrong. */
export function wasOnlyDisplaced({ rollout, diagnosis: { cause } }: State): boolean {
  return !rollout && (cause?.reason === 'starting' || cause?.symptom === 'pod_not_ready');
}
