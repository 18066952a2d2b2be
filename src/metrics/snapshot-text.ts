// The text of a snapshot's series. bench/render.ts shows what prom-client would cost instead.
import type { Snapshot } from '../refresh/snapshot.js';
import { isActive, type Row } from '../track/row.js';
import { FAMILIES } from './families.js';
import { copiedLabels } from './label-names.js';
import type { Emit, Metric, MetricSettings } from './metric.js';

/** Gives the text of each family that has series. A row's lines are rendered once, and kept for as long as the row is. */
export function snapshotRenderer(settings: MetricSettings): (snapshot: Snapshot) => Iterable<string> {
  const rendered = new WeakMap<Row, string[]>();
  return function* (snapshot) {
    const byFamily = FAMILIES.map((): string[] => []);
    for (const row of snapshot.rows) {
      let lines = rendered.get(row);
      if (!lines) rendered.set(row, (lines = renderRow(row, settings)));
      lines.forEach((text, index) => text && byFamily[index]?.push(text));
    }
    const active = { ...snapshot, rows: snapshot.rows.filter(isActive) };
    for (const [index, family] of FAMILIES.entries()) {
      const lines = byFamily[index] ?? [];
      const emit: Emit = (value, labels) =>
        typeof value === 'number' && lines.push(line(family, value, pairs(labels)));
      if ('ofSnapshot' in family) family.ofSnapshot(family.countsAll ? snapshot : active, emit, settings);
      if (lines.length > 0)
        yield* [`# HELP ${family.name} ${family.help}\n# TYPE ${family.name} gauge\n`, lines.join('')];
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
