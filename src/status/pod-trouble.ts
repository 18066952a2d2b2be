// Why one pod does not serve, and whether that has lasted.
import type { Pod, PodContainer } from '../model/pod.js';
import type { Reference } from '../model/template.js';
import { isCrashing, loopingSince, loopsAtMostSince, restartDueAt, type CrashesSeen } from './crashes.js';
import { missingIn, phraseIn, schedulerVerdict, type Phrase } from './messages.js';

/** From the most telling to the least. */
export const CAUSE_REASONS = [
  'image_pull',
  'container_config',
  'out_of_memory',
  'crash_loop',
  'rejected',
  'unschedulable',
  'not_ready',
  'starting',
] as const;
export type CauseReason = (typeof CAUSE_REASONS)[number];

/** Only these can make a Deployment `failing`. Pods with the others wait: for a node, for a volume, or to be ready. */
export const CONTAINER_FAILURES: ReadonlySet<string | undefined> = new Set(CAUSE_REASONS.slice(0, 4));

/** What exactly the pod shows. */
export type Symptom =
  | Phrase
  | 'missing_object'
  | 'kubelet_reason'
  | 'killed_for_memory'
  | 'command_cannot_start'
  | 'exited'
  | 'scheduling_gate'
  | 'no_node_fits'
  | 'probe_not_passed'
  | 'pod_not_ready'
  | 'not_taken_on'
  | 'being_created'
  | 'init_runs'
  | 'waits_for_restart';

export interface PodTrouble {
  reason: CauseReason;
  symptom: Symptom;
  /** Null when the trouble is the whole pod's. */
  container: string | null;
  /** How often the container has crashed and been restarted. */
  restarts: number;
  /** Null while it may yet come right by itself. */
  failingSince: number | null;
  exitCode?: number | null;
  memoryLimit?: PodContainer['memoryLimit'];
  /** What a container needs and cannot find. */
  missing?: Reference;
  /** The registry that an image cannot be pulled from. */
  registry?: string;
  /** The kubelet's reason or the scheduler's verdict, in their own words. It is only shown. */
  quote?: string;
  /** The scheduler complains of a rule that goes by the labels of pods. */
  dependsOnLabels?: boolean;
  /** The earliest time at which a crash loop can have begun, going by its restarts. */
  loopsAtMostSince?: number;
}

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
const GRACE = 90_000;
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
  if (pod.gated) return trouble('unschedulable', 'scheduling_gate');
  if (pod.unschedulable !== null)
    return { ...trouble('unschedulable', 'no_node_fits'), ...schedulerVerdict(pod.unschedulable) };
  const worst = worstOf(containers.flatMap((container) => troubleOfContainer(container, pod, look) ?? []));
  if (worst || pod.ready) return worst;
  if (containers.length > 0 && containers.every(({ running, runsOnce }) => runsOnce || running))
    return trouble('not_ready', 'pod_not_ready');
  return trouble('starting', pod.startedAt === null ? 'not_taken_on' : 'being_created');
}

function troubleOfContainer(container: PodContainer, pod: Pod, look: Look): PodTrouble | undefined {
  const { name, waiting, running, ended, previous, ready, restarts, runsOnce } = container;
  const { now } = look;
  const seen = look.earlier[crashKey(pod, container)];
  const crashing = isCrashing(container, pod, now, seen);
  const looping = crashing ? loopingSince(container, pod, now, seen) : null;
  if (crashing)
    look.crashes[crashKey(pod, container)] = {
      restartsAtFirst: seen?.restartsAtFirst ?? restarts,
      loopingSince: looping,
    };

  const refused = waiting && WAITING_REASONS.get(waiting.reason);
  if (refused) {
    const due = graceEndsAt(container, pod, now);
    const missing = missingIn(waiting.message);
    return {
      ...trouble(refused, missing ? 'missing_object' : (phraseIn(waiting) ?? 'kubelet_reason'), name),
      failingSince: looping ?? (now >= due ? due : null),
      missing,
      quote: waiting.reason,
      registry: ASKED_A_REGISTRY.test(waiting.reason) ? registryOf(container.image) : undefined,
    };
  }
  if (crashing && (!ready || looping !== null))
    return {
      ...crashOf(container),
      failingSince: looping,
      loopsAtMostSince: loopsAtMostSince(container, pod, now),
    };

  if (running && runsOnce) return trouble('starting', 'init_runs', name);
  if (running && !ready) return trouble('not_ready', 'probe_not_passed', name);
  if (waiting?.reason === 'ContainerCreating') return trouble('starting', 'being_created', name);
  const hasExited = !runsOnce && !running && (ended ?? previous)?.exitCode === 0;
  return hasExited ? trouble('starting', 'waits_for_restart', name) : undefined;
}

function crashOf({ name, ended, previous, restarts, memoryLimit }: PodContainer): PodTrouble {
  const { reason, exitCode } = ended ?? previous ?? {};
  if (reason === 'OOMKilled')
    return { ...trouble('out_of_memory', 'killed_for_memory', name), restarts, memoryLimit };
  const neverRan = reason === 'StartError' || reason === 'ContainerCannotRun';
  return { ...trouble('crash_loop', neverRan ? 'command_cannot_start' : 'exited', name), restarts, exitCode };
}

/** Counts from when it could first have failed. The kubelet starts a pod's containers one after another. */
function graceEndsAt(container: PodContainer, pod: Pod, now: number): number {
  const others = pod.containers.map(({ runsOnce, ended, running, restarts }) =>
    runsOnce ? ended?.finishedAt : restarts === 0 ? running?.startedAt : null,
  );
  const own = [pod.startedAt ?? now, pod.initializedAt, pod.unreadySince, restartDueAt(container)];
  const turn = Math.max(...[...own, ...others].map((time) => time ?? 0));
  return Math.max(turn + GRACE, (pod.preparedAt ?? 0) + GRACE_ONCE_PREPARED);
}

/** As in distribution/reference. A name without a registry is left out, since each node resolves it as it is told to. */
function registryOf(image: string | null): string | undefined {
  return /^(localhost|[^/]*[.:][^/]*)\//.exec(image ?? '')?.[1];
}

export function trouble(reason: CauseReason, symptom: Symptom, container: string | null = null): PodTrouble {
  return { reason, symptom, container, restarts: 0, failingSince: null };
}

export function worstOf<T extends PodTrouble>(troubles: T[]): T | undefined {
  return troubles.toSorted(
    (a, b) =>
      Number(a.failingSince === null) - Number(b.failingSince === null) ||
      CAUSE_REASONS.indexOf(a.reason) - CAUSE_REASONS.indexOf(b.reason) ||
      b.restarts - a.restarts,
  )[0];
}
