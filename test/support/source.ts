import { clusterSource } from '../../src/kube/cluster/cluster-source.ts';
import { connect } from '../../src/kube/credentials/connection.ts';

const ignore = () => {};

async function apiOf({ kubeconfig }) {
  const connection = await connect({ kubeconfig, env: {} }, { env: {}, timeout: 1000, interactive: false });
  const observers = { onRequest: ignore, onBytes: ignore, onProgress: ignore };
  return { connection, requestTimeout: 60_000, userAgent: 'test', ...observers };
}

/** For the functions below a source. */
export async function sessionOf(server) {
  const queue = ({ signal }, send) => send(signal);
  const { signal } = new AbortController();
  const cluster = { api: await apiOf(server), queue, limits: new Map(), newest: new Map() };
  return { cluster, scope: '*', signal, queued: 0, format: null };
}

/** Reads the whole of a loopback API server, one refresh for each `read()`. */
export async function sourceOf(server, settings = {}) {
  const source = clusterSource(await apiOf(server), {
    concurrency: 1,
    sweepInterval: 600_000,
    refreshTimeout: 60_000,
    ...settings,
  });
  return { ...source, read: (signal = new AbortController().signal) => source.read('*', signal) };
}
