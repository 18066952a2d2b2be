// One case for each rule, and for each thing that speaks against it. test/e2e/catalogue.test.ts has real incidents.
import { describe, expect, test } from 'vitest';
import { mayResume } from '../../src/advice/advice.ts';
import { looked } from '../support/follow.ts';
import { DONE, MOVING, play, quiet, REUSED, TIMED_OUT } from '../track/timeline.ts';
import { stalled } from './rows.ts';
import {
  cannotPull,
  crashes,
  creating,
  DAY,
  outOfMemory,
  reportOf,
  scene,
  serves,
  unready,
  waits,
} from './scene.ts';

const app = (fields) => (spec) => Object.assign(spec.containers[0], fields);
const onPod = (fields) => (spec) => Object.assign(spec, fields);
const annotated = (key) => (_, metadata) => (metadata.annotations = { [key]: 'new' });
const all =
  (...edits) =>
  (...template) =>
    edits.forEach((edit) => edit(...template));
const cpu = (amount) => app({ resources: { requests: { cpu: amount } } });
const reads = (optional) => app({ envFrom: [{ configMapRef: { name: 'settings', optional } }] });
const withProxy = (spec) => spec.containers.push({ name: 'proxy', image: 'proxy:1' });
const RESTART = annotated('kubectl.kubernetes.io/restartedAt');
const NEW_IMAGE = app({ image: 'registry.example/web:b' });
const CLAIM = onPod({ volumes: [{ name: 'files', persistentVolumeClaim: { claimName: 'uploads' } }] });

const NO_SETTINGS = [[waits('CreateContainerConfigError', 'configmap "settings" not found')]];
const NO_IMAGE = [[cannotPull('registry.example/web:b: not found')]];
const REFUSED = [[cannotPull('401 Unauthorized')]];
const unplaced = (why) => [[null, { unplaced: `0/3 nodes are available: ${why}.` }]];
const warned = (...warning) => [creating, { warning }];
const MOUNT = warned(
  'FailedMount',
  'MountVolume.SetUp failed for volume "pv-1" : mount failed: exit status 32',
);
const NETWORK = warned(
  'FailedCreatePodSandBox',
  'Failed to create pod sandbox: failed to setup network for sandbox',
);
const cutOff = (from, since) => [serves(from)[0], since];
const SERVING = [[serves], [serves], [serves]];
const lost = (does, since) => Array(4).fill([does, { since }]);

/** Each case has the suspect as `kind: because`, and whether it is told to go back. */
function judge(cases) {
  test.each(cases)('%s', async (_, { now, ...story }, suspect, goesBack, says = '') => {
    const [row] = (await reportOf(scene(story), now)).deployments;
    expect([row.suspect?.kind ?? null, row.rollbackTo !== null], row.summary).toEqual([suspect, goesBack]);
    expect(`${row.suspect?.evidence} ${row.noWayBack}`).toContain(says);
  });
}

describe('an image that cannot be pulled', () =>
  judge([
    ['a new one that does not exist', { pods: NO_IMAGE }, 'release', true],
    [
      'the same one, after a restart',
      { pods: NO_IMAGE, change: RESTART },
      'environment',
      false,
      'no longer has',
    ],
    ['a registry that refuses', { pods: REFUSED }, 'environment', false, 'registry.example'],
    [
      'a new repository that it refuses',
      { pods: REFUSED, change: app({ image: 'registry.example/ops/web:a' }) },
      'release',
      true,
    ],
    [
      'a new login that it refuses',
      { pods: REFUSED, change: onPod({ imagePullSecrets: [{ name: 'x' }] }) },
      'release',
      true,
    ],
    [
      'a registry that one node cannot reach, while others have the image',
      { pods: [[cannotPull('i/o timeout')], ...SERVING] },
      'environment',
      false,
    ],
    [
      'a kubelet that does not say why',
      { pods: [[waits('ImagePullBackOff', 'Back-off pulling image')]] },
      null,
      true,
    ],
    [
      'the same, with an Event that does',
      {
        pods: [
          [waits('ImagePullBackOff'), { warning: ['Failed', 'Failed to pull image: web:b: not found'] }],
        ],
      },
      'release',
      true,
    ],
    ['a node whose disk is full', { pods: [[cannotPull('no space left on device')]] }, 'node', false],
  ]));

