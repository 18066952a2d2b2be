// Lays a Deployment's ReplicaSets out as its revisions. A set that was returned to stands for several.
import type { Facts } from '../status/status.js';
import type { ReplicaSet } from '../model/objects.js';

/** What the sets still show of one revision. Times are on the API server's clock; null is unknown. */
export interface Trace {
  number: number;
  set: ReplicaSet;
  /** Null if the set was used before, and the cluster no longer shows how that ended. */
  isRollback: boolean | null;
  /** The number that the set had before this one. */
  usedBefore: number | null;
  startedAt: number | null;
  /** A return to a set has no time of its own, but came after the start of the revision before. */
  notBefore: number | null;
  /** When its own set was scaled to zero. Infinity while it is not. */
  emptiedAt: number | null;
  /** When the last of the older sets was scaled to zero, and how many pods the Deployment wanted then. */
  olderEmptiedAt: number | null;
  olderSizedFor: number | null;
  /** An older set has since been deleted, or used again, so that time may leave it out. */
  olderDeleted: boolean;
  olderReused: boolean;
}

/** Oldest first. */
export function tracesOf(facts: Facts): Trace[] {
  const uses = facts.sets
    .flatMap((set) => usesOf(set))
    .sort((a, b) => a.number - b.number)
    .filter(({ number }, index, all) => number !== all[index + 1]?.number);

  const traces = new Map<number, Trace>();
  let last: Pick<Trace, 'emptiedAt' | 'set'> | undefined;
  let highestNumber = 0;
  for (const { number, set, usedBefore } of uses) {
    const emptiedAt = number === set.revision ? emptiedAtOf(set) : null;
    const startedAt = usedBefore === null && !isRestored(set, facts) ? set.createdAt : null;
    traces.set(number, {
      number,
      set,
      isRollback: usedBefore !== null && isRollbackTo(traces.get(usedBefore + 1)),
      usedBefore,
      startedAt,
      notBefore: startedAt ?? traces.get(number - 1)?.startedAt ?? null,
      emptiedAt,
      olderEmptiedAt: last?.emptiedAt ?? null,
      olderSizedFor: last?.set.sizedFor ?? null,
      olderDeleted: traces.size < number - 1,
      olderReused: highestNumber > number && highestNumber !== set.revision,
    });
    // Within one second, a scale to zero may have been what came last.
    const [own, latest] = [emptiedAt ?? 0, last?.emptiedAt ?? 0];
    const isLast = own === latest ? last?.set.sizedFor !== 0 : own > latest;
    if (number === set.revision && isLast) last = { emptiedAt, set };
    highestNumber = Math.max(highestNumber, set.revision ?? 0);
  }

  const all = [...traces.values()];
  const [previous, latest] = [all.at(-2), all.at(-1)];
  if (previous && latest?.usedBefore) latest.startedAt = returnedAt(facts, latest, previous);
  return all;
}

/**
 * Whether going back to a set is a rollback, given the revision that had replaced it. If that was a rollback
 * itself, a release that was rolled back is being deployed again.
 */
export function isRollbackTo(replacedBy: Trace | undefined): boolean | null {
  const wasRolledBack = replacedBy?.isRollback ?? null;
  return wasRolledBack === null ? null : !wasRolledBack;
}

function usesOf(set: ReplicaSet): Pick<Trace, 'number' | 'set' | 'usedBefore'>[] {
  if (set.revision === null) return [];
  const numbers = [...set.earlierRevisions, set.revision];
  return numbers.map((number, index) => ({ number, set, usedBefore: numbers[index - 1] ?? null }));
}

export function emptiedAtOf(set: ReplicaSet): number | null {
  const { desired, current, observed, specWrittenAt, statusWrittenAt } = set;
  if (desired > 0) return Infinity;
  // Its status has yet to follow, and is from before it was told to empty.
  if (current > 0 || !observed || specWrittenAt === null) return specWrittenAt;
  // The controller writes no more to an empty set. Of its two times, another writer can only move one on.
  return Math.min(specWrittenAt, statusWrittenAt ?? Infinity);
}

/** An old set that was empty from the first, although pods were wanted, came from a backup and has the copy's times. */
function isRestored(set: ReplicaSet, { newSet }: Facts): boolean {
  return set !== newSet && set.generation === 1 && set.desired === 0 && (set.sizedFor ?? 0) > 0;
}

/** The last write to the Deployment's spec was the return, if it falls between the events on either side of that. */
function returnedAt({ deployment }: Facts, latest: Trace, previous: Trace): number | null {
  const written = deployment.specWrittenAt;
  const after = previous.startedAt ?? finite(previous.olderEmptiedAt) ?? 0;
  const by = Math.min(latest.set.specWrittenAt ?? 0, latest.olderEmptiedAt ?? 0);
  return written !== null && written > after && written <= by ? written : null;
}

export function finite(time: number | null): number | null {
  return Number.isFinite(time) ? time : null;
}
