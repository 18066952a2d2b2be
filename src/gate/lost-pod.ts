// Whether a workload has lost a pod during the soak.
import { isDeepStrictEqual } from 'node:util';
import type { Pod } from '../model/pod.js';
import type { Seen } from './kinds.js';

/** Whether a pod that served has failed between two polls, even if it is back. */
export function lostAPod(before: Seen, now: Seen, disrupted: boolean): boolean {
  const hasFailed = ([was, is]: [Pod, Pod | undefined]): boolean =>
    !!is?.evicted || (!!is?.live && (restartsOf(is) > restartsOf(was) || (!is.ready && !isCutOff(is))));
  return (
    servingPods(before, now).some(hasFailed) || (!(disrupted && now.podList) && countsShowLoss(before, now))
  );
}

/** Whether a pod that served has been drained or deleted, or has lost its node. */
export function wasDisrupted(before: Seen, now: Seen): boolean {
  // A pod whose container stays down can also end by crashing.
  const mayHaveCrashed = ({ containers }: Pod): boolean => containers.some(({ staysDown }) => staysDown);
  return servingPods(before, now).some(([was, is]) => (is?.live ? isCutOff(is) : !mayHaveCrashed(is ?? was)));
}

/** Each with what has become of it. */
function servingPods({ pods, podList }: Seen, { podList: later }: Seen): [Pod, Pod | undefined][] {
  if (!pods || !podList || !later) return [];
  const byUid = new Map(later.map((pod) => [pod.uid, pod]));
  return podList.filter(({ live, ready }) => live && ready).map((pod) => [pod, byUid.get(pod.uid)]);
}

function restartsOf({ containers }: Pod): number {
  return containers.reduce((sum, { restarts }) => sum + restarts, 0);
}

/** The node controller marks the pods of a silent node as not ready, and leaves their containers as they were. */
function isCutOff({ ready, containers, hasReadinessGates }: Pod): boolean {
  return (
    !ready &&
    !hasReadinessGates &&
    containers.length > 0 &&
    containers.every((one) => one.ready || one.runsOnce)
  );
}

function countsShowLoss(before: Seen, now: Seen): boolean {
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
