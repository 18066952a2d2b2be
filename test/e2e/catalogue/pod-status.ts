// The status and the Events that a kubelet writes for what a behaviour says.
import { createHash } from 'node:crypto';

const COMPLETED = { exitCode: 0, reason: 'Completed' };

/** `stamp` gives a time as the node's clock has it. */
export function podStatus(pod, seen, { now, arrivedAt, startedAt, stamp }) {
  const { failed, container = 'app', hasSandbox = true } = seen;
  if (failed && !seen.ended)
    return {
      phase: 'Failed',
      ...failed,
      startTime: stamp(arrivedAt),
      conditions: null,
      containerStatuses: null,
    };

  const { initContainers = [], containers } = pod.spec;
  const isInitializing = initContainers.some(({ name }) => name === container);
  const idle = { waiting: { reason: initContainers.length > 0 ? 'PodInitializing' : 'ContainerCreating' } };
  const statusOf = (other) => (spec) => containerStatus(spec, spec.name === container ? seen : other, stamp);
  const ready = !!seen.ready && !isInitializing;
  const conditions = {
    PodReadyToStartContainers: hasSandbox && !failed,
    Initialized: initContainers.length === 0 || (hasSandbox && !isInitializing),
    Ready: ready && !seen.isCutOff,
    ContainersReady: ready,
  };
  const initDone = { ready: true, ended: { ...COMPLETED, startedAt, finishedAt: startedAt } };
  const hasRun = !isInitializing && (seen.startedAt || seen.last);
  const condition = ([type, holds]) => {
    const status = holds ? 'True' : 'False';
    const before = pod.status.conditions.find((old) => old.type === type && old.status === status);
    // Only readiness is written at the moment that it changes. The rest is settled as the container starts.
    const changedAt = type.endsWith('Ready') || failed ? now : Math.min(now, startedAt);
    const reason = holds || seen.isCutOff ? undefined : failed ? 'PodFailed' : REASONS[type];
    return { type, status, reason, lastTransitionTime: before?.lastTransitionTime ?? stamp(changedAt) };
  };
  return {
    phase: failed ? 'Failed' : hasRun ? 'Running' : 'Pending',
    ...failed,
    startTime: stamp(arrivedAt),
    conditions: [
      ...Object.entries(conditions).map(condition),
      pod.status.conditions.find(({ type }) => type === 'PodScheduled'),
    ],
    initContainerStatuses: initContainers.map(statusOf(hasSandbox ? initDone : idle)),
    containerStatuses: containers.map(
      statusOf(hasSandbox && !isInitializing ? { startedAt, ready: true } : idle),
    ),
  };
}

const REASONS = {
  Initialized: 'ContainersNotInitialized',
  Ready: 'ContainersNotReady',
  ContainersReady: 'ContainersNotReady',
};

function containerStatus(
  { name, image },
  { waiting, startedAt, ended, last, ready, restarts, build },
  stamp,
) {
  const run = (times) => ({
    terminated: { ...times, startedAt: stamp(times.startedAt), finishedAt: stamp(times.finishedAt) },
  });
  const digest = createHash('sha256').update(`${image} ${build}`).digest('hex');
  return {
    name,
    image,
    imageID: waiting && !last ? '' : `${image.replace(/:[^:/]*$/, '')}@sha256:${digest}`,
    state: waiting ? { waiting } : ended ? run(ended) : { running: { startedAt: stamp(startedAt) } },
    lastState: last ? run(last) : {},
    ready: !!ready,
    started: !waiting && !ended,
    restartCount: restarts ?? 0,
  };
}

export function podEvents({ metadata, spec }, { warnings = [], failed, ended }, { now, since, stamp }) {
  const { name, namespace, uid } = metadata;
  const [first, last] = failed ? Array(2).fill(ended?.finishedAt ?? since) : [since, now];
  return warnings.map(([reason, message, component = 'kubelet']) => ({
    metadata: { generateName: `${name}.` },
    involvedObject: { apiVersion: 'v1', kind: 'Pod', name, namespace, uid },
    type: 'Warning',
    reason,
    message,
    source: { component, host: spec.nodeName },
    firstTimestamp: stamp(first),
    lastTimestamp: stamp(last),
    count: 1 + Math.floor((last - first) / 30),
  }));
}
