// The closer look at templates: what changed. Each pair is read once, compared and dropped.
import { hasFailed } from '../advice/failed.js';
import { compareTemplates } from '../history/changes.js';
import { pairOf, sortTime, type Revision } from '../history/revision.js';
import { ReadError, type ObjectName } from '../kube/source.js';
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
  rows: readonly Row[],
  now: number,
  shows?: ShowsChanges,
): Promise<void> {
  const forAdvice = worstFirst(rows.filter(({ advice }) => advice.comparesWith)).flatMap(pairForAdvice);
  const taken = new Map(forAdvice.map(({ row, pair }) => [row, pair]));
  const forHistory = rows
    .flatMap((row) => (shows ? pairsForHistory(row, now, shows) : []))
    .filter(({ row, pair }) => taken.get(row) !== pair)
    .sort((a, b) => Number(b.failed) - Number(a.failed) || b.at - a.at);
  for (const round of roundsOf(look, [...forAdvice, ...forHistory], 2)) {
    const read = await Promise.all(round.map((pair) => compare(look, pair)));
    if (!read.includes(true)) return;
  }
}

const setNamed = (name: string | null | undefined): ObjectName => ({ kind: 'ReplicaSet', name: name ?? '' });

function pairForAdvice(row: Row): Pair[] {
  const { deployment, newSet } = row.status;
  const { comparesWith, compared } = row.advice;
  const pair = pairOf(comparesWith, deployment.template);
  if (pair === null || pair === compared?.pair) return [];
  // A set's template never changes, whereas the Deployment's may have since the list.
  const after: ObjectName = newSet ? setNamed(newSet.name) : { kind: 'Deployment', name: deployment.name };
  return [{ row, pair, wanted: [setNamed(comparesWith), after] }];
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
      wanted: [setNamed(revision.comparesWith), setNamed(revision.set?.name)],
      failed: hasFailed(revision, row) === true,
      at: sortTime(revision) ?? 0,
    }));
}

/** Says whether the templates could be read. */
async function compare(look: Look, { row, pair, wanted }: Pair): Promise<boolean> {
  const comparison = await attempt(look, async () => {
    const [before, after] = await look.source.templates(row.status.deployment.namespace, wanted, look.signal);
    return before && after ? compareTemplates(before, after) : null;
  });
  if (comparison instanceof ReadError) return false;
  look.update(row, (latest) => stepWithTemplates(latest, { pair, comparison }));
  return true;
}
