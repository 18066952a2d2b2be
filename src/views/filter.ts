// The filters in the URL of the pages and of the JSON.
import { z } from 'zod';
import { SUSPECT_KINDS } from '../advice/suspect-kinds.js';
import { hasFailed } from '../history/fared.js';
import { OUTCOMES } from '../history/outcome.js';
import { lastTimeOf, ROLLOUT_KINDS, type Revision } from '../history/revision.js';
import { isQuiet } from '../history/state.js';
import { fullName, imagesOf, type Labels } from '../model/objects.js';
import { WHOLE_CLUSTER } from '../model/scope.js';
import { parseSelector, selectorText, selects } from '../model/selector.js';
import { recentRollouts, type RecentRollout, type Snapshot } from '../refresh/snapshot.js';
import { whyNoCause } from '../status/diagnosis.js';
import { CAUSE_REASONS, type CauseReason } from '../status/pod-trouble.js';
import { InputError } from '../text/input-error.js';
import { rfc3339 } from '../text/time.js';
import { commaList, namespaceName, oneOf } from '../text/values.js';
import type { Row } from '../track/row.js';
import { ALL_TAGS, ORPHAN_TAG } from '../track/tags.js';

/** These apply to Deployments, and so to their rollouts too. */
export const ROW_KEYS = ['q', 'namespace', 'label', 'tag', 'cause', 'suspect'] as const;
const ROLLOUT_KEYS = ['kind', 'outcome', 'failed'] as const;
export const FILTER_KEYS = [...ROW_KEYS, ...ROLLOUT_KEYS, 'since', 'until'] as const;
export type FilterKey = (typeof FILTER_KEYS)[number];

/** A row must match every word of `q`, every requirement of `label`, and any one value of each other key. */
export type Filter = Record<FilterKey, string[]>;

export const CAUSE_FILTERS = [...CAUSE_REASONS, 'unknown'] as const;

/** Reads only `keys`. A value that is not valid stays as it was typed, and has a sentence in `mistakes`. */
export function parseFilter(
  query: URLSearchParams,
  { scopes }: Snapshot,
  keys: readonly FilterKey[],
): { filter: Filter; mistakes: string[] } {
  const list = (parse: (text: string) => string) => (text: string) => commaList(text).map(parse);
  // An empty answer for a namespace that is never read would look like a healthy one.
  const watched = scopes.map(({ scope }) => scope);
  const parsers: Record<FilterKey, (text: string) => string[]> = {
    q: (text) => text.split(/\s+/),
    namespace: list(watched.includes(WHOLE_CLUSTER) ? namespaceName : oneOf(watched)),
    label: (text) => parseSelector(text).map((requirement) => selectorText([requirement])),
    tag: list(oneOf(ALL_TAGS)),
    cause: list(oneOf(CAUSE_FILTERS)),
    suspect: list(oneOf(SUSPECT_KINDS)),
    kind: list(oneOf([...ROLLOUT_KINDS, 'unknown'])),
    outcome: list(oneOf(['in_flight', ...OUTCOMES, 'unknown'])),
    failed: list(oneOf(['true', 'false', 'unknown'])),
    since: instant,
    until: instant,
  };
  const mistakes: string[] = [];
  const read = (key: FilterKey): string[] => {
    const texts = (keys.includes(key) ? query.getAll(key) : []).map((text) => text.trim()).filter(Boolean);
    try {
      return [...new Set(texts.flatMap(parsers[key]))];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      mistakes.push(`Bad ${key} filter: ${error.message}.`);
      return texts;
    }
  };
  const filter = Object.fromEntries(FILTER_KEYS.map((key) => [key, read(key)])) as Filter;
  const { since, until } = spanOf(filter);
  if (since > until) mistakes.push('Bad since filter: it is later than until. Swap the two.');
  return { filter, mistakes };
}

const TIME = z.iso.datetime({ offset: true, local: true });

