// How each workload fared, in words. The advice for a Deployment is its row's.
import { inWords, kubectlIn, shellWord } from '../text/printable.js';
import { span } from '../text/time.js';
import type { Row } from '../track/row.js';
import { describeCause } from '../words/causes.js';
import { describeChanges } from '../words/changes.js';
import { explainRow, podLines, stepLines } from '../words/lines.js';
import { hasSeveralContainers } from '../words/release.js';
import { summarize } from '../words/summary.js';
import { fieldsInWords } from './arrival.js';
import type { Poll } from './follow.js';
import type { Gate } from './gate.js';
import type { Goal } from './goal.js';
import { describeJobPods } from './job.js';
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
export function entriesOf(gate: Gate, { present }: Poll, goal: Goal): Entry[] {
  const { releases, awaited, at } = gate;
  const failed = { passed: false, waited: at };
  const accounted = new Set([...releases.keys(), ...awaited.map(({ subject }) => subject)]);
  const entries: Entry[] = [
    ...[...releases].map(([subject, release]) => ({ ...entryOf(release, gate, goal), subject })),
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
  entries.sort((a, b) => Number(a.passed) - Number(b.passed) || (a.subject < b.subject ? -1 : 1));
  return entries.map((entry) => withoutRepeatedSteps(entry, entries));
}

/** A tool goes back with all that it deployed, so its steps are given once. */
function withoutRepeatedSteps(entry: Entry, entries: Entry[]): Entry {
  const toolOf = ({ row, lines }: Entry): string | null => {
    const tool = row?.advice.wayBack?.tool;
    return row && tool?.release && stepLines(row).every((line) => lines.includes(line))
      ? JSON.stringify(tool)
      : null;
  };
  const first = toolOf(entry) && entries.find((other) => toolOf(other) === toolOf(entry));
  if (!first || first === entry || !entry.row) return entry;
  const steps = stepLines(entry.row);
  const lines = entry.lines.filter((line) => !steps.includes(line));
  return { ...entry, lines: [...lines, `The way back is the same as for ${first.subject}.`] };
}

export function describeSeen(seen: Seen): string[] {
  return seen.row
    ? explainRow(seen.row)
    : [
        seen.sentence,
        ...causeLines(seen),
        ...podLines(seen.object.namespace, seen.diagnosis?.cause),
        ...holdUps(seen),
      ];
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
  if ((ending === null && isDone(release, goal)) || ending === 'untried') {
    const untried = seen.state === 'untried';
    const note = untried && row ? ['It has no pods, so this release has not been tried.'] : [];
    const lines = [summaryOf(seen), ...details(release), ...note];
    const outcome = untried && (!row || ending) ? 'is not tried' : `is ${goalOf(seen, goal)}`;
    return { passed: !ending, untried, waited: doneAt ?? at, row, outcome, lines };
  }
  return {
    ...failed,
    outcome: (ending && OUTCOMES[ending]) ?? `is ${ending ?? `not ${goalOf(seen, goal)}`}`,
    lines: [
      ...(ending === 'lost_pods' ? [describeLoss(gate, seen)] : []),
      ...describeSeen(seen),
      ...patience(release, goal),
    ],
  };
}

function goalOf({ object: { kind } }: Seen, { until }: Goal): string {
  return kind === 'Job' ? 'complete' : kind === 'Deployment' && until === 'quiet' ? 'quiet' : 'rolled out';
}

function describeLoss({ soak }: Gate, { pods }: Seen): string {
  const { desired = 0, serving = 0 } = pods ?? {};
  const moment = `After ${span(soak?.seen ?? 0)} of the soak`;
  return serving < desired
    ? `${moment}, only ${serving} of ${desired} pods ${serving === 1 ? 'was' : 'were'} available.`
    : `${moment}, a pod had restarted or stopped being available since the list before.`;
}

function patience({ ending, seen }: Release, { tolerate }: Goal): string[] {
  if (ending !== 'failing' || seen.diagnosis?.cause?.reason !== 'crash_loop') return [];
  const remedy = tolerate > 0 ? `raise --tolerate, which is ${span(tolerate)}` : 'add --tolerate 5m';
  return [`If it only crashes until something that it needs has started, ${remedy}.`];
}

/** Names the pod or the node that holds a workload up. */
function holdUps({ object: { kind }, state, podList, diagnosis }: Seen): string[] {
  if (!podList || state === 'done') return [];
  if (kind === 'Job') return describeJobPods(podList);
  if (kind === 'DaemonSet') {
    const nodes = new Set(podList.flatMap(({ live, ready, node }) => (live && ready ? [] : (node ?? []))));
    return nodes.size > 0
      ? [`It has no ready pod on ${nodes.size > 1 ? 'nodes' : 'node'} ${inWords([...nodes])}.`]
      : [];
  }
  const stuck = podList.find(({ live, ready, isCurrent }) => live && !ready && !isCurrent);
  if (!stuck || diagnosis?.cause) return [];
  return [
    `Pod ${stuck.name} is of an earlier release and is not ready, so the controller waits. To have it replaced, delete it.`,
    `  ${kubectlIn(stuck.namespace)} delete pod ${shellWord(stuck.name)}`,
  ];
}

function summaryOf({ row, sentence }: Seen): string {
  return row ? summarize(row) : sentence;
}

function clauseOf(seen: Seen): string {
  return summaryOf(seen).replace(/^(?!ReplicaSet)./, (first) => first.toLowerCase());
}

function details({ seen, changes }: Release): string[] {
  const { row, arrival } = seen;
  const words = row && changes?.length && describeChanges(changes, undefined, hasSeveralContainers(row));
  const rewritten = fieldsInWords(arrival?.rewritten ?? []);
  return [
    ...causeLines(seen),
    ...(words ? [`Changed: ${words}.`] : []),
    ...(rewritten
      ? [`Its manifest was applied, and a webhook or the server then changed ${rewritten}.`]
      : []),
  ];
}

function causeLines({ diagnosis }: Seen): string[] {
  return diagnosis?.cause ? [`Cause: ${describeCause(diagnosis.cause)}`] : [];
}
