// A kubelet writes a Pod's times by its node's clock, which may be minutes off. They become the API server's here.
import type { EndedRun, Pod } from '../../model/pod.js';

/** Times are to the second, and the scheduler has a clock of its own. */
const TOLERANCE = 2000;
/** A kubelet takes a pod on at once, so a longer wait is a clock that is ahead. */
const LONGEST_HANDOVER = 60_000;

/** `placedAt` is when the pod got its node, and `writtenAt` when it was last written, both by the control plane. */
export function onServerClock(pod: Pod, placedAt: number | null, writtenAt: number | null): Pod {
  const error = clockError(pod, placedAt, writtenAt);
  const fix = (time: number | null): number | null => time && time - error;
  const fixRun = (run: EndedRun | null): EndedRun | null =>
    run && { ...run, startedAt: fix(run.startedAt), finishedAt: fix(run.finishedAt) };
  return {
    ...pod,
    startedAt: fix(pod.startedAt),
    preparedAt: fix(pod.preparedAt),
    initializedAt: fix(pod.initializedAt),
    containersUnreadySince: fix(pod.containersUnreadySince),
    unreadySince: fix(pod.unreadySince),
    newestTime: Math.max(fix(pod.newestTime) ?? 0, placedAt ?? 0, writtenAt ?? 0) || null,
    containers: pod.containers.map((one) => ({
      ...one,
      running: one.running && { startedAt: fix(one.running.startedAt) },
      ended: fixRun(one.ended),
      previous: fixRun(one.previous),
    })),
  };
}

/** No pod starts before it has a node, and nothing in it happens after it was written. */
function clockError(
  { startedAt, newestTime }: Pod,
  placedAt: number | null,
  writtenAt: number | null,
): number {
  if (startedAt === null || placedAt === null) return 0;
  const handover = startedAt - placedAt;
  if (handover < -TOLERANCE) return handover;
  if (writtenAt === null) return handover > LONGEST_HANDOVER ? handover : 0;
  const lead = (newestTime ?? 0) - writtenAt;
  return lead > TOLERANCE ? Math.min(lead, Math.max(0, handover)) : 0;
}
