// Every Deployment, ReplicaSet and Pod, kept by watches, so that many incidents can wait without asking.
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../support/until.ts';
import { isReady } from '../harness/kubelet.ts';
import { watch } from '../harness/watch.ts';

/** All incidents start at once, so one may wait for the controllers to answer all the others. */
const FOR_EVERY_INCIDENT = 240_000;

const PATHS = {
  deployments: '/apis/apps/v1/deployments',
  sets: '/apis/apps/v1/replicasets',
  pods: '/api/v1/pods',
};

export const isLive = ({ metadata, status }) => !metadata.deletionTimestamp && status.phase !== 'Failed';
const ownedBy = (owner) => (object) => object.metadata.ownerReferences?.[0].uid === owner.metadata.uid;
const has = ({ status }, wanted) => status.conditions?.some(({ type }) => type === wanted);
const isObserved = ({ metadata, status }) => status.observedGeneration === metadata.generation;

export async function startMirror(cluster) {
  const shelves = {};
  const shelf = (kind, namespace) => (shelves[`${kind} ${namespace}`] ??= new Map());
  const versions = new Map();
  const watches = await Promise.all(
    Object.entries(PATHS).map(([kind, path]) =>
      watch(cluster, `${path}?`, (object, isGone) => {
        const { namespace, uid, resourceVersion } = object.metadata;
        versions.set(uid, Number(resourceVersion));
        if (isGone) shelf(kind, namespace).delete(uid);
        else shelf(kind, namespace).set(uid, object);
      }),
    ),
  );
  const list = (kind, namespace) => [...shelf(kind, namespace).values()];

  /** Whether the controllers and the scheduler have answered all that there is to answer. */
  function isAnswered(deployment) {
    const { metadata, spec, status } = deployment;
    const sets = list('sets', metadata.namespace).filter(ownedBy(deployment));
    const podsOf = (set) => list('pods', metadata.namespace).filter(ownedBy(set)).filter(isLive);
    const counts = (owner, pods) =>
      isObserved(owner) &&
      (owner.status.replicas ?? 0) === pods.length &&
      (owner.status.availableReplicas ?? 0) === pods.filter(isReady).length;
    const isFull = (set) => podsOf(set).length === set.spec.replicas || has(set, 'ReplicaFailure');
    const isBlocked = sets.some((set) => has(set, 'ReplicaFailure'));
    const pods = sets.flatMap(podsOf);
    return (
      counts(deployment, pods) &&
      sets.every((set) => counts(set, podsOf(set)) && isFull(set)) &&
      pods.every((pod) => has(pod, 'PodScheduled')) &&
      (isBlocked
        ? has(deployment, 'ReplicaFailure')
        : (status.updatedReplicas > 0 || spec.replicas === 0) && pods.length >= spec.replicas)
    );
  }

  return {
    list,
    /** Waits until the mirror has what a write returned. */
    async written(writing) {
      const { uid, resourceVersion } = (await writing).metadata;
      await until('the watch', () => versions.get(uid) >= Number(resourceVersion));
    },
    atRest(namespace) {
      const state = () =>
        Object.keys(PATHS)
          .flatMap((kind) => list(kind, namespace).map(({ metadata }) => metadata.resourceVersion))
          .join();
      return until(
        `the controllers in ${namespace}`,
        async () => {
          const before = state();
          if (!list('deployments', namespace).every(isAnswered)) return false;
          await sleep(200);
          return state() === before;
        },
        FOR_EVERY_INCIDENT,
      );
    },
    stop: () => watches.forEach((one) => one.stop()),
  };
}
