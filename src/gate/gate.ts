// The gate's decision: from what it knew and one more poll, whether the deploy has passed or failed.
import { isComplete, type ScopeStatus } from '../refresh/snapshot.js';
import { awaitsPods } from '../status/diagnosis.js';
import { ORPHAN_TAG } from '../track/tags.js';
import { missingNames, readFailures } from './doubts.js';
import { followAll, type Followed, type Poll } from './follow.js';
import type { Goal } from './goal.js';
import { isDone } from './release.js';

export type Result = 'passed' | 'failed' | 'timed_out' | 'unreadable' | 'blind' | 'nothing_found';

/** Times are milliseconds since the wait began. */
export interface Gate extends Followed {
  at: number;
  /** Since when something that it needs has not been read. */
  blindSince: number | null;
  /** For how long everything has been seen to stay healthy, and up to when. Null until the soak begins. */
  soak: { seen: number; until: number } | null;
  /** Since when it has waited only for Jobs that may have been cleaned up. */
  goneSince: number | null;
  /** Null while it waits. */
  result: Result | null;
}

export const START: Gate = {
  at: 0,
  releases: new Map(),
  awaited: [],
  goneSince: null,
  blindSince: null,
  soak: null,
  result: null,
};

/** How long errors are ridden out: once a scope has been read, and before that. */
const PATIENCE = { afterSuccess: 60_000, atStart: 10_000 };
/** Time for the Events of a Job that has gone to be written. */
const EVENT_GRACE = 10_000;
const WILL_NOT_PASS = ['unauthorized', 'forbidden', 'credentials', 'tls', 'file'];

export function judge(before: Gate, poll: Poll, goal: Goal): Gate {
  const { snapshot, from, at } = poll;
  const followed = followAll(before, poll, { goal, at, soaking: before.soak !== null });
  const isRestDone = isAllDone(followed, poll, goal);
  const looksDone = isRestDone && followed.awaited.length === 0;
  const goneSince = isRestDone && !looksDone ? (before.goneSince ?? at) : null;
  // Unread Pods stand in the way of a pass, but not of a failure.
  const rows = looksDone || before.soak ? snapshot.rows : [];
  const reasons = [
    ...readFailures(poll, goal, rows).needed.map(({ reason }) => reason),
    ...rows.filter(awaitsPods).map(() => 'timeout'),
  ];
  const isBlind = reasons.length > 0 || !snapshot.scopes.every(({ up }) => up);
  const blindSince = isBlind ? (before.blindSince ?? at) : null;
  const isHealthy = looksDone && !isBlind;

  // An answer shows only that all was well when it was asked for, and time without an answer proves nothing.
  const watched =
    before.blindSince === null && !isBlind ? Math.max(0, from - (before.soak?.until ?? from)) : null;
  const soak =
    before.soak && wasAllDone(followed, at)
      ? { seen: before.soak.seen + (watched ?? 0), until: watched === null ? at : from }
      : goal.soak > 0 && isHealthy
        ? { seen: 0, until: at }
        : null;
  const gate = { ...followed, at, blindSince, goneSince, soak, result: null };
  const passes = isHealthy && (soak?.seen ?? 0) >= goal.soak;
  return {
    ...gate,
    result: endOf(gate, poll, reasons, goal) ?? (passes ? 'passed' : timeUp(gate, poll, goal)),
  };
}

/** When the gate decides at the latest. A soak that has begun may outlast the timeout. */
export function decidesBy({ soak, blindSince }: Gate, goal: Goal): number {
  if (soak === null) return goal.timeout;
  return blindSince === null
    ? Math.max(goal.timeout, soak.until + goal.soak - soak.seen)
    : goal.timeout + goal.soak;
}

/** When the next poll must begin, so as not to miss the end of the soak or the deadline. */
export function nextPollBy(gate: Gate, goal: Goal): number {
  const { soak, blindSince } = gate;
  return soak && blindSince === null && soak.seen < goal.soak
    ? soak.until + goal.soak - soak.seen
    : decidesBy(gate, goal);
}

function endOf(gate: Gate, { snapshot, present }: Poll, reasons: string[], goal: Goal): Result | null {
  const { scopes, orphans } = snapshot;
  if ([...gate.releases.values()].some(({ ending }) => ending)) return 'failed';
  if (goal.fatal.includes(ORPHAN_TAG) && orphans.length > 0) return 'failed';

  const blindFor = gate.at - (gate.blindSince ?? gate.at);
  const hopeless =
    reasons.some((reason) => WILL_NOT_PASS.includes(reason) || blindFor >= PATIENCE.afterSuccess) ||
    scopes.some((scope) => (scope.up ? scope.malformed.length > 0 : blindFor >= patienceWith(scope)));
  const isJobGone =
    gate.goneSince !== null && gate.at >= Math.min(gate.goneSince + EVENT_GRACE, goal.timeout);
  if (hopeless || isJobGone || missingNames(snapshot, goal.names).length > 0) return 'unreadable';
  return gate.blindSince === null &&
    isComplete(snapshot) &&
    present.size + gate.releases.size + gate.awaited.length === 0
    ? 'nothing_found'
    : null;
}

function timeUp(gate: Gate, { snapshot, unread }: Poll, goal: Goal): Result | null {
  const soakGoesOn = gate.soak !== null && gate.blindSince === null && gate.soak.seen < goal.soak;
  if (soakGoesOn || gate.at < decidesBy(gate, goal)) return null;
  return isComplete(snapshot) && gate.blindSince === null && unread.size === 0 ? 'timed_out' : 'blind';
}

/** Apart from Jobs that may have been cleaned up. */
function isAllDone(
  { releases, awaited }: Followed,
  { snapshot, present, unread }: Poll,
  goal: Goal,
): boolean {
  return (
    isComplete(snapshot) &&
    unread.size === 0 &&
    awaited.every(({ mayBeGone }) => mayBeGone) &&
    [...present.keys()].every((name) => releases.has(name)) &&
    [...releases.values()].every((release) => isDone(release, goal))
  );
}

/** A soak goes on through a scale-up, and starts again after a new template. */
function wasAllDone({ releases }: Followed, at: number): boolean {
  return [...releases.values()].every(({ doneAt }) => doneAt !== null && doneAt < at);
}

function patienceWith({ lastSuccess, failure }: ScopeStatus): number {
  if (lastSuccess !== null) return PATIENCE.afterSuccess;
  return WILL_NOT_PASS.includes(failure?.reason ?? '') ? 0 : PATIENCE.atStart;
}
