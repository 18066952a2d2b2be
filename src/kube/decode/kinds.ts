// Every kind that is listed: where the API keeps it, and how it is decoded.
import type { Deployment, ListedSet } from '../../model/objects.js';
import type { Pod } from '../../model/pod.js';
import type { Workload, WorkloadKind } from '../../model/workload.js';
import { eventFromPlain, type ListedEvent } from './event.js';
import { fromPlain } from './json.js';
import { podFromPlain } from './pod.js';
import { readDeployment, readReplicaSet } from './objects.generated.js';
import { toDeployment, toReplicaSet } from './to-model.js';
import type { Listable } from './wire.js';
import { workloadFromPlain } from './workload.js';

interface Kinds {
  Deployment: Listable<Deployment>;
  ReplicaSet: Listable<ListedSet>;
  Pod: Listable<Pod>;
  Event: Listable<ListedEvent>;
}

export const KINDS: Kinds = {
  Deployment: {
    kind: 'Deployment',
    group: 'apps',
    resource: 'deployments',
    most: 200_000,
    fromPlain: (value) => fromPlain('Deployment', value, toDeployment),
    protobuf: { read: readDeployment, convert: toDeployment },
  },
  ReplicaSet: {
    kind: 'ReplicaSet',
    group: 'apps',
    resource: 'replicasets',
    most: 1_000_000,
    fromPlain: (value) => fromPlain('ReplicaSet', value, toReplicaSet),
    protobuf: { read: readReplicaSet, convert: toReplicaSet },
  },
  Pod: { kind: 'Pod', group: '', resource: 'pods', most: 150_000, fromPlain: podFromPlain, protobuf: null },
  Event: {
    kind: 'Event',
    group: '',
    resource: 'events',
    most: 10_000,
    fromPlain: eventFromPlain,
    protobuf: null,
  },
};

/** For the gate, which needs their templates. */
export function workloadsOf(kind: WorkloadKind): Listable<Workload> {
  return {
    kind,
    group: kind === 'Job' ? 'batch' : 'apps',
    resource: `${kind.toLowerCase()}s`,
    most: KINDS.Deployment.most,
    fromPlain: (value) => workloadFromPlain(kind, value),
    protobuf: null,
  };
}
