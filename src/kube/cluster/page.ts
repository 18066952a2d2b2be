// Fetches and decodes one page, with a timeout and bounded retries.
import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';
import { messageOf } from '../../text/input-error.js';
import { clip } from '../../text/printable.js';
import { WHOLE_CLUSTER } from '../../model/scope.js';
import type { Prepared } from '../credentials/connection.js';
import { withDeadline } from '../deadline.js';
import { json } from '../decode/json.js';
import type { OnItem, Page, WireFormat } from '../decode/wire.js';
import { PAGE_BYTES } from '../limits.js';
import type { Room } from '../read-bytes.js';
import { ReadError } from '../source.js';
import { networkFailure, notAList, refusal, timedOut } from './failures.js';
import { mostBytes } from './page-size.js';
import type { Cluster, Query, Session } from './session.js';
import { get, type Response } from './transport.js';

export interface PageRequest<T> {
  query: Query<T>;
  limit: number;
  continueToken: string;
  onItem: OnItem<T>;
}

/** Null if it was given up for its size. None of its items has been handed over then. */
export type SizedPage = (Page & { bytes: number }) | null;

const RETRIES = 3;
const LONGEST_WAIT = 60_000;

export function fetchPage<T>(session: Session, request: PageRequest<T>): Promise<SizedPage> {
  const { cluster, signal } = session;
  let renewed = false;
  return pRetry(() => inTurn(session, request), {
    retries: RETRIES,
    minTimeout: 100,
    randomize: true,
    signal,
    async shouldRetry({ error }) {
      if (!(error instanceof ReadError)) return false;
      if (error.reason === 'unauthorized' && !renewed) {
        renewed = true;
        await cluster.api.connection.reload();
        return true;
      }
      if (error.retryAfter === null || error.retryAfter > LONGEST_WAIT) return false;
      // A cache that is behind has kept the request waiting already, and etcd can answer instead.
      if (error.reason === 'server_error' && request.query.notOlderThan) return false;
      await sleep(error.retryAfter, undefined, { signal });
      return true;
    },
  });
}

async function inTurn<T>(session: Session, request: PageRequest<T>): Promise<SizedPage> {
  const { cluster, scope, signal, isCloserLook } = session;
  const prepared = await cluster.api.connection.prepare(signal);
  const send = (): Promise<SizedPage> => exchange(session, request, prepared);
  if (isCloserLook) return cluster.queue('closer look', send);
  try {
    return await cluster.queue(cluster.timedOut.delete(scope) ? 'after a timeout' : 'census', send);
  } catch (error) {
    if (error instanceof ReadError && error.reason === 'timeout') cluster.timedOut.add(scope);
    throw error;
  }
}

async function exchange<T>(
  session: Session,
  request: PageRequest<T>,
  prepared: Prepared,
): Promise<SizedPage> {
  const { cluster } = session;
  const { requestTimeout: ms, userAgent, onRequest, onBytes } = cluster.api;
  const { query, limit, onItem } = request;
  const formats = query.protobuf ? cluster.accept : [json];
  const headers = { Accept: formats.map(({ mediaType }) => mediaType).join(', '), 'User-Agent': userAgent };
  const path = pathOf(request);
  const room = cluster.spare ?? { bytes: Buffer.alloc(0) };
  cluster.spare = null;
  const deadline = { ms, expired: () => timedOut(query, ms) };
  const response = await withDeadline(deadline, session.signal, async (signal) => {
    onRequest(path);
    try {
      return await get(prepared, { path, headers, signal, room, most: mostBytes(limit), onBytes });
    } catch (error) {
      throw networkFailure(query, prepared.server, error);
    }
  });
  // A proxy may answer in JSON whatever was asked for, and may mislabel it.
  const format = formats.find(({ mediaType }) => mediaType === response.mediaType) ?? json;
  const { status, body } = response;
  if (status !== 200) throw refusal(query, response, serverMessage(format, response, prepared.secrets));
  session.clockOffset = response.clockOffset;
  if (!body) return null;
  try {
    const page = format.page(body, query, onItem);
    if (page.count > 0) session.received.add(format);
    // Only after a success, since a stream that has failed may still write to it.
    keepLarger(cluster, room);
    return { ...page, bytes: body.length };
  } catch (error) {
    const isHtml = response.mediaType === 'text/html';
    throw notAList(query, isHtml ? 'it is an HTML page, perhaps a login' : messageOf(error));
  }
}

function keepLarger(cluster: Cluster, room: Room): void {
  const size = room.bytes.length;
  if (size <= 2 * PAGE_BYTES && size > (cluster.spare?.bytes.length ?? 0)) cluster.spare = room;
}

function pathOf<T>({ query, limit, continueToken }: PageRequest<T>): string {
  const { group, resource, scope, labelSelector, fieldSelector, notOlderThan } = query;
  const parameters = new URLSearchParams({ limit: String(limit) });
  if (labelSelector) parameters.set('labelSelector', labelSelector);
  if (fieldSelector) parameters.set('fieldSelector', fieldSelector);
  if (continueToken) parameters.set('continue', continueToken);
  else if (notOlderThan) {
    parameters.set('resourceVersion', notOlderThan);
    parameters.set('resourceVersionMatch', 'NotOlderThan');
  }
  const namespace = scope === WHOLE_CLUSTER ? '' : `/namespaces/${encodeURIComponent(scope)}`;
  return `${group ? `/apis/${group}` : '/api'}/v1${namespace}/${resource}?${parameters.toString()}`;
}

function serverMessage(format: WireFormat, { body }: Response, secrets: string[]): string {
  try {
    const message = format.statusMessage(body ?? Buffer.alloc(0));
    return clip(
      secrets.reduce((text, secret) => text.replaceAll(secret, '[redacted]'), message),
      400,
    );
  } catch {
    // Anything but a Status is a gateway's page, which is long and may echo the request.
    return '';
  }
}
