// The suspect where containers crash, outgrow their limits or stay unready. The Pods do not say why, so the release is
// named only if it really changed something, the trouble began with it, and nothing earlier fails too.
import { onlyMarks } from '../history/marks.js';
import { sortTime, wasCutShort } from '../history/revision.js';
import { troubleSince } from '../history/since.js';
import { cameShortlyBefore, isAfter, shortSince } from '../history/times.js';
import { namesIn } from '../model/template.js';
import type { Cause } from '../status/cause.js';
import { LONG_RUN } from '../status/crashes.js';
import { earlierSet } from '../status/diagnosis.js';
import { CONTAINER_FAILURES } from '../status/trouble.js';
import {
  changesContainer,
  firstSince,
  hasServed,
  isLongAfter,
  onlyLaterPodsFail,
  reallyDiffers,
  releasedAt,
  rolledOutAt,
  troubleAt,
  type Evidence,
} from './evidence.js';
import { setLeftBehind } from './good-revision.js';
import { theRelease, type Suspect } from './suspect-kinds.js';

export function afterStartSuspect(cause: Cause, evidence: Evidence): Suspect | null {
  if (cause.build === 'other') return theRelease(evidence, 'other_build');
  if (earlierLacksPodsToo(evidence)) return whenEarlierFailsToo(evidence);
  if (beganBeforeThisRollout(evidence))
    return evidence.revisions[1]?.outcome === 'completed'
      ? { kind: 'environment', because: 'before_this_release' }
      : null;
  if (!evidence.rollout && !cameShortlyBefore(rolledOutAt(evidence), troubleAt(evidence)))
    return whenLongAfter(cause, evidence);
  if (setLeftBehind(evidence.status)) return whenGoingBack(evidence);
  if (mayBeUnrelated(cause, evidence)) return null;
  return onlyMarks(evidence.comparison?.changes)
    ? whenOnlyMarked(cause, evidence)
    : whenChanged(cause, evidence);
}

/** A scale-up does not count: it leaves the earlier revision short of pods, while those that it had still serve. */
function earlierLacksPodsToo({ status, diagnosis: { earlierCause }, rollout }: Evidence): boolean {
  const earlier = earlierSet(status);
  const isGrowing = !!earlier?.ready && !!earlierCause && !hasFailed(earlierCause);
  return !!rollout && !!earlier && earlier.ready <= earlier.desired / 2 && !isGrowing;
}

/** The revision before had lost its pods already, long after its own release. */
function beganBeforeThisRollout(evidence: Evidence): boolean {
  const [current, left] = evidence.revisions;
  const shortAt = troubleSince(evidence) ?? shortSince(evidence.status);
  const failedFirst = left?.fared === 'failed' && isAfter(sortTime(current), shortAt);
  return !!evidence.rollout && failedFirst && isLongAfter(releasedAt(left), shortAt);
}

/** A template that never ran, or that may have been crashing ever since, has not been cleared by time. */
function whenLongAfter(cause: Cause, evidence: Evidence): Suspect | null {
  const hasRun = !!cause.servedFor || hasServed(evidence);
  const isCleared =
    hasRun && isLongAfter(rolledOutAt(evidence), Math.min(troubleAt(evidence), cause.notBefore));
  const mayBeItsNode = cause.worksElsewhere !== null && !!cause.servedFor;
  return isCleared && !mayBeItsNode ? { kind: 'environment', because: 'long_after_release' } : null;
}

/**
 * Failing on one node only is as likely that node's fault, or that pod's. Pods that work for long and then turn
 * unready, with no crash, have as likely lost something that they need.
 */
function mayBeUnrelated({ reason, worksElsewhere, servedFor = 0 }: Cause, { comparison }: Evidence): boolean {
  const hasNewLimit = comparison?.changes.some(({ field }) => field.endsWith('limits.memory'));
  return (worksElsewhere !== null && !(reason === 'out_of_memory' && hasNewLimit)) || servedFor >= LONG_RUN;
}

function whenChanged(cause: Cause, evidence: Evidence): Suspect | null {
  const { status, rollout, revisions, baseline } = evidence;
  if (!baseline || !reallyDiffers(evidence)) return null;
  if (onlyLaterPodsFail(evidence) || isUntouchedSidecar(cause, evidence)) return null;
  const first = rollout ? firstSince(evidence, baseline) : revisions.find(({ kind }) => kind !== 'restart');
  if (!rollout && first !== revisions[0] && !cameShortlyBefore(releasedAt(first), troubleAt(evidence)))
    return null;
  const because = rollout ? 'began_with_release' : 'began_after_release';
  return { kind: 'release', because, revision: first?.number ?? status.revision };
}

function hasFailed({ servedFor, reason }: Cause): boolean {
  return !!servedFor || CONTAINER_FAILURES.has(reason);
}

/** A sidecar that the release left alone may as well have lost something of its own. */
function isUntouchedSidecar({ container }: Cause, evidence: Evidence): boolean {
  const [main] = evidence.status.deployment.template.containers;
  return container !== null && container !== main?.name && !changesContainer(evidence, container);
}

/** Its pods may only be on their way to another node, or it may be a bad release that this one fails to mend. */
function whenEarlierFailsToo({ status, diagnosis, revisions }: Evidence): Suspect | null {
  const cause = diagnosis.earlierCause;
  const revision = revisions.find(({ number }) => number === earlierSet(status)?.revision);
  const hadServed = !!cause?.servedFor || revision?.outcome === 'completed';
  if (!cause || !revision || !hasFailed(cause) || cause.symptom === 'node_not_ready') return null;
  const wasLongFine = hadServed && isLongAfter(releasedAt(revision), cause.notBefore);
  const cameWithThisOne = hadServed && !isAfter(sortTime(revisions[0]), cause.since);
  return wasLongFine || (cameWithThisOne && (revision.number === 1 || !!cause.servedFor))
    ? { kind: 'environment', because: 'earlier_fails_too', revision: revision.number }
    : null;
}

/** Nothing is new in a template that has served before. Its data may be, if the one that was left has changed that. */
function whenGoingBack({ revisions, status }: Evidence): Suspect | null {
  const [current, left] = revisions;
  const hadServed = revisions.some(
    ({ number, fared }) => number === current?.returnsTo && fared === 'served',
  );
  return hadServed && ['failed', 'down'].includes(left?.fared ?? '') && !setLeftBehind(status)?.ready
    ? { kind: 'environment', because: 'return_fails_too', revision: current?.returnsTo }
    : null;
}

/** People restart what is already failing, and a release that crashes after a while survives a restart for as long. */
function whenOnlyMarked(cause: Cause, evidence: Evidence): Suspect | null {
  const { revisions, baseline, status, rollout, comparison } = evidence;
  const unmarked = revisions.find(({ set }) => set?.name === baseline?.name);
  const doubts = [
    cause.reason === 'container_config',
    cause.pullsAlways && cause.build === null,
    unmarked && wasCutShort(unmarked),
    status.oldSets.some((set) => set.ready > 0 && (set.revision ?? 0) < (baseline?.revision ?? 0)),
    isAfter(revisions[0]?.startedAt, troubleSince(evidence)),
    !rollout &&
      unmarked?.kind === 'release' &&
      unmarked.number !== 1 &&
      cameShortlyBefore(releasedAt(unmarked), troubleAt(evidence)),
  ];
  if (doubts.some(Boolean)) return null;
  const names = namesIn(comparison?.reads ?? []);
  return { kind: 'configuration', name: names.length === 1 ? names[0] : undefined, because: 'only_marks' };
}
