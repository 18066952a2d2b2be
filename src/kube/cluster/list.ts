// One whole list, page by page.
import pRetry from 'p-retry';
import type { Malformed } from '../../model/objects.js';
import { isMalformed } from '../decode/wire.js';
import { FULL_PAGE_BYTES, MAX_HELD, MAX_PAGES, PAGE_BYTES, PAGE_ITEMS } from '../limits.js';
import { ReadError } from '../source.js';
import { notAList, pageTooLarge, tooLong } from './failures.js';
import { fetchPage } from './page.js';
import type { Query, Session } from './session.js';

interface Collector<T> {
  add: (object: T) => void;
  /** How many objects it has kept. */
  held: () => number;
}

interface Listed<C> {
  collected: C;
  malformed: Malformed[];
  count: number;
  /** It ended after `mostPages` with more to come. */
  cutShort: boolean;
}

interface Identified {
  uid: string;
}

const RESTARTS = 2;

/** Hands each object to a collector as its page arrives. An expired list starts again with a new collector. */
export function list<T extends Identified, C extends Collector<T>>(
  session: Session,
  query: Query<T>,
  collector: () => C,
): Promise<Listed<C>> {
  // The token that comes with a 410 would continue from a later state, and so is never used.
  return pRetry(() => listOnce(session, query, collector()), {
    retries: RESTARTS,
    minTimeout: 100,
    signal: session.signal,
    shouldRetry: ({ error }) => error instanceof ReadError && error.reason === 'expired',
  });
}

/**
 * The same from the API server's watch cache, which spares it decoding a whole namespace to apply a label selector.
 * The answer may be behind, but never behind an object that was read before. If the cache fails, etcd answers.
 */
export async function listCached<T extends Identified, C extends Collector<T>>(
  session: Session,
  query: Query<T>,
  collector: () => C,
): Promise<Listed<C>> {
  const { newest } = session.cluster;
  const notOlderThan = newest.get(query.kind);
  return list(session, { ...query, notOlderThan }, collector).catch((error: unknown) => {
    const cacheFailed = error instanceof ReadError && ['server_error', 'bad_response'].includes(error.reason);
    if (!notOlderThan || !cacheFailed) throw error;
    // After etcd is restored from a backup, that version lies in the future.
    newest.delete(query.kind);
    return list(session, query, collector);
  });
}

export function everything<T>(): Collector<T> & { objects: T[] } {
  const objects: T[] = [];
  return { objects, add: (object) => objects.push(object), held: () => objects.length };
}

async function listOnce<T extends Identified, C extends Collector<T>>(
  session: Session,
  query: Query<T>,
  collected: C,
): Promise<Listed<C>> {
  const { api, limits, newest } = session.cluster;
  const malformed: Malformed[] = [];
  const seen = new Set<string>();
  const refuseRepeat = (mark: string): void => {
    if (seen.has(mark)) throw notAList(query, 'it repeats itself instead of ending');
    seen.add(mark);
  };
  const key = `${query.kind} ${query.scope}`;
  // On Kubernetes 1.30 a limit sends a list to etcd, and up to 1.33 a continuation does. So what a selector picks from
  // the watch cache is asked for whole, and in pages only if that proves too large.
  const isSearch = !!query.notOlderThan && !!query.labelSelector;
  let limit = isSearch ? Infinity : (limits.get(key) ?? PAGE_ITEMS);

  // A page can be short, or empty, and still have a continue token.
  for (let continueToken = '', pages = 0, count = 0; ;) {
    let first: string | null | undefined;
    const onItem = (object: T | Malformed): void => {
      first ??= object.uid;
      if (isMalformed(object)) malformed.push(object);
      else collected.add(object);
    };
    const page = await fetchPage(session, { ...query, limit, continueToken }, onItem);
    if (!page) {
      if (limit === 1) throw pageTooLarge(query);
      limit = Math.max(1, Math.floor(Math.min(limit, PAGE_ITEMS) / 16));
      continue;
    }
    if (first) refuseRepeat(`uid ${first}`);
    if (page.newest > Number(newest.get(query.kind) ?? 0)) newest.set(query.kind, String(page.newest));
    count += page.count;
    api.onProgress(query, count);

    // The API limits a page by its number of items, and memory is spent on its bytes.
    if (page.bytes > FULL_PAGE_BYTES) limit = 1;
    else if (page.count > 0)
      limit = Math.min(PAGE_ITEMS, Math.floor((PAGE_BYTES * page.count) / page.bytes) || 1);
    if (!isSearch && limit < PAGE_ITEMS) limits.set(key, limit);
    else if (!isSearch) limits.delete(key);

    ({ continueToken } = page);
    if (count > query.most) throw tooLong(query, `${query.most} objects`);
    if (collected.held() + malformed.length > MAX_HELD)
      throw tooLong(query, `${MAX_HELD} objects that fit in memory`);
    if (!continueToken || ++pages === query.mostPages)
      return { collected, malformed, count, cutShort: continueToken !== '' };
    if (pages >= MAX_PAGES) throw tooLong(query, `${MAX_PAGES} pages`);
    refuseRepeat(`token ${continueToken}`);
  }
}
