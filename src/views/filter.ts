// The filters in the URL of the pages and of the JSON.
import { hasFailed } from '../advice/failed.js';
import { lastBlame, RECORDED_KINDS, revisionOf } from '../advice/record.js';
import { sharedOf } from '../advice/shared.js';
import { SUSPECT_KINDS } from '../advice/suspect-kinds.js';
import { OUTCOMES } from '../history/outcome.js';
import { isRecent, ROLLOUT_KINDS, startBounds } from '../history/revision.js';
import { isQuiet } from '../history/state.js';
import { fullName, imagesOf, type Labels } from '../model/objects.js';
import { WHOLE_CLUSTER } from '../model/scope.js';
import { parseSelector, selectorText, selects } from '../model/selector.js';
import {
  incidentsOf,
  rolloutsOf,
  type RecentIncident,
  type RecentRollout,
  type Snapshot,
} from '../refresh/snapshot.js';
import type { ShowsChanges } from '../refresh/template-look.js';
import { whyNoCause } from '../status/diagnosis.js';
import { CAUSE_REASONS, type CauseReason } from '../status/trouble.js';
import { InputError } from '../text/input-error.js';
import { commaList, endOf, instant, namespaceName, oneOf } from '../text/values.js';
import type { Row } from '../track/row.js';
import { ALL_TAGS, ORPHAN_TAG } from '../track/tags.js';

/** These apply to Deployments, and so to their rollouts too. */
export const ROW_KEYS = ['q', 'namespace', 'label', 'tag', 'cause', 'suspect', 'shared'] as const;
const ROLLOUT_KEYS = ['kind', 'outcome', 'failed'] as const;
export const FILTER_KEYS = [...ROW_KEYS, ...ROLLOUT_KEYS, 'since', 'until'] as const;
export type FilterKey = (typeof FILTER_KEYS)[number];

/** A row must match every word of `q`, every requirement of `label`, and any one value of each other key. */
export type Filter = Record<FilterKey, string[]>;

export const CAUSE_FILTERS = [...CAUSE_REASONS, 'unknown'] as const;

export const NO_FILTER = Object.fromEntries(FILTER_KEYS.map((key) => [key, [] as string[]])) as Filter;

/** The filters that a list takes, and what its `kind` can be. */
export interface Filterable {
  keys: readonly FilterKey[];
  kinds: readonly string[];
}
export const OF_ROWS = { keys: ROW_KEYS, kinds: [] };
export const OF_ROLLOUTS = { keys: FILTER_KEYS, kinds: [...ROLLOUT_KINDS, 'unknown'] };
export const OF_INCIDENTS = { keys: FILTER_KEYS, kinds: [...RECORDED_KINDS, ...OF_ROLLOUTS.kinds] };

/** Reads only `keys`. A value that is not valid stays as it was typed, and has a sentence in `mistakes`. */
export function parseFilter(
  query: URLSearchParams,
  { scopes }: Snapshot,
  { keys, kinds }: Filterable,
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
    shared: commaList,
    kind: list(oneOf(kinds)),
    outcome: list(oneOf(['in_flight', ...OUTCOMES, 'unknown'])),
    failed: list(oneOf(['true', 'false', 'unknown'])),
    since: (text) => [instant(text, 'start')],
    until: (text) => [instant(text, 'end')],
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
  const { since, until } = periodOf(filter);
  if (since > until) mistakes.push('Bad since filter: it is later than until. Swap the two.');
  return { filter, mistakes };
}

export function periodOf({ since, until }: Filter): { since: number; until: number } {
  return { since: Math.max(...since.map(Date.parse)), until: Math.min(...until.map(endOf)) };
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
    among(filter.shared, [(row && sharedOf(row)?.name) ?? null]) &&
    selects(selector, object.labels);
  return {
    ...snapshot,
    rows: snapshot.rows.filter(
      (row) =>
        keeps(row.status.deployment, row.tags, row) &&
        mentions(filter, row, () => [...imagesAtStake(row), row.advice.suspect?.name]),
    ),
    orphans: snapshot.orphans.filter(
      (orphan) =>
        keeps(orphan, [ORPHAN_TAG]) &&
        filter.q.every((word) => isIn(word, [fullName(orphan)]) || isPodOf(word, orphan)),
    ),
  };
}

