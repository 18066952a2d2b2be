// Says why a request failed and what to do about it.
import { codeOf } from '../../text/input-error.js';
import { span } from '../../text/time.js';
import { describeScope, WHOLE_CLUSTER } from '../../model/scope.js';
import { MAX_PAGE_BYTES, MIB } from '../limits.js';
import { ReadError, type FailureReason } from '../source.js';
import type { Asked } from './session.js';
import type { Response } from './transport.js';

const CHECK_SERVER =
  "Check that the kubeconfig's server is the Kubernetes API, and any proxy or login gateway in front of it.";
const CHECK_TLS =
  "Check the kubeconfig's certificate-authority, tls-server-name, client certificate and key.";
const CHECK_ADDRESS =
  "Check that the API server is running, the kubeconfig's server address, and any VPN or proxy.";
const CHECK_HEALTH = 'Check its health with: kubectl get --raw /readyz';

function cannotList({ resource, scope }: Asked, cause: string): string {
  return `Cannot list ${resource} in ${describeScope(scope)}: ${cause}.`;
}

export function timedOut(query: Asked, ms: number, canBeRaised: boolean): ReadError {
  const remedy = `Check the API server and the network${canBeRaised ? ', or raise --request-timeout' : ''}.`;
  return new ReadError('timeout', cannotList(query, `no whole answer came within ${span(ms)}`), remedy);
}

export function notAList(query: Asked, cause: string): ReadError {
  const message = cannotList(query, `the answer is not a ${query.kind}List: ${cause}`);
  return new ReadError('bad_response', message, CHECK_SERVER);
}

export function pageTooLarge(query: Asked): ReadError {
  const message = cannotList(query, `a page is over the limit of ${MAX_PAGE_BYTES / MIB} MiB`);
  const remedy = 'Check that no proxy drops the "limit" parameter, or narrow with --namespace.';
  return new ReadError('too_large', message, remedy);
}

export function tooLong(query: Asked, limit: string): ReadError {
  const remedy = 'If the cluster is that large, give the exporter more memory or split it with --namespace.';
  return new ReadError('too_large', cannotList(query, `the list goes on past the limit of ${limit}`), remedy);
}

/** A reason, what happened, and what to do. */
type Meaning = readonly [FailureReason, string, string];

/** By HTTP status, or by its first digit. */
const STATUSES: Record<string, Meaning> = {
  401: [
    'unauthorized',
    'the credentials were not accepted',
    'Log in again, or renew the token or certificate in the kubeconfig.',
  ],
  410: [
    'expired',
    'the list expired before its last page',
    'If it lasts, read fewer namespaces at a time with --namespace.',
  ],
  429: [
    'throttled',
    'the API server is shedding load',
    'If it lasts, raise --interval or lower --concurrency.',
  ],
  3: ['bad_response', 'the server sent a redirect, which is never followed', CHECK_SERVER],
  5: ['server_error', 'the server failed', CHECK_HEALTH],
};
const NO_LIST: Meaning = ['bad_response', 'the server did not answer with a list', CHECK_SERVER];

/** `said` is the server's own message, or empty. */
export function refusal(query: Asked, { status, retryAfter }: Response, said: string): ReadError {
  const right = `permission to "list" ${query.resource}${query.group && `.${query.group}`} is missing`;
  const [reason, what, remedy]: Meaning =
    status === 403
      ? ['forbidden', right, grant(query, said)]
      : (STATUSES[status] ?? STATUSES[Math.floor(status / 100)] ?? NO_LIST);
  const message = cannotList(query, `${what} (HTTP ${status}${said ? `: ${said}` : ''})`);
  const wait = status === 429 ? (waitOf(retryAfter) ?? 0) : status >= 500 ? waitOf(retryAfter) : null;
  return new ReadError(reason, message, remedy, wait);
}

function waitOf(retryAfter = ''): number | null {
  const ms = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return Number.isNaN(ms) ? null : Math.max(0, ms);
}

function grant({ group, resource, scope: own, rightsIn: scope = own }: Asked, said: string): string {
  const user = /User "([\w@.:/+=-]+)"/.exec(said)?.[1] ?? 'USER';
  const account = /^system:serviceaccount:(.+)/.exec(user)?.[1];
  const subject = account ? `--serviceaccount=${account}` : `--user=${user}`;
  const [create, role] =
    scope === WHOLE_CLUSTER ? ['kubectl create', 'clusterrole'] : [`kubectl -n ${scope} create`, 'role'];
  const narrow =
    scope === WHOLE_CLUSTER
      ? 'Pass --namespace if you have rights in some namespaces only, or grant'
      : 'Grant';
  const [lead, name, resources] = ['deployments', 'replicasets'].includes(resource)
    ? [narrow, 'rollout-census', 'deployments.apps,replicasets.apps']
    : [
        ['pods', 'events'].includes(resource) ? `Set ${resource}.enabled in the chart, or grant` : 'Grant',
        `rollout-census-${resource}`,
        [resource, group].filter(Boolean).join('.'),
      ];
  return (
    `${lead} it with: ${create} ${role} ${name} --verb=list --resource=${resources} && ` +
    `${create} ${role}binding ${name} --${role}=${name} ${subject}`
  );
}

export function networkFailure(query: Asked, server: URL, error: unknown): ReadError {
  // A proxy agent's refusal has no code, only the proxy's status.
  const proxyStatus = error instanceof Error ? /^Bad response: (\d+)$/.exec(error.message)?.[1] : undefined;
  const code = codeOf(error) ?? (proxyStatus ? `the proxy answered HTTP ${proxyStatus}` : 'unknown error');
  const failure = (reason: FailureReason, what: string, remedy: string, wait?: number): ReadError =>
    new ReadError(reason, cannotList(query, `${what} (${code})`), remedy, wait);
  if (code === 'ERR_INVALID_CHAR')
    return failure(
      'credentials',
      'the token holds a character that cannot be sent',
      'Check it for line breaks.',
    );
  if (/CERT|SSL|TLS|SIGNATURE|EPROTO/.test(code))
    return failure('tls', `TLS with ${server.host} failed`, CHECK_TLS);
  if (/^(Z_|HPE_)/.test(code)) return failure('bad_response', 'the answer is damaged', CHECK_SERVER);
  if (/^(ECONNRESET|EPIPE|ERR_STREAM_PREMATURE_CLOSE)$/.test(code))
    return failure('connection', `the connection to ${server.host} was dropped`, CHECK_HEALTH, 0);
  return failure('connection', `${server.host} cannot be reached`, CHECK_ADDRESS);
}
