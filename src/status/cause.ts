// Why the pods of a template do not serve, and whether that has lasted. One look at them is usually enough.
import { clip } from '../text/printable.js';
import {
  CAUSE_REASONS,
  type Cause,
  type Clues,
  type Diagnosis,
  type Pod,
  type PodContainer,
} from '../model/pod.js';
import { crashDetail, missingIn, schedulerDetail, waitingDetail } from './messages.js';
import {
  isCrashing,
  LONG_RUN,
  loopingSince,
  loopsAtMostSince,
  restartDueAt,
  type CrashesSeen,
} from './crashes.js';

/** Time for a registry to recover, or for a Secret that was applied with the release to appear. */
const GRACE = 90_000;
/** The kubelet reports that a pod is set up only after its first try at the containers. */
const GRACE_ONCE_PREPARED = 30_000;
const REJECTIONS = 3;

const WAITING_REASONS = new Map<string, Cause['reason']>([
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

interface PodTrouble
  extends
    Omit<Cause, 'pods'>,
    Partial<Pick<Clues, 'missing' | 'registry' | 'beingCreated' | 'loopsAtMostSince'>> {
  /** Null while it may yet come right by itself. */
  failingSince: number | null;
}

/** By pod and container. */
export type Crashes = Readonly<Record<string, CrashesSeen>>;

interface Look {
  now: number;
  earlier: Crashes;
  crashes: Record<string, CrashesSeen>;
}

/**
 * @param pods Those of one template.
 * @param time On the API server's clock. Null for a dump: the newest time in these Pods then stands in.
 * @param earlier The `crashes` of a look shortly before.
 */
export function diagnose(
  pods: readonly Pod[],
  time: number | null,
  earlier: Crashes = {},
): Diagnosis & { crashes: Crashes } {
  const now = time ?? pods.reduce((newest, pod) => Math.max(newest, pod.newestTime ?? 0), 0);
  const look: Look = { now, earlier, crashes: {} };
  const live = pods.filter((pod) => pod.live);
  const troubled = live.flatMap((pod) => {
    const trouble = troubleOfPod(pod, look);
    return trouble ? { pod, ...trouble } : [];
  });
  const all = [...troubled, ...rejections(pods, now)];
  const worst = worstOf(all);
  const { crashes } = look;
  if (!worst) return { cause: null, failing: false, failingSince: null, clues: null, crashes };

  const { reason, container, restarts, detail, missing = null, beingCreated = false } = worst;
  const times = troubled.flatMap((trouble) => trouble.failingSince ?? []);
  const failing = times.length > 0 && times.length === live.length;
  const alike = all.filter((other) => other.reason === reason);
  // A pod that has only just been created says nothing of its node.
  const suspects = reason === 'starting' ? all : all.filter((other) => other.reason !== 'starting');
  const serving = live.filter(
    (pod) => pod.ready && !pod.containers.some((one) => keyOf(pod, one) in crashes),
  );
  return {
    cause: { reason, container, pods: alike.length, restarts, detail },
    failing,
    failingSince: failing ? times.reduce((a, b) => Math.max(a, b)) : null,
    clues: {
      proven: times.length > 0,
      node: sharedNode(
        suspects.map(({ pod }) => pod),
        serving,
      ),
      missing,
      registry: worst.registry ?? null,
      beingCreated,
      loopsAtMostSince: worst.loopsAtMostSince ?? null,
    },
    crashes,
  };
}

const keyOf = (pod: Pod, { name }: PodContainer): string => `${pod.uid} ${name}`;

/** As in distribution/reference. A name without a registry is left out, since each node resolves it as it is told to. */
function registryOf(image: string | null): string | null {
  return /^(localhost|[^/]*[.:][^/]*)\//.exec(image ?? '')?.[1] ?? null;
}

function sharedNode(troubled: Pod[], serving: Pod[]): Clues['node'] {
  const [name, ...others] = new Set(troubled.map(({ node }) => node));
  if (!name || others.length > 0) return null;
  return {
    name,
    servesHere: serving.some(({ node }) => node === name),
    servesElsewhere: serving.some(({ node }) => node !== null && node !== name),
  };
}

/** A refused pod stays as Failed, and its set makes another at once. It is over once a later pod has been admitted. */
function rejections(pods: readonly Pod[], now: number): (PodTrouble & { pod: Pod })[] {
  const isAdmitted = (pod: Pod): boolean => pod.live && pod.containers.length > 0;
  const lately = pods.filter((pod) => pod.rejectedFor !== null && now - (pod.newestTime ?? 0) < LONG_RUN);
  const newest = (some: Pod[]): number => some.reduce((time, pod) => Math.max(time, pod.startedAt ?? 0), 0);
  if (lately.length < REJECTIONS || newest(pods.filter(isAdmitted)) > newest(lately)) return [];
  const reasons = [...new Set(lately.map(({ rejectedFor }) => rejectedFor))].sort().join(', ');
  const detail = `the kubelet reports ${clip(reasons, 120)}`;
  return lately.map((pod) => ({ pod, ...passing('rejected', null, detail) }));
}

function troubleOfPod(pod: Pod, look: Look): PodTrouble | undefined {
  const { containers } = pod;
  if (pod.gated) return passing('unschedulable', null, 'a scheduling gate holds it back');
  if (pod.unschedulable !== null) return passing('unschedulable', null, schedulerDetail(pod.unschedulable));
  const worst = worstOf(containers.flatMap((container) => troubleOfContainer(container, pod, look) ?? []));
  if (worst || pod.ready) return worst;
  if (containers.length > 0 && containers.every(({ running, runsOnce }) => runsOnce || running))
    return passing('not_ready', null, 'its containers are ready, but its node or a readiness gate is not');
  if (pod.startedAt === null) return passing('starting', null, 'no node has taken it on yet');
  return { ...passing('starting', null, 'its containers are being created'), beingCreated: true };
}

function troubleOfContainer(container: PodContainer, pod: Pod, look: Look): PodTrouble | undefined {
  const { name, waiting, running, ended, previous, ready, restarts, runsOnce } = container;
  const { now } = look;
  const seen = look.earlier[keyOf(pod, container)];
  const crashing = isCrashing(container, pod, now, seen);
  const looping = crashing ? loopingSince(container, pod, now, seen) : null;
  if (crashing)
    look.crashes[keyOf(pod, container)] = {
      restartsAtFirst: seen?.restartsAtFirst ?? restarts,
      loopingSince: looping,
    };

  const refused = waiting && WAITING_REASONS.get(waiting.reason);
  if (refused) {
    const due = graceEndsAt(container, pod, now);
    const failingSince = looping ?? (now >= due ? due : null);
    return {
      ...passing(refused, name, waitingDetail(waiting)),
      failingSince,
      missing: missingIn(waiting.message),
      registry: ASKED_A_REGISTRY.test(waiting.reason) ? registryOf(container.image) : null,
    };
  }
  if (crashing && (!ready || looping !== null)) {
    return {
      reason: (ended ?? previous)?.reason === 'OOMKilled' ? 'out_of_memory' : 'crash_loop',
      container: name,
      detail: crashDetail(container),
      restarts,
      failingSince: looping,
      loopsAtMostSince: loopsAtMostSince(container, pod, now),
    };
  }

  if (running && runsOnce) return passing('starting', name, 'an init container is still running');
  if (running && !ready) return passing('not_ready', name, 'its readiness or startup probe has not passed');
  if (waiting?.reason === 'ContainerCreating')
    return {
      ...passing('starting', name, 'waiting for its image, a volume or the network'),
      beingCreated: true,
    };
  const hasExited = !runsOnce && !running && (ended ?? previous)?.exitCode === 0;
  return hasExited
    ? passing('starting', name, 'it exited with code 0, and waits to be started again')
    : undefined;
}

/** Counts from when it could first have failed. The kubelet starts a pod's containers one after another. */
function graceEndsAt(container: PodContainer, pod: Pod, now: number): number {
  const others = pod.containers.map(({ runsOnce, ended, running, restarts }) =>
    runsOnce ? ended?.finishedAt : restarts === 0 ? running?.startedAt : null,
  );
  const times = [
    pod.startedAt ?? now,
    pod.initializedAt,
    pod.unreadySince,
    restartDueAt(container),
    ...others,
  ];
  const turn = Math.max(...times.map((time) => time ?? 0));
  return Math.max(turn + GRACE, (pod.preparedAt ?? 0) + GRACE_ONCE_PREPARED);
}

function passing(reason: Cause['reason'], container: string | null, detail: string): PodTrouble {
  return { reason, container, detail, restarts: 0, failingSince: null };
}

function worstOf<T extends PodTrouble>(troubles: T[]): T | undefined {
  return troubles.toSorted(
    (a, b) =>
      Number(a.failingSince === null) - Number(b.failingSince === null) ||
      CAUSE_REASONS.indexOf(a.reason) - CAUSE_REASONS.indexOf(b.reason) ||
      b.restarts - a.restarts,
  )[0];
}
