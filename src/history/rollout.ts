// The stall clock. Kubernetes misses many stalls and clears others by accident, so each rollout is timed here too.
import { hasFinished, templateChanged, type Facts } from '../status/status.js';
import { conditionOf, type Condition } from '../model/objects.js';
import {
  isUnannouncedRollback,
  mayPredateProgress,
  resumedAt,
  rollbackStartedAt,
  templateSetAt,
  wasNeverResumed,
  wasOnlyResized,
} from './times.js';
import {
  addAttempt,
  bestOf,
  hasGained,
  shareOneDeadline,
  updateBest,
  type Attempts,
  type Best,
} from './progress.js';
import { dateOf, steadyTime, type Reading } from '../track/reading.js';

export interface ClockSettings {
  /** The deadline, in milliseconds, of a Deployment that has disabled its own. */
  stallAfter: number;
  /** A gate counts only the templates that it saw, so that earlier bad releases do not fail this one. */
  onlySeenTemplates?: boolean;
}

export interface Stall {
  reason: 'deadline_exceeded' | 'no_progress';
  since: number;
  idleSince: number;
}

/** Of the rollout in flight. Its times are on the steady clock. */
export interface Clock {
  startedAt: number | null;
  /** When it was last given a whole deadline for a reason other than progress: its start, or a resume. */
  resetAt: number;
  gainedAt: number | null;
  best: Best;
  /** Null once a new pod has been available. */
  attempts: Attempts | null;
  stall: Stall | null;
  /** Identifies a Progressing condition that is older than the template or the last progress. */
  outdated: string | null;
}

/** Null while no rollout is in flight. `completed` says that the current revision is known to have finished. */
export function followClock(
  earlier: Clock | null,
  reading: Reading,
  completed: boolean,
  settings: ClockSettings,
): Clock | null {
  const { facts, before } = reading;
  if (facts.deployment.deleting || facts.counts === null) return null;
  const changed = before !== null && templateChanged(before.deployment, facts.deployment);
  const begins = changed || (!earlier && isUnderWay(facts, completed));
  const clock = begins ? startClock(reading, changed, earlier, settings) : earlier;
  if (!clock || hasFinished(facts, freshCondition(clock, facts))) return null;
  const moved = Object.values(MOVES).reduce((sofar, move) => ({ ...sofar, ...move(sofar, reading) }), clock);
  return { ...moved, stall: stallOf(moved, reading, deadlineOf(facts, settings)) };
}

function isUnderWay(facts: Facts, completed: boolean): boolean {
  return facts.inFlight || (!completed && isUnannouncedRollback(facts));
}

/** `changed` is false for a rollout that was already under way when this process first saw it. */
function startClock(
  reading: Reading,
  changed: boolean,
  earlier: Clock | null,
  settings: ClockSettings,
): Clock {
  const { facts, before } = reading;
  const { newSet, reused, pending } = facts;
  const isDump = reading.to === Infinity;
  const setAt = dateOf(reading, templateSetAt(facts));
  const resumed = changed || wasNeverResumed(facts) ? -Infinity : dateOf(reading, resumedAt(facts));
  // Going back before the controller has made another set leaves no mark on the one gone back to.
  const returned = reused || (before?.counts != null && before.newSet?.name === newSet?.name);
  const recordedStart = reused ? rollbackStartedAt(facts) : returned ? null : newSet?.createdAt;
  const hasPods = newSet !== null && newSet.current > 0 && !(returned && pending);
  const gainIsDated = hasPods && (newSet.statusWrittenAt !== null || (changed && !returned));
  const countUnseen = !settings.onlySeenTemplates && !isDump;
  const attempts = addAttempt(earlier?.attempts ?? null, reading, setAt, countUnseen);
  const outdated = changed ? before : facts.timedOut && !isDump && mayPredateProgress(facts) ? facts : null;
  return {
    startedAt: steadyTime(reading, recordedStart) ?? (changed ? setAt : null),
    resetAt: Math.max(setAt, resumed),
    gainedAt: gainIsDated ? dateOf(reading, newSet.statusWrittenAt) : null,
    best: bestOf(newSet, !changed),
    attempts: { ...attempts, since: Math.max(attempts.since, resumed) },
    stall: null,
    outdated: outdated && conditionKey(outdated),
  };
}

