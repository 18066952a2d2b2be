// Bounds on what is read, so that a broken server or file is refused instead of exhausting memory.
import { getHeapStatistics } from 'node:v8';

export const MIB = 1024 * 1024;

export const PAGE_ITEMS = 500;
/** The size that pages are steered to, after decompression. 500 ordinary objects are about 3 MiB. */
export const PAGE_BYTES = 4 * MIB;
/** Beyond this a page is given up, and asked for again in smaller parts. */
export const FULL_PAGE_BYTES = 16 * MIB;
/** For a page that cannot be made smaller. */
export const MAX_PAGE_BYTES = 128 * MIB;
/** Keeps a URL within what proxies accept. */
export const LONGEST_SELECTOR = 2000;
/** One search of a scope's watch cache costs the API server about as much as this many small lists. */
export const WORTH_A_SEARCH = 10;
export const MAX_PAGES = 5000;
/** For one list of Pods in the closer look. */
export const MAX_POD_PAGES = 20;
/** Objects held from one list, dropped history aside. It follows the memory that Node has been given. */
export const MAX_HELD = Math.floor(getHeapStatistics().heap_size_limit / 4096);
/** V8 cannot hold a string of 512 MiB. */
export const MAX_FILE_BYTES = 500 * MIB;
