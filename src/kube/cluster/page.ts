// Fetches and decodes one page, with a timeout and bounded retries.
import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';
import { messageOf } from '../../text/input-error.js';
import { clip } from '../../text/printable.js';
import { WHOLE_CLUSTER } from '../../model/scope.js';
import { withDeadline } from '../deadline.js';
import { json } from '../decode/json.js';
import { protobuf } from '../decode/protobuf.js';
import type { OnItem, Page, WireFormat } from '../decode/wire.js';
import { FULL_PAGE_BYTES, MAX_PAGE_BYTES, PAGE_BYTES } from '../limits.js';
import type { Room } from '../read-bytes.js';
import { ReadError } from '../source.js';
import { networkFailure, notAList, refusal, timedOut } from './failures.js';
import type { Cluster, Query, Session } from './session.js';
import { get, type Response } from './transport.js';

type PageQuery<T> = Query<T> & { limit: number; continueToken?: string };

/** Null if it was given up for its size. None of its items has been handed over then. */
type SizedPage = (Page & { bytes: number }) | null;

export const MIXED_FORMATS = new Error('The pages of one census came in two formats.');

const RETRIES = 3;
const LONGEST_WAIT = 60_000;

export function fetchPage<T>(session: Session, query: PageQuery<T>, onItem: OnItem<T>): Promise<SizedPage> {
  const { cluster, signal } = session;
  let renewed = false;
  return pRetry(() => fetchOnce(session, query, onItem), {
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
      if (error.reason === 'server_error' && query.notOlderThan) return false;
      await sleep(error.retryAfter, undefined, { signal });
      return true;
    },
  });
}

async function fetchOnce<T>(session: Session, query: PageQuery<T>, onItem: OnItem<T>): Promise<SizedPage> {
  const { cluster } = session;
  const { connection, requestTimeout, userAgent, onRequest, onBytes } = cluster.api;
  const prepared = await connection.prepare(session.signal);
  const formats = query.protobuf && session.format !== json ? [protobuf, json] : [json];
  const headers = { Accept: formats.map(({ mediaType }) => mediaType).join(', '), 'User-Agent': userAgent };
  const path = pathOf(query);
  // One item cannot be asked for in smaller parts, and some proxies drop the limit.
  const most = query.limit > 1 ? FULL_PAGE_BYTES : MAX_PAGE_BYTES;
  const ms = Math.min(requestTimeout, query.timeout ?? Infinity);
  const deadline = { ms, expired: () => timedOut(query, ms, ms === requestTimeout) };

  async function exchange(signal: AbortSignal): Promise<SizedPage> {
    // A closer look's answers are small, and the next census may need the spare while one is under way.
    const room = (!session.isCloserLook && cluster.spare) || { bytes: Buffer.alloc(0) };
    if (room === cluster.spare) cluster.spare = null;
    onRequest(path);
    const response = await withDeadline(deadline, signal, (signal) =>
      get(prepared, { path, headers, signal, room, most, onBytes }).catch((error: unknown) => {
        throw networkFailure(query, prepared.server, error);
      }),
    );
    // A proxy may answer in JSON whatever was asked for.
    const format = formats.find(({ mediaType }) => mediaType === response.mediaType);
    const { status, body } = response;
    if (status !== 200) throw refusal(query, response, serverMessage(format, response, prepared.secrets));
    if (!format) throw notAList(query, 'its Content-Type was not asked for, so it is perhaps a login page');
    if (query.protobuf && (session.format ??= format) !== format) throw MIXED_FORMATS;
    session.clockOffset = response.clockOffset;
    if (!body) return null;
    try {
      return { ...format.page(body, query, onItem), bytes: body.length };
    } catch (error) {
      throw notAList(query, messageOf(error));
    } finally {
      // Only after a whole answer, since a stream that has failed may still write to it.
      keepLarger(cluster, room);
    }
  }

  session.queued++;
  return cluster
    .queue({ ...session, key: `${query.kind} ${query.scope}` }, (signal) => {
      session.queued--;
      return exchange(signal).finally(() => session.queued++);
    })
    .finally(() => session.queued--);
}

function keepLarger(cluster: Cluster, room: Room): void {
  const size = room.bytes.length;
  if (size <= 2 * PAGE_BYTES && size > (cluster.spare?.bytes.length ?? 0)) cluster.spare = room;
}

function pathOf<T>(query: PageQuery<T>): string {
  const { group, resource, scope, labelSelector, fieldSelector, notOlderThan, limit, continueToken } = query;
  const parameters = new URLSearchParams(limit < Infinity ? { limit: String(limit) } : {});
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

function serverMessage(format: WireFormat | undefined, { body }: Response, secrets: string[]): string {
  try {
    const message = format && body ? format.statusMessage(body) : '';
    return clip(
      secrets.reduce((text, secret) => text.replaceAll(secret, '[redacted]'), message),
      400,
    );
  } catch {
    // Anything but a Status is a gateway's page, which is long and may echo the request.
    return '';
  }
}
