// The body of /metrics: the series of the snapshot, and then the exporter's own.
import { gzipSync } from 'node:zlib';
import type { Registry } from 'prom-client';
import type { Snapshot } from '../refresh/snapshot.js';
import type { MetricSettings } from './metric.js';
import { snapshotRenderer } from './snapshot-text.js';

/** The exporter's own series are compressed with the snapshot's. They must not stand still while a refresh hangs. */
const LONGEST_KEPT = 60_000;

export type Exposition = (snapshot: Snapshot, zipped: boolean) => Promise<Buffer[]>;

export function createExposition(own: Registry, settings: MetricSettings): Exposition {
  const render = snapshotRenderer(settings);
  let last: { snapshot: Snapshot; at: number; text?: Buffer[]; zipped?: Promise<Buffer> } | undefined;
  // Used again for each snapshot, since V8 frees a large buffer only when it collects the whole heap.
  let room = Buffer.alloc(0);

  async function zip(snapshot: Snapshot): Promise<Buffer> {
    const ownText = await own.metrics();
    let size = 0;
    for (const texts of [render(snapshot), [ownText]])
      for (const text of texts) {
        const needed = size + Buffer.byteLength(text);
        if (needed > room.length) room = Buffer.concat([room.subarray(0, size)], Math.ceil(1.25 * needed));
        size += room.write(text, size);
      }
    return gzipSync(room.subarray(0, size), { level: 1 });
  }

  return async (snapshot, zipped) => {
    const at = performance.now();
    if (last?.snapshot !== snapshot || at - last.at > LONGEST_KEPT) last = { snapshot, at };
    if (zipped) return [await (last.zipped ??= zip(snapshot))];
    last.text ??= Array.from(render(snapshot), (text) => Buffer.from(text));
    return [...last.text, Buffer.from(await own.metrics())];
  };
}
