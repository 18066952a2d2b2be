// Starts a build of the program, and reads what it reports.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { start } from '../test/e2e/harness/programs.ts';
import { exporterClient } from '../test/support/client.ts';
import { until } from '../test/support/until.ts';

/** `build` is a Node and the file that it runs. */
export const startBuild = ([node, ...main], args) =>
  start(node, [...main, ...args], { env: { PATH: process.env.PATH, HOME: '/nonexistent' } });

/** Returns as soon as it listens. */
export async function startServing(build, args) {
  const program = startBuild(build, ['--web.listen-address=127.0.0.1:0', '--log.level=debug', ...args]);
  while (!program.output.stderr.includes('\n')) await sleep(1);
  const { url } = JSON.parse(program.output.stderr.split('\n')[0]);
  const { get } = exporterClient(url);
  return {
    ...program,
    url,
    get,
    scrape: () => get('/metrics', { headers: { 'accept-encoding': 'gzip' } }),
    /** Waits for `count` more refreshes to end, and returns what was logged on the way. */
    async refreshed(count = 1) {
      const { output } = program;
      await until('a refresh', () => output.stderr.split('"msg":"Read ').length > count, 600_000);
      const log = output.stderr;
      output.stderr = '';
      assert.equal(/.*"level":"error".*/.exec(log)?.[0], undefined);
      return log;
    },
  };
}

export const textOf = ({ bytes }) => String(gunzipSync(bytes));

export function valueIn(text, series) {
  const at = text.lastIndexOf(`\nrollout_census_${series} `);
  assert(at >= 0, `${series} is missing`);
  return Number(text.slice(at, text.indexOf('\n', at + 1)).split(' ')[1]);
}
