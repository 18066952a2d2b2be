// What must be one alert, or none.
import { crashes, podOf } from '../../explain/scene.ts';
import { EPOCH } from '../../support/objects.ts';
import { restartAt } from './exporters.ts';
import { BEFORE, belowFloor, down, stalled } from './incidents.ts';
import { fires, WEB } from './promtool.ts';
import * as is from './states.ts';
import { IN_FLIGHT, set, web } from './states.ts';

const HEALTHY = [[BEFORE, is.serving()]];

/** From minute 0, it is down for five minutes and then up for `up`. It stays up after the last of `rounds`. */
const loop = (up, rounds) => [
  ...HEALTHY,
  ...Array.from({ length: rounds }, (_, round) => [
    [round * (5 + up), is.outage()],
    [round * (5 + up) + 5, is.serving()],
  ]).flat(),
];

/** A loop is also one long dip below the floor. The shipped routing inhibits that alert while the Deployment is down. */
export const LOOPS = {
  'up for 30 s and down for 5 minutes is one alert': {
    story: loop(0.5, 8),
    minutes: 40,
    alerts: [down(3.5), belowFloor(16.5)],
  },
  'so it is when most lists miss the pod': {
    story: loop(0.1, 12),
    minutes: 60,
    alerts: [down(3.5), belowFloor(16.5)],
  },
  'so it is with two replicas, of which one restarts while the pod is up': {
    story: loop(0.5, 8),
    exporters: [{ early: 0.2 }, ...restartAt(13.5)],
    minutes: 40,
    alerts: [down(3.5), belowFloor(16.5)],
  },
  ...Object.fromEntries(
    [13.5, 15].map((minute) => [
      `so it is through a restart at minute ${minute}`,
      { story: loop(0.5, 8), exporters: restartAt(minute), minutes: 40, alerts: [down(3.5), belowFloor(33)] },
    ]),
  ),
  'up for 3 minutes passes for a recovery only once': {
    story: loop(3, 6),
    minutes: 45,
    alerts: [down(3.5, { to: 7.5 }), down(11.5)],
  },
  'a new revision that works resolves it at once': {
    story: [...loop(0.5, 4).slice(0, -1), [19, web([set(2, 4), set(1, 0)])]],
    alerts: [down(3.5, { to: 20.5 }), belowFloor(16.5, { to: 20.5 })],
  },
  'a new revision that has yet to work does not': {
    story: [
      ...loop(0.5, 2).slice(0, -1),
      [10, web([set(2, 0, 1), set(1, 0, 4)], IN_FLIGHT)],
      [10.5, web([set(2, 0, 1), set(1, 4)], IN_FLIGHT)],
      [11, web([set(2, 0, 1), set(1, 0, 4)], IN_FLIGHT)],
    ],
    minutes: 18,
    alerts: [down(3.5), belowFloor(16.5)],
  },
  'a short outage resolves after the pods have served for a minute': {
    story: loop(0, 1),
    alerts: [
      down(3.5, {
        to: 7.5,
        minute: 7,
        summary: 'shop/web went down.',
        mentions: ['between crashes'],
      }),
    ],
  },
  'a loop resolves after they have served for two': {
    story: loop(0.5, 3),
    alerts: [down(3.5, { to: 19.5 }), belowFloor(16.5, { to: 19.5 })],
  },
};

const upTo = (count) => [...Array(count).keys()];
/** `count` Deployments, each in its own namespace. A step is a minute, and those that are down from then on. */
function downAmong(count, ...steps) {
  const storyOf = (index) =>
    [[BEFORE, []], ...steps].map(([minute, lost]) => [
      minute,
      lost.includes(index) ? is.outage() : is.serving(),
    ]);
  const timelines = upTo(count).map((index) => is.objectsOf(storyOf(index)));
  const itemsAt = (minute) =>
    timelines.flatMap((timeline, index) => {
      const [, items] = timeline.findLast(([from]) => from < minute);
      return JSON.parse(JSON.stringify(items).replaceAll('shop', `shop${index}`));
    });
  return { epoch: EPOCH, itemsAt };
}
export const storm = (count) => downAmong(count, [0, upTo(count)]);
/** The same, with the Pods of those that are down, which crash. */
function crashing({ epoch, itemsAt }) {
  const podsOf = (owner) =>
    upTo(4).map((index) => podOf(owner, index, () => crashes(-60), { from: -10_000 }));
  const isDown = ({ kind, status }) => kind === 'ReplicaSet' && !status.readyReplicas;
  return {
    epoch,
    itemsAt: (minute) => [...itemsAt(minute), ...itemsAt(minute).filter(isDown).flatMap(podsOf)],
  };
}
const inShop = (index) => ({ labels: { ...WEB, namespace: `shop${index}` } });
const many = (from, more?) => fires('ManyDeploymentsDown', 'critical', from, { labels: {}, ...more });
const withOthers = (from, more) => fires('DeploymentDownWithOthers', 'warning', from, more);
const separately = (from, more) => fires('DeploymentDownSeparately', 'critical', from, more);
const each = (count, alert = down) => upTo(count).map((index) => alert(3.5, inShop(index)));

