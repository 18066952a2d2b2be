// Whether the release is at fault. The trouble is dated, and then the question is what changed just before it.
import { span } from '../text/time.js';
import type { Revision } from '../history/revisions.js';
import type { Compared } from '../track/row.js';
import { imagesOf, type ReplicaSet } from '../model/objects.js';
import type { CauseReason } from '../model/pod.js';
import { isAfter, shortSince } from '../history/times.js';
import { describeMissing, NO_SUCH_IMAGE } from '../status/messages.js';
import { onlyMarks, type Mark } from '../history/marks.js';
import { mayOnlyBeSlow, wasOnlyDisplaced } from '../words/failure.js';
import { namesIn, needs } from '../model/template.js';
import { cameShortlyBefore, rolledOutAt, troubleAt } from './evidence.js';
import { comesBeforeAnyContainer, isBesideThePoint } from './relevance.js';
import { causeState, inWords } from '../words/wording.js';

export const SUSPECT_KINDS = ['node', 'configuration', 'environment', 'release'] as const;

export interface Suspect {
  kind: (typeof SUSPECT_KINDS)[number];
  /** The node, the one ConfigMap or Secret, or the revision. */
  name: string | null;
  /** One sentence. It holds nothing that moves by itself, since alerts carry it in a label. */
  evidence: string;
}

/** `unknown` ends the search: something speaks against every rule that follows. */
type Rule = (row: Compared) => Suspect | 'unknown' | null;

const MARK_WORDS: Record<Mark, string> = {
  restart: 'a restart',
  reloader: "a reloader's mark",
  checksum: 'a checksum of its configuration',
};

/** These hold even while most pods serve. */
const OF_SOME_PODS: Record<string, Rule> = {
  'every troubled pod is on one node'({ clues, cause, changes }) {
    // One pod is always on one node. These would fail any new pod, and spare only those that have started.
    if (!clues?.node?.servesElsewhere || clues.missing || cause?.detail === NO_SUCH_IMAGE) return null;
    // Whether a pod outgrows its limit depends on its load as much as on its node.
    if (cause?.reason === 'out_of_memory')
      return changes?.some(({ field }) => field.endsWith('limits.memory')) ? null : 'unknown';
    const { name, servesHere } = clues.node;
    const evidence = `Every failing pod is on ${name}, and the same template serves on another node.`;
    return servesHere ? 'unknown' : { kind: 'node', name, evidence };
  },

  'something is missing that no new template asked for'(row) {
    const { missing } = row.clues ?? {};
    if (!missing) return null;
    const blame = (why: string): Suspect => ({
      kind: 'configuration',
      name: missing.object,
      evidence: `${describeMissing(missing)}, and ${why}.`,
    });
    if (needs(row.comparison?.earlierReads ?? [], missing))
      return blame(`${nameOf(row.baseline)} needs it too`);
    if (!row.rolling && row.revisions[0]?.outcome === 'completed')
      return blame('this template has served with it');
    return row.comparison ? null : 'unknown';
  },
};

