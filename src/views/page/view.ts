// A filtered list. All of its state is in the URL, so every way to change it is a link or a form.
import { hasData } from '../../refresh/snapshot.js';
import { FILTER_KEYS, parseFilter, ROW_KEYS, type Filter } from '../filter.js';
import { within, type PageContext } from './context.js';
import { html, type Html } from './html.js';
import { layout, type Tab } from './layout.js';

export interface View extends PageContext {
  tab: Tab;
  filter: Filter;
  query: URLSearchParams;
  /** Every scope, whichever namespaces are chosen. */
  scopeNames: string[];
}

const PAGE_KEYS = ['page', 'quietPage', 'orphanPage'];

/** Whatever goes wrong, the form stays as it was filled. */
export function filteredPage(
  context: PageContext,
  tab: Tab,
  query: URLSearchParams,
  form: (view: View) => Html,
  render: (view: View) => { title: string; content: Html },
): { page: string; status: number } {
  const parsed = parseFilter(query, context.snapshot, tab === 'rollouts' ? FILTER_KEYS : ROW_KEYS);
  const filter = { ...parsed.filter, label: parsed.filter.label.map((term) => completeLabel(term, context)) };
  const mistakes = [
    ...parsed.mistakes,
    ...PAGE_KEYS.filter((key) => !/^[1-9]\d*$/.test(query.get(key) ?? '1')).map(
      (key) => `Bad ${key}: "${query.get(key) ?? ''}" is not a page number.`,
    ),
  ];
  const scopeNames = context.snapshot.scopes.map(({ scope }) => scope);
  const view = { ...within(context, filter.namespace), tab, filter, query, scopeNames };
  const message = (title: string, lede: string): { title: string; content: Html } => ({
    title,
    content: html`<h1>${title}</h1>
      <p class="lede">${lede}</p>
      ${form(view)}`,
  });
  const { title, content } =
    mistakes.length > 0
      ? message('That filter is not valid', mistakes.join(' '))
      : hasData(view.snapshot)
        ? render(view)
        : message('No data', 'Nothing is known of any rollout. This does not mean that all is well.');
  const shared = Object.fromEntries(ROW_KEYS.map((key) => [key, filter[key]]));
  const place = { tab, shared: queryText(shared), own: queryText(filter) };
  return { page: layout(view, title, content, place), status: mistakes.length > 0 ? 400 : 200 };
}

/** To a selector, `shop` asks for a label of that name. A person who types it means `team=shop`. */
function completeLabel(term: string, { snapshot: { rows }, labelKeys }: PageContext): string {
  if (/[^\w.-]/.test(term) || rows.some(({ status }) => Object.hasOwn(status.deployment.labels, term)))
    return term;
  const key = labelKeys.find((one) => rows.some(({ status }) => status.deployment.labels[one] === term));
  return key ? `${key}=${term}` : term;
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
  { root, tab = '', filter, query: asked }: PageContext & Partial<View>,
  changes: Partial<Filter>,
  more?: Record<string, string>,
): string {
  const query = queryText({ ...filter, ...changes }, { show: asked?.get('show') ?? '', ...more });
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
