// Chooses a proxy from the environment by Go's rules, which are kubectl's. Node's libraries lack
// the CIDR ranges that NO_PROXY holds in most clusters.
import { BlockList, isIP } from 'node:net';
import type { Env } from './target.js';

export function isLoopback(server: URL): boolean {
  return /^(localhost|127\.\d+\.\d+\.\d+|\[::1\])$/.test(server.hostname);
}

export function proxyFromEnv(server: URL, env: Env): string | undefined {
  const read = (name: string): string | undefined => [env[name], env[name.toLowerCase()]].find(Boolean);
  const proxy = read(server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY');
  const exemptions = (read('NO_PROXY') ?? '').toLowerCase().split(',');
  if (!proxy || isLoopback(server) || exemptions.some((entry) => exempts(entry.trim(), server)))
    return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

function exempts(entry: string, server: URL): boolean {
  const host = server.hostname.replace(/^\[|\]$/g, '');
  if (entry === '*' || entry === host) return true;

  const [, network = '', bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (isIP(network)) {
    const family = isIP(network) === 6 ? 'ipv6' : 'ipv4';
    if (Number(bits) > (family === 'ipv6' ? 128 : 32)) return false;
    const range = new BlockList();
    range.addSubnet(network, Number(bits), family);
    return range.check(host, family);
  }

  const [, domain, port] = /^\*?\[?(.+?)\]?(?::(\d+))?$/.exec(entry) ?? [];
  const serverPort = server.port || (server.protocol === 'https:' ? '443' : '80');
  if (!domain || (port !== undefined && port !== serverPort)) return false;
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}
