import { styleText } from 'node:util';
import { hasFailed } from '../advice/failed.js';
import { isQuiet } from '../history/state.js';
import {
  isComplete,
  isWorthTelling,
  type Census,
  type Orphan,
  type RecentRollout,
  type Snapshot,
} from '../refresh/snapshot.js';
import { plural, printable } from '../text/printable.js';
import { rfc3339 } from '../text/time.js';
import type { Row } from '../track/row.js';
import { severityOf, type Severity } from '../track/tags.js';
import { sentence } from '../words/brief.js';
import { explainRow, podsHint } from '../words/lines.js';
import { describeChanged, describeKind, describeOutcome, outcomeNotes } from '../words/rollouts.js';
import { sharedLines } from '../words/shared.js';

type Style = Parameters<typeof styleText>[0];
/** One line of a table, by heading. */
type Cells = Record<string, string | number | null | undefined>;

const COLOURS: Record<Severity, Style> = {
  critical: 'red',
  warning: 'yellow',
  notice: 'cyan',
  quiet: 'green',
};

/** Prints the rows of `shown`; the closing count is of the whole snapshot. */
export function table(snapshot: Snapshot, shown: Census, colour: boolean): string[] {
  const paint = (style: Style, text: string): string =>
    colour ? styleText(style, text, { validateStream: false }) : text;
  const shared = sharedLines(shown.rows);
  const out = shared.length > 0 ? [...shared.map((text) => paint('bold', text)), ''] : [];
  if (shown.rows.length > 0) {
    const [heading = '', ...aligned] = align(shown.rows.map(rowCells));
    out.push(paint('bold', heading));
    shown.rows.forEach((row, index) => {
      const tags = row.tags.join(',');
      out.push(`${aligned[index]?.slice(0, -tags.length) ?? ''}${paint(COLOURS[severityOf(row)], tags)}`);
      if (isWorthTelling(row) || row.status.deployment.terminating)
        out.push(...explainRow(row).map((text) => `  ${text}`));
    });
    out.push('', ...podsHint(shown.rows).flatMap((hint) => [hint, '']));
  }
  if (shown.orphans.length > 0) {
    const [heading = '', ...aligned] = align(shown.orphans.map(orphanCells));
    out.push(paint('bold', heading), ...aligned, '');
  }
  return [...out, closingCount(snapshot)];
}

function rowCells({ status: { deployment, counts, floor, revision }, tags }: Row): Cells {
  return {
    NAMESPACE: deployment.namespace,
    NAME: deployment.name,
    DESIRED: deployment.desired,
    CURRENT: counts?.current,
    UPDATED: counts?.updated,
    AVAILABLE: counts?.available,
    FLOOR: floor,
    REVISION: revision,
    TAGS: tags.join(','),
  };
}

function orphanCells({ namespace, name, current, reason }: Orphan): Cells {
  return { NAMESPACE: namespace, 'ORPHAN REPLICASET': name, CURRENT: current, REASON: reason };
}

/** Each rollout has a line, and under it what changed and what else there is to say. */
export function historyTable(rollouts: readonly RecentRollout[]): string[] {
  const [heading, ...aligned] = align(
    rollouts.map(({ row, rollout }) => ({
      NAMESPACE: row.status.deployment.namespace,
      NAME: row.status.deployment.name,
      REVISION: rollout.number,
      STARTED: rollout.startedAt && rfc3339(Math.floor(rollout.startedAt / 1000) * 1000),
      WHAT: describeKind(rollout).toLowerCase(),
      BY: rollout.writtenBy,
      FAILED: { true: 'yes', false: 'no', null: 'unknown' }[String(hasFailed(rollout, row))],
      OUTCOME: describeOutcome(rollout, row),
    })),
  );
  const lines = rollouts.flatMap(({ row, rollout }, index) => {
    const details = [
      `Changed: ${describeChanged(rollout, row).join('; ')}.`,
      rollout.changeCause !== null && `Change cause: ${rollout.changeCause}`,
      sentence(outcomeNotes(rollout, row)),
    ];
    return [aligned[index] ?? '', ...details.flatMap((text) => (text ? `  ${printable(text)}` : []))];
  });
  return heading ? [heading, ...lines] : [];
}

/** The first line holds the headings. */
function align(lines: Cells[]): string[] {
  const rows = [Object.keys(lines[0] ?? {}), ...lines.map((cells) => Object.values(cells))];
  const texts = rows.map((cells) => cells.map((cell) => printable(String(cell ?? '-'))));
  const widths = (texts[0] ?? []).map((_, column) =>
    texts.reduce((most, cells) => Math.max(most, cells[column]?.length ?? 0), 0),
  );
  return texts.map((cells) =>
    cells
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('   ')
      .trimEnd(),
  );
}

export function closingCount(snapshot: Snapshot): string {
  const { rows, orphans } = snapshot;
  const quiet = rows.filter(isQuiet).length;
  const stalled = rows.filter(({ rollout }) => rollout?.stall).length;
  const findings = `${plural(rows.length - quiet, 'finding')}${stalled > 0 ? ` (${stalled} stalled)` : ''}`;
  const count = `${plural(rows.length, 'Deployment')}: ${findings}, ${quiet} quiet; ${plural(orphans.length, 'orphan')}.`;
  return isComplete(snapshot) ? count : `INCOMPLETE: not everything could be read. ${count}`;
}
