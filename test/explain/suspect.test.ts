// One case for each rule, and for each thing that speaks against it. test/e2e/way-back.test.ts has the real stories.
import { expect, test } from 'vitest';
import { describeSuspect } from '../../src/words/suspect.ts';
import { looked } from '../support/follow.ts';
import { DONE, MOVING, play, quiet, REUSED, TIMED_OUT } from '../track/timeline.ts';
import { stalled } from './rows.ts';

const changed = (...fields) => fields.map((field) => ({ field, kind: 'changed', from: null, to: null }));
const IMAGE = changed('containers[checkout].image');
const RESTART = changed('annotations[kubectl.kubernetes.io/restartedAt]');
const SETTINGS = { object: 'ConfigMap settings', key: null, optional: false, asVolume: false };
const because = (reason, more = {}) => ({ cause: { reason, failingSince: 0, ...more } });
const onNode = (more) =>
  because('crash_loop', { node: { name: 'n1', servesHere: false, servesElsewhere: true, ...more } });
const MISSING = because('container_config', { missing: SETTINGS });
const OUTGROWN = { cause: { ...onNode().cause, reason: 'out_of_memory' } };
const PART_WAY = { sets: { '1.4.2': [1], '1.4.3': [3, 4] } };

test.each([
  ['a new image that crashes', {}, { ...because('crash_loop'), changes: IMAGE }, 'release', true],
  ['a new image, with its Pods unread', {}, { changes: IMAGE }, 'release', true],
  ['the same, once some new pods serve', PART_WAY, { changes: IMAGE }, null, true],
  ['one node', PART_WAY, { ...onNode(), changes: IMAGE }, 'node', false],
  ['one node that serves too', PART_WAY, { ...onNode({ servesHere: true }), changes: IMAGE }, null, true],
  [
    'the only node with a new pod',
    {},
    { ...onNode({ servesElsewhere: false }), changes: IMAGE },
    'release',
    true,
  ],
  [
    'one node that finds no such image',
    PART_WAY,
    {
      cause: { ...onNode().cause, reason: 'image_pull', symptom: 'no_such_image' },
      changes: IMAGE,
    },
    'release',
    true,
  ],
  ['one node that runs out of memory', PART_WAY, { ...OUTGROWN, changes: IMAGE }, null, true],
  [
    'the same, under a new limit',
    PART_WAY,
    { ...OUTGROWN, changes: changed('containers[checkout].resources.limits.memory') },
    'release',
    true,
  ],
  ['a restart', {}, { ...because('crash_loop'), changes: RESTART }, 'configuration', false],
  [
    'a reloader',
    {},
    { changes: changed('containers[checkout].env[STAKATER_A_SECRET]') },
    'configuration',
    false,
  ],
  [
    'a checksum that no tool wrote',
    {},
    { changes: changed('annotations[checksum/config]') },
    'configuration',
    false,
  ],
  ['a restart with a new image', {}, { changes: [...IMAGE, ...RESTART] }, 'release', true],
  ['a restart whose image is gone', {}, { ...because('image_pull'), changes: RESTART }, 'environment', false],
  [
    'a ConfigMap that both need',
    {},
    { ...MISSING, changes: IMAGE, reads: [SETTINGS] },
    'configuration',
    false,
  ],
  [
    'one that only the new one needs',
    {},
    { ...MISSING, changes: IMAGE, reads: [SETTINGS], earlierReads: [] },
    'release',
    true,
  ],
  [
    'one that was optional before',
    {},
    { ...MISSING, changes: IMAGE, earlierReads: [{ ...SETTINGS, optional: true }] },
    'release',
    true,
  ],
  ['one that is missing, with the templates unread', {}, MISSING, null, false],
  ['a new image for which no node has room', {}, { ...because('unschedulable'), changes: IMAGE }, null, true],
  [
    'the same, once some new pods serve',
    PART_WAY,
    { ...because('unschedulable'), changes: IMAGE },
    null,
    false,
  ],
  [
    'a new version label for which no node has room',
    {},
    { ...because('unschedulable'), changes: [...IMAGE, ...changed('labels[version]')] },
    null,
    true,
  ],
  [
    'a request for which no node has room',
    {},
    { ...because('unschedulable'), changes: changed('containers[checkout].resources.requests.cpu') },
    'release',
    true,
  ],
  [
    'a change that the controller has not seen',
    { generation: 3, observed: 2 },
    { changes: IMAGE },
    null,
    false,
  ],
])('%s', (_, state, look, kind, hasWayBack) => {
  const { suspect, wayBack } = looked(stalled(state), look).advice;
  expect([suspect?.kind ?? null, wayBack !== null]).toEqual([kind, hasWayBack]);
});

test('a restart of a release that never took over is not put down to the configuration', () => {
  const sets = { '1.4.1': [1], '1.4.2': [4], '1.4.3': [0, 1] };
  expect(looked(stalled({ sets }), { changes: RESTART }).advice.suspect).toBeNull();
});

test('names what the template reads, first and in one sentence', () => {
  const reads = [SETTINGS, { ...SETTINGS, object: 'Secret db' }];
  expect(describeSuspect(looked(stalled(), { changes: RESTART, reads }))).toBe(
    'The suspect is the configuration: the template differs from revision 1 only by a restart, and it reads ConfigMap settings and Secret db.',
  );
});

const RELEASED = [
  quiet(),
  [10, { version: 'b', sets: { a: [4], b: [0, 1] }, says: [MOVING, 'b'] }],
  [20, { sets: { a: [0], b: [4] }, says: [DONE, 'b'] }],
];
const lostAt = (second) => [second, { sets: { a: [0], b: [0, 4] } }];

test.each([
  ['pods are lost soon after a release', [...RELEASED, lostAt(3000)], 'release', 1],
  [
    'they are only being replaced, as after a drain',
    [...RELEASED, [3000, { ...lostAt(3000)[1], look: { cause: { reason: 'starting' }, changes: IMAGE } }]],
    undefined,
    null,
  ],
  ['pods are lost long after it', [...RELEASED, lostAt(4000)], 'environment', null],
  [
    'a fix for that fails too',
    [
      ...RELEASED,
      lostAt(4000),
      [4100, { version: 'c', sets: { a: [0], b: [0, 4], c: [0, 1] }, says: [MOVING, 'c'] }],
      [4200],
    ],
    'environment',
    null,
  ],
  [
    'the old pods are lost during a rollout',
    [quiet(), [9000, RELEASED[1][1]], [9060, { sets: { a: [0, 4], b: [0, 1] } }]],
    'environment',
    null,
  ],
  [
    'going back fails too',
    [
      ...RELEASED,
      lostAt(100),
      [200, { version: 'a', sets: { a: [0, 1, 1, REUSED], b: [0, 4] }, says: [MOVING, 'a'] }],
      [900, { says: [TIMED_OUT, 'a'] }],
    ],
    'environment',
    null,
  ],
])('%s', (_, steps, kind, revision) => {
  const { suspect, wayBack } = play(steps, { recorded: true }).last.advice;
  expect([suspect?.kind, wayBack?.revision ?? null]).toEqual([kind, revision]);
});
