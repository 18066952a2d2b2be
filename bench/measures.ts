// Each measure drives a built program from outside, against the real API server.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { mustRun } from '../test/e2e/harness/programs.ts';
import { parseMetrics } from '../test/support/client.ts';
import { startCache } from './cache.ts';
import { changeOnePercent, takeDown } from './fleet.ts';
import { cpuSeconds, means, median, memoryMib, quantile } from './gauges.ts';
import { startBuild, startServing, textOf, valueIn } from './program.ts';

const serverCpu = ({ processes }) => cpuSeconds(...Object.values(processes));

export async function generatedClient(cluster) {
  const before = serverCpu(cluster);
  const result = JSON.parse(
    await mustRun(process.execPath, ['bench/baseline.js', cluster.reader.kubeconfig]),
  );
  return { ...result, serverCpu: serverCpu(cluster) - before };
}

/** The CPU that it takes to receive the Deployments once, and discard them. */
export async function receiving({ url, caFile, reader }, node) {
  return { cpu: Number(await mustRun(node, ['bench/receive.js', url, caFile, reader.token])) };
}

/** From its start to the end of its first scrape, so rendering and compressing are included. */
export async function fullCensus(cluster, main, kubeconfig, size, refreshes = 0) {
  const serverBefore = serverCpu(cluster);
  const exporter = await startServing(main, [
    '--kubeconfig',
    kubeconfig,
    `--interval=${refreshes ? '5s' : '1h'}`,
  ]);
  const listeningAt = Date.now();
  await exporter.refreshed();
  const first = await exporter.scrape();
  const spent = {
    cpu: cpuSeconds(exporter),
    seconds: (Date.now() - listeningAt) / 1000,
    serverCpu: serverCpu(cluster) - serverBefore,
    peakMib: memoryMib(exporter).peak,
  };
  const text = textOf(first);
  assert.deepEqual(
    [valueIn(text, 'deployments'), valueIn(text, 'tagged_deployments{tag="stalled"}')],
    [size, size / 100],
  );

  const before = cpuSeconds(exporter);
  for (let count = 0; count < refreshes; count++) await exporter.refreshed().then(exporter.scrape);
  const later = refreshes && {
    calmCycleCpu: (cpuSeconds(exporter) - before) / refreshes,
    peakMib: memoryMib(exporter).peak,
  };
  await exporter.stop();
  const megabytes = valueIn(text, 'api_response_bytes_total') / 1e6;
  return { ...spent, ...later, megabytes, series: parseMetrics(text).length };
}

/** Long enough that the next refresh has not begun when the exporter is frozen. */
const CYCLE_INTERVAL = 5000;
/** Left for the closer look, which follows the refresh. */
const SETTLING = 1200;
/** Rounds that are not counted, in which V8 compiles the code of a steady refresh. */
const WARM_UP = 4;

/**
 * The mean cost of one refresh and one scrape. The control plane's is the median, since it collects garbage at any time.
 * All contenders meet the same changes, and take turns: the others are
 * frozen, and nothing is written meanwhile, so that the control plane works for one alone.
 */
