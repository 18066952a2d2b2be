// Lays a Deployment's ReplicaSets out by revision. A set that was returned to stands for several.
import type { ReplicaSet } from '../model/objects.js';
import type { Status } from '../status/status.js';

/** What the sets still show of one revision. Null is unknown. */
export interface NumberedSet {
  number: number;
  set: ReplicaSet;
  /** The number that the set had before this one. */
  usedBefore: number | null;
  /** Null if the set was used before, and the cluster no longer shows how that ended. */
  isRollback: boolean | null;
  startedAt: number | null;
  /** Of the sets that now have a lower number, the one that was scaled to zero last, or still wants pods. */
  lastOlder: ReplicaSet | null;
  /** The set of an earlier revision has since been deleted, or used again, so that `lastOlder` may leave it out. */
  olderDeleted: boolean;
  olderReused: boolean;
}

/** By number, oldest first. */
export function numberSets(status: Status): Map<number, NumberedSet> {
  const uses = status.sets
    .flatMap((set) => usesOf(set))
    .sort((a, b) => a.number - b.number)
    .filter(({ number }, index, all) => number !== all[index + 1]?.number);

  const numbered = new Map<number, NumberedSet>();
  let lastOlder: ReplicaSet | null = null;
  let highestNumber = 0;
  for (const { number, set, usedBefore } of uses) {
    numbered.set(number, {
      number,
      set,
      usedBefore,
      isRollback: usedBefore !== null && isRollbackFrom(numbered.get(usedBefore + 1)),
      startedAt: usedBefore === null && !isRestored(set, status) ? set.createdAt : null,
      lastOlder,
      olderDeleted: numbered.size < number - 1,
      olderReused: highestNumber > number && highestNumber !== set.revision,
    });
    if (number === set.revision && !(lastOlder && outlasted(lastOlder, set))) lastOlder = set;
    highestNumber = Math.max(highestNumber, set.revision ?? 0);
  }

  const [previous, latest] = [...numbered.values()].slice(-2);
  if (previous && latest?.usedBefore) latest.startedAt = returnedAt(status, latest, previous);
  return numbered;
}

/**
 * Whether going back to a set is a rollback, given the revision that had replaced it. If that was a rollback
 * itself, a release that was rolled back is being deployed again.
 */
export function isRollbackFrom(replacedBy: NumberedSet | undefined): boolean | null {
  const wasRolledBack = replacedBy?.isRollback ?? null;
  return wasRolledBack === null ? null : !wasRolledBack;
}

function usesOf(set: ReplicaSet): Pick<NumberedSet, 'number' | 'set' | 'usedBefore'>[] {
  if (set.revision === null) return [];
  const numbers = [...set.earlierRevisions, set.revision];
  return numbers.map((number, index) => ({ number, set, usedBefore: numbers[index - 1] ?? null }));
}

/** Null while it wants pods, and without managedFields. */
export function emptiedAt(set: ReplicaSet | null | undefined): number | null {
  if (!set || set.desired > 0 || set.specWrittenAt === null) return null;
  // Its status has yet to follow, and is from before it was told to empty.
  if (set.current > 0 || !set.observed) return set.specWrittenAt;
  // The controller writes no more to an empty set. Of its two times, another writer can only move one on.
  return Math.min(set.specWrittenAt, set.statusWrittenAt ?? set.specWrittenAt);
}

function outlasted(set: ReplicaSet, other: ReplicaSet): boolean {
  if (set.desired > 0 || other.desired > 0) return other.desired === 0;
  const [own, others] = [emptiedAt(set) ?? 0, emptiedAt(other) ?? 0];
  // Within one second, a scale to zero may have been what came last.
  return own === others ? set.sizedFor === 0 : own > others;
}

/** An old set that was empty from the first, although pods were wanted, came from a backup and has the copy's times. */
function isRestored(set: ReplicaSet, { newSet }: Status): boolean {
  return set !== newSet && set.generation === 1 && set.desired === 0 && (set.sizedFor ?? 0) > 0;
}

/** The last write to the Deployment's spec was the return, if it falls between the events on either side of that. */
function returnedAt({ deployment }: Status, latest: NumberedSet, previous: NumberedSet): number | null {
  const written = deployment.specWrittenAt;
  const after = previous.startedAt ?? emptiedAt(previous.lastOlder) ?? 0;
  const by = Math.min(latest.set.specWrittenAt ?? 0, emptiedAt(latest.lastOlder) ?? Infinity);
  return written !== null && written > after && written <= by ? written : null;
}
