import { describe, expect, test } from 'vitest';
import { podFromPlain } from '../../src/kube/decode/pod.ts';
import { diagnose } from '../../src/status/cause.ts';
import { mayHaveCrashedLately } from '../../src/status/crashes.ts';
import { causeDetail, describeCause } from '../../src/words/causes.ts';
import { at, EPOCH, family, listOf } from '../support/objects.ts';
import { check } from '../support/program.ts';
import { container, ended, pod, running, waiting } from './pods.ts';

const DAY = 86_400;
const READY = { ready: true };
const backOff = (length) => waiting('CrashLoopBackOff', `back-off ${length} restarting failed container=app`);
const judge = (pods, second) => diagnose(pods.map(podFromPlain), EPOCH + second * 1000);
const LOOPING = container(backOff('40s'), 3, ended(70, 72));
const HEALTHY = pod([container(running(5), 0, {}, READY)]);

describe('one container', () => {
  // prettier-ignore
  test.each([
    ['a failed pull just before 90 s', container(waiting('ErrImagePull')), 89, 'image_pull', false],
    ['a failed pull at 90 s', container(waiting('ImagePullBackOff')), 90, 'image_pull', true],
    ['a refused user at 90 s', container(waiting('CreateContainerConfigError')), 90, 'container_config', true],
    ['a second restart', container(backOff('20s'), 2, ended(30, 32)), 500, 'crash_loop', false],
    ['a third restart', LOOPING, 80, 'crash_loop', true],
    ['exiting with 0 again and again', container(ended(70, 71, 'Completed', 0), 3), 80, 'crash_loop', true],
    ['running between crashes', container(running(100), 3, ended(70, 72), READY), 219, 'crash_loop', true],
    ['running with no last state', container(running(100), 3), 110, 'crash_loop', true],
    ['ready for two minutes after a loop', container(running(100), 3, ended(70, 72), READY), 220, null, false],
    ['unready for two minutes after a loop', container(running(100), 3, ended(70, 72)), 220, 'not_ready', false],
    ['a leak that takes five minutes', container(running(1000), 3, ended(660, 960, 'OOMKilled'), READY), 1400, 'out_of_memory', true],
    ['a crash after a long run', container(ended(100, 800), 3, ended(70, 72)), 801, 'crash_loop', false],
    ['a restart after a long run', container(running(DAY), 9, ended(100, DAY), READY), DAY + 5, null, false],
    ['an old count and two new crashes', container(backOff('10s'), 4, ended(DAY, DAY + 2)), DAY + 5, 'crash_loop', false],
    ['an old count and a restart after 10 s', container(running(DAY + 12), 5, ended(DAY, DAY + 2)), DAY + 13, 'crash_loop', false],
    ['an old pod in a new loop', container(backOff('1m20s'), 7, ended(DAY, DAY + 2)), DAY + 5, 'crash_loop', true],
    ['an old pod between new crashes', container(running(DAY + 42), 7, ended(DAY, DAY + 2)), DAY + 43, 'crash_loop', true],
    ['an old count and a third crash', container(backOff('20s'), 5, ended(DAY, DAY + 2)), DAY + 5, 'crash_loop', false],
    ['three restarts in half an hour, the last at once', container(running(1801), 3, ended(1700, 1800)), 1805, 'crash_loop', false],
    ['an old count and no last state', container(running(DAY), 3), DAY + 5, 'not_ready', false],
    ['a worker that is done, in its back-off', container(backOff('40s'), 3, ended(100, 160, 'Completed', 0)), 170, 'starting', false],
    ['a worker at work again', container(running(200), 3, ended(100, 160, 'Completed', 0), READY), 210, null, false],
    ['a failed pull at a restart', container(waiting('ErrImagePull'), 0, ended(5, DAY)), DAY + 89, 'image_pull', false],
    ['the same 90 s later', container(waiting('ErrImagePull'), 0, ended(5, DAY)), DAY + 90, 'image_pull', true],
    ['a failed pull that had to wait for its back-off', container(waiting('ErrImagePull'), 2, ended(900, 902)), 1011, 'image_pull', false],
    ['being created for an hour', container(waiting('ContainerCreating')), 3600, 'starting', false],
  ])('%s', (_, status, second, reason, failing) => {
    const result = judge([pod([status])], second);
    expect([result.cause?.reason ?? null, result.failing]).toEqual([reason, failing]);
  });

  test('a command that cannot start has the epoch as its start, which is no long run', () => {
    const never = ended(0, 70, 'StartError', 128);
    never.terminated.startedAt = '1970-01-01T00:00:00Z';
    const { failing, cause } = judge([pod([container(waiting('RunContainerError'), 3, never)])], 80);
    expect([failing, cause.reason, causeDetail(cause)]).toEqual([
      true,
      'crash_loop',
      'its command cannot be started, 3 restarts',
    ]);
  });
});

