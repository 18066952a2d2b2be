// A Deployment's rollouts with its incidents between them, newest first.
import { sortTime } from '../../history/revision.js';
import { incidentsOf, type RecentRollout } from '../../refresh/snapshot.js';
import type { Row } from '../../track/row.js';
import { episodesOf, type Episode } from '../episodes.js';
import { clusterNow, type PageContext } from './context.js';
import { watchedSince } from './freshness.js';
import { html, type Html } from './html.js';
import { incidentBlame, incidentEnd, incidentKind, incidentTime } from './incident-columns.js';
import { rolloutChanges, rolloutKind, rolloutOutcome, rolloutTime } from './rollout-columns.js';
import { dataTable } from './table.js';

const MOST_REVISIONS = 10;

type Entry = RecentRollout | Episode;

export function timeline(context: PageContext, row: Row): Html | false {
  const now = clusterNow(context);
  const episodes = episodesOf(incidentsOf([row], context.snapshot.now));
  // Rollouts keep the order of their numbers, whatever is known of their times.
  const entries = row.revisions.slice(0, MOST_REVISIONS).flatMap((rollout): Entry[] => {
    const later = episodes.filter(({ startedAt }) => startedAt >= (sortTime(rollout) ?? -Infinity));
    return [...episodes.splice(0, later.length), { row, rollout }];
  });
  entries.push(...episodes);
  const either =
    (ofRollout: (one: RecentRollout, id: string) => Html, ofEpisode: (one: Episode) => Html) =>
    (entry: Entry, id: string): Html =>
      'rollout' in entry ? ofRollout(entry, id) : ofEpisode(entry);
  const idOf = (entry: Entry): string =>
    'rollout' in entry ? `revision:${entry.rollout.number ?? 0}` : `incident:${entry.startedAt}`;
  const when = either(
    (one) => rolloutTime(one, now),
    (one) => incidentTime(one, now),
  );
  return (
    entries.length > 0 &&
    html`${dataTable('Rollouts and incidents', entries, idOf, [
        { heading: 'When', short: true, cell: when },
        { heading: 'What', short: true, cell: either(rolloutKind, incidentKind) },
        { heading: 'Details', cell: either(rolloutChanges, incidentBlame) },
        { heading: 'Outcome', cell: either(rolloutOutcome, (one) => incidentEnd(one, now)) },
      ])}
      <p class="note">${watchedSince(context, 'It knows of no incident that ended before then.')}</p>`
  );
}
