// Filtering a list: what the URL asks for, the form, and the filters that apply.
import { WHOLE_CLUSTER } from '../../model/scope.js';
import { hasData } from '../../refresh/snapshot.js';
import { FILTER_KEYS, parseFilter } from '../filter.js';
import { within, type PageContext } from './context.js';
import { html, type Html } from './html.js';
import { layout, messagePage, type Page } from './layout.js';
import { timeOfDay } from './moment.js';
import { hrefWith, isFiltered, queryText, TABS, type Tab, type View } from './view.js';

const MOST_NAMESPACES_LISTED = 1000;
const PAGE_KEYS = ['page', 'quietPage', 'orphanPage'];
const NO_DATA = 'Nothing is known of any rollout. This does not mean that all is well.';

/** Whatever goes wrong, the form stays as it was filled. */
export function filteredPage(
  context: PageContext,
  tab: Tab,
  query: URLSearchParams,
  render: (view: View) => { title: string; content: Html },
): Page {
  const { filter, mistakes } = parseFilter(query, context.snapshot, TABS[tab]);
  for (const key of PAGE_KEYS) {
    const asked = query.get(key) ?? '1';
    if (!/^[1-9]\d*$/.test(asked)) mistakes.push(`Bad ${key}: "${asked}" is not a page number.`);
  }
  const scopeNames = context.snapshot.scopes.map(({ scope }) => scope);
  const view = { ...within(context, filter.namespace), tab, filter, query, scopeNames };
  if (mistakes.length > 0)
    return messagePage(view, 400, 'That filter is not valid', mistakes.join(' '), searchForm(view));
  if (!hasData(view.snapshot)) return messagePage(view, 200, 'No data', NO_DATA, searchForm(view));
  const { title, content } = render(view);
  return { page: layout(view, title, content), status: 200 };
}

/** On a phone the form and its `counts` are folded away, and only the filters that apply show. */
export function searchForm(view: View, counts?: Html): Html {
  const { filter, labelKeys, root, tab } = view;
  const kept = (['tag', 'cause', 'suspect', 'shared', 'kind', 'outcome', 'failed'] as const).filter(
    (key) => filter[key].length > 0,
  );
  // Without `autocomplete`, Back would bring up fields that differ from the list.
  return html`<div id="narrowing">
    ${isFiltered(view) && applied(view)}
    <details id="filters">
      <summary id="filters-summary">Search and filter</summary>
      <form
        id="search"
        role="search"
        action="${root}${tab}"
        autocomplete="off"
        data-applied="${queryText(filter)}"
      >
        <label class="unseen" for="q">Search for a Deployment, pod, image or suspect</label>
        <input id="q" type="search" name="q" value="${filter.q.join(' ')}" placeholder="Name, pod or image" />
        <label class="unseen" for="namespace">Namespace</label>
        ${namespacePicker(view)}
        ${
          labelKeys.length + filter.label.length > 0 &&
          html`<label class="unseen" for="label">Label selector</label>
            <input
              id="label"
              name="label"
              value="${filter.label.join()}"
              placeholder="${labelKeys[0] ?? 'label'}=…"
              autocapitalize="none"
            />`
        }
        ${kept.map((key) => html`<input type="hidden" name="${key}" value="${filter[key].join()}" />`)}
        ${tab !== '' && html`<div class="period">${timeField(view, 'since', 'From')} ${timeField(view, 'until', 'to')} <span id="zone" class="soft">UTC</span></div>`}
        <button>Filter</button>
      </form>
      ${counts}
    </details>
  </div>`;
}

/** In UTC, until the script puts it in the reader's zone. */
function timeField({ filter }: View, key: 'since' | 'until', words: string): Html {
  const [time = ''] = filter[key];
  const value = time.slice(0, 16);
  return html`<label for="${key}">${words}</label>
    <input id="${key}" name="${key}" type="datetime-local" value="${value}" data-utc="${time}" />`;
}

/** For a list that is empty. */
export function labelHint({ filter, labelKeys: [key = 'team'] }: View): string | false {
  const word = filter.label.find((term) => /^[\w.-]+$/.test(term));
  return word !== undefined && `"${word}" asks for a label of that name. For a value, write ${key}=${word}.`;
}

function namespacePicker({ snapshot: { rows, orphans }, scopeNames, filter }: View): Html {
  const chosen = filter.namespace.join();
  const present = [...rows.map(({ status }) => status.deployment), ...orphans].map(
    ({ namespace }) => namespace,
  );
  const names = [...new Set([chosen, ...scopeNames, ...present])].filter(
    (name) => name && name !== WHOLE_CLUSTER,
  );
  if (names.length > MOST_NAMESPACES_LISTED)
    return html`<input id="namespace" name="namespace" value="${chosen}" placeholder="All namespaces" />`;
  return html`<select id="namespace" name="namespace">
    <option value="">All namespaces</option>
    ${names.sort().map((name) => (name === chosen ? html`<option selected>${name}</option>` : html`<option>${name}</option>`))}
  </select>`;
}

/** Each leads to the list without it. */
function applied(view: View): Html {
  const links = FILTER_KEYS.flatMap((key) =>
    view.filter[key].map((value) => {
      const href = hrefWith(view, { [key]: view.filter[key].filter((other) => other !== value) });
      const name = key === 'q' ? 'search' : key;
      const at = key !== 'q' && /T.*Z$/.test(value) ? Date.parse(value) : NaN;
      return html`<a
        id="applied-${key}-${value}"
        class="narrow"
        href="${href}"
        aria-label="Remove ${name}: ${value}"
        >${name}: ${Number.isNaN(at) ? value : timeOfDay(at)} ×</a
      >`;
    }),
  );
  return html`<p id="applied" class="applied">
    ${links} <a id="clear" href="${view.root}${view.tab}">Clear filters</a>
  </p>`;
}
