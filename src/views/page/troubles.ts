// What could not be read: one line that stays on the screen, and the whole story at the top of the page.
import { describeMalformed, describeScope } from '../../model/scope.js';
import type { ScopeStatus } from '../../refresh/snapshot.js';
import { plural } from '../../text/printable.js';
import type { PageContext } from './context.js';
import { isBehind } from './freshness.js';
import { html, type Html } from './html.js';
import { moment } from './moment.js';

const MOST_SHOWN = 5;
const PODS_UNREAD = html`<p class="headline">Cannot read Pods</p>
  <p>Each cause stands as it was last read, and a new failure is seen only when its rollout stalls.</p>`;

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
  const malformed = context.snapshot.scopes.flatMap((scope) => scope.malformed);
  const banner = (id: string, lead: Html | false, items: Html[]): Html | false =>
    items.length > 0 &&
    html`<div id="${id}" class="banner" ${id === 'malformed' && html`role="alert"`}>
      ${lead} ${items.slice(0, MOST_SHOWN)}
      ${items.length > MOST_SHOWN && html`<p>And ${items.length - MOST_SHOWN} more: see the <a href="${context.root}api/v1/census">JSON</a>.</p>`}
    </div>`;
  const behind = scopesBehind(context).map((scope) => scopeTrouble(scope, context.now));
  const pods = podFailures(context).map((failure) => html`<p>${failure}</p>`);
  const objects = malformed.map((object) => html`<p>${describeMalformed(object)}</p>`);
  return html`<div id="troubles">
    ${banner('unread', false, behind)} ${banner('unread-pods', PODS_UNREAD, pods)}
    ${banner('malformed', html`<p class="headline">${plural(objects.length, 'object')} could not be understood</p>`, objects)}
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
