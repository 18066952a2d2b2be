// Runs a kubeconfig's credential plugin. The client library's runner cannot be timed out or stopped, omits
// KUBERNETES_EXEC_INFO, and starts the plugin again for every request unless its token has an expiry.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { codeOf } from '../../text/input-error.js';
import { clip } from '../../text/printable.js';
import { span } from '../../text/time.js';
import { MIB } from '../limits.js';
import { ReadError } from '../source.js';
import type { ClusterEntry, ExecEntry } from './kubeconfig-file.js';
import type { Env, Target } from './target.js';

const output = z.object({
  status: z
    .object({
      token: z.string().nullish(),
      clientCertificateData: z.string().nullish(),
      clientKeyData: z.string().nullish(),
      expirationTimestamp: z.string().nullish(),
    })
    .refine(({ token, clientCertificateData }) => Boolean(token) || Boolean(clientCertificateData)),
});
export type ExecCredential = z.infer<typeof output>['status'];

export interface PluginSettings {
  env: Env;
  timeout: number;
  /** A person is at the terminal, so the plugin may prompt as it does under kubectl. */
  interactive: boolean;
}

export async function runPlugin(
  exec: ExecEntry,
  target: Target,
  settings: PluginSettings,
  signal: AbortSignal,
): Promise<ExecCredential> {
  const fail = (
    what: string,
    remedy = 'Run "kubectl get deployments" with the same kubeconfig to see why; you may need to log in again.',
  ): ReadError => new ReadError('credentials', `The credential plugin ${exec.command} ${what}.`, remedy);
  const interactive = settings.interactive && exec.interactiveMode !== 'Never';
  const terminal = interactive ? 'inherit' : null;
  const child = spawn(exec.command, exec.args ?? [], {
    env: {
      ...settings.env,
      ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value ?? ''])),
      KUBERNETES_EXEC_INFO: execInfo(exec, target, interactive),
    },
    stdio: [terminal ?? 'ignore', 'pipe', terminal ?? 'pipe'],
    killSignal: 'SIGKILL',
    signal,
  });
  const timer = setTimeout(() => child.kill('SIGKILL'), settings.timeout);
  let printed = '';
  let complaint = '';
  child.stdout?.on('data', (chunk: Buffer) => (printed = (printed + chunk.toString()).slice(0, MIB)));
  child.stderr?.on('data', (chunk: Buffer) => (complaint = (complaint + chunk.toString()).slice(-4096)));

  try {
    const code = await new Promise<number | null>((resolve, reject) => {
      // A process that the plugin left behind can keep its pipes from ever closing.
      child
        .on('error', reject)
        .once('close', resolve)
        .once('exit', (code) => setTimeout(resolve, 200, code).unref());
    });
    if (child.killed) {
      throw fail(
        `did not finish within ${span(settings.timeout)}`,
        'It may be waiting for a login: run kubectl once, or raise --request-timeout.',
      );
    }
    if (code !== 0) throw fail(`failed with exit code ${String(code)}${plainWords(complaint)}`);
    return output.parse(JSON.parse(printed)).status;
  } catch (error) {
    if (error instanceof ReadError || signal.aborted) throw error;
    const code = codeOf(error);
    if (!code) throw fail('did not print an ExecCredential');
    throw fail(
      `could not be started (${code})`,
      exec.installHint ?? 'Install it, or correct its command in the kubeconfig.',
    );
  } finally {
    clearTimeout(timer);
    child.stdout?.destroy();
    child.stderr?.destroy();
  }
}

function execInfo(exec: ExecEntry, { cluster }: Target, interactive: boolean): string {
  const spec = { interactive, cluster: exec.provideClusterInfo ? clusterInfo(cluster) : undefined };
  return JSON.stringify({ apiVersion: exec.apiVersion, kind: 'ExecCredential', spec });
}

function clusterInfo({ 'certificate-authority': caFile, extensions, ...cluster }: ClusterEntry): object {
  return {
    ...cluster,
    ...(caFile && { 'certificate-authority-data': readFileSync(caFile, 'base64') }),
    config: extensions?.find(({ name }) => name === 'client.authentication.k8s.io/exec')?.extension,
  };
}

/** A plugin's last complaint, with everything but ordinary words blanked: the rest could be a credential. */
function plainWords(complaint: string): string {
  const words = (complaint.trim().split('\n').at(-1) ?? '').split(/\s+/).filter(Boolean);
  const shown = words.map((word) =>
    /^["'`(]?([A-Z]?[a-z']{1,14}|[A-Z]{1,5}|\d{1,3})["'`)]?[.,:;!]?$/.test(word) ? word : '…',
  );
  return words.length > 0 ? `: "${clip(shown.join(' '), 200)}"` : '';
}