/** The first that has an answer gives it. */
const RULES: Record<string, Rule> = {
  ...OF_SOME_PODS,

  'the controller has not tried the template': ({ blockedBy, pending, newSet, rolling }) =>
    blockedBy !== null || (rolling && (pending || !newSet?.current)) ? 'unknown' : null,

  'no release came shortly before'(row) {
    const failed = failedEarlier(row);
    if (row.rolling && !failed?.cameFirst) return null;
    const releasedAt = failed ? releasedAtOf(failed.revision) : rolledOutAt(row);
    const beganAt = failed?.at ?? troubleAt(row);
    if (releasedAt === null || beganAt === null) return 'unknown';
    if (cameShortlyBefore(releasedAt, beganAt)) return null;
    // A template that never ran, or that may have been crashing ever since, has not been cleared by time.
    const hadServed = !!failed || row.lostPods === true || row.revisions[0]?.outcome === 'completed';
    if (!hadServed || (!failed && cameShortlyBefore(releasedAt, row.clues?.loopsAtMostSince ?? beganAt)))
      return 'unknown';
    const release = failed ? 'the release before this one' : 'the last release';
    return environment(
      `The trouble began ${span(beganAt - releasedAt)} after ${release}${failed ? ', and before this one' : ''}.`,
    );
  },

  'the earlier revision began to fail with this one'(row) {
    const failed = failedEarlier(row);
    if (!failed || failed.cameFirst) return null;
    const { earlierCause, cause, revisions } = row;
    const [start, { number, endedAt }] = [revisions[0]?.startedAt ?? null, failed.revision];
    // Its pods may only be on their way to another node, or fail for a reason of their own.
    const isAlike =
      !cause ||
      (!!earlierCause &&
        earlierCause.reason !== 'starting' &&
        hasRun(earlierCause.reason) === hasRun(cause.reason));
    const mayBeItsOwn = number !== 1 && cameShortlyBefore(endedAt, failed.at) && !failed.revision.watched;
    if (!cameShortlyBefore(start, failed.at) || !isAlike || mayBeItsOwn) return 'unknown';
    return environment(`Revision ${number ?? 0} served until this rollout began, and has lost its pods too.`);
  },

  'its pods have yet to fail': (row) =>
    wasOnlyDisplaced(row) || (mayOnlyBeSlow(row) && (row.rollback || !failedEarlier(row))) ? 'unknown' : null,

  'going back did not help'({ revisions: [current, left], revisions, rolling, oldSets }) {
    if (!rolling || !current?.returnsTo || oldSets.some((set) => set.name === left?.setName && set.ready > 0))
      return null;
    const hadServed = revisions.some(({ number, fate }) => number === current.returnsTo && fate === 'served');
    const evidence = `Revision ${current.returnsTo} has served before, and fails too now that it is back.`;
    return hadServed && left?.fate === 'failed' ? environment(evidence) : 'unknown';
  },

  'the template changed only by a mark'(row) {
    const marks = onlyMarks(row.changes);
    if (!marks) return null;
    if (mayHaveBeenBadUnmarked(row)) return 'unknown';
    const how = `differs from ${nameOf(row.baseline)} only by ${inWords([...new Set(marks)].map((mark) => MARK_WORDS[mark]))}`;
    if (row.cause && comesBeforeAnyContainer(row.cause))
      return environment(`Its pods are ${causeState(row.cause.reason)}, although the template ${how}.`);
    const names = namesIn(row.comparison?.reads ?? []);
    const reads = names.length > 0 ? `, and it reads ${inWords(names)}` : '';
    return {
      kind: 'configuration',
      name: names.length === 1 ? (names[0] ?? null) : null,
      evidence: `The template ${how}${reads}.`,
    };
  },

  'the trouble began with a template that really differs'(row) {
    const { baseline, newSet, cause, oldSets, rolling } = row;
    if (!baseline || !reallyDiffers(row) || isBesideThePoint(row)) return 'unknown';
    // Without its Pods, nothing tells a bad release from a sick node, or from what also ails the old pods.
    if (rolling && !cause && !!newSet?.ready) return 'unknown';
    const failed = failedEarlier(row);
    if (!failed && oldSets.some((set) => set.ready < set.desired / 2)) return 'unknown';
    const first =
      failed?.revision ??
      (rolling ? firstSince(row, baseline) : row.revisions.find(({ kind }) => kind !== 'restart'));
    if (!rolling && first !== row.revisions[0] && !cameShortlyBefore(releasedAtOf(first), troubleAt(row)))
      return 'unknown';
    const name = first?.number ? `revision ${first.number}` : nameOf(newSet);
    const when = rolling && !failed ? `with ${name}` : `within an hour of the release of ${name}`;
    const serves = baseline.ready > 0 ? `, and ${nameOf(baseline)} still serves` : '';
    return {
      kind: 'release',
      name,
      evidence: `The trouble began ${when}, which changed the template${serves}.`,
    };
  },
};

