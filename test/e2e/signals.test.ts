// A stop signal ends the built program even when its output is blocked.
import { spawn } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { apiServer } from '../support/api-server.ts';
import { quietFleet } from '../support/objects.ts';
import { until } from '../support/until.ts';
import { MAIN } from './harness/exporter.ts';

const SERVE = ['serve', '--web.listen-address=127.0.0.1:0'];

test('SIGTERM ends serve with 0 while nobody reads standard error', async () => {
  const api = await apiServer(quietFleet(1));
  const scopes = Array.from({ length: 50 }, (_, index) => `team-${index}`);
  const args = [MAIN, ...SERVE, ...api.args, `--namespace=${scopes}`, '--log.level=debug', '--interval=1ms'];
  const child = spawn(process.execPath, args, { env: {}, stdio: ['ignore', 'ignore', 'pipe'] });
  onTestFinished(() => child.kill('SIGKILL'));
  // Each request logs over 100 bytes, so this is more than the socket and its reader's buffer hold.
  await until('standard error to fill', () => api.calls.length > 4000);

  child.kill('SIGTERM');
  await expect.poll(() => child.exitCode).toBe(0);
});
