// What could not be read: one line that stays on the screen, and the whole story at the top of the page.
import { describeMalformed, describeScope } from '../../model/scope.js';
import type { ScopeStatus } from '../../refresh/snapshot.js';
import { plural } from '../../text/printable.js';
import type { PageContext } from './context.js';
import { isBehind } from './freshness.js';
import { html, type Html } from './html.js';
import { moment } from './moment.js';

const MOST_SHOWN = 5;

/** It holds no age, so that a screen reader announces it once. */
export function alarm(context: PageContext): Html | false {
  const behind = scopesBehind(context);
  const [first] = behind;
  const why = html`<a id="to-troubles" href="#troubles">See why</a>`;
  if (!first)
    return (
      podFailures(context).length > 0 && html`Cannot read Pods. A Deployment may be failing unseen. ${why}`
    );
  const what = behind.length === 1 ? describeScope(first.scope) : plural(behind.length, 'namespace');
  const shown = behind.some(({ hasData }) => hasData);
  return html`${behind.some(({ failure }) => failure) ? 'Cannot read' : 'Still waiting for'} ${what}.
  ${shown ? 'What is shown from there may no longer be true.' : 'Nothing from there is shown.'} ${why}`;
}

export function troubles(context: PageContext): Html {
  const behind = scopesBehind(context).map((scope) => scopeTrouble(scope, context.now));
  const malformed = context.snapshot.scopes.flatMap((scope) => scope.malformed);
  const pods = podFailures(context);
  const some = (items: Html[]): Html =>
    html`${items.slice(0, MOST_SHOWN)}
    ${items.length > MOST_SHOWN && html`<p>And ${items.length - MOST_SHOWN} more: see the <a href="${context.root}api/v1/census">JSON</a>.</p>`}`;
  return html`<div id="troubles">
    ${behind.length > 0 && html`<div id="unread" class="banner">${some(behind)}</div>`}
    ${
      pods.length > 0 &&
      html`<div id="unread-pods" class="banner">
        <p class="headline">Cannot read Pods</p>
        <p>Each cause stands as it was last read, and a new failure is seen only when its rollout stalls.</p>
        ${some(pods.map((failure) => html`<p>${failure}</p>`))}
      </div>`
    }
    ${
      malformed.length > 0 &&
      html`<div id="malformed" class="banner" role="alert">
        <p class="headline">${plural(malformed.length, 'object')} could not be understood</p>
        ${some(malformed.map((object) => html`<p>${describeMalformed(object)}</p>`))}
      </div>`
    }
  </div>`;
}

function podFailures({ snapshot }: PageContext): string[] {
  return [...new Set(snapshot.scopes.flatMap(({ pods }) => pods?.failure ?? []))];
}

function scopesBehind(context: PageContext): ScopeStatus[] {
  return context.snapshot.scopes.filter((scope) => isBehind(context, scope));
}

function scopeTrouble({ scope, failure, lastSuccess }: ScopeStatus, now: number): Html {
  const name = describeScope(scope);
  const last = lastSuccess !== null && html`It was last read ${moment(lastSuccess, now)}.`;
  if (failure) {
    return html`<p class="headline">Cannot read ${name}</p>
      <p>${failure.message} ${last || 'It has never been read.'}</p>
      <p><strong>What to do:</strong> ${failure.remedy}</p>`;
  }
  if (!last) return html`<p class="headline">Still reading ${name} for the first time</p>`;
  return html`<p class="headline">The data of ${name} is old</p>
    <p>${last} The refresh since then has not finished. Check the API server.</p>`;
}
