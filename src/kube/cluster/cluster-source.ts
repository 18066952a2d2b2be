import { WHOLE_CLUSTER } from '../../model/scope.js';
import { json } from '../decode/json.js';
import { protobuf } from '../decode/protobuf.js';
import type { Source } from '../source.js';
import { closerLook } from './closer-look.js';
import { listEvents } from './events.js';
import { requestQueue } from './request-queue.js';
import { readScope, type ScopeCache } from './scope-reader.js';
import type { Api, Cluster, Session } from './session.js';
import { workloadReads } from './workloads.js';

export interface ClusterSettings {
  concurrency: number;
  sweepInterval: number;
  refreshTimeout: number;
  /** The pause between refreshes, where their age matters. */
  interval?: number;
}

/** Under this, a healthy server would be taken for one that hangs. */
const LEAST_PATIENCE = 150;

export function clusterSource(api: Api, settings: ClusterSettings): Source {
  const { concurrency, sweepInterval, refreshTimeout, interval = Infinity } = settings;
  // Each place in the queue can then get past 15 hanging scopes within an interval. By default it is two seconds.
  const patience = Math.max(LEAST_PATIENCE, Math.min(interval, api.requestTimeout, refreshTimeout) / 15);
  const cluster: Cluster = {
    api,
    concurrency,
    queue: requestQueue(concurrency, patience),
    timedOut: new Set(),
    accept: [protobuf, json],
    spare: null,
    limits: new Map(),
    newest: new Map(),
  };
  const caches = new Map<string, ScopeCache>();
  const sessionOf = (scope: string, signal: AbortSignal, isCloserLook: boolean): Session => ({
    cluster,
    scope,
    signal,
    isCloserLook,
    received: new Set(),
    clockOffset: null,
  });

  return {
    live: true,
    async read(scope, signal) {
      await api.connection.reload();
      const session = sessionOf(scope, signal, false);
      let result = await readScope(session, caches.get(scope), sweepInterval);
      if (session.received.size > 1) {
        // Templates read in different formats never match, so settle on the one that every server speaks.
        cluster.accept = [json];
        result = await readScope(session, undefined, sweepInterval);
      }
      caches.set(scope, result);
      return result.listing;
    },
    events: (namespace, about, signal) =>
      listEvents(
        sessionOf(namespace, signal, true),
        about,
        caches.has(WHOLE_CLUSTER) ? WHOLE_CLUSTER : namespace,
      ),
    ...workloadReads((scope, signal) => sessionOf(scope, signal, true)),
    ...closerLook(
      (namespace, signal) => sessionOf(namespace, signal, true),
      () => caches.has(WHOLE_CLUSTER),
    ),
  };
}
