// Whether a Deployment that is short of pods has lost some, or only waits for new ones.
import { isLive } from '../model/objects.js';
import { FINISHED, type Status } from '../status/status.js';
import { isAfter, latest, SET_LAG, shortSince, type TwoLists } from './times.js';

/**
 * True if pods that served were lost, and false if they have yet to start, as in a first rollout, a scale-up or a
 * Recreate. Null if it is not short of pods, or the cluster cannot say.
 */
export function followLostPods(earlier: boolean | null, lists: TwoLists, rolling: boolean): boolean | null {
  const { status, was } = lists;
  if (!isShort(status)) return null;
  const goesOn = !!was && isShort(was) && !recoveredBetween(lists);
  if (goesOn && earlier === true) return true;
  // With no floor, a rollout takes every pod away by design.
  if (rolling && !status.floor && !status.deployment.paused) return false;
  if (!was?.counts) return timesShowLostPods(status);
  if ((status.counts?.available ?? 0) < was.counts.available) return true;
  return goesOn ? earlier : (timesShowLostPods(status) ?? false);
}

function isShort({ noneReady, tooFewReady }: Status): boolean {
  return noneReady || tooFewReady;
}

/** It had enough pods for a while between two lists at which it had too few. */
export function recoveredBetween({ status, was }: TwoLists): boolean {
  const [then, now] = [was ? shortSince(was) : null, shortSince(status)];
  return then !== null && now !== null && then !== now;
}

/** The counts of a scale-up and of a loss are the same, but only a scale-up comes with a write to a set's spec. */
function timesShowLostPods(status: Status): boolean | null {
  const { deployment, newSet, sets, progressing, pending } = status;
  if (pending) return null;
  const announced = progressing?.reason === FINISHED;
  if (announced && newSet?.generation === 1 && newSet.desired > 0) return true;
  const short = shortSince(status);
  const resizedAt = latest(sets.filter(isLive).map((set) => set.specWrittenAt));
  if (short === null) return null;
  if (deployment.createdAt !== null && !announced && !isAfter(short, deployment.createdAt)) return false;
  // A busy controller writes its first conditions late, so a first rollout may never have had a pod to lose.
  const isNew = status.inFlight || (!announced && short - (deployment.createdAt ?? 0) <= SET_LAG);
  if (status.revision === 1 && isNew) return null;
  if (resizedAt === null || isAfter(resizedAt, short)) return null;
  return isAfter(short, resizedAt);
}