describe('something that is missing', () =>
  judge([
    [
      'which both templates need',
      { pods: NO_SETTINGS, both: reads(false) },
      'configuration',
      false,
      'ConfigMap settings',
    ],
    ['which only the new one needs', { pods: NO_SETTINGS, change: reads(false) }, 'release', true],
    [
      'which was optional before',
      { pods: NO_SETTINGS, both: reads(true), change: reads(false) },
      'release',
      true,
    ],
    [
      'which was there for the first new pods',
      { pods: [...NO_SETTINGS, ...SERVING], change: reads(false) },
      'configuration',
      false,
    ],
    [
      'a new claim',
      { pods: unplaced('persistentvolumeclaim "uploads" not found'), change: CLAIM },
      'release',
      true,
    ],
  ]));

describe('a pod that fits no node', () =>
  judge([
    [
      'and asks for more',
      { pods: unplaced('3 Insufficient cpu'), both: cpu('500m'), change: cpu('2') },
      'release',
      true,
    ],
    [
      'and asks for less',
      { pods: unplaced('3 Insufficient cpu'), both: cpu('2'), change: cpu('500m') },
      'environment',
      false,
    ],
    [
      'and asks for more of something else',
      { pods: unplaced('3 Insufficient memory'), change: cpu('2') },
      'environment',
      false,
    ],
    ['with a new image', { pods: unplaced('3 Insufficient cpu') }, 'environment', false, 'maxUnavailable 0'],
    [
      'where no old pod can be spared',
      { pods: unplaced('3 Insufficient cpu'), oldPods: [[serves], ...unplaced('3 Insufficient cpu')] },
      'environment',
      false,
      'No node fits',
    ],
    [
      'with a new selector',
      {
        pods: unplaced("3 node(s) didn't match Pod's node affinity/selector"),
        change: onPod({ nodeSelector: { pool: 'x' } }),
      },
      'release',
      true,
    ],
    [
      'with a new limit, which may be its request too',
      { pods: unplaced('3 Insufficient memory'), change: app({ resources: { limits: { memory: '9Gi' } } }) },
      null,
      true,
    ],
    [
      'where an undo would need the same room',
      {
        pods: [...unplaced('3 Insufficient memory'), ...SERVING],
        oldPods: [[serves]],
        change: app({ resources: { limits: { memory: '9Gi' } } }),
      },
      null,
      false,
    ],
  ]));

describe('a pod that is being created', () =>
  judge([
    ['for no reason that it gives', { pods: [[creating]] }, null, true],
    ['with a new volume that does not mount', { pods: [MOUNT], change: CLAIM }, 'release', true, 'uploads'],
    ['with an old one', { pods: [MOUNT], both: CLAIM }, 'environment', false, 'uploads'],
    [
      'on a kubelet that was busy',
      {
        pods: [
          warned('FailedMount', 'MountVolume.SetUp failed for volume "x" : failed to sync configmap cache'),
        ],
      },
      null,
      true,
    ],
    ['with no network on two nodes', { pods: [NETWORK, NETWORK] }, 'environment', false],
    ['with no network on its one node', { pods: [NETWORK] }, null, true],
    ['with no network, while others have one', { pods: [NETWORK, ...SERVING] }, 'node', false],
  ]));

