// The text of a snapshot's series. docs/performance.md has what prom-client would cost instead.
import type { Snapshot } from '../refresh/snapshot.js';
import { FAMILIES } from './families.js';
import { copiedLabels } from './label-names.js';
import type { Emit, Metric, MetricSettings } from './metric.js';

/** Text is turned into bytes this often, so that its pieces are collected while they are young and cheap. */
const BATCH = 32_768;

/** One family at a time. A family that has no series has no text. */
export function* renderFamilies(snapshot: Snapshot, settings: MetricSettings): Generator<Buffer[]> {
  const { labelKeys = [] } = settings;
  const rows = snapshot.rows.map((row) => {
    const { namespace, name, labels } = row.status.deployment;
    const copied = labelKeys.length > 0 ? pairs(copiedLabels(labels, labelKeys)) : '';
    return { row, names: pairs({ namespace, deployment: name }).slice(1), copied };
  });

  for (const family of FAMILIES) {
    const header = `# HELP ${family.name} ${family.help}\n# TYPE ${family.name} gauge\n`;
    const pieces: Buffer[] = [];
    let [text, before, after] = [header, '', ''];
    const emit: Emit = (value, labels) => {
      if (typeof value !== 'number') return;
      text += line(family, value, before ? before + pairs(labels) + after : pairs(labels).slice(1));
      if (text.length < BATCH) return;
      pieces.push(Buffer.from(text));
      text = '';
    };
    if ('ofSnapshot' in family) family.ofSnapshot(snapshot, emit, settings);
    else {
      for (const { row, names, copied } of rows) {
        before = names;
        after = family.copiesLabels ? copied : '';
        family.ofRow(row, emit, snapshot.now ?? Infinity);
      }
    }
    yield text === header || text === '' ? pieces : [...pieces, Buffer.from(text)];
  }
}

function line({ name }: Metric, value: number, labels: string): string {
  return `${name}${labels && `{${labels}}`} ${Number.isFinite(value) ? value : String(value).replace('inity', '')}\n`;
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
