// What gives a rollout a fresh deadline: a gain by its new set, or a new template.
import type { ReplicaSet } from '../model/objects.js';
import type { Status } from '../status/status.js';
import { dateOf, type TwoLists } from './times.js';

interface Count {
  toBeat: number;
  /** The highest count so far, and the lowest that it has fallen to since. */
  high: number;
  low: number;
}

/** The best that the new set has done. */
export interface Best {
  hadPod: boolean;
  ready: Count;
  available: Count;
}

/** A set that was under way before this process saw it may be recovering from a higher count. */
export function bestOf(set: ReplicaSet | null, mayHaveBeenHigher = false): Best {
  const count = (pods = 0): Count => ({
    toBeat: pods,
    high: pods + Number(mayHaveBeenHigher),
    low: Infinity,
  });
  return { hadPod: (set?.current ?? 0) > 0, ready: count(set?.ready), available: count(set?.available) };
}

export function hasGained({ hadPod, ready, available }: Best, set: ReplicaSet): boolean {
  return (!hadPod && set.current > 0) || set.ready > ready.toBeat || set.available > available.toBeat;
}

export function updateBest({ hadPod, ready, available }: Best, set: ReplicaSet): Best {
  return {
    hadPod: hadPod || set.current > 0,
    ready: updateCount(ready, set.ready),
    available: updateCount(available, set.available),
  };
}

/**
 * After a setback, each pod regained is progress. One lost pod is no setback, and neither is falling to the
 * same depth again, so pods that flap cannot keep a rollout alive.
 */
function updateCount({ toBeat, high, low }: Count, pods: number): Count {
  if (pods > high) return { toBeat: pods, high: pods, low: Infinity };
  if (pods < high - 1 && pods < low) return { toBeat: pods, high, low: pods };
  return { toBeat: Math.max(toBeat, pods), high, low };
}

/** Templates that followed each other, none of which has had a pod available. */
export interface Attempts {
  count: number;
  since: number;
  firstRevision: number;
}

/** A person's one fix gets a fresh deadline. A job that keeps touching the template must not get one each time. */
export function shareOneDeadline(attempts: Attempts | null): attempts is Attempts {
  return attempts !== null && attempts.count >= 3;
}

/** With the current template added. `unserved` are the sets that count besides those that were seen. */
export function addAttempt(
  earlier: Attempts | null,
  lists: TwoLists,
  setAt: number,
  unserved: ReplicaSet[],
): Attempts {
  const { status } = lists;
  const { newSet, sets } = status;
  // Going back to a release from before the attempts ends them, and so does a pod of any revision since the first.
  const born = newSet?.earlierRevisions[0] ?? newSet?.revision ?? Infinity;
  const hasServed = sets.some(
    ({ revision, available }) => available > 0 && (revision ?? 0) >= (earlier?.firstRevision ?? Infinity),
  );
  if (earlier && born >= earlier.firstRevision && !hasServed)
    return { ...earlier, count: Math.max(earlier.count + 1, unserved.length) };
  const first = unserved.at(-1);
  if (!first) return { count: 1, since: setAt, firstRevision: nextRevision(status) };
  const since = dateOf(lists, first.createdAt);
  return { count: unserved.length, since, firstRevision: first.revision ?? 0 };
}

function nextRevision({ sets, newSet }: Status): number {
  return (sets.find((set) => set !== newSet)?.revision ?? 0) + 1;
}
