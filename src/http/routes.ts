import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import Negotiator from 'negotiator';
import { Readable } from 'node:stream';
import { setImmediate as breathe } from 'node:timers/promises';
import { hasData, type Snapshot } from '../refresh/snapshot.js';
import { InputError } from '../text/input-error.js';
import { applyFilter, parseFilter } from '../views/filter.js';
import { incidentPieces, rolloutPieces, type Pieces } from '../views/history-json.js';
import { jsonPieces } from '../views/json.js';
import { loadAssets } from '../views/page/assets.js';
import type { PageContext } from '../views/page/context.js';
import { deploymentPage } from '../views/page/deployment-page.js';
import { html } from '../views/page/html.js';
import { incidentsPage } from '../views/page/incidents-page.js';
import { messagePage, type Page } from '../views/page/layout.js';
import { listPage } from '../views/page/list-page.js';
import { missingPage } from '../views/page/missing-page.js';
import { rolloutsPage } from '../views/page/rollouts-page.js';
import { TABS, type Tab } from '../views/page/view.js';
import { queryOf, rootFrom } from './address.js';

/** All that the routes can reach. None of it leads to the API server. */
export interface Site extends Pick<PageContext, 'oldAfter' | 'fromFile' | 'labelKeys'> {
  snapshot: () => Snapshot;
  metrics: (snapshot: Snapshot, zipped: boolean) => Promise<Readable>;
  /** See `prefixOf`. */
  prefix: string;
}

const SIGNPOST = html`A Deployment is at <code>deployments/NAMESPACE/NAME</code>, the past at
  <code>incidents</code> and <code>rollouts</code>, the metrics at <code>metrics</code> and the JSON at
  <code>api/v1/census</code>. Behind a proxy that adds a path, set <code>--web.external-url</code>.`;

export const PROBES: readonly string[] = ['/healthz', '/readyz'];

export function addRoutes(app: FastifyInstance, site: Site): void {
  app.get('/healthz', () => 'ok\n');
  // A failed attempt counts: a 403 must not hide the page that explains it.
  app.get('/readyz', (_, reply) =>
    site.snapshot().scopes.every(({ up, failure }) => up || failure)
      ? 'ok\n'
      : reply.code(503).send('The first census is still being read.\n'),
  );

  app.get('/metrics', async (request, reply) => {
    const gzip =
      request.headers['accept-encoding'] !== undefined &&
      new Negotiator(request).encoding(['gzip', 'identity']) === 'gzip';
    const text = await site.metrics(site.snapshot(), gzip);
    reply.type('text/plain; version=0.0.4; charset=utf-8').header('vary', 'accept-encoding');
    return (gzip ? reply.header('content-encoding', 'gzip') : reply).send(text);
  });

  addList(app, site, '', listPage, (snapshot, filter, labelKeys) =>
    jsonPieces(applyFilter(snapshot, filter), labelKeys),
  );
  addList(app, site, 'incidents', incidentsPage, incidentPieces);
  addList(app, site, 'rollouts', rolloutsPage, rolloutPieces);

  app.get<{ Params: Record<'namespace' | 'name', string> }>(
    '/deployments/:namespace/:name',
    (request, reply) => {
      const context = contextOf(site, request);
      const { namespace, name } = request.params;
      const row = context.snapshot.rows.find(
        ({ status: { deployment } }) => deployment.name === name && deployment.namespace === namespace,
      );
      if (!row) return send(reply, missingPage(context, namespace, name));
      return send(reply, { page: deploymentPage(context, row), status: 200 });
    },
  );

  for (const { name, type, body } of loadAssets())
    app.get(`/assets/${name}`, (_, reply) => reply.type(type).send(body));

  app.setNotFoundHandler((request, reply) =>
    send(reply, messagePage(contextOf(site, request), 404, 'No such page', SIGNPOST)),
  );
}

/** A list is served as a page and as JSON, with the same filters. */
function addList(
  app: FastifyInstance,
  site: Site,
  tab: Tab,
  page: (context: PageContext, query: URLSearchParams) => Page,
  pieces: Pieces,
): void {
  const { json, keys } = TABS[tab];
  // Only the whole list is kept, so that no choice of filters can fill the memory.
  const kept = new WeakMap<Snapshot, Promise<Buffer[]>>();
  app.get(`/${tab}`, (request, reply) => send(reply, page(contextOf(site, request), queryOf(request.url))));
  app.get(`/${json}`, async (request, reply) => {
    const snapshot = site.snapshot();
    const query = queryOf(request.url);
    const unknown = [...query.keys()].find((key) => !keys.some((known) => known === key));
    if (unknown !== undefined) throw new InputError(`"${unknown}" is not a filter; use ${keys.join(', ')}.`);
    const { filter, mistakes } = parseFilter(query, snapshot, TABS[tab]);
    if (mistakes.length > 0) throw new InputError(mistakes.join(' '));
    const render = (): Readable =>
      Readable.from(inTurns(pieces(snapshot, filter, site.labelKeys)), { objectMode: false });
    if (query.size === 0 && !kept.has(snapshot)) kept.set(snapshot, render().toArray() as Promise<Buffer[]>);
    const whole = query.size === 0 && (await kept.get(snapshot));
    reply.code(hasData(snapshot) ? 200 : 503).type('application/json; charset=utf-8');
    return reply.send(whole ? Readable.from(inTurns(whole)) : render());
  });
}

/** A fast reader would otherwise keep every other request waiting, probes included. */
async function* inTurns<T>(pieces: Iterable<T>): AsyncGenerator<T> {
  for (const piece of pieces) yield await breathe(piece);
}

function contextOf(site: Site, { originalUrl }: FastifyRequest): PageContext {
  return { ...site, snapshot: site.snapshot(), now: Date.now(), root: rootFrom(originalUrl, site.prefix) };
}

function send(reply: FastifyReply, { page, status }: Page): FastifyReply {
  return reply.code(status).type('text/html; charset=utf-8').send(page);
}
