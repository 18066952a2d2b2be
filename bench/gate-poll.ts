// The gate's own work in one poll, for releases of growing size. It needs no cluster.
import { arrivalOf } from '../src/gate/arrival.ts';
import { judge, START } from '../src/gate/gate.ts';
import { nameOf } from '../src/gate/goal.ts';
import { seeDeployment } from '../src/gate/kinds.ts';
import { parseManifests } from '../src/gate/manifests.ts';
import { assemble } from '../src/refresh/snapshot.ts';
import { workloadFromPlain } from '../src/kube/decode/workload.ts';
import { narrow } from '../src/model/narrow.ts';
import { follower } from '../test/support/follow.ts';
import { EPOCH, listingOf, listOf, quietFleet } from '../test/support/objects.ts';
import { median } from './gauges.ts';

/** Every tenth Deployment has yet to get its image. */
export function gatePoll(size) {
  const items = quietFleet(size, { namespaces: 100 });
  const deployments = items.filter(({ kind }) => kind === 'Deployment');
  const applied = deployments.map((one, index) =>
    index % 10 ? one : JSON.parse(JSON.stringify(one).replace(':v1', ':v2')),
  );
  const byName = (objects) => new Map(objects.map((object) => [nameOf(object), object]));
  const manifests = byName(parseManifests(listOf(applied)).manifests);
  const goal = {
    manifests,
    names: [],
    images: [],
    ignored: [],
    until: 'quiet',
    fatal: ['stalled'],
    tolerate: 0,
    soak: 0,
    timeout: 1e6,
  };
  const listing = listingOf(items);
  const scope = { scope: '*', up: true, malformed: [] };
  const snapshot = assemble([scope], [{ rows: follower().list(listing, { from: EPOCH }), orphans: [] }]);
  const workloads = byName(deployments.map((one) => workloadFromPlain('Deployment', one)));

  // As in the gate, a spec that has arrived is not compared again.
  const arrived = new Map();
  let gate = START;
  const times = Array.from({ length: 21 }, (_, at) => {
    const started = performance.now();
    narrow(listing, { names: [...manifests.keys()] });
    const present = new Map(
      snapshot.rows.map((row) => {
        const name = nameOf(row.status.deployment);
        const arrival = arrived.get(name) ?? arrivalOf(manifests.get(name).fields, workloads.get(name), []);
        if (arrival.differences.length === 0) arrived.set(name, arrival);
        return [name, { ...seeDeployment(row), arrival }];
      }),
    );
    const reads = { present, unread: new Set(), goneJobs: new Map(), failures: [] };
    gate = judge(gate, { from: at, at, snapshot, ...reads }, goal);
    return performance.now() - started;
  });
  if (gate.awaited.length !== size / 10) throw new Error(`It waits for ${gate.awaited.length}.`);
  return { firstMs: times[0], laterMs: median(times.slice(1)) };
}
