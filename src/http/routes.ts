import type { FastifyInstance } from 'fastify';
import Negotiator from 'negotiator';
import { Readable } from 'node:stream';
import { createGzip } from 'node:zlib';
import { hasData, type Snapshot } from '../refresh/snapshot.js';
import { InputError } from '../text/input-error.js';
import {
  applyFilter,
  FILTER_KEYS,
  filterRollouts,
  parseFilter,
  ROW_KEYS,
  type Filter,
  type FilterKey,
} from '../views/filter.js';
import { array, jsonDocument, jsonPieces } from '../views/json.js';
import { rolloutJson } from '../views/rollouts-json.js';
import { queryOf } from './address.js';
import { addPages, type PageSite } from './pages.js';

/** All that the routes can reach. None of it leads to the API server. */
export interface Site extends PageSite {
  metrics: (snapshot: Snapshot) => Promise<Buffer[]>;
}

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
    // A stream of the cached buffers, so that no scraper gets a copy of its own.
    const text = Readable.from(await site.metrics(site.snapshot()));
    reply.type('text/plain; version=0.0.4; charset=utf-8').header('vary', 'accept-encoding');
    if (!gzip) return reply.send(text);
    return reply.header('content-encoding', 'gzip').send(text.pipe(createGzip({ level: 1 })));
  });

  addJson(app, site, '/api/v1/census', ROW_KEYS, (snapshot, filter) =>
    jsonPieces(applyFilter(snapshot, filter), site.labelKeys),
  );
  addJson(app, site, '/api/v1/rollouts', FILTER_KEYS, (snapshot, filter) =>
    jsonDocument(snapshot, [
      array('rollouts', filterRollouts(snapshot, filter), (one) => rolloutJson(one, site.labelKeys)),
    ]),
  );
  addPages(app, site);
}

function addJson(
  app: FastifyInstance,
  site: Site,
  path: string,
  keys: readonly FilterKey[],
  pieces: (snapshot: Snapshot, filter: Filter) => Iterable<string>,
): void {
  app.get(path, (request, reply) => {
    const snapshot = site.snapshot();
    const query = queryOf(request.url);
    const unknown = [...query.keys()].find((key) => !keys.some((known) => known === key));
    if (unknown !== undefined) throw new InputError(`"${unknown}" is not a filter; use ${keys.join(', ')}.`);
    const { filter, mistakes } = parseFilter(query, snapshot, keys);
    if (mistakes.length > 0) throw new InputError(mistakes.join(' '));
    const body = Readable.from(pieces(snapshot, filter), { objectMode: false });
    return reply
      .code(hasData(snapshot) ? 200 : 503)
      .type('application/json; charset=utf-8')
      .send(body);
  });
}
