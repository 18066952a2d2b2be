// Whether a row needs a way back, and that way or what to look at instead.
import { plural, printable, shellWord } from '../text/printable.js';
import type { Compared, Row } from '../track/row.js';
import type { Manager, ReplicaSet } from '../model/objects.js';
import { onlyMarks } from '../history/marks.js';
import { isFailure, mayOnlyBeSlow, wasOnlyDisplaced } from '../words/failure.js';
import { earlierRevisions, goodRevision, type Earlier } from './good-revision.js';
import { namesIn } from '../model/template.js';
import { cameShortlyBefore, nowOf, recentRelease } from './evidence.js';
import { describeRelease } from '../words/release.js';
import { isBesideThePoint } from './relevance.js';
import { commandOf, stepsBack, wayBackInBrief, type Step } from '../words/steps.js';
import { reallyDiffers, suspectOf, suspectOfSomePods, type Suspect } from './suspect.js';
import { inWords } from '../words/wording.js';
import { deployedAt, whoChanged } from './writers.js';

/** A Recreate is down by design for a while, and a canary's pod takes a while to start. */
const BRIEFLY = 60_000;

export interface WayBack {
  set: ReplicaSet;
  revision: number;
  serving: boolean;
  /** Whose way back it is. */
  tool: Manager | null;
  /** The kubectl command, whichever tool manages the Deployment. `steps` is what to show. */
  command: string;
  steps: Step[];
  /** For a notification, which gives the `warnings` apart. */
  brief: string;
  warnings: string[];
}

export type Advice = Pick<Row, 'suspect' | 'wayBack' | 'noWayBack'>;

export function adviceIfNeeded(row: Compared): Advice {
  if (isInTrouble(row)) return adviceFor(row);
  if (isPausedUnready(row)) return { ...adviceFor(row), suspect: null };
  return { suspect: row.clues?.proven ? suspectOfSomePods(row) : null, wayBack: null, noWayBack: null };
}

/** The suspect, and the way back or the reason why there is none. */
export function adviceFor(row: Compared): Advice {
  const suspect = suspectOf(row);
  const good = goodRevision(row);
  const noWayBack = lookInstead(row, suspect, good) ?? (good ? harmOf(row, good) : whyNoRevision(row));
  return good && noWayBack === null
    ? { suspect, wayBack: wayBackTo(good, row), noWayBack }
    : { suspect, wayBack: null, noWayBack: printable(noWayBack ?? '') };
}

/** The same for one that lost a pod, even if it has all its pods again. */
export function afterLostPod(row: Row): Row {
  const short = { ...row, quiet: false, lostPods: true, troubleSince: row.troubleSince ?? row.podLostAt };
  const compared = { ...short, ...recentRelease(short) };
  return { ...compared, ...adviceFor(compared), quiet: row.quiet };
}

export function isInTrouble(row: Compared): boolean {
  const { deployment, counts, cause, since, newSet } = row;
  if (deployment.deleting || counts === null) return false;
  if (row.stall || row.failing) return true;
  const lasted = (from: number | null | undefined, ms = BRIEFLY): boolean =>
    (nowOf(row) ?? 0) - (from ?? Infinity) >= ms;
  const hasFailed = isFailure(cause);
  if (isPausedUnready(row) && (hasFailed || lasted(newSet?.statusWrittenAt))) return true;
  if (row.rolling) return row.servesNothing && (lasted(since.down) || row.lostPods === true || hasFailed);
  // No stall clock runs after a scale from zero.
  if (row.servesNothing)
    return row.lostPods !== false || lasted(since.down, (deployment.deadlineSeconds ?? 600) * 1000);
  return row.lostPods === true && row.servesTooFew;
}

/** A paused rollout never stalls, however bad it is. */
function isPausedUnready({ deployment, rolling, newSet }: Compared): boolean {
  return (
    deployment.paused && rolling && newSet !== null && newSet.ready < Math.min(newSet.current, newSet.desired)
  );
}

/** Null if going back may help. */
function lookInstead(row: Compared, suspect: Suspect | null, good: Earlier | null): string | null {
  const { namespace } = row.deployment;
  if (row.rollback && mayOnlyBeSlow(row))
    return 'The rollback is under way, and nothing shows that it has failed. Look at its pods if they do not start soon.';
  if (suspect?.kind === 'node')
    return `Going back would not help. Look at the node with: kubectl describe node ${shellWord(suspect.name ?? '')}`;
  if (suspect?.kind === 'environment')
    return 'Going back would not help. Look at what the pods depend on, such as their nodes, the registry or a database.';
  if (suspect?.kind !== 'configuration') return null;
  const { missing } = row.clues ?? {};
  // What is missing may not be the tool's, and then no pod that serves could be replaced.
  if (good && bringsConfigurationBack(row, good) && !(missing && row.newSet?.ready)) return null;
  if (missing) return `Going back would not help. Restore ${missing.object} in namespace ${namespace}.`;
  const names = namesIn(row.comparison?.reads ?? []);
  const what =
    names.length > 0 ? `what changed in ${inWords(names)}` : 'whatever the pods load as they start';
  return `Going back would not help, since new pods of any revision get the same configuration. Look at ${what}.`;
}

