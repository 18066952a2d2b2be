// What `step` makes of Pods, and when it may be left out.
import { describe, expect, test } from 'vitest';
import { podFromPlain } from '../../src/kube/decode/pod.ts';
import { step, stepWithPods } from '../../src/track/step.ts';
import { summarize } from '../../src/words/summary.ts';
import { container, ended, pod, waiting } from '../explain/pods.ts';
import { at, EPOCH, family, listingOf } from '../support/objects.ts';
import { rowWith, V1 } from '../support/past.ts';

const SETTINGS = { stallAfter: 600_000, pods: true };

function listed(row, second, state, statusAt?) {
  const items = family({ version: 'a', ...state });
  if (statusAt) items[1].metadata.managedFields = [{ subresource: 'status', time: at(statusAt) }];
  const time = EPOCH + second * 1000;
  const list = {
    from: time,
    to: time,
    wall: time,
    clockJump: 0,
    isDump: false,
    previous: row?.status.list ?? null,
  };
  return step(row, listingOf(items).families[0], list, SETTINGS);
}
const withPods = (row, pods, set = row.status.newSet) =>
  stepWithPods(
    row,
    set,
    typeof pods === 'string'
      ? { ok: false, failure: { reason: 'forbidden', message: pods, remedy: '' } }
      : { ok: true, pods },
  );
const isAtRest = (row) => row.restsUntil > row.status.list.to;
const WHOLE = { sets: { a: [4] } };

test('sound Pods that were read before the set changed again are read once more', () => {
  const first = listed(undefined, 100, WHOLE, 90);
  expect([first, withPods(first, [])].map(isAtRest)).toEqual([false, true]);
  expect(isAtRest(withPods(listed(first, 130, WHOLE, 120), [], first.status.newSet))).toBe(false);
});

test('a mute that will run out keeps a quiet Deployment from resting', () => {
  const muted = (value) =>
    listed(undefined, 100, { ...WHOLE, metadata: { annotations: { 'rollout-census/mute': value } } });
  expect([at(200), 'true'].map(muted).map(isAtRest)).toEqual([false, true]);
});

test('a row keeps the first time since which it has been failing', () => {
  const down = { sets: { a: [0, 1] }, replicas: 1 };
  const cannotPull = (second) => {
    const plain = pod([container(waiting('ImagePullBackOff'))], {
      set: family({ version: 'a', ...down })[1],
    });
    plain.status.startTime = at(second);
    return [podFromPlain(plain)];
  };
  const first = withPods(listed(undefined, 100, down), cannotPull(0));
  expect(withPods(listed(first, 400, down), cannotPull(200)).diagnosis.failingSince).toBe(EPOCH + 90_000);
});

describe('a diagnosis', () => {
  const down = { sets: { a: [0, 1] }, replicas: 1 };
  const up = { sets: { a: [1] }, replicas: 1 };
  const failing = (status) =>
    withPods(listed(undefined, 100, down, 90), [
      podFromPlain(pod([status], { set: family({ version: 'a', ...down })[1] })),
    ]);
  const PULL = container(waiting('ImagePullBackOff'));
  const LOOP = container(waiting('CrashLoopBackOff'), 3, ended(70, 72));
  const refusedAt = (row, ...list) => withPods(listed(row, ...list), 'Refused.');

  test('stands while the Pods cannot be read, and says how old it is', () => {
    const row = refusedAt(refusedAt(failing(PULL), 130, down, 90), 3700, down, 90);
    expect(row.diagnosis).toMatchObject({ failing: true, cause: { reason: 'image_pull' } });
    expect(summarize(row)).toContain('its Pods cannot be read now, and were last read 1h ago');
  });

  test('ends unread only where the counts disprove it', () => {
    const failingAt = (status, second) => refusedAt(failing(status), second, up, 120).diagnosis.failing;
    expect([failingAt(PULL, 130), failingAt(LOOP, 719), failingAt(LOOP, 720)]).toEqual([false, true, false]);
  });

  test('ends with its incident at a scale to zero, and does not come back with the pods', () => {
    const stopping = listed(failing(LOOP), 130, { replicas: 0, sets: { a: [0, 1, 0] } });
    expect(stopping.diagnosis).toMatchObject({ failing: false, cause: null });
    expect(stopping.incidents.filter(({ endedAt }) => endedAt === null)).toEqual([]);
    expect(listed(stopping, 160, down).diagnosis.failing).toBe(false);
  });
});

test('a quiet row rests until its rollout leaves the metrics, then until it leaves the history, and then for good', () => {
  const state = {
    sets: {
      v1: { ...V1, pods: 0, generation: 2, written: 160 },
      v2: { created: 100, written: 100, pods: 4, status: 160 },
    },
  };
  const restsUntil = (second) => (rowWith(state, second).restsUntil - EPOCH) / 1000;
  expect([3690, 86_401, 86_501].map(restsUntil)).toEqual([3700, 86_500, Infinity]);
});
