// What one list shows of a Deployment, with no memory.
import { isConsistent, isTorn, lacksSets, newSetOf } from '../model/consistency.js';
import type { ListTime } from '../model/list-time.js';
import { muteOf, type Mute } from '../model/mute.js';
import {
  conditionOf,
  isLive,
  isPending,
  total,
  type Condition,
  type Counts,
  type Deployment,
  type Family,
  type ReplicaSet,
} from '../model/objects.js';
import { floorOf } from './floor.js';

export interface Status extends Family {
  list: ListTime;
  /** False if its sets were left out of the list, so that their absence says nothing. */
  setsRead: boolean;
  /** Its sets do not add up to its counts. */
  torn: boolean;
  /** Only such a list decides how a rollout ended. */
  consistent: boolean;
  newSet: ReplicaSet | null;
  /** The others that have or want pods, newest first; or else the one before the new set. */
  oldSets: ReplicaSet[];
  /** The new set was used before, under an earlier revision. */
  reused: boolean;
  /** It moves only forward, even while a rollback waits to be observed. The controller numbers a set first. */
  revision: number | null;
  counts: Counts | null;
  floor: number | null;
  pending: boolean;
  /** These two go by available pods, as the controller does. */
  noneAvailable: boolean;
  tooFewAvailable: boolean;
  /** These two go by Ready pods, which take traffic while they still wait out `minReadySeconds`. */
  noneReady: boolean;
  tooFewReady: boolean;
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
  /** Every pod of the current template is available, or the controller says that every pod was. */
  finished: boolean;
  /** How long it may go without progress, in milliseconds. */
  deadline: number;
  mute: Mute | null;
}

export interface StatusSettings {
  /** The deadline, in milliseconds, of a Deployment that has disabled its own. */
  stallAfter: number;
  mutedNamespaces?: RegExp | undefined;
}

export const TIMED_OUT = 'ProgressDeadlineExceeded';
export const FINISHED = 'NewReplicaSetAvailable';
export const SET_REFUSED = 'ReplicaSetCreateError';
const IN_FLIGHT = ['NewReplicaSetCreated', 'FoundNewReplicaSet', 'ReplicaSetUpdated', TIMED_OUT, SET_REFUSED];

export function readStatus(family: Family, list: ListTime, settings: StatusSettings): Status {
  const { deployment, sets } = family;
  const { desired, deleting } = deployment;
  const setsRead = !lacksSets(family);
  const newSet = newSetOf(family);
  const others = sets.filter((set) => set !== newSet);
  const live = others.filter(isLive);
  const overtaken = (others[0]?.revision ?? 0) > (newSet?.revision ?? 0);
  const pending = isPending(deployment);
  // An unobserved generation's status describes an earlier spec, and stays frozen even through an outage.
  const counts = deployment.counts && pending && setsRead ? countsOf(sets, newSet) : deployment.counts;
  const floor = floorOf(deployment.strategy, desired);
  const blockedBy = blockerOf(family);

  const condition = conditionOf(deployment, 'Progressing') ?? null;
  const named = setNamedBy(condition);
  const progressing = pending || others.some(({ name }) => name === named) ? null : condition;
  const timedOut = progressing?.status === 'False' && progressing.reason === TIMED_OUT;

  const replaced = counts !== null && counts.current <= desired && counts.updated >= desired;
  const settled = replaced && counts.available >= desired && !pending && blockedBy === null;
  // Sets are listed after Deployments, so one from a change made in between is not an old one.
  const isLater = (set: ReplicaSet): boolean =>
    !pending && (set.revision ?? 0) > (deployment.revision ?? Infinity);
  const changing = setsRead
    ? newSet === null || !live.every(isLater)
    : counts !== null && counts.updated < counts.current;
  const isUnderWay = timedOut || (!settled && (changing || IN_FLIGHT.includes(condition?.reason ?? '')));
  const inFlight = isUnderWay && desired > 0 && counts !== null && !deleting;
  return {
    deployment,
    sets,
    list,
    setsRead,
    torn: isTorn(family),
    consistent: isConsistent(family),
    newSet,
    oldSets: live.length > 0 ? live : others.slice(0, 1),
    reused: newSet !== null && (newSet.earlierRevisions.length > 0 || overtaken),
    revision: Math.max(deployment.revision ?? 0, newSet?.revision ?? 0) || null,
    counts,
    floor,
    pending,
    // The Available condition is True with nothing available whenever the floor is 0.
    noneAvailable: desired > 0 && counts?.available === 0,
    tooFewAvailable: counts !== null && floor !== null && counts.available < floor,
    noneReady: desired > 0 && counts?.ready === 0 && !deleting,
    tooFewReady: counts !== null && counts.ready < (floor ?? 0) && !deleting,
    replaced,
    settled,
    blockedBy,
    progressing,
    timedOut,
    inFlight,
    // While it is paused, the controller leaves a timeout standing even when no pods are wanted any more.
    finished: settled ? desired === 0 || !timedOut : !inFlight && progressing?.reason === FINISHED,
    deadline: deadlineOf(deployment, settings),
    mute: muteOf(deployment, settings.mutedNamespaces, list.isDump ? list.wall : list.to),
  };
}

/** The API keeps a Deployment's own deadline above its `minReadySeconds`, but knows nothing of --stall-after. */
function deadlineOf(
  { deadlineSeconds, minReadySeconds }: Deployment,
  { stallAfter }: StatusSettings,
): number {
  if (deadlineSeconds !== null) return deadlineSeconds * 1000;
  const minReady = minReadySeconds * 1000;
  return minReady < stallAfter ? stallAfter : minReady + stallAfter;
}

function countsOf(sets: ReplicaSet[], newSet: ReplicaSet | null): Counts {
  return {
    current: total(sets, 'current'),
    updated: newSet?.current ?? 0,
    ready: total(sets, 'ready'),
    available: total(sets, 'available'),
  };
}

function blockerOf({ deployment, sets }: Family): string | null {
  const condition = blockingCondition(deployment);
  if (condition) return condition.message ?? condition.reason ?? condition.type;
  // On a paused Deployment the failure shows only on the set.
  return sets.find((set) => set.failure !== null)?.failure ?? null;
}

export function wantsPods({ deployment }: Status): boolean {
  return deployment.desired > 0 && !deployment.deleting;
}

/** A fingerprint also changes with the wire format or the API server's version. A generation does not. */
export function templateChanged(
  { deployment: before }: { deployment: Pick<Deployment, 'generation' | 'template'> },
  { deployment }: Status,
): boolean {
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
