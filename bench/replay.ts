// A loopback server that replays the real server's protobuf pages, as many fleets as asked.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { PbfReader, PbfWriter } from 'pbf';
import { request } from '../test/support/client.ts';

const PROTOBUF = 'application/vnd.kubernetes.protobuf';
// The characters that set one copy of the fleet apart: one of each namespace name, and one of each UID.
const DISTINCT = /(?<=team-)0(?=\d\d)|[0-9a-f](?=[0-9a-f]{7}-[0-9a-f]{4}-4[0-9a-f]{3}-)/g;

const field = (bytes, wanted) =>
  new PbfReader(bytes).readFields((tag, found, pbf) => tag === wanted && found.push(pbf.readBytes()), []);

function message(...fields) {
  const writer = new PbfWriter();
  for (const [tag, bytes] of fields) writer.writeBytesField(tag, Buffer.from(bytes));
  return Buffer.from(writer.finish());
}

export async function recordPages({ url, caFile, reader }) {
  const pages = { deployments: [], replicasets: [] };
  for (const resource of Object.keys(pages)) {
    let token = '';
    do {
      const headers = { accept: PROTOBUF, authorization: `Bearer ${reader.token}` };
      const { bytes } = await request(`${url}/apis/apps/v1/${resource}?limit=500&continue=${token}`, {
        headers,
        ca: readFileSync(caFile),
      });
      const [[type], [list]] = [1, 2].map((tag) => field(bytes.subarray(4), tag));
      token = Buffer.from(field(field(list, 1)[0], 3)[0]).toString();
      const items = message(...field(list, 2).map((item) => [2, item]));
      pages[resource].push({
        type,
        items,
        marks: [...items.toString('latin1').matchAll(DISTINCT)].map(({ index }) => index),
      });
    } while (token);
  }
  return pages;
}

export async function startReplay(cluster, pages, copies) {
  const server = createServer(({ url }, response) => {
    const { pathname, searchParams } = new URL(url, 'http://unused');
    // The closer look finds nothing.
    if (url.includes('Selector='))
      return response
        .setHeader('content-type', 'application/json')
        .end('{"kind":"ReplicaSetList","items":[]}');
    const recorded = pages[pathname.split('/').at(-1)];
    const position = Number(searchParams.get('continue') ?? 0);
    const { type, items, marks } = recorded[position % recorded.length];
    for (const mark of marks) items.write(String(Math.floor(position / recorded.length)), mark);
    const next = position + 1 < copies * recorded.length ? String(position + 1) : '';
    const list = Buffer.concat([message([1, message([3, next])]), items]);
    response.writeHead(200, { 'content-type': PROTOBUF }).write('k8s\0');
    response.end(message([1, type], [2, list]));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const kubeconfig = cluster.kubeconfig({}, { server: `http://127.0.0.1:${server.address().port}` });
  return { kubeconfig, stop: () => server.close().closeAllConnections() };
}
