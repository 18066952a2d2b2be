// Two Pod features of Kubernetes 1.35 and later. The statuses are written after the kubelet's source.
import { describe, expect, test } from 'vitest';
import { BLANK } from '../../src/gate/kinds.ts';
import { lostAPod, wasDisrupted } from '../../src/gate/lost-pod.ts';
import { podFromPlain } from '../../src/kube/decode/pod.ts';
import { diagnose } from '../../src/status/cause.ts';
import { at, EPOCH } from '../support/objects.ts';
import { container, ended, pod, running } from './pods.ts';
import { cannotPull, DAY, podOf, reportOf, scene, waits } from './scene.ts';

const rowOf = async (items, now?) => (await reportOf(items, now)).deployments[0];
const NEVER = { restartPolicy: 'Never' };
const serving = (name) => container(running(1), 0, {}, { name, ready: true });
const rule = (operator) => ({
  ...NEVER,
  restartPolicyRules: [{ action: 'Restart', exitCodes: { operator, values: [42] } }],
});
const judge = (pods, second) => diagnose(pods.map(podFromPlain), EPOCH + second * 1000);
const failedPod = (index, { policy = NEVER, run = ['Error', 1], metadata = {}, spec = {}, ...status } = {}) =>
  pod([container(ended(index * 20, index * 20 + 15, ...run))], {
    metadata: { name: `web-${index}`, uid: `${index}`, creationTimestamp: at(index * 20), ...metadata },
    spec: { containers: [{ name: 'app', ...policy }], ...spec },
    phase: 'Failed',
    startTime: at(index * 20),
    ...status,
  });

describe('a container with a restart policy of its own', () => {
  test.each([
    ['Never, after a crash', NEVER, 1, true],
    ['Never, after exit code 0', NEVER, 0, true],
    ['OnFailure, after a crash', { restartPolicy: 'OnFailure' }, 1, false],
    ['OnFailure, after exit code 0', { restartPolicy: 'OnFailure' }, 0, true],
    ['a rule for that code', rule('In'), 42, false],
    ['a rule for another code', rule('In'), 1, true],
    ['a rule for all other codes', rule('NotIn'), 1, false],
  ])('beside one that runs: %s', (_, policy, code, failing) => {
    const spec = { containers: [{ name: 'app', ...policy }, { name: 'proxy' }] };
    const pods = [pod([container(ended(1, 60, 'Error', code)), serving('proxy')], { spec })];
    const [early, found] = [judge(pods, 149), judge(pods, 150)];
    expect([found.cause.reason, early.failing, found.failing]).toEqual(['crash_loop', false, failing]);
  });

  test('an init container that succeeds is no trouble', () => {
    const spec = { initContainers: [{ name: 'first', ...NEVER }] };
    const initContainerStatuses = [container(ended(0, 1, 'Completed', 0), 0, {}, { name: 'first' })];
    expect(judge([pod([serving('app')], { spec, initContainerStatuses })], 60).cause).toBeNull();
  });

  const DISRUPTED = { conditions: [{ type: 'DisruptionTarget', status: 'True' }] };
  test.each([
    ['three crashes', 3, {}, 'crash_loop', true],
    ['two crashes', 2, {}, 'crash_loop', false],
    ['three kills for memory', 3, { run: ['OOMKilled', 137] }, 'out_of_memory', true],
    ['workers that were done', 3, { run: ['Completed', 0], phase: 'Succeeded' }, undefined, false],
    ['pods that were deleted', 3, { metadata: { deletionTimestamp: at(55) } }, undefined, false],
    ['pods whose node shut down', 3, { reason: 'Terminated' }, undefined, false],
    ['pods that were preempted', 3, DISRUPTED, undefined, false],
    ["a Job's pods, which its controller counts", 3, { spec: NEVER }, undefined, false],
  ])('alone in its pod: %s', (_, length, how, reason, failing) => {
    const pods = [...Array.from({ length }, (_, index) => failedPod(index, how)), pod([serving('app')])];
    const found = judge(pods, 60);
    expect([found.cause?.reason, found.failing]).toEqual([reason, failing]);
  });

  const replacedAt = (items, seconds) =>
    seconds.map((from, index) => {
      const one = podOf(items[2], 10 + index, () => [container(ended(from, from + 5)), from + 5], { from });
      return { ...one, status: { ...one.status, phase: 'Failed' } };
    });
  const both = (spec) => Object.assign(spec.containers[0], NEVER);
  const starting = (from) => [[waits('ContainerCreating'), { from }]];

  test('a release whose pods keep being replaced is the suspect', async () => {
    const items = scene({ both, pods: starting(DAY + 690) });
    const row = await rowOf([...items, ...replacedAt(items, [DAY + 600, DAY + 630, DAY + 660])]);
    expect(row).toMatchObject({
      tags: expect.arrayContaining(['failing']),
      suspect: { kind: 'release' },
      cause: { reason: 'crash_loop', detail: 'exit code 1, not restarted because of its own restartPolicy' },
      rollbackTo: { revision: 1 },
    });
  });

  test('hours of that do not clear the release', async () => {
    const late = DAY + 3 * 3600;
    const items = scene({ both, finished: true, lostAt: late, pods: Array(4).fill(starting(late)[0]) });
    const suspectAfter = async (...earlier) =>
      (await rowOf([...items, ...replacedAt(items, [...earlier, late - 90, late - 60, late - 30])], late + 5))
        .suspect?.kind;
    expect([await suspectAfter(), await suspectAfter(DAY + 30)]).toEqual(['environment', undefined]);
  });

  test('the gate does not take such a crash for a drain', () => {
    const seen = (count, pods) => ({
      ...BLANK,
      pods: { desired: 1, serving: count },
      podList: pods.map(podFromPlain),
    });
    const { metadata, spec } = failedPod(0);
    const before = seen(1, [pod([serving('app')], { metadata, spec })]);
    const isLost = (...pods) => lostAPod(before, seen(0, pods), wasDisrupted(before, seen(0, pods)));
    const drained = failedPod(0, { metadata: { deletionTimestamp: at(15) } });
    expect([isLost(failedPod(0)), isLost(), isLost(drained)]).toEqual([true, true, false]);
  });
});

