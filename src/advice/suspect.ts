// Whether the release is at fault. The trouble is dated, and then the question is what changed just before it.
import { lostPodsOf, troubleSince } from '../history/incidents.js';
import { onlyMarks } from '../history/marks.js';
import { rollingBackTo, sortTime, wasCutShort, type Revision } from '../history/revision.js';
import { cameShortlyBefore, isAfter, shortSince } from '../history/times.js';
import { namesIn, needs } from '../model/template.js';
import type { CauseReason } from '../status/pod-trouble.js';
import {
  firstSince,
  mayOnlyBeSlow,
  reallyDiffers,
  rolledOutAt,
  troubleAt,
  wasOnlyDisplaced,
  type Evidence,
} from './evidence.js';
import { changesCannotExplainCause, comesBeforeAnyContainer } from './relevance.js';

export const SUSPECT_KINDS = ['node', 'configuration', 'environment', 'release'] as const;

export interface Suspect {
  kind: (typeof SUSPECT_KINDS)[number];
  /** The node, or the one ConfigMap or Secret. */
  name?: string;
  because:
    | 'one_node'
    | 'needed_before'
    | 'served_with_it'
    | 'long_after_release'
    | 'before_this_release'
    | 'earlier_fails_too'
    | 'return_fails_too'
    | 'only_marks'
    | 'began_with_release'
    | 'began_after_release';
  /** The revision that the evidence speaks of, and how long after its release the trouble began. */
  revision?: number | null;
  after?: number;
}

/** `unknown` ends the search: something speaks against every rule that follows. */
type Rule = (evidence: Evidence) => Suspect | 'unknown' | null;

/** These hold even while most pods serve. */
const OF_SOME_PODS: Record<string, Rule> = {
  'every troubled pod is on one node'({ diagnosis: { cause }, comparison }) {
    // One pod is always on one node. These would fail any new pod, and spare only those that have started.
    if (!cause?.node?.servesElsewhere || cause.missing || cause.symptom === 'no_such_image') return null;
    // Whether a pod outgrows its limit depends on its load as much as on its node.
    if (cause.reason === 'out_of_memory')
      return comparison?.changes.some(({ field }) => field.endsWith('limits.memory')) ? null : 'unknown';
    return cause.node.servesHere ? 'unknown' : { kind: 'node', name: cause.node.name, because: 'one_node' };
  },

  'something is missing that no new template asked for'({ diagnosis, rollout, revisions, comparison }) {
    const missing = diagnosis.cause?.missing;
    if (!missing) return null;
    if (needs(comparison?.earlierReads ?? [], missing))
      return { kind: 'configuration', name: missing.object, because: 'needed_before' };
    if (!rollout && revisions[0]?.outcome === 'completed')
      return { kind: 'configuration', name: missing.object, because: 'served_with_it' };
    return comparison ? null : 'unknown';
  },
};

