// Lists the recorded fleet on loopback as an API server would, as if it had been recorded just now.
// A dump's age is unknown, so reading the file itself would give dates in place of ages.
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseSelector, selects } from '../src/model/selector.ts';
import { mapTimes, newestTime } from './dump.ts';

const KINDS = { deployments: 'Deployment', replicasets: 'ReplicaSet', pods: 'Pod', events: 'Event' };

const read = (file) => JSON.parse(readFileSync(join(import.meta.dirname, file), 'utf8')).items;

/**
 * `args` are the flags that show all of it. An incident that has ended is known only to a process that saw it, so the
 * first list shows shop/reviews as it was just before its rollback.
 */
export async function startDemoCluster() {
  const recorded = read('fleet.json');
  const shift = Date.now() - newestTime(recorded);
  const others = recorded.filter(({ metadata }) => metadata.labels?.app !== 'reviews');
  const [first, later] = [[...others, ...read('before-rollback.json')], recorded].map((items) =>
    mapTimes(items, (time) => time + shift),
  );
  let lists = 0;

  const server = createServer((request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, 'http://unused');
    const [, namespace, resource] = /(?:namespaces\/([^/]+)\/)?(\w*)$/.exec(pathname);
    const name = /metadata\.name=([^,]+)/.exec(query.get('fieldSelector') ?? '')?.[1];
    const selector = query.get('labelSelector');
    if (resource === 'deployments' && !namespace) lists++;
    const items = (lists > 1 ? later : first).filter(
      ({ kind, metadata }) =>
        kind === KINDS[resource] &&
        (!namespace || metadata.namespace === namespace) &&
        (!name || metadata.name === name) &&
        (!selector || selects(parseSelector(selector), metadata.labels)),
    );
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ kind: `${KINDS[resource]}List`, metadata: {}, items }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const folder = mkdtempSync(join(tmpdir(), 'rollout-census-demo-'));
  const kubeconfig = join(folder, 'kubeconfig');
  writeFileSync(
    kubeconfig,
    JSON.stringify({
      clusters: [{ name: 'demo', cluster: { server: `http://127.0.0.1:${server.address().port}` } }],
      contexts: [{ name: 'demo', context: { cluster: 'demo' } }],
      'current-context': 'demo',
    }),
  );
  return {
    args: [`--kubeconfig=${kubeconfig}`, '--pods', '--events', '--deployment-labels=team'],
    stop() {
      server.close();
      server.closeAllConnections();
      rmSync(folder, { recursive: true });
    },
  };
}
