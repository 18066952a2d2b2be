// Why one pod does not serve, and whether that has lasted.
import type { Pod, PodContainer, Volume } from '../model/pod.js';
import { isCrashing, loopingSince, loopsAtMostSince, restartDueAt, type CrashesSeen } from './crashes.js';
import { missingIn, phraseIn, schedulerVerdict } from './messages.js';
import { trouble, worstOf, type CauseReason, type PodTrouble, type Symptom } from './trouble.js';

/** By `crashKey`. */
export type Crashes = Readonly<Record<string, CrashesSeen>>;
export const crashKey = (pod: Pod, { name }: PodContainer): string => `${pod.uid} ${name}`;

/** One look at some pods. It adds each container that is crashing to `crashes`. */
export interface Look {
  now: number;
  earlier: Crashes;
  crashes: Record<string, CrashesSeen>;
}

/** Time for a registry to recover, or for a Secret that was applied with the release to appear. */
export const GRACE = 90_000;
/** The kubelet reports that a pod is set up only after its first try at the containers. */
const GRACE_ONCE_PREPARED = 30_000;

const WAITING_REASONS = new Map<string, CauseReason>([
  ['ErrImagePull', 'image_pull'],
  ['ImagePullBackOff', 'image_pull'],
  ['InvalidImageName', 'image_pull'],
  ['ErrImageNeverPull', 'image_pull'],
  ['ImageInspectError', 'image_pull'],
  ['RegistryUnavailable', 'image_pull'],
  ['SignatureValidationFailed', 'image_pull'],
  ['CreateContainerConfigError', 'container_config'],
  ['CreateContainerError', 'container_config'],
]);
const ASKED_A_REGISTRY = /^(?:ErrImagePull|ImagePullBackOff|RegistryUnavailable)$/;

export function troubleOfPod(pod: Pod, look: Look): PodTrouble | undefined {
  const { containers } = pod;
  const since = pod.unreadySince ?? pod.createdAt ?? look.now;
  if (pod.gated) return trouble('unschedulable', 'scheduling_gate', since);
  if (pod.unschedulable !== null)
    return { ...trouble('unschedulable', 'no_node_fits', since), ...schedulerVerdict(pod.unschedulable) };
  const worst = worstOf(containers.flatMap((container) => troubleOfContainer(container, pod, look) ?? []));
  if (worst || pod.ready) return worst;
  if (containers.length === 0 || !containers.every(({ running, runsOnce }) => runsOnce || running))
    return pod.startedAt === null ? trouble('starting', 'not_taken_on', since) : beingCreated(pod, since);
  // The control plane takes a pod out of service when its node goes silent, and leaves its containers as they were.
  const symptom = pod.hasReadinessGates ? 'readiness_gate' : 'node_not_ready';
  return { ...trouble('not_ready', symptom, since), servedFor: servedFor(pod.startedAt, since) };
}

