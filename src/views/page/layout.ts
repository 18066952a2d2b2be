import { rfc3339 } from '../../text/time.js';
import { FILTER_KEYS, type FilterKey } from '../filter.js';
import type { PageContext } from './context.js';
import { dataTime, freshness, isTrusted } from './freshness.js';
import { html, type Html } from './html.js';
import { timeOfDay } from './moment.js';
import { BAR_PATTERNS } from './pod-bar.js';
import { alarm, troubles } from './troubles.js';
import { queryText, TABS, type View } from './view.js';

export function layout(context: PageContext & Partial<View>, title: string, content: Html): string {
  const readAt = dataTime(context.snapshot.scopes);
  const { root, fromFile, snapshot, tab, filter } = context;
  const trusted = isTrusted(context);
  const filtered = (path: string, keys: readonly FilterKey[]): string => {
    const query = queryText(Object.fromEntries(keys.map((key) => [key, filter?.[key]])));
    return `${root}${path}${query && `?${query}`}`;
  };
  const tabs = Object.entries(TABS).map(
    ([path, { title, keys }]) =>
      html`<a
        href="${filtered(path, path === tab ? keys : keys.filter((key) => key !== 'kind'))}"
        aria-current="${path === tab ? 'page' : 'false'}"
        >${title}</a
      >`,
  );
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${!trusted && '(!) '}${title} · rollout-census</title>
        <link rel="icon" href="${root}assets/icon.svg" />
        <link rel="stylesheet" href="${root}assets/page.css" />
        <script type="module" src="${root}assets/page.js"></script>
      </head>
      <body>
        <a class="skip" href="#main">Skip to content</a>
        <div
          id="live"
          class="${trusted ? 'trusted' : 'untrusted'}"
          data-starting="${String(snapshot.scopes.some(({ up, failure }) => !up && !failure))}"
          data-read="${readAt !== null && rfc3339(readAt)}"
        >
          <div id="alarm" role="alert">${alarm(context)}</div>
          <header class="top">
            <a class="brand" href="${root}"
              ><img src="${root}assets/icon.svg" alt="" width="22" height="22" /> rollout-census</a
            >
            <nav aria-label="Pages">${tabs}</nav>
            ${freshness(context)}
          </header>
          <main id="main" tabindex="-1">
            <noscript
              ><p class="note">
                Without JavaScript this page does not update itself. Reload it for newer data.
              </p></noscript
            >
            ${troubles(context)} ${content}
          </main>
          <footer id="footer">
            ${fromFile && snapshot.now !== null && html`<p class="note">Ages count back from the newest time in the file, ${timeOfDay(snapshot.now, context.now)}.</p>`}
            <a href="${root}metrics">Metrics</a>
            <a href="${filtered(TABS[tab ?? ''].json, FILTER_KEYS)}">JSON</a>
          </footer>
        </div>
        ${BAR_PATTERNS}
      </body>
    </html>`.markup;
}

export interface Page {
  page: string;
  status: number;
}

/** A page that only has something to say. Unless it stands in for a list, it leads to one. */
export function messagePage(
  context: PageContext,
  status: number,
  title: string,
  lede: Html | string,
  more?: Html | false,
): Page {
  const content = html`<h1>${title}</h1>
    <p class="lede">${lede}</p>
    ${more} ${!('tab' in context) && html`<p><a href="${context.root}">See all Deployments</a></p>`}`;
  return { page: layout(context, title, content), status };
}