/** What can happen between two lists. Each gives what it changes, or null if it did not happen. They apply in order. */
const MOVES: Record<string, (clock: Clock, reading: Reading) => Partial<Clock> | null> = {
  resumed({ attempts }, reading) {
    const { facts, before } = reading;
    if (!before || facts.deployment.paused) return null;
    const [was, is] = [before.deployment, facts.deployment];
    const recorded = resumedAt(facts) !== resumedAt(before);
    // A pause and its resume can both fall between two lists. Each raises the generation.
    const writes = is.generation - was.generation - Number(is.desired !== was.desired);
    const unseen = recorded && (writes >= 2 || facts.progressing?.reason === 'DeploymentResumed');
    if (!was.paused && !unseen) return null;
    const resetAt = dateOf(reading, recorded && !facts.pending ? resumedAt(facts) : null);
    return { resetAt, outdated: null, attempts: attempts && { ...attempts, since: resetAt } };
  },

  gotItsSet({ startedAt, resetAt }, reading) {
    const { newSet } = reading.facts;
    if (!newSet || reading.before?.newSet !== null) return null;
    return {
      startedAt: startedAt ?? steadyTime(reading, newSet.createdAt),
      resetAt: Math.max(resetAt, dateOf(reading, newSet.createdAt)),
    };
  },

  served: (_, { facts }) => (facts.newSet?.available ? { attempts: null } : null),

  gained({ best, attempts, outdated }, reading) {
    const { facts, before } = reading;
    if (!facts.newSet || !hasGained(best, facts.newSet) || shareOneDeadline(attempts)) return null;
    return {
      gainedAt: dateOf(reading, facts.newSet.statusWrittenAt),
      stall: null,
      outdated: before?.timedOut ? conditionKey(before) : outdated,
    };
  },

  /** Pods that the set was told to give up are no loss, so its best counts start afresh. */
  counted({ best }, { facts: { newSet, deployment }, before }) {
    const was = before?.newSet;
    if (!newSet) return null;
    const shrunk =
      was?.name === newSet.name &&
      (Math.max(was.desired, was.current) > newSet.desired ||
        (before?.deployment.desired ?? 0) > deployment.desired);
    return { best: shrunk ? { ...bestOf(newSet), hadPod: best.hadPod } : updateBest(best, newSet) };
  },

  resized: ({ gainedAt, resetAt }, { facts }) =>
    wasOnlyResized(facts) && gainedAt !== null ? { gainedAt: Math.min(gainedAt, resetAt) } : null,
};

export function idleSinceOf({ attempts, resetAt, gainedAt }: Clock): number {
  return shareOneDeadline(attempts) ? attempts.since : Math.max(resetAt, gainedAt ?? -Infinity);
}

/** The API keeps a Deployment's own deadline above its `minReadySeconds`, but knows nothing of --stall-after. */
export function deadlineOf({ deployment }: Facts, { stallAfter }: ClockSettings): number {
  if (deployment.deadlineSeconds !== null) return deployment.deadlineSeconds * 1000;
  const minReady = deployment.minReadySeconds * 1000;
  return minReady < stallAfter ? stallAfter : minReady + stallAfter;
}

/** The one place that decides a stall. It lasts until the rollout gains or ends, and keeps its times. */
function stallOf(clock: Clock, reading: Reading, deadline: number): Stall | null {
  const { facts, from } = reading;
  const idleSince = idleSinceOf(clock);
  const overdue = !facts.deployment.paused && from - idleSince >= deadline;
  const own: Stall | null =
    clock.stall ?? (overdue ? { reason: 'no_progress', since: idleSince + deadline, idleSince } : null);
  const condition = facts.timedOut ? freshCondition(clock, facts) : null;
  if (!condition) return own;
  const since = steadyTime(reading, condition.updatedAt) ?? from;
  if (own && (clock.stall || own.since < since)) return { ...own, reason: 'deadline_exceeded' };
  // The deadline may have been raised since the controller spoke, but no set was idle before it existed.
  const createdAt = steadyTime(reading, facts.newSet?.createdAt) ?? -Infinity;
  return { reason: 'deadline_exceeded', since, idleSince: Math.max(since - deadline, createdAt) };
}

/** The Progressing condition, unless it is left over from before this rollout or its last progress. */
function freshCondition({ outdated }: Clock, facts: Facts): Condition | null {
  return conditionKey(facts) === outdated ? null : facts.progressing;
}

function conditionKey({ deployment }: Facts): string {
  const condition = conditionOf(deployment, 'Progressing');
  return JSON.stringify([condition?.reason, condition?.updatedAt, condition?.message]);
}
