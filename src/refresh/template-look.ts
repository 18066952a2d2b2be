// The closer look at templates: what changed. Each pair is read once, compared and dropped.
import { hasFailed } from '../advice/failed.js';
import { compareTemplates } from '../history/changes.js';
import { pairOf, sortTime, type Revision } from '../history/revision.js';
import { ReadError, type ObjectName } from '../kube/source.js';
import type { FlatTemplate } from '../model/template.js';
import type { Row } from '../track/row.js';
import { stepWithTemplates } from '../track/step.js';
import { worstFirst } from '../track/tags.js';
import { attempt, roundsOf, type Look } from './closer-look.js';

export type ShowsChanges = (revision: Revision, now: number, row: Row) => boolean;

interface Pair {
  row: Row;
  pair: string;
  wanted: ObjectName[];
}

/** Troubled Deployments come first, and the history gets what is left of the round: failed releases, then the newest. */
export async function lookAtTemplates(
  look: Look,
  scope: string,
  rows: readonly Row[],
  now: number,
  shows?: ShowsChanges,
): Promise<void> {
  // Long after a release, and with no cause to explain, no advice depends on what it changed.
  const needsThem = ({ advice, diagnosis }: Row): boolean =>
    !!advice.comparesWith && (look.readsAll || advice.followsRelease || !!diagnosis.cause);
  const forAdvice = worstFirst(rows.filter(needsThem)).flatMap(pairForAdvice);
  const taken = new Map(forAdvice.map(({ row, pair }) => [row, pair]));
  const forHistory = rows
    .flatMap((row) => (shows ? pairsForHistory(row, now, shows) : []))
    .filter(({ row, pair }) => taken.get(row) !== pair)
    .sort((a, b) => Number(b.failed) - Number(a.failed) || b.at - a.at);
  for (const round of roundsOf(look, [...forAdvice, ...forHistory], 2)) {
    const templates = look.source.templates(
      scope,
      round.flatMap(({ wanted }) => wanted),
      look.signal,
    );
    const read = await Promise.all(
      round.map((pair, index) => compare(look, pair, templates.slice(2 * index, 2 * index + 2))),
    );
    if (!read.includes(true)) return;
  }
}

function setNamed({ status: { deployment } }: Row, name: string | null | undefined): ObjectName {
  return { kind: 'ReplicaSet', namespace: deployment.namespace, name: name ?? '' };
}

function pairForAdvice(row: Row): Pair[] {
  const { deployment, newSet } = row.status;
  const { comparesWith, compared } = row.advice;
  const pair = pairOf(comparesWith, deployment.template);
  if (pair === null || pair === compared?.pair) return [];
  // A set's template never changes, whereas the Deployment's may have since the list.
  const after: ObjectName = newSet
    ? setNamed(row, newSet.name)
    : { kind: 'Deployment', namespace: deployment.namespace, name: deployment.name };
  return [{ row, pair, wanted: [setNamed(row, comparesWith), after] }];
}

function pairsForHistory(
  row: Row,
  now: number,
  shows: ShowsChanges,
): (Pair & { failed: boolean; at: number })[] {
  return row.revisions
    .filter((revision) => revision.comparesWith !== null && shows(revision, now, row))
    .map((revision) => ({
      row,
      pair: pairOf(revision.comparesWith, revision.template) ?? '',
      wanted: [setNamed(row, revision.comparesWith), setNamed(row, revision.set?.name)],
      failed: hasFailed(revision, row) === true,
      at: sortTime(revision) ?? 0,
    }));
}

/** Says whether the templates could be read. */
async function compare(
  look: Look,
  { row, pair }: Pair,
  both: Promise<FlatTemplate | null>[],
): Promise<boolean> {
  const comparison = await attempt(look, async () => {
    const [before, after] = await Promise.all(both);
    return before && after ? compareTemplates(before, after) : null;
  });
  if (comparison instanceof ReadError) return false;
  look.update(row, (latest) => stepWithTemplates(latest, { pair, comparison }));
  return true;
}