/** A search is for the images of each rollout, and the filters of `ROW_KEYS` are for its Deployment as it is now. */
export function filterRollouts(snapshot: Snapshot, filter: Filter): RecentRollout[] {
  const isShown = inPeriod(filter);
  return rolloutsOf(
    applyFilter(snapshot, { ...filter, q: [] }),
    ({ row, rollout }) =>
      isShown(rollout, snapshot.now ?? Infinity, row) &&
      ROLLOUT_KEYS.every((key) => among(filter[key], [valueOf({ row, rollout }, key)])) &&
      mentions(filter, row, () => imagesOf(rollout.template)),
  );
}

/** It may have begun between the filter's times. Without any, it was under way in the last 24 hours. */
export function inPeriod(filter: Filter): ShowsChanges {
  if (!hasTimes(filter)) return isRecent;
  const { since, until } = periodOf(filter);
  return (rollout, now, { revisions }) => {
    const [earliest, latest] = startBounds(rollout, revisions);
    return Math.min(latest, now) >= since && earliest <= until;
  };
}

/** `cause`, `suspect` and the times are an incident's own. The filters of rollouts go by the revision that it was in. */
export function filterIncidents(snapshot: Snapshot, filter: Filter): RecentIncident[] {
  const { since, until } = periodOf(filter);
  const all = { ...snapshot, rows: [...snapshot.rows, ...snapshot.deleted] };
  const { rows } = applyFilter(all, { ...filter, q: [], cause: [], suspect: [] });
  return incidentsOf(rows, snapshot.now).filter(({ row, incident }) => {
    const { cause, suspect } = lastBlame(incident) ?? {};
    const rollout = row.revisions.find(({ number }) => number === revisionOf(incident));
    return (
      (incident.endedAt ?? Infinity) >= since &&
      (incident.startedAt <= until || !incident.record.startIsExact) &&
      among(filter.cause, [cause?.reason ?? 'unknown']) &&
      among(filter.suspect, [suspect?.kind ?? null]) &&
      ROLLOUT_KEYS.every((key) =>
        among(filter[key], [incident.kind, rollout ? valueOf({ row, rollout }, key) : 'unknown']),
      ) &&
      mentions(filter, row, () => [...imagesOf((rollout ?? row.status.deployment).template), suspect?.name])
    );
  });
}

function valueOf({ row, rollout }: RecentRollout, key: (typeof ROLLOUT_KEYS)[number]): string {
  return String((key === 'failed' ? hasFailed(rollout, row) : rollout[key]) ?? 'unknown');
}

/** Times replace the usual limit of 24 hours. */
export function hasTimes({ since, until }: Filter): boolean {
  return since.length + until.length > 0;
}

export function causeOf(row: Row): CauseReason | 'unknown' | null {
  return row.diagnosis.cause?.reason ?? (whyNoCause(row) && 'unknown');
}

/** A word may be as kubectl prints it. Then `deployment/web` is that Deployment, and not `web-api` too. */
function mentions({ q }: Filter, { status }: Row, more: () => (string | undefined)[]): boolean {
  const { deployment, sets } = status;
  return q.every(
    (word) =>
      /^deploy(?:ments?)?(?:\.apps)?\/(.*)/.exec(word.toLowerCase())?.[1] === deployment.name ||
      sets.some((set) => isPodOf(word, set)) ||
      isIn(word, [fullName(deployment), ...more()]),
  );
}

function isIn(word: string, texts: (string | undefined)[]): boolean {
  return texts
    .join(' ')
    .toLowerCase()
    .includes(word.toLowerCase().replace(/^(?:node|secret|configmap)\//, ''));
}

/** Or the set itself. As in `SimpleNameGenerator`, a pod's name keeps no more than 58 characters of its set's. */
function isPodOf(word: string, set: { name: string }): boolean {
  const name = word.toLowerCase().replace(/^(?:pods?|replicaset\.apps)\//, '');
  return `${name}-`.startsWith(`${set.name}-`.slice(0, 58));
}

/** Every image that a summary can name. What a quiet Deployment once ran is not among them. */
function imagesAtStake(row: Row): string[] {
  const { deployment, newSet, oldSets } = row.status;
  const sets = isQuiet(row) ? [] : [newSet, ...oldSets, row.advice.wayBack?.set];
  return [deployment, ...sets].flatMap((holder) => (holder ? imagesOf(holder.template) : []));
}
