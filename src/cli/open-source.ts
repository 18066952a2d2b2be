import { pino, type Logger } from 'pino';
import { clusterSource } from '../kube/cluster/cluster-source.js';
import type { Api } from '../kube/cluster/session.js';
import { connect } from '../kube/credentials/connection.js';
import { withRefreshTimeout } from '../kube/deadline.js';
import { fileSource } from '../kube/file/file-source.js';
import { MIB, PAGE_ITEMS } from '../kube/limits.js';
import type { Source } from '../kube/source.js';
import type { Failure } from '../model/objects.js';
import { describeFailure, describeScope, WHOLE_CLUSTER } from '../model/scope.js';
import { InputError } from '../text/input-error.js';
import type { Io } from './io.js';
import type { CommonOptions } from './options.js';
import { createProgress, type Progress } from './progress.js';
import { VERSION } from './version.js';

export interface Observers extends Partial<Pick<Api, 'onRequest' | 'onBytes' | 'onProgress'>> {
  log: Logger;
  warn: (text: string) => void;
  /** A credential plugin may prompt. */
  interactive: boolean;
}

export function createLog({ logLevel }: CommonOptions, io: Io): Logger {
  return pino(
    {
      level: logLevel,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    // Lines that nobody reads must not pile up without end.
    {
      write(line) {
        if (io.stderr.writableLength < MIB) io.stderr.write(line);
      },
    },
  );
}

export function scopesOf({ namespaces, allNamespaces }: CommonOptions): string[] {
  return allNamespaces || !namespaces ? [WHOLE_CLUSTER] : namespaces;
}

/** With the namespace that kubectl would put an object in if it names none. */
type Opened = Source & { namespace: string };

export async function openSource(options: CommonOptions, io: Io, observers: Observers): Promise<Opened> {
  const { fromFile, refreshTimeout } = options;
  if (options.events && !options.pods)
    throw new InputError('--events reads the Events of troubled pods, so it needs --pods. Add that too.');
  if (fromFile === undefined) return openCluster(options, io, observers);
  const source = fileSource(fromFile, io.stdin, observers.warn, options.pods);
  const limit = { ms: refreshTimeout, check: 'whatever writes the file' };
  return {
    ...source,
    read: (scope, signal) =>
      withRefreshTimeout({ ...limit, scope }, signal, (signal) => source.read(scope, signal)),
    namespace: 'default',
  };
}

/** For a command that a person waits for. */
export async function openForOneRun(
  options: CommonOptions & { wait?: boolean },
  io: Io,
): Promise<{ source: Opened; progress: Progress; onLookFailure: (failure: Failure) => void }> {
  const progress = createProgress(io);
  const warn = (text: string): void => progress.say(`warning: ${text}`);
  const source = await openSource(options, io, {
    log: createLog(options, io),
    warn,
    interactive: progress.live && options.fromFile === undefined && io.stdin().isTTY === true,
    onProgress({ kind, scope }, count) {
      if (count >= PAGE_ITEMS && !options.wait)
        progress.show([`Listing ${kind}s in ${describeScope(scope)}: ${count} so far`]);
    },
  });
  // A read that fails is told with its row. A bug may have no row to be told with.
  return {
    source,
    progress,
    onLookFailure: (failure) => failure.reason === 'internal' && warn(describeFailure(failure)),
  };
}

async function openCluster(options: CommonOptions, io: Io, observers: Observers): Promise<Opened> {
  const { kubeconfig, context, requestTimeout } = options;
  const { log, interactive } = observers;
  const api: Api = {
    connection: await connect(
      { kubeconfig, context, env: io.env },
      { env: io.env, timeout: requestTimeout, interactive },
      observers.warn,
    ),
    requestTimeout,
    userAgent: `rollout-census/${VERSION}`,
    onRequest(path) {
      log.debug({ path: path.replace(/&continue=.*/, '&continue=…') }, 'Listing.');
      observers.onRequest?.(path);
    },
    onBytes: (count) => observers.onBytes?.(count),
    onProgress: (query, count) => observers.onProgress?.(query, count),
  };
  return { ...clusterSource(api, options), namespace: api.connection.namespace };
}
