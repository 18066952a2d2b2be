// What the cluster remembers of a rollout. Each time is the latest at which the thing can have happened, so a
// process that starts from them may be late and is never early. Null is unknown.
import { FINISHED, SET_REFUSED, setNamedBy, TIMED_OUT, type Status } from '../status/status.js';
import { conditionOf, total, type ReplicaSet } from '../model/objects.js';

/** Times are to the second, so two writes that belong together can be this far apart. */
const TOGETHER = 1000;

export const HOUR = 3_600_000;

/** How long a revision counts as recent, and is remembered although its set has been deleted. */
export const RECENT = 24 * HOUR;

/** How long a busy controller may take to give a template its set. */
export const SET_LAG = 10_000;

/** A release is suspected of trouble that begins this soon after it. */
const SOON = HOUR;

/** False if either time is unknown. */
export function cameShortlyBefore(releasedAt: number | null | undefined, beganAt: number | null): boolean {
  return typeof releasedAt === 'number' && beganAt !== null && beganAt - releasedAt <= SOON;
}

/** False if either time is unknown, or the two may belong together. */
export function isAfter(time: number | null | undefined, other: number | null | undefined): boolean {
  return typeof time === 'number' && typeof other === 'number' && time > other + TOGETHER;
}

/** Null if any of them is. */
export function latest(times: readonly (number | null)[]): number | null {
  return times.reduce((a, b) => (a === null || b === null ? null : Math.max(a, b)), times[0] ?? null);
}

/** One Deployment in a list, and in the list before if it was there. */
export interface TwoLists {
  status: Status;
  was: Status | undefined;
}

/** When something that is new in this list happened: as the cluster recorded it, or else by now. */
export function dateOf({ status: { list }, was }: TwoLists, recorded: number | null): number {
  const notBefore = (was && list.previous?.from) ?? -Infinity;
  return recorded === null ? list.to : Math.min(list.to, Math.max(notBefore, recorded));
}

export function unobservedSince({ deployment }: Status): number | null {
  const { specWrittenAt, statusWrittenAt, counts } = deployment;
  const progressing = conditionOf(deployment, 'Progressing');
  if (progressing?.reason === SET_REFUSED) return latest([progressing.updatedAt, specWrittenAt]);
  // A spec time from before the last status is not that of the unobserved write, which only removed a field.
  return counts === null || (specWrittenAt ?? 0) > (statusWrittenAt ?? Infinity) ? specWrittenAt : null;
}

export function templateSetAt(status: Status): number | null {
  const { deployment, newSet, reused, pending } = status;
  // Of several writes that wait to be observed, the last may only have removed a field, and so have left no time.
  const isLastWriteDated =
    deployment.generation - deployment.observedGeneration <= 1 || status.blockedBy !== null;
  if (pending) return isLastWriteDated ? unobservedSince(status) : null;
  // The controller wrote the status when it observed the change.
  if (!newSet) return deployment.statusWrittenAt;
  // A set that is whole is only waiting for an old one, which may have been given pods just now.
  if (newSet.statusWrittenAt === null || newSet.available >= deployment.desired) return null;
  return reused ? newSet.specWrittenAt : newSet.createdAt;
}

/** Progressing is Unknown from a pause until the first progress after it, so its last transition is no earlier. */
export function resumedAt({ deployment, timedOut }: Status): number | null {
  const condition = conditionOf(deployment, 'Progressing');
  if (timedOut && condition?.updatedAt) return condition.updatedAt - (deployment.deadlineSeconds ?? 0) * 1000;
  // With no condition, or one that is left over and timed out, a pause leaves only the status's own time.
  if (!condition || condition.reason === TIMED_OUT) return deployment.statusWrittenAt;
  return condition.reason === 'DeploymentResumed' ? condition.updatedAt : (condition.changedAt ?? -Infinity);
}

/** A pause and its resume each raise the generation, and neither makes a revision. */
export function wasNeverResumed({ deployment: { generation, revision } }: Status): boolean {
  return revision !== null && [0, 1].includes(generation - revision);
}

/**
 * The newest sets that have never had a pod available, newest first. The controller takes a pod from the old
 * sets for each new one that is available, so old sets that still hold the floor show that there has been none.
 */
export function setsThatNeverServed({ sets, newSet, floor }: Status): ReplicaSet[] {
  if (!floor || newSet !== sets[0] || newSet.statusWrittenAt === null) return [];
  const end = sets.findIndex((set) => set.available > 0 || set.earlierRevisions.length > 0);
  return end > 0 && total(sets.slice(end), 'desired') >= floor ? sets.slice(0, end) : [];
}

/** The new set's last change was only its share of a scale-up, and it has nothing to show. */
export function wasOnlyResized(status: Status): boolean {
  const [set] = setsThatNeverServed(status);
  return (
    set?.ready === 0 &&
    isAfter(set.specWrittenAt, set.createdAt) &&
    !isAfter(set.statusWrittenAt, set.specWrittenAt)
  );
}

/** Progressing may be about an earlier state of the new set: it was listed before the sets, and a pause freezes it. */
export function mayPredateProgress(status: Status): boolean {
  const { deployment, sets, newSet, reused, counts, progressing } = status;
  const saidAt = progressing?.updatedAt;
  return (
    total(sets, 'ready') > (counts?.ready ?? 0) ||
    (reused && isAfter(newSet?.specWrittenAt, saidAt)) ||
    (!newSet && isAfter(deployment.specWrittenAt, saidAt)) ||
    (deployment.paused && isAfter(newSet?.statusWrittenAt, saidAt))
  );
}

/** Since when it has had too few pods, by the Available condition. */
export function shortSince({ deployment, pending }: Status): number | null {
  const condition = conditionOf(deployment, 'Available');
  return !pending && condition?.status === 'False' ? condition.changedAt : null;
}

/** Where one pod is enough, being short of pods and having none are the same. Elsewhere `Available` also shows a dip. */
export function onePodIsEnough({ floor, deployment }: Status): boolean {
  return (floor ?? deployment.desired) === 1;
}

/** It had no pod for a while after its rollout had finished, with no scale-up to explain that. */
export function cameBackFromOutage(status: Status): boolean {
  const { deployment, newSet, progressing } = status;
  const finishedAt = progressing?.reason === FINISHED ? progressing.updatedAt : null;
  const available = conditionOf(deployment, 'Available');
  return (
    onePodIsEnough(status) &&
    available?.status === 'True' &&
    isAfter(available.changedAt, finishedAt) &&
    (newSet?.generation === 1 || (newSet?.specWrittenAt ?? Infinity) < (finishedAt ?? 0))
  );
}

/**
 * A rollback that takes all the old pods at once leaves Progressing saying that the other set has finished, and
 * it says so even afterwards. The rollback is still under way only if pods have been short since that set drained.
 */
export function isUnannouncedRollback(status: Status): boolean {
  const { deployment, newSet, sets, reused, settled } = status;
  const condition = conditionOf(deployment, 'Progressing');
  if (!reused || settled || deployment.desired === 0 || condition?.reason !== FINISHED) return false;
  const drainedAt = sets.find((set) => set !== newSet && set.name === setNamedBy(condition))?.statusWrittenAt;
  const short = shortSince(status) ?? newSet?.statusWrittenAt ?? null;
  return typeof drainedAt === 'number' && short !== null && !isAfter(short, drainedAt);
}
