// What must alert, and when. Minutes count from the incident, at the worst timing.
import { fires } from './promtool.ts';
import * as is from './states.ts';
import { IN_FLIGHT, NO_DEADLINE, NO_FLOOR, RECREATE, set, TIMED_OUT, web } from './states.ts';

export const BEFORE = -Infinity;
export const OLD_SERVES = [
  'The new release (web:2) has',
  'The previous release (web:1) still serves 4 of 4 pods.',
];
export const stalled = (from, more?) => fires('RolloutStalled', 'warning', from, more);
export const unavailable = (from, more?) => fires('RolloutStalledUnavailable', 'critical', from, more);
export const down = (from, more?) => fires('DeploymentDown', 'critical', from, more);
export const belowFloor = (from, more?) => fires('DeploymentBelowFloor', 'warning', from, more);
export const blocked = (from, more?) => fires('DeploymentBlocked', 'warning', from, more);
const unobserved = (from, more?) => fires('DeploymentChangeUnobserved', 'warning', from, more);

const QUOTA = { desired: 1, failure: 'exceeded quota' };
export const quotaBlocks = (spec?) => web([set(2, 0, 0, QUOTA), set(1, 4)], { ...IN_FLIGHT, ...spec });
const noNewSet = (available, spec) => web([set(1, available, 4)], { version: 2, unobserved: true, ...spec });
const SET_REFUSED = { reason: 'ReplicaSetCreateError' };
const everyFewMinutes = (changes) => [3, 8, 13, 18, 23].flatMap(changes);