/** A time with no zone is UTC, as a form without a script sends it. An unescaped `+` arrives as a space. */
function instant(typed: string): string[] {
  const text = typed.toUpperCase().replace(/ (?=\d\d:\d\d$)/, '+');
  if (!TIME.safeParse(text).success)
    throw new InputError(`"${typed}" is not a time, such as 2030-01-31T02:00:00Z`);
  return [rfc3339(Date.parse(/(?:Z|[+-]\d\d:\d\d)$/.test(text) ? text : `${text}Z`))];
}

function spanOf({ since, until }: Filter): { since: number; until: number } {
  return { since: Math.max(...since.map(Date.parse)), until: Math.min(...until.map(Date.parse)) };
}

function among(wanted: string[], values: readonly (string | null)[]): boolean {
  return wanted.length === 0 || wanted.some((value) => values.includes(value));
}

export function applyFilter(snapshot: Snapshot, filter: Filter): Snapshot {
  const selector = filter.label.flatMap(parseSelector);
  const keeps = (object: { namespace: string; labels: Labels }, tags: string[], row?: Row): boolean =>
    among(filter.namespace, [object.namespace]) &&
    among(filter.tag, tags) &&
    among(filter.cause, [row ? causeOf(row) : null]) &&
    among(filter.suspect, [row?.advice.suspect?.kind ?? null]) &&
    selects(selector, object.labels);
  return {
    ...snapshot,
    rows: snapshot.rows.filter(
      (row) =>
        keeps(row.status.deployment, row.tags, row) &&
        mentions(filter, row.status.deployment, () => imagesAtStake(row)),
    ),
    orphans: snapshot.orphans.filter(
      (orphan) => keeps(orphan, [ORPHAN_TAG]) && mentions(filter, orphan, () => []),
    ),
  };
}

/** A search is for the images of each rollout, and the filters of `ROW_KEYS` are for its Deployment as it is now. */
export function filterRollouts(snapshot: Snapshot, filter: Filter): RecentRollout[] {
  const { since, until } = spanOf(filter);
  const beganWithin = (rollout: Revision): boolean => {
    const at = rollout.startedAt ?? lastTimeOf(rollout) ?? NaN;
    return at >= since && at <= until;
  };
  return recentRollouts(
    applyFilter(snapshot, { ...filter, q: [] }),
    hasTimes(filter) ? beganWithin : undefined,
  ).filter(
    ({ row, rollout }) =>
      ROLLOUT_KEYS.every((key) => among(filter[key], [valueOf({ row, rollout }, key)])) &&
      mentions(filter, row.status.deployment, () => imagesOf(rollout.template)),
  );
}

export function valueOf({ row, rollout }: RecentRollout, key: (typeof ROLLOUT_KEYS)[number]): string {
  return String((key === 'failed' ? hasFailed(rollout, row) : rollout[key]) ?? 'unknown');
}

/** Times replace the usual limit of 24 hours. */
export function hasTimes({ since, until }: Filter): boolean {
  return since.length + until.length > 0;
}

export function causeOf(row: Row): CauseReason | 'unknown' | null {
  return row.diagnosis.cause?.reason ?? (whyNoCause(row) && 'unknown');
}

function mentions(
  { q }: Filter,
  object: { namespace: string; name: string },
  images: () => readonly string[],
): boolean {
  if (q.length === 0) return true;
  const text = [fullName(object), ...images()].join(' ').toLowerCase();
  return q.every((word) => text.includes(word.toLowerCase()));
}

/** Every image that a summary can name. What a quiet Deployment once ran is not among them. */
function imagesAtStake(row: Row): string[] {
  const { deployment, newSet, oldSets } = row.status;
  const sets = isQuiet(row) ? [] : [newSet, ...oldSets, row.advice.wayBack?.set];
  return [deployment, ...sets].flatMap((holder) => (holder ? imagesOf(holder.template) : []));
}
