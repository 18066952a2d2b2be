// What the advice goes by: a Deployment's history, with its release placed among the others.
import { lostPodsOf } from '../history/incidents.js';
import { onlyMarks } from '../history/marks.js';
import { wasCutShort, type Revision } from '../history/revision.js';
import type { History } from '../history/revisions.js';
import { heldSince, troubleSince } from '../history/since.js';
import { hasRolledOut, isQuiet, type State } from '../history/state.js';
import { cameShortlyBefore, isAfter } from '../history/times.js';
import { haveSameImages, type ReplicaSet } from '../model/objects.js';
import { placeOf, type Comparison } from '../model/template.js';
import { GRACE } from '../status/pod-trouble.js';
import { CONTAINER_FAILURES } from '../status/trouble.js';

export interface Release {
  /** A release is in flight, or came shortly before the trouble. */
  followsRelease: boolean;
  /** When that release was rolled out, if it has been. */
  releasedAt: number | null;
  /** The set that the current template is compared with, and the result once both have been read. */
  baseline: ReplicaSet | null;
  comparison: Comparison | null;
}

export interface Evidence extends History, Release {
  /** When the wider outage began that it is part of. */
  onset: number | null;
}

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
  const byPods = history.diagnosis.cause?.since ?? Infinity;
  return Math.min(troubleSince(history) ?? short ?? history.status.list.to, byPods);
}

/** Null until the templates have been compared, unless their images settle it. */
export function reallyDiffers({ comparison, baseline, status }: Evidence): boolean | null {
  if (comparison) return comparison.changes.length > 0 && !onlyMarks(comparison.changes);
  return (baseline && !haveSameImages(baseline.template, status.deployment.template)) || null;
}

export function changesContainer({ comparison }: Evidence, name: string | null): boolean {
  return !!comparison?.changes.some((change) => name !== null && placeOf(change).container === name);
}

export function releasedAt(revision: Revision | undefined): number | null {
  return revision?.endedAt ?? revision?.startedAt ?? null;
}

/** False if either time is unknown. */
export function isLongAfter(release: number | null, time: number | null): boolean {
  return release !== null && time !== null && !cameShortlyBefore(release, time);
}

/** The oldest revision after this set's that was tried. */
export function firstSince({ revisions }: History, set: ReplicaSet): Revision | undefined {
  return revisions.findLast(
    ({ number, fared }) => (number ?? Infinity) > (set.revision ?? 0) && fared !== 'untried',
  );
}

/** Undoing a restart or a fix must not also undo a release that had served for hours. */
export function undoesOldRelease(history: History, set: ReplicaSet): boolean {
  const first = firstSince(history, set);
  if (!first || first === history.revisions[0] || set.ready > 0 || wasCutShort(first)) return false;
  return isLongAfter(releasedAt(first), troubleAt(history));
}

/** Pods from its rollout serve, and only those made since cannot start, so something else has changed meanwhile. */
export function onlyLaterPodsFail(history: History): boolean {
  const { cause } = history.diagnosis;
  return !history.rollout && cause?.reason === 'crash_loop' && isAfter(cause.joinedAt, rolledOutAt(history));
}

/** A rollout that is within its deadline, and whose pods have yet to fail. A paused one has no deadline to tell by. */
export function mayOnlyBeSlow({ status, diagnosis, rollout }: State): boolean {
  const hasFailed = diagnosis.failing || CONTAINER_FAILURES.has(diagnosis.cause?.reason);
  return rollout !== null && !rollout.stall && !status.deployment.paused && !hasFailed;
}

/** Its rollout is over, and it has had pods that served. */
export function hasServed(history: History): boolean {
  const [current] = history.revisions;
  const completed = current?.outcome === 'completed' && current.fared !== 'untried';
  return !history.rollout && (completed || lostPodsOf(history) === true);
}

/** No pod of the current template is known to have started, so whatever it asks for may never have been there. */
export function isNewToPods(history: History): boolean {
  return !history.status.newSet?.ready && !hasServed(history);
}

/** Nothing has gone wrong that a pod would not show on its way to being ready, and it has not taken too long. */
export function isOnlyStarting({ status, diagnosis, rollout }: State): boolean {
  const { cause } = diagnosis;
  if (!cause || cause.servedFor || CONTAINER_FAILURES.has(cause.reason) || cause.reason === 'rejected')
    return false;
  if (cause.symptom === 'init_runs') return !rollout?.stall;
  if (cause.reason === 'starting' && cause.symptom !== 'no_network') return true;
  if (cause.reason === 'not_ready' && diagnosis.earlierCause?.servedFor) return false;
  const patience = cause.reason === 'not_ready' ? status.deadline : GRACE;
  return !rollout?.stall && status.list.to - cause.since < patience;
}
