// Plays the kubelets of one namespace, on the incident's clock.
import { creating, works } from './behaviours.ts';
import { HOUR, stamp } from './clock.ts';
import { isLive } from './mirror.ts';
import { podEvents, podStatus } from './pod-status.ts';

/** Seconds from a pod's arrival to its container's start. */
const PULL = 3;

export function playKubelets({ cluster, mirror, clock, namespace }) {
  const path = `/api/v1/namespaces/${namespace}`;
  const known = new Map();
  const ofTemplate = new Map();
  const placed = () => mirror.list('pods', namespace).filter(({ spec }) => spec.nodeName);

  function recordOf({ metadata: { uid, labels } }) {
    const hash = labels['pod-template-hash'];
    if (!ofTemplate.has(hash)) ofTemplate.set(hash, kubelets.released.get(labels.app) ?? works());
    const [now, behaviour] = [clock.now(), kubelets.ofNewPods ?? ofTemplate.get(hash)];
    if (!known.has(uid)) known.set(uid, { behaviour, arrivedAt: now, since: now, startedAt: now + PULL });
    return known.get(uid);
  }

  function look(pod) {
    const record = recordOf(pod);
    const moment = { ...record, pod, now: clock.now(), stamp: (time) => stamp(time + kubelets.clockError) };
    const seen = record.behaviour(moment);
    const isPulling = moment.now < record.startedAt && !seen.failed;
    return { moment, seen: isPulling ? { ...creating()(), changesAt: seen.changesAt } : seen };
  }

  const kubelets = {
    /** By Deployment, how the pods of its next template behave. */
    released: new Map(),
    /** If set, how every new pod behaves, whatever its template. */
    ofNewPods: null,
    /** Seconds by which the nodes' clocks are ahead. */
    clockError: 0,
    change: (pod, behaviour) => Object.assign(recordOf(pod), { behaviour, since: clock.now() }),
    nextChange: () =>
      Math.min(
        ...placed()
          .filter(isLive)
          .map((pod) => look(pod).seen.changesAt ?? Infinity),
      ),
    /** Writes the statuses that have changed, and says whether there were any. */
    async report() {
      let wrote = false;
      const write = async (pod) => {
        const { moment, seen } = look(pod);
        const status = podStatus(pod, seen, moment);
        if (recordOf(pod).written === JSON.stringify(status)) return;
        recordOf(pod).written = JSON.stringify(status);
        wrote = true;
        // One pod's readiness can make the controller delete another.
        await mirror
          .written(cluster.api('PATCH', `${path}/pods/${pod.metadata.name}/status`, { status }))
          .catch((error) => {
            if (error.status !== 404) throw error;
          });
      };
      await Promise.all(placed().filter(isLive).map(write));
      return wrote;
    },
    async writeEvents() {
      for (const pod of placed()) {
        const { moment, seen } = look(pod);
        for (const event of podEvents(pod, seen, moment)) await cluster.api('POST', `${path}/events`, event);
      }
    },
    /** The API server keeps an Event for an hour. */
    hasExpired: ({ lastTimestamp, eventTime }) =>
      Date.parse(lastTimestamp ?? eventTime) / 1000 < clock.now() - HOUR,
  };
  return kubelets;
}
