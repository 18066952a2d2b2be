// Tells a crash loop from a container that has merely restarted, by one look at its status.
// The words in that status cycle through running, terminated and CrashLoopBackOff, so only counts and times decide.
import type { EndedRun, Pod, PodContainer } from '../model/pod.js';

const RESTARTS_IN_A_LOOP = 3;
/** The kubelet forgets a container's crashes once it has run for this long. */
export const LONG_RUN = 600_000;
/** It restarts a container at once, then after 10 s, then after 20 s, and so on up to five minutes. */
const SECOND_BACK_OFF = 10_000;
const THIRD_BACK_OFF = 20_000;
const LONGEST_BACK_OFF = 300_000;
/** A run shorter than this proves no recovery, however short the one before it was. */
const SHORTEST_PROOF = 120_000;

/** A run that ends with code 0 sooner than this has done no work. */
const SHORTEST_WORK = 10_000;

const WAITS_AFTER_A_CRASH = new Set(['CrashLoopBackOff', 'RunContainerError', 'PostStartHookError']);

/** What earlier looks saw of a container that was crashing at every one of them. */
export interface CrashesSeen {
  restartsAtFirst: number;
  loopingSince: number | null;
}

/** Whether it has just crashed, or has been restarted and has not yet outlasted its last run by far. */
export function isCrashing(container: PodContainer, pod: Pod, now: number, seen?: CrashesSeen): boolean {
  const { waiting, running, ended, previous, restarts } = container;
  const last = ended ?? previous;
  if (last && didItsWork(last, container, pod)) return false;
  if (ended) return ended.finishedAt !== null;
  if (waiting && WAITS_AFTER_A_CRASH.has(waiting.reason)) return true;
  if (restarts === 0) return false;

  const startedAt = running?.startedAt ?? previous?.finishedAt ?? now;
  const averageRun = (startedAt - (pod.startedAt ?? -Infinity)) / restarts;
  const lastRun = lengthOf(previous) ?? (seen ? Math.min(averageRun, SHORTEST_PROOF) : averageRun);
  const proof = Math.min(LONG_RUN, Math.max(SHORTEST_PROOF, 2 * lastRun));
  return lastRun < LONG_RUN && now - startedAt < proof;
}

/** A worker may exit when it is done. A liveness probe can end a run with code 0 too, but that run was never ready. */
function didItsWork(run: EndedRun, { runsOnce }: PodContainer, pod: Pod): boolean {
  if (run.exitCode !== 0 || run.reason === 'OOMKilled') return false;
  const wasReady = (pod.containersUnreadySince ?? Infinity) > (run.startedAt ?? 0);
  return runsOnce || (wasReady && (lengthOf(run) ?? Infinity) >= SHORTEST_WORK);
}

/** For a crashing container: a time by which it had had its third restart in quick succession, if that is proved. */
export function loopingSince(
  container: PodContainer,
  pod: Pod,
  now: number,
  seen?: CrashesSeen,
): number | null {
  const { running, ended, previous, restarts } = container;
  if (restarts < RESTARTS_IN_A_LOOP) return null;
  if ([ended, previous].some((run) => (lengthOf(run) ?? 0) >= LONG_RUN)) return null;
  if (typeof seen?.loopingSince === 'number') return seen.loopingSince;

  // The count never resets, so an older pod may owe it to crashes long ago. Its back-off does reset.
  const latest = running ?? ended;
  const age = ((latest ?? previous)?.startedAt ?? now) - (pod.startedAt ?? -Infinity);
  const wereSeen = restarts - (seen?.restartsAtFirst ?? restarts) >= RESTARTS_IN_A_LOOP;
  const wereQuick = hasBackedOffThrice(container) ?? age / restarts <= LONGEST_BACK_OFF;
  if (age >= LONG_RUN && !wereSeen && !wereQuick) return null;

  const previousCounts = !latest || restarts > RESTARTS_IN_A_LOOP;
  return (previousCounts ? previous?.startedAt : null) ?? latest?.startedAt ?? now;
}

/** No restart in a loop takes longer than a run and a back-off. */
export function loopsAtMostSince({ restarts, ended, previous }: PodContainer, pod: Pod, now: number): number {
  const run = Math.max(LONG_RUN, lengthOf(ended ?? previous) ?? 0);
  return Math.max(pod.startedAt ?? 0, now - (restarts + 1) * (run + LONGEST_BACK_OFF));
}

/** When the kubelet next tried to start a container whose last run has ended. */
export function restartDueAt({ previous, restarts }: PodContainer): number | null {
  if (!previous?.finishedAt) return null;
  const atOnce = restarts === 0 || (lengthOf(previous) ?? 0) >= LONG_RUN;
  return (
    previous.finishedAt + (atOnce ? 0 : Math.min(LONGEST_BACK_OFF, SECOND_BACK_OFF * 2 ** (restarts - 1)))
  );
}

/** Whether a set's counts changed so lately, and so long after its start, that a crash loop could be the reason. */
export function mayHaveCrashedLately(
  set: { createdAt: number | null; statusWrittenAt: number | null },
  now: number,
): boolean {
  if (set.statusWrittenAt === null) return false;
  const hadTimeToLoop = set.statusWrittenAt - (set.createdAt ?? 0) >= SECOND_BACK_OFF + THIRD_BACK_OFF;
  return hadTimeToLoop && now - set.statusWrittenAt < LONG_RUN;
}

/** By the wait that came before the latest run, or by the longer one that the kubelet announces after it. */
function hasBackedOffThrice({ waiting, running, ended, previous }: PodContainer): boolean | null {
  const [, minutes = 0, seconds] = /^back-off (?:(\d+)m)?(\d+)s/.exec(waiting?.message ?? '') ?? [];
  if (seconds) return (Number(minutes) * 60 + Number(seconds)) * 1000 > THIRD_BACK_OFF;
  const startedAt = running?.startedAt ?? ended?.startedAt ?? ended?.finishedAt;
  return startedAt && previous?.finishedAt ? startedAt - previous.finishedAt >= THIRD_BACK_OFF : null;
}

/** A command that could not be started has only an end. A run that was lost with its node has neither time. */
function lengthOf(run: EndedRun | null): number | null {
  return run?.finishedAt ? run.finishedAt - (run.startedAt ?? run.finishedAt) : null;
}