describe('containers that fail during a rollout', () =>
  judge([
    ['with a new image', { pods: [[crashes]] }, 'release', true],
    [
      'in a sidecar that the release left alone',
      { pods: [[crashes, { name: 'proxy' }]], both: withProxy },
      null,
      true,
    ],
    [
      'in a sidecar that it added',
      { pods: [[crashes, { name: 'proxy' }]], change: withProxy },
      'release',
      true,
    ],
    [
      'while a scale-up starts more old ones',
      { pods: [[crashes]], oldPods: [[serves], [creating], [creating], [creating]] },
      'release',
      true,
    ],
    ['that stay unready', { pods: [[unready]] }, 'release', true],
    ['that a webhook added', { pods: [[crashes, { name: 'mesh' }]] }, 'environment', false, 'mesh fails'],
    ['on one node', { pods: [[crashes], ...SERVING] }, 'node', false, 'n0'],
    ['on a node that serves too', { pods: [[crashes, { node: 'n1' }], ...SERVING] }, 'release', true],
    [
      'on one node, later than those that work',
      { pods: [[crashes, { from: DAY + 20 }], ...SERVING] },
      null,
      true,
    ],
    ['out of memory on one node', { pods: [[outOfMemory], ...SERVING] }, null, true],
    [
      'the same, under a new limit',
      { pods: [[outOfMemory], ...SERVING], change: app({ resources: { limits: { memory: '1Mi' } } }) },
      'release',
      true,
    ],
    [
      'after a restart',
      { pods: [[crashes]], both: reads(false), change: RESTART },
      'configuration',
      false,
      'only by a restart, and the pods read ConfigMap settings.',
    ],
    [
      'after a checksum that no tool wrote',
      { pods: [[crashes]], change: annotated('checksum/config') },
      'configuration',
      false,
    ],
    [
      'after a restart with a new image',
      { pods: [[crashes]], change: all(RESTART, NEW_IMAGE) },
      'release',
      true,
    ],
    [
      'after a restart that may have pulled another build',
      { pods: [[crashes]], both: app({ imagePullPolicy: 'Always' }), change: RESTART },
      null,
      false,
    ],
    [
      'after one that did',
      {
        pods: [[crashes, { digest: 'b' }]],
        oldPods: Array(4).fill([serves, { digest: 'a' }]),
        change: RESTART,
      },
      'release',
      false,
      'same tag',
    ],
    [
      'after one that did not',
      {
        pods: [[crashes, { digest: 'a' }]],
        oldPods: Array(4).fill([serves, { digest: 'a' }]),
        both: app({ imagePullPolicy: 'Always' }),
        change: RESTART,
      },
      'configuration',
      false,
    ],
    [
      'while the old ones fail too',
      { pods: [[crashes]], oldPods: lost(unready, DAY + 30) },
      'environment',
      false,
    ],
    [
      'while the old ones are being moved',
      { pods: [[crashes]], oldPods: Array(4).fill([creating]) },
      null,
      true,
    ],
  ]));

describe('containers that fail after a rollout', () => {
  const after = (seconds, pods) => ({
    finished: true,
    lostAt: DAY + seconds,
    now: DAY + seconds + 200,
    pods,
  });
  judge([
    ['soon', after(300, lost(crashes, DAY + 300)), 'release', true],
    ['soon, by turning unready', after(300, lost(unready, DAY + 300)), 'release', true],
    [
      'soon, but only in pods that were added since',
      after(300, [...Array(2).fill([crashes, { from: DAY + 300 }]), [serves], [serves]]),
      null,
      false,
      'fail in the same way',
    ],
    [
      'soon, in the last pods of the rollout',
      after(300, [...Array(2).fill([crashes, { from: DAY + 15, since: DAY + 300 }]), [serves], [serves]]),
      'release',
      true,
    ],
    [
      'soon, with a whole zone',
      after(300, lost(cutOff, DAY + 300)),
      'environment',
      false,
      'nodes that are not',
    ],
    ['by turning unready after half an hour of work', after(1800, lost(unready, DAY + 1800)), null, true],
    [
      'long after',
      { ...after(DAY, lost(crashes, 2 * DAY)), both: reads(false) },
      'environment',
      false,
      'ConfigMap settings',
    ],
    ['in a loop that may be as old as the release', after(4000, lost(crashes, DAY + 4000)), null, false],
    ['one new pod, long after', after(DAY, [[crashes, { from: 2 * DAY }], ...SERVING]), 'environment', false],
    [
      'one old pod, which has read its configuration anew',
      after(DAY, [[crashes, { since: 2 * DAY }], ...SERVING]),
      'environment',
      false,
    ],
    [
      'one that turns unready on its node',
      after(DAY, [[unready, { since: 2 * DAY }], ...SERVING]),
      'node',
      false,
    ],
    [
      'pods that warm up after a drain',
      after(300, Array(4).fill([unready, { from: DAY + 300 }])),
      null,
      false,
    ],
  ]);
});

