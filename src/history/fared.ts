// How a revision fared. The suspect and the way back both go by this.
import { setsToRead } from '../status/diagnosis.js';
import { CONTAINER_FAILURES } from '../status/trouble.js';
import type { Status } from '../status/status.js';
import { lostPodsOf, type WithIncidents } from './incidents.js';
import { emptiedAt, type NumberedSet } from './numbered-sets.js';
import { wasCutShort, type Fared, type Revision } from './revision.js';
import { isRecovering } from './since.js';
import { hasRolledOut, isQuiet } from './state.js';
import { shortSince } from './times.js';

interface Judged extends Pick<Revision, 'outcome' | 'watched'> {
  own: NumberedSet;
  next: NumberedSet | undefined;
  /** At the last list, under this number or the set's one before. */
  hadFailed: boolean;
  /** Its set has completed a rollout under an earlier number. */
  completedBefore: boolean;
}

export function howItFared(revision: Judged, now: WithIncidents, was: Status | undefined): Fared {
  const { own, next, outcome, watched, completedBefore } = revision;
  const { number, set } = own;
  const { status, diagnosis } = now;
  if (set.generation === 1 && set.desired === 0 && set.sizedFor === 0) return 'untried';
  const hasItsSet = number === set.revision;
  const isCurrent = hasItsSet && set === status.newSet;
  if (isCurrent ? failsNow(revision, now) : hadFailedWhenReplaced(revision, now, was)) return 'failed';

  const isOld = hasItsSet && !isCurrent;
  // The pods of a drained node are on their way back. That clears no revision that was watched and never seen to finish.
  const isStartingAgain =
    (outcome === 'completed' || !watched) &&
    diagnosis.earlierCause?.reason === 'starting' &&
    set === setsToRead(status)[1];
  if (isOld && set.desired > 0 && set.ready === 0 && !isStartingAgain) return 'down';

  // A rollback that has not finished may itself be the mistake.
  const wasUndone = next?.isRollback && (next.set !== status.newSet || hasRolledOut(now));
  // A template that has never completed may be stuck on its last pod, unless it serves every pod that is wanted.
  const serves = isOld && set.ready >= (completedBefore ? 1 : Math.max(1, status.deployment.desired));
  if (wasUndone || (wasCutShort(revision) && !serves)) return 'rejected';
  return outcome === 'completed' ? 'served' : 'unknown';
}

function failsNow({ hadFailed, outcome, own: { set } }: Judged, now: WithIncidents): boolean {
  const { status, diagnosis, rollout } = now;
  if (isQuiet(now) && !isRecovering(now) && status.deployment.desired > 0) return false;
  if (hadFailed || diagnosis.failing) return true;
  // A set that a quota or a dead controller kept from having pods is not at fault.
  if (rollout) return rollout.stall !== null && set.ready < set.current;
  const lostPods = lostPodsOf(now) === true;
  // One that has served before may take its time to wake from zero.
  if (status.noneReady) return lostPods || outcome !== 'completed';
  return lostPods && CONTAINER_FAILURES.has(diagnosis.cause?.reason);
}

function hadFailedWhenReplaced(revision: Judged, now: WithIncidents, was: Status | undefined): boolean {
  const { number, set, startedAt } = revision.own;
  const { status } = now;
  // It can still recover, for as long as its set wants pods.
  const enough = revision.outcome === 'completed' ? set.desired : Math.max(1, status.deployment.desired);
  if (set !== status.newSet && set.desired > 0 && set.ready >= enough && !isRecovering(now)) return false;
  const short = shortSince(status);
  if (revision.hadFailed || short === null) return revision.hadFailed;
  // The Deployment never had enough pods while this revision was current.
  if (startedAt !== null && short <= startedAt) return true;
  // Pods were short before its set was emptied, and this process did not see how many were left.
  const wasSeen = was !== undefined && (was.newSet?.name !== set.name || shortSince(was) === short);
  const leftAt = number === set.revision ? emptiedAt(set) : null;
  return leftAt !== null && short < leftAt && !wasSeen;
}
