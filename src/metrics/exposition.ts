// The body of /metrics: the series of the snapshot, and then the exporter's own.
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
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
  const whole = async (text: Buffer[]): Promise<Buffer[]> => [...text, Buffer.from(await own.metrics())];
  return async (snapshot, zipped) => {
    const at = performance.now();
    if (last?.snapshot !== snapshot || at - last.at > LONGEST_KEPT) last = { snapshot, at };
    if (!zipped) return whole((last.text ??= render(snapshot)));
    last.zipped ??= whole(render(snapshot)).then((text) =>
      promisify(gzip)(Buffer.concat(text), { level: 1 }),
    );
    return [await last.zipped];
  };
}
