// An API server or a proxy that is behind can answer with objects that are older than those already seen.
import { isTorn } from '../model/consistency.js';
import { isLive, type Family, type ReplicaSet } from '../model/objects.js';

/**
 * Gives a function that is told each Deployment's last and present objects, and gives those to go by, or null to
 * drop the answer. One that is still the same after `patience` milliseconds is believed, as after a restore of etcd.
 */
export function staleAnswerFilter(
  patience: number,
): (known: Family, listed: Family, now: number) => Family | null {
  // A row that is kept keeps its sets, so they can stand for it here.
  const staleSince = new WeakMap<Family['sets'], number>();

  return (known, listed, now) => {
    const isOlder = (['generation', 'observedGeneration'] as const).some(
      (counter) => listed.deployment[counter] < known.deployment[counter],
    );
    if (!isOlder && !(isTorn(listed) && hasOlderSets(listed, known))) {
      staleSince.delete(known.sets);
      return listed;
    }
    const since = staleSince.get(known.sets) ?? now;
    staleSince.set(known.sets, since);
    if (now - since >= patience) return listed;
    return isOlder ? null : { deployment: listed.deployment, sets: known.sets };
  };
}

/** The newest set that is known, or one with pods, is missing or has gone back. */
function hasOlderSets({ sets }: Family, known: Family): boolean {
  const isThere = ({ name, generation, revision }: ReplicaSet): boolean =>
    sets.some(
      (set) => set.name === name && set.generation >= generation && (set.revision ?? 0) >= (revision ?? 0),
    );
  return known.sets.some((set, index) => (index === 0 || isLive(set)) && !isThere(set));
}
