// A kubeconfig's user, with its token or certificate as it is now, in the client library's terms.
import { readFile } from 'node:fs/promises';
import type { OutgoingHttpHeaders } from 'node:http';
import type { User } from '@kubernetes/client-node';
import type { ExecCredential } from './exec-plugin.js';
import type { ExecEntry, UserEntry } from './kubeconfig-file.js';

export async function userOf(
  entry: UserEntry,
  run: (exec: ExecEntry) => Promise<ExecCredential>,
): Promise<User> {
  const { tokenFile, exec, 'auth-provider': provider } = entry;
  const fromFile =
    tokenFile &&
    (await readFile(tokenFile, 'utf8').catch(
      (error: unknown) => entry.token ?? Promise.reject(error as Error),
    ));
  // Renewing an OIDC token would use up a refresh token that only kubectl can save again.
  const oidc = provider?.name === 'oidc';
  const token = (fromFile ?? entry.token ?? provider?.config?.['id-token'])?.trim();
  const hasOwn = [token, entry.username, entry['client-key'], entry['client-key-data']].some(Boolean);
  const issued = exec && !hasOwn ? await run(exec) : {};
  const base64 = (pem: string | null | undefined): string | undefined =>
    pem ? Buffer.from(pem).toString('base64') : undefined;
  return {
    name: 'user',
    token: token ?? issued.token ?? undefined,
    certFile: entry['client-certificate'],
    certData: entry['client-certificate-data'] ?? base64(issued.clientCertificateData),
    keyFile: entry['client-key'],
    keyData: entry['client-key-data'] ?? base64(issued.clientKeyData),
    username: entry.username,
    password: entry.password,
    authProvider: oidc ? undefined : provider,
  };
}

export function impersonation(user: UserEntry): OutgoingHttpHeaders {
  if (!user.as) return {};
  const headers: OutgoingHttpHeaders = { 'Impersonate-User': user.as };
  if (user['as-uid']) headers['Impersonate-Uid'] = user['as-uid'];
  if (user['as-groups']?.length) headers['Impersonate-Group'] = user['as-groups'];
  for (const [key, values] of Object.entries(user['as-user-extra'] ?? {})) {
    headers[`Impersonate-Extra-${encodeURIComponent(key)}`] = values;
  }
  return headers;
}
