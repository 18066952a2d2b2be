// Exporters that restart, fail, or come in twos.
import {
  BEFORE,
  belowFloor,
  blocked,
  down,
  OLD_SERVES,
  quotaBlocks,
  stalled,
  unavailable,
} from './incidents.ts';
import { fires, WEB } from './promtool.ts';
import * as is from './states.ts';
import { IN_FLIGHT, set, web } from './states.ts';

/** No exporter for three minutes, then another pod. */
export const restartAt = (minute, each = {}) => [
  { runs: [BEFORE, minute], ...each },
  { runs: [minute + 3, Infinity], ...each },
];
const blind = (from, more?) =>
  fires('RolloutCensusBlind', 'warning', from, { labels: { scope: '*' }, ...more });
const UNWATCHED = 'Until that is fixed, a stuck rollout there raises no alert.';

const HEALTHY = [[BEFORE, is.serving()]];
// The controller never gives its verdict in these two, so only the stall clock knows.
const BAD_IMAGE = [...HEALTHY, [0, is.badImage()]];
const BAD_ROLLBACK = [
  [BEFORE, is.recreated()],
  [0, is.recreateRollback()],
];
const ONE_HOUR = { progressDeadlineSeconds: 3600 };

/** The stall is resolved as soon as this is seen, while the restarted clock has yet to run out. */
const resolvedBy = (listing) => ({
  story: [...BAD_IMAGE, [20, listing]],
  exporters: restartAt(14),
  alerts: [stalled(11.5, { to: 21.5 })],
});

export const RESTARTS = {
  'a stall that only the clock saw goes on firing, with its annotations': {
    story: BAD_IMAGE,
    exporters: restartAt(14),
    alerts: [
      stalled(11.5, {
        minute: 17,
        summary: 'shop/web: the rollout stalled.',
        mentions: OLD_SERVES,
      }),
    ],
  },
  'so does one with a deadline of an hour': {
    story: [
      [BEFORE, is.serving(ONE_HOUR)],
      [0, is.badImage(ONE_HOUR)],
    ],
    exporters: restartAt(65),
    minutes: 140,
    alerts: [stalled(61.5)],
  },
  'so does a Recreate rollback that no longer looks like a rollout, until a pod is available': {
    story: [...BAD_ROLLBACK, [60, is.recreateRollback(1)]],
    exporters: restartAt(14),
    minutes: 65,
    alerts: [stalled(11.5, { to: 61.5 }), unavailable(11.5, { to: 61.5 })],
  },
  'so does a Recreate rollback that got half way': {
    story: [
      [BEFORE, is.recreated()],
      [0, is.recreateRollback(2)],
    ],
    exporters: restartAt(14),
    alerts: [stalled(11.5)],
  },
  'an old pod coming back does not resolve it': {
    story: [...BAD_IMAGE, [11, web([set(2, 0, 1), set(1, 3, 4)], IN_FLIGHT)], [13, is.badImage()]],
    exporters: restartAt(11.5),
    alerts: [stalled(11.5)],
  },
  'progress resolves it': resolvedBy(web([set(2, 1, 2), set(1, 3)], IN_FLIGHT)),
  'a new release resolves it': resolvedBy(web([set(3, 0, 1), set(2, 0), set(1, 4)], IN_FLIGHT)),
  'a rollback resolves it': resolvedBy(is.rolledBack()),
  'a delete resolves it': resolvedBy(is.NOTHING),
  'a delete that no exporter watched resolves it': {
    story: [...BAD_IMAGE, [15, is.NOTHING]],
    exporters: restartAt(14),
    alerts: [stalled(11.5, { to: 18.5 })],
  },
  'an outage goes on firing': {
    story: [...HEALTHY, [0, is.outage()]],
    exporters: restartAt(6),
    alerts: [down(3.5), belowFloor(16.5)],
  },
  'an outage that no exporter saw begin is still one': {
    story: [...HEALTHY, [0, is.outage()]],
    exporters: restartAt(-1),
    minutes: 10,
    alerts: [down(3.5)],
  },
  'a short outage that ends unwatched fires nothing': {
    story: [...HEALTHY, [0, is.outage()], [1.5, is.serving()]],
    exporters: restartAt(1),
    alerts: [],
  },
  'a Recreate rollback that begins unwatched is not an outage': {
    story: [...BAD_ROLLBACK, [6, is.recreateRollback(4)]],
    exporters: restartAt(-1),
    alerts: [],
  },
  'an incident that ended unwatched lends no time to the next': {
    story: [...HEALTHY, [0, is.outage()], [7, is.serving()], [15, is.outage()], [16.5, is.serving()]],
    exporters: restartAt(6),
    alerts: [down(3.5, { to: 10.5 })],
  },
  'without managedFields, a stall goes on firing': {
    story: BAD_IMAGE,
    recorded: false,
    exporters: restartAt(14),
    alerts: [stalled(11.5)],
  },
  'a ten-minute gap in scrapes resolves nothing': {
    story: [...HEALTHY, [0, web([set(2, 0, 1), set(1, 0, 4)], IN_FLIGHT)]],
    exporters: [{ unscraped: [18, 28] }],
    minutes: 35,
    alerts: [down(3.5), stalled(11.5), unavailable(11.5), belowFloor(16.5), blind(23.5, { to: 29.5 })],
  },
  'a ten-minute gap in scrapes lets no short outage run on': {
    story: [...HEALTHY, [0, is.outage()], [1.5, is.serving()]],
    exporters: [{ unscraped: [1, 11] }],
    alerts: [blind(6.5, { to: 12.5 })],
  },
  'the wait for a blocked rollout does not start again': {
    story: [...HEALTHY, [0, quotaBlocks()]],
    exporters: restartAt(1),
    minutes: 10,
    alerts: [blocked(5.5)],
  },
  'a release that restarts is not covered by one that reads another namespace': {
    story: BAD_IMAGE,
    exporters: [...restartAt(14, { scopes: ['shop'] }), { scopes: ['other'] }],
    alerts: [stalled(11.5)],
  },
  'a target label that differs by pod makes no second alert': {
    story: BAD_IMAGE,
    exporters: [
      { runs: [BEFORE, 14], target: { zone: 'a' } },
      { runs: [13, Infinity], target: { zone: 'b' } },
    ],
    alerts: [stalled(11.5, { labels: { ...WEB, zone: 'a' } })],
  },
};