test.each([
  ['CreateContainerConfigError', 'secret "db" not found', 'Secret db does not exist'],
  ['CreateContainerConfigError', "couldn't find key url in Secret shop/db", 'Secret db has no key url'],
  [
    'CreateContainerConfigError',
    'container has runAsNonRoot and image will run as root (pod: "x")',
    'runAsNonRoot is set, and it would run as root',
  ],
  ['ErrImagePull', 'failed to resolve reference "a:1": a:1: not found', 'the registry has no such image'],
  ['ErrImagePull', 'GET https://r.example/?sig=abc: 403 Forbidden', 'the registry refuses access'],
  ['CreateContainerError', 'bad variable A=hunter2', 'the kubelet reports CreateContainerError'],
])('%s: %s', (reason, message, detail) => {
  expect(causeDetail(judge([pod([container(waiting(reason, message))])], 1).cause)).toBe(detail);
});

describe('several pods', () => {
  test.each([
    [1, 1, false],
    [2, 2, true],
    [2, 3, false],
    [3, 3, true],
  ])('%i in a crash loop beside %i that serve or start are failing: %s', (looping, others, failing) => {
    for (const other of [HEALTHY, pod([container(waiting('ContainerCreating'))])]) {
      const pods = [...Array(others).fill(other), ...Array(looping).fill(pod([LOOPING]))];
      expect(judge(pods, 80)).toMatchObject({ failing, cause: { reason: 'crash_loop', pods: looping } });
    }
  });

  test('evicted, finished and terminating ones do not count', () => {
    const gone = (statuses) => [
      pod(statuses, { phase: 'Failed' }),
      pod(statuses, { phase: 'Succeeded' }),
      pod(statuses, { metadata: { deletionTimestamp: at(70) } }),
    ];
    expect(judge([...gone(HEALTHY.status.containerStatuses), pod([LOOPING])], 80).failing).toBe(true);
    expect(judge(gone([LOOPING]), 80)).toMatchObject({ cause: null, failing: false, failingSince: null });
  });

  test('they may fail in different ways, and are failing from when the last one was', () => {
    expect(judge([pod([LOOPING]), pod([container(waiting('ErrImagePull'))])], 100)).toMatchObject({
      failing: true,
      failingSince: EPOCH + 90_000,
    });
  });
});

test('a sidecar counts, and an init container that came right in the end does not', () => {
  const withInit = (status, restartPolicy?) =>
    pod(HEALTHY.status.containerStatuses, {
      initContainerStatuses: [{ ...status, name: 'first' }],
      spec: { initContainers: [{ name: 'first', restartPolicy }] },
    });
  const exited = container(ended(70, 71, 'Completed', 0), 4, ended(30, 31));
  expect(judge([withInit(exited)], 80).cause).toBeNull();
  expect(judge([withInit(exited, 'Always')], 80)).toMatchObject({
    failing: true,
    cause: { reason: 'crash_loop', container: 'first' },
  });
});

describe('the 90 seconds', () => {
  const PULL = container(waiting('ErrImagePull'));
  const condition = (type, status, second) => ({
    conditions: [{ type, status, lastTransitionTime: at(second) }],
  });
  test.each([
    [
      'an init container',
      { initContainerStatuses: [container(ended(1, 300, 'Completed', 0), 0, {}, { name: 'first' })] },
      390,
    ],
    ["a sidecar's startup probe", condition('Initialized', 'True', 300), 390],
    [
      'the container before it',
      { containerStatuses: [container(running(300), 0, {}, { name: 'first' }), PULL] },
      390,
    ],
    ['a restart that left no times', condition('ContainersReady', 'False', 300), 390],
    ['a slow volume', condition('PodReadyToStartContainers', 'True', 300), 330],
  ])('wait for %s', (_, status, due) => {
    expect([due - 1, due].map((second) => judge([pod([PULL], status)], second).failing)).toEqual([
      false,
      true,
    ]);
  });
});

test('a run that a liveness probe ends with code 0 is a crash, since it was never ready', () => {
  const conditions = [{ type: 'ContainersReady', status: 'False', lastTransitionTime: at(0) }];
  const killed = pod([container(backOff('40s'), 3, ended(100, 160, 'Completed', 0))], { conditions });
  expect(judge([killed], 170)).toMatchObject({ failing: true, cause: { reason: 'crash_loop' } });
});

