import { setMaxListeners } from 'node:events';
import type { Logger } from 'pino';
import { isRecent } from '../history/revision.js';
import { prefixOf } from '../http/address.js';
import { listen } from '../http/server.js';
import { watchWebConfig } from '../http/web-config-watch.js';
import { OPEN } from '../http/web-config.js';
import { createExposition } from '../metrics/exposition.js';
import { createOwnMetrics } from '../metrics/own-metrics.js';
import { refreshForever } from '../refresh/loop.js';
import { createMonitor, type Refresh } from '../refresh/monitor.js';
import { printable } from '../text/printable.js';
import { describeFailure, describeMalformed, describeScope } from '../model/scope.js';
import { EXIT, type Io } from './io.js';
import { createLog, openSource, scopesOf } from './open-source.js';
import type { ServeOptions } from './options.js';
import { logEvent, lookFailureLog } from './rollout-log.js';
import { VERSION } from './version.js';

export async function serve(options: ServeOptions, io: Io): Promise<number> {
  const stop = io.stopSignal();
  // Every scope's loop listens to it.
  setMaxListeners(0, stop);
  const log = createLog(options, io);
  const webConfig = options.webConfig === undefined ? () => OPEN : watchWebConfig(options.webConfig, log);
  const own = createOwnMetrics(VERSION);
  const source = await openSource(options, io, {
    ...own,
    log,
    warn: (text) => log.warn(text),
    interactive: false,
  });
  const scopes = scopesOf(options);
  const logLookFailure = lookFailureLog(log);
  const monitor = createMonitor({
    ...options,
    source,
    scopes,
    showsChanges: isRecent,
    onEvent(event) {
      own.onEvent(event);
      logEvent(event, log);
    },
    onLookFailure(failure) {
      own.onLookFailure(failure);
      logLookFailure(failure);
    },
  });

  const site = {
    snapshot: monitor.snapshot,
    metrics: createExposition(own.registry, options),
    oldAfter: 3 * options.interval + 10_000,
    fromFile: !source.live,
    labelKeys: options.labelKeys ?? [],
    prefix: prefixOf(options.externalUrl),
  };
  const server = await listen(site, options.address, webConfig, log);
  log.info({ url: server.url, version: VERSION, scopes }, 'Listening.');
  try {
    await refreshForever(monitor, options.interval, stop, (refresh) => {
      own.onRefresh(refresh);
      logChanges(refresh, log);
    });
  } finally {
    await server.close();
  }
  log.info('Stopped.');
  return EXIT.quiet;
}

/** A fault that lasts is logged once. */
function logChanges({ before, after, seconds, rows }: Refresh, log: Logger): void {
  const { scope, failure } = after;
  if (failure) {
    log[failure.reason === before.failure?.reason ? 'debug' : 'error'](
      { scope, reason: failure.reason },
      describeFailure(failure),
    );
    return;
  }
  const fields = { scope, deployments: rows.length, seconds: Number(seconds.toFixed(3)) };
  log[before.up ? 'debug' : 'info'](
    fields,
    `${before.failure ? 'Recovered: read' : 'Read'} ${describeScope(scope)}.`,
  );
  if (!before.up && rows.length === 0)
    log.warn({ scope }, `No Deployments found in ${describeScope(scope)}. Check --namespace and --selector.`);

  const known = new Set(before.malformed.map(describeMalformed));
  const fresh = after.malformed.map(describeMalformed).filter((text) => !known.has(text));
  if (fresh.length > 0)
    log.warn({ scope, malformed: after.malformed.length }, printable(fresh.slice(0, 5).join(' ')));
}
