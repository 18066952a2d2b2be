// What is known of each revision of a Deployment: how its rollout ended, and how it fared.
import type { Facts } from '../status/status.js';
import { finite, isRollbackTo, tracesOf, type Trace } from './traces.js';
import type { Template } from '../model/objects.js';
import { didFinish, finishedAt, type Case } from './outcome.js';
import { RECENT } from './times.js';
import { fateOf, isBroken, type Fate } from '../track/fate.js';
import type { Row } from '../track/row.js';
import { NO_STORY, storyOf, type Story } from '../track/story.js';

/** `rolled_back` and `superseded` were replaced before they finished: by a rollback, or by another release. */
export const OUTCOMES = ['completed', 'rolled_back', 'superseded'] as const;
export type Outcome = (typeof OUTCOMES)[number] | 'in_flight';

/** Times are on the API server's clock; null is unknown. */
export interface Revision extends Story {
  /** Null until the controller has given the template a ReplicaSet and a number. */
  number: number | null;
  setName: string | null;
  template: Template;
  /** For a rollback, the revision whose template it brings back. */
  returnsTo: number | null;
  /** Null unless it is proved. Once it has ended, it never changes. */
  outcome: Outcome | null;
  startedAt: number | null;
  endedAt: number | null;
  /** If its start is unknown, the nearest event of a neighbouring rollout. It places it, and is not for showing. */
  near: number | null;
  /** This process saw it begin or saw it in flight, so its end is news. */
  watched: boolean;
  /** When it was last the current revision, it was stalled, served nothing, or had too many pods fail. */
  broken: boolean;
  fate: Fate;
}

/** What the revisions are told of the present. */
export type Present = Facts &
  Pick<
    Row,
    | 'rolling'
    | 'finished'
    | 'stall'
    | 'failing'
    | 'cause'
    | 'earlierCause'
    | 'lostPods'
    | 'quiet'
    | 'recovering'
    | 'readAt'
    | 'since'
    | 'failingSince'
    | 'troubleSince'
  > & {
    timing: Pick<Row['timing'], 'startedAt'>;
  };

/** Oldest first. `before` is the row that `earlier` was part of. */
export function followRevisions(
  earlier: readonly Revision[],
  before: Present | null,
  now: Present,
  isFirstList: boolean,
): Revision[] {
  const traces = tracesOf(now);
  const known = new Map(earlier.map((revision) => [revision.number, revision]));
  // A Deployment that comes into view with several revisions is not new, and its past is no news.
  const hasPast = !before && (isFirstList || traces.length > 1);
  const highestSeen = earlier.findLast(({ number }) => number !== null)?.number ?? 0;
  const highestKnown = hasPast ? Infinity : highestSeen;
  const beganBy = latestStarts(traces);
  const revisions: Revision[] = [];
  for (const [index, trace] of traces.entries()) {
    const { number, set, usedBefore } = trace;
    // A set from a change made between the two lists waits for the next refresh.
    if (number > Math.max(now.deployment.revision ?? Infinity, now.newSet?.revision ?? 0, highestSeen)) break;
    const was = known.get(number)?.setName === set.name ? known.get(number) : undefined;
    const [previous, next] = [traces[index - 1], traces[index + 1]];
    const rollout: Case = {
      facts: now,
      trace,
      previous: previous?.number === number - 1 ? previous : undefined,
      next: next?.number === number + 1 ? next : undefined,
      replacedBy: beganBy[index + 1] ?? Infinity,
      isLatest: !next,
      before: was?.outcome === 'in_flight' ? before : null,
    };
    // A set that is returned to keeps its old number until the controller has seen the change.
    const isCurrent =
      set === now.newSet && number === set.revision && number >= (now.deployment.revision ?? 0);
    const { outcome, endedAt } = was && hasEnded(was) ? was : endOf(rollout, isCurrent, now);
    const seenStart = usedBefore !== null && isCurrent && now.rolling ? now.timing.startedAt : null;
    const startedAt = was?.startedAt ?? trace.startedAt ?? seenStart;
    const displacedAt = usedBefore === null ? null : finite(previous?.emptiedAt ?? null);
    const broken = (was ?? known.get(usedBefore ?? NaN))?.broken ?? false;
    const revision: Revision = {
      number,
      setName: set.name,
      template: set.template,
      returnsTo: was ? was.returnsTo : trace.isRollback ? usedBefore : null,
      outcome,
      startedAt,
      endedAt,
      near:
        startedAt === null
          ? (was?.near ?? (Math.max(placeOf(revisions.at(-1)) ?? 0, displacedAt ?? 0) || null))
          : null,
      watched: (was?.watched ?? number > highestKnown) || outcome === 'in_flight',
      broken: isBroken({ broken, outcome }, trace, before, now),
      // These follow from the fields above. Fields that are added to an object later take more memory.
      fate: 'unknown',
      kind: null,
      failed: null,
      comparesWith: null,
      changes: null,
      changeCause: null,
      writtenBy: null,
      trouble: null,
    };
    const completedBefore =
      usedBefore !== null && revisions.some((use) => use.setName === set.name && use.outcome === 'completed');
    revision.fate = fateOf(revision, completedBefore, rollout, now);
    const story = storyOf({
      revision,
      trace,
      previous: rollout.previous,
      next: rollout.next,
      previousStart: revisions.at(-1)?.startedAt ?? null,
      target: usedBefore === null ? undefined : revisions.find((other) => other.number === usedBefore),
      was,
      isCurrent,
      before,
      now,
    });
    revisions.push(Object.assign(revision, story));
  }

  const listed = new Set(revisions.map(({ number }) => number));
  const deleted = earlier.filter(
    (revision) =>
      (revision.number ?? Infinity) < (revisions.at(-1)?.number ?? 0) &&
      !listed.has(revision.number) &&
      (lastTimeOf(revision) ?? 0) > (now.readAt ?? 0) - RECENT,
  );
  const numbered = [...deleted.map((revision) => withoutSet(revision, now)), ...revisions].toSorted(
    (a, b) => (a.number ?? 0) - (b.number ?? 0),
  );
  const isNumbered = now.newSet !== null && revisions.at(-1)?.setName === now.newSet.name;
  // A change that a pause holds back has not started, however often it is edited.
  const waits = now.rolling && !isNumbered && !(now.deployment.paused && now.setsRead);
  return waits ? [...numbered, unnumbered(traces, now)] : numbered;
}

