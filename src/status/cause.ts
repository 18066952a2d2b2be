// Why the pods of one template do not serve. One look at them is usually enough.
import type { Pod } from '../model/pod.js';
import { clip } from '../text/printable.js';
import { LONG_RUN } from './crashes.js';
import {
  crashKey,
  trouble,
  troubleOfPod,
  worstOf,
  type Crashes,
  type Look,
  type PodTrouble,
} from './pod-trouble.js';

const REJECTIONS = 3;

/** The trouble of the pod that has the worst. */
export interface Cause extends PodTrouble {
  /** How many pods have this reason. */
  pods: number;
  /** The node that every troubled pod is on, if there is one, and where the same template serves. */
  node: { name: string; servesHere: boolean; servesElsewhere: boolean } | null;
}

export interface PodFindings {
  cause: Cause | null;
  failing: boolean;
  /** The earliest time at which the Pods still show that it was failing. */
  failingSince: number | null;
  crashes: Crashes;
}

type TroubledPod = PodTrouble & { pod: Pod };

/** `earlier` is the `crashes` of a look shortly before. */
export function diagnose(pods: readonly Pod[], now: number, earlier: Crashes = {}): PodFindings {
  const look: Look = { now, earlier, crashes: {} };
  const live = pods.filter((pod) => pod.live);
  const troubled = live.flatMap((pod) => {
    const found = troubleOfPod(pod, look);
    return found ? { pod, ...found } : [];
  });
  const times = troubled.flatMap(({ failingSince }) => failingSince ?? []);
  const failing = times.length > 0 && times.length === live.length;
  const { crashes } = look;
  const serving = live.filter(
    (pod) => pod.ready && !pod.containers.some((one) => crashKey(pod, one) in crashes),
  );
  return {
    cause: causeOf([...troubled, ...rejections(pods, now)], serving),
    failing,
    failingSince: failing ? times.reduce((a, b) => Math.max(a, b)) : null,
    crashes,
  };
}

function causeOf(troubled: TroubledPod[], serving: Pod[]): Cause | null {
  const worst = worstOf(troubled);
  if (!worst) return null;
  const { pod, ...found } = worst;
  // A pod that has only just been created says nothing of its node.
  const telling = troubled.filter(({ reason }) => reason !== 'starting' || found.reason === 'starting');
  const name = telling.every((other) => other.pod.node === pod.node) ? pod.node : null;
  const servesHere = serving.some(({ node }) => node === name);
  const servesElsewhere = serving.some(({ node }) => node !== null && node !== name);
  return {
    ...found,
    pods: troubled.filter(({ reason }) => reason === found.reason).length,
    node: name ? { name, servesHere, servesElsewhere } : null,
  };
}

/** A refused pod stays as Failed, and its set makes another at once. It is over once a later pod has been admitted. */
function rejections(pods: readonly Pod[], now: number): TroubledPod[] {
  const isAdmitted = (pod: Pod): boolean => pod.live && pod.containers.length > 0;
  const lately = pods.filter((pod) => pod.rejectedFor !== null && now - (pod.newestTime ?? 0) < LONG_RUN);
  const newest = (some: Pod[]): number => some.reduce((time, pod) => Math.max(time, pod.startedAt ?? 0), 0);
  if (lately.length < REJECTIONS || newest(pods.filter(isAdmitted)) > newest(lately)) return [];
  const quote = clip([...new Set(lately.map(({ rejectedFor }) => rejectedFor))].sort().join(', '), 120);
  return lately.map((pod) => ({ pod, quote, ...trouble('rejected', 'kubelet_reason') }));
}
