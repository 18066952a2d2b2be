import type { Cause } from '../status/cause.js';
import { whyNoCause } from '../status/diagnosis.js';
import { plural, printable } from '../text/printable.js';
import type { Row } from '../track/row.js';
import { describeNoCause, describeUnreadEvents, lookAtPod, PODS_HINT } from './causes.js';
import { describeChanges } from './changes.js';
import { hasSeveralContainers, releaseChanges } from './release.js';
import { stepsBack } from './steps.js';
import { summarize } from './summary.js';
import { describeSuspect } from './suspect.js';
import { describeNoWayBack } from './way-back.js';

/** For a terminal: the suspect, the summary, the cause, what changed and the way back. */
export function explainRow(row: Row): string[] {
  const lines = [
    describeSuspect(row),
    summarize(row),
    causeLine(row),
    describeUnreadEvents(row),
    ...podLines(row.status.deployment.namespace, row.diagnosis.cause),
    changeLine(row),
    describeNoWayBack(row),
  ];
  return [...lines.filter((line) => line !== null), ...stepLines(row)].map(printable);
}

/** Said once for all of them. */
export function podsHint(rows: readonly Row[]): string[] {
  return rows.some((row) => whyNoCause(row) === 'pods_off') ? [PODS_HINT] : [];
}

/** Pods that are only starting are not worth a command. */
export function podLines(namespace: string, cause: Cause | null | undefined): string[] {
  if (!cause || (cause.reason === 'starting' && !cause.answer && cause.symptom !== 'init_runs')) return [];
  const { caption, command } = lookAtPod(namespace, cause);
  return [caption, `  ${command}`];
}

function causeLine(row: Row): string | null {
  const { cause } = row.diagnosis;
  if (cause) {
    const container = cause.container === null ? '' : `container ${cause.container} of `;
    return `Cause: ${cause.reason}, in ${container}${plural(cause.pods, 'pod')}.`;
  }
  const [why, words] = [whyNoCause(row), describeNoCause(row)];
  if (words === null || why === 'pods_off') return null;
  return why === 'read_failed' ? `The cause is unknown. ${words}` : `The cause is unknown: ${words}.`;
}

function changeLine(row: Row): string | null {
  const [changes, revision] = [releaseChanges(row), row.advice.baseline?.revision];
  if (changes.length === 0) return null;
  const words = describeChanges(changes, undefined, hasSeveralContainers(row));
  return `Changed${revision ? ` since revision ${revision}` : ''}: ${words}.`;
}

/** Each command has a line to itself, so that it can be copied whole. */
export function stepLines(row: Row): string[] {
  const steps = stepsBack(row)?.steps ?? [];
  const numbered = steps.length > 1;
  return [
    ...(numbered ? [`To go back to revision ${row.advice.wayBack?.revision ?? 0}:`] : []),
    ...steps.flatMap(({ caption, command }, index) => [
      numbered ? `  ${index + 1}. ${caption}` : caption,
      ...(command === null ? [] : [`${numbered ? '     ' : '  '}${command}`]),
    ]),
  ];
}
