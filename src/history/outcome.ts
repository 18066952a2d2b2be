// Whether a revision's rollout finished. Kubernetes records that for the latest one only, so each rule here names
// something in the cluster that proves it one way or the other. Where no rule holds, it is not known.
import { FINISHED, IN_FLIGHT, setNamedBy, type Facts } from '../status/status.js';
import { floorOf, surgeOf } from '../status/floor.js';
import { emptiedAtOf, finite, tracesOf, type Trace } from './traces.js';
import { conditionOf, type Condition, type ReplicaSet } from '../model/objects.js';
import { isAfter, latest, shortSince } from './times.js';

export interface Case {
  facts: Facts;
  trace: Trace;
  /** The revisions numbered one less and one more, if their sets still exist. */
  previous: Trace | undefined;
  next: Trace | undefined;
  /** The next revision began no later than this. Infinity if there is none, or nothing dates it. */
  replacedBy: number;
  isLatest: boolean;
  /** The list before this one, if the rollout was in flight then. Its sets were read later than its Deployment. */
  before: Facts | null;
}
type Proofs = Record<string, (rollout: Case) => boolean>;

/** How long a busy controller may take to act on what it sees. */
const LAG = 5000;
/** So many pods that any percentage of them is at least one. */
const LARGE = 100;

const NOT_FINISHED: Proofs = {
  'an older set still had pods': ({ trace: { olderEmptiedAt }, replacedBy }) =>
    olderEmptiedAt === Infinity || (olderEmptiedAt ?? 0) > replacedBy,

  'the Deployment was short of pods all along'(rollout) {
    const { facts, trace, before, replacedBy } = rollout;
    const short = shortSince(facts);
    // A shortage from the second in which it was replaced may be the next rollout's.
    if (short === null || short >= (trace.emptiedAt ?? replacedBy)) return false;
    // The Deployment was listed before it was replaced, so it may have filled up since.
    if (trace.number >= (facts.deployment.revision ?? Infinity) || mayHaveBeenWhole(rollout)) return false;
    // A Recreate can finish without a word from the controller, so only its word shows that one had not.
    const wasUnfinished =
      before?.newSet?.name === trace.set.name && IN_FLIGHT.includes(before.progressing?.reason ?? '');
    if (!wasUnfinished) return short <= (trace.startedAt ?? -Infinity);
    return short === shortSince(before) && before.deployment.desired >= facts.deployment.desired;
  },

  'it had no pod and an older set had some, after the template had changed': ({
    trace: { number, set },
    before,
  }) =>
    !!before &&
    before.newSet?.name !== set.name &&
    before.sets.some(({ name, available }) => name === set.name && available === 0) &&
    before.sets.some(
      (other) => (other.revision ?? 0) < number && other.name !== set.name && other.desired > 0,
    ),

  'the set that was returned to kept its pods'(rollout) {
    const { next, trace, before } = rollout;
    if (!next?.usedBefore) return false;
    const { set } = next;
    // A status that has yet to follow the spec may still count pods that were told to go.
    const isUntouched = set.observed && (set.statusWrittenAt ?? Infinity) < (trace.startedAt ?? 0);
    if (set.available > 0 && isUntouched) return true;
    // Each change of size raises a set's generation, so emptying it and filling it again takes two.
    const was = before?.sets.find(({ name, revision }) => name === set.name && revision === next.usedBefore);
    if (was && was.desired > 0 && set.desired > 0 && set.generation - was.generation < 2) return true;
    const shrankOnce = keptItsSize(rollout) && hadTakenOver(next.usedBefore, rollout);
    if (set.desired > 0) return set.generation === 1 || (set.generation === 2 && shrankOnce);
    // A return while no pods are wanted writes to an empty set, which then seems to have been emptied late.
    const outlasted = trace.set.sizedFor !== 0 && (emptiedAtOf(set) ?? 0) > (trace.emptiedAt ?? Infinity);
    return outlasted && (set.generation === 2 || (set.generation === 3 && shrankOnce));
  },

  'its set never grew to full size'(rollout) {
    const { facts, trace } = rollout;
    const { strategy } = facts.deployment;
    const { number, set, usedBefore, startedAt } = trace;
    const size = set.sizedFor ?? 0;
    if (strategy.type === 'Recreate' || number === 1 || usedBefore !== null || startedAt === null)
      return false;
    if (number !== set.revision || set.desired > 0 || !keptItsSize(rollout)) return false;
    // A set that finds every older one empty is created at full size.
    if (!trace.olderReused && (trace.olderEmptiedAt ?? Infinity) < startedAt) return false;
    // It was created with no more pods than the surge, and one step takes away only so many.
    const surge = surgeOf(strategy, size);
    const step = surge + size - (floorOf(strategy, size) ?? 0);
    return surge < size && set.generation < (step < size ? 4 : 3);
  },
};

