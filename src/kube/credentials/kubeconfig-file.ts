// One kubeconfig file. The client library's own loader ignores tokenFile and quotes tokens in its errors.
import { readFile, stat } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { z } from 'zod';
import { codeOf, InputError, messageOf } from '../../text/input-error.js';
import { decodeText, parseYaml } from '../../text/yaml.js';

const text = z
  .string()
  .nullish()
  .transform((value) => (value === '' ? undefined : (value ?? undefined)))
  .optional();
// kubectl reads YAML 1.1, in which yes and off are booleans.
const flag = z.union([z.boolean(), z.stringbool()]).nullish();

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- the types below are inferred from it
function schemaIn(folder: string) {
  const path = text.transform((value) => value && resolve(folder, value)).optional();
  const cluster = z.object({
    server: text,
    'certificate-authority': path,
    'certificate-authority-data': text,
    'insecure-skip-tls-verify': flag,
    'tls-server-name': text,
    'proxy-url': text,
    'disable-compression': flag,
    extensions: z.array(z.object({ name: text, extension: z.unknown() })).nullish(),
  });
  const exec = z.object({
    apiVersion: text,
    // A bare name is looked up on the PATH.
    command: z
      .string()
      .transform((command) => (basename(command) === command ? command : resolve(folder, command))),
    args: z.array(z.string()).nullish(),
    env: z.array(z.object({ name: z.string(), value: z.string().nullish() })).nullish(),
    installHint: text,
    provideClusterInfo: flag,
    interactiveMode: text,
  });
  const user = z.object({
    token: text,
    tokenFile: path,
    'client-certificate': path,
    'client-certificate-data': text,
    'client-key': path,
    'client-key-data': text,
    username: text,
    password: text,
    exec: exec.nullish(),
    'auth-provider': z
      .object({ name: z.string(), config: z.looseObject({ 'id-token': text }).nullish() })
      .nullish(),
    as: text,
    'as-uid': text,
    'as-groups': z.array(z.string()).nullish(),
    'as-user-extra': z.record(z.string(), z.array(z.string())).nullish(),
  });
  const name = z.string();
  return z.object({
    'current-context': text,
    clusters: z.array(z.object({ name, cluster: cluster.nullish() })).nullish(),
    users: z.array(z.object({ name, user: user.nullish() })).nullish(),
    contexts: z
      .array(z.object({ name, context: z.object({ cluster: text, user: text, namespace: text }).nullish() }))
      .nullish(),
  });
}

export type Kubeconfig = z.infer<ReturnType<typeof schemaIn>>;
export type ClusterEntry = NonNullable<NonNullable<Kubeconfig['clusters']>[number]['cluster']>;
export type UserEntry = NonNullable<NonNullable<Kubeconfig['users']>[number]['user']>;
export type ExecEntry = NonNullable<UserEntry['exec']>;

/** What each path held when it was last read. */
export type LastRead = Map<string, { bytes: Buffer; config: Kubeconfig }>;

/** Null if there is no such file. Relative paths in the file are resolved against its folder. */
export async function readKubeconfig(path: string, lastRead?: LastRead): Promise<Kubeconfig | null> {
  try {
    const last = lastRead?.get(path);
    // A pipe gives its text only once.
    if (last && !(await stat(path)).isFile()) return last.config;
    const bytes = await readFile(path);
    if (last?.bytes.equals(bytes)) return last.config;

    const [document = {}] = parseYaml(decodeText(bytes), { lastKeyWins: true });
    const { data, error } = schemaIn(dirname(path)).safeParse(document);
    if (data) {
      lastRead?.set(path, { bytes, config: data });
      return data;
    }
    throw new InputError(`has a bad value at ${['$', ...(error.issues[0]?.path ?? [])].join('.')}`);
  } catch (error) {
    const code = codeOf(error);
    if (code === 'ENOENT' || code === 'ENOTDIR') return null;
    const cause = code ? `cannot be read (${code})` : messageOf(error);
    throw new InputError(`The kubeconfig ${path} ${cause}. Check it with: kubectl config view`);
  }
}