export const SEVERAL = {
  'two replicas give one alert, which ends when either has seen progress': {
    story: [...BAD_IMAGE, [20, web([set(2, 1, 2), set(1, 3)], IN_FLIGHT)]],
    exporters: [{}, { behind: 0.5 }],
    alerts: [stalled(11.5, { to: 21.5 })],
  },
  'the old data of a replica that cannot list is ignored': {
    story: [...HEALTHY, [0, is.outage()], [1, is.serving()]],
    exporters: [{}, { refused: [0.5, Infinity] }],
    alerts: [],
  },
  'the same Deployment in two clusters is two Deployments': {
    story: BAD_IMAGE,
    exporters: [
      { target: { cluster: 'east' } },
      { target: { cluster: 'west' }, story: [...HEALTHY, [0, web([set(1, 3, 4)])], [14, is.serving()]] },
    ],
    alerts: [
      stalled(11.5, {
        labels: { ...WEB, cluster: 'east' },
        summary: 'shop/web: the rollout stalled.',
        mentions: OLD_SERVES,
      }),
    ],
  },
};

export const FAILURES = {
  'the exporter cannot list, and its old data fires nothing': {
    story: [...HEALTHY, [-1, is.outage()], [0.5, is.serving()]],
    exporters: [{ refused: [0, 25] }],
    alerts: [
      blind(5.5, {
        to: 26.5,
        summary: 'rollout-census has no fresh data on the cluster.',
        description: `The exporter is running but cannot list. ${UNWATCHED}`,
      }),
    ],
  },
  'the exporter hangs': { story: HEALTHY, exporters: [{ hangs: [0, Infinity] }], alerts: [blind(5.5)] },
  'the exporter is gone: that alert stays, and others are kept for six hours': {
    story: [...HEALTHY, [0, is.badImage()]],
    exporters: [{ runs: [BEFORE, 20] }],
    minutes: 400,
    alerts: [
      stalled(11.5, { to: 381.5 }),
      blind(25.5, {
        summary: 'rollout-census has no fresh data on the cluster.',
        description: `The exporter is gone, or Prometheus cannot scrape it. ${UNWATCHED}`,
      }),
    ],
  },
  'the exporter of one cluster is gone': {
    story: HEALTHY,
    exporters: [{ target: { cluster: 'east' }, runs: [BEFORE, 0] }, { target: { cluster: 'west' } }],
    alerts: [blind(5.5, { labels: { cluster: 'east', scope: '*' } })],
  },
  'no exporter was ever scraped, in the three minutes since the rules were loaded': {
    story: HEALTHY,
    exporters: [],
    alerts: [blind(-2)],
  },
  'a namespace that was never readable holds back no other': {
    story: BAD_IMAGE,
    exporters: [{ scopes: ['shop', 'private'] }],
    alerts: [
      stalled(11.5),
      // promtool's clock starts at 0, so here the timestamp 0 takes two minutes to look old.
      blind(0.5, {
        labels: { scope: 'private' },
        summary: 'rollout-census has no fresh data on namespace private.',
        description: `The exporter is running but cannot list. ${UNWATCHED}`,
      }),
    ],
  },
  'an object is malformed, through a restart': {
    story: [...HEALTHY, [0, is.malformed()], [25, is.serving()]],
    exporters: restartAt(18),
    alerts: [
      fires('RolloutCensusMalformedObjects', 'info', 16.5, {
        to: 26.5,
        labels: { scope: '*' },
        summary: 'rollout-census cannot understand some objects in the cluster.',
        description: 'Objects left out of the census: 1. The log of the exporter names them.',
      }),
    ],
  },
};
