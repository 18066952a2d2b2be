// The gate's decision: from what it knew and one more poll, whether the deploy has passed or failed.
import { isComplete, type ScopeStatus } from '../refresh/snapshot.js';
import { awaitsPods } from '../status/diagnosis.js';
import { ORPHAN_TAG } from '../track/tags.js';
import { missingNames } from './doubts.js';
import { followAll, isUnread, type Followed, type Poll } from './follow.js';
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
  /** Null while it waits. */
  result: Result | null;
}

export const START: Gate = {
  at: 0,
  arrivals: new Map(),
  releases: new Map(),
  present: new Map(),
  awaited: [],
  absent: new Set(),
  blindSince: null,
  soak: null,
  result: null,
};

/** How long errors are ridden out: once a scope has been read, and before that. */
const PATIENCE = { afterSuccess: 60_000, atStart: 10_000 };
const WILL_NOT_PASS = ['unauthorized', 'forbidden', 'credentials', 'tls', 'file'];

export function judge(before: Gate, poll: Poll, goal: Goal): Gate {
  const { snapshot, from, at } = poll;
  const followed = followAll(before, poll, { goal, at, soaking: before.soak !== null });
  const looksDone = isAllDone(followed, poll, goal);
  // Unread Pods stand in the way of a pass, but not of a failure.
  const unreadPods =
    looksDone || before.soak ? snapshot.rows.filter((row) => awaitsPods(row) || row.diagnosis.failure) : [];
  const reasons = [...poll.failures, ...unreadPods.map(({ diagnosis }) => diagnosis.failure)].map(
    (one) => one?.reason ?? 'timeout',
  );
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
  const gate = { ...followed, at, blindSince, soak, result: null };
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

function endOf(gate: Gate, { snapshot }: Poll, reasons: string[], goal: Goal): Result | null {
  const { scopes, orphans } = snapshot;
  const endings = [...gate.releases.values()].flatMap(({ ending }) => ending ?? []);
  if (endings.some((ending) => ending !== 'vanished')) return 'failed';
  if (goal.fatal.includes(ORPHAN_TAG) && orphans.length > 0) return 'failed';

  const blindFor = gate.at - (gate.blindSince ?? gate.at);
  const hopeless =
    reasons.some((reason) => WILL_NOT_PASS.includes(reason) || blindFor >= PATIENCE.afterSuccess) ||
    scopes.some((scope) => (scope.up ? scope.malformed.length > 0 : blindFor >= patienceWith(scope)));
  if (hopeless || endings.length > 0 || missingNames(snapshot, goal.names).length > 0) return 'unreadable';
  return isComplete(snapshot) && gate.present.size + gate.releases.size + gate.awaited.length === 0
    ? 'nothing_found'
    : null;
}

function timeUp(gate: Gate, { snapshot }: Poll, goal: Goal): Result | null {
  const soakGoesOn = gate.soak !== null && gate.blindSince === null && gate.soak.seen < goal.soak;
  if (soakGoesOn || gate.at < decidesBy(gate, goal)) return null;
  return isComplete(snapshot) && gate.blindSince === null ? 'timed_out' : 'blind';
}

function isAllDone({ present, releases, awaited }: Followed, poll: Poll, goal: Goal): boolean {
  return (
    isComplete(poll.snapshot) &&
    awaited.length === 0 &&
    [...present].every(([name, seen]) => releases.has(name) && !isUnread(name, seen, poll, goal)) &&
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