/** The first that has an answer gives it. */
const RULES: Record<string, Rule> = {
  ...OF_SOME_PODS,

  'the controller has not tried the template': ({ status: { blockedBy, pending, newSet }, rollout }) =>
    blockedBy !== null || (rollout && (pending || !newSet?.current)) ? 'unknown' : null,

  'no release came shortly before'(evidence) {
    const failed = failedEarlier(evidence);
    if (evidence.rollout && !failed?.cameFirst) return null;
    const releasedAt = failed ? releasedAtOf(failed.revision) : rolledOutAt(evidence);
    const beganAt = failed?.at ?? troubleAt(evidence);
    if (releasedAt === null) return 'unknown';
    if (cameShortlyBefore(releasedAt, beganAt)) return null;
    const after = beganAt - releasedAt;
    if (failed) return { kind: 'environment', because: 'before_this_release', after };
    // A template that never ran, or that may have been crashing ever since, has not been cleared by time.
    const hadServed = lostPodsOf(evidence) === true || evidence.revisions[0]?.outcome === 'completed';
    const loopedSince = evidence.diagnosis.cause?.loopsAtMostSince ?? beganAt;
    if (!hadServed || cameShortlyBefore(releasedAt, loopedSince)) return 'unknown';
    return { kind: 'environment', because: 'long_after_release', after };
  },

  'the earlier revision began to fail with this one'(evidence) {
    const failed = failedEarlier(evidence);
    if (!failed || failed.cameFirst) return null;
    const { earlierCause, cause } = evidence.diagnosis;
    const { number, endedAt, watched } = failed.revision;
    // Its pods may only be on their way to another node, or fail for a reason of their own.
    const isAlike =
      !cause ||
      (!!earlierCause &&
        earlierCause.reason !== 'starting' &&
        hasRun(earlierCause.reason) === hasRun(cause.reason));
    const mayBeItsOwn = number !== 1 && cameShortlyBefore(endedAt, failed.at) && !watched;
    if (!cameShortlyBefore(evidence.revisions[0]?.startedAt, failed.at) || !isAlike || mayBeItsOwn)
      return 'unknown';
    return { kind: 'environment', because: 'earlier_fails_too', revision: number };
  },

  'its pods have yet to fail': (evidence) =>
    wasOnlyDisplaced(evidence) ||
    (mayOnlyBeSlow(evidence) && (rollingBackTo(evidence) !== null || !failedEarlier(evidence)))
      ? 'unknown'
      : null,

  'going back did not help'({ revisions: [current, left], revisions, rollout, status }) {
    const leftServes = status.oldSets.some((set) => set.name === left?.set?.name && set.ready > 0);
    if (!rollout || !current?.returnsTo || leftServes) return null;
    const hadServed = revisions.some(
      ({ number, fared }) => number === current.returnsTo && fared === 'served',
    );
    return hadServed && hasLostItsPods(left)
      ? { kind: 'environment', because: 'return_fails_too', revision: current.returnsTo }
      : 'unknown';
  },

  'the template changed only by a mark'(evidence) {
    const { comparison, diagnosis } = evidence;
    if (!comparison || !onlyMarks(comparison.changes)) return null;
    if (mayHaveBeenBadUnmarked(evidence)) return 'unknown';
    if (diagnosis.cause && comesBeforeAnyContainer(diagnosis.cause))
      return { kind: 'environment', because: 'only_marks' };
    const names = namesIn(comparison.reads);
    return { kind: 'configuration', name: names.length === 1 ? names[0] : undefined, because: 'only_marks' };
  },

  'the trouble began with a template that really differs'(evidence) {
    const { baseline, status, diagnosis, rollout, revisions } = evidence;
    if (!baseline || !reallyDiffers(evidence) || changesCannotExplainCause(evidence)) return 'unknown';
    // Without its Pods, nothing tells a bad release from a sick node, or from what also ails the old pods.
    if (rollout && !diagnosis.cause && !!status.newSet?.ready) return 'unknown';
    const failed = failedEarlier(evidence);
    if (!failed && status.oldSets.some((set) => set.ready < set.desired / 2)) return 'unknown';
    const first =
      failed?.revision ??
      (rollout ? firstSince(evidence, baseline) : revisions.find(({ kind }) => kind !== 'restart'));
    if (!rollout && first !== revisions[0] && !cameShortlyBefore(releasedAtOf(first), troubleAt(evidence)))
      return 'unknown';
    const because = rollout && !failed ? 'began_with_release' : 'began_after_release';
    return { kind: 'release', because, revision: first?.number ?? status.newSet?.revision };
  },
};

/** Where only some pods have failed, only the rules about those pods apply. */
export function suspectOf(evidence: Evidence, isInTrouble: boolean): Suspect | null {
  for (const rule of Object.values(isInTrouble ? RULES : OF_SOME_PODS)) {
    const answer = rule(evidence);
    if (answer) return answer === 'unknown' ? null : answer;
  }
  return null;
}

/** People restart what is already failing, and a release that crashes after a while survives a restart for as long. */
function mayHaveBeenBadUnmarked(evidence: Evidence): boolean {
  const { revisions, baseline, status, rollout } = evidence;
  const unmarked = revisions.find(({ set }) => set?.name === baseline?.name);
  const neverTookOver =
    (!!unmarked && wasCutShort(unmarked)) ||
    status.oldSets.some((set) => set.ready > 0 && (set.revision ?? 0) < (baseline?.revision ?? 0));
  const wasJustReleased =
    unmarked?.kind === 'release' &&
    unmarked.number !== 1 &&
    cameShortlyBefore(releasedAtOf(unmarked), troubleAt(evidence));
  const failedBefore = isAfter(revisions[0]?.startedAt, troubleSince(evidence));
  return neverTookOver || failedBefore || (!rollout && wasJustReleased);
}

/** During a rollout: an earlier revision that had been rolled out and then lost its pods, and when it did. */
function failedEarlier(evidence: Evidence): { revision: Revision; at: number; cameFirst: boolean } | null {
  const { revisions, status, rollout } = evidence;
  const index = revisions.findIndex(
    ({ outcome, fared, number }, at) =>
      at > 0 && (outcome === 'completed' || (outcome === null && (number === 1 || fared === 'unknown'))),
  );
  const [revision, next] = [revisions[index], revisions[index - 1]];
  const set = status.sets.find(({ name }) => name === revision?.set?.name);
  if (!rollout || !revision || !next || !hasLostItsPods(revision)) return null;
  const at = troubleSince(evidence) ?? shortSince(status) ?? set?.statusWrittenAt ?? null;
  if (at === null || (set?.ready && !status.tooFewReady)) return null;
  // A Recreate stops the old pods before the new set exists, so only a set that still wants pods failed afterwards.
  return { revision, at, cameFirst: !set?.desired || !isAfter(at, sortTime(next)) };
}

const releasedAtOf = (revision?: Revision): number | null => revision?.endedAt ?? revision?.startedAt ?? null;
const hasLostItsPods = (revision?: Revision): boolean => ['failed', 'down'].includes(revision?.fared ?? '');
const hasRun = (reason: CauseReason): boolean =>
  ['crash_loop', 'out_of_memory', 'not_ready'].includes(reason);
