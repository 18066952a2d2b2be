// Releases recorded on a real kubelet, played to an exporter with --pods.
import { diagnose } from '../../../src/status/cause.ts';
import { podFromPlain } from '../../../src/kube/decode/pod.ts';
import { recordings } from '../../explain/recordings.ts';
import { restartAt } from './exporters.ts';
import { stalled } from './incidents.ts';
import { fires } from './promtool.ts';

const PODS = { settings: { pods: true } };
const FAILURE = /ErrImage|InvalidImageName|ConfigError|"exitCode":[1-9]/;
const SERVES = 'The previous release (app:1) still serves 1 of 1 pods.';
/** What the message must say: the cause, what changed and what still serves. */
const MENTIONS = {
  'crash-loop': ['is crashing: exit code 3', 'command added', SERVES],
  'image-not-found': ['cannot pull its image', '(app:404)', SERVES],
  'missing-secret': ['Secret db does not exist', 'env DB_PASSWORD added', SERVES],
  'out-of-memory': ['runs out of memory', '24Mi', SERVES],
};

const labelsOf = ({ name }) => ({ namespace: name, deployment: 'web' });
const failing = (recording, from, more?) =>
  fires('RolloutFailing', 'warning', from, { labels: labelsOf(recording), ...more });

/** Minute 0 is this second of the recording. After its end, its last state stands. */
const replayOf = ({ timeAt, objectsAt }, second = 0) => ({
  epoch: timeAt(second),
  itemsAt: (minute) => objectsAt(second + minute * 60),
});

function firstSecond({ seconds, objectsAt, timeAt }, holds) {
  return [...Array(seconds).keys()].find((second) => {
    const born = ({ creationTimestamp }) => Date.parse(creationTimestamp) > timeAt(-2);
    const pods = objectsAt(second).filter(({ kind, metadata }) => kind === 'Pod' && born(metadata));
    return holds(pods, timeAt(second));
  });
}

/** At the worst timing: a list comes a second before the Pods show that it is failing. */
function caseOf(recording) {
  const { name, seconds, failingBy } = recording;
  const minutesFrom = (second) => Math.floor((seconds - second) / 30) / 2 + 1;
  if (failingBy === null)
    return { replay: replayOf(recording), exporters: [PODS], minutes: minutesFrom(0), alerts: [] };
  const failedAt = firstSecond(recording, (pods) => FAILURE.test(JSON.stringify(pods)));
  const missedAt =
    firstSecond(
      recording,
      (pods, now) =>
        diagnose(
          pods.map((pod) => podFromPlain(pod)),
          now,
        ).failing,
    ) - 1;
  const says = MENTIONS[name] && {
    summary: `${name}/web: pods failed to start or stay up.`,
    mentions: MENTIONS[name],
  };
  return {
    replay: replayOf(recording, missedAt),
    exporters: [PODS],
    minutes: minutesFrom(missedAt),
    alerts: [failing(recording, 1.5, says)],
    secondsFromFailure: missedAt - failedAt + 90,
  };
}

const badImage = recordings.find(({ name }) => name === 'image-not-found');
const thenStalls = (exporters, ...others) => ({
  replay: replayOf(badImage),
  exporters,
  minutes: 20,
  alerts: [failing(badImage, 3), stalled(11, { labels: labelsOf(badImage) }), ...others],
});

export const RECORDINGS = {
  ...Object.fromEntries(recordings.map((recording) => [recording.name, caseOf(recording)])),
  'a failing release goes on firing when it stalls': thenStalls([PODS]),
  'and through a restart': thenStalls(restartAt(5, PODS)),
  'and while Pods cannot be read': thenStalls(
    [{ ...PODS, podsRefused: [4, 18] }],
    fires('RolloutCensusBlind', 'warning', 8.5, {
      to: 19.5,
      labels: { scope: '*' },
      summary: 'rollout-census has no fresh data on the cluster.',
      description:
        'The exporter cannot list Pods. Until that is fixed, a failing release there raises no alert before it stalls.',
    }),
  ),
  'and when the replica with the newer list has never read them': thenStalls([
    { ...PODS, early: 0.01 },
    { ...PODS, podsRefused: [-Infinity, Infinity] },
  ]),
};
