// How each workload fared, in words.
import { explainRow } from '../words/lines.js';
import { hasSeveralContainers } from '../words/release.js';
import { kubectl } from '../words/steps.js';
import { summarize } from '../words/summary.js';
import { describeCause } from '../words/causes.js';
import { describeChanges } from '../words/changes.js';
import { rfc3339, span } from '../text/time.js';
import type { Row } from '../track/row.js';
import type { Cause } from '../status/cause.js';
import { describeRewrites } from './arrival.js';
import type { Gate } from './gate.js';
import { imageIn, wantedOf, type Goal } from './goal.js';
import type { Seen } from './kinds.js';
import { isDone, type Ending, type Release } from './release.js';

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
const GONE: Partial<Record<Ending, string>> = {
  undone: 'was undone',
  replaced: 'was replaced',
  deleted: 'was deleted',
  scaled_to_zero: 'was scaled to zero',
};
const OUTCOMES: Partial<Record<Ending, string>> = {
  lost_pods: 'lost pods during the soak',
  failed: 'has failed',
};

/** Those that did not pass come first. */
export function entriesOf(gate: Gate, goal: Goal): Entry[] {
  const { present, releases, arrivals, awaited, at } = gate;
  const failed = { passed: false, waited: at };
  const accounted = new Set([...releases.keys(), ...awaited.map(({ subject }) => subject)]);
  const entries: Entry[] = [
    ...[...releases].map(([subject, release]) => {
      const entry = entryOf(release, gate, goal);
      return { ...entry, subject, lines: [...entry.lines, ...describeRewrites(arrivals.get(subject))] };
    }),
    ...awaited.map(({ subject, sentence }) => ({
      ...failed,
      subject,
      outcome: 'has not arrived',
      row: null,
      lines: [sentence],
    })),
    ...[...present]
      .filter(([subject, { state }]) => !accounted.has(subject) && state === 'waiting')
      .map(([subject, seen]) => ({
        ...failed,
        subject,
        outcome: `is not ${goalOf(seen, goal)}`,
        row: seen.row,
        lines: describeSeen(seen),
      })),
  ];
  return entries.sort((a, b) => Number(a.passed) - Number(b.passed) || (a.subject < b.subject ? -1 : 1));
}

export function describeSeen({ row, sentence, diagnosis }: Seen): string[] {
  return row ? explainRow(row) : [sentence, ...causeLines(diagnosis?.cause)];
}

function entryOf(release: Release, gate: Gate, goal: Goal): Omit<Entry, 'subject'> {
  const { at } = gate;
  const { seen, ending, doneAt, successor } = release;
  const { row } = seen;
  const failed = { passed: false, waited: at, row };
  const gone = ending && GONE[ending];
  if (gone) {
    const lines = [
      `Before that, ${clauseOf(seen)}${successor?.row ? ` Now, ${clauseOf(successor)}` : ''}`,
      ...details(release),
    ];
    // Once it is deleted or scaled to zero, its last counts would pass for present ones.
    return { ...failed, row: successor && row, outcome: gone, lines };
  }
  if (ending === null && isDone(release, goal)) {
    const untried = seen.state === 'untried';
    const note = untried && row ? ['It has no pods, so this release has not been tried.'] : [];
    const lines = [summaryOf(seen), ...details(release), ...note, ...rewritten(seen, goal)];
    const outcome = untried && !row ? 'is not tried' : `is ${goalOf(seen, goal)}`;
    return { passed: true, untried, waited: doneAt ?? at, row, outcome, lines };
  }
  return {
    ...failed,
    outcome: (ending && OUTCOMES[ending]) ?? `is ${ending ?? `not ${goalOf(seen, goal)}`}`,
    lines: [
      ...(ending === 'lost_pods' ? [describeLoss(gate, seen)] : []),
      ...describeSeen(seen),
      ...(ending === null ? wayOn(seen) : []),
      ...patience(release, goal),
    ],
  };
}

function goalOf({ object: { kind } }: Seen, { until }: Goal): string {
  return kind === 'Job' ? 'complete' : kind === 'Deployment' && until === 'quiet' ? 'quiet' : 'rolled out';
}

function describeLoss({ soak }: Gate, { row, pods }: Seen): string {
  const { desired = 0, serving = 0 } = pods ?? {};
  const when =
    row && !row.status.list.isDump ? `, at ${rfc3339(row.status.list.to - (row.status.list.to % 1000))}` : '';
  const moment = `After ${span(soak?.seen ?? 0)} of the soak${when}`;
  return serving < desired
    ? `${moment}, only ${serving} of ${desired} pods ${serving === 1 ? 'was' : 'were'} available.`
    : `${moment}, its status showed that a pod had stopped being available since the list before, and was back or replaced.`;
}

function patience({ ending, seen }: Release, { tolerate }: Goal): string[] {
  if (ending !== 'failing' || seen.diagnosis?.cause?.reason !== 'crash_loop') return [];
  const remedy = tolerate > 0 ? `raise --tolerate, which is ${span(tolerate)}` : 'add --tolerate 5m';
  return [`If it only crashes until something that it needs has started, ${remedy}.`];
}

function wayOn({ row, workload, pods }: Seen): string[] {
  if (row?.rollout && row.status.deployment.paused && !row.advice.wayBack && row.advice.noWayBack === null)
    return [
      'To let this release finish, resume it.',
      `  ${kubectl(row.status.deployment, 'rollout resume')}`,
    ];
  if (workload?.kind !== 'StatefulSet' || !pods) return [];
  const { updatedReplicas, replicas } = workload.status;
  return updatedReplicas === 0 && pods.serving < Math.min(pods.desired, replicas)
    ? ['If a pod of an earlier release is not ready, the controller may wait until you delete it.']
    : [];
}

function summaryOf({ row, sentence }: Seen): string {
  return row ? summarize(row) : sentence;
}

function clauseOf(seen: Seen): string {
  return summaryOf(seen).replace(/^(?!ReplicaSet)./, (first) => first.toLowerCase());
}

function details({ seen: { row, diagnosis }, changes }: Release): string[] {
  const words = row && changes?.length && describeChanges(changes, undefined, hasSeveralContainers(row));
  return [...causeLines(diagnosis?.cause), ...(words ? [`Changed: ${words}.`] : [])];
}

function causeLines(cause: Cause | null | undefined): string[] {
  return cause ? [`Cause: ${describeCause(cause)}`] : [];
}

function rewritten(seen: Seen, goal: Goal): string[] {
  const exact = seen.containers.map(({ image }) => image);
  return wantedOf(seen, goal)
    .filter(({ image }) => !exact.includes(image))
    .map(({ name, image }) => `The image ${imageIn(seen.containers, name) ?? ''} was taken for ${image}.`);
}
