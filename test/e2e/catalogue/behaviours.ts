// What a pod does on its node, in the words of test/fixtures/pods and test/fixtures/events.
//
// A behaviour is given the pod, the time `now`, the time `since` which it has behaved so, and when its container
// first started. It says what the kubelet sees. `changesAt` is when the pod next turns ready or unready, or ends.

/** Seconds from a container's start to its first passed probe. */
const WARM_UP = 10;
const LONGEST_BACK_OFF = 300;
const BACK_OFF_RESET = 600;

const url = 'http://10.0.1.7:8080/healthz';
export const answers = (code) => `HTTP probe failed with statuscode: ${code}`;
export const REFUSED = `Get "${url}": dial tcp 10.0.1.7:8080: connect: connection refused`;
export const TIMED_OUT = `Get "${url}": context deadline exceeded (Client.Timeout exceeded while awaiting headers)`;
export const probeFailed = (probe, result) => ['Unhealthy', `${probe} probe failed: ${result}`];

export const works =
  (warmUp = WARM_UP) =>
  ({ now, startedAt }) =>
    now >= startedAt + warmUp
      ? { startedAt, ready: true }
      : { startedAt, changesAt: startedAt + warmUp, warnings: [probeFailed('Readiness', REFUSED)] };

export const unready =
  (result) =>
  ({ startedAt }) => ({ startedAt, warnings: [probeFailed('Readiness', result)] });

/**
 * Each run lasts `after` seconds, and is ready from `readyAfter` if that is given. A container that was running
 * already ends at once. The first restart is immediate, and then the wait doubles from ten seconds.
 */
export const crashes =
  ({ after = 2, readyAfter = Infinity, exitCode = 1, reason = 'Error', container = 'app', warning } = {}) =>
  ({ pod: { metadata }, now, since, startedAt }) => {
    const where = `${metadata.name}_${metadata.namespace}(${metadata.uid})`;
    const warnings = warning ? [warning] : [];
    let [begin, end] = [startedAt, startedAt < since ? since : startedAt + after];
    for (let restarts = 0, wait = 0, last; ; restarts++) {
      const seen = { container, restarts, warnings };
      if (now < end) {
        const ready = now >= begin + readyAfter;
        return { ...seen, last, startedAt: begin, ready, changesAt: ready ? end : begin + readyAfter };
      }
      last = { exitCode, reason, startedAt: begin, finishedAt: end };
      if (end - begin >= BACK_OFF_RESET) wait = 0;
      begin = end + Math.max(wait, 1);
      if (now < begin) {
        const length = wait < 60 ? `${wait}s` : `${Math.floor(wait / 60)}m${wait % 60}s`;
        const message = `back-off ${length} restarting failed container=${container} pod=${where}`;
        const backOff = ['BackOff', `Back-off restarting failed container ${container} in pod ${where}`];
        return {
          ...seen,
          warnings: [...warnings, backOff],
          last,
          waiting: { reason: 'CrashLoopBackOff', message },
          changesAt: begin + readyAfter,
        };
      }
      end = begin + after;
      wait = Math.min(LONGEST_BACK_OFF, wait * 2 || 10);
    }
  };

export const outOfMemory = (options?) =>
  crashes({ after: 8, exitCode: 137, reason: 'OOMKilled', ...options });

/** An init container runs and does not end. */
export const waitsIn =
  (container) =>
  ({ startedAt }) => ({ container, startedAt });

export const cannotStart = (reason, message) => () => ({
  waiting: { reason, message },
  warnings: [['Failed', `Error: ${message}`]],
});

/** `error` is containerd's, with IMAGE for the image. */
export const cannotPull =
  (error, code = '') =>
  ({ pod }) => {
    const { image } = pod.spec.containers[0];
    const failure = `${code}failed to pull and unpack image "${image}": failed to resolve reference "${image}": ${error.replace('IMAGE', image)}`;
    return {
      waiting: {
        reason: 'ImagePullBackOff',
        message: `Back-off pulling image "${image}": ErrImagePull: ${failure}`,
      },
      warnings: [
        ['Failed', `Failed to pull image "${image}": ${failure}`],
        ['Failed', 'Error: ErrImagePull'],
        ['Failed', 'Error: ImagePullBackOff'],
      ],
    };
  };
export const noSuchImage = cannotPull('IMAGE: not found', 'rpc error: code = NotFound desc = ');

/** The Pod says only `ContainerCreating`. Any reason is in an Event. */
export const creating =
  (...warnings) =>
  () => ({ waiting: { reason: 'ContainerCreating' }, hasSandbox: false, warnings });
export const cannotMount = (why) =>
  creating(['FailedMount', `MountVolume.SetUp failed for volume "files" : ${why}`]);
export const noNetwork = (why) =>
  creating([
    'FailedCreatePodSandBox',
    `Failed to create pod sandbox: rpc error: code = Unknown desc = failed to setup network for sandbox "${'5e'.repeat(32)}": ${why}`,
  ]);

/** It behaves as `before` for this many seconds. */
export const evicted = (message, after, before) => (moment) => {
  const { now, since, startedAt } = moment;
  const finishedAt = since + after;
  if (now >= finishedAt) {
    const ended = { exitCode: 137, reason: 'Error', startedAt, finishedAt };
    return { failed: { reason: 'Evicted', message }, ended, warnings: [['Evicted', message]] };
  }
  const seen = before(moment);
  return { ...seen, changesAt: Math.min(seen.changesAt ?? Infinity, finishedAt) };
};

export const rejected =
  (reason, why) =>
  ({ now, since }) =>
    now > since
      ? { failed: { reason, message: `Pod was rejected: ${why}` }, warnings: [[reason, why]] }
      : { ...creating()(), changesAt: since + 1 };

/** The node says nothing more. Its controller takes back the pod's Ready, and leaves the rest as it was. */
export const cutOff = ({ startedAt }) => ({
  startedAt,
  ready: true,
  isCutOff: true,
  warnings: [['NodeNotReady', 'Node is not ready', 'node-controller']],
});

/** The tag has been pushed again, so the pod runs another digest. */
export const rebuilt = (behaviour) => (moment) => ({ ...behaviour(moment), build: 'second' });

/** Only the pods that `isHit` behave so. It is asked once for each, and told how many came before. */
export function some(isHit, behaviour) {
  const hit = new Map();
  return (moment) => {
    const { uid } = moment.pod.metadata;
    if (!hit.has(uid)) hit.set(uid, isHit(moment.pod, hit.size));
    return hit.get(uid) ? behaviour(moment) : works()(moment);
  };
}
