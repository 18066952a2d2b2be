// Shapes of fleet that the reference one lacks, served as JSON from loopback.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseMetrics } from '../test/support/client.ts';
import { quietFleet } from '../test/support/objects.ts';
import { selectedBy } from '../test/support/selectors.ts';
import { kubeconfigFor, scratchFolder } from '../test/support/scratch.ts';
import { median, memoryMib } from './gauges.ts';
import { startServing, textOf } from './program.ts';

const namespacesOf = (items) => [...new Set(items.map(({ metadata }) => metadata.namespace))];
const scopesFor = (items) => `--namespace=${namespacesOf(items).join()}`;

/** Runs `measure` on an exporter that reads `items`. `delayOf(namespace)` holds each answer back, or for good. */
async function against(main, { items, args, delayOf = () => 0 }, measure) {
  const lists = new Map();
  for (const item of items) {
    for (const key of [item.metadata.namespace, ''].map((scope) => `${scope}/${item.kind.toLowerCase()}s`))
      (lists.get(key) ?? lists.set(key, []).get(key)).push(item);
  }
  const server = createServer(({ url }, response) => {
    const { pathname, searchParams } = new URL(url, 'http://unused');
    const [, namespace = '', resource] = /(?:namespaces\/([^/]+)\/)?(\w+)$/.exec(pathname);
    const every = lists.get(`${namespace}/${resource}`);
    const all = every.filter(selectedBy(searchParams));
    const from = Number(searchParams.get('continue'));
    const to = from + Number(searchParams.get('limit') ?? Infinity);
    const metadata = to < all.length ? { continue: String(to) } : {};
    const send = () =>
      response
        .setHeader('content-type', 'application/json')
        .end(JSON.stringify({ kind: `${every[0].kind}List`, metadata, items: all.slice(from, to) }));
    const delay = delayOf(namespace);
    if (delay < Infinity) setTimeout(send, delay);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const folder = scratchFolder();
  const config = folder.write(
    'config',
    kubeconfigFor({ server: `http://127.0.0.1:${server.address().port}` }, {}),
  );
  const exporter = await startServing(main, [`--kubeconfig=${config}`, ...args]);
  try {
    return await measure(exporter);
  } finally {
    await exporter.stop();
    server.close().closeAllConnections();
    folder.remove();
  }
}

/** Four scopes, each of 50 Deployments and 500 sets with 200 kB templates, read twice. */
export function largeTemplates(main) {
  const items = quietFleet(200, { history: 9, namespaces: 4 });
  const env = [{ name: 'CONFIG', value: 'x'.repeat(200_000) }];
  for (const { spec } of items) spec.template.spec.containers[0].env = env;
  return against(main, { items, args: [scopesFor(items), '--interval=1s'] }, async (exporter) => {
    await exporter.refreshed(8);
    const { peak, now } = memoryMib(exporter);
    return { peakMib: peak, afterMib: now };
  });
}

/** How long a scrape takes just after one of 200 scopes was refreshed. */
export function manyScopes(main) {
  const items = quietFleet(5000, { namespaces: 200 });
  // The others give their two lists once, and are then kept waiting.
  const asked = {};
  const delayOf = (scope) =>
    scope === 'team-0' || (asked[scope] = (asked[scope] ?? 0) + 1) <= 2 ? 0 : Infinity;
  const args = [scopesFor(items), '--interval=500ms', '--concurrency=200', '--request-timeout=1h'];
  return against(main, { items, args, delayOf }, async (exporter) => {
    await exporter.refreshed(200);
    const times = [];
    while (times.length < 20) {
      await exporter.refreshed();
      const sent = performance.now();
      await exporter.scrape();
      times.push(performance.now() - sent);
    }
    return { scrapeMs: median(times) };
  });
}

/** While 24 of 60 scopes hang, the greatest age of another's data, in intervals of two seconds. */
export function hangingScopes(main) {
  const items = quietFleet(60, { namespaces: 60 });
  const hanging = new Set(namespacesOf(items).slice(0, 24));
  const delayOf = (namespace) => (hanging.has(namespace) ? Infinity : 10);
  const args = [scopesFor(items), '--interval=2s', '--request-timeout=2s', '--refresh-timeout=16s'];
  return against(main, { items, args, delayOf }, async (exporter) => {
    const started = Date.now();
    let oldest = 0;
    while (Date.now() - started < 20_000) {
      for (const { name, labels, value } of parseMetrics(textOf(await exporter.scrape()))) {
        if (name === 'rollout_census_last_success_timestamp_seconds' && !hanging.has(labels.scope))
          oldest = Math.max(oldest, Date.now() - Math.max(started, 1000 * value));
      }
      await sleep(100);
    }
    return { intervals: oldest / 2000 };
  });
}

/** At 200 ms a request, a sweep and then a refresh that finds changes in 160 of 300 namespaces. */
export function farAway(main) {
  const items = quietFleet(600, { history: 9, namespaces: 300 });
  return against(main, { items, args: ['--interval=1s'], delayOf: () => 200 }, async (exporter) => {
    const timed = async () => Number(/"seconds":([\d.]+)/.exec(await exporter.refreshed())[1]);
    const sweepSeconds = await timed();
    for (const { metadata } of items.filter(({ kind }) => kind === 'Deployment').slice(0, 160))
      metadata.resourceVersion = '2';
    return { sweepSeconds, steadySeconds: await timed() };
  });
}