describe('a volume that is an image', () => {
  const data = (tag) => (spec) => {
    spec.volumes = [{ name: 'data', image: { reference: `models.example/data:${tag}` } }];
  };
  const newApp = (spec) => (spec.containers[0].image = 'registry.example/web:b');
  const says = (image, why) => [[cannotPull(`failed to pull and unpack image "${image}": ${why}`)]];
  const [V1, V2] = ['models.example/data:1', 'models.example/data:2'];

  // prettier-ignore
  test.each([
    ['a new one does not exist', data(2), says(V2, 'not found'), 'release', 'revision 2'],
    ['it is gone, and the release changed another image', newApp, says(V1, 'not found'), 'environment', 'models.example'],
    ['its registry is down', newApp, says(V1, 'i/o timeout'), 'environment', 'models.example'],
    ['a new one is refused', data(2), says(V2, '401 Unauthorized'), undefined, undefined],
    ["the container's own image does not exist", newApp, says('registry.example/web:b', 'not found'), 'release', 'revision 2'],
    ['the kubelet names no image', newApp, [[cannotPull('manifest unknown')]], undefined, undefined],
  ])('%s', async (_, change, pods, kind, name) => {
    const { suspect, cause } = await rowOf(scene({ both: data(1), change, pods }));
    expect([cause.reason, suspect?.kind, suspect?.name]).toEqual(['image_pull', kind, name]);
  });

  test('the cause names the volume', async () => {
    const { cause } = await rowOf(scene({ change: data(2), pods: says(V2, 'not found') }));
    expect(cause.detail).toBe('the registry has no such image, for volume data');
  });
});
