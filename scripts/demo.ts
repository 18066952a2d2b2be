// Serves the bundled recording on loopback, and says what to open. More flags may follow `npm run demo --`.
import { Writable } from 'node:stream';
import { startDemoCluster } from '../demo/cluster.ts';
import { run } from '../src/cli/run.ts';

const stderr = new Writable({
  write(line, _, done) {
    // The pages tell of each rollout and incident, and their lines would push the addresses off the screen.
    if (!line.includes('"event":')) process.stderr.write(line);
    done();
    const url = /"url":"(.+?)"/.exec(line)?.[1];
    if (!url) return;
    console.log(`
rollout-census is serving a recorded cluster. Ctrl-C stops it.

  Status page  ${url}/
  Incidents    ${url}/incidents
  Rollouts     ${url}/rollouts
  Metrics      ${url}/metrics
  JSON         ${url}/api/v1/census

The same census in a terminal: node dist/main.js check --from-file demo/fleet.json --pods --events -o table
`);
  },
});

const stop = new AbortController();
for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => stop.abort());
const cluster = await startDemoCluster();
process.exitCode = await run({
  args: [
    'serve',
    ...cluster.args,
    '--interval=2s',
    '--web.listen-address=127.0.0.1:10180',
    ...process.argv.slice(2),
  ],
  env: process.env,
  stdin: () => process.stdin,
  stdout: process.stdout,
  stderr,
  stopSignal: () => stop.signal,
});
cluster.stop();
