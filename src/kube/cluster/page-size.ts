// The API limits a page by its number of items, and memory is spent on its bytes.
import { FULL_PAGE_BYTES, MAX_PAGE_BYTES, PAGE_BYTES, PAGE_ITEMS } from '../limits.js';

/** Where to give up on a page. One item cannot be asked for in smaller parts, and some proxies drop the limit. */
export function mostBytes(limit: number): number {
  return limit > 1 ? FULL_PAGE_BYTES : MAX_PAGE_BYTES;
}

/** The limit to try after a page was given up. */
export function smallerLimit(limit: number): number {
  return Math.max(1, Math.floor(limit / 16));
}

/** The limit that would have given a page of the right size. */
export function fittingLimit({ count, bytes }: { count: number; bytes: number }): number {
  if (bytes > FULL_PAGE_BYTES) return 1;
  const fitting = count === 0 ? PAGE_ITEMS : Math.floor((PAGE_BYTES * count) / bytes);
  return Math.min(PAGE_ITEMS, Math.max(1, fitting));
}
