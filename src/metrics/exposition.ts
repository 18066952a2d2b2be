// The body of /metrics: the series of the snapshot, rendered once for each, and then the exporter's own.
import { setImmediate as breathe } from 'node:timers/promises';
import type { Registry } from 'prom-client';
import type { Snapshot } from '../refresh/snapshot.js';
import type { MetricSettings } from './metric.js';
import { renderFamilies } from './snapshot-text.js';

export function createExposition(
  own: Registry,
  settings: MetricSettings,
): (snapshot: Snapshot) => Promise<Buffer[]> {
  let last: { snapshot: Snapshot; text: Promise<Buffer[]> } | undefined;
  return async (snapshot) => {
    if (last?.snapshot !== snapshot) last = { snapshot, text: render(snapshot, settings) };
    return [...(await last.text), Buffer.from(await own.metrics())];
  };
}

async function render(snapshot: Snapshot, settings: MetricSettings): Promise<Buffer[]> {
  const texts: Buffer[] = [];
  for (const pieces of renderFamilies(snapshot, settings)) {
    texts.push(...pieces);
    // Probes are answered in between.
    await breathe();
  }
  return texts;
}
