// The example routing, as the Prometheus Operator's AlertmanagerConfig.
import { dump, load } from 'js-yaml';
import { format, resolveConfig } from 'prettier';
import { ALERTMANAGER_FILE, ALERTS, shippedPath, shippedText } from '../../test/support/shipped.ts';

const PATH = 'manifests/examples/kube-prometheus-stack/alertmanagerconfig.yaml';
const HEADER = `# Generated from ${ALERTMANAGER_FILE} by "npm run generate:manifests".
# Copy it into Alertmanager's namespace, with your own teams and receivers.
# It needs stack-values.yaml, and a Secret with their keys.
`;
const RENAMED = { source_matchers: 'sourceMatch', target_matchers: 'targetMatch' };

function matcher(text) {
  const [, name, matchType, value] = /^(\w+) (\S+) "?(.*?)"?$/.exec(text);
  return { name, matchType, value };
}

/** The operator takes a Secret in place of each file, and pairs in place of a map. */
const secret = (file) => ({ name: 'rollout-census-receivers', key: file.split('/').at(-1) });
const RESHAPED = {
  api_url_file: (file) => ['apiURL', secret(file)],
  routing_key_file: (file) => ['routingKey', secret(file)],
  details: (map) => ['details', Object.entries(map).map(([key, value]) => ({ key, value: value || '-' }))],
};

function translated(node) {
  if (Array.isArray(node)) return node.map(translated);
  if (typeof node !== 'object') return node;
  return Object.fromEntries(
    Object.entries(node).map(
      ([key, value]) =>
        RESHAPED[key]?.(value) ?? [
          RENAMED[key] ?? key.replace(/_(.)/g, (_, letter) => letter.toUpperCase()),
          key.endsWith('matchers') ? value.map(matcher) : translated(value),
        ],
    ),
  );
}

export async function alertmanagerConfig() {
  const { route, inhibit_rules, receivers } = load(shippedText(ALERTMANAGER_FILE));
  const spec = translated({ route, inhibit_rules, receivers });
  // The operator offers it every alert of the cluster.
  const ours = matcher(`alertname =~ ${ALERTS.map(({ alert }) => alert).join('|')}`);
  const object = {
    apiVersion: 'monitoring.coreos.com/v1alpha1',
    kind: 'AlertmanagerConfig',
    metadata: { name: 'rollout-census', namespace: 'monitoring' },
    spec: { ...spec, route: { matchers: [ours], ...spec.route } },
  };
  const style = await resolveConfig(shippedPath(PATH));
  return [
    {
      path: PATH,
      text: await format(HEADER + dump(object, { lineWidth: -1 }), { ...style, parser: 'yaml' }),
    },
  ];
}
