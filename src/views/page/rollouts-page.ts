// What was released, by what, and how it went, newest first.
import type { RecentRollout } from '../../refresh/snapshot.js';
import { plural } from '../../text/printable.js';
import { filterRollouts, hasTimes } from '../filter.js';
import { clusterNow, type PageContext } from './context.js';
import { outcomeFacets } from './facets.js';
import { isTrusted, outdated, watchedSince } from './freshness.js';
import { html, type Html } from './html.js';
import type { Page } from './layout.js';
import { deploymentLink, labelLinks, rowIdOf } from './parts.js';
import { rolloutChanges, rolloutKind, rolloutOutcome, rolloutTime } from './rollout-columns.js';
import { filteredPage, labelHint, searchForm } from './search.js';
import { dataTable } from './table.js';
import { isFiltered, paginate, type View } from './view.js';

export function rolloutsPage(context: PageContext, query: URLSearchParams): Page {
  return filteredPage(context, 'rollouts', query, (view) => {
    const entries = filterRollouts(view.snapshot, view.filter);
    const found = plural(entries.length, isFiltered(view) ? 'matching rollout' : 'rollout');
    const period = hasTimes(view.filter) ? 'that period' : 'the last 24 hours';
    const content = html`<h1>${found} ${isTrusted(view) ? 'in' : 'known from'} ${period}</h1>
      <p class="lede">
        ${watchedSince(view, 'Whether an earlier release failed is often not known.')}
        ${entries.length === 0 && labelHint(view)}
      </p>
      ${searchForm(view, outcomeFacets(view))}
      <section id="rollouts">
        ${table(view, entries)}
        <p class="note">
          Rollouts are read from the ReplicaSets that the cluster keeps, so a deleted Deployment has none
          here.
        </p>
      </section>`;
    return { title: 'Recent rollouts', content };
  });
}

function table(view: View, entries: RecentRollout[]): Html | false {
  const { shown, pager } = paginate(view, entries, { key: 'page', section: 'rollouts', size: 50 });
  const rows = shown.map((one) => {
    const { deployment } = one.row.status;
    const id = rowIdOf(`rollout-${one.rollout.number ?? 0}`, deployment);
    const who = html`${deploymentLink(view, id, deployment)} ${labelLinks(view, id, deployment)}
    ${outdated(view, one.row)}`;
    const when = rolloutTime(one, clusterNow(view));
    return { id, cells: [who, when, rolloutKind(one), rolloutChanges(one, id), rolloutOutcome(one)] };
  });
  const headings = ['Deployment', 'When', 'What', 'Changed', 'Outcome'];
  return rows.length > 0 && html`${dataTable('Recent rollouts', headings, rows)} ${pager}`;
}
