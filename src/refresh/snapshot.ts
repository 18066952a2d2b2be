// What every view reads: the rows of all scopes, and how well each scope is being read.
import { isRecorded, type Recorded } from '../advice/record.js';
import { sortTime, type Revision } from '../history/revision.js';
import { isRecovering } from '../history/since.js';
import { isQuiet } from '../history/state.js';
import { RECENT } from '../history/times.js';
import type { Failure, Labels, ListedSet, Malformed } from '../model/objects.js';
import { WHOLE_CLUSTER } from '../model/scope.js';
import { isActive, type Row } from '../track/row.js';
import { TAGS, type Tag } from '../track/tags.js';

export interface Orphan {
  namespace: string;
  name: string;
  labels: Labels;
  reason: 'no_owner' | 'owner_missing';
  current: number;
  muted: boolean;
}

export interface Census {
  rows: Row[];
  orphans: Orphan[];
}

export interface ScopeStatus {
  scope: string;
  /** The last refresh succeeded. */
  up: boolean;
  /** When it was last read whole, on our wall clock. */
  lastSuccess: number | null;
  /** The same for the first time, which tells this process from an earlier one. */
  firstSuccess: number | null;
  /** `lastSuccess` on the API server's clock, which its rows' times are on. For a dump, the newest time in it. */
  readAt: number | null;
  /** The snapshot holds this scope's rows: the latest, or the last good ones while they are young enough. */
  hasData: boolean;
  failure: Failure | null;
  malformed: Malformed[];
  /** With --pods: whether they could be listed when that was last tried, and why not. Null until then. */
  pods: { failure: string | null } | null;
}

/** Rows are findings, then quiet ones; rows and orphans are by namespace and name. */
export interface Snapshot extends Census {
  scopes: ScopeStatus[];
  /** The last rows of Deployments that have gone, for their incidents. */
  deleted: Row[];
  /** The newest `readAt` of its scopes. */
  now: number | null;
}

export function orphanOf(
  { namespace, name, labels, controller, set }: ListedSet,
  mutedNamespaces?: RegExp,
): Orphan {
  const reason = controller ? 'owner_missing' : 'no_owner';
  return {
    namespace,
    name,
    labels,
    current: set.current,
    reason,
    muted: mutedNamespaces?.test(namespace) ?? false,
  };
}

/** The parts, and the rows in each, are in order already. */
export function assemble(scopes: ScopeStatus[], parts: Census[], deleted: Row[] = []): Snapshot {
  const times = scopes.flatMap(({ readAt }) => readAt ?? []);
  const [findings, quiet]: [Row[], Row[]] = [[], []];
  for (const { rows } of parts)
    for (const row of rows) (!isActive(row) || isQuiet(row) ? quiet : findings).push(row);
  return {
    scopes,
    deleted,
    now: times.length > 0 ? Math.max(...times) : null,
    rows: findings.concat(quiet),
    orphans: parts.flatMap((part) => part.orphans).sort(byName),
  };
}

/** A finding, or a quiet row whose alert is still held open. */
export function isWorthTelling(row: Row): boolean {
  return !isQuiet(row) || isRecovering(row);
}

export function isComplete({ scopes }: Snapshot): boolean {
  return scopes.every((scope) => scope.up && scope.malformed.length === 0);
}

export function hasData({ scopes }: Snapshot): boolean {
  return scopes.some((scope) => scope.hasData);
}

export function countTags(rows: readonly Row[]): Map<Tag, number> {
  const counts = new Map(TAGS.map((tag) => [tag, 0]));
  for (const row of rows) for (const tag of row.tags) counts.set(tag, (counts.get(tag) ?? 0) + 1);
  return counts;
}

export function statusOf({ scopes }: Pick<Snapshot, 'scopes'>, namespace: string): ScopeStatus | undefined {
  return scopes.find(({ scope }) => scope === WHOLE_CLUSTER || scope === namespace);
}

export interface RecentRollout {
  row: Row;
  rollout: Revision;
}

/** By their start, newest first. */
export function rolloutsOf({ rows, now }: Snapshot, keeps: (one: RecentRollout) => boolean): RecentRollout[] {
  return rows
    .flatMap((row) => row.revisions.map((rollout) => ({ row, rollout })).filter(keeps))
    .sort((a, b) => (sortTime(b.rollout) ?? now ?? 0) - (sortTime(a.rollout) ?? now ?? 0));
}

export interface RecentIncident {
  row: Row;
  incident: Recorded;
}

/** Those that are open or ended in the last 24 hours, newest first. */
export function incidentsOf(rows: readonly Row[], now: number | null): RecentIncident[] {
  return rows
    .flatMap((row) => row.incidents.filter(isRecorded).map((incident) => ({ row, incident })))
    .filter(({ incident }) => (incident.endedAt ?? Infinity) > (now ?? 0) - RECENT)
    .sort((a, b) => b.incident.startedAt - a.incident.startedAt);
}

/** Since when this process has read every scope that it has read at all. */
export function watchingSince({ scopes }: Snapshot): number | null {
  const times = scopes.flatMap(({ firstSuccess }) => firstSuccess ?? []);
  return times.length > 0 ? Math.max(...times) : null;
}

export function byName(
  a: { namespace: string; name: string },
  b: { namespace: string; name: string },
): number {
  const [left, right] = a.namespace === b.namespace ? [a.name, b.name] : [a.namespace, b.namespace];
  return left < right ? -1 : Number(left > right);
}
