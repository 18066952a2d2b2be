// Follows every change to a kind of object. The product never watches, but a test may.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:https';
import { createInterface } from 'node:readline';

/** Calls `onChange(object, isGone)` until it is stopped. `broke` says why, if changes were missed before that. */
export async function watch(cluster, path, onChange) {
  const options = { ca: readFileSync(cluster.caFile), headers: { authorization: `Bearer ${cluster.token}` } };
  const stopping = new AbortController();
  const watching = { broke: false, stop: () => stopping.abort() };
  const { items, metadata } = await cluster.api('GET', path);
  for (const object of items) onChange(object, false);
  let version = metadata.resourceVersion;

  async function follow() {
    const url = `${cluster.url}${path}&watch=1&resourceVersion=${version}`;
    const request = get(url, { ...options, signal: stopping.signal }).on('error', () => {});
    const [response] = await once(request, 'response');
    if (response.statusCode !== 200) throw new Error(`The watch was answered with ${response.statusCode}.`);
    createInterface(response)
      .on('line', (line) => {
        const { type, object } = JSON.parse(line);
        if (type === 'ERROR') return (watching.broke = object.message);
        version = object.metadata.resourceVersion;
        onChange(object, type === 'DELETED');
      })
      .on('error', (error) => (watching.broke ||= error.message))
      // The API server ends a watch that falls behind, as on a busy machine, and expects it to go on from there.
      .on('close', () => watching.broke || follow().catch((error) => (watching.broke = error.message)));
  }
  await follow();
  return watching;
}