/** For a row that is in trouble. */
export function suspectOf(row: Compared): Suspect | null {
  return firstAnswer(RULES, row);
}

/** For a row in which only some pods have failed. */
export function suspectOfSomePods(row: Compared): Suspect | null {
  return firstAnswer(OF_SOME_PODS, row);
}

function firstAnswer(rules: Record<string, Rule>, row: Compared): Suspect | null {
  for (const rule of Object.values(rules)) {
    const answer = rule(row);
    if (answer) return answer === 'unknown' ? null : answer;
  }
  return null;
}

/** People restart what is already failing, and a release that crashes after a while survives a restart for as long. */
function mayHaveBeenBadUnmarked(row: Compared): boolean {
  const { revisions, baseline, oldSets } = row;
  const unmarked = revisions.find(({ setName }) => setName === baseline?.name);
  const neverTookOver =
    unmarked?.outcome === 'superseded' ||
    unmarked?.outcome === 'rolled_back' ||
    oldSets.some((set) => set.ready > 0 && (set.revision ?? 0) < (baseline?.revision ?? 0));
  const wasJustReleased =
    unmarked?.kind === 'release' &&
    unmarked.number !== 1 &&
    cameShortlyBefore(releasedAtOf(unmarked), troubleAt(row));
  return (
    neverTookOver || isAfter(revisions[0]?.startedAt, row.troubleSince) || (!row.rolling && wasJustReleased)
  );
}

function releasedAtOf(revision: Revision | undefined): number | null {
  return revision?.endedAt ?? revision?.startedAt ?? null;
}

/** Null until the templates have been compared, unless their images settle it. */
export function reallyDiffers({ changes, baseline, deployment }: Compared): boolean | null {
  if (changes) return changes.length > 0 && !onlyMarks(changes);
  return (baseline && imagesOf(baseline.template).join() !== imagesOf(deployment.template).join()) || null;
}

/** During a rollout: an earlier revision that had been rolled out and then lost its pods, and when it did. */
function failedEarlier(row: Compared): { revision: Revision; at: number; cameFirst: boolean } | null {
  const { revisions, sets, rolling } = row;
  const index = revisions.findIndex(
    ({ outcome, fate, number }, at) =>
      at > 0 &&
      (outcome === 'completed' ||
        fate === 'served' ||
        (outcome === null && (number === 1 || fate === 'unknown'))),
  );
  const [revision, next] = [revisions[index], revisions[index - 1]];
  const set = sets.find(({ name }) => name === revision?.setName);
  if (!rolling || revision?.fate !== 'failed' || !next || (set?.ready && !row.servesTooFew)) return null;
  const at = row.troubleSince ?? shortSince(row) ?? set?.statusWrittenAt ?? null;
  if (at === null) return null;
  // A Recreate stops the old pods before the new set exists, so only a set that still wants pods failed afterwards.
  return { revision, at, cameFirst: !set?.desired || !isAfter(at, next.startedAt ?? next.near) };
}

/** The oldest revision after this set's that was tried. */
export function firstSince({ revisions }: Compared, set: ReplicaSet): Revision | undefined {
  return revisions.findLast(
    ({ number, fate }) => (number ?? Infinity) > (set.revision ?? 0) && fate !== 'never tried',
  );
}

const hasRun = (reason: CauseReason): boolean =>
  ['crash_loop', 'out_of_memory', 'not_ready'].includes(reason);
const environment = (evidence: string): Suspect => ({ kind: 'environment', name: null, evidence });
const nameOf = (set: ReplicaSet | null): string =>
  set?.revision ? `revision ${set.revision}` : 'the template before';

/** The first sentence of every view. */
export function describeSuspect({ kind, evidence }: Suspect): string {
  const clause = evidence.replace(/^(?!Secret|ConfigMap)./, (first) => first.toLowerCase());
  return `The suspect is ${kind === 'node' ? 'a' : 'the'} ${kind}: ${clause}`;
}
