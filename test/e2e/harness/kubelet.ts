// Plays the kubelet by writing Pod status. A pod gets ready unless an image of it contains "bad" or it is held.
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../support/until.ts';

export const isReady = (pod) =>
  pod.status.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false;

export function setReady(cluster, { metadata: { namespace, name } }, ready, status = {}) {
  const conditions = [
    { type: 'Ready', status: ready ? 'True' : 'False', lastTransitionTime: new Date().toISOString() },
  ];
  return cluster.api('PATCH', `/api/v1/namespaces/${namespace}/pods/${name}/status`, {
    status: { phase: 'Running', conditions, ...status },
  });
}

/** With no kubelet to confirm it, a pod on a node is deleted at once only if its grace period is 0. */
export function bind(cluster, { metadata: { namespace, name } }, node) {
  const binding = { metadata: { name }, target: { name: node } };
  return cluster.api('POST', `/api/v1/namespaces/${namespace}/pods/${name}/binding`, binding);
}

/** Waits for a pod that has not been started. */
export function newPod(cluster, namespace) {
  return until(`a new pod in ${namespace}`, async () => {
    const { items } = await cluster.api('GET', `/api/v1/namespaces/${namespace}/pods`);
    return items.find(({ metadata, status }) => !status.conditions && !metadata.deletionTimestamp);
  });
}

export function startKubelet(cluster) {
  /** `namespace/app` of the Deployments whose pods are left as they are. */
  const held = new Set();
  const starts = ({ metadata, spec }) =>
    !held.has(`${metadata.namespace}/${metadata.labels.app}`) &&
    !spec.containers.some(({ image }) => image.includes('bad'));
  let running = true;

  async function sync() {
    const { items } = await cluster.api('GET', '/api/v1/pods?fieldSelector=status.phase=Pending');
    await Promise.all(items.filter(starts).map((pod) => setReady(cluster, pod, true)));
  }
  const loop = (async () => {
    // Pods vanish between the list and the write, and some tests stop the API server.
    while (running) await Promise.allSettled([sync(), sleep(150)]);
  })();
  return {
    held,
    stop() {
      running = false;
      return loop;
    },
  };
}