const DID_FINISH: Proofs = {
  'the last old pod went, and no pod may be missing': wasClearedAtFullSize,

  'its set is whole, and was so alone before the next release'(rollout) {
    const { facts, trace, isLatest } = rollout;
    const { set, number, olderEmptiedAt, olderReused } = trace;
    const size = isLatest ? facts.deployment.desired : (set.sizedFor ?? 0);
    const aloneSince = number === 1 ? 0 : olderReused ? Infinity : (olderEmptiedAt ?? Infinity);
    const isCurrent = isLatest && set === facts.newSet && !facts.pending;
    const wholeSince = latest([aloneSince, set.specWrittenAt, set.statusWrittenAt]) ?? Infinity;
    const inTime = isCurrent || wholeSince < askedToGoBy(rollout);
    return inTime && number === set.revision && size > 0 && set.desired === size && set.available >= size;
  },

  'the controller announced it while pods were wanted'(rollout) {
    const said = announcementOf(rollout);
    return said !== null && wantedPodsAt(said.updatedAt ?? -Infinity, rollout);
  },

  'a first revision became Available, and no pod may be missing'(rollout) {
    const {
      facts: { deployment },
      trace,
      next,
    } = rollout;
    const available = conditionOf(deployment, 'Available');
    // A set that was returned to and resized no longer shows whether any pods were wanted then.
    const size = trace.set.revision === 1 || trace.set.generation === 1 ? (trace.set.sizedFor ?? 0) : 0;
    // If it may have been scaled down since, it may have been large enough to do without a pod.
    const sizeThen = keptItsSize(rollout) ? size : LARGE;
    if (trace.number !== 1 || size === 0 || floorOf(deployment.strategy, sizeThen) !== sizeThen) return false;
    return available?.status === 'True' && !!next && (available.changedAt ?? Infinity) < askedToGoBy(rollout);
  },
};

/** Null if nothing proves it either way. The latest revision may finish yet, so it is never false. */
export function didFinish(rollout: Case): boolean | null {
  const holds = (proofs: Proofs): boolean => Object.values(proofs).some((proof) => proof(rollout));
  // The sets are listed later, and may show a return that the Deployment knows nothing of.
  if (rollout.isLatest && rollout.trace.number > (rollout.facts.deployment.revision ?? Infinity)) return null;
  if (rollout.isLatest) return rollout.trace.olderEmptiedAt !== Infinity && holds(DID_FINISH) ? true : null;
  // Both can hold while a busy controller has yet to record what its sets show.
  const finished = holds(DID_FINISH);
  return finished === holds(NOT_FINISHED) ? null : finished;
}

/** For a rollout that did finish. */
export function finishedAt(rollout: Case): number | null {
  const { facts, trace, before, isLatest } = rollout;
  const { set, startedAt, olderEmptiedAt, olderSizedFor } = trace;
  if (wasClearedAtFullSize(rollout)) return olderEmptiedAt;
  // The controller announced it when it was scaled to zero, which was not its end.
  if (olderSizedFor === 0) return null;
  const { updatedAt: time = null, changedAt } = announcementOf(rollout) ?? {};
  const clearedAt = finite(olderEmptiedAt) ?? 0;
  if (set.statusWrittenAt === null) return time;
  if (time === null) return before && isLatest ? Math.max(set.statusWrittenAt, clearedAt) : null;

  // A resume repeats the announcement at a time when no set was written, and changes the condition's status too.
  const lastWrite = Math.max(set.statusWrittenAt, set.specWrittenAt ?? 0, clearedAt);
  if (time > lastWrite + (time === changedAt ? 0 : LAG)) return null;
  if (!isAfter(lastWrite, time)) return time;
  // The set has been written since, so only a time close to the rollout itself can be believed.
  const deadline = (facts.deployment.deadlineSeconds ?? 0) * 1000;
  return time <= Math.max(clearedAt, startedAt ?? 0) + deadline ? time : null;
}

/** A scale-down can take the last old pod too. After a return, that may leave only pods that never worked. */
function wasClearedAtFullSize(rollout: Case): boolean {
  const { facts, trace } = rollout;
  const available = conditionOf(facts.deployment, 'Available');
  const mayHaveBeenShort =
    available?.status === 'False' || isAfter(available?.changedAt, trace.olderEmptiedAt);
  return lostItsLastOldPod(rollout) && !(trace.usedBefore !== null && mayHaveBeenShort);
}

