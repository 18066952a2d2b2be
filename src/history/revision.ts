// What is known of one revision of a Deployment. Null is unknown.
import type { ReplicaSet, Template } from '../model/objects.js';
import type { Change } from '../model/template.js';
import type { Ending } from './outcome.js';
import { RECENT } from './times.js';

export const ROLLOUT_KINDS = ['release', 'rollback', 'restart'] as const;
export type Outcome = Ending['outcome'] | 'in_flight';

/**
 * - `failed`: when it was last current, it was stuck, served nothing, or had too many pods fail.
 * - `down`: it has been replaced, and its set still wants pods and has none that serves.
 * - `rejected`: it was rolled back, or was replaced before it finished.
 * - `untried`: no pods were wanted.
 */
export type Fared = 'served' | 'failed' | 'down' | 'rejected' | 'untried' | 'unknown';

export interface Revision {
  /** Null until the controller has given the template a ReplicaSet and a number. */
  number: number | null;
  /** As it was last seen with this number, or else as it was first seen. */
  set: ReplicaSet | null;
  template: Template;
  kind: (typeof ROLLOUT_KINDS)[number] | null;
  /** For a rollback, the revision whose template it brings back. */
  returnsTo: number | null;
  /** Once it has ended, it never changes. */
  outcome: Outcome | null;
  fared: Fared;
  startedAt: number | null;
  endedAt: number | null;
  /** If its start is unknown, the nearest event of a neighbouring rollout. Used only for sorting. */
  estimatedStart: number | null;
  /** This process saw it begin or saw it in flight, so its end is news. */
  watched: boolean;
  /** It saw it begin, and has missed no list since that could have shown it to fail. */
  watchedThroughout: boolean;
  /** A consistent list has shown that it is no longer in flight, with or without an outcome. */
  over: boolean;
  /** The set of the revision before, while the two templates are still to be compared. */
  comparesWith: string | null;
  changes: Change[] | null;
  changeCause: string | null;
  /** This process saw the two arrive together. */
  cameWithCause: boolean;
  /** A field manager. */
  writtenBy: string | null;
}

export function hasEnded({ outcome }: Pick<Revision, 'outcome'>): boolean {
  return outcome !== null && outcome !== 'in_flight';
}

export function wasCutShort({ outcome }: Pick<Revision, 'outcome'>): boolean {
  return outcome === 'rolled_back' || outcome === 'superseded';
}

/** In seconds. */
export function durationOf({ startedAt, endedAt }: Revision): number | null {
  return startedAt === null || endedAt === null ? null : Math.max(0, endedAt - startedAt) / 1000;
}

export function sortTime(revision: Revision | undefined): number | null {
  return revision?.startedAt ?? revision?.estimatedStart ?? null;
}

/** The last time at which it is known to have been under way. */
export function lastTimeOf(revision: Revision): number | null {
  return revision.endedAt ?? sortTime(revision);
}

export function isRecent(revision: Revision, now: number): boolean {
  return revision.outcome === 'in_flight' || (lastTimeOf(revision) ?? -Infinity) >= now - RECENT;
}

/** The times between which it began. `revisions` are newest first. */
export function startBounds(revision: Revision, revisions: readonly Revision[]): [number, number] {
  const { startedAt, endedAt, set } = revision;
  if (startedAt !== null) return [startedAt, startedAt];
  const index = revisions.indexOf(revision);
  const starts = (some: readonly Revision[]): number[] => some.flatMap((one) => one.startedAt ?? []);
  // A set is written when it is returned to.
  const latest = [endedAt, revision.number === null ? null : set?.specWrittenAt].map((at) => at ?? Infinity);
  return [
    Math.max(...starts(revisions.slice(index))),
    Math.min(...latest, ...starts(revisions.slice(0, index))),
  ];
}

/** For a rollback in flight, the revision that it returns to. `revisions` are newest first. */
export function rollingBackTo({ revisions: [current] }: { revisions: readonly Revision[] }): number | null {
  return current?.outcome === 'in_flight' ? current.returnsTo : null;
}

/** Identifies two templates that are compared: a set's, and a later one. */
export function pairOf(setName: string | null | undefined, later: Template): string | null {
  return setName ? `${setName} ${later.fingerprint}` : null;
}
