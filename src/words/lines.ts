import { plural, printable } from '../text/printable.js';
import type { Row } from '../track/row.js';
import { hasSeveralContainers } from './release.js';
import { summarize } from './summary.js';
import { describeSuspect } from '../advice/suspect.js';
import { describeChanges, PODS_HINT } from './wording.js';

/** For a terminal: the suspect, the summary, the cause, what changed and the way back. */
export function explainRow(row: Row): string[] {
  const suspect = row.suspect ? [describeSuspect(row.suspect)] : [];
  return [...suspect, summarize(row), ...causeLines(row), ...changeLines(row), ...wayBackLines(row)].map(
    printable,
  );
}

/** Said once for all of them. */
export function podsHint(rows: readonly Row[]): string[] {
  return rows.some((row) => row.causeUnknown?.reason === 'off') ? [PODS_HINT] : [];
}

function causeLines({ cause, causeUnknown }: Row): string[] {
  if (cause) {
    const container = cause.container === null ? '' : `container ${cause.container} of `;
    return [`Cause: ${cause.reason}, in ${container}${plural(cause.pods, 'pod')}.`];
  }
  if (!causeUnknown || causeUnknown.reason === 'off') return [];
  const { message } = causeUnknown;
  const isClause = /^[a-z]/.test(message);
  return [isClause ? `The cause is unknown: ${message}.` : `The cause is unknown. ${message}`];
}

function changeLines(row: Row): string[] {
  if (!row.changes?.length || !row.followsRelease) return [];
  const revision = row.baseline?.revision;
  const words = describeChanges(row.changes, undefined, hasSeveralContainers(row));
  return [`Changed${revision ? ` since revision ${revision}` : ''}: ${words}.`];
}

/** Each command has a line to itself, so that it can be copied whole. */
function wayBackLines({ wayBack: back, noWayBack }: Row): string[] {
  if (!back) return noWayBack === null ? [] : [noWayBack];
  const numbered = back.steps.length > 1;
  return [
    ...(numbered ? [`To go back to revision ${back.revision}:`] : []),
    ...back.steps.flatMap(({ caption, command }, index) => [
      numbered ? `  ${index + 1}. ${caption}` : caption,
      ...(command === null ? [] : [`${numbered ? '     ' : '  '}${command}`]),
    ]),
  ];
}
