// Keeps the record of a Deployment's revisions, from what its sets show and what earlier lists showed.
import type { Change } from '../model/template.js';
import type { Status } from '../status/status.js';
import { howItFared } from './fared.js';
import type { WithIncidents } from './incidents.js';
import { emptiedAt, isRollbackFrom, numberSets, type NumberedSet } from './numbered-sets.js';
import { kindOf, lastDoubtfulCause, ownChangeCause, writerOf } from './origin.js';
import { endingOf } from './outcome.js';
import { hasEnded, isRecent, pairOf, sortTime, type Revision } from './revision.js';
import { cameShortlyBefore } from './times.js';

export interface History extends WithIncidents {
  /** Newest first. */
  revisions: readonly Revision[];
}

interface Lists {
  now: WithIncidents;
  was: Status | undefined;
  sets: ReadonlyMap<number, NumberedSet>;
  /** By number: the revisions as the last list left them, and those that this one has given so far. */
  known: ReadonlyMap<number | null, Revision>;
  updated: Map<number | null, Revision>;
  /** A higher number is news. */
  highestKnown: number;
  lastDoubtfulCause: number;
}

export function followRevisions(
  before: Pick<History, 'status' | 'revisions'> | undefined,
  now: WithIncidents,
): Revision[] {
  const { status, rollout } = now;
  const { deployment, newSet, list } = status;
  const earlier = (before?.revisions ?? []).filter(({ number }) => number !== null);
  const highestSeen = Math.max(earlier[0]?.number ?? 0, before?.status.revision ?? 0);
  // A Deployment that comes into view with several revisions is not new, and its past is no news.
  const hasPast = !before && (list.previous === null || (status.revision ?? 0) > 1);
  const [sets, known] = [numberSets(status), new Map(earlier.map((one) => [one.number, one]))];
  const lists: Lists = {
    now,
    was: before?.status,
    sets,
    known,
    updated: new Map(),
    highestKnown: hasPast ? Infinity : highestSeen,
    lastDoubtfulCause: lastDoubtfulCause(sets, known),
  };
  // A set from a change that was made between the two lists waits for the next refresh.
  const highest = Math.max(deployment.revision ?? Infinity, newSet?.revision ?? 0, highestSeen);
  for (const own of lists.sets.values())
    if (own.number <= highest) lists.updated.set(own.number, revisionOf(own, lists));

  const listed = [...lists.updated.values()];
  const newest = listed.at(-1);
  const deleted = earlier.filter(
    (revision) =>
      !lists.updated.has(revision.number) &&
      (status.torn || ((revision.number ?? 0) < (newest?.number ?? 0) && isRecent(revision, list.to))),
  );
  const numbered = [...deleted.map((revision) => withoutSet(revision, now)), ...listed].sort(
    (a, b) => (b.number ?? 0) - (a.number ?? 0),
  );
  const isNumbered = status.setsRead ? newest?.set === newSet : numbered[0]?.number === status.revision;
  // A change that a pause holds back has not started, however often it is edited.
  const waitsForNumber = rollout !== null && !isNumbered && !(deployment.paused && status.setsRead);
  return waitsForNumber ? [unnumbered(lists), ...numbered] : numbered;
}

function revisionOf(own: NumberedSet, lists: Lists): Revision {
  const { now, sets, known, updated, highestKnown } = lists;
  const { status, rollout } = now;
  const { number, set, usedBefore } = own;
  const was = known.get(number)?.set?.name === set.name ? known.get(number) : undefined;
  const [previous, next] = [sets.get(number - 1), sets.get(number + 1)];
  // A set that is returned to keeps its old number until the controller has seen the change.
  const isCurrent = set === status.newSet && number === set.revision && number >= (status.revision ?? 0);
  const { outcome, endedAt } = outcomeOf(own, was, isCurrent, lists);
  const seenStart = usedBefore !== null && isCurrent ? rollout?.startedAt : null;
  const startedAt = was?.startedAt ?? own.startedAt ?? seenStart ?? null;
  const previousStart = sortTime(updated.get(number - 1));
  const displacedAt =
    usedBefore !== null && previous?.set.revision === number - 1 ? emptiedAt(previous.set) : null;
  const watched = (was?.watched ?? number > highestKnown) || outcome === 'in_flight';
  const hadFailed = (was ?? known.get(usedBefore))?.fared === 'failed';
  const completedBefore = set.earlierRevisions.some((use) => updated.get(use)?.outcome === 'completed');
  // Changes go once the history no longer shows them. A single census may have been asked for older ones.
  const isOld = !!was && lists.was?.list !== status.list && !isRecent(was, status.list.to);
  const changes = isOld ? null : (was?.changes ?? null);
  const { changeCause, cameWithCause } = changeCauseOf(own, was, lists);
  const mayStillFail = !was?.over || cameShortlyBefore(was.endedAt, status.list.previous?.to ?? null);
  return {
    number,
    set: was && number !== set.revision ? was.set : set,
    template: set.template,
    kind: was?.kind ?? kindOf(own, previous, updated.get(usedBefore), changes),
    returnsTo: was ? was.returnsTo : own.isRollback ? usedBefore : null,
    outcome,
    fared: howItFared({ own, next, outcome, watched, hadFailed, completedBefore }, now, lists.was),
    startedAt,
    endedAt,
    estimatedStart:
      startedAt === null
        ? (was?.estimatedStart ?? (Math.max(previousStart ?? 0, displacedAt ?? 0) || null))
        : null,
    watched,
    watchedThroughout:
      (was?.watchedThroughout ?? number > highestKnown) && !(status.list.afterFailure && mayStillFail),
    over: outcome !== 'in_flight' && (status.consistent || !!was?.over),
    comparesWith: was ? was.comparesWith : (previous?.set.name ?? null),
    changes,
    changeCause,
    cameWithCause,
    writtenBy: was?.writtenBy ?? writerOf(status.deployment, startedAt, previousStart),
  };
}

