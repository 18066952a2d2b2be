// What a Deployment's Pods last showed, and whether they should be read again.
import type { ClusterEvent } from '../model/event.js';
import { imagesOf, type Failure, type ReplicaSet } from '../model/objects.js';
import type { Pod } from '../model/pod.js';
import { diagnose, type Cause, type PodFindings } from './cause.js';
import { LONG_RUN, mayHaveCrashedLately } from './crashes.js';
import type { Answer } from './trouble.js';
import { templateChanged, wantsPods, type Status } from './status.js';
import { answerIn } from './warnings.js';

/** Of the current template's Pods. It stands for as long as they cannot be read again. */
export interface Diagnosis extends PodFindings {
  /** False without --pods. */
  readsPods: boolean;
  /** Why pods of `earlierSet` do not serve. */
  earlierCause: Cause | null;
  /** The Pods may show something that they have not yet been read for. */
  due: boolean;
  /** When they were last read, and when that was last tried. A read takes the time of the list before it. */
  readAt: number | null;
  triedAt: number | null;
  /** Why the last try failed. */
  failure: Failure | null;
  /** The same for the Events of the cause's pod. */
  events: { triedAt: number; failure: Failure | null } | null;
}

export interface PodSettings {
  pods?: boolean;
  events?: boolean;
  /** Pods are read even where the counts give no reason to, since a gate must not pass what it has not seen. */
  everyPod?: boolean;
}

export type PodRead = { ok: true; pods: readonly Pod[] } | { ok: false; failure: Failure };

const NOTHING_FOUND = {
  cause: null,
  earlierCause: null,
  failing: false,
  failingSince: null,
  unreadySince: null,
};
const NEVER_READ = { crashes: {}, due: false, readAt: null, triedAt: null, failure: null, events: null };
const PODS_OFF: Diagnosis = { ...NOTHING_FOUND, ...NEVER_READ, readsPods: false };
const UNREAD: Diagnosis = { ...PODS_OFF, readsPods: true };

/** What still holds of a diagnosis at a new list. */
export function followDiagnosis(
  before: { status: Status; diagnosis: Diagnosis } | undefined,
  status: Status,
  { pods, everyPod = false }: PodSettings,
): Diagnosis {
  if (!pods) return PODS_OFF;
  if (!wantsPods(status)) return UNREAD;
  const isSameTemplate = before && !templateChanged(before.status, status);
  const earlier = isSameTemplate ? before.diagnosis : UNREAD;
  if (status.torn && earlier.due) return earlier;
  // Only pods that crash or are evicted can be available and failing at once, and evictions can be far apart.
  const isEvicted = earlier.failing && earlier.cause?.reason === 'evicted' && !earlier.failure;
  if (!isEvicted && !areDue(before?.diagnosis.due ?? false, before?.status, status, everyPod)) return UNREAD;
  const mayStillFail = isEvicted || (earlier.failing && Object.keys(earlier.crashes).length > 0);
  return { ...earlier, ...(status.settled && !mayStillFail && NOTHING_FOUND), due: true };
}

function areDue(wereDue: boolean, was: Status | undefined, status: Status, everyPod: boolean): boolean {
  const { newSet, settled, list } = status;
  if (!newSet?.desired) return false;
  if (!settled || list.isDump) return true;
  const isRewritten = was?.newSet?.statusWrittenAt !== newSet.statusWrittenAt;
  if (everyPod) return wereDue || isRewritten || !was.settled;
  // Without a readiness probe a crashing pod is Ready whenever it runs. Each crash rewrites its set's status.
  if (wereDue) return list.to - (newSet.statusWrittenAt ?? list.to) < LONG_RUN;
  return isRewritten && mayHaveCrashedLately(newSet, list.to);
}

/** During a rollout: the oldest set that still wants pods, which is what served before these changes began. */
export function earlierSet({ oldSets }: Status): ReplicaSet | undefined {
  return oldSets.findLast((set) => set.desired > 0);
}

