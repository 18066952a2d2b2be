// A pod that is refused, is evicted or has crashed for good stays in the list as Failed, and its set makes another at
// once. The pod that lives is then always one that has only just started, and the Failed ones say why.
import type { Pod } from '../model/pod.js';
import { clip } from '../text/printable.js';
import { LONG_RUN } from './crashes.js';
import { troubleOfPod, type Look } from './pod-trouble.js';
import { trouble, type PodTrouble } from './trouble.js';

const IN_A_ROW = 3;
/** A pod that lasts longer fills its storage at the pace of ordinary work. */
const LONGEST_LIFE = 3_600_000;
const SHORTEST_LIFE = 60_000;

export type TroubledPod = PodTrouble & { pod: Pod };

/** It is over once a later pod has been admitted. */
export function rejections(pods: readonly Pod[], now: number): TroubledPod[] {
  const isAdmitted = (pod: Pod): boolean => pod.live && pod.containers.length > 0;
  const lately = pods.filter((pod) => pod.rejectedFor !== null && now - (pod.newestTime ?? 0) < LONG_RUN);
  const newest = (some: Pod[]): number => some.reduce((time, pod) => Math.max(time, pod.startedAt ?? 0), 0);
  if (lately.length < IN_A_ROW || newest(pods.filter(isAdmitted)) > newest(lately)) return [];
  const quote = clip([...new Set(lately.map(({ rejectedFor }) => rejectedFor))].sort().join(', '), 120);
  return lately.map((pod) => ({
    pod,
    quote,
    ...trouble('rejected', 'kubelet_reason', pod.createdAt ?? now),
  }));
}

/** An end counts for four times as long as its pod lived: three in a row, and a next pod that lasts twice as long. */
export function earlyEnds(pods: readonly Pod[], look: Look): TroubledPod[] {
  const { now } = look;
  const ended = pods.filter(
    (pod) => pod.evicted ?? (!pod.live && pod.containers.some((one) => one.staysDown)),
  );
  const notBefore = ended.reduce((first, pod) => Math.min(first, pod.newestTime ?? now), now);
  const lately = ended.flatMap((pod) => {
    const at = pod.newestTime ?? now;
    const life = Math.max(SHORTEST_LIFE, at - (pod.createdAt ?? at));
    if (life >= (pod.evicted ? LONGEST_LIFE : LONG_RUN) || now - at >= (IN_A_ROW + 1) * life) return [];
    const found = pod.evicted
      ? { ...trouble('evicted', 'over_storage_limit', at), quote: pod.evicted.limit }
      : troubleOfPod(pod, look);
    return found && (pod.evicted ?? found.staysDown) ? { pod, ...found, since: at, notBefore } : [];
  });
  const third = lately.sort((a, b) => a.since - b.since)[IN_A_ROW - 1];
  return lately.map((one) => ({ ...one, failingSince: third ? Math.max(third.since, one.since) : null }));
}
