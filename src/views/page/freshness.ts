// How old the data is, as a whole and row by row.
import { isComplete, statusOf, watchingSince, type ScopeStatus } from '../../refresh/snapshot.js';
import type { Row } from '../../track/row.js';
import type { PageContext } from './context.js';
import { html, type Html } from './html.js';
import { moment, timeOfDay } from './moment.js';

/** Its last read failed or is overdue, or there has been none. */
export function isBehind({ now, oldAfter }: PageContext, { up, lastSuccess }: ScopeStatus): boolean {
  return !up || now - (lastSuccess ?? 0) > oldAfter;
}

export function isTrusted(context: PageContext): boolean {
  return (
    isComplete(context.snapshot) &&
    !context.snapshot.scopes.some((scope) => isBehind(context, scope) || scope.pods?.failure)
  );
}

/** When the oldest data of these scopes was read. */
export function dataTime(scopes: ScopeStatus[]): number | null {
  const times = scopes.flatMap(({ hasData, lastSuccess }) => (hasData ? (lastSuccess ?? 0) : []));
  return times.length > 0 ? Math.min(...times) : null;
}

export function freshness(context: PageContext): Html {
  const { snapshot, now, fromFile } = context;
  const current = snapshot.scopes.filter((scope) => !isBehind(context, scope));
  const oldest = dataTime(current) ?? dataTime(snapshot.scopes);
  if (oldest === null) return html`<p class="freshness">No data</p>`;
  const whole = fromFile ? 'File read' : 'Read';
  const label = isTrusted(context) ? whole : current.length > 0 ? 'Partly read' : 'Old data, read';
  return html`<p class="freshness">${label} ${moment(oldest, now)}</p>`;
}

/** `so` says what follows from it. */
export function watchedSince({ snapshot, now, fromFile }: PageContext, so: string): Html {
  const since = watchingSince(snapshot);
  return fromFile || since === null
    ? html`A file shows one moment, so nothing is known of incidents that were over by then.`
    : html`This exporter has been watching since ${timeOfDay(since, now)}. ${so}`;
}

/** A warning for a row whose own namespace is behind. */
export function outdated(context: PageContext, { status: { deployment } }: Row): Html | false {
  const scope = statusOf(context.snapshot, deployment.namespace);
  return (
    !!scope?.lastSuccess &&
    isBehind(context, scope) &&
    html`<small class="age">As it was ${moment(scope.lastSuccess, context.now)}</small>`
  );
}
