// What one look at a Deployment shows, with no clock and no memory.
import { floorOf } from './floor.js';
import {
  conditionOf,
  hasTemplateOf,
  isLive,
  isPending,
  total,
  type Condition,
  type Counts,
  type Deployment,
  type Family,
  type ReplicaSet,
} from '../model/objects.js';

export interface Facts extends Family {
  newSet: ReplicaSet | null;
  /** The others that have or want pods, newest first; or else the one before the new set. */
  oldSets: ReplicaSet[];
  /** The new set was used before, under an earlier revision. */
  reused: boolean;
  /** The Deployment's own number, which moves only forward, even while a rollback waits to be observed. */
  revision: number | null;
  counts: Counts | null;
  floor: number | null;
  pending: boolean;
  /** These two go by available pods, as the controller does. */
  down: boolean;
  belowFloor: boolean;
  /** These two go by Ready pods, which take traffic while they still wait out `minReadySeconds`. */
  servesNothing: boolean;
  servesTooFew: boolean;
  /** Every pod is of the current template, and there are as many as desired. */
  replaced: boolean;
  /** All of those are available too, and the controller has nothing left to do. */
  settled: boolean;
  /** The controller's message on why it cannot create pods or the new set. */
  blockedBy: string | null;
  /** The Progressing condition, unless it is about an earlier spec or another set. */
  progressing: Condition | null;
  /** That condition says that the deadline has passed. */
  timedOut: boolean;
  /** The sets or the condition show a template change under way. */
  inFlight: boolean;
}

export const TIMED_OUT = 'ProgressDeadlineExceeded';
export const FINISHED = 'NewReplicaSetAvailable';
export const SET_REFUSED = 'ReplicaSetCreateError';
export const IN_FLIGHT = [
  'NewReplicaSetCreated',
  'FoundNewReplicaSet',
  'ReplicaSetUpdated',
  TIMED_OUT,
  SET_REFUSED,
];

export function factsOf({ deployment, sets, setsRead }: Family): Facts {
  const { desired } = deployment;
  const { newSet, oldSets, reused } = rolesOf(deployment, sets);
  const pending = isPending(deployment);
  // An unobserved generation's status describes an earlier spec, and stays frozen even through an outage.
  const counts =
    deployment.counts && pending && setsRead
      ? {
          current: total(sets, 'current'),
          updated: newSet?.current ?? 0,
          ready: total(sets, 'ready'),
          available: total(sets, 'available'),
        }
      : deployment.counts;
  const floor = floorOf(deployment.strategy, desired);
  const block = blockingCondition(deployment);
  const blockedBy = block
    ? (block.message ?? block.reason ?? block.type)
    : // On a paused Deployment the failure shows only on the set.
      (sets.find((set) => set.failure !== null)?.failure ?? null);

  const condition = conditionOf(deployment, 'Progressing') ?? null;
  const named = setNamedBy(condition);
  const aboutAnother = sets.some((set) => set !== newSet && set.name === named);
  const progressing = pending || aboutAnother ? null : condition;
  const timedOut = progressing?.status === 'False' && progressing.reason === TIMED_OUT;

  const replaced = counts !== null && counts.current <= desired && counts.updated >= desired;
  const settled = replaced && counts.available >= desired && !pending && blockedBy === null;
  // Sets are listed after Deployments, so one from a change made in between is not an old one.
  const isLater = (set: ReplicaSet): boolean =>
    !pending && (set.revision ?? 0) > (deployment.revision ?? Infinity);
  const changing = setsRead
    ? newSet === null || oldSets.some((set) => isLive(set) && !isLater(set))
    : counts !== null && counts.updated < counts.current;
  return {
    deployment,
    sets,
    setsRead,
    newSet,
    oldSets,
    reused,
    revision: deployment.revision ?? newSet?.revision ?? null,
    counts,
    floor,
    pending,
    // The Available condition is True with nothing available whenever the floor is 0.
    down: desired > 0 && counts?.available === 0,
    belowFloor: counts !== null && floor !== null && counts.available < floor,
    servesNothing: desired > 0 && counts?.ready === 0 && !deployment.deleting,
    servesTooFew: counts !== null && counts.ready < (floor ?? 0) && !deployment.deleting,
    replaced,
    settled,
    blockedBy,
    progressing,
    timedOut,
    inFlight:
      desired > 0 &&
      counts !== null &&
      !deployment.deleting &&
      (timedOut || (!settled && (changing || IN_FLIGHT.includes(condition?.reason ?? '')))),
  };
}

/** Mirrors the controller's `FindNewReplicaSet`, which goes by template. */
function rolesOf(deployment: Deployment, sets: ReplicaSet[]): Pick<Facts, 'newSet' | 'oldSets' | 'reused'> {
  // An admission webhook can edit a set's template, so that none matches although the controller counts its pods.
  const reportsUpdated = !isPending(deployment) && (deployment.counts?.updated ?? 0) > 0;
  const newSet =
    sets.find((set) => hasTemplateOf(deployment, set)) ?? (reportsUpdated ? sets[0] : null) ?? null;
  const others = sets.filter((set) => set !== newSet);
  const live = others.filter(isLive);
  const overtaken = (others[0]?.revision ?? 0) > (newSet?.revision ?? 0);
  return {
    newSet,
    oldSets: live.length > 0 ? live : others.slice(0, 1),
    reused: newSet !== null && (newSet.earlierRevisions.length > 0 || overtaken),
  };
}

/**
 * Whether the rollout of the current template is over: every pod is available, or the controller says that every
 * pod was. A caller that knows the Progressing condition to be out of date passes null for it.
 */
export function hasFinished(facts: Facts, condition = facts.progressing): boolean {
  // While it is paused, the controller leaves a timeout standing even when no pods are wanted any more.
  if (facts.settled) return facts.deployment.desired === 0 || !(facts.timedOut && condition);
  return !facts.inFlight && condition?.reason === FINISHED;
}

/** A fingerprint also changes with the wire format or the API server's version. A generation does not. */
export function templateChanged(before: Deployment, deployment: Deployment): boolean {
  return (
    before.generation !== deployment.generation &&
    before.template.fingerprint !== deployment.template.fingerprint
  );
}

export function blockingCondition({ conditions }: Deployment): Condition | undefined {
  return conditions.find(
    ({ type, status, reason }) =>
      (type === 'ReplicaFailure' && status === 'True') || (type === 'Progressing' && reason === SET_REFUSED),
  );
}

export function setNamedBy(condition: Condition | null | undefined): string | undefined {
  return /^ReplicaSet "([^"]+)"/.exec(condition?.message ?? '')?.[1];
}
