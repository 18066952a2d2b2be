// How each workload fared, in words.
import { isQuiet } from '../history/state.js';
import { allContainers, fullName } from '../model/objects.js';
import type { Cause } from '../status/cause.js';
import { rfc3339, span } from '../text/time.js';
import type { Row } from '../track/row.js';
import { describeCause } from '../words/causes.js';
import { describeChanges } from '../words/changes.js';
import { explainRow } from '../words/lines.js';
import { hasSeveralContainers } from '../words/release.js';
import { kubectl } from '../words/steps.js';
import { summarize } from '../words/summary.js';
import { describeRewrites } from './arrival.js';
import type { Gate } from './gate.js';
import { imageIn, wantedOf, type Goal } from './goal.js';
import { isOtherDone, type Other } from './others.js';
import { isDone, type Release } from './release.js';

export interface Entry {
  /** A workload, or an image that none has. */
  subject: string;
  /** Continues a sentence that starts with the subject. It holds no text from the cluster. */
  outcome: string;
  passed: boolean;
  /** It passed although no pod has run its template. */
  untried?: boolean;
  /** How long the gate waited for it. */
  waited: number;
  row: Row | null;
  /** The summary, then the cause, the change and the way back. */
  lines: string[];
}

/** After these the release is no longer there, so there is nothing to go back from. */
const GONE: Partial<Record<string, string>> = {
  undone: 'was undone',
  replaced: 'was replaced',
  deleted: 'was deleted',
  scaled_to_zero: 'was scaled to zero',
};

/** Those that did not pass come first. */
export function entriesOf(gate: Gate, rows: readonly Row[], goal: Goal): Entry[] {
  const { releases, others, arrivals, awaited, at } = gate;
  const named = (subject: string, entry: Omit<Entry, 'subject'>): Entry => ({
    ...entry,
    subject,
    lines: [...entry.lines, ...describeRewrites(arrivals.get(subject))],
  });
  const failed = { passed: false, waited: at };
  const accounted = new Set([...releases.keys(), ...awaited.map(({ subject }) => subject)]);
  const entries: Entry[] = [
    ...[...releases].map(([subject, release]) => named(subject, entryOf(release, gate, goal))),
    ...[...others].map(([subject, other]) => named(subject, entryOfOther(other, gate, goal))),
    ...awaited.map(({ subject, sentence }) => ({
      ...failed,
      subject,
      outcome: 'has not arrived',
      row: null,
      lines: [sentence],
    })),
    ...rows
      .filter((row) => !accounted.has(fullName(row.status.deployment)) && !isQuiet(row))
      .map((row) => ({
        ...failed,
        subject: fullName(row.status.deployment),
        outcome: 'is not quiet',
        row,
        lines: explainRow(row),
      })),
  ];
  return entries.sort((a, b) => Number(a.passed) - Number(b.passed) || (a.subject < b.subject ? -1 : 1));
}

function entryOf(release: Release, gate: Gate, goal: Goal): Omit<Entry, 'subject'> {
  const { at } = gate;
  const { row, ending, doneAt } = release;
  const failed = { passed: false, waited: at, row };
  const gone = ending && GONE[ending];
  if (gone) {
    const lines = [lastSeen(release), ...details(release)];
    // Once it is deleted or scaled to zero, its last counts would pass for present ones.
    return { ...failed, row: release.successor && row, outcome: gone, lines };
  }

  const state = goal.until === 'quiet' ? 'quiet' : 'rolled out';
  if (ending === null && isDone(release, goal)) {
    const untried = row.status.deployment.desired === 0;
    const note = untried ? ['It has no pods, so this release has not been tried.'] : [];
    const lines = [summarize(row), ...details(release), ...note, ...rewritten(row, goal)];
    return { passed: true, untried, waited: doneAt ?? at, row, outcome: `is ${state}`, lines };
  }
  if (ending === 'lost_pods') {
    const { counts, deployment, list } = row.status;
    const when = list.isDump ? '' : `, at ${rfc3339(list.to - (list.to % 1000))}`;
    const seen = describeLoss(gate, when, { desired: deployment.desired, serving: counts?.available ?? 0 });
    return { ...failed, outcome: LOST_PODS, lines: [seen, ...explainRow(row)] };
  }
  return {
    ...failed,
    outcome: `is ${ending ?? `not ${state}`}`,
    lines: [...explainRow(row), ...wayOn(release), ...patience(ending, row.diagnosis.cause, goal)],
  };
}

