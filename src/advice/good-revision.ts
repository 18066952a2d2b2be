// Which release to go back to. A bare `kubectl rollout undo` takes the previous one, which may be bad too.
import type { Fate } from '../track/fate.js';
import type { Findings } from '../track/row.js';
import type { ReplicaSet } from '../model/objects.js';

export interface Earlier {
  set: ReplicaSet;
  revision: number;
  fate: Fate;
  watched: boolean;
}

/** The revisions that kubectl can go back to, newest first. */
export function earlierRevisions({ sets, newSet, revisions }: Findings): Earlier[] {
  const known = new Map(revisions.map((revision) => [revision.number, revision]));
  return sets.flatMap((set) => {
    const { revision } = set;
    const { fate = 'unknown', watched = false } = known.get(revision) ?? {};
    return set === newSet || revision === null ? [] : { set, revision, fate, watched };
  });
}

/** One that serves now, or else the newest with nothing against it. */
export function goodRevision(row: Findings): Earlier | null {
  // What a return has just left may be what it fled from, and offering that would lead in a circle.
  const left = row.reused ? row.sets.find((set) => set !== row.newSet) : undefined;
  const mayHaveBeenFled = ({ set }: Earlier): boolean => set === left && set.ready < Math.max(1, set.desired);
  // Its few pods do not show that it can run them all.
  const mayHaveStuck = ({ set, watched }: Earlier): boolean =>
    watched && set.earlierRevisions.length === 0 && set.ready > 0 && set.ready < (row.floor ?? 0);
  const candidates = earlierRevisions(row).filter(
    (one) => one.fate === 'served' || (one.fate === 'unknown' && !mayHaveBeenFled(one) && !mayHaveStuck(one)),
  );
  const serving = candidates
    .filter(({ set }) => set.ready > 0)
    .sort((a, b) => b.set.ready - a.set.ready || a.revision - b.revision);
  // A revision from before this process may have served for weeks. One that it watched was never seen to finish.
  const mayHaveServed = candidates.find(({ fate, watched }) => fate === 'served' || !watched);
  return serving.find(({ fate }) => fate === 'served') ?? serving[0] ?? mayHaveServed ?? null;
}

export function baselineOf(row: Findings): ReplicaSet | null {
  return goodRevision(row)?.set ?? row.sets.find((set) => set !== row.newSet) ?? null;
}