function endOf(rollout: Case, isCurrent: boolean, now: Present): Pick<Revision, 'outcome' | 'endedAt'> {
  const { trace, next, isLatest, before } = rollout;
  if (isCurrent && now.rolling) return { outcome: 'in_flight', endedAt: null };
  const finished = didFinish(rollout);
  if (finished) return { outcome: 'completed', endedAt: finishedAt(rollout) };
  // The template has changed, but until the next one has a set, an undo would let this rollout go on.
  if (isLatest && !isCurrent && before) return { outcome: 'in_flight', endedAt: null };
  if (finished === null || typeof next?.isRollback !== 'boolean') return { outcome: null, endedAt: null };
  return {
    outcome: next.isRollback ? 'rolled_back' : 'superseded',
    endedAt: next.startedAt ?? finite(trace.emptiedAt),
  };
}

/** A rollout whose set the controller has yet to make or number, or whose sets a dump left out. */
function unnumbered(traces: Trace[], { deployment, newSet, setsRead, timing, stall }: Present): Revision {
  const usedBefore = newSet?.revision ?? null;
  const isRollback = isRollbackTo(traces.find(({ number }) => number - 1 === usedBefore));
  return {
    number: setsRead ? null : deployment.revision,
    setName: newSet?.name ?? null,
    template: deployment.template,
    returnsTo: isRollback ? usedBefore : null,
    outcome: 'in_flight',
    startedAt: timing.startedAt,
    endedAt: null,
    near: deployment.specWrittenAt,
    watched: true,
    broken: false,
    fate: 'unknown',
    ...NO_STORY,
    failed: stall ? true : null,
  };
}

/** For each revision, a time by which it had begun. */
function latestStarts(traces: Trace[]): number[] {
  let bound = Infinity;
  return traces
    .toReversed()
    .map(({ startedAt, set }) => (bound = startedAt ?? Math.min(bound, set.specWrittenAt ?? Infinity)))
    .reverse();
}

function withoutSet(revision: Revision, { quiet }: Present): Revision {
  const trouble = revision.trouble && quiet ? { ...revision.trouble, failedAt: null } : revision.trouble;
  return { ...withoutFlight(revision), comparesWith: null, trouble };
}

export function withoutFlight(revision: Revision): Revision {
  return revision.outcome === 'in_flight' ? { ...revision, outcome: null } : revision;
}

export function hasEnded({ outcome }: Revision): boolean {
  return outcome !== null && outcome !== 'in_flight';
}

/** In seconds. */
export function durationOf({ startedAt, endedAt }: Revision): number | null {
  return startedAt === null || endedAt === null ? null : Math.max(0, endedAt - startedAt) / 1000;
}

/** Its place in time, for putting rollouts in order. */
export function placeOf(revision: Revision | undefined): number | null {
  return revision?.startedAt ?? revision?.near ?? null;
}

/** The last time at which it is known to have been under way. */
export function lastTimeOf(revision: Revision): number | null {
  return revision.endedAt ?? placeOf(revision);
}

export function isRecent(revision: Revision, now: number): boolean {
  return revision.outcome === 'in_flight' || (lastTimeOf(revision) ?? -Infinity) >= now - RECENT;
}
