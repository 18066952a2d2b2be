// Measures this build beside another commit and the generated client. docs/performance.md has the method.
import { mkdirSync } from 'node:fs';
import { cpus, loadavg } from 'node:os';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { MAIN } from '../test/e2e/harness/exporter.ts';
import { mustRun } from '../test/e2e/harness/programs.ts';
import { gatePoll } from './gate-poll.ts';
import { medians } from './gauges.ts';
import {
  cycles,
  fullCensus,
  generatedClient,
  manyReaders,
  receiving,
  serving,
  smallFleet,
} from './measures.ts';
import { buildCommit, RELEASED, startFleet } from './prepare.ts';
import { recordPages, startReplay } from './replay.ts';
import { farAway, hangingScopes, largeTemplates, manyScopes } from './strain.ts';

const option = (fallback) => ({ type: 'string', default: fallback });
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    against: option(RELEASED),
    nodes: option(process.execPath),
    changes: option('releases,lost pods,calm'),
    deployments: option('5000'),
    runs: option('3'),
    cycles: option('6'),
    refreshes: option('1000'),
    folder: option('node_modules/.cache/bench'),
  },
});
const [size, runs] = [Number(values.deployments), Number(values.runs)];
const kinds = values.changes.split(',');
const nodes = await Promise.all(
  values.nodes
    .split(',')
    .map(async (node) => ({ node, version: /v\d+/.exec(await mustRun(node, ['-v']))[0] })),
);
const folder = resolve(values.folder);

/** Takes turns, so that a busy minute on the machine falls on every measure alike. */
async function inTurns(measures, times = runs) {
  const results = Object.fromEntries(Object.keys(measures).map((name) => [name, []]));
  for (let run = 0; run < times; run++)
    for (const [name, measure] of Object.entries(measures)) results[name].push(await measure());
  return Object.fromEntries(Object.entries(results).map(([name, list]) => [name, medians(list)]));
}

async function onFleet(deployments, measure) {
  const cluster = await startFleet(folder, deployments);
  // Within a cluster the exporter asks for no compression.
  const inCluster = cluster.kubeconfig({ token: cluster.reader.token }, { 'disable-compression': true });
  return measure(cluster, inCluster).finally(cluster.stop);
}

/** For each Node: what `make` gives, under names that end in that Node's version. */
function onEachNode(make) {
  const entries = nodes.flatMap(({ node, version }) =>
    Object.entries(make([node, MAIN], [node, other], version)).map(([name, value]) => [
      `${name} ${version}`,
      value,
    ]),
  );
  return Object.fromEntries(entries);
}

const both = (measure, times?) =>
  inTurns(
    onEachNode((now, other) => ({ other: () => measure(other), now: () => measure(now) })),
    times,
  );

/** `targets` gives each figure that has a budget, with the most that it may be. It is called for each Node. */
const MEASURES = {
  census: {
    run: () =>
      onFleet(size, (cluster, inCluster) => both((build) => fullCensus(cluster, build, inCluster, size))),
    targets: (of) => ({
      'CPU of the start and the first census / other': [of('now').cpu / of('other').cpu, 0.6],
    }),
  },
  client: {
    run: () => onFleet(size, (cluster) => inTurns({ client: () => generatedClient(cluster) })),
  },
  cycle: {
    run: () =>
      onFleet(size, async (cluster, inCluster) => {
        const config = `--kubeconfig=${inCluster}`;
        const contenders = onEachNode((now, other) => ({ other: [other, config], now: [now, config] }));
        const floors = onEachNode(([node]) => ({ receiving: () => receiving(cluster, node) }));
        const costs = await cycles(cluster, contenders, size, kinds, Number(values.cycles));
        return { ...costs, ...(kinds.includes('calm') && (await inTurns(floors))) };
      }),
    targets(of) {
      const ratio = (kind, key) => of(`${kind}: now`)[key] / of(`${kind}: other`)[key];
      const each = kinds.flatMap((kind) =>
        kind === 'calm'
          ? [['Own CPU in a calm cycle / receiving', [of('calm: now').cpu / of('receiving').cpu, 2.5]]]
          : [
              [`Own CPU in a cycle of ${kind} / other`, [ratio(kind, 'cpu'), 0.33]],
              [`Control plane CPU in a cycle of ${kind} / other`, [ratio(kind, 'serverCpu'), 1]],
            ],
      );
      return Object.fromEntries(each);
    },
  },
  serving: {
    run: () =>
      onFleet(size, (cluster) =>
        serving(
          cluster,
          onEachNode((now) => ({ now })),
          size,
          Number(values.refreshes),
        ),
      ),
    targets: (of) => ({
      'Peak RSS while serving, MiB': [of('now').peakMib, 210],
      'RSS in the last quarter / the one before': [of('now').growth, 1.03],
    }),
  },
  readers: {
    run: () => onFleet(size, (_, inCluster) => both((build) => manyReaders(build, inCluster), 1)),
  },
  small: {
    run: () => onFleet(20, (_, inCluster) => both((main) => smallFleet(main, inCluster))),
  },
  tenfold: {
    run: () =>
      onFleet(size, async (cluster) => {
        const pages = await recordPages(cluster);
        const { kubeconfig, stop } = await startReplay(cluster, pages, 10);
        const measures = onEachNode((now) => ({
          now: () => fullCensus(cluster, now, kubeconfig, 10 * size, 10),
        }));
        return inTurns(measures, 1).finally(stop);
      }),
  },
  gate: {
    run: () => inTurns({ 1250: () => gatePoll(1250), 5000: () => gatePoll(5000) }),
  },
  templates: {
    run: () => both(largeTemplates, 1),
    targets: (of) => ({ 'Peak RSS with 200 kB templates, MiB': [of('now').peakMib, 300] }),
  },
  scopes: {
    run: () => both(manyScopes, 1),
  },
  hanging: {
    run: () => both(hangingScopes, 1),
    targets: (of) => ({ 'Age of healthy scopes while others hang, intervals': [of('now').intervals, 3] }),
  },
  distance: {
    run: () => both(farAway, 1),
    targets: (of) => ({
      'A steady refresh at 200 ms a request / a sweep': [
        of('now').steadySeconds / of('now').sweepSeconds,
        1.5,
      ],
    }),
  },
};

function report(title, figures) {
  console.log(`\n${title}`);
  const rounded = (_, value) => (typeof value === 'number' ? Number(value.toFixed(2)) : value);
  console.table(JSON.parse(JSON.stringify(figures, rounded)));
}

const names = positionals.length > 0 ? positionals : Object.keys(MEASURES);
if (!names.every((name) => name in MEASURES)) {
  console.error(`The measures are: ${Object.keys(MEASURES).join(', ')}.`);
  process.exit(2);
}
mkdirSync(folder, { recursive: true });
const other = await buildCommit(folder, values.against);
console.log(`${cpus().length} x ${cpus()[0].model}. "other" is ${values.against}.`);

const targets = {};
for (const name of names) {
  const figures = await MEASURES[name].run();
  report(`${name} (load average ${loadavg()[1].toFixed(1)})`, figures);
  const budgets = onEachNode(
    (_, __, version) => MEASURES[name].targets?.((key) => figures[`${key} ${version}`]) ?? {},
  );
  for (const [target, [measured, most]] of Object.entries(budgets))
    targets[target] = { measured, most, met: measured <= most };
}
report('Targets', targets);
