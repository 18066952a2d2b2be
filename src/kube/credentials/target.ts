// Finds the cluster and user that kubectl would use.
import { existsSync, readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { delimiter, join } from 'node:path';
import { InputError } from '../../text/input-error.js';
import {
  readKubeconfig,
  type ClusterEntry,
  type Kubeconfig,
  type LastRead,
  type UserEntry,
} from './kubeconfig-file.js';

export type Env = Readonly<Record<string, string | undefined>>;

export interface Search {
  kubeconfig?: string | undefined;
  context?: string | undefined;
  env: Env;
  serviceAccountDir?: string;
}

export interface Target {
  /** Undefined for the pod's service account. */
  context: string | undefined;
  /** Where kubectl puts an object that names no namespace. */
  namespace: string;
  server: URL;
  cluster: ClusterEntry;
  user: UserEntry;
}

export async function findTarget(search: Search, lastRead?: LastRead): Promise<Target> {
  const paths = pathsToRead(search);
  const read = await Promise.all(paths.map((path) => readKubeconfig(path, lastRead)));
  const files = read.filter((file) => file !== null);
  if (search.kubeconfig && files.length === 0) {
    throw new InputError(
      `The kubeconfig ${search.kubeconfig} does not exist. Check the path given to --kubeconfig.`,
    );
  }
  // Across files, the first to set the current context or to define a name wins.
  const context = search.context ?? files.map((file) => file['current-context']).find(Boolean);
  if (context !== undefined) return fromContext(files, context);

  const names = contextNames(files);
  const inPod = names.length === 0 ? fromServiceAccount(search) : null;
  if (inPod) return inPod;
  throw new InputError(
    names.length > 0
      ? `The kubeconfig has no current context. Pass --context with one of: ${names.join(', ')}.`
      : `No cluster is configured: there is no kubeconfig with a context at ${paths.join(' or ') || '~/.kube/config'}, and no service account. ` +
          'Pass --kubeconfig, set KUBECONFIG, or read a dump with --from-file.',
  );
}

function pathsToRead({ kubeconfig, env }: Search): string[] {
  if (kubeconfig) return [kubeconfig];
  if (env.KUBECONFIG) return env.KUBECONFIG.split(delimiter).filter(Boolean);
  // Not os.homedir(), which throws for a container's user who has no passwd entry.
  const home = env.HOME ?? env.USERPROFILE;
  return home ? [join(home, '.kube', 'config')] : [];
}

function contextNames(files: Kubeconfig[]): string[] {
  return [...new Set(files.flatMap((file) => file.contexts ?? []).map(({ name }) => name))];
}

function fromContext(files: Kubeconfig[], name: string): Target {
  const context = files.flatMap((file) => file.contexts ?? []).find((entry) => entry.name === name)?.context;
  if (!context) {
    const names = contextNames(files);
    const remedy =
      names.length > 0
        ? `Pass --context with one of: ${names.join(', ')}.`
        : 'Check --kubeconfig and KUBECONFIG.';
    throw new InputError(`The kubeconfig has no context "${name}". ${remedy}`);
  }
  const cluster = files
    .flatMap((file) => file.clusters ?? [])
    .find((entry) => entry.name === context.cluster)?.cluster;
  const user =
    files.flatMap((file) => file.users ?? []).find((entry) => entry.name === context.user)?.user ?? {};
  const server = cluster && serverUrl(cluster);
  if (!server) {
    throw new InputError(
      `Context "${name}" names cluster "${context.cluster ?? ''}", which has no valid server URL in the kubeconfig. ` +
        'Check it with: kubectl config view',
    );
  }
  return { context: name, namespace: context.namespace ?? 'default', server, cluster, user };
}

function serverUrl({ server = '' }: ClusterEntry): URL | null {
  const url = URL.parse(server.includes('://') ? server : `http://${server}`);
  return url && /^https?:$/.test(url.protocol) ? url : null;
}

function fromServiceAccount({
  env,
  serviceAccountDir = '/var/run/secrets/kubernetes.io/serviceaccount',
}: Search): Target | null {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = env;
  const tokenFile = join(serviceAccountDir, 'token');
  const server = host && URL.parse(`https://${isIPv6(host) ? `[${host}]` : host}:${port}`);
  if (!server || !existsSync(tokenFile)) return null;
  // Inside a cluster the link is fast, and compressing would only cost the API server CPU.
  const cluster = { 'certificate-authority': join(serviceAccountDir, 'ca.crt'), 'disable-compression': true };
  const namespaceFile = join(serviceAccountDir, 'namespace');
  const namespace = existsSync(namespaceFile) ? readFileSync(namespaceFile, 'utf8').trim() : 'default';
  return { context: undefined, namespace, server, cluster, user: { tokenFile } };
}
