// How a revision's rollout ended. Kubernetes records that for the latest one only. Four rules each name something in a
// consistent list that shows it, and where none holds it is not known.
import type { ReplicaSet } from '../model/objects.js';
import { floorOf } from '../status/floor.js';
import { FINISHED, type Status } from '../status/status.js';
import { emptiedAt, type NumberedSet } from './numbered-sets.js';
import { isAfter } from './times.js';

/** `rolled_back` and `superseded` were replaced before they finished: by a rollback, or by another release. */
export const OUTCOMES = ['completed', 'rolled_back', 'superseded'] as const;

export interface Ending {
  outcome: (typeof OUTCOMES)[number];
  endedAt: number | null;
}

/** One revision in a consistent list. */
export interface Ended {
  status: Status;
  own: NumberedSet;
  /** The revisions numbered one less and one more, if their sets still exist. */
  previous: NumberedSet | undefined;
  next: NumberedSet | undefined;
  /** If the next revision returned to a set: that set as this process last saw it before the return. */
  beforeReturn: ReplicaSet | null;
  wasInFlight: boolean;
}

/** How long a busy controller may take to act on what it sees. */
const LAG = 5000;

export function endingOf(revision: Ended): Ending | null {
  const { own, next } = revision;
  if (lastOldPodWentAtFullSize(revision)) return { outcome: 'completed', endedAt: emptiedAt(own.lastOlder) };
  if (isSeenFinished(revision)) return { outcome: 'completed', endedAt: finishedAt(revision) };
  if (typeof next?.isRollback !== 'boolean') return null;
  if (!olderSetStillHadPods(own, next) && !returnedSetKeptItsPods(revision, next)) return null;
  return {
    outcome: next.isRollback ? 'rolled_back' : 'superseded',
    endedAt: next.startedAt ?? (own.number === own.set.revision ? emptiedAt(own.set) : null),
  };
}

/** The controller also announces a rollout to no pods, so its word counts only if the set has kept its size since. */
function isSeenFinished({ status, own: { number, set } }: Ended): boolean {
  const { deployment, settled, progressing } = status;
  if (number !== status.revision || deployment.desired === 0 || set.desired === 0) return false;
  const wasNeverResized = set.generation === 1 && set.earlierRevisions.length === 0;
  const keptItsSize = wasNeverResized || isBefore(set.specWrittenAt, progressing?.updatedAt);
  return settled || (progressing?.reason === FINISHED && keptItsSize);
}

function olderSetStillHadPods({ lastOlder }: NumberedSet, next: NumberedSet): boolean {
  // A return has no time of its own, but its set was written then or later.
  const replacedBy = next.startedAt ?? next.set.specWrittenAt;
  return !!lastOlder?.desired || isBefore(replacedBy, emptiedAt(lastOlder));
}

function returnedSetKeptItsPods({ own, beforeReturn }: Ended, { set, usedBefore }: NumberedSet): boolean {
  if (usedBefore === null || set.desired === 0) return false;
  const isUntouched = set.available > 0 && isBefore(set.statusWrittenAt, own.startedAt);
  // To empty a set and fill it again, the controller must resize it twice.
  const wasNotEmptied = !!beforeReturn?.desired && set.generation - beforeReturn.generation < 2;
  return isUntouched || wasNotEmptied;
}

/** Mirrors `reconcileOldReplicaSets`: the last old pod goes only once the new ones alone hold the floor. */
function lastOldPodWentAtFullSize({ status, own, previous, next }: Ended): boolean {
  const { number, startedAt, usedBefore, lastOlder, olderDeleted, olderReused } = own;
  const [at, size] = [emptiedAt(lastOlder), lastOlder?.sizedFor];
  if (at === null || startedAt === null || usedBefore !== null || olderReused) return false;
  if (!size || floorOf(status.deployment.strategy, size) !== size) return false;
  if (at < startedAt || (number !== status.revision && !isBefore(at, next?.startedAt))) return false;
  // A set with no available pod is emptied at once, which says nothing of a deleted one that still served.
  return !olderDeleted || (at > startedAt + LAG && previous?.usedBefore === null);
}

/** For the current revision. */
function finishedAt({ status: { progressing }, own: { set, lastOlder }, wasInFlight }: Ended): number | null {
  // The controller announced it when it was scaled to zero, which was not its end.
  if (lastOlder?.sizedFor === 0) return null;
  const lastWrite = set.statusWrittenAt && Math.max(set.statusWrittenAt, emptiedAt(lastOlder) ?? 0);
  if (progressing?.reason !== FINISHED) return wasInFlight ? lastWrite : null;
  const { updatedAt, changedAt } = progressing;
  // A resume repeats the announcement at a time when no set was written, and changes the condition's status too.
  const isApart = isAfter(updatedAt, lastWrite) || isAfter(lastWrite, updatedAt);
  return updatedAt === changedAt && isApart ? null : updatedAt;
}

/** False if either time is unknown. */
function isBefore(time: number | null | undefined, other: number | null | undefined): boolean {
  return typeof time === 'number' && typeof other === 'number' && time < other;
}