export async function cycles(cluster, contenders, size, kinds, rounds) {
  const exporters = {};
  for (const [name, [main, ...args]] of Object.entries(contenders)) {
    const flags = [...args, `--interval=${CYCLE_INTERVAL}ms`, '--sweep-interval=24h'];
    exporters[name] = await startServing(main, flags);
    await turnOf(exporters[name]);
  }
  async function turnOf(exporter) {
    const before = [cpuSeconds(exporter), serverCpu(cluster)];
    process.kill(exporter.pid, 'SIGCONT');
    await exporter.refreshed();
    await sleep(SETTLING);
    const scraped = await exporter.scrape();
    process.kill(exporter.pid, 'SIGSTOP');
    const cost = { cpu: cpuSeconds(exporter) - before[0], serverCpu: serverCpu(cluster) - before[1] };
    const text = textOf(scraped);
    const last = exporter.totals ?? [0, 0];
    exporter.totals = ['api_requests_total', 'api_response_bytes_total'].map((name) => valueIn(text, name));
    const [requests, bytes] = exporter.totals.map((total, index) => total - last[index]);
    return { cost: { ...cost, requests, megabytes: bytes / 1e6, rssMib: memoryMib(exporter).now }, text };
  }

  const results = {};
  for (const kind of kinds) {
    const costs = Object.fromEntries(Object.keys(exporters).map((name) => [name, []]));
    if (kind === 'outage') await takeDown(cluster, size);
    const change = kind === 'outage' ? 'calm' : kind;
    for (let round = 0; round < WARM_UP + rounds; round++) {
      await Promise.all([changeOnePercent(cluster, size, round, change), sleep(CYCLE_INTERVAL - SETTLING)]);
      const seen = new Set();
      // The first to go may pay for collecting the garbage of the writes, so the order rotates.
      const names = Object.keys(exporters);
      for (const name of names.map((_, index) => names[(index + round) % names.length])) {
        const { cost, text } = await turnOf(exporters[name]);
        if (round >= WARM_UP) costs[name].push(cost);
        const lines = text.match(/^rollout_census_deployment_(revision|available_replicas)\{.*/gm);
        seen.add(lines.sort().join());
      }
      assert.equal(seen.size, 1, 'The contenders disagree about the fleet.');
    }
    for (const [name, list] of Object.entries(costs))
      results[`${kind}: ${name}`] = { ...means(list), serverCpu: median(list.map((one) => one.serverCpu)) };
  }
  for (const exporter of Object.values(exporters)) await exporter.stop();
  return results;
}

/**
 * Refresh after refresh, each followed by a scrape, while /healthz is probed. Every four seconds 1% of the fleet changes:
 * pods are lost and regained in four rounds of five, and the fifth has releases. All contenders run at once.
 */
export async function serving(cluster, builds, size, refreshes) {
  const cache = await startCache(cluster);
  const flags = ['--kubeconfig', cache.kubeconfig, '--interval=100ms', '--sweep-interval=2m'];
  const exporters = await Promise.all(Object.values(builds).map((build) => startServing(build, flags)));
  let going = true;
  const churn = (async () => {
    for (let round = 0; going; round++) {
      const kind = round % 10 < 2 ? 'releases' : 'lost pods';
      await Promise.all([changeOnePercent(cluster, size, round, kind).then(cache.forget), sleep(4000)]);
    }
  })();

  async function measure(exporter) {
    const [rss, latencies] = [[], []];
    let sweeps = 0;
    const probes = (async () => {
      while (rss.length < refreshes) {
        const sent = performance.now();
        await exporter.get('/healthz');
        latencies.push(performance.now() - sent);
        await sleep(200);
      }
    })();
    while (rss.length < refreshes) {
      if ((await exporter.refreshed()).includes('/v1/replicasets?limit=500"')) sweeps++;
      await exporter.scrape();
      rss.push(memoryMib(exporter).now);
    }
    await probes;
    const { peak } = memoryMib(exporter);
    await exporter.stop();
    const quarters = [0, 1, 2, 3].map((at) =>
      median(rss.slice((at * refreshes) / 4, ((at + 1) * refreshes) / 4)),
    );
    return {
      peakMib: peak,
      mibByQuarter: quarters.map(Math.round).join(),
      growth: quarters[3] / quarters[2],
      sweeps,
      healthzMs: quantile(latencies, 0.99),
    };
  }
  const results = await Promise.all(exporters.map(measure));
  going = false;
  await churn.finally(cache.stop);
  return Object.fromEntries(Object.keys(builds).map((name, index) => [name, results[index]]));
}

/** The slowest answer of /healthz while 24 clients read the JSON at once, and the CPU that they cost. */
export async function manyReaders(build, kubeconfig) {
  const exporter = await startServing(build, ['--kubeconfig', kubeconfig, '--interval=1h']);
  await exporter.refreshed();
  await sleep(SETTLING);
  const before = cpuSeconds(exporter);
  let [reading, slowest] = [true, 0];
  // In a process of their own, so that they do not hold up the probe.
  const urls = Array(24)
    .fill(['-o/dev/null', `${exporter.url}/api/v1/census`])
    .flat();
  const readers = mustRun('curl', ['-sfZ', '--parallel-immediate', ...urls]).finally(() => (reading = false));
  while (reading) {
    const sent = performance.now();
    await exporter.get('/healthz');
    slowest = Math.max(slowest, performance.now() - sent);
    await sleep(10);
  }
  await readers;
  const cpu = cpuSeconds(exporter) - before;
  await exporter.stop();
  return { healthzMs: slowest, cpu };
}

/** `check` from start to exit, and the memory of `serve` after 50 refreshes and scrapes. */
export async function smallFleet(main, kubeconfig) {
  const times = [];
  for (let run = 0; run < 5; run++) {
    const started = performance.now();
    const { code } = await startBuild(main, ['check', '--kubeconfig', kubeconfig]).finished;
    times.push((performance.now() - started) / 1000);
    assert.equal(code, 1);
  }
  const exporter = await startServing(main, ['--kubeconfig', kubeconfig, '--interval=100ms']);
  for (let round = 0; round < 50; round++) await exporter.refreshed().then(exporter.scrape);
  const rssMib = memoryMib(exporter).now;
  await exporter.stop();
  return { checkSeconds: median(times), rssMib };
}
