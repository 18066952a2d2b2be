// A filtered list. All of its state is in the URL, so every way to change it is a link or a form.
import { FILTER_KEYS, OF_INCIDENTS, OF_ROLLOUTS, OF_ROWS, type Filter } from '../filter.js';
import type { PageContext } from './context.js';
import { html, type Html } from './html.js';

/** The lists in the header, by their path from the root, with the filters that each takes. */
export const TABS = {
  '': { title: 'Deployments', json: 'api/v1/census', ...OF_ROWS },
  incidents: { title: 'Incidents', json: 'api/v1/incidents', ...OF_INCIDENTS },
  rollouts: { title: 'Recent rollouts', json: 'api/v1/rollouts', ...OF_ROLLOUTS },
};
export type Tab = keyof typeof TABS;

export interface View extends PageContext {
  tab: Tab;
  filter: Filter;
  query: URLSearchParams;
  /** Every scope, whichever namespaces are chosen. */
  scopeNames: string[];
}

export function queryText(filter: Partial<Filter>, more: Record<string, string> = {}): string {
  const entries = FILTER_KEYS.map((key): [string, string] => [
    key,
    filter[key]?.join(key === 'q' ? ' ' : ',') ?? '',
  ]);
  return new URLSearchParams([...entries, ...Object.entries(more)].filter(([, value]) => value)).toString();
}

/** The same list with some filters replaced. From a Deployment's page, the list of Deployments. */
export function hrefWith(
  { root, tab = '', filter }: PageContext & Partial<View>,
  changes: Partial<Filter>,
  more?: Record<string, string>,
): string {
  const query = queryText({ ...filter, ...changes }, more);
  return `${root}${tab}${query && `?${query}`}`;
}

export function isFiltered({ filter }: View): boolean {
  return queryText(filter) !== '';
}

interface Paging {
  /** The URL parameter that holds the page number. */
  key: string;
  section: string;
  size: number;
}

export function paginate<T>(
  view: View,
  items: T[],
  { key, section, size }: Paging,
): { shown: T[]; pager: Html | false } {
  const asked = view.query.get(key) ?? '1';
  const pages = Math.max(1, Math.ceil(items.length / size));
  // A shared link outlives the findings that filled its page.
  const page = Math.min(Number(asked), pages);
  const link = (to: number, rel: string, text: string): Html =>
    html`<a id="${section}-${rel}" rel="${rel}" href="${hrefWith(view, {}, { [key]: String(to) })}#${section}"
      >${text}</a
    >`;
  return {
    shown: items.slice((page - 1) * size, page * size),
    pager:
      pages > 1 &&
      html`<nav id="${section}-pager" class="pager" aria-label="Pages of ${section}">
        ${page > 1 && link(page - 1, 'prev', 'Previous')}
        <span>Page ${page} of ${pages}</span> ${page < pages && link(page + 1, 'next', 'Next')}
      </nav>`,
  };
}
