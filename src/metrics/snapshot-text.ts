// The text of a snapshot's series. bench/render.ts shows what prom-client would cost instead.
import type { Snapshot } from '../refresh/snapshot.js';
import { isActive, type Row } from '../track/row.js';
import { FAMILIES } from './families.js';
import { copiedLabels } from './label-names.js';
import type { Emit, Metric, MetricSettings } from './metric.js';

/** Text in larger pieces would stay in memory until V8 collects the whole heap. */
const LINES_AT_ONCE = 500;

/** Gives the text in pieces. A row's lines are rendered once, and kept for as long as the row is. */
export function snapshotRenderer(settings: MetricSettings): (snapshot: Snapshot) => Iterable<string> {
  const rendered = new WeakMap<Row, string[]>();
  function linesOf(row: Row): string[] {
    const lines = rendered.get(row) ?? renderRow(row, settings);
    rendered.set(row, lines);
    return lines;
  }

  return function* (snapshot) {
    const byRow = snapshot.rows.map(linesOf);
    const active = { ...snapshot, rows: snapshot.rows.filter(isActive) };
    for (const [index, family] of FAMILIES.entries()) {
      const lines: string[] = [];
      const emit: Emit = (value, labels) =>
        typeof value === 'number' && lines.push(line(family, value, pairs(labels)));
      if ('ofSnapshot' in family) family.ofSnapshot(family.countsAll ? snapshot : active, emit, settings);
      else for (const { [index]: text } of byRow) if (text) lines.push(text);
      if (lines.length > 0)
        lines.unshift(`# HELP ${family.name} ${family.help}\n# TYPE ${family.name} gauge\n`);
      for (let from = 0; from < lines.length; from += LINES_AT_ONCE)
        yield lines.slice(from, from + LINES_AT_ONCE).join('');
    }
  };
}

/** By family, up to the last that it has a series of. */
function renderRow(row: Row, { labelKeys = [] }: MetricSettings): string[] {
  const { namespace, name, labels } = row.status.deployment;
  const [names, copied] = [pairs({ namespace, deployment: name }), pairs(copiedLabels(labels, labelKeys))];
  const texts = FAMILIES.map((family) => {
    const lines: string[] = [];
    if ('ofRow' in family)
      family.ofRow(row, (value, own) => {
        if (typeof value === 'number')
          lines.push(line(family, value, names + pairs(own) + (family.copiesLabels ? copied : '')));
      });
    return lines.join('');
  });
  return texts.slice(0, texts.findLastIndex(Boolean) + 1);
}

function line({ name }: Metric, value: number, labels: string): string {
  // Joined, since text that is added together keeps all its parts in memory.
  return [name, labels && `{${labels.slice(1)}}`, ' ', String(value).replace('inity', ''), '\n'].join('');
}

/** Each begins with a comma. */
function pairs(labels: Record<string, string> | undefined): string {
  let text = '';
  if (labels) for (const key in labels) text += `,${key}="${escaped(labels[key] ?? '')}"`;
  return text;
}

const SPECIAL = /["\\\n]/;

function escaped(text: string): string {
  return SPECIAL.test(text) ? text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n') : text;
}
