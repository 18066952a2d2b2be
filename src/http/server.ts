import { once } from 'node:events';
import { Server as TlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import Fastify, { type FastifyInstance } from 'fastify';
import type { Logger } from 'pino';
import { codeOf, InputError, messageOf } from '../text/input-error.js';
import { LONGEST_NAME, routeOf } from './address.js';
import { acceptsCertificate, passwordChecker } from './guard.js';
import { addRoutes, PROBES, type Site } from './routes.js';
import type { WebConfig } from './web-config.js';

export interface Address {
  /** Empty for every interface. */
  host: string;
  port: number;
}

export interface Listening {
  url: string;
  close: () => Promise<void>;
}

const REQUEST_TIMEOUT = 10_000;
const IDLE_TIMEOUT = 30_000;
const MOST_CONNECTIONS = 1024;
const CLOSE_GRACE = 2000;

const HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-store',
};

export async function listen(
  site: Site,
  address: Address,
  config: () => WebConfig,
  log: Logger,
): Promise<Listening> {
  const app = createApp(config, site.prefix);
  guard(app, config);
  app.setErrorHandler((error: Error & { statusCode?: number }, request, reply) => {
    const status = error instanceof InputError ? 400 : (error.statusCode ?? 500);
    if (status >= 500)
      log.error({ route: request.routeOptions.url }, `A request failed: ${messageOf(error)}`);
    return reply.code(status).send({ error: status >= 500 ? 'Internal error; see the log.' : error.message });
  });
  addRoutes(app, site);
  await bind(app, address);

  const { port } = app.server.address() as AddressInfo;
  const host = address.host.includes(':') ? `[${address.host}]` : address.host || 'localhost';
  return {
    url: `${config().tls ? 'https' : 'http'}://${host}:${port}`,
    // Closing waits on half-sent requests and slow readers, so it is not waited for long.
    async close() {
      await Promise.race([once(app.server.close(), 'close'), sleep(CLOSE_GRACE, null, { ref: false })]);
      app.server.closeAllConnections();
    },
  };
}

function createApp(config: () => WebConfig, prefix: string): FastifyInstance {
  let applied = config();
  const timeouts = { headersTimeout: REQUEST_TIMEOUT, connectionsCheckingInterval: 1000 };
  const requestCert = applied.clientCertificate.requested;
  const handshake = { requestCert, rejectUnauthorized: false, handshakeTimeout: REQUEST_TIMEOUT };
  const app = Fastify({
    requestTimeout: REQUEST_TIMEOUT,
    connectionTimeout: IDLE_TIMEOUT,
    bodyLimit: 1024,
    // The router may count a character as its four escaped bytes.
    routerOptions: { maxParamLength: 12 * LONGEST_NAME },
    rewriteUrl: ({ url = '/' }) => routeOf(url, prefix),
    ...(applied.tls ? { https: { ...timeouts, ...handshake, ...applied.tls } } : { http: timeouts }),
  });

  const { server } = app;
  server.maxConnections = MOST_CONNECTIONS;
  server.prependListener('connection', () => {
    const latest = config();
    if (latest !== applied && latest.tls && server instanceof TlsServer) server.setSecureContext(latest.tls);
    applied = latest;
  });
  return app;
}

function guard(app: FastifyInstance, config: () => WebConfig): void {
  const checkPassword = passwordChecker();
  app.addHook('onRequest', async (request, reply) => {
    const current = config();
    reply.headers(HEADERS).headers(current.headers);
    if (PROBES.includes(request.routeOptions.url ?? '')) return;
    if (!acceptsCertificate(current, request.socket))
      return reply.code(403).send('An accepted client certificate is required.\n');
    const login = await checkPassword(current, request.headers.authorization);
    if (login === 'busy')
      return reply.code(429).header('retry-after', '1').send('Too many logins at once.\n');
    if (login === 'refused') {
      // A challenge to the page's own update would open a dialog every few seconds, and hide the refusal from it.
      if (request.headers['x-requested-with'] !== 'rollout-census')
        reply.header('www-authenticate', 'Basic realm="rollout-census", charset="UTF-8"');
      return reply.code(401).send('A user name and password are required.\n');
    }
  });
}

const BIND_CAUSES: Record<string, string> = {
  EADDRINUSE: 'the port is in use',
  EACCES: 'this user may not use that port',
  EADDRNOTAVAIL: 'this machine has no such address',
  ENOTFOUND: 'the host name is unknown',
};

async function bind(app: FastifyInstance, { host, port }: Address): Promise<void> {
  await app.ready();
  // Fastify's own listen needs a host. Given none, Node takes every interface, IPv6 included where there is any.
  await once(app.server.listen({ host: host || undefined, port }), 'listening').catch((error: unknown) => {
    const code = codeOf(error) ?? messageOf(error);
    throw new InputError(
      `Cannot listen on ${host}:${port}: ${BIND_CAUSES[code] ?? code}. Choose another address with --web.listen-address.`,
    );
  });
}
