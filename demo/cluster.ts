// Lists the recorded fleet on loopback as an API server would, as if it had been recorded just now.
// A dump's age is unknown, so reading the file itself would give dates in place of ages.
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseSelector, selects } from '../src/model/selector.ts';
import { mapTimes, newestTime } from './dump.ts';

const KINDS = { deployments: 'Deployment', replicasets: 'ReplicaSet', pods: 'Pod' };

/** `args` are the flags that show all of it. */
export async function startDemoCluster() {
  const recorded = JSON.parse(readFileSync(join(import.meta.dirname, 'fleet.json'), 'utf8')).items;
  const shift = Date.now() - newestTime(recorded);
  const objects = mapTimes(recorded, (time) => time + shift);

  const server = createServer((request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, 'http://unused');
    const [, namespace, resource] = /(?:namespaces\/([^/]+)\/)?(\w*)$/.exec(pathname);
    const name = /metadata\.name=([^,]+)/.exec(query.get('fieldSelector') ?? '')?.[1];
    const selector = query.get('labelSelector');
    const items = objects.filter(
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
    args: [`--kubeconfig=${kubeconfig}`, '--pods', '--deployment-labels=team'],
    stop() {
      server.close();
      server.closeAllConnections();
      rmSync(folder, { recursive: true });
    },
  };
}
