// Why the pods of one template do not serve. One look at them is usually enough.
import type { Pod } from '../model/pod.js';
import { crashKey, troubleOfPod, type Crashes, type Look } from './pod-trouble.js';
import { worstOf, type PodTrouble } from './trouble.js';
import { earlyEnds, rejections, type TroubledPod } from './stopped-pods.js';

/** Pods that were made together start within this of each other. */
const TOGETHER = 2000;

/** The trouble of the pod that has the worst. */
export interface Cause extends PodTrouble {
  /** How many pods have this reason, and on how many nodes. */
  pods: number;
  nodes: number;
  /** One that shows it: the first by name, so that it stays the same from look to look. */
  pod: Pick<Pod, 'name' | 'uid' | 'volumes'>;
  /** The node that every troubled pod is on, if there is one. */
  node: string | null;
  /** Pods of the same template work on other nodes only. With `later`, one of them started no earlier. */
  worksElsewhere: 'earlier' | 'later' | null;
  /** When the first of them started, if an older pod of the same template still serves. */
  joinedAt: number | null;
  /** Whether the pods that serve the same image name run the same build of it. */
  build: 'same' | 'other' | null;
}

export interface PodFindings {
  cause: Cause | null;
  failing: boolean;
  /** The earliest time at which the Pods still show that it was failing. */
  failingSince: number | null;
  /** If no pod is ready: when the last one ceased to be, or was made. */
  unreadySince: number | null;
  crashes: Crashes;
}

/** `earlier` is the `crashes` of a look shortly before. `others` are pods of an earlier revision. */
export function diagnose(
  pods: readonly Pod[],
  now: number,
  earlier: Crashes = {},
  others: readonly Pod[] = [],
): PodFindings {
  const look: Look = { now, earlier, crashes: {} };
  const live = pods.filter((pod) => pod.live);
  const troubled = live.flatMap((pod) => {
    const found = troubleOfPod(pod, look);
    return found ? { pod, ...found } : [];
  });
  const { crashes } = look;
  const serves = (pod: Pod): boolean =>
    pod.live && pod.ready && !pod.containers.some((one) => crashKey(pod, one) in crashes);
  const replaced = earlyEnds(pods, look);
  const all = [...troubled, ...replaced, ...rejections(pods, now)];
  const cause = causeOf(all, live.filter(serves), others.filter(serves));

  const failed = troubled.filter(({ failingSince }) => failingSince !== null);
  const looping = failed.filter(({ restarts, staysDown }) => restarts > 0 || staysDown);
  const half = Math.max(2, live.length / 2);
  const times = [
    failed.length === live.length ? nthTime(failed, live.length) : null,
    cause && isNodesFault(cause) ? null : nthTime(looping, half),
    nthTime(replaced, half),
  ].filter((time) => time !== null);
  const unready = live.map((pod) => (pod.ready ? Infinity : (pod.unreadySince ?? pod.createdAt ?? Infinity)));
  const unreadySince = unready.reduce((a, b) => Math.max(a, b), 0);
  return {
    cause,
    failing: times.length > 0,
    failingSince: times.length > 0 ? Math.min(...times) : null,
    unreadySince: unreadySince > 0 && unreadySince < Infinity ? unreadySince : null,
    crashes,
  };
}

/** By when so many pods had failed. */
function nthTime(troubled: TroubledPod[], count: number): number | null {
  const times = troubled.flatMap(({ failingSince }) => failingSince ?? []).sort((a, b) => a - b);
  return times[Math.ceil(count) - 1] ?? null;
}

function causeOf(troubled: TroubledPod[], serving: Pod[], servingEarlier: Pod[]): Cause | null {
  const worst = worstOf(troubled);
  if (!worst) return null;
  const alike = troubled.filter(({ reason }) => reason === worst.reason);
  const { pod, ...found } = alike
    .filter(({ symptom, container }) => symptom === worst.symptom && container === worst.container)
    .reduce((a, b) => (a.pod.name < b.pod.name ? a : b));
  // A pod that has only just been created says nothing of its node.
  const telling = troubled.filter(({ reason }) => reason !== 'starting' || worst.reason === 'starting');
  const nodes = new Set(telling.map((one) => one.pod.node));
  const node = nodes.size === 1 ? pod.node : null;
  const first = (time: (one: TroubledPod) => number): number =>
    alike.reduce((earliest, one) => Math.min(earliest, time(one)), Infinity);
  // A container that restarts reads its configuration anew, so an older pod that works clears nothing.
  const startedAt = first((one) => (one.restarts > 0 ? one.notBefore : (one.pod.startedAt ?? Infinity)));
  const joinedAt = first((one) => one.pod.startedAt ?? 0);
  const elsewhere = node === null || serving.some((one) => one.node === node) ? [] : serving;
  const isLater = elsewhere.some((one) => (one.startedAt ?? 0) >= startedAt - TOGETHER);
  return {
    ...found,
    restarts: worst.restarts,
    failingSince: worst.failingSince,
    since: first((one) => one.since),
    notBefore: first((one) => one.notBefore),
    pods: alike.length,
    nodes: new Set(alike.flatMap((one) => one.pod.node ?? [])).size,
    pod: { name: pod.name, uid: pod.uid, volumes: pod.volumes },
    node,
    worksElsewhere: isLater ? 'later' : elsewhere.length > 0 ? 'earlier' : null,
    joinedAt: serving.some((one) => (one.startedAt ?? Infinity) < joinedAt) ? joinedAt : null,
    build: buildOf(pod, found.container, [...serving, ...servingEarlier]),
  };
}

/** The digest is all that tells two builds of one tag apart. */
function buildOf(pod: Pod, container: string | null, serving: Pod[]): Cause['build'] {
  const own = pod.containers.find(({ name }) => name === container);
  const digests = serving
    .flatMap((other) => other.containers)
    .flatMap(({ image, digest }) => (image === own?.image && digest) || []);
  if (!own?.digest || digests.length === 0) return null;
  return digests.includes(own.digest) ? 'same' : 'other';
}

/** Either the Pod says so, or a later pod works elsewhere although it needs the same of everything but its node. */
export function isNodesFault(cause: Cause): boolean {
  const { node, reason, symptom, missing, worksElsewhere, build, staysDown } = cause;
  if (node === null || missing || build === 'other') return false;
  if (symptom === 'disk_full' || symptom === 'node_not_ready') return true;
  // An image may be cached on the other nodes, and whether a pod outgrows its limits depends on its load.
  // A pod that replaces one that has crashed for good may just not have crashed yet.
  const mayBeLuck =
    ['image_pull', 'out_of_memory', 'evicted'].includes(reason) && symptom !== 'wrong_platform';
  if (reason === 'rejected') return worksElsewhere !== null;
  return !mayBeLuck && !staysDown && symptom !== 'attached_elsewhere' && worksElsewhere === 'later';
}