function outcomeOf(
  own: NumberedSet,
  was: Revision | undefined,
  isCurrent: boolean,
  { now: { status, rollout }, sets, known }: Lists,
): Pick<Revision, 'outcome' | 'endedAt'> {
  if (was && hasEnded(was)) return was;
  const wasInFlight = was?.outcome === 'in_flight';
  if (isCurrent && (rollout || (wasInFlight && !status.consistent)))
    return { outcome: 'in_flight', endedAt: null };
  const [previous, next] = [sets.get(own.number - 1), sets.get(own.number + 1)];
  const returnedTo = next?.usedBefore ? known.get(next.usedBefore)?.set : null;
  const beforeReturn = returnedTo && returnedTo.revision === next?.usedBefore ? returnedTo : null;
  const ending = status.consistent && endingOf({ status, own, previous, next, beforeReturn, wasInFlight });
  return ending || { outcome: null, endedAt: null };
}

function changeCauseOf(
  own: NumberedSet,
  was: Revision | undefined,
  { sets, highestKnown, lastDoubtfulCause }: Lists,
): Pick<Revision, 'changeCause' | 'cameWithCause'> {
  const { number, set } = own;
  // A set that is used again no longer shows the cause of its earlier use.
  if (was && (was.cameWithCause || number !== set.revision))
    return { changeCause: was.changeCause, cameWithCause: was.cameWithCause };
  const changeCause = number > lastDoubtfulCause ? ownChangeCause(own, sets.get(number - 1)) : null;
  return { changeCause, cameWithCause: changeCause !== null && !was && number > highestKnown };
}

/** A rollout whose set the controller has yet to make or number, or whose sets were not listed. */
function unnumbered({ now: { status, rollout }, sets }: Lists): Revision {
  const { deployment, newSet, setsRead } = status;
  const usedBefore = newSet?.revision ?? null;
  return {
    number: setsRead ? null : deployment.revision,
    set: newSet,
    template: deployment.template,
    kind: null,
    returnsTo: usedBefore !== null && isRollbackFrom(sets.get(usedBefore + 1)) ? usedBefore : null,
    outcome: 'in_flight',
    fared: 'unknown',
    startedAt: rollout?.startedAt ?? null,
    endedAt: null,
    estimatedStart: deployment.specWrittenAt,
    watched: true,
    watchedThroughout: false,
    over: false,
    comparesWith: null,
    changes: null,
    changeCause: null,
    cameWithCause: false,
    writtenBy: null,
  };
}

function withoutSet(revision: Revision, now: WithIncidents): Revision {
  const { status, rollout } = now;
  const isInFlight = rollout !== null && revision.number === status.revision;
  return {
    ...revision,
    outcome: revision.outcome === 'in_flight' && !isInFlight ? null : revision.outcome,
    over: revision.over || status.consistent,
    comparesWith: status.torn ? revision.comparesWith : null,
  };
}

/** Any two templates that have been compared may be those of a revision and of the one before it. */
export function withChanges(
  revisions: readonly Revision[],
  pair: string,
  changes: Change[] | null,
): Revision[] {
  return revisions.map((revision) =>
    pairOf(revision.comparesWith, revision.template) === pair
      ? { ...revision, comparesWith: null, changes }
      : revision,
  );
}
