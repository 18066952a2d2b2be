// Every option: its flag, help, default and parser. Help, environment variables and docs follow this table.
import type { Address } from '../http/server.js';
import { metricLabelName } from '../metrics/label-names.js';
import { InputError } from '../text/input-error.js';
import { rfc3339 } from '../text/time.js';
import {
  anyDuration,
  duration,
  instant,
  namespaceName,
  oneOf,
  positiveDuration,
  positiveInteger,
} from '../text/values.js';
import { namespaceMatcher } from '../model/mute.js';
import { isLabelKey, parseSelector } from '../model/selector.js';
import { listOf, repeats, text, toggle, type OptionTable, type Values } from './option-spec.js';

function address(value: string): Address {
  const [, bracketed, plain, port] = /^(?:\[([\da-fA-F:.]+)\]|([\w.-]*)):(\d{1,5})$/.exec(value) ?? [];
  if (port === undefined || Number(port) > 65_535) {
    throw new InputError(`"${value}" is not an address; write :10180, 127.0.0.1:10180 or [::1]:10180`);
  }
  return { host: bracketed ?? plain ?? '', port: Number(port) };
}

/** Its path always ends in a slash. */
function externalUrl(value: string): URL {
  const url = URL.parse(value);
  // The value is not quoted, since it may hold a password.
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash) {
    throw new InputError(
      'write an http or https URL with no login or query, such as https://example.com/census',
    );
  }
  url.pathname = `${url.pathname}/`.replace(/\/+/g, '/');
  return url;
}

function namespacePattern(pattern: string): string {
  if (/^[a-z0-9*-]+$/.test(pattern)) return pattern;
  throw new InputError(
    `"${pattern}" is not a namespace pattern; write a name, with * for any characters, such as preview-*`,
  );
}

function labelKeys(value: string): string[] {
  const keys = listOf(text)(value);
  for (const key of keys) {
    if (!isLabelKey(key))
      throw new InputError(`"${key}" is not a label key, such as team or app.kubernetes.io/part-of`);
    const twin = keys.find((other) => other !== key && metricLabelName(other) === metricLabelName(key));
    if (twin)
      throw new InputError(`"${key}" and "${twin}" would both become ${metricLabelName(key)}; keep one`);
  }
  return keys;
}

export const COMMON = {
  kubeconfig: {
    flags: '--kubeconfig <path>',
    help: "kubeconfig file; otherwise KUBECONFIG, ~/.kube/config, the pod's service account",
    parse: text,
  },
  context: { flags: '--context <name>', help: 'kubeconfig context; otherwise the current one', parse: text },
  namespaces: {
    flags: '-n, --namespace <names>',
    help: 'read only these namespaces; repeatable or comma-separated',
    parse: listOf(namespaceName),
    repeatable: true,
  },
  allNamespaces: {
    flags: '-A, --all-namespaces',
    help: 'read the whole cluster, as by default, even with --namespace',
    ...toggle,
  },
  selector: {
    flags: '-l, --selector <selector>',
    help: 'label selector on Deployments, as in kubectl',
    parse: parseSelector,
  },
  fromFile: {
    flags: '--from-file <path>',
    help: 'read the output of "kubectl get deploy,rs -A -o json" or "-o yaml"; repeatable, - is standard input',
    ...repeats,
  },
  pods: {
    flags: '--pods',
    help: 'say why pods fail; needs the right to list Pods, which are read for troubled Deployments only',
    ...toggle,
  },
  events: {
    flags: '--events',
    help: 'with --pods: also list the Warning Events of troubled pods',
    ...toggle,
  },
  stallAfter: {
    flags: '--stall-after <duration>',
    help: 'deadline for Deployments that have disabled their own',
    parse: positiveDuration,
    fallback: '10m',
  },
  requestTimeout: {
    flags: '--request-timeout <duration>',
    help: 'time allowed for one request',
    parse: positiveDuration,
    fallback: '30s',
  },
  refreshTimeout: {
    flags: '--refresh-timeout <duration>',
    help: 'time allowed for all the requests of one scope',
    parse: positiveDuration,
    fallback: '4m',
  },
  sweepInterval: {
    flags: '--sweep-interval <duration>',
    help: 'how often a large scope lists all its ReplicaSets; 0s is always',
    parse: duration,
    fallback: '10m',
  },
  concurrency: {
    flags: '--concurrency <count>',
    help: 'most requests in flight',
    parse: positiveInteger,
    fallback: '4',
  },
  logLevel: {
    flags: '--log.level <level>',
    help: 'debug, info, warn or error; logs go to standard error',
    parse: oneOf(['debug', 'info', 'warn', 'error']),
    fallback: 'info',
  },
} satisfies OptionTable;

export const SERVE = {
  address: {
    flags: '--web.listen-address <address>',
    help: 'where to listen: :port, host:port or [::1]:port',
    parse: address,
    fallback: ':10180',
  },
  externalUrl: {
    flags: '--web.external-url <url>',
    help: 'where people reach the page, for links in alerts and for a path prefix',
    parse: externalUrl,
  },
  webConfig: {
    flags: '--web.config.file <path>',
    help: 'TLS and basic auth, in the format of other Prometheus exporters',
    parse: text,
  },
  interval: {
    flags: '--interval <duration>',
    help: 'pause between refreshes',
    parse: positiveDuration,
    fallback: '30s',
  },
  maxAge: {
    flags: '--max-age <duration>',
    help: 'how long the last good data outlives failures',
    parse: duration,
    fallback: '15m',
  },
  labelKeys: {
    flags: '--deployment-labels <keys>',
    help: 'label keys to copy onto the _info and _tag series; repeatable or comma-separated',
    parse: labelKeys,
    repeatable: true,
  },
  mutedNamespaces: {
    flags: '--mute-namespaces <patterns>',
    help: 'raise no alerts for these namespaces; * is a wildcard; repeatable or comma-separated',
    parse: (value: string) => namespaceMatcher(listOf(namespacePattern)(value)),
    repeatable: true,
  },
} satisfies OptionTable;

/** A time, or how long ago. */
const pastTime = (side: 'start' | 'end') => (value: string) =>
  /^[\d.]+[a-z]/.test(value)
    ? rfc3339(Math.max(0, Date.now() - anyDuration(value)))
    : instant(value, side, ', or how long ago, such as 7d');

export const HISTORY = {
  since: {
    flags: '--since <time>',
    help: 'rollouts that began at this time in UTC or later, or within this long, such as 7d; otherwise the last 24 hours',
    parse: pastTime('start'),
  },
  until: {
    flags: '--until <time>',
    help: 'rollouts that began by this time, or this long ago',
    parse: pastTime('end'),
  },
  output: {
    flags: '-o, --output <format>',
    help: 'table or json',
    parse: oneOf(['table', 'json'] as const),
    fallback: 'table',
  },
} satisfies OptionTable;

export type CommonOptions = Values<typeof COMMON>;
export type ServeOptions = CommonOptions & Values<typeof SERVE>;
export type HistoryOptions = CommonOptions & Values<typeof HISTORY>;
