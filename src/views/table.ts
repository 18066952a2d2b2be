import { styleText } from 'node:util';
import { isQuiet } from '../history/state.js';
import { isComplete, isWorthTelling, type Census, type Snapshot } from '../refresh/snapshot.js';
import { plural, printable } from '../text/printable.js';
import type { Row } from '../track/row.js';
import { severityOf, type Severity } from '../track/tags.js';
import { explainRow, podsHint } from '../words/lines.js';
import { sharedLines } from '../words/shared.js';

type Style = Parameters<typeof styleText>[0];
type Cell = string | number | null | undefined;

const COLOURS: Record<Severity, Style> = {
  critical: 'red',
  warning: 'yellow',
  notice: 'cyan',
  quiet: 'green',
};
const HEADINGS = [
  'NAMESPACE',
  'NAME',
  'DESIRED',
  'CURRENT',
  'UPDATED',
  'AVAILABLE',
  'FLOOR',
  'REVISION',
  'TAGS',
];

/** Prints the rows of `shown`; the closing count is of the whole snapshot. */
export function table(snapshot: Snapshot, shown: Census, colour: boolean): string[] {
  const paint = (style: Style, text: string): string =>
    colour ? styleText(style, text, { validateStream: false }) : text;
  const shared = sharedLines(shown.rows);
  const out = shared.length > 0 ? [...shared.map((text) => paint('bold', text)), ''] : [];
  if (shown.rows.length > 0) {
    const [heading = '', ...aligned] = align([HEADINGS, ...shown.rows.map(cellsOf)]);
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
    const cells = shown.orphans.map(({ namespace, name, current, reason }) => [
      namespace,
      name,
      current,
      reason,
    ]);
    const [heading = '', ...aligned] = align([
      ['NAMESPACE', 'ORPHAN REPLICASET', 'CURRENT', 'REASON'],
      ...cells,
    ]);
    out.push(paint('bold', heading), ...aligned, '');
  }
  return [...out, closingCount(snapshot)];
}

function cellsOf({ status, tags }: Row): Cell[] {
  const { deployment, counts, floor, revision } = status;
  const numbers = [deployment.desired, counts?.current, counts?.updated, counts?.available, floor, revision];
  return [deployment.namespace, deployment.name, ...numbers, tags.join(',')];
}

function align(rows: Cell[][]): string[] {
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
