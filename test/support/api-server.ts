// A loopback server that lists objects as the API server does, in JSON, and misbehaves on request.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { onTestFinished } from 'vitest';
import { scratch } from './program.ts';
import { kubeconfigFor } from './scratch.ts';
import { selectedBy } from './selectors.ts';

export const TOKEN = 'sEcReT-t0ken-9f8e7d6c';
const KINDS = ['Deployment', 'ReplicaSet', 'StatefulSet', 'Job', 'Pod', 'Event'];

/** Listens on loopback until the test ends, and returns the port. */
export async function listening(server, host = '127.0.0.1') {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await once(server.listen(0, host), 'listening');
  onTestFinished(() => {
    server.close();
    sockets.forEach((socket) => socket.destroy());
  });
  return server.address().port;
}

export function sendJson(response, status, body, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

export function sendStatus(response, code, message = 'as injected', headers = {}) {
  sendJson(response, code, { kind: 'Status', status: 'Failure', code, message }, headers);
}

/**
 * `api.items` is the cluster. `api.intercept(call)` may return a function that answers instead; it is given the
 * response and the list that would have been sent. `api.calls` records every request. `api.cached`, if set, is
 * what the watch cache holds instead, and `api.now()` gives the time for the `Date` header.
 */
export async function apiServer(items, { pageSize = 500, tls } = {}) {
  const api = { items, calls: [], connections: 0, cached: null, now: null, intercept: () => null };

  function handle(request, response) {
    const { pathname, searchParams: query } = new URL(request.url, 'http://unused');
    const [, namespace, resource] = /(?:namespaces\/([^/]+)\/)?(\w+)$/.exec(pathname);
    const kind = KINDS.find((one) => `${one.toLowerCase()}s` === resource);
    const from = Number.parseInt(query.get('continue') ?? '0');
    const limit = query.has('limit') ? Math.min(pageSize, Number(query.get('limit'))) : Infinity;
    const call = {
      kind,
      namespace,
      query,
      page: Math.floor(from / limit),
      method: request.method,
      url: request.url,
      headers: request.headers,
    };
    api.calls.push(call);

    const matching = ((query.has('resourceVersion') && api.cached) || api.items)
      .filter(({ kind: own, metadata }) => own === kind && (!namespace || metadata.namespace === namespace))
      .filter(selectedBy(query));
    if (api.now) response.setHeader('date', new Date(api.now()).toUTCString());
    const remainingItemCount = matching.length - from - limit;
    const list = {
      kind: `${kind}List`,
      apiVersion: pathname.includes('/apis/apps/') ? 'apps/v1' : 'v1',
      metadata: remainingItemCount > 0 ? { continue: String(from + limit), remainingItemCount } : {},
      items: matching
        .slice(from, from + limit)
        .map((item) => ({ ...item, kind: undefined, apiVersion: undefined })),
    };
    const answer = api.intercept(call) || (() => sendJson(response, 200, list));
    answer(response, list);
  }

  const server = tls ? createTlsServer(tls, handle) : createServer(handle);
  server.on('connection', () => api.connections++);
  const url = `${tls ? 'https' : 'http'}://127.0.0.1:${await listening(server)}`;
  const folder = scratch();
  const kubeconfig = folder.write('kubeconfig', kubeconfigFor({ server: url }, { token: TOKEN }));
  return Object.assign(api, { url, folder, kubeconfig, args: ['--kubeconfig', kubeconfig] });
}
