// What a namespace holds at one moment, as the files in test/fixtures/incidents have it.
const LISTS = [
  ['Deployment', 'apps/v1', 'deployments'],
  ['ReplicaSet', 'apps/v1', 'replicasets'],
  ['Pod', 'v1', 'pods'],
  ['Event', 'v1', 'events?fieldSelector=type=Warning'],
];

export async function dumpOf(cluster, namespace) {
  const items = [];
  for (const [kind, apiVersion, resource] of LISTS) {
    const group = apiVersion === 'v1' ? 'api' : 'apis';
    const list = await cluster.api('GET', `/${group}/${apiVersion}/namespaces/${namespace}/${resource}`);
    items.push(...list.items.map((item) => trimmed({ apiVersion, kind, ...item })));
  }
  return { apiVersion: 'v1', kind: 'List', at: new Date().toISOString().replace(/\.\d+/, ''), items };
}

/** Only a Deployment's writers are told apart by their fields. A set's entries are read for their times. */
export function trimmed(item) {
  const { managedFields, ...metadata } = item.metadata;
  if (item.kind === 'Deployment') return item;
  if (item.kind === 'ReplicaSet')
    metadata.managedFields = managedFields?.map((entry) => ({ ...entry, fieldsV1: undefined }));
  return { ...item, metadata };
}

/** One object to a line, so that a diff can be read. */
export function dumpText({ items, ...rest }) {
  const lines = items.map((item) => JSON.stringify(item)).join(',\n');
  return `${JSON.stringify(rest).slice(0, -1)},"items":[\n${lines}\n]}\n`;
}
