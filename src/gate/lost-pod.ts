import { isDeepStrictEqual } from 'node:util';
import type { Seen } from './kinds.js';

/** Whether any pod that is still wanted stopped being available between two polls, even if it is back. */
export function lostAPod(before: Seen, now: Seen): boolean {
  const [was, is] = [before.pods, now.pods];
  if (!was || !is) return false;
  if (is.serving < Math.min(was.serving, was.desired, is.desired)) return true;
  // A status is written only when it changes. If it is whole both times, it changed and changed back.
  const isSame =
    before.allServe &&
    before.object.generation === now.object.generation &&
    isDeepStrictEqual(before.workload?.status, now.workload?.status);
  return isSame && (wholeSince(now) ?? 0) > (wholeSince(before) ?? Infinity);
}

function wholeSince({ row, workload }: Seen): number | null {
  if (!row) return workload?.statusWrittenAt ?? null;
  const { deployment, newSet } = row.status;
  const isWhole = newSet?.available === deployment.desired && newSet.current === deployment.desired;
  return isWhole && !deployment.terminating ? newSet.statusWrittenAt : null;
}
