// What gives a rollout a fresh deadline, and what must not.
import { describe, expect, test } from 'vitest';
import { badImage, MOVING, play, quiet, REUSED, second } from './timeline.ts';
import { stallsAt } from '../../src/history/rollout.ts';

describe.each([
  ['with', true],
  ['without', false],
])("%s the cluster's own times", (_, recorded) => {
  /** Six of eight new pods are available at second 10, and then `counts`, 400 s apart. */
  const evicted = (...counts) =>
    play(
      [
        quiet({ replicas: 8, sets: { a: [8] } }),
        [10, { version: 'b', sets: { a: [2], b: [6, 7] }, says: [MOVING, 'b'] }],
        ...counts.map((count, index) => [100 + 400 * index, { sets: { a: [2], b: [count, 7] } }]),
      ],
      { recorded },
    ).stalledAt;

  test('pods regained one at a time are progress, until they stop', () => {
    expect(evicted(1, 2, 3, 4, 5, 6, 7)).toEqual([]);
    expect(evicted(1, 2, 3, 3, 3)).toEqual([1700]);
  });

  test('one pod that flaps is not', () => expect(evicted(5, 6, 5, 6)).toEqual([900, 1300]));

  test('pods that flap together are progress only once', () =>
    expect(evicted(1, 6, 1, 6, 1, 6)).toEqual([1300, 1700, 2100]));

  test('a process that starts during a setback counts the pods regained too', () => {
    const count = (pods, more) => ({ sets: { a: [2], b: [pods, 7] }, ...more });
    const during = [0, count(3, { replicas: 8, version: 'b' })];
    expect(play([during, [100, count(2)], [500, count(3)], [1099], [1100]], { recorded }).stalledAt).toEqual([
      1100,
    ]);
  });

  /** A new template every 250 s from second 10, none of which gets a pod available. */
  const touched = (count) =>
    [...'bcdefg'].slice(0, count).map((version, index, versions) => {
      const earlier = Object.fromEntries(versions.slice(0, index).map((tag) => [tag, [0]]));
      const sets = { a: [4], ...earlier, [version]: [0, 1, 1, { created: 10 + 250 * index }] };
      return [10 + 250 * index, { version, sets, says: [MOVING, version] }];
    });
  const stalledAt = (steps, settings = {}) => play([quiet(), ...steps], { recorded, ...settings }).stalledAt;

  test('a single fix gets a fresh deadline', () =>
    expect(stalledAt([...touched(2), [859], [860]])).toEqual([860]));

  test('a third template shares the deadline of the first', () =>
    expect(stalledAt([...touched(3), [609], [610]])).toEqual([610]));

  test('further templates do not clear the stall', () =>
    expect(stalledAt(touched(6))).toEqual([760, 1010, 1260]));

  test('a pod that becomes available does', () => {
    const served = [800, { sets: { a: [3], b: [0], c: [0], d: [0], e: [1, 2] } }];
    expect(stalledAt([...touched(4), served, [1399], [1400]])).toEqual([760, 1400]);
  });

  test('even if the template has changed again by the time that the pod is seen', () => {
    const sets = { a: [3], b: [0], c: [0], d: [0], e: [1], f: [0, 1] };
    expect(stalledAt([...touched(4), [800, { version: 'f', sets }], [1399]])).toEqual([760]);
  });

  test('a pod that is Ready, and never for long enough, does not', () => {
    const ready = [800, { sets: { a: [4], b: [0], c: [0], d: [0], e: [0, 1, 1, { ready: 1 }] } }];
    const { stalledAt, last } = play([quiet(), ...touched(4), ready], { recorded });
    expect([stalledAt, second(last.rollout.lastProgressAt)]).toEqual([[760, 800], 760]);
  });

  test('going back to the release before them gets a fresh deadline', () => {
    const sets = { a: [0, 4, 4, { ...REUSED, revision: 6 }], b: [0], c: [0], d: [0], e: [0, 1] };
    expect(stalledAt([...touched(4), [800, { version: 'a', sets }], [1399], [1400]])).toEqual([760, 1400]);
  });

  test('templates from before first sight count where the cluster shows them, but never for a gate', () => {
    const steps = [
      ...touched(3).map(([time, step]) => [time, { ...step, unseen: true }]),
      [610, { restart: true }],
    ];
    expect(stalledAt(steps)).toEqual(recorded ? [610] : []);
    expect(stalledAt(steps, { onlySeenTemplates: true })).toEqual([]);
  });

  test('a slow read judges the counts by when it began', () =>
    expect(stalledAt([badImage, [70, { takes: 900 }], [980]])).toEqual([980]));

  test('a pause and resume between two sights give a fresh deadline', () => {
    const paused = [100, { paused: true, says: ['DeploymentPaused'], unseen: true }];
    const resumed = [900, { paused: false, says: ['DeploymentResumed', undefined, 900], unseen: true }];
    expect(stalledAt([badImage, paused, resumed, [930], [1499], [1500]])).toEqual([1500]);
  });
});

test('a resume that was not seen counts even after the controller has stopped mentioning it', () => {
  const steps = [
    quiet(),
    badImage,
    [100, { paused: true, says: ['DeploymentPaused'], unseen: true }],
    [900, { paused: false, says: [MOVING, 'b'], unseen: true }],
  ];
  expect(play([...steps, [930], [1499], [1500]], { recorded: true }).stalledAt).toEqual([1500]);
});

test('a Deployment with no deadline of its own is given its minReadySeconds on top of --stall-after', () => {
  const deadline = (minReadySeconds) => {
    const spec = { progressDeadlineSeconds: 2147483647, minReadySeconds };
    return second(stallsAt(play([quiet(spec), badImage]).last));
  };
  expect([299, 300, 900].map(deadline)).toEqual([310, 610, 1210]);
});
