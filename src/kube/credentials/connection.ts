// Turns a cluster and user into request options, through the Kubernetes client library.
import type { Agent, OutgoingHttpHeaders } from 'node:http';
import type { RequestOptions } from 'node:https';
import { codeOf, messageOf } from '../../text/input-error.js';
import { printable } from '../../text/printable.js';
import { ReadError } from '../source.js';
import type { PluginSettings } from './exec-plugin.js';
import type { LastRead, UserEntry } from './kubeconfig-file.js';
import { pluginCredentials, type Issued } from './plugin-credentials.js';
import { isLoopback, proxyFromEnv } from './proxy.js';
import { findTarget, type Search } from './target.js';
import { impersonation, userOf } from './user.js';

export interface Prepared {
  server: URL;
  options: {
    agent: Agent;
    headers: OutgoingHttpHeaders;
    auth: RequestOptions['auth'];
    allowPartialTrustChain: boolean;
  };
  /** Must not appear in any message, even if the server echoes them. */
  secrets: string[];
  /** Takes the status that the server gave, so that a refused credential is renewed. */
  answered: (status: number) => void;
}

export interface Connection {
  /** Where kubectl puts an object that names no namespace. */
  namespace: string;
  /** For one request: tokens and certificates rotate. */
  prepare: (signal: AbortSignal) => Promise<Prepared>;
  /** Reads the kubeconfig again. */
  reload: () => Promise<void>;
}

/** Throws an `InputError` if no cluster is configured. */
export async function connect(
  search: Search,
  plugin: PluginSettings,
  warn: (text: string) => void,
): Promise<Connection> {
  const lastRead: LastRead = new Map();
  let target = await findTarget(search, lastRead);
  // Not the package's index, which loads a generated client for every API.
  const { KubeConfig } = await import('@kubernetes/client-node/dist/config.js');
  const credentials = pluginCredentials(plugin);
  let complaint: string | null = null;
  let pool: { key: string; agent: Agent } | null = null;

  /** The library makes a new agent for each request. One is kept, with its connections, until its settings change. */
  function keptAgent(key: string, fresh: Agent): Agent {
    if (pool?.key !== key) {
      if (pool) pool.agent.maxFreeSockets = 0;
      pool = { key, agent: Object.assign(fresh, { keepAlive: true }) };
    }
    return pool.agent;
  }

  let reloading: Promise<void> | null = null;
  async function reload(): Promise<void> {
    if (target.context === undefined) return;
    try {
      // The context is pinned, so that `kubectl config use-context` cannot move a running exporter.
      target = await findTarget({ ...search, context: target.context }, lastRead);
      complaint = null;
    } catch (error) {
      const text = `The kubeconfig cannot be reloaded, so its last good settings stay in use. ${messageOf(error)}`;
      if (text !== complaint) warn(printable(text));
      complaint = text;
    }
  }

  return {
    namespace: target.namespace,
    // Scopes share one reading, since two could end in either order.
    reload: () => (reloading ??= reload().finally(() => (reloading = null))),
    async prepare(signal) {
      const { server, cluster } = target;
      const plain = server.protocol === 'http:';
      // kubectl lets a SOCKS proxy resolve the name, which the library does only for socks5h.
      const proxyUrl = (cluster['proxy-url'] ?? proxyFromEnv(server, search.env))?.replace(
        /^socks5:/,
        'socks5h:',
      );
      const exposed = plain && (proxyUrl !== undefined || !isLoopback(server));
      const entry: UserEntry = exposed ? {} : target.user;
      const options: RequestOptions = {};
      let issued: Issued | undefined;
      try {
        const user = await userOf(entry, (exec) => (issued = credentials(exec, target, signal)).credential);
        const config = new KubeConfig();
        config.loadFromClusterAndUser(
          {
            name: 'cluster',
            server: server.origin,
            caFile: cluster['certificate-authority'],
            caData: cluster['certificate-authority-data'],
            // The library refuses plain HTTP, as served by `kubectl proxy`, without this.
            skipTLSVerify: plain || cluster['insecure-skip-tls-verify'] === true,
            tlsServerName: cluster['tls-server-name'],
            proxyUrl,
          },
          user,
        );
        await config.applyToHTTPSOptions(options);
      } catch (error) {
        throw error instanceof ReadError || signal.aborted ? error : unusable(error);
      }

      const { ca, cert, key, servername, rejectUnauthorized, auth } = options;
      const settings = [server.origin, proxyUrl, ca, cert, key, servername, rejectUnauthorized]
        .map(String)
        .join('\0');
      const headers: OutgoingHttpHeaders = {
        ...(options.headers as OutgoingHttpHeaders),
        ...impersonation(entry),
      };
      if (!cluster['disable-compression']) headers['Accept-Encoding'] = 'gzip';
      const secrets = [
        String(headers.Authorization ?? '').replace('Bearer ', ''),
        entry.password,
        auth && Buffer.from(auth).toString('base64'),
      ];
      return {
        server,
        // Like kubectl, trust the kubeconfig's authority even if it is an intermediate one.
        options: {
          agent: keptAgent(settings, options.agent as Agent),
          headers,
          auth,
          allowPartialTrustChain: true,
        },
        secrets: secrets.filter((secret): secret is string => Boolean(secret)),
        answered: (status) => issued?.answered(status),
      };
    },
  };
}

/** The library's messages can quote credentials, so only a file's path and error code are passed on. */
function unusable(error: unknown): ReadError {
  const path = error instanceof Error && 'path' in error ? String(error.path) : null;
  const cause = path
    ? `The credential file ${path} cannot be read (${codeOf(error) ?? ''}).`
    : "The kubeconfig's auth-provider or proxy setting cannot be used.";
  return new ReadError('credentials', cause, 'Check the kubeconfig with: kubectl get deployments');
}
