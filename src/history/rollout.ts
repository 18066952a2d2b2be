// The stall clock. Kubernetes misses many stalls and clears others by accident, so each rollout is timed here too.
import { conditionOf } from '../model/objects.js';
import { templateChanged, type Status } from '../status/status.js';
import { numberSets } from './numbered-sets.js';
import {
  addAttempt,
  bestOf,
  hasGained,
  shareOneDeadline,
  updateBest,
  type Attempts,
  type Best,
} from './progress.js';
import {
  dateOf,
  isUnannouncedRollback,
  mayPredateProgress,
  resumedAt,
  setsThatNeverServed,
  templateSetAt,
  wasNeverResumed,
  wasOnlyResized,
  type TwoLists,
} from './times.js';

export interface StallSettings {
  /** A gate counts only the templates that it saw, so that earlier bad releases do not fail this one. */
  onlySeenTemplates?: boolean;
}

export interface Stall {
  reason: 'deadline_exceeded' | 'no_progress';
  since: number;
  idleSince: number;
}

/** A template change that is in flight. */
export interface Rollout {
  startedAt: number | null;
  /** When it was last given a whole deadline for a reason other than progress: its start, or a resume. */
  resetAt: number;
  lastProgressAt: number | null;
  stall: Stall | null;
  best: Best;
  /** Null once a new pod has been available. */
  attempts: Attempts | null;
  /** Pods were seen to serve until it began, or until a rollout began that it has cut short. */
  replacesServing: boolean;
  /** Identifies a Progressing condition that is older than the template or the last progress. */
  outdated: string | null;
}

/** Null while no rollout is in flight. `completed` says that the current revision is known to have finished. */
export function followRollout(
  earlier: Rollout | null,
  lists: TwoLists,
  completed: boolean,
  settings: StallSettings,
): Rollout | null {
  const { status, was } = lists;
  if (status.deployment.deleting || status.counts === null) return null;
  const changed = was !== undefined && (templateChanged(was, status) || leftAndCameBack(was, status));
  const isUnderWay = status.inFlight || (!completed && isUnannouncedRollback(status));
  const carried = earlier && afterClockJump(earlier, status.list.clockJump);
  const begun = changed || (!carried && isUnderWay) ? begin(lists, changed, carried, settings) : carried;
  if (!begun || (isOutdated(begun, status) ? status.settled : status.finished)) return null;

  const rollout = { ...begun };
  for (const move of Object.values(MOVES)) Object.assign(rollout, move(rollout, lists));
  return Object.assign(rollout, { stall: stallOf(rollout, status) });
}

/** The template is as it was, but another has had a revision between the two lists. */
function leftAndCameBack(was: Status, { deployment, sets }: Status): boolean {
  const revision = was.newSet === was.sets[0] ? was.newSet.revision : null;
  const edits = deployment.generation - was.deployment.generation;
  return edits >= 2 && revision !== null && (sets[0]?.revision ?? 0) > revision;
}

/** `changed` is false for a rollout that was already under way when this process first saw it. */
function begin(lists: TwoLists, changed: boolean, earlier: Rollout | null, settings: StallSettings): Rollout {
  const { status, was } = lists;
  const { newSet, reused, pending } = status;
  const setAt = dateOf(lists, templateSetAt(status));
  const resumed = changed || wasNeverResumed(status) ? -Infinity : dateOf(lists, resumedAt(status));
  // Going back before the controller has made another set leaves no mark on the one gone back to.
  const returned = reused || (was?.counts != null && was.newSet?.name === newSet?.name);
  const newest = [...numberSets(status).values()].at(-1);
  const recordedStart = newest?.set === newSet && (reused || !returned) ? newest.startedAt : null;
  // Until the controller has seen a return, its set's status is about its earlier use, unless it was written since.
  const writtenAt = returned && pending ? (newSet?.statusWrittenAt ?? 0) : null;
  const isLeftOver = writtenAt !== null && writtenAt < setAt;
  const hasPods = newSet !== null && newSet.current > 0 && !isLeftOver;
  const gainIsDated = hasPods && (newSet.statusWrittenAt !== null || (changed && !returned));
  const unserved = settings.onlySeenTemplates ? [] : setsThatNeverServed(status);
  const attempts = addAttempt(earlier?.attempts ?? null, lists, setAt, unserved);
  // A template from before this process began may have had pods and lost them, unless its sets show otherwise.
  const mayHaveServed = status.list.previous === null && unserved.length === 0;
  const outdated = changed ? was : status.timedOut && mayPredateProgress(status) ? status : undefined;
  return {
    startedAt: recordedStart ?? (changed ? setAt : null),
    // A set that has no pod now may have had one since the return.
    resetAt: Math.max(setAt, resumed, hasPods ? 0 : (writtenAt ?? 0)),
    lastProgressAt: gainIsDated ? dateOf(lists, newSet.statusWrittenAt) : null,
    stall: null,
    best: bestOf(newSet, !changed),
    attempts: mayHaveServed ? null : { ...attempts, since: Math.max(attempts.since, resumed) },
    replacesServing: !!earlier?.replacesServing || [was?.counts, ...status.oldSets].some((one) => one?.ready),
    outdated: outdated ? conditionKey(outdated) : null,
  };
}

