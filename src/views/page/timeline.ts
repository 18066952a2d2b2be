// A Deployment's rollouts with its incidents between them, newest first.
import { sortTime } from '../../history/revision.js';
import { incidentsOf } from '../../refresh/snapshot.js';
import type { Row } from '../../track/row.js';
import { episodesOf, type Episode } from '../episodes.js';
import { clusterNow, type PageContext } from './context.js';
import { watchedSince } from './freshness.js';
import { html, type Html } from './html.js';
import { incidentBlame, incidentEnd, incidentKind, incidentTime } from './incident-columns.js';
import { rolloutChanges, rolloutKind, rolloutOutcome, rolloutTime } from './rollout-columns.js';
import { dataTable, type Entry } from './table.js';

const MOST_REVISIONS = 10;

export function timeline(context: PageContext, row: Row): Html | false {
  const now = clusterNow(context);
  const episodes = episodesOf(incidentsOf([row], context.snapshot.now));
  const ofEpisode = (one: Episode): Entry => ({
    id: `incident:${one.startedAt}`,
    cells: [incidentTime(one, now), incidentKind(one), incidentBlame(one), incidentEnd(one, now)],
  });
  // Rollouts keep the order of their numbers, whatever is known of their times.
  const entries = row.revisions.slice(0, MOST_REVISIONS).flatMap((rollout) => {
    const later = episodes.filter(({ startedAt }) => startedAt >= (sortTime(rollout) ?? -Infinity));
    const [one, id] = [{ row, rollout }, `revision:${rollout.number ?? 0}`];
    const cells = [rolloutTime(one, now), rolloutKind(one), rolloutChanges(one, id), rolloutOutcome(one)];
    return [...episodes.splice(0, later.length).map(ofEpisode), { id, cells }];
  });
  entries.push(...episodes.map(ofEpisode));
  return (
    entries.length > 0 &&
    html`${dataTable('Rollouts and incidents', ['When', 'What', 'Details', 'Outcome'], entries)}
      <p class="note">${watchedSince(context, 'It knows of no incident that ended before then.')}</p>`
  );
}
