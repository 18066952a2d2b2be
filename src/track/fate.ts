// How a revision fared. The history, the suspect and the way back all go by this.
import { isFailure } from '../words/failure.js';
import { finite, type Trace } from '../history/traces.js';
import type { Case } from '../history/outcome.js';
import { shortSince } from '../history/times.js';
import { setsToRead } from '../status/diagnosis.js';
import type { Outcome, Present, Revision } from '../history/revisions.js';

export type Fate = 'served' | 'failed' | 'rejected' | 'never tried' | 'unknown';

export function fateOf(
  { outcome, broken, watched }: Pick<Revision, 'outcome' | 'broken' | 'watched'>,
  completedBefore: boolean,
  { trace: { number, set }, next }: Case,
  now: Present,
): Fate {
  if (set.generation === 1 && set.desired === 0 && set.sizedFor === 0) return 'never tried';
  const isOld = set !== now.newSet && number === set.revision;
  const lostItsPods = isOld && set.desired > 0 && set.ready === 0;
  // Those of a drained node are on their way back. That clears no revision that was watched and never seen to finish.
  const isReplacing =
    (outcome === 'completed' || !watched) &&
    now.earlierCause?.reason === 'starting' &&
    set === setsToRead(now)[1];
  if (broken || (lostItsPods && !isReplacing)) return 'failed';
  // A rollback that has not finished may itself be the mistake.
  const undone = next?.isRollback && (next.set !== now.newSet || now.finished);
  // A template that has never completed may be stuck on its last pod, unless it serves every pod that is wanted.
  const serves = isOld && set.ready >= (completedBefore ? 1 : Math.max(1, now.deployment.desired));
  const abandoned = (outcome === 'superseded' || outcome === 'rolled_back') && !serves;
  if (undone || abandoned) return 'rejected';
  return outcome === 'completed' ? 'served' : 'unknown';
}

/** Gives a revision's `broken`, from what it was at the last list. */
export function isBroken(
  { broken, outcome }: Pick<Revision, 'outcome' | 'broken'>,
  trace: Trace,
  before: Present | null,
  now: Present,
): boolean {
  if (trace.set === now.newSet && trace.number === trace.set.revision)
    return isBrokenNow(broken, outcome, now);
  return (broken || wasLeftShort(trace, before, now)) && !hasRecovered(trace, outcome, now);
}

function isBrokenNow(earlier: boolean, outcome: Outcome | null, now: Present): boolean {
  const { newSet, deployment } = now;
  if (now.quiet && !now.recovering && deployment.desired > 0) return false;
  // A set that a quota or a dead controller kept from having pods is not at fault.
  const stuck = now.stall !== null && newSet !== null && newSet.ready < newSet.current;
  // One that has served before may take its time to wake from zero.
  const dead = !now.rolling && now.servesNothing && (now.lostPods === true || outcome !== 'completed');
  const crippled = !now.rolling && now.servesTooFew && now.lostPods === true && isFailure(now.cause);
  return earlier || now.failing || stuck || dead || crippled;
}

/** A revision that has been replaced can recover too, for as long as its set wants pods. */
function hasRecovered({ set }: Trace, outcome: Outcome | null, now: Present): boolean {
  const enough = outcome === 'completed' ? set.desired : Math.max(1, now.deployment.desired);
  return set !== now.newSet && set.desired > 0 && set.ready >= enough && !now.recovering;
}

/** Pods were short before its set was emptied, and this process did not see how many were left. */
function wasLeftShort({ set, emptiedAt }: Trace, before: Present | null, now: Present): boolean {
  const short = shortSince(now);
  const seen = before !== null && (before.newSet?.name !== set.name || shortSince(before) === short);
  return short !== null && !seen && short < (finite(emptiedAt) ?? 0);
}
