// For a CI summary or a pull request. All text from a cluster or a manifest is code, in which nothing is
// a link, a mention or HTML.
import type { Report } from '../gate/report.js';
import { fullName, imagesOf } from '../model/objects.js';
import { isWorthTelling, type Census } from '../refresh/snapshot.js';
import { printable } from '../text/printable.js';
import { span } from '../text/time.js';
import type { Row } from '../track/row.js';
import { CAUSE_WORDS } from '../words/causes.js';
import { clipImage } from '../words/changes.js';
import { explainRow, podsHint } from '../words/lines.js';
import { sharedLines } from '../words/shared.js';

const FACTS = ['Available', 'Images', 'Cause'];

export function gateMarkdown({ verdict, entries, notes, closing }: Report): string[] {
  const cells = entries.map(({ subject, outcome, passed, waited, row }) => {
    const state = outcome.replace(/^(is|was|has) /, '');
    return [code(subject), passed ? state : `**${state}**`, span(waited), ...factsOf(row)];
  });
  return document([
    [`### Deploy gate: ${verdict}`],
    [closing],
    ...notes.map((note) => [code(note)]),
    grid(
      [
        entries.some(({ subject }) => subject.includes(' ')) ? 'Workload' : 'Deployment',
        'Outcome',
        'Waited',
        ...FACTS,
      ],
      cells,
    ),
    ...entries
      .filter(({ passed, lines }) => !passed || lines.length > 1)
      .flatMap(({ subject, lines }) => section(subject, lines)),
  ]);
}

/** `count` is of the whole census, of which `shown` may be a part. */
export function censusMarkdown(shown: Census, count: string, notes: string[]): string[] {
  const { rows, orphans } = shown;
  return document([
    ['### Rollout census'],
    [count],
    ...[...sharedLines(rows), ...notes, ...podsHint(rows)].map((note) => [code(note)]),
    grid(
      ['Deployment', 'Tags', ...FACTS],
      rows.map((row) => [
        code(fullName(row.status.deployment)),
        row.tags.map(code).join(' '),
        ...factsOf(row),
      ]),
    ),
    grid(
      ['Orphan ReplicaSet', 'Pods', 'Reason'],
      orphans.map((orphan) => [code(fullName(orphan)), String(orphan.current), code(orphan.reason)]),
    ),
    ...rows
      .filter(isWorthTelling)
      .flatMap((row) => section(fullName(row.status.deployment), explainRow(row))),
  ]);
}

function factsOf(row: Row | null): string[] {
  if (!row) return FACTS.map(() => '-');
  const { counts, deployment } = row.status;
  const { cause } = row.diagnosis;
  return [
    `${counts?.available ?? '-'} of ${deployment.desired}`,
    [...new Set(imagesOf(deployment.template))].map((image) => code(clipImage(image))).join(' '),
    cause ? CAUSE_WORDS[cause.reason].title : '-',
  ];
}

function section(subject: string, [summary = '', ...more]: string[]): string[][] {
  const longestRun = Math.max(2, ...(more.join().match(/`+/g) ?? []).map((run) => run.length));
  const fence = '`'.repeat(longestRun + 1);
  return [
    [`#### ${code(subject)}`],
    [code(summary)],
    more.length > 0 ? [`${fence}text`, ...more.map(printable), fence] : [],
  ];
}

function grid(headings: string[], rows: string[][]): string[] {
  const all = rows.length > 0 ? [headings, headings.map(() => '---'), ...rows] : [];
  return all.map((cells) => `| ${cells.join(' | ')} |`);
}

/** A backtick would end the span and a bar the table's cell, so they are spelt out as control characters are. */
function code(text: string): string {
  return `\`${printable(text).replaceAll('`', '\\u0060').replaceAll('|', '\\u007c') || ' '}\``;
}

/** The last blank line keeps whatever is appended to the same summary apart. */
function document(blocks: string[][]): string[] {
  return blocks.filter((block) => block.length > 0).flatMap((block) => [...block, '']);
}