export const INCIDENTS = {
  'a bad image with old pods serving, then a rollback': {
    story: [
      [BEFORE, is.serving()],
      [0, is.badImage()],
      [10, is.badImage(TIMED_OUT)],
      [20, is.rolledBack()],
    ],
    alerts: [
      stalled(11.5, {
        to: 21.5,
        summary: 'shop/web: the rollout stalled.',
        mentions: OLD_SERVES,
      }),
    ],
  },
  'a bad image under an autoscaler, whose pods take three minutes': {
    story: [
      [BEFORE, is.serving()],
      [0, is.badImage()],
      ...everyFewMinutes((minute, index) => [
        [minute, web([set(2, 0, 1), set(1, 4 + index, 5 + index)], { ...IN_FLIGHT, replicas: 5 + index })],
        [minute + 3, web([set(2, 0, 1), set(1, 5 + index)], { ...IN_FLIGHT, replicas: 5 + index })],
      ]),
    ],
    alerts: [stalled(11.5)],
  },
  'a bad image with a flapping old pod': {
    story: [
      [BEFORE, is.serving()],
      [0, is.badImage()],
      ...everyFewMinutes((minute) => [
        [minute, web([set(2, 0, 1), set(1, 3, 4)], IN_FLIGHT)],
        [minute + 2, is.badImage()],
      ]),
    ],
    alerts: [stalled(11.5)],
  },
  'a bad image with no deadline': {
    story: [
      [BEFORE, is.serving(NO_DEADLINE)],
      [0, is.badImage(NO_DEADLINE)],
    ],
    alerts: [stalled(11.5)],
  },
  'a bad image whose first pod comes one refresh late': {
    story: [
      [BEFORE, is.serving()],
      [0, web([set(2, 0), set(1, 4)], IN_FLIGHT)],
      [0.5, is.badImage()],
    ],
    alerts: [stalled(11.5)],
  },
  'a wedged rollout': {
    story: [
      [BEFORE, is.serving()],
      [0, web([set(1, 4)], { version: 2 })],
    ],
    alerts: [stalled(11.5)],
  },
  'quota blocks a rollout, and is raised: the stall ends with the first pod': {
    story: [
      [BEFORE, is.serving()],
      [0, quotaBlocks()],
      [15, is.badImage()],
    ],
    minutes: 20,
    alerts: [
      blocked(5.5, {
        to: 16.5,
        summary: 'shop/web: new pods were refused.',
        mentions: OLD_SERVES,
      }),
      stalled(11.5, { to: 16.5 }),
    ],
  },
  'quota blocks a rollback': {
    story: [
      [BEFORE, web([set(2, 4), set(1, 0)])],
      [0, web([set(1, 0, 0, { ...QUOTA, revision: 3 }), set(2, 4)])],
    ],
    alerts: [blocked(5.5), stalled(11.5)],
  },
  'quota refuses the ReplicaSet, and then the old pods die': {
    story: [
      [BEFORE, is.serving()],
      [0, noNewSet(4, SET_REFUSED)],
      [20, noNewSet(0, SET_REFUSED)],
    ],
    alerts: [blocked(5.5), unobserved(10.5), stalled(11.5), down(23.5), unavailable(23.5)],
  },
  'a serving Deployment loses every pod, for longer than the rules remember': {
    story: [
      [BEFORE, is.serving()],
      [0, is.outage()],
      [370, is.serving()],
    ],
    minutes: 375,
    alerts: [
      down(3.5, {
        to: 371.5,
        summary: 'shop/web went down.',
        mentions: ['are not ready. Nothing is serving.'],
      }),
      belowFloor(16.5, { to: 371.5 }),
    ],
  },
  'a Deployment with a floor of 0 loses every pod outside a rollout': {
    story: [
      [BEFORE, is.serving({ strategy: NO_FLOOR })],
      [0, is.outage({ strategy: NO_FLOOR })],
    ],
    alerts: [down(3.5)],
  },
  'a Recreate Deployment loses every pod, and a release that does not help resolves nothing': {
    story: [
      [BEFORE, is.serving({ strategy: RECREATE })],
      [0, is.outage({ strategy: RECREATE })],
      [6, web([set(2, 0, 4), set(1, 0)], { ...IN_FLIGHT, strategy: RECREATE })],
    ],
    minutes: 15,
    alerts: [down(3.5)],
  },
  'a paused Recreate Deployment with a change waiting loses every pod': {
    story: [
      [BEFORE, is.serving({ strategy: RECREATE, paused: true, version: 2 })],
      [0, is.outage({ strategy: RECREATE, paused: true, version: 2 })],
    ],
    alerts: [down(3.5)],
  },
  'a rolling update loses every pod': {
    story: [
      [BEFORE, is.serving()],
      [0, web([set(2, 0, 1), set(1, 0, 4)], IN_FLIGHT)],
    ],
    alerts: [down(3.5), stalled(11.5), unavailable(11.5), belowFloor(16.5)],
  },
  'a Recreate rollback never gets ready': {
    story: [
      [BEFORE, is.recreated()],
      [0, is.recreateRollback()],
    ],
    alerts: [
      stalled(11.5),
      unavailable(11.5, {
        summary: 'shop/web: the rollout stalled and left too few pods.',
        mentions: ['The rollback to revision 1 (web:1)', 'Nothing is serving.'],
      }),
    ],
  },
  'a stall below the floor': {
    story: [
      [BEFORE, is.serving()],
      [0, web([set(2, 0, 1), set(1, 2, 4)], IN_FLIGHT)],
    ],
    alerts: [stalled(11.5), unavailable(11.5), belowFloor(16.5)],
  },
  'a first start never gets ready': {
    story: [
      [BEFORE, is.NOTHING],
      [0, is.outage(IN_FLIGHT)],
    ],
    alerts: [stalled(11.5), unavailable(11.5), belowFloor(16.5)],
  },
  'a scale from zero never gets ready': {
    story: [
      [BEFORE, web([set(1, 0)], { replicas: 0 })],
      [0, is.outage()],
    ],
    alerts: [down(16.5), belowFloor(16.5)],
  },
  'the controller does not observe a change': {
    story: [
      [BEFORE, is.serving()],
      [0, noNewSet(4, {})],
    ],
    alerts: [
      unobserved(10.5, {
        summary: 'shop/web: a change was left waiting.',
        mentions: OLD_SERVES,
      }),
      stalled(11.5),
    ],
  },
  'a lasting floor breach is one alert while its counts change': {
    story: [
      [BEFORE, is.serving()],
      [0, web([set(1, 2, 4)])],
      [20, web([set(1, 3, 4)])],
      [25, is.serving()],
    ],
    alerts: [
      belowFloor(16.5, {
        to: 26.5,
        summary: 'shop/web ran short of pods.',
        mentions: ['serves 2 of 4 pods.'],
      }),
    ],
  },
  'a change left paused for a day, counted from the change and through a restart': {
    story: [
      [BEFORE, is.serving({ paused: true })],
      [0, is.serving({ paused: true, version: 2 })],
    ],
    exporters: [{ runs: [BEFORE, 700] }, { runs: [702, Infinity] }],
    minutes: 1442,
    alerts: [
      fires('RolloutLeftPaused', 'info', 1441.5, {
        summary: 'shop/web: a change was left paused.',
        mentions: OLD_SERVES,
      }),
    ],
  },
  'an orphan has pods, until it is scaled to zero': {
    story: [
      [BEFORE, is.serving()],
      [0, is.orphan(4)],
      [65, is.orphan(0)],
    ],
    minutes: 70,
    alerts: [
      fires('ReplicaSetOrphaned', 'info', 61.5, {
        to: 66.5,
        labels: { namespace: 'shop', replicaset: 'web-1' },
        summary: 'ReplicaSet shop/web-1 has pods and no Deployment.',
        description: 'No release will update its pods. It has 4.',
      }),
    ],
  },
};
