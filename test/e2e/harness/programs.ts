// Finds, runs and stops real programs.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { delimiter, isAbsolute, join } from 'node:path';
import { until } from '../../support/until.ts';

export const ROOT = join(import.meta.dirname, '../../..');
export const TOOLS = process.env.E2E_TOOLS ?? join(ROOT, '.tools');

export function findProgram(name) {
  const folders = [join(TOOLS, 'bin'), ...process.env.PATH.split(delimiter)];
  const path = isAbsolute(name) ? name : folders.map((folder) => join(folder, name)).find(existsSync);
  if (!path) throw new Error(`${name} is not installed. Run scripts/install-e2e-tools.sh.`);
  return path;
}

const running = new Set();
process.on('exit', () => running.forEach((child) => child.kill('SIGKILL')));

export function start(name, args, { input, ...options } = {}) {
  const child = spawn(findProgram(name), args, options);
  running.add(child);
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'])
    child[stream].setEncoding('utf8').on('data', (text) => (output[stream] += text));
  child.stdin.on('error', () => {}).end(input);
  const finished = once(child, 'close').then(([code]) => {
    running.delete(child);
    return { code, ...output };
  });
  return {
    pid: child.pid,
    output,
    finished,
    /** Waits for `probe`, and fails with the program's last words if it exits or never gets there. */
    async ready(probe) {
      const result = await until(name, async () => !running.has(child) || (await probe())).catch(() => null);
      if (result && running.has(child)) return result;
      child.kill('SIGKILL');
      throw new Error(`${name} did not start:\n${output.stderr.slice(-3000)}`);
    },
    stop(signal = 'SIGKILL') {
      child.kill(signal);
      return finished;
    },
  };
}

/** Runs to the end: `{ code, stdout, stderr }`. */
export function run(name, args, options?) {
  return start(name, args, options).finished;
}

/** Runs to the end and returns standard output, or throws unless it exits 0. */
export async function mustRun(name, args, options?) {
  const { code, stdout, stderr } = await run(name, args, options);
  if (code !== 0) throw new Error(`${name} ${args.join(' ')} exited ${code}:\n${stdout}${stderr}`);
  return stdout;
}

/** Below the range that the kernel gives to outgoing connections, so that a restarted server gets its port back. Each worker has its own part. */
let nextPort =
  20_000 + (Number(process.env.VITEST_POOL_ID ?? 0) % 4) * 3000 + Math.floor(Math.random() * 2000);

export async function freePort() {
  const port = nextPort++;
  const server = createServer().listen(port, '127.0.0.1');
  try {
    await once(server, 'listening');
  } catch {
    return freePort();
  }
  await new Promise((resolve) => server.close(resolve));
  return port;
}
