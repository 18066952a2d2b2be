import type { Status } from '../status/status.js';

/** Whether any pod that is still wanted stopped being available between two lists, even if it is back. */
export function lostAPodBetween(before: Status, status: Status): boolean {
  const [was, is] = [before.deployment, status.deployment];
  const held = Math.min(before.counts?.available ?? 0, was.desired, is.desired);
  if ((status.counts?.available ?? 0) < held) return true;
  // A set's status is written only when its counts change. If it is whole both times, they changed and changed back.
  const [then, now] = [wholeSince(before), wholeSince(status)];
  return before.settled && was.generation === is.generation && then !== null && now !== null && now > then;
}

function wholeSince({ deployment: { desired, terminating }, newSet }: Status): number | null {
  return newSet?.available === desired && newSet.current === desired && !terminating
    ? newSet.statusWrittenAt
    : null;
}
