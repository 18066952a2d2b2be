// Stands in front of the API server, and repeats its answers until the fleet is changed. A list of Deployments costs
// the server more than it costs the exporter, and they share one machine.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { authority } from '../test/support/certificates.ts';
import { request } from '../test/support/client.ts';

export async function startCache(cluster) {
  const [ca, answers] = [await authority(), new Map()];
  async function ask(path, accept) {
    const { status, headers, bytes } = await request(cluster.url + path, {
      headers: { accept, authorization: `Bearer ${cluster.reader.token}` },
      ca: readFileSync(cluster.caFile),
    });
    return { status, type: headers['content-type'], bytes };
  }
  const server = createServer(await ca.issue('localhost'), async ({ url, headers: { accept } }, response) => {
    if (!answers.has(url)) answers.set(url, ask(url, accept));
    const { status, type, bytes } = await answers.get(url);
    response.writeHead(status, { 'content-type': type }).end(bytes);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = {
    server: `https://127.0.0.1:${server.address().port}`,
    'certificate-authority': cluster.folder.write('cache-ca.crt', ca.cert),
  };
  return {
    kubeconfig: cluster.kubeconfig({}, address),
    forget: () => answers.clear(),
    stop: () => server.close().closeAllConnections(),
  };
}