test('without Pods there is no suspect, and a stuck rollout still has its way back', async () => {
  const [row] = (await reportOf(scene({ pods: [[crashes]] }), DAY + 700, [])).deployments;
  expect(row).toMatchObject({ suspect: null, rollbackTo: { revision: 1 } });
});

const CRASHING = { cause: { reason: 'crash_loop', container: null } };

test('a restart of a release that never took over is not put down to the configuration', () => {
  const changes = [{ field: 'annotations[kubectl.kubernetes.io/restartedAt]', kind: 'changed' }];
  const suspectWith = (sets) => looked(stalled({ sets }), { ...CRASHING, changes }).advice.suspect?.kind;
  expect(suspectWith({ '1.4.2': [4], '1.4.3': [0, 1] })).toBe('configuration');
  expect(suspectWith({ '1.4.1': [1], '1.4.2': [4], '1.4.3': [0, 1] })).toBeUndefined();
});

const RECREATED = [
  quiet({ strategy: { type: 'Recreate' } }),
  [10, { version: 'b', sets: { a: [0], b: [0, 4] }, says: [MOVING, 'b'] }],
  [20, { sets: { a: [0], b: [4] }, says: [DONE, 'b'] }],
];
const lostAt = (second) => [second, { sets: { a: [0], b: [0, 4] }, look: CRASHING }];

test.each([
  [
    'a fix fails too, for trouble that came long after the release before',
    [
      lostAt(4000),
      [4100, { version: 'c', sets: { a: [0], b: [0], c: [0, 4] }, says: [MOVING, 'c'] }],
      [4200, { look: CRASHING }],
    ],
    'before_this_release',
  ],
  [
    'going back fails too',
    [
      lostAt(100),
      [200, { version: 'a', sets: { a: [0, 4, 4, REUSED], b: [0] }, says: [MOVING, 'a'] }],
      [900, { says: [TIMED_OUT, 'a'], look: CRASHING }],
    ],
    'return_fails_too',
  ],
])('%s', (_, steps, because) => {
  const { advice } = play([...RECREATED, ...steps], { recorded: true }).last;
  expect(advice).toMatchObject({ suspect: { kind: 'environment', because }, wayBack: null });
});

test('a new process does not blame a fix for an outage that came first, nor go back past a long-served release', () => {
  const steps = [
    lostAt(4000),
    [4100, { version: 'c', sets: { a: [0], b: [0], c: [0, 4] }, says: [MOVING, 'c'] }],
    [4200, { restart: true, look: CRASHING }],
  ];
  const { advice } = play([...RECREATED, ...steps], { recorded: true }).last;
  expect(advice).toMatchObject({ suspect: null, baseline: { revision: 2 }, noWayBack: 'undoes_old_release' });
});

test('the advice stands while a pod serves between crashes, and ends once it has recovered', () => {
  const back = (second, crashes) => [second, { sets: { a: [0], b: [4] }, look: { crashes } }];
  const crashes = { app: {} };
  const steps = [
    [100, { sets: { a: [0], b: [0, 4] }, look: { ...CRASHING, crashes } }],
    back(110, crashes),
    back(140, {}),
  ];
  const { rows } = play([...RECREATED, ...steps], { recorded: true });
  expect(rows.slice(-3).map(({ advice }) => [advice.suspect?.kind, advice.wayBack?.revision])).toEqual([
    ['release', 1],
    ['release', 1],
    [undefined, undefined],
  ]);
});

test('so does that of a paused canary, which must not be resumed', () => {
  const crashes = { app: {} };
  const steps = [
    quiet(),
    [10, { version: 'b', sets: { a: [4], b: [1] }, says: [MOVING, 'b'] }],
    [20, { paused: true }],
    [50, { sets: { a: [4], b: [0, 1] }, look: { ...CRASHING, crashes } }],
    [60, { sets: { a: [4], b: [1] } }],
  ];
  const { last } = play(steps, { recorded: true });
  expect([last.advice.suspect?.kind, mayResume(last)]).toEqual(['release', false]);
});