/** The sets whose Pods to read: the current one, and the earlier one if it lacks pods too or may run another build. */
export function setsToRead(status: Status): ReplicaSet[] {
  const [{ newSet }, earlier] = [status, earlierSet(status)];
  if (!newSet || !earlier) return newSet ? [newSet] : [];
  const sharesAnImage = imagesOf(earlier.template).some((image) => imagesOf(newSet.template).includes(image));
  return sharesAnImage || earlier.ready < earlier.desired ? [newSet, earlier] : [newSet];
}

/** `asked` is the new set as it was when its Pods were asked for. Another list may have come since. */
export function withPods(
  earlier: Diagnosis,
  status: Status,
  asked: ReplicaSet | null,
  read: PodRead,
): Diagnosis {
  const [set, oldSet] = setsToRead(status);
  const now = status.list.to;
  if (!asked || asked.name !== set?.name || !earlier.due) return earlier;
  if (!read.ok) return { ...earlier, triedAt: now, failure: read.failure };

  const of = (owner?: ReplicaSet): Pod[] => read.pods.filter(({ setUid }) => setUid === owner?.podKeys?.uid);
  const seen = now - (earlier.readAt ?? 0) < LONG_RUN ? earlier.crashes : {};
  const found = diagnose(of(set), now, seen, of(oldSet));
  const tried = { ...UNREAD, crashes: found.crashes, readAt: now, triedAt: now };
  // Pods are read after the counts, and a quiet row must not be given a cause by a moment's difference.
  if (status.settled && !found.failing) {
    const changed = asked.available !== set.available || asked.statusWrittenAt !== set.statusWrittenAt;
    return { ...tried, due: changed };
  }
  // Pods forget their earlier restarts, so the time that they prove moves on. The first is kept.
  const failingSince = found.failingSince && Math.min(found.failingSince, earlier.failingSince ?? Infinity);
  const [before, cause] = [earlier.cause, found.cause];
  const isSamePod = cause?.pod.uid === before?.pod.uid && cause?.container === before?.container;
  return {
    ...tried,
    ...found,
    cause: withAnswer(cause, isSamePod ? before?.answer : undefined),
    failingSince,
    earlierCause: diagnose(of(oldSet), now).cause,
    events: cause?.question ? earlier.events : null,
    due: true,
  };
}

export type EventRead = { ok: true; events: readonly ClusterEvent[] } | { ok: false; failure: Failure };

/** `asked` is the cause as it was when its pod's Events were asked for. */
export function withEvents(earlier: Diagnosis, now: number, asked: Cause, read: EventRead): Diagnosis {
  const { cause } = earlier;
  if (cause?.pod.uid !== asked.pod.uid) return earlier;
  return {
    ...earlier,
    cause: read.ok ? withAnswer(cause, answerIn(read.events, cause)) : cause,
    events: { triedAt: now, failure: read.ok ? null : read.failure },
  };
}

export function withAnswer(cause: Cause | null, answer: Answer | undefined): Cause | null {
  return cause && answer && answer.question === cause.question ? { ...cause, ...answer, answer } : cause;
}

/** Its Pods are to be read, and since the last list that has not been tried. */
export function awaitsPods({ status, diagnosis }: { status: Status; diagnosis: Diagnosis }): boolean {
  return diagnosis.due && diagnosis.triedAt !== status.list.to;
}

export type WhyNoCause = 'pods_off' | 'no_sets' | 'read_failed' | 'not_read_yet';

/** Null unless some pods are unready and nothing says why. */
export function whyNoCause(found: { status: Status; diagnosis: Diagnosis }): WhyNoCause | null {
  const { status, diagnosis } = found;
  const pods = status.setsRead ? status.newSet : status.counts;
  if (diagnosis.cause || !wantsPods(status) || !pods || pods.ready >= pods.current) return null;
  if (!diagnosis.readsPods) return 'pods_off';
  if (!status.setsRead) return 'no_sets';
  if (diagnosis.failure) return 'read_failed';
  return diagnosis.readAt === status.list.to ? null : 'not_read_yet';
}

/** While the Pods cannot be read: the time of the read whose findings still stand. */
export function lastReadAt({ failure, cause, readAt }: Diagnosis): number | null {
  return failure && cause ? readAt : null;
}
