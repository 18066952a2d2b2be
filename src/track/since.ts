// Since when a Deployment has been down, below its floor, blocked, pending or paused, and whether it lost pods.
import { blockingCondition, FINISHED, type Facts } from '../status/status.js';
import { conditionOf, isLive } from '../model/objects.js';
import { isAfter, latest, shortSince, unobservedSince } from '../history/times.js';
import { dateOf, type Reading } from './reading.js';

interface Rule {
  holds: (facts: Facts) => boolean;
  /** The latest time at which it can have begun, by the cluster's own times. */
  began: (facts: Facts) => number | null;
}

const RULES = {
  down: {
    holds: ({ down }) => down,
    // Where one pod is enough, being short of pods and having none are the same.
    began: (facts) =>
      ((facts.floor ?? facts.deployment.desired) === 1 ? shortSince(facts) : null) ?? podsChangedAt(facts),
  },
  floor_breach: {
    holds: ({ belowFloor }) => belowFloor,
    began: (facts) => shortSince(facts) ?? podsChangedAt(facts),
  },
  blocked: {
    holds: ({ blockedBy }) => blockedBy !== null,
    began: ({ deployment, sets }) =>
      blockingCondition(deployment)?.updatedAt ??
      sets.find((set) => set.failure !== null)?.statusWrittenAt ??
      null,
  },
  pending: { holds: ({ pending }) => pending, began: unobservedSince },
  paused: {
    holds: ({ deployment }) => deployment.paused,
    began(facts) {
      const condition = conditionOf(facts.deployment, 'Progressing');
      if (condition?.reason === 'DeploymentPaused') return condition.updatedAt;
      return facts.pending ? unobservedSince(facts) : facts.deployment.statusWrittenAt;
    },
  },
} satisfies Record<string, Rule>;

export type DatedTag = keyof typeof RULES;
export const DATED_TAGS = Object.keys(RULES) as readonly DatedTag[];
/** When each of those tags began to hold. One that does not hold is absent. */
export type Since = Partial<Record<DatedTag, number | null>>;

/** On the steady clock. */
export function followSince(earlier: Since, reading: Reading): Since {
  const { facts } = reading;
  const since: Since = {};
  for (const tag of facts.deployment.deleting ? [] : DATED_TAGS) {
    if (!RULES[tag].holds(facts) || (facts.counts === null && tag !== 'pending')) continue;
    const renewed = (tag === 'down' || tag === 'floor_breach') && recoveredBetween(reading);
    since[tag] = (renewed ? null : earlier[tag]) ?? dateOf(reading, RULES[tag].began(facts));
  }
  return since;
}

function podsChangedAt(facts: Facts): number | null {
  const { deployment, sets, pending } = facts;
  const written = sets.map((set) => set.statusWrittenAt);
  const unscaled = pending ? unobservedSince(facts) : deployment.statusWrittenAt;
  // A scale-up that no set has yet taken shows only on the Deployment.
  return latest(pending || !sets.some(isLive) ? [...written, unscaled] : written);
}

/** It had enough pods for a while between two lists at which it had too few. */
function recoveredBetween({ facts, before }: Reading): boolean {
  const [then, now] = [before && shortSince(before), shortSince(facts)];
  return then !== null && now !== null && then !== now;
}

/**
 * Why it is down or below its floor: true if pods that served were lost, false if they have yet to start, as in a
 * first rollout, a scale-up or a Recreate. Null if it is neither, or the cluster cannot say.
 */
export function followLostPods(earlier: boolean | null, reading: Reading, rolling: boolean): boolean | null {
  const { facts, before } = reading;
  if (!facts.down && !facts.belowFloor) return null;
  if (earlier === true && !recoveredBetween(reading)) return true;
  // With no floor, a rollout takes every pod away by design.
  if (rolling && !facts.floor && !facts.deployment.paused) return false;
  if (!before?.counts) return timesShowLostPods(facts);
  if ((facts.counts?.available ?? 0) < before.counts.available) return true;
  const wasShort = before.down || before.belowFloor;
  return wasShort && !recoveredBetween(reading) ? earlier : (timesShowLostPods(facts) ?? false);
}

/** The counts of a scale-up and of a loss are the same, but only a scale-up comes with a write to a set's spec. */
function timesShowLostPods(facts: Facts): boolean | null {
  const { deployment, newSet, sets, progressing, pending } = facts;
  if (pending) return null;
  const announced = progressing?.reason === FINISHED;
  if (announced && newSet?.generation === 1 && newSet.desired > 0) return true;
  const short = shortSince(facts);
  const resizedAt = latest(sets.filter(isLive).map((set) => set.specWrittenAt));
  if (short === null) return null;
  if (deployment.createdAt !== null && !announced && !isAfter(short, deployment.createdAt)) return false;
  // A busy controller writes its first conditions late, so a first rollout may never have had a pod to lose.
  if (facts.revision === 1 && facts.inFlight) return null;
  if (resizedAt === null || isAfter(resizedAt, short)) return null;
  return isAfter(short, resizedAt);
}

/** Whether any pod that is still wanted stopped being available between two lists, even if it is back. */
export function lostAPodBetween(before: Facts, facts: Facts): boolean {
  const [was, is] = [before.deployment, facts.deployment];
  const held = Math.min(before.counts?.available ?? 0, was.desired, is.desired);
  if ((facts.counts?.available ?? 0) < held) return true;
  // A set's status is written only when its counts change. If it is whole both times, they changed and changed back.
  const [then, now] = [wholeSince(before), wholeSince(facts)];
  return before.settled && was.generation === is.generation && then !== null && now !== null && now > then;
}

function wholeSince({ deployment: { desired, terminating }, newSet }: Facts): number | null {
  return newSet?.available === desired && newSet.current === desired && !terminating
    ? newSet.statusWrittenAt
    : null;
}
