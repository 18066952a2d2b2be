// Folds incidents for a reader: those of one Deployment that belong together, and Deployments that began together.
import { MANY, TOGETHER } from '../advice/onset.js';
import { gravestOf, lastBlame, type Recorded } from '../advice/record.js';
import type { RecentIncident } from '../refresh/snapshot.js';
import type { Row } from '../track/row.js';

/** An incident, with the others that came with it or during it. */
export interface Episode {
  row: Row;
  startedAt: number;
  gravest: Recorded;
  /** Oldest first. */
  incidents: Recorded[];
}

/** Newest first. A loss of pods in the middle of an old stall is an episode of its own. */
export function episodesOf(found: readonly RecentIncident[]): Episode[] {
  const episodes: Episode[] = [];
  const latest = new Map<Row, Episode>();
  for (const { row, incident } of found.toSorted((a, b) => a.incident.startedAt - b.incident.startedAt)) {
    const { startedAt } = incident;
    const last = latest.get(row);
    const overlaps = last?.incidents.some(({ endedAt }) => (endedAt ?? Infinity) > startedAt);
    const gravest = gravestOf([incident, last?.gravest ?? incident]) ?? incident;
    const isNewLoss = gravest === incident && ['down', 'floor_breach'].includes(incident.kind);
    if (last && overlaps && (!isNewLoss || startedAt - last.startedAt <= TOGETHER)) {
      last.incidents.push(incident);
      last.gravest = gravest;
    } else {
      const episode = { row, startedAt, gravest: incident, incidents: [incident] };
      episodes.push(episode);
      latest.set(row, episode);
    }
  }
  return episodes.reverse();
}

/** Newest first. Only those with the same kind of suspect go together, so that no bad release hides in a wider outage. */
export function beganTogether(episodes: readonly Episode[]): Episode[][] {
  const groups: Episode[][] = [];
  const latest = new Map<unknown, Episode[]>();
  for (const episode of episodes.toReversed()) {
    const { suspect, onset = null } = lastBlame(episode.gravest) ?? {};
    const group = latest.get(onset ?? suspect?.kind);
    if (group && (onset !== null || episode.startedAt - (group[0]?.startedAt ?? 0) <= TOGETHER))
      group.push(episode);
    else latest.set(onset ?? suspect?.kind, groups[groups.push([episode]) - 1] ?? []);
  }
  return groups
    .flatMap((group) =>
      new Set(group.map(({ row }) => row)).size >= MANY ? [group] : group.map((one) => [one]),
    )
    .sort(([a], [b]) => (b?.startedAt ?? 0) - (a?.startedAt ?? 0));
}
