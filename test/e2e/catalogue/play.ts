// Plays incidents side by side on one control plane, and returns the dump of each by its name.
import { startControlPlane } from '../harness/control-plane.ts';
import { startMirror } from './mirror.ts';
import { setStage } from './stage.ts';

export async function playAll(incidents) {
  const started = [];
  const own = async (starting) => started.at(started.push(await starting) - 1);
  try {
    const cluster = { ...(await own(startControlPlane({ scheduler: true }))), own };
    const mirror = await own(startMirror(cluster));
    // The scheduler's messages speak of every node. So all are there first, and one is cordoned from the start, as
    // some are later by other incidents.
    await cluster.api('POST', '/api/v1/nodes', {
      metadata: { name: 'spare' },
      spec: { unschedulable: true },
    });
    const stages = await Promise.all(incidents.map(({ name }) => setStage(cluster, mirror, name)));
    const dumps = await Promise.all(incidents.map((incident, index) => play(incident, stages[index])));
    return new Map(incidents.map(({ name }, index) => [name, dumps[index]]));
  } finally {
    for (const thing of started.reverse()) await thing.stop();
  }
}

async function play(incident, stage) {
  try {
    const node = await incident.play(stage);
    const dump = await stage.dump();
    if (dump.items.some(isWhole)) throw new Error('A Deployment came to no harm.');
    return { ...dump, node };
  } catch (cause) {
    throw new Error(`${incident.name} could not be played.`, { cause });
  }
}

const isWhole = ({ kind, spec, status }) =>
  kind === 'Deployment' &&
  [status.replicas, status.updatedReplicas, status.availableReplicas].every(
    (count) => count === spec.replicas,
  );
