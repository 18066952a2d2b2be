// What was released, by what, and how it went, newest first.
import type { RecentRollout } from '../../refresh/snapshot.js';
import { plural } from '../../text/printable.js';
import { OUTCOME_WORDS } from '../../words/rollouts.js';
import { filterRollouts, hasTimes, valueOf } from '../filter.js';
import { clusterNow, type PageContext } from './context.js';
import { isTrusted, outdated, watchedSince } from './freshness.js';
import { html, type Html } from './html.js';
import type { Page } from './layout.js';
import { deploymentLink, labelLinks, rowIdOf } from './parts.js';
import { rolloutChanges, rolloutKind, rolloutOutcome, rolloutTime } from './rollout-columns.js';
import { filteredPage, labelHint, searchForm } from './search.js';
import { dataTable, type Column } from './table.js';
import { hrefWith, isFiltered, paginate, type View } from './view.js';

export function rolloutsPage(context: PageContext, query: URLSearchParams): Page {
  return filteredPage(context, 'rollouts', query, (view) => {
    const entries = filterRollouts(view.snapshot, view.filter);
    const found = plural(entries.length, isFiltered(view) ? 'matching rollout' : 'rollout');
    const period = hasTimes(view.filter) ? 'that period' : 'the last 24 hours';
    const content = html`<h1>${found} ${isTrusted(view) ? 'in' : 'known from'} ${period}</h1>
      <p id="counts" class="lede counts">${counts(view)} ${entries.length === 0 && labelHint(view)}</p>
      <p class="lede">${watchedSince(view, 'Whether an earlier release failed is often not known.')}</p>
      ${searchForm(view)}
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

/** Each is of what a click would show, so it leaves out the filters that the click replaces. */
function counts(view: View): Html[] {
  const cleared = { outcome: [], failed: [] };
  const all = filterRollouts(view.snapshot, { ...view.filter, ...cleared });
  const choices = [
    { key: 'failed' as const, value: 'true', words: 'failed', tone: 'critical' },
    ...Object.entries(OUTCOME_WORDS).map(([value, words]) => ({
      key: 'outcome' as const,
      value,
      words,
      tone: 'plain',
    })),
  ];
  return choices.flatMap(({ key, value, words, tone }) => {
    const count = all.filter((entry) => valueOf(entry, key) === value).length;
    const chosen = view.filter[key].includes(value);
    const href = hrefWith(view, { ...cleared, [key]: chosen ? [] : [value] });
    return count > 0
      ? html`<a id="${key}-${value}" class="narrow ${tone}" href="${href}" aria-current="${String(chosen)}"
          >${count} ${words}</a
        > `
      : [];
  });
}

function table(view: View, entries: RecentRollout[]): Html | false {
  const { shown, pager } = paginate(view, entries, { key: 'page', section: 'rollouts', size: 50 });
  const idOf = ({ row, rollout }: RecentRollout): string =>
    rowIdOf(`rollout-${rollout.number ?? 0}`, row.status.deployment);
  const deployment = ({ row }: RecentRollout, id: string): Html =>
    html`${deploymentLink(view, id, row.status.deployment)} ${labelLinks(view, id, row.status.deployment)}
    ${outdated(view, row)}`;
  const columns: Column<RecentRollout>[] = [
    { heading: 'Deployment', cell: deployment },
    { heading: 'When', short: true, cell: (entry) => rolloutTime(entry, clusterNow(view)) },
    { heading: 'What', short: true, cell: rolloutKind },
    { heading: 'Changed', cell: rolloutChanges },
    { heading: 'Outcome', cell: rolloutOutcome },
  ];
  return entries.length > 0 && html`${dataTable('Recent rollouts', shown, idOf, columns)} ${pager}`;
}
