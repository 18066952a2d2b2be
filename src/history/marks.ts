import type { Change } from '../model/template.js';

/** Changes that only make new pods, so that these read their configuration again. The first that matches counts. */
const MARKS = [
  ['reloader', /\.env\[STAKATER_|^annotations\[(?:reloader\.stakater\.com|wave\.pusher\.com)\//],
  ['restart', /^annotations\[.*(?:restarted-?at|cattle\.io\/timestamp)\]$/i],
  ['checksum', /^annotations\[.*(?:checksum|(?:config|secret)[\w./-]*(?:hash|sha256))/i],
] as const;
export type Mark = (typeof MARKS)[number][0];

/** Null unless every change is such a mark. */
export function onlyMarks(changes: readonly Change[] | null | undefined): Mark[] | null {
  const marks = (changes ?? []).map(({ field }) => MARKS.find(([, pattern]) => pattern.test(field))?.[0]);
  return marks.length > 0 && marks.every((mark) => mark !== undefined) ? marks : null;
}
