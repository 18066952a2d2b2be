// The times of a list. Deadlines are kept on the steady clock, which no step of ours or of the API server's moves.
import type { Facts } from '../status/status.js';
import { finite } from '../history/traces.js';

export interface ListTime {
  /** What it shows was true no earlier than `from`, and no later than `to`. */
  from: number;
  to: number;
  /** Its end on our wall clock, which only stamps what is reported. */
  wall: number;
  /** The API server's clock less the steady one. Null if unknown: the cluster's own times then date nothing. */
  offset: number | null;
}

/** One list of a scope. */
export interface List extends ListTime {
  /** A dump's age is unknown, so the times here say only when its file was read. */
  isDump: boolean;
  /** Null if it is the first that this process has read. */
  previous: ListTime | null;
}

/** One Deployment in one list, beside what the list before showed of it. */
export interface Reading extends Omit<ListTime, 'wall'> {
  facts: Facts;
  before: Facts | null;
  /** Whatever is new in this reading happened since this time. */
  newSince: number;
}

export function readingOf(facts: Facts, before: Facts | null, list: List): Reading {
  // Nothing in a dump can be overdue, and only its own times date anything.
  if (list.isDump)
    return { facts, before: null, from: -Infinity, to: Infinity, offset: 0, newSince: -Infinity };
  const { from, to, offset, previous } = list;
  return { facts, before, from, to, offset, newSince: before && previous ? previous.from : -Infinity };
}

/** When something that is new in this reading happened: as the cluster recorded it, or else by now. */
export function dateOf({ newSince, to, offset }: Reading, recorded: number | null): number {
  return recorded === null || offset === null ? to : Math.min(to, Math.max(newSince, recorded - offset));
}

/** For a time of the cluster's that is only shown, and decides nothing. */
export function steadyTime({ offset }: Reading, recorded: number | null | undefined): number | null {
  return typeof recorded === 'number' ? recorded - (offset ?? 0) : null;
}

export function clusterTime({ offset }: Pick<ListTime, 'offset'>, steady: number | null): number | null {
  return steady === null ? null : finite(steady + (offset ?? 0));
}
