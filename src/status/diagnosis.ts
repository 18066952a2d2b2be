// What a Deployment's Pods last showed, and whether they should be read again.
import { diagnose, type Crashes } from './cause.js';
import { LONG_RUN, mayHaveCrashedLately } from './crashes.js';
import type { Facts } from './status.js';
import type { Failure, ReplicaSet } from '../model/objects.js';
import type { Cause, Diagnosis, Pod } from '../model/pod.js';
import { describeFailure } from '../model/scope.js';
import type { List, Reading } from '../track/reading.js';
import type { Row } from '../track/row.js';

/** Of the current template's Pods. Times are on the API server's clock. */
export interface PodNotes {
  setName: string;
  /** Null until they have been read. It stands for as long as they cannot be read again. */
  found: (Diagnosis & { at: number | null; crashes: Crashes; earlierCause: Cause | null }) | null;
  /** Why the last attempt failed. */
  failure: Failure | null;
}

export type PodFindings = Pick<
  Row,
  'cause' | 'causeUnknown' | 'failing' | 'failingSince' | 'clues' | 'earlierCause' | 'podsUnread'
>;

/** Whether the Pods may show something that they have not yet been read for. It lasts until they are. */
export function arePodsDue(
  earlier: boolean,
  { facts, before }: Reading,
  list: List,
  everyPod = false,
): boolean {
  const { newSet, settled } = facts;
  if (!newSet || !wantsPods(facts)) return false;
  const now = list.to + (list.offset ?? 0);
  if (!settled || list.isDump) return true;
  const isRewritten = before?.newSet?.statusWrittenAt !== newSet.statusWrittenAt;
  if (everyPod) return earlier || isRewritten || !before.settled;
  // Without a readiness probe a crashing pod is Ready whenever it runs. Each crash rewrites its set's status.
  if (earlier) return now - (newSet.statusWrittenAt ?? now) < LONG_RUN;
  return isRewritten && mayHaveCrashedLately(newSet, now);
}

function wantsPods({ deployment, newSet }: Facts): boolean {
  return !!newSet?.desired && deployment.desired > 0 && !deployment.deleting;
}

/** The sets whose Pods to read: the current one, and an earlier one if that has lost all its pods too. */
export function setsToRead({ newSet, oldSets }: Facts): ReplicaSet[] {
  return newSet ? [newSet, ...oldSets.filter((set) => set.desired > 0 && set.ready === 0).slice(0, 1)] : [];
}

/** `pods` is the reason, if they could not be read. */
export function notesOfPods(
  earlier: PodNotes | null,
  row: Row,
  pods: readonly Pod[] | Failure,
  now: number | null,
): PodNotes {
  const [set, earlierSet] = setsToRead(row);
  const { found: last = null } = earlier ?? {};
  const setName = set?.name ?? '';
  if ('remedy' in pods) return { setName, found: last, failure: pods };
  const of = (owner?: ReplicaSet): Pod[] => pods.filter(({ setUid }) => setUid === owner?.podKeys?.uid);
  const isRecent = (now ?? Infinity) - (last?.at ?? 0) < LONG_RUN;
  const found = diagnose(of(set), now, isRecent ? last?.crashes : {});
  // Pods forget their earlier restarts, so the time that they prove moves on. The row keeps the first.
  const failingSince = found.failingSince && Math.min(found.failingSince, row.failingSince ?? Infinity);
  const earlierCause = diagnose(of(earlierSet), now).cause;
  return { setName, found: { ...found, failingSince, earlierCause, at: now }, failure: null };
}

/** What still holds of them at a new list. */
export function keptPodNotes(notes: PodNotes | null, facts: Facts, podsDue: boolean): PodNotes | null {
  if (!notes || !podsDue || notes.setName !== facts.newSet?.name) return null;
  // Only a pod that crashes can be available and failing at once.
  const crashes = Object.keys(notes.found?.crashes ?? {}).length > 0;
  return facts.settled && !crashes ? { ...notes, found: null } : notes;
}

export function podFindingsOf(facts: Facts, notes: PodNotes | null, readsPods: boolean): PodFindings {
  const { found = null, failure = null } = notes ?? {};
  // Pods are read after the counts, and a quiet row must not be given a cause by a moment's difference.
  const diagnosis = found?.failing === true || !facts.settled ? found : null;
  const {
    cause = null,
    failing = false,
    failingSince = null,
    clues = null,
    earlierCause = null,
  } = diagnosis ?? {};
  const causeUnknown = hasUnreadyPods(facts) && !cause ? whyUnknown(facts, notes, readsPods) : null;
  const podsUnread = failure && {
    reason: failure.reason,
    message: describeFailure(failure),
    lastReadAt: diagnosis?.at ?? null,
  };
  return { cause, causeUnknown, failing, failingSince, clues, earlierCause, podsUnread };
}

function hasUnreadyPods({ deployment, setsRead, newSet, counts }: Facts): boolean {
  const pods = setsRead ? newSet : counts;
  return !deployment.deleting && deployment.desired > 0 && pods !== null && pods.ready < pods.current;
}

function whyUnknown(facts: Facts, notes: PodNotes | null, readsPods: boolean): Row['causeUnknown'] {
  if (!readsPods) return { reason: 'off', message: 'Pods are not read without --pods' };
  if (!facts.setsRead) return { reason: 'failed', message: 'its ReplicaSets are not in the dump' };
  if (notes?.failure) return { reason: 'failed', message: describeFailure(notes.failure) };
  const message = 'its Pods have not been read yet; each refresh reads a limited number, worst first';
  return notes?.found ? null : { reason: 'waiting', message };
}