function entryOfOther(other: Other, gate: Gate, goal: Goal): Omit<Entry, 'subject'> {
  const { workload, standing, diagnosis, ending, doneAt } = other;
  const state = workload.kind === 'Job' ? 'complete' : 'rolled out';
  if (ending === null && isOtherDone(other, goal)) {
    const untried = standing.state === 'untried';
    const outcome = untried ? 'is not tried' : `is ${state}`;
    return {
      passed: true,
      untried,
      waited: doneAt ?? gate.at,
      row: null,
      outcome,
      lines: [standing.sentence],
    };
  }
  const cause = diagnosis?.cause ?? null;
  const gone = GONE[ending ?? ''];
  const lost = ending === 'lost_pods' && standing.pods && describeLoss(gate, '', standing.pods);
  const lines = [
    lost,
    gone ? `Before that: ${standing.sentence}` : standing.sentence,
    cause && `Cause: ${describeCause(cause)}`,
    mayWaitForOldPod(other) &&
      'If a pod of an earlier release is not ready, the controller may wait until you delete it.',
    ...patience(ending, cause, goal),
  ].filter((line) => typeof line === 'string');
  const outcome =
    gone ??
    (lost
      ? LOST_PODS
      : ending === 'failed'
        ? 'has failed'
        : `is ${ending === 'failing' ? ending : `not ${state}`}`);
  return { passed: false, waited: gate.at, row: null, outcome, lines };
}

function mayWaitForOldPod({ workload: { kind, spec, status }, ending }: Other): boolean {
  const isShort = status.updatedReplicas === 0 && status.availableReplicas < spec.replicas;
  return kind === 'StatefulSet' && ending === null && isShort && status.replicas > status.availableReplicas;
}

const LOST_PODS = 'lost pods during the soak';

function describeLoss(
  { soak }: Gate,
  when: string,
  { desired, serving }: { desired: number; serving: number },
): string {
  const moment = `After ${span(soak?.seen ?? 0)} of the soak${when}`;
  return serving < desired
    ? `${moment}, only ${serving} of ${desired} pods ${serving === 1 ? 'was' : 'were'} available.`
    : `${moment}, its status showed that a pod had stopped being available since the list before, and was back or replaced.`;
}

function patience(ending: string | null, cause: Cause | null, { tolerate }: Goal): string[] {
  if (ending !== 'failing' || cause?.reason !== 'crash_loop') return [];
  const remedy = tolerate > 0 ? `raise --tolerate, which is ${span(tolerate)}` : 'add --tolerate 5m';
  return [`If it only crashes until something that it needs has started, ${remedy}.`];
}

function wayOn({ row, ending }: Release): string[] {
  return ending === null &&
    row.rollout &&
    row.status.deployment.paused &&
    !row.advice.wayBack &&
    row.advice.noWayBack === null
    ? ['To let this release finish, resume it.', `  ${kubectl(row.status.deployment, 'rollout resume')}`]
    : [];
}

function lastSeen({ row, successor }: Release): string {
  const clause = (of: Row): string =>
    summarize(of).replace(/^(?!ReplicaSet)./, (first) => first.toLowerCase());
  return `Before that, ${clause(row)}${successor ? ` Now, ${clause(successor)}` : ''}`;
}

function details({ row, changes }: Release): string[] {
  const { cause } = row.diagnosis;
  return [
    ...(cause ? [`Cause: ${describeCause(cause)}`] : []),
    ...(changes?.length
      ? [`Changed: ${describeChanges(changes, undefined, hasSeveralContainers(row))}.`]
      : []),
  ];
}

function rewritten({ status: { deployment } }: Row, goal: Goal): string[] {
  const containers = allContainers(deployment.template);
  const exact = containers.map(({ image }) => image);
  return wantedOf(deployment, goal)
    .filter(({ image }) => !exact.includes(image))
    .map(({ name, image }) => `The image ${imageIn(containers, name) ?? ''} was taken for ${image}.`);
}
