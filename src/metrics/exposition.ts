// The body of /metrics: the series of the snapshot, and then the exporter's own.
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import type { Registry } from 'prom-client';
import type { Snapshot } from '../refresh/snapshot.js';
import type { MetricSettings } from './metric.js';
import { snapshotRenderer } from './snapshot-text.js';

/** The exporter's own series are compressed with the snapshot's. They must not stand still while a refresh hangs. */
const LONGEST_KEPT = 60_000;

export type Exposition = (snapshot: Snapshot, zipped: boolean) => Promise<Readable>;

export function createExposition(own: Registry, settings: MetricSettings): Exposition {
  const render = snapshotRenderer(settings);
  let last: { snapshot: Snapshot; at: number; text?: Buffer[]; zipped?: Promise<Buffer> } | undefined;

  async function* textOf(snapshot: Snapshot): AsyncGenerator<string> {
    yield* render(snapshot);
    yield own.metrics();
  }

  // Each answer is a stream of the cached buffers, so that no scraper gets a copy of its own.
  return async (snapshot, zipped) => {
    const at = performance.now();
    if (last?.snapshot !== snapshot || at - last.at > LONGEST_KEPT) last = { snapshot, at };
    if (zipped) {
      last.zipped ??= pipeline(textOf(snapshot), createGzip({ level: 1 }), (zip) => buffer(zip));
      return Readable.from([await last.zipped]);
    }
    last.text ??= Array.from(render(snapshot), (text) => Buffer.from(text));
    return Readable.from([...last.text, Buffer.from(await own.metrics())]);
  };
}