/** The tool that wrote a checksum holds the configuration too, and brings both back. */
function bringsConfigurationBack(row: Compared, good: Earlier): boolean {
  return !!onlyMarks(row.changes)?.includes('checksum') && whoChanged(row, good.set).tool !== null;
}

/** Null if going back to it can do no harm. */
function harmOf(row: Compared, good: Earlier): string | null {
  const { set, revision } = good;
  const serving = row.newSet?.ready ?? 0;
  if (!row.followsRelease)
    return 'Nothing shows that a release came shortly before this began, so none is offered to undo.';
  const waitsForPods = serving > 0 && row.causeUnknown?.reason === 'waiting';
  if (reallyDiffers(row) === null || (row.clues?.missing && !row.comparison) || waitsForPods)
    return 'Its templates or its Pods have yet to be read, so it is not known whether going back would help.';
  if (onlyMarks(row.changes) && !bringsConfigurationBack(row, good))
    return `Revision ${revision} has the same template but for a restart or a checksum, so going back to it would not help.`;
  if (wasOnlyDisplaced(row))
    return 'No container has failed, so nothing shows that going back would help. Look at the pods and their nodes.';
  if (serving === 0 || row.failing) return null;
  const pods = `the ${plural(serving, 'pod')} that ${serving === 1 ? 'serves' : 'serve'}`;
  if (isBesideThePoint(row))
    return `Nothing that changed explains the cause, so going back may replace ${pods} with ones that fail in the same way. Mend the cause first.`;
  return !row.floor && set.ready === 0
    ? `Going back to revision ${revision} would first stop ${pods}, since its strategy keeps none running. Find out first why the others fail.`
    : null;
}

function whyNoRevision(row: Compared): string {
  if (!row.setsRead) return 'The ReplicaSets were not read, so the earlier revisions are not known.';
  const earlier = earlierRevisions(row);
  if (earlier.length === 0 && (row.revision ?? 1) <= 1)
    return 'This is the first rollout, so there is no earlier revision to go back to.';
  const remedy = 'Deploy a version that is known to work.';
  return earlier.length === 0
    ? `The cluster no longer has any earlier revision. ${remedy}`
    : `Every earlier revision that the cluster still has either failed or was rolled back, or was not seen to finish. ${remedy}`;
}

function wayBackTo(good: Earlier, row: Compared): WayBack {
  const { deployment } = row;
  const { set, revision } = good;
  const changers = whoChanged(row, set);
  const to = {
    deployment,
    ...changers,
    set,
    revision,
    release: describeRelease(row, set),
    deployedAt: deployedAt(row, set),
    onlyConfiguration: onlyMarks(row.changes) !== null,
    warnings: warningsAbout(good, row),
    mayBePruned: namesIn(row.comparison?.earlierReads.filter(({ optional }) => !optional) ?? []).filter(
      (name) => !namesIn(row.comparison?.reads ?? []).includes(name),
    ),
  };
  return {
    set,
    tool: changers.tool,
    revision,
    serving: set.ready > 0,
    command: commandOf(to),
    brief: printable(wayBackInBrief(to)),
    warnings: to.warnings,
    steps: stepsBack(to),
  };
}

function warningsAbout({ set, revision, fate, watched }: Earlier, row: Compared): string[] {
  const startOf = (wanted: number): number | null =>
    row.revisions.find(({ number }) => number === wanted)?.startedAt ?? null;
  // The cluster does not record that a release which had finished then lost its pods.
  const wasShortLived =
    !watched && revision > 1 && cameShortlyBefore(startOf(revision), startOf(revision + 1));
  const leavesRollback = (row.revisions[0]?.returnsTo ?? null) !== null;
  return [
    leavesRollback && `This abandons the rollback${row.rollback ? ' that is under way' : ''}.`,
    set.ready === 0 &&
      fate !== 'served' &&
      `Revision ${revision} was not seen serving, so check that it is a good one.`,
    set.ready === 0 &&
      fate === 'served' &&
      wasShortLived &&
      `Revision ${revision} was itself replaced within an hour, so check that it is a good one.`,
    mayOnlyBeSlow(row) && 'Nothing shows yet that the new pods have failed: they may only be slow to start.',
  ].filter((warning) => warning !== false);
}