const muted = (value) => ({ metadata: { annotations: { 'rollout-census/mute': value } } });
const mutedFrom = (minute, value) => [...HEALTHY, [0, is.badImage()], [minute, is.badImage(muted(value))]];

export const STEERING = {
  'a healthy Deployment has nothing recorded': { story: HEALTHY, recordsNothing: true, alerts: [] },
  'nine Deployments down are no storm': { replay: storm(9), minutes: 5, alerts: each(9) },
  'ten are': {
    replay: storm(10),
    minutes: 5,
    alerts: [
      ...each(10),
      ...each(10, withOthers),
      many(3.5, {
        summary: 'At least 10 Deployments went down.',
        status_page: '/',
        description:
          '10 Deployments in 10 namespaces lost pods together at 00:00 UTC. Check what they share: nodes, the network, a registry or a database.',
      }),
    ],
  },
  'a storm fires with its first alert, though most went down later': {
    replay: downAmong(10, [0, [0]], [0.5, upTo(10)]),
    minutes: 6,
    alerts: [
      many(3.5),
      ...upTo(10).flatMap((index) => [down, withOthers].map((one) => one(index ? 4 : 3.5, inShop(index)))),
    ],
  },
  'a storm stays for five minutes, and its last Deployment is not called resolved with it': {
    replay: downAmong(10, [0, upTo(10)], [4, [0]]),
    minutes: 14,
    alerts: [
      many(3.5, { to: 11.5 }),
      down(3.5, inShop(0)),
      withOthers(3.5, {
        ...inShop(0),
        minute: 13,
        summary: 'shop0/web went down, with many others.',
        mentions: ['Nothing is serving.'],
      }),
      ...upTo(10)
        .slice(1)
        .flatMap((index) => [down, withOthers].map((one) => one(3.5, { ...inShop(index), to: 6.5 }))),
    ],
  },
  'an outage long after a storm began is no part of it': {
    replay: downAmong(11, [0, upTo(10)], [6, upTo(11)]),
    minutes: 12,
    alerts: [
      many(3.5),
      ...each(10),
      ...each(10, withOthers),
      down(9.5, inShop(10)),
      separately(9.5, { ...inShop(10), summary: 'shop10/web went down.', mentions: ['Nothing is serving.'] }),
    ],
  },
  'nor is one from long before': {
    replay: downAmong(10, [0, [0]], [7, upTo(10)]),
    minutes: 12,
    alerts: [
      many(9.5),
      down(3.5, inShop(0)),
      separately(9.5, inShop(0)),
      ...upTo(10)
        .slice(1)
        .flatMap((index) => [down, withOthers].map((one) => one(10.5, inShop(index)))),
    ],
  },
  ...Object.fromEntries(
    [
      [2, 1.5],
      [3, 3.5],
    ].map(([count, minute]) => [
      `${count} Deployments that crash together are failing at minute ${minute}`,
      {
        replay: crashing(storm(count)),
        exporters: [{ settings: { pods: true } }],
        minutes: 5,
        alerts: [
          ...each(count),
          ...upTo(count).map((index) => fires('RolloutFailing', 'warning', minute, inShop(index))),
        ],
      },
    ]),
  ),
  'a mute ends an alert': { story: mutedFrom(15, 'true'), alerts: [stalled(11.5, { to: 16.5 })] },
  'a mute runs out': { story: mutedFrom(5, '2030-01-01T00:20:00Z'), alerts: [stalled(21)] },
  'a mute that cannot be read mutes nothing, and the alert says so': {
    story: mutedFrom(5, 'until Monday'),
    alerts: [
      stalled(11.5, {
        summary: 'shop/web: the rollout stalled.',
        mentions: ['rollout-census/mute annotation is neither true nor a time'],
      }),
    ],
  },
  'a muted namespace raises nothing, even for an orphan': {
    story: [...HEALTHY, [0, is.outage()], [20, is.orphan(4)]],
    exporters: [{ settings: { mutedNamespaces: /^sh.*$/ } }],
    minutes: 85,
    alerts: [],
  },
  'an alert follows a changed team, with no new wait': {
    story: [
      ...HEALTHY,
      [0, is.outage()],
      [6, is.outage({ metadata: { labels: { team: 'search', tier: 'front' } } })],
    ],
    minutes: 12,
    alerts: [down(3.5, { to: 7.5 }), down(7.5, { labels: { ...WEB, label_team: 'search' } })],
  },
};
