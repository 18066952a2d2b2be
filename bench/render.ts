// What it costs to render the reference fleet's series with our own writer, and with prom-client.
import { Gauge, Registry } from 'prom-client';
import { FAMILIES } from '../src/metrics/families.ts';
import { snapshotRenderer } from '../src/metrics/snapshot-text.ts';
import { assemble } from '../src/refresh/snapshot.ts';
import { censusOf, quietFleet } from '../test/support/objects.ts';
import { median } from './gauges.ts';

const snapshot = assemble([], [censusOf(quietFleet(5000, { namespaces: 100 }))]);

function withPromClient() {
  const registry = new Registry();
  for (const { name, help, ofRow } of FAMILIES.filter((family) => family.ofRow)) {
    let gauge;
    for (const row of snapshot.rows) {
      const emit = (value, own) => {
        if (typeof value !== 'number') return;
        const labels = {
          namespace: row.status.deployment.namespace,
          deployment: row.status.deployment.name,
          ...own,
        };
        gauge ??= new Gauge({ name, help, labelNames: Object.keys(labels), registers: [registry] });
        gauge.set(labels, value);
      };
      ofRow(row, emit);
    }
  }
  return registry.metrics().then(Buffer.from);
}

const writers = {
  own: () => Buffer.from([...snapshotRenderer({})(snapshot)].join('')),
  'prom-client': withPromClient,
};
for (const [name, render] of Object.entries(writers)) {
  const costs = [];
  while (costs.length < 15) {
    const before = process.cpuUsage();
    await render();
    const { user, system } = process.cpuUsage(before);
    costs.push((user + system) / 1000);
  }
  console.log(`${name}: ${Math.round(median(costs))} ms of CPU`);
}