function troubleOfContainer(container: PodContainer, pod: Pod, look: Look): PodTrouble | undefined {
  const { name, waiting, running, ended, previous, ready, restarts, runsOnce } = container;
  const { now } = look;
  const seen = look.earlier[crashKey(pod, container)];
  // One end is enough if the container stays down. The grace is for a pod that is about to end too, and be replaced.
  const endedForGood = container.staysDown ? (ended?.finishedAt ?? null) : null;
  const crashing = isCrashing(container, pod, now, seen) || (endedForGood !== null && pod.live);
  const stuckAt = (endedForGood ?? Infinity) + GRACE;
  const looping = now >= stuckAt ? stuckAt : crashing ? loopingSince(container, pod, now, seen) : null;
  if (crashing)
    look.crashes[crashKey(pod, container)] = {
      restartsAtFirst: seen?.restartsAtFirst ?? restarts,
      loopingSince: looping,
    };

  const since = pod.unreadySince ?? ended?.finishedAt ?? previous?.finishedAt ?? pod.createdAt ?? now;
  const own = (reason: CauseReason, symptom: Symptom): PodTrouble => ({
    ...trouble(reason, symptom, since),
    container: name,
    lastRunAt: (running ?? ended ?? previous)?.startedAt,
    ranBefore: previous !== null,
    pullsAlways: container.pullsAlways,
  });

  const refused = waiting && WAITING_REASONS.get(waiting.reason);
  if (refused) {
    const due = graceEndsAt(container, pod, now);
    const [missing, phrase] = [missingIn(waiting.message), phraseIn(waiting)];
    const askedRegistry = ASKED_A_REGISTRY.test(waiting.reason);
    const pulled = refused === 'image_pull' ? failedPull(container, pod) : undefined;
    return {
      ...own(refused, missing ? 'missing_object' : (phrase ?? 'kubelet_reason')),
      failingSince: looping ?? (now >= due ? due : null),
      missing,
      quote: waiting.reason,
      volume: pulled?.volume,
      imageIsUnknown: pulled === null,
      registry: askedRegistry ? registryOf(pulled?.image) : undefined,
      ...(askedRegistry &&
        (phrase ? { answer: { question: 'pull', symptom: phrase } } : { question: 'pull' })),
    };
  }
  if (crashing && (!ready || looping !== null)) {
    const { reason, exitCode } = ended ?? previous ?? {};
    const neverRan = reason === 'StartError' || reason === 'ContainerCannotRun';
    const crash: PodTrouble =
      reason === 'OOMKilled'
        ? { ...own('out_of_memory', 'killed_for_memory'), memoryLimit: container.memoryLimit }
        : { ...own('crash_loop', neverRan ? 'command_cannot_start' : 'exited'), exitCode };
    const notBefore = Math.min(since, loopsAtMostSince(container, pod, now));
    const question = crash.symptom === 'exited' ? 'liveness' : undefined;
    return {
      ...crash,
      restarts,
      failingSince: looping,
      notBefore,
      question,
      staysDown: endedForGood !== null,
    };
  }

  if (running && runsOnce) return own('starting', 'init_runs');
  if (running && !ready) {
    const served = servedFor(running.startedAt, since);
    return { ...own('not_ready', 'probe_not_passed'), servedFor: served, question: 'readiness' };
  }
  if (waiting?.reason === 'ContainerCreating') return { ...beingCreated(pod, since), container: name };
  const hasExited = !runsOnce && !running && (ended ?? previous)?.exitCode === 0;
  return hasExited ? own('starting', 'waits_for_restart') : undefined;
}

/** The kubelet reports a volume's image on the container that mounts it, so only its message says whose has failed. */
function failedPull(
  { image, waiting }: PodContainer,
  pod: Pod,
): { image?: string | null; volume?: Volume } | null {
  const all = [
    { image },
    ...pod.volumes.flatMap((volume) => (volume.image ? { image: volume.image, volume } : [])),
  ];
  const named = all.filter((one) => all.length === 1 || (one.image && waiting?.message.includes(one.image)));
  return named.length === 1 ? (named[0] ?? null) : null;
}

/** Once its volumes and its network are set up, what its Events say of them is over. */
function beingCreated({ preparedAt }: Pod, since: number): PodTrouble {
  return { ...trouble('starting', 'being_created', since), question: preparedAt ? undefined : 'setup' };
}

/** A pod that has never been ready has been unready since before its container started. */
function servedFor(startedAt: number | null, unreadySince: number): number | undefined {
  return startedAt !== null && unreadySince > startedAt ? unreadySince - startedAt : undefined;
}

/** Counts from when it could first have failed. The kubelet starts a pod's containers one after another. */
function graceEndsAt(container: PodContainer, pod: Pod, now: number): number {
  const others = pod.containers.map(({ runsOnce, ended, running, restarts }) =>
    runsOnce ? ended?.finishedAt : restarts === 0 ? running?.startedAt : null,
  );
  const own = [pod.startedAt ?? now, pod.initializedAt, pod.containersUnreadySince, restartDueAt(container)];
  const turn = Math.max(...[...own, ...others].map((time) => time ?? 0));
  return Math.max(turn + GRACE, (pod.preparedAt ?? 0) + GRACE_ONCE_PREPARED);
}

/** As in distribution/reference. A name without a registry is left out, since each node resolves it as it is told to. */
function registryOf(image: string | null | undefined): string | undefined {
  return /^(localhost|[^/]*[.:][^/]*)\//.exec(image ?? '')?.[1];
}
