import { expect, test } from 'vitest';
import { seeWorkload } from '../../src/gate/kinds.ts';
import { workloadFromPlain } from '../../src/kube/decode/workload.ts';

const set = (replicas, availableReplicas, updatedReplicas) => ({
  replicas,
  availableReplicas,
  updatedReplicas,
});
const daemons = (desiredNumberScheduled, numberAvailable, updatedNumberScheduled) => ({
  desiredNumberScheduled,
  numberAvailable,
  updatedNumberScheduled,
});
const partition = (at) => ({ updateStrategy: { rollingUpdate: { partition: at } } });
const ON_DELETE = { updateStrategy: { type: 'OnDelete' } };
const says = (type, status = 'True') => ({ conditions: [{ type, status }] });

test.each([
  ['StatefulSet', {}, set(3, 3, 3), 'done'],
  ['StatefulSet', {}, { ...set(3, 3, 3), observedGeneration: 1 }, 'waiting'],
  ['StatefulSet', {}, set(3, 2, 3), 'waiting'],
  ['StatefulSet', {}, set(3, 3, 2), 'waiting'],
  ['StatefulSet', {}, set(4, 3, 3), 'waiting'],
  ['StatefulSet', { minReadySeconds: 60 }, { ...set(3, 2, 3), readyReplicas: 3 }, 'waiting'],
  ['StatefulSet', partition(2), set(3, 3, 0), 'waiting'],
  ['StatefulSet', partition(2), set(3, 3, 1), 'done'],
  ['StatefulSet', partition(2), { ...set(3, 3, 2), currentRevision: 'a', updateRevision: 'a' }, 'waiting'],
  ['StatefulSet', partition(5), set(3, 3, 0), 'untried'],
  ['StatefulSet', ON_DELETE, set(3, 3, 0), 'untried'],
  ['StatefulSet', ON_DELETE, set(3, 2, 3), 'waiting'],
  ['StatefulSet', { replicas: 0 }, set(0, 0, 0), 'untried'],
  ['DaemonSet', {}, daemons(2, 2, 2), 'done'],
  ['DaemonSet', {}, daemons(2, 1, 2), 'waiting'],
  ['DaemonSet', {}, daemons(2, 2, 1), 'waiting'],
  ['DaemonSet', {}, daemons(0, 0, 0), 'untried'],
  ['DaemonSet', ON_DELETE, daemons(2, 2, 0), 'untried'],
  ['Job', {}, says('Complete'), 'done'],
  ['Job', {}, says('Complete', 'False'), 'waiting'],
  ['Job', {}, says('FailureTarget'), 'failed'],
  ['Job', {}, says('Failed'), 'failed'],
  ['Job', { suspend: true }, {}, 'waiting'],
])('%s %j with %j is %s', (kind, spec, status, state) => {
  const object = {
    metadata: { name: 'db', generation: 2 },
    spec: { template: {}, replicas: 3, ...spec },
    status: { observedGeneration: 2, ...status },
  };
  expect(seeWorkload(workloadFromPlain(kind, object), undefined).state).toBe(state);
});
