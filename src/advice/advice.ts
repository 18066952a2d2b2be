// Whether a Deployment needs advice, and the advice: the suspect, and the way back.
import { lostPodsOf } from '../history/incidents.js';
import { pairOf } from '../history/revision.js';
import type { History } from '../history/revisions.js';
import { heldSince, isRecovering, troubleSince } from '../history/since.js';
import { isQuiet, type State } from '../history/state.js';
import type { Comparison } from '../model/template.js';
import { CONTAINER_FAILURES } from '../status/trouble.js';
import { recentRelease, undoesOldRelease, type Evidence, type Release } from './evidence.js';
import { goodRevision } from './good-revision.js';
import { lostPodsAt } from './onset.js';
import type { Suspect } from './suspect-kinds.js';
import { suspectOf } from './suspect.js';
import { wayBackOf, type NoWayBack, type WayBack } from './way-back.js';

/** A Recreate is down by design for a while, and a canary's pod takes a while to start. */
const BRIEFLY = 60_000;

/** Two templates that have been read, by `pairOf`. `comparison` is null if one of them was not to be had. */
export interface Compared {
  pair: string;
  comparison: Comparison | null;
}

export interface Advice extends Release {
  /** The set whose template is wanted. With no baseline it is the new set's own, for what that reads. */
  comparesWith: string | null;
  compared: Compared | null;
  /** When the wider outage began that it is part of. It stays, even when the others recover first. */
  onset: number | null;
  /** Null without trouble, or without evidence. */
  suspect: Suspect | null;
  /** Both are null unless the Deployment needs a way back. */
  wayBack: WayBack | null;
  noWayBack: NoWayBack | null;
  /** It was given on a torn list, for want of a better one. */
  provisional: boolean;
}

const NO_ADVICE: Advice = {
  followsRelease: false,
  releasedAt: null,
  baseline: null,
  comparison: null,
  comparesWith: null,
  compared: null,
  onset: null,
  suspect: null,
  wayBack: null,
  noWayBack: null,
  provisional: false,
};

export function advise(
  before: (History & { advice: Advice }) | undefined,
  history: History,
  news: Partial<Pick<Advice, 'compared' | 'onset'>> = {},
): Advice {
  const { status, rollout, diagnosis } = history;
  if (isQuiet(history) && !rollout && !isRecovering(history)) return NO_ADVICE;
  const { compared = before?.advice.compared ?? null } = news;
  const goesOn = isRecovering(history) || troubleSince(history) !== null || lostPodsAt(history) !== null;
  const onset = news.onset ?? (goesOn ? (before?.advice.onset ?? null) : null);
  const isSameSpec = before?.status.deployment.generation === status.deployment.generation;
  const stands =
    isSameSpec && !before.advice.provisional && (before.advice.wayBack ?? before.advice.noWayBack);
  const allServe = status.newSet?.ready === status.newSet?.current && !diagnosis.failing;
  const isBetweenCrashes = allServe && Object.keys(diagnosis.crashes).length > 0;
  if ((status.torn || isBetweenCrashes) && stands && onset === before.advice.onset)
    return { ...before.advice, compared };

  const good = goodRevision(history);
  const previous = status.sets.find((set) => set !== status.newSet) ?? null;
  const baseline = good && !undoesOldRelease(history, good.set) ? good.set : previous;
  const isOfBaseline = compared?.pair === pairOf(baseline?.name, status.deployment.template);
  const release = {
    ...recentRelease(history),
    baseline,
    comparison: isOfBaseline ? compared.comparison : null,
  };
  const evidence: Evidence = { ...history, ...release, onset };

  const inTrouble = isInTrouble(history);
  const suspect = inTrouble || onset !== null || hasLasted(history) ? suspectOf(evidence) : null;
  const way = inTrouble || suspect || isPausedUnready(history) ? wayBackOf(evidence, suspect, good) : null;
  return {
    ...release,
    comparesWith:
      (baseline ?? (suspect?.because === 'long_after_release' ? status.newSet : null))?.name ?? null,
    compared,
    onset,
    suspect,
    wayBack: typeof way === 'string' ? null : way,
    noWayBack: typeof way === 'string' ? way : null,
    provisional: status.torn,
  };
}

/** Only a rollout that shows nothing wrong may be let go on. */
export function mayResume({ status, diagnosis, rollout, advice }: State & { advice: Advice }): boolean {
  const isBroken = !!(rollout?.stall ?? diagnosis.cause ?? advice.wayBack ?? advice.noWayBack);
  return status.deployment.paused && !isBroken;
}

function isInTrouble(history: History): boolean {
  const { status, diagnosis, rollout } = history;
  const { deployment, counts, newSet, noneReady, list } = status;
  if (deployment.deleting || counts === null) return false;
  if (rollout?.stall || diagnosis.failing) return true;
  const lasted = (from: number | null | undefined, ms = BRIEFLY): boolean =>
    list.to - (from ?? list.to) >= ms;
  const hasFailed = CONTAINER_FAILURES.has(diagnosis.cause?.reason);
  const [downSince, lostPods] = [heldSince(history, 'down'), lostPodsOf(history)];
  if (isPausedUnready(history) && (hasFailed || lasted(newSet?.statusWrittenAt))) return true;
  if (rollout) return noneReady && (lasted(downSince) || lostPods === true || hasFailed);
  // No stall clock runs after a scale from zero.
  if (noneReady) return lostPods !== false || lasted(downSince, status.deadline);
  return lostPods === true;
}

/** Most pods serve, but the others have failed for good. A rollout that is within its deadline may yet get them going. */
function hasLasted({ status, diagnosis: { cause }, rollout }: State): boolean {
  if (typeof cause?.failingSince === 'number') return true;
  const mayComeRight = rollout !== null && cause?.symptom !== 'node_not_ready';
  return !!cause && !mayComeRight && (cause.reason === 'rejected' || status.list.to - cause.since >= BRIEFLY);
}

/** A paused rollout never stalls, however bad it is. */
function isPausedUnready({ status: { deployment, newSet }, rollout }: State): boolean {
  return (
    deployment.paused && !!rollout && !!newSet && newSet.ready < Math.min(newSet.current, newSet.desired)
  );
}
