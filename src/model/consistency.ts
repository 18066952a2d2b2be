// Deployments and ReplicaSets are listed at different moments, and the controller writes each in its own time.
// These rules say how far one list of both can be believed.
import { hasTemplateOf, isPending, total, type Family, type ReplicaSet } from './objects.js';

/** Mirrors the controller's `FindNewReplicaSet`, which goes by template. */
export function newSetOf({ deployment, sets }: Family): ReplicaSet | null {
  // An admission webhook can edit a set's template, so that none matches although the controller counts its pods.
  const countsItsPods = !isPending(deployment) && (deployment.counts?.updated ?? 0) > 0;
  const newest = countsItsPods && !lacksNewestSet({ deployment, sets }) ? sets[0] : undefined;
  return sets.find((set) => hasTemplateOf(deployment, set)) ?? newest ?? null;
}

/** The Deployment speaks of sets, and none was listed. A dump may have left them out. */
export function lacksSets({ deployment, sets }: Family): boolean {
  return sets.length === 0 && (deployment.revision !== null || !!deployment.counts?.current);
}

/** Its sets do not add up to its status, as they would in the controller's `calculateStatus`. */
export function isTorn(family: Family): boolean {
  const { deployment, sets } = family;
  if (lacksSets(family) || lacksNewestSet(family)) return true;
  // The counts of a change that has not been observed are frozen, so there is nothing to add up to.
  if (isPending(deployment)) return false;
  return (['current', 'ready', 'available'] as const).some(
    (count) => total(sets, count) !== deployment.counts?.[count],
  );
}

/** The controllers have caught up with every change, and both lists show the same moment. */
export function isConsistent(family: Family): boolean {
  const { deployment, sets } = family;
  const newSet = newSetOf(family);
  const isNewest = newSet === sets[0] && newSet.revision === (deployment.revision ?? newSet.revision);
  return isNewest && !isTorn(family) && !isPending(deployment) && sets.every(({ observed }) => observed);
}

function lacksNewestSet({ deployment, sets }: Family): boolean {
  return (sets[0]?.revision ?? 0) < (deployment.revision ?? 0);
}
