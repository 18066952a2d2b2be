// Brings the rows of one scope up to date with a list.
import { isDeepStrictEqual } from 'node:util';
import type { ListTime } from '../model/list-time.js';
import type { Family, Listing } from '../model/objects.js';
import type { Row } from '../track/row.js';
import { step, stepDeleted, type Settings } from '../track/step.js';
import { byName, incidentsOf } from './snapshot.js';
import type { staleAnswerFilter } from './stale-answers.js';

const MOST_DELETED = 1000;

export interface Rows {
  /** Under their UIDs, and in the order of their names. */
  rows: Map<string, Row>;
  /** The last rows of Deployments that have gone, for as long as they have an incident on record. Oldest first. */
  deleted: Row[];
}

export interface NewList {
  list: ListTime;
  /** The Deployments that are asked about, and all that was listed. */
  families: Family[];
  whole: Listing;
  settings: Settings;
  /** The time on the steady clock. */
  now: number;
  unlessStale: ReturnType<typeof staleAnswerFilter>;
  announce: (before: Row | undefined, row: Row) => Row;
}

/** Changes `scope` in place, since most of its rows stay as they are. */
export function stepRows(scope: Rows, news: NewList): void {
  const { rows } = scope;
  const { families, list } = news;
  const known = rows.size;
  for (const family of families) {
    const before = rows.get(family.deployment.uid);
    const row = nextRow(before, family, news);
    if (row !== before) rows.set(family.deployment.uid, row);
  }
  if (rows.size !== known || families.length !== known) {
    const listed = new Set(families.map(({ deployment }) => deployment.uid));
    const inOrder = [...rows].sort(([, a], [, b]) => byName(a.status.deployment, b.status.deployment));
    scope.rows = new Map(inOrder.filter(([uid]) => listed.has(uid)));
    const missing = inOrder.flatMap(([uid, row]) => (listed.has(uid) || list.isDump ? [] : row));
    scope.deleted = scope.deleted.concat(deletedAmong(missing, news));
  }
  scope.deleted = scope.deleted
    .filter((row) => !scope.rows.has(row.status.deployment.uid) && incidentsOf([row], list.to).length > 0)
    .slice(-MOST_DELETED);
}

function nextRow(before: Row | undefined, listed: Family, news: NewList): Row {
  const { list, settings, now, unlessStale, announce } = news;
  if (!before) return announce(before, step(before, listed, list, settings));
  const { deployment, sets } = before.status;
  // A source gives a Deployment that has not changed as the same objects. Most have not, and need no step.
  if (listed.deployment === deployment && listed.sets === sets && list.to < before.restsUntil) return before;
  const known = { deployment, sets };
  // No time passes in a dump.
  if (list.isDump)
    return isDeepStrictEqual(known, listed)
      ? before
      : announce(before, step(undefined, listed, list, settings));
  // An answer that is dropped still has to move the row's times with the clock.
  const family = unlessStale(known, listed, now) ?? (list.clockJump ? known : null);
  return family ? announce(before, step(before, family, list, settings)) : before;
}

/** One that --selector no longer picks, or that cannot be understood, has not been deleted. */
function deletedAmong(missing: Row[], { whole, list, settings, announce }: NewList): Row[] {
  const listed = [...whole.families.map(({ deployment }) => deployment), ...whole.malformed];
  const present = new Set(listed.map(({ uid }) => uid));
  return missing
    .filter(({ status, incidents }) => incidents.length > 0 && !present.has(status.deployment.uid))
    .map((row) => announce(row, stepDeleted(row, list, settings)));
}