/** Mirrors `reconcileOldReplicaSets`: the last old pod goes only once the new ones alone hold the floor. */
function lostItsLastOldPod({ facts, trace, previous, next, isLatest }: Case): boolean {
  const { startedAt, notBefore, olderEmptiedAt: at, olderSizedFor: size, olderDeleted, olderReused } = trace;
  if (at === null || !size || floorOf(facts.deployment.strategy, size) !== size || olderReused) return false;
  if (at < (notBefore ?? Infinity) || at >= (isLatest ? Infinity : (next?.startedAt ?? 0))) return false;
  // A set with no available pod is emptied at once, which says nothing of a deleted one that still served.
  // Nor does a set that was returned to, which is emptied before the newer one that it replaced.
  if (!olderDeleted || (at > (startedAt ?? Infinity) + LAG && previous?.isRollback !== null)) return true;
  // Sets are deleted only once they are empty. But a scale to zero empties them too, so it must have kept its size.
  return isLatest && trace.set.desired > 0 && (trace.set.specWrittenAt ?? Infinity) <= at;
}

/** A set can be whole, and lose pods before the controller says so. A rollback then wipes out the traces of that. */
function mayHaveBeenWhole(rollout: Case): boolean {
  const { trace, before } = rollout;
  const asLatest = { ...rollout, isLatest: true };
  if (lostItsLastOldPod(asLatest)) return true;
  const then = before && tracesOf(before).at(-1);
  return (
    !!then && (then.number > trace.number || lostItsLastOldPod({ ...asLatest, facts: before, trace: then }))
  );
}

/** A busy controller makes the next set some time after the template has changed, and the old set may fill up meanwhile. */
function askedToGoBy({ facts: { deployment }, next, isLatest }: Case): number {
  const { specWrittenAt } = deployment;
  return isLatest ? (specWrittenAt ?? 0) : Math.min(next?.startedAt ?? 0, specWrittenAt ?? Infinity);
}

function announcementOf({ facts: { deployment }, trace }: Case): Condition | null {
  const { set, number, usedBefore, olderEmptiedAt } = trace;
  const condition = conditionOf(deployment, 'Progressing');
  const isAboutIt = number === set.revision && setNamedBy(condition) === set.name;
  // A Recreate that is undone twice leaves standing what was said of the set's earlier use.
  const isStale = usedBefore !== null && isAfter(finite(olderEmptiedAt), condition?.updatedAt);
  return condition?.reason === FINISHED && isAboutIt && !isStale ? condition : null;
}

/** The controller also announces a rollout to no pods, and lets that stand when pods are wanted again. */
function wantedPodsAt(time: number, rollout: Case): boolean {
  const { facts, trace, before } = rollout;
  const { deployment, floor } = facts;
  const { set } = trace;
  const onlyEmptied = set.generation === 2 && !!set.sizedFor && trace.usedBefore === null;
  // A set that is returned to at zero may have yet to shrink, and what was said is then of its earlier use.
  const isWanted = trace.usedBefore === null || deployment.desired > 0;
  const neverResized = set.desired > 0 ? set.generation === 1 && isWanted : onlyEmptied;
  const notResizedSince = set.desired > 0 && (set.specWrittenAt ?? Infinity) < time;
  const available = conditionOf(deployment, 'Available');
  const neverWoken = !!floor && available?.status === 'True' && (available.changedAt ?? Infinity) < time;
  const saidSinceSeen =
    deployment.desired > 0 &&
    before?.deployment.generation === deployment.generation &&
    announcementOf({ ...rollout, facts: before }) === null;
  return neverResized || notResizedSince || (neverWoken && !facts.pending) || saidSinceSeen;
}

/** It had pods when this rollout began. A set can also be created with none, and get its first at the return. */
function hadTakenOver(revision: number, { facts, trace }: Case): boolean {
  const older = facts.sets.filter((set) => (set.revision ?? 0) < revision);
  const wasEmpty = (set: ReplicaSet): boolean => (emptiedAtOf(set) ?? Infinity) < (trace.startedAt ?? 0);
  // Without a surge every set is created empty, and a busy controller may never have filled it.
  const { strategy } = facts.deployment;
  const couldSurge = strategy.type === 'Recreate' || surgeOf(strategy, LARGE) > 0;
  return revision === 1 || (couldSurge && older.length > 0 && older.every(wasEmpty));
}

/** Counting a set's generations proves nothing if the Deployment was scaled meanwhile. */
function keptItsSize({ facts, trace }: Case): boolean {
  const { set, startedAt, olderEmptiedAt, olderSizedFor } = trace;
  if (!set.sizedFor) return false;
  if ((olderEmptiedAt ?? Infinity) < (startedAt ?? 0)) return olderSizedFor === set.sizedFor;
  // Scaling raises the Deployment's generation, and makes no revision. One between the two lists shows only on the sets.
  const { generation, desired } = facts.deployment;
  return generation <= (facts.revision ?? 0) && set.sizedFor === desired;
}
