// Each problem that is timed: when it holds, and when the cluster says that it began.
import { conditionOf } from '../model/objects.js';
import { whyNoCause } from '../status/diagnosis.js';
import { blockingCondition, wantsPods, type Status } from '../status/status.js';
import { isQuiet, type State } from './state.js';
import { isAfter, onePodIsEnough, shortSince, unobservedSince } from './times.js';

export interface Situation extends State {
  lostPods: boolean | null;
}

export interface IncidentRule {
  holds: (now: Situation) => boolean;
  /** The latest time at which it can have begun, by the cluster's own times. */
  began: (now: State) => number | null | undefined;
  /** It is one side of `down`, and so starts and ends with that. */
  partOfDown?: true;
  /** It does not hold, but that is no proof that it is over. `seen` is false if only an earlier process can have seen it. */
  mayGoOn?: (now: State, seen: boolean) => boolean;
  /** A new revision is a new incident. */
  ofRevision?: true;
}

/** A set's status time is no evidence: a write that only removes its counts does not move it. */
function downSince({ status, diagnosis }: State): number | null {
  const short = shortSince(status);
  if (short !== null && onePodIsEnough(status)) return short;
  const hasAllItsPods = status.replaced;
  const byPods = hasAllItsPods ? diagnosis.unreadySince : null;
  const bound = Math.min(countedAt(status) ?? Infinity, byPods ?? Infinity);
  return bound === Infinity ? null : Math.max(bound, short ?? 0);
}

/** `down` comes before its parts. */
export const INCIDENT_KINDS = {
  down: { holds: ({ status }) => status.noneReady, began: downSince },
  // A Recreate takes every pod away by design, so it is an outage only once its new pods are failing.
  outage: {
    holds: ({ status, lostPods, diagnosis, rollout }) =>
      status.noneReady && (lostPods === true || (diagnosis.failing && !!rollout?.replacesServing)),
    began: downSince,
    partOfDown: true,
  },
  // No stall clock runs for these, as after a scale from zero.
  not_starting: {
    holds: ({ status, rollout, lostPods }) =>
      status.noneReady && lostPods !== true && (!rollout || (status.deployment.paused && !rollout.stall)),
    began: downSince,
    partOfDown: true,
  },
  floor_breach: {
    holds: ({ status }) => status.tooFewReady,
    began: ({ status }) => shortSince(status) ?? countedAt(status),
  },
  blocked: {
    holds: ({ status }) => status.blockedBy !== null && status.counts !== null,
    began: ({ status: { deployment, sets } }) =>
      blockingCondition(deployment)?.updatedAt ?? sets.find((set) => set.failure !== null)?.statusWrittenAt,
  },
  pending: { holds: ({ status }) => status.pending, began: ({ status }) => unobservedSince(status) },
  // A pause counts only while it holds a change back, and that change may be younger.
  paused: {
    holds: ({ status: { deployment, counts, replaced } }) => deployment.paused && !!counts && !replaced,
    began: ({ status }) => (status.newSet ? pausedSince(status) : status.deployment.specWrittenAt),
  },
  failing: {
    holds: ({ diagnosis }) => diagnosis.failing,
    began: ({ diagnosis }) => diagnosis.failingSince,
    mayGoOn: mayStillFail,
    ofRevision: true,
  },
  stalled: {
    holds: ({ rollout }) => !!rollout?.stall,
    began: ({ rollout }) => rollout?.stall?.since,
    // A new process cannot find every stall again, so one that it finds in trouble may have stalled before.
    mayGoOn: (now, seen) => !seen && wantsPods(now.status) && !isQuiet(now),
    ofRevision: true,
  },
} satisfies Record<string, IncidentRule>;

export type IncidentKind = keyof typeof INCIDENT_KINDS;

/** The revision that a problem now counts under. It is 0 for a template that has yet to get a set and a number. */
export function numberAtStake({ status, rollout }: State): number {
  const { newSet, setsRead, deployment, revision } = status;
  return rollout && !newSet && setsRead && !deployment.paused ? 0 : (revision ?? 0);
}

export function pausedSince(status: Status): number | null {
  const condition = conditionOf(status.deployment, 'Progressing');
  if (condition?.reason === 'DeploymentPaused') return condition.updatedAt;
  return status.pending ? unobservedSince(status) : status.deployment.statusWrittenAt;
}

/** Each pod that is lost adds to the Deployment's `unavailableReplicas`, and so moves its status time. */
function countedAt(status: Status): number | null {
  return status.pending ? null : status.deployment.statusWrittenAt;
}

/** Whether a shortage began at this time, and not merely by then. None can begin before `Available` turns false. */
export function isExactStart(status: Status, began: number): boolean {
  return !isAfter(began, shortSince(status) ?? 0);
}

function mayStillFail(now: State): boolean {
  const { status, diagnosis, rollout } = now;
  if (!diagnosis.readsPods || !status.newSet || !wantsPods(status)) return false;
  // The first list is shown before its Pods are read.
  if (isQuiet(now)) return status.list.previous === null && diagnosis.due;
  // Pods may be unreadable for a while, and one that has been replaced has yet to fail.
  return whyNoCause(now) !== null || !!rollout?.stall || status.newSet.available === 0;
}
