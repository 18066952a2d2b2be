// Which release to go back to. A bare `kubectl rollout undo` takes the previous one, which may be bad too.
import type { Fared } from '../history/revision.js';
import type { History } from '../history/revisions.js';
import type { ReplicaSet } from '../model/objects.js';
import type { Status } from '../status/status.js';

export interface Earlier {
  set: ReplicaSet;
  revision: number;
  fared: Fared;
  watched: boolean;
}

/** The revisions that kubectl can go back to, newest first. */
export function earlierRevisions({ status: { sets, newSet }, revisions }: History): Earlier[] {
  const known = new Map(revisions.map((revision) => [revision.number, revision]));
  return sets.flatMap((set) => {
    const { revision } = set;
    const { fared = 'unknown', watched = false } = known.get(revision) ?? {};
    return set === newSet || revision === null ? [] : { set, revision, fared, watched };
  });
}

/** After a return to an older template: the set that was left for it. */
export function setLeftBehind({ reused, sets, newSet }: Status): ReplicaSet | undefined {
  const firstNumber = (set: ReplicaSet): number => set.earlierRevisions[0] ?? set.revision ?? 0;
  const left = sets.find((set) => set !== newSet);
  return reused && newSet && left && firstNumber(newSet) < firstNumber(left) ? left : undefined;
}

/** One that serves now, or else the newest with nothing against it. */
export function goodRevision(history: History): Earlier | null {
  const { reused, sets, newSet, floor } = history.status;
  // Somebody had a reason to roll back. One that was left for a later template is offered only while it is whole.
  const left = reused ? sets.find((set) => set !== newSet) : undefined;
  const wasJustLeft = ({ set }: Earlier): boolean => set === left && set.ready < Math.max(1, set.desired);
  const behind = setLeftBehind(history.status);
  // Its few pods do not show that it can run them all.
  const mayHaveStuck = ({ set, watched }: Earlier): boolean =>
    watched && set.earlierRevisions.length === 0 && set.ready > 0 && set.ready < (floor ?? 0);
  const candidates = earlierRevisions(history).filter(
    (one) =>
      one.set !== behind &&
      (one.fared === 'served' || (one.fared === 'unknown' && !wasJustLeft(one) && !mayHaveStuck(one))),
  );
  const serving = candidates
    .filter(({ set }) => set.ready > 0)
    .sort((a, b) => b.set.ready - a.set.ready || a.revision - b.revision);
  // A revision from before this process may have served for weeks. One that it watched was never seen to finish.
  // When a rollback fails too, one that is older still is a guess.
  const mayHaveServed = behind
    ? null
    : candidates.find(({ fared, watched }) => fared === 'served' || !watched);
  return serving.find(({ fared }) => fared === 'served') ?? serving[0] ?? mayHaveServed ?? null;
}
