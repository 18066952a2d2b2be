// What a gate says when it ends.
import { isComplete, type Snapshot } from '../refresh/snapshot.js';
import { awaitsPods } from '../status/diagnosis.js';
import { plural } from '../text/printable.js';
import { span } from '../text/time.js';
import { ORPHAN_TAG } from '../track/tags.js';
import { fullName } from '../model/objects.js';
import { describeFailure, describeScope } from '../model/scope.js';
import { doubts, emptyScopes, readFailures } from './doubts.js';
import { entriesOf, type Entry } from './entries.js';
import type { Poll } from './follow.js';
import type { Gate, Result } from './gate.js';
import { manifestOf, type Goal } from './goal.js';
import { otherKindOf } from './names.js';

export type Verdict = 'passed' | 'failed' | 'cannot tell';

export interface Report {
  verdict: Verdict;
  entries: Entry[];
  /** Warnings and errors. */
  notes: string[];
  /** One line. It holds no text from the cluster. */
  closing: string;
}

const VERDICTS: Record<Result, Verdict> = {
  passed: 'passed',
  failed: 'failed',
  timed_out: 'failed',
  unreadable: 'cannot tell',
  blind: 'cannot tell',
  nothing_found: 'cannot tell',
};

/** `warnings` are those of all its polls. */
export function reportOf(
  gate: Gate,
  result: Result,
  poll: Poll,
  goal: Goal,
  warnings: Iterable<string>,
): Report {
  const { snapshot } = poll;
  const verdict = VERDICTS[result];
  // What is missing from a census that is not whole may well be in the cluster.
  const known = isComplete(snapshot) ? gate : { ...gate, awaited: [] };
  const entries = verdict === 'cannot tell' ? [] : entriesOf(known, poll, goal);
  const checked = new Set(
    [...poll.present.values(), ...[...gate.releases.values()].map(({ seen }) => seen)].map(({ object }) =>
      manifestOf(object, goal),
    ),
  );
  const hooks = [...goal.manifests].flatMap(([name, one]) =>
    one.isHook && !checked.has(one) ? `hook ${name}` : [],
  );
  const notes = [
    ...(verdict === 'cannot tell' ? [] : orphanNotes(snapshot, goal)),
    ...warnings,
    ...uncheckedNotes([...goal.unchecked, ...hooks]),
    ...notesOf(result, snapshot, goal),
    ...(verdict === 'cannot tell' ? unknownsOf(gate, poll, goal) : []).map((text) => `error: ${text}`),
  ];
  return { verdict, entries, notes, closing: closingOf(gate, result, entries, snapshot, goal) };
}

export function uncheckedNotes(unchecked: readonly string[]): string[] {
  if (unchecked.length === 0) return [];
  const remedy = unchecked.some((name) => otherKindOf(name))
    ? ' StatefulSets, DaemonSets and Jobs are checked by --wait with -f, unless --no-all-workloads is given.'
    : '';
  return [`warning: Not checked: ${unchecked.join(', ')}.${remedy}`];
}

/** What, besides the census, kept it from telling. */
function unknownsOf({ awaited, goneSince }: Gate, poll: Poll, goal: Goal): string[] {
  const unread = isComplete(poll.snapshot) ? poll.snapshot.rows.filter(awaitsPods).length : 0;
  return [
    ...new Set(readFailures(poll, goal).needed.map(describeFailure)),
    ...(unread > 0 ? [`The Pods of ${plural(unread, 'Deployment')} could not be read in time.`] : []),
    ...(goneSince === null ? [] : awaited.map(({ subject, sentence }) => `${subject}: ${sentence}`)),
  ];
}

function notesOf(result: Result, snapshot: Snapshot, goal: Goal): string[] {
  const empty = emptyScopes(snapshot).map(
    (scope) =>
      `No Deployments found in ${describeScope(scope)}. Check the names, --namespace and --selector.`,
  );
  const errors =
    result === 'nothing_found'
      ? goal.manifests.size > 0
        ? ['The manifests hold only hooks, and none of them is there to be checked.']
        : empty
      : isComplete(snapshot) && result !== 'unreadable'
        ? []
        : doubts(snapshot, goal.names, true);
  const warnings = result === 'passed' && goal.names.length + goal.manifests.size === 0 ? empty : [];
  return [...warnings.map((text) => `warning: ${text}`), ...errors.map((text) => `error: ${text}`)];
}

function orphanNotes({ orphans }: Snapshot, { fatal }: Goal): string[] {
  return fatal.includes(ORPHAN_TAG)
    ? orphans.map((orphan) => `${fullName(orphan)} is an orphan ReplicaSet.`)
    : [];
}

function closingOf({ at }: Gate, result: Result, entries: Entry[], { rows }: Snapshot, goal: Goal): string {
  const waiting = entries.filter(({ passed }) => !passed);
  const onlyImages = waiting.every(({ subject }) => goal.images.includes(subject));
  const noun = nounOf(goal);
  const left = plural(waiting.length, onlyImages ? 'image' : noun);
  const untried = entries.filter((entry) => entry.untried).length;
  const notTried = untried > 0 ? `; ${untried} ${untried === 1 ? 'was' : 'were'} not tried` : '';
  const timeUp = `Timed out after ${span(goal.timeout)}`;
  const soaked = goal.soak > 0 ? `, and healthy for ${span(goal.soak)}` : '';
  const longest = entries.reduce((most, { waited }) => Math.max(most, waited), 0);
  const clauses: Record<Result, string> = {
    passed: `${plural(entries.length, noun)} ${noun === 'Deployment' ? goal.until.replace('-', ' ') : 'passed'} after ${span(longest)}${soaked}${notTried}`,
    failed: `The deploy failed after ${span(at)}`,
    timed_out: `${timeUp}, waiting for ${left}`,
    blind: `${timeUp} without a whole census. Check the API server, or raise --timeout`,
    unreadable: 'Cannot tell whether the deploy worked',
    nothing_found: 'Cannot tell whether the deploy worked',
  };
  const draining = rows.reduce((sum, { status }) => sum + (status.deployment.terminating ?? 0), 0);
  const more =
    draining > 0 && entries.length > 0
      ? `; ${plural(draining, 'pod')} ${draining === 1 ? 'is' : 'are'} still terminating`
      : '';
  return `${clauses[result]}${more}.`;
}

export function nounOf({ manifests }: Goal): string {
  return [...manifests.values()].every(({ kind }) => kind === 'Deployment') ? 'Deployment' : 'workload';
}

/** For standard error. */
export function reportLines({ entries, notes, closing }: Report): string[] {
  return [
    ...entries.flatMap(({ subject, outcome, waited, lines: [summary = '', ...more] }) => [
      `${subject} ${outcome}: ${summary} Waited ${span(waited)}.`,
      ...more.map((text) => `  ${text}`),
    ]),
    ...notes,
    closing,
  ];
}