/** Setting the API server's clock neither makes a stall nor hides one. */
function afterClockJump(rollout: Rollout, jump: number): Rollout {
  const { resetAt, lastProgressAt, attempts, stall } = rollout;
  return {
    ...rollout,
    resetAt: resetAt + jump,
    lastProgressAt: lastProgressAt && lastProgressAt + jump,
    attempts: attempts && { ...attempts, since: attempts.since + jump },
    stall: stall && { ...stall, since: stall.since + jump, idleSince: stall.idleSince + jump },
  };
}

/** What can happen between two lists. Each gives what it changes, or null if it did not happen. They apply in order. */
const MOVES: Record<string, (rollout: Rollout, lists: TwoLists) => Partial<Rollout> | null> = {
  resumed({ attempts }, lists) {
    const { status, was } = lists;
    if (!was || status.deployment.paused) return null;
    const [then, now] = [was.deployment, status.deployment];
    const recorded = resumedAt(status) !== resumedAt(was);
    // A pause and its resume can both fall between two lists. Each raises the generation.
    const writes = now.generation - then.generation - Number(now.desired !== then.desired);
    const unseen = recorded && (writes >= 2 || status.progressing?.reason === 'DeploymentResumed');
    if (!then.paused && !unseen) return null;
    const resetAt = dateOf(lists, recorded && !status.pending ? resumedAt(status) : null);
    return { resetAt, outdated: null, attempts: attempts && { ...attempts, since: resetAt } };
  },

  gotItsSet({ startedAt, resetAt, best }, lists) {
    const { newSet } = lists.status;
    if (!newSet || lists.was?.newSet !== null || best.hadPod) return null;
    return {
      startedAt: startedAt ?? newSet.createdAt,
      resetAt: Math.max(resetAt, dateOf(lists, newSet.createdAt)),
    };
  },

  served: (_, { status }) => (status.newSet?.available ? { attempts: null } : null),

  gained({ best, attempts, outdated }, lists) {
    const { status, was } = lists;
    if (!status.newSet || !hasGained(best, status.newSet) || shareOneDeadline(attempts)) return null;
    return {
      lastProgressAt: dateOf(lists, status.newSet.statusWrittenAt),
      stall: null,
      outdated: was?.timedOut ? conditionKey(was) : outdated,
    };
  },

  /** Pods that the set was told to give up are no loss, so its best counts start afresh. */
  counted({ best }, { status: { newSet, deployment }, was }) {
    if (!newSet) return null;
    const shrunk =
      was?.newSet?.name === newSet.name &&
      (Math.max(was.newSet.desired, was.newSet.current) > newSet.desired ||
        was.deployment.desired > deployment.desired);
    return { best: shrunk ? { ...bestOf(newSet), hadPod: best.hadPod } : updateBest(best, newSet) };
  },

  resized: ({ lastProgressAt, resetAt }, { status }) =>
    wasOnlyResized(status) && lastProgressAt !== null
      ? { lastProgressAt: Math.min(lastProgressAt, resetAt) }
      : null,
};

/** It has made no progress since this time at the latest. */
export function idleSinceOf({ stall, attempts, resetAt, lastProgressAt }: Rollout): number {
  if (stall) return stall.idleSince;
  return shareOneDeadline(attempts) ? attempts.since : Math.max(resetAt, lastProgressAt ?? resetAt);
}

/** When it stalls unless it gains, or did stall. A pause stops the clock. */
export function stallsAt({ status, rollout }: { status: Status; rollout: Rollout | null }): number | null {
  if (rollout?.stall) return rollout.stall.since;
  return rollout && !status.deployment.paused ? idleSinceOf(rollout) + status.deadline : null;
}

/** The one place that decides a stall. It lasts until the rollout gains or ends, and keeps its times. */
function stallOf(rollout: Rollout, status: Status): Stall | null {
  const due = stallsAt({ status, rollout });
  const isOverdue = due !== null && status.list.from >= due;
  const own: Stall | null =
    rollout.stall ??
    (isOverdue ? { reason: 'no_progress', since: due, idleSince: idleSinceOf(rollout) } : null);
  if (!status.timedOut || isOutdated(rollout, status)) return own;
  const since = status.progressing?.updatedAt ?? status.list.from;
  if (own && (rollout.stall || own.since < since)) return { ...own, reason: 'deadline_exceeded' };
  // The deadline may have been raised since the controller spoke, but no set was idle before it existed.
  const idleSince = Math.max(since - status.deadline, status.newSet?.createdAt ?? -Infinity);
  return { reason: 'deadline_exceeded', since, idleSince };
}

/** The Progressing condition is left over from before this rollout, or from before its last progress. */
function isOutdated({ outdated }: Rollout, status: Status): boolean {
  return outdated !== null && conditionKey(status) === outdated;
}

function conditionKey({ deployment }: Status): string {
  const condition = conditionOf(deployment, 'Progressing');
  return JSON.stringify([condition?.reason, condition?.updatedAt, condition?.message]);
}
