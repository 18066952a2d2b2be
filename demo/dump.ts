// Turns what a control plane held after a few minutes into the dump of a cluster with a past.
import { setTimeout as sleep } from 'node:timers/promises';

const TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g;
const stamp = (ms) => new Date(ms).toISOString().replace(/\.\d+/, '');

/** Moves every time in some objects. */
export function mapTimes(items, move) {
  return JSON.parse(JSON.stringify(items).replace(TIME, (time) => stamp(move(Date.parse(time)))));
}

export function newestTime(items) {
  return Math.max(...JSON.stringify(items).match(TIME).map(Date.parse));
}

/** `pass(seconds)` marks a moment at which `stretch` later puts that much more time. */
export function storyClock() {
  const gaps = [];
  return {
    async pass(seconds) {
      await sleep(1100);
      gaps.push({ at: Date.now(), length: seconds * 1000 });
      await sleep(1100);
    },
    stretch: (items) =>
      mapTimes(items, (time) =>
        gaps.reduce((moved, gap) => moved - (time < gap.at - 1000 ? gap.length : 0), time),
      ),
  };
}

/**
 * No kubelet runs the demo's pods, so these give the statuses that a real one reports (see test/fixtures/pods).
 * Each takes a Pod and the time of the dump.
 */
export const STATUS = {
  crashing: (reason, exitCode, restartCount) => (pod, now) =>
    unready(pod, 'Running', {
      restartCount,
      state: {
        waiting: { reason: 'CrashLoopBackOff', message: 'back-off 5m0s restarting failed container' },
      },
      lastState: {
        terminated: { reason, exitCode, startedAt: stamp(now - 66_000), finishedAt: stamp(now - 60_000) },
      },
    }),
  running: (pod) =>
    unready(pod, 'Running', {
      restartCount: 0,
      state: { running: { startedAt: pod.metadata.creationTimestamp } },
    }),
  creating: (pod) =>
    unready(pod, 'Pending', { restartCount: 0, state: { waiting: { reason: 'ContainerCreating' } } }),
  unschedulable: () => ({
    phase: 'Pending',
    conditions: [
      {
        type: 'PodScheduled',
        status: 'False',
        reason: 'Unschedulable',
        message: '0/5 nodes are available: 5 Insufficient cpu. preemption: 0/5 nodes are available.',
      },
    ],
  }),
};

function unready({ metadata, spec, status }, phase, container) {
  const { lastTransitionTime } = status.conditions?.find(({ type }) => type === 'Ready') ?? {};
  return {
    phase,
    startTime: metadata.creationTimestamp,
    conditions: [{ type: 'Ready', status: 'False', lastTransitionTime }],
    containerStatuses: [{ name: spec.containers[0].name, ready: false, ...container }],
  };
}

/** An Event about a Pod, as its kubelet would write it. */
export function warning({ metadata: { namespace, name, uid } }, now, reason, message) {
  return {
    apiVersion: 'v1',
    kind: 'Event',
    metadata: { namespace, name: `${name}.1` },
    involvedObject: { kind: 'Pod', name, uid },
    type: 'Warning',
    reason,
    message,
    lastTimestamp: stamp(now),
  };
}

/** One object to a line, without the bulk that nothing reads. */
export function dumpText(items) {
  const lines = items.map((item) => {
    const { containers, volumes } = item.spec ?? {};
    const slim = item.kind === 'Pod' ? { ...item, spec: { containers, volumes } } : item;
    const owned = (fields) =>
      item.kind === 'Deployment' && fields['f:spec']?.['f:template']
        ? { 'f:spec': { 'f:template': {} } }
        : undefined;
    return JSON.stringify(slim, (key, value) =>
      key === 'fieldsV1' ? owned(value) : key === 'fieldsType' ? undefined : value,
    );
  });
  return `{"apiVersion":"v1","items":[\n${lines.join(',\n')}\n],"kind":"List"}\n`;
}
