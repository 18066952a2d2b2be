import type { Connection } from '../credentials/connection.js';
import type { Listable, WireFormat } from '../decode/wire.js';
import type { Room } from '../read-bytes.js';
import type { RequestQueue } from './request-queue.js';

export type Asked = Pick<Query<unknown>, 'kind' | 'group' | 'resource' | 'scope' | 'rightsIn'>;

export interface Api {
  connection: Connection;
  requestTimeout: number;
  userAgent: string;
  onRequest: (path: string) => void;
  onBytes: (count: number) => void;
  /** After each page of a list, with how many objects it has brought so far. */
  onProgress: (query: Asked, count: number) => void;
}

/** What to list, and how to decode it. */
export interface Query<T> extends Listable<T> {
  scope: string;
  labelSelector?: string;
  fieldSelector?: string;
  /** Lets the API server answer from its watch cache, once that has seen this resource version. */
  notOlderThan?: string;
  /** Where a missing right should be granted, if not in the scope. */
  rightsIn?: string;
  /** For each request, if that is less than --request-timeout. */
  timeout?: number;
  /** Where to cut the list short. */
  mostPages?: number;
}

/** What all the requests to one cluster share. */
export interface Cluster {
  api: Api;
  concurrency: number;
  queue: RequestQueue;
  /** The memory of a page that has been decoded, for the next one. */
  spare: Room | null;
  /** Where to start a list whose objects were too large for a full page, by kind and scope. */
  limits: Map<string, number>;
  /** The highest resource version seen on an object of each kind. Its watch cache is sure to get there. */
  newest: Map<string, string>;
}

/** The requests of one refresh of one scope, or of one closer look. */
export interface Session {
  cluster: Cluster;
  scope: string;
  isCloserLook: boolean;
  signal: AbortSignal;
  /** How many of its requests are waiting for a turn. */
  queued: number;
  /** That of its first page, which the others must share: fingerprints from two formats do not compare. */
  format: WireFormat | null;
  /** That of the latest answer. */
  clockOffset: number | null;
}
