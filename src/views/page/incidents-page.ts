// What went wrong, when, why, and how it ended, newest first.
import { plural } from '../../text/printable.js';
import { describeEnd, describeLength, INCIDENT_WORDS } from '../../words/incidents.js';
import { PODS_HINT } from '../../words/causes.js';
import { beganTogether, episodesOf, type Episode } from '../episodes.js';
import { filterIncidents, hasTimes } from '../filter.js';
import { clusterNow, type PageContext } from './context.js';
import { isTrusted, outdated, watchedSince } from './freshness.js';
import { html, type Html } from './html.js';
import * as columns from './incident-columns.js';
import type { Page } from './layout.js';
import { deploymentLink, isMuted, labelLinks, qualified, rowIdOf } from './parts.js';
import { filteredPage, labelHint, searchForm } from './search.js';
import { dataTable, type Entry } from './table.js';
import { isFiltered, paginate, type View } from './view.js';

const MOST_MEMBERS = 100;

export function incidentsPage(context: PageContext, query: URLSearchParams): Page {
  return filteredPage(context, 'incidents', query, (view) => {
    const episodes = episodesOf(filterIncidents(view.snapshot, view.filter));
    const groups = beganTogether(episodes);
    const open = groups.filter((group) => group.some(needsAttention)).length;
    const apartFromMuted = episodes.some(({ row }) => isMuted(row)) && ', not counting the muted';
    const found = plural(groups.length, isFiltered(view) ? 'matching incident' : 'incident');
    const period = hasTimes(view.filter) ? ' in that period' : '';
    const content = html`<h1>${found} ${isTrusted(view) ? 'seen' : 'known'}${period}</h1>
      <p class="lede">
        ${open > 0 && html`<strong>${open} ${open === 1 ? 'is' : 'are'} not over${apartFromMuted}.</strong>`}
        ${watchedSince(view, 'What ended earlier, or over 24 hours ago, is not here.')}
        ${groups.length === 0 && labelHint(view)}
      </p>
      ${searchForm(view)}
      <section id="incidents">
        ${groups.length > 0 && table(view, groups)}
        ${episodes.some(({ row }) => !row.diagnosis.readsPods) && html`<p class="note">${PODS_HINT}</p>`}
      </section>`;
    return { title: 'Incidents', content };
  });
}

function needsAttention({ row, incidents }: Episode): boolean {
  return !isMuted(row) && incidents.some(({ endedAt }) => endedAt === null);
}

function table(view: View, groups: Episode[][]): Html {
  const { shown, pager } = paginate(view, groups, { key: 'page', section: 'incidents', size: 50 });
  const entries = shown.flatMap((group) => entryOf(view, group) ?? []);
  return html`${dataTable('Incidents', ['Deployment', 'Began', 'What', 'Why', 'End'], entries)} ${pager}`;
}

function entryOf(view: View, group: Episode[]): Entry | null {
  const [first] = group;
  if (!first) return null;
  const [id, now] = [idOf(first), clusterNow(view)];
  const began = columns.incidentTime(first, now);
  if (group.length > 1) {
    const about = [columns.groupKind(group), columns.groupBlame(group), columns.groupEnd(group, now)];
    return { id, cells: [members(view, group, id), began, ...about] };
  }
  const who = html`${nameOf(view, first, id)} ${labelLinks(view, id, first.row.status.deployment)}
  ${outdated(view, first.row)}`;
  const about = [columns.incidentKind(first), columns.incidentBlame(first), columns.incidentEnd(first, now)];
  return { id, cells: [who, began, ...about] };
}

function idOf({ row, startedAt }: Episode): string {
  return rowIdOf(`incident-${startedAt}`, row.status.deployment);
}

/** A Deployment that has gone has no page. */
function nameOf(view: View, { row }: Episode, id: string): Html {
  const { deployment } = row.status;
  return deployment.deleting && view.snapshot.deleted.includes(row)
    ? qualified(deployment)
    : html`${deploymentLink(view, id, deployment)}${isMuted(row) && html` <span class="soft">muted</span>`}`;
}

function members(view: View, group: Episode[], id: string): Html {
  const deployments = [...new Set(group.map(({ row }) => row.status.deployment))];
  const namespaces = new Set(deployments.map(({ namespace }) => namespace));
  const item = (episode: Episode): Html => {
    const { row, gravest } = episode;
    return html`<li>
      ${nameOf(view, episode, `${idOf(episode)}:member`)}
      <small
        >${INCIDENT_WORDS[gravest.kind].title} for ${describeLength(gravest, row.status.list.to)},
        ${describeEnd(gravest)}</small
      >
    </li>`;
  };
  const more = group.length - MOST_MEMBERS;
  return html`<details id="${id}:members" class="members">
    <summary id="${id}:members-summary">
      ${deployments.length} Deployments in ${plural(namespaces.size, 'namespace')}
    </summary>
    <ul>
      ${group.slice(0, MOST_MEMBERS).map(item)}
      ${more > 0 && html`<li class="soft">and ${more} more: choose a namespace to see them</li>`}
    </ul>
  </details>`;
}
