// The suspect and its evidence in one sentence. It holds nothing that moves by itself, since alerts carry it in a label.
import type { Suspect } from '../advice/suspect.js';
import { onlyMarks, type Mark } from '../history/marks.js';
import { namesIn } from '../model/template.js';
import { inWords } from '../text/printable.js';
import { span } from '../text/time.js';
import type { Row } from '../track/row.js';
import { CAUSE_WORDS, describeMissing } from './causes.js';

const MARK_WORDS: Record<Mark, string> = {
  restart: 'a restart',
  reloader: "a reloader's mark",
  checksum: 'a checksum of its configuration',
};

const nameOf = (revision: number | null | undefined): string =>
  revision ? `revision ${revision}` : 'the template before';
const missingIn = ({ diagnosis: { cause } }: Row): string =>
  cause?.missing ? describeMissing(cause.missing) : '';
const stillServes = ({ advice: { baseline } }: Row): string =>
  baseline?.ready ? `, and ${nameOf(baseline.revision)} still serves` : '';

/** Each is a clause, which follows "The suspect is the release:". */
const EVIDENCE: Record<Suspect['because'], (suspect: Suspect, row: Row) => string> = {
  one_node: ({ name = '' }) =>
    `every failing pod is on ${name}, and the same template serves on another node`,
  needed_before: (_, row) => `${missingIn(row)}, and ${nameOf(row.advice.baseline?.revision)} needs it too`,
  served_with_it: (_, row) => `${missingIn(row)}, and this template has served with it`,
  long_after_release: ({ after = 0 }) => `the trouble began ${span(after)} after the last release`,
  before_this_release: ({ after = 0 }) =>
    `the trouble began ${span(after)} after the release before this one, and before this one`,
  earlier_fails_too: ({ revision }) =>
    `${nameOf(revision)} served until this rollout began, and has lost its pods too`,
  return_fails_too: ({ revision }) =>
    `${nameOf(revision)} has served before, and fails too now that it is back`,
  only_marks({ kind }, { advice: { baseline, comparison }, diagnosis: { cause } }) {
    const marks = [...new Set(onlyMarks(comparison?.changes))].map((mark) => MARK_WORDS[mark]);
    const differs = `the template differs from ${nameOf(baseline?.revision)} only by ${inWords(marks)}`;
    if (kind === 'environment' && cause)
      return `its pods are ${CAUSE_WORDS[cause.reason].state}, although ${differs}`;
    const names = namesIn(comparison?.reads ?? []);
    return names.length > 0 ? `${differs}, and it reads ${inWords(names)}` : differs;
  },
  began_with_release: ({ revision }, row) =>
    `the trouble began with ${nameOf(revision)}, which changed the template${stillServes(row)}`,
  began_after_release: ({ revision }, row) =>
    `the trouble began within an hour of the release of ${nameOf(revision)}, which changed the template${stillServes(row)}`,
};

/** As the JSON gives it. */
export function suspectInWords(row: Row): { kind: string; name: string | null; evidence: string } | null {
  const { suspect } = row.advice;
  if (!suspect) return null;
  const { kind, name = null, because, revision } = suspect;
  const evidence = `${EVIDENCE[because](suspect, row).replace(/^./, (first) => first.toUpperCase())}.`;
  return { kind, name: kind === 'release' ? nameOf(revision) : name, evidence };
}

/** The first sentence of every view. */
export function describeSuspect(row: Row): string | null {
  const { suspect } = row.advice;
  const article = suspect?.kind === 'node' ? 'a' : 'the';
  return suspect && `The suspect is ${article} ${suspect.kind}: ${EVIDENCE[suspect.because](suspect, row)}.`;
}
