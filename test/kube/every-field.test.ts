// In these recordings each decoded field has a value of its own, so a wrong field number reads a wrong value.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { json } from '../../src/kube/decode/json.ts';
import { KINDS } from '../../src/kube/decode/kinds.ts';
import { protobuf } from '../../src/kube/decode/protobuf.ts';
import { FIXTURES } from '../support/objects.ts';

const FORMATS = { pb: protobuf, json };
const bytesOf = (kind, extension) =>
  readFileSync(`${FIXTURES}/wire/every-field-${KINDS[kind].resource}.${extension}`);

function decode(kind, extension) {
  const objects = [];
  FORMATS[extension].page(bytesOf(kind, extension), KINDS[kind], (object) => objects.push(object));
  expect(objects).toHaveLength(1);
  const [{ set, ...object }] = objects;
  return { ...object, ...set };
}

/** What the API server chose when the object was recorded. */
function stampsOf(kind) {
  const { metadata } = JSON.parse(bytesOf(kind, 'json')).items[0];
  const [statusWrite] = metadata.managedFields.filter(({ subresource }) => subresource);
  const specWrite = metadata.managedFields.findLast(({ subresource }) => !subresource);
  const times = [metadata.creationTimestamp, specWrite.time, statusWrite.time, metadata.deletionTimestamp];
  expect(new Set(times).size).toBe(4);
  const [createdAt, specWrittenAt, statusWrittenAt] = times.map(Date.parse);
  const { uid, resourceVersion } = metadata;
  const writers = metadata.managedFields
    .filter(({ fieldsV1 }) => fieldsV1['f:spec']?.['f:template'])
    .map(({ manager, time }) => ({ name: manager, at: Date.parse(time) }));
  expect(writers.length).toBeGreaterThan(0);
  return {
    uid,
    createdAt,
    specWrittenAt,
    statusWrittenAt,
    ...(kind === 'Deployment' && { resourceVersion, writers }),
  };
}

const SHARED = {
  namespace: 'default',
  generation: 3,
  labels: { app: 'web', team: 'retail', empty: '' },
  template: {
    fingerprint: expect.any(String),
    containers: [
      { name: 'web', image: 'web:1' },
      { name: 'proxy', image: 'proxy:2' },
    ],
    initContainers: [{ name: 'migrate', image: 'migrate:3' }],
  },
};
const EXPECTED = {
  Deployment: {
    name: 'web',
    revision: 31,
    manager: { kind: 'operator', tool: 'Shop', release: 'retail', namespace: null },
    mutedUntil: Date.parse('2030-01-09'),
    deleting: true,
    desired: 30,
    paused: true,
    strategy: { type: 'RollingUpdate', maxSurge: '35%', maxUnavailable: '6' },
    deadlineSeconds: 900,
    minReadySeconds: 7,
    historyLimit: 8,
    selector: [
      { key: 'app', operator: 'In', values: ['web'] },
      { key: 'tier', operator: 'In', values: ['front', 'edge'] },
      { key: 'track', operator: 'NotIn', values: ['canary'] },
      { key: 'app', operator: 'Exists', values: [] },
      { key: 'legacy', operator: 'DoesNotExist', values: [] },
    ],
    observedGeneration: 1,
    counts: { current: 19, updated: 18, ready: 17, available: 16 },
    unavailable: 4,
    terminating: 5,
    conditions: [
      {
        type: 'Progressing',
        status: 'False',
        reason: 'ProgressDeadlineExceeded',
        message: 'ReplicaSet "web-abc" has timed out progressing…',
        updatedAt: Date.parse('2030-01-02'),
        changedAt: Date.parse('2030-01-01'),
      },
    ],
  },
  ReplicaSet: {
    name: 'web-abc',
    controller: { uid: 'uid-of-web', isDeployment: true },
    revision: 32,
    earlierRevisions: [27, 29],
    sizedFor: 33,
    changeCause: { text: 'Faster search', digest: expect.any(String) },
    desired: 25,
    observed: false,
    current: 14,
    ready: 12,
    available: 11,
    podKeys: { uid: stampsOf('ReplicaSet').uid, hash: null },
    failure: 'exceeded quota',
  },
};

describe.each(Object.keys(EXPECTED))('a %s', (kind) => {
  test.each(Object.keys(FORMATS))('is read whole from its .%s', (extension) => {
    expect(decode(kind, extension)).toEqual({ ...SHARED, ...stampsOf(kind), ...EXPECTED[kind] });
  });
});

test.each(Object.keys(FORMATS))('in .%s, a set has the fingerprint of its Deployment', (extension) => {
  const [own, ofSet] = Object.keys(EXPECTED).map((kind) => decode(kind, extension).template.fingerprint);
  expect(ofSet).toBe(own);
});
