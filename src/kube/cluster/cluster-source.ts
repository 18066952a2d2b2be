import { WHOLE_CLUSTER } from '../../model/scope.js';
import { withRefreshTimeout } from '../deadline.js';
import { json } from '../decode/json.js';
import type { Source } from '../source.js';
import { closerLook } from './closer-look.js';
import { MIXED_FORMATS } from './page.js';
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
  // Two seconds by default, for the exporter and for the gate alike. A cancelled request costs a new connection.
  const patience = Math.max(LEAST_PATIENCE, Math.min(interval, api.requestTimeout / 15, refreshTimeout / 15));
  const queue = requestQueue(concurrency, patience);
  const cluster: Cluster = { api, concurrency, queue, spare: null, limits: new Map(), newest: new Map() };
  const caches = new Map<string, ScopeCache>();
  const sessionOf = (scope: string, signal: AbortSignal, isCloserLook = true): Session => ({
    cluster,
    scope,
    signal,
    isCloserLook,
    queued: 0,
    format: null,
    clockOffset: null,
  });

  return {
    live: true,
    read(scope, signal) {
      const session = sessionOf(scope, signal, false);
      const limit = {
        scope,
        ms: refreshTimeout,
        check: 'the API server',
        isPaused: () => session.queued > 0,
      };
      return withRefreshTimeout(limit, signal, async (signal) => {
        session.signal = signal;
        await api.connection.reload();
        const known = caches.get(scope);
        const result = await readScope(session, known, sweepInterval).catch((error: unknown) => {
          if (error !== MIXED_FORMATS) throw error;
          // Every server speaks JSON. The next refresh asks for protobuf again.
          session.format = json;
          return readScope(session, known, sweepInterval);
        });
        caches.set(scope, result);
        return result.listing;
      });
    },
    ...workloadReads(sessionOf),
    ...closerLook(sessionOf, () => caches.has(WHOLE_CLUSTER)),
  };
}
