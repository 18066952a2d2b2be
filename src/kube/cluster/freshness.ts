// What a Deployment's status, which the controller sums up from its sets, can and cannot say about them.
import { isDeepStrictEqual } from 'node:util';
import {
  conditionOf,
  hasTemplateOf,
  isLive,
  isPending,
  total,
  type Deployment,
  type Family,
  type ReplicaSet,
} from '../../model/objects.js';

/** Its status says that every pod is of the current template, and available. */
function isWhole(deployment: Deployment): boolean {
  const { counts, desired } = deployment;
  return (
    !isPending(deployment) &&
    [counts?.current, counts?.updated, counts?.available].every((n) => n === desired)
  );
}

/** Its sets can change without its status being rewritten. While paused, a failure shows only on the set. */
export function changesUnseen(deployment: Deployment, known: Family | undefined): boolean {
  if (isPending(deployment)) return true;
  return deployment.paused && (!isWhole(deployment) || (known?.sets.some(hasFailed) ?? false));
}

/** History is trimmed a moment after a rollout's last status write. */
export function isUntrimmed(family: Family): boolean {
  return isWhole(family.deployment) && family.sets.length > family.deployment.historyLimit + 1;
}

/**
 * Sets from the watch cache may be older than the Deployment, which came from etcd. They are believed if they add
 * up to its status, as in the controller's `calculateStatus`, and show something new whenever that status does.
 */
export function addsUpToStatus({ deployment, sets }: Family, before: Family | undefined): boolean {
  const newSet = sets.find((set) => hasTemplateOf(deployment, set));
  const counts = {
    current: total(sets, 'current'),
    updated: newSet?.current,
    ready: total(sets, 'ready'),
    available: total(sets, 'available'),
  };
  // While old sets are live, only `unavailable` says how many pods are wanted, and not when it is 0.
  const isScaled = sets.some((set) => set !== newSet && isLive(set))
    ? deployment.unavailable > 0 && deployment.unavailable === total(sets, 'desired') - counts.available
    : newSet?.desired === deployment.desired;
  return (
    isDeepStrictEqual(counts, deployment.counts) &&
    (newSet?.revision ?? 0) >= (deployment.revision ?? 0) &&
    isScaled &&
    sets.some(hasFailed) === (conditionOf(deployment, 'ReplicaFailure')?.status === 'True') &&
    !(before && isRewritten(before.deployment, deployment) && isDeepStrictEqual(before.sets, sets))
  );
}

function isRewritten(before: Deployment, after: Deployment): boolean {
  return before.statusWrittenAt !== after.statusWrittenAt || before.generation !== after.generation;
}

function hasFailed({ failure }: ReplicaSet): boolean {
  return failure !== null;
}
