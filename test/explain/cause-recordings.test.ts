import { describe, expect, test } from 'vitest';
import { diagnose } from '../../src/status/cause.ts';
import { podFromPlain } from '../../src/kube/decode/pod.ts';
import { mayHaveCrashedLately } from '../../src/status/crashes.ts';
import { recordings } from './recordings.ts';

describe.each(recordings)('$name, at every second', ({ cause, failingBy, seconds, objectsAt, timeAt }) => {
  const sights = Array.from({ length: seconds + 1 }, (_, second) => {
    const objects = objectsAt(second);
    const set = objects.find(
      ({ kind, metadata }) =>
        kind === 'ReplicaSet' && metadata.annotations['deployment.kubernetes.io/revision'] === '2',
    );
    const pods = objects
      .filter(({ kind }) => kind === 'Pod')
      .map((pod) => podFromPlain(pod))
      .filter((pod) => pod.setUid === set?.metadata.uid);
    return { second, set, ...diagnose(pods, timeAt(second)) };
  });
  const failing = sights.filter((sight) => sight.failing);

  test(`ends with the cause ${cause}`, () => {
    expect(sights.at(-1)?.cause?.reason ?? null).toBe(cause);
  });

  test(failingBy === null ? 'is never failing' : `is failing by ${failingBy} s, with no gap`, () => {
    if (failingBy === null) return expect(failing).toEqual([]);
    expect(failing[0]?.second).toBeGreaterThanOrEqual(90);
    expect(failing[0]?.second).toBeLessThanOrEqual(failingBy);
    expect(failing).toEqual(sights.slice(failing[0]?.second));
    for (const sight of failing) {
      expect(sight.cause?.reason).toBe(cause);
      expect(sight.failingSince).toBeLessThanOrEqual(timeAt(sight.second));
    }
  });

  test('gets a look whenever it is failing with its pod available', () => {
    const overlooked = failing.filter(({ set, second }) => {
      const status = set.metadata.managedFields.find((entry: { subresource?: string }) => entry.subresource);
      const times = {
        createdAt: Date.parse(set.metadata.creationTimestamp),
        statusWrittenAt: Date.parse(status.time),
      };
      return set.status.availableReplicas > 0 && !mayHaveCrashedLately(times, timeAt(second));
    });
    expect(overlooked).toEqual([]);
  });
});