describe('over several looks', () => {
  const failingAt = (...looks) => {
    let crashes;
    return looks.map(([second, status]) => {
      const found = diagnose([podFromPlain(pod([status]))], EPOCH + second * 1000, crashes);
      ({ crashes } = found);
      return found.failing;
    });
  };
  test('restarts that were seen to happen are proof, on a node whose back-off is short', () => {
    const look = (count) => [
      DAY + count,
      container(backOff('1s'), count, ended(DAY + count - 1, DAY + count)),
    ];
    expect(failingAt(look(10), look(12), look(13))).toEqual([false, false, true]);
  });
  test('a loop goes on while the kubelet leaves the last state out', () => {
    const looping = [DAY + 5, container(backOff('1m20s'), 7, ended(DAY, DAY + 2))];
    const blank = (second) => [DAY + second, container(running(DAY + 85), 8, {}, READY)];
    expect(failingAt(looping, blank(90), blank(400))).toEqual([true, true, false]);
  });
});

test('pods are rejected only again and again, and until one is admitted', () => {
  const refused = (second) => pod([], { phase: 'Failed', reason: 'OutOfcpu', startTime: at(second) });
  const evicted = pod([], { phase: 'Failed', reason: 'Evicted', message: 'The node was low on memory.' });
  const admitted = pod([container(running(40), 0, {}, READY)], { startTime: at(40) });
  const reasonOf = (pods, second = 60) => judge(pods, second).cause?.reason;
  const three = [10, 20, 30].map(refused);
  expect(judge(three, 60)).toMatchObject({ failing: false, cause: { reason: 'rejected', pods: 3 } });
  expect([
    reasonOf([...three.slice(1), evicted]),
    reasonOf([...three, admitted]),
    reasonOf(three, 700),
  ]).toEqual(Array(3).fill(undefined));
});

test('out of memory names the limit', () => {
  const spec = { containers: [{ name: 'app', resources: { limits: { memory: '64Mi' } } }] };
  const killed = pod([container(backOff('40s'), 4, ended(70, 72, 'OOMKilled', 137))], { spec });
  expect(describeCause(judge([killed], 80).cause)).toBe(
    'Out of memory (container app, 1 pod): limit 64Mi, 4 restarts.',
  );
});

test("a dump is dated by its newest time, which may be a Pod's", async () => {
  const failingAt = async (second) => {
    const items = family({ version: 'a', replicas: 1, sets: { a: [0, 1] } });
    const metadata = { managedFields: [{ time: at(second) }] };
    const stdin = listOf([...items, pod([container(waiting('ErrImagePull'))], { set: items[1], metadata })]);
    return (await check(['--from-file=-', '--pods'], { stdin })).stdout.includes('failing');
  };
  expect([await failingAt(89), await failingAt(90)]).toEqual([false, true]);
});

test('a set is suspected for ten minutes after its status changed, unless it was too young to loop', () => {
  const suspected = (written, now) =>
    mayHaveCrashedLately({ createdAt: 0, statusWrittenAt: written * 1000 }, now * 1000);
  expect([suspected(30, 629), suspected(30, 630), suspected(29, 40)]).toEqual([true, false, false]);
});

test('a malformed Pod is named, and its values are not quoted', () => {
  const result = podFromPlain(pod([container(running(1), 'hunter2')]));
  expect(result).toMatchObject({
    kind: 'Pod',
    name: 'web-x',
    problem: expect.stringMatching(/restartCount/),
  });
  expect(result.problem).not.toContain('hunter2');
});

describe('evictions', () => {
  const OWN = 'Pod ephemeral local storage usage exceeds the total limit of containers 20Mi. ';
  const evicted = (from, message = OWN) =>
    pod([container(ended(from, from + 100))], {
      metadata: { creationTimestamp: at(from) },
      startTime: at(from),
      phase: 'Failed',
      reason: 'Evicted',
      message,
    });
  const three = (message) => [0, 100, 200].map((from) => evicted(from, message));

  test.each([
    [OWN, '20Mi'],
    ['Container app exceeded its local ephemeral storage limit "1Gi". ', '1Gi'],
    ['Usage of EmptyDir volume "cache" exceeds the limit "1Mi". ', '1Mi'],
  ])('three in a row are failing, although the next pod serves: %s', (message, quote) => {
    expect(judge([...three(message), HEALTHY], 310)).toMatchObject({
      failing: true,
      cause: { reason: 'evicted', pods: 3, quote },
    });
  });

  test.each([
    ['two', [evicted(100), evicted(200), HEALTHY], 310],
    ['three that the next pod has outlasted', [...three(), HEALTHY], 501],
    ['three among many that serve', [...three(), ...Array(7).fill(HEALTHY)], 310],
    ["three for their node's sake", [...three('The node was low on resource: memory. '), HEALTHY], 310],
  ])('%s are not', (_, pods, now) => expect(judge(pods, now).failing).toBe(false));
});

test.each([-420, 0, 420])("a node's clock that is %i s off changes no verdict", (error) => {
  const metadata = { creationTimestamp: at(0), managedFields: [{ time: at(1) }] };
  const pods = [pod([container(waiting('ImagePullBackOff'))], { metadata, startTime: at(1 + error) })];
  expect([85, 95].map((now) => judge(pods, now).failing)).toEqual([false, true]);
});
