import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { generatedReaders } from '../../scripts/generate-protobuf.ts';
import { readScope } from '../../src/kube/cluster/scope-reader.ts';
import { json } from '../../src/kube/decode/json.ts';
import { KINDS } from '../../src/kube/decode/kinds.ts';
import { protobuf } from '../../src/kube/decode/protobuf.ts';
import { OwnerJoin } from '../../src/kube/join.ts';
import { apiServer } from '../support/api-server.ts';
import { follower } from '../support/follow.ts';
import { FIXTURES } from '../support/objects.ts';
import { check } from '../support/program.ts';
import { sessionOf } from '../support/source.ts';

const wire = (name) => readFileSync(`${FIXTURES}/wire/${name}`);
const sending = (status, body) => (response) =>
  response.writeHead(status, { 'content-type': protobuf.mediaType }).end(body);

function decode(format, bytes, kind) {
  const objects = [];
  const { continueToken } = format.page(Buffer.from(bytes), KINDS[kind], (item) => objects.push(item));
  return { objects, continueToken };
}

test('the generated readers are what `npm run generate:protobuf` writes', () => {
  for (const [path, text] of generatedReaders()) expect(readFileSync(path, 'utf8')).toBe(text);
});

test('an unchanged object is not decoded again, and a changed one is', () => {
  const of = { ...KINDS.Deployment, decoded: new Map() };
  const read = (bytes) => {
    const objects = [];
    protobuf.page(bytes, of, (item) => objects.push(item));
    return objects;
  };
  const before = read(wire('deployments.pb'));
  const changed = wire('deployments.pb');
  changed.write('0', changed.indexOf(`${before[0].uid}2`) + before[0].uid.length + 2);
  expect(read(changed).map((object, at) => object === before[at])).toEqual([false, true, true]);
});

test('a login in an image is hidden in protobuf too', () => {
  const bytes = wire('every-field-deployments.pb').toString('latin1').replaceAll('migrate:3', 'c:pw@h/mi');
  const [{ template }] = decode(protobuf, Buffer.from(bytes, 'latin1'), 'Deployment').objects;
  expect(template.initContainers[0].image).toBe('***@h/mi');
});

test('protobuf and JSON give the same census', () => {
  const censusIn = (format, extension) => {
    const read = (kind) => decode(format, wire(`${kind.toLowerCase()}s.${extension}`), kind).objects;
    const join = new OwnerJoin(read('Deployment'));
    for (const set of read('ReplicaSet')) join.add(set);
    const rows = follower().list({ families: join.families(), dumpedAt: 0 }, null);
    expect(
      rows.map(
        ({ status: { deployment, newSet } }) =>
          deployment.template.fingerprint === newSet.template.fingerprint,
      ),
    ).toEqual([true, true, true]);
    return JSON.parse(JSON.stringify(rows, (key, value) => (key === 'fingerprint' ? undefined : value)));
  };
  expect(censusIn(protobuf, 'pb')).toEqual(censusIn(json, 'json'));
});

test('an error that comes as protobuf is read too', async () => {
  const api = await apiServer([]);
  api.intercept = () => sending(403, wire('forbidden.pb'));
  expect((await check(api.args)).stderr).toContain('--serviceaccount=default:nobody');
});

test('a server that mixes formats is asked for JSON alone', async () => {
  const itemsOf = (kind) =>
    JSON.parse(wire(`${kind.toLowerCase()}s.json`)).items.map((item) => ({ kind, ...item }));
  const api = await apiServer([...itemsOf('Deployment'), ...itemsOf('ReplicaSet')]);
  api.intercept = ({ kind, headers }) =>
    kind === 'ReplicaSet' && headers.accept.includes('protobuf') && sending(200, wire('replicasets.pb'));
  expect((await check([...api.args, 'checkout'])).stdout).toMatch(
    /new=checkout-\w+ old=checkout-\w+ tag=surge_over,stale,stalled/,
  );
  expect(api.calls.at(-1).headers.accept).toBe('application/json');
});

describe.each(['Deployment', 'ReplicaSet'])('a damaged %sList', (kind) => {
  const bytes = wire(`${kind.toLowerCase()}s.pb`);
  const shape = ({ objects, continueToken }) =>
    `${objects.length} items, ${continueToken ? 'more' : 'no more'}`;
  const whole = shape(decode(protobuf, bytes, kind));
  /** Damage inside a value cannot be detected, but it must not cost an item or the continue token. */
  function isRefusedOrWhole(damaged) {
    try {
      return shape(decode(protobuf, damaged, kind)) === whole;
    } catch (error) {
      return /^it(s| is) protobuf/.test(error.message);
    }
  }

  test('cut at any length is refused or whole', () => {
    expect([...bytes.keys()].filter((length) => !isRefusedOrWhole(bytes.subarray(0, length)))).toEqual([]);
  });

  test('with any value in any byte of its framing is refused or whole', () => {
    const failures = [];
    for (let position = 0; position < 60; position++) {
      for (let value = 0; value < 256; value++)
        if (!isRefusedOrWhole(Buffer.from(bytes).fill(value, position, position + 1)))
          failures.push([position, value]);
    }
    expect(failures).toEqual([]);
  });

  test('with bytes changed, added or removed at random is refused or whole', () => {
    const edit = fc.tuple(fc.nat(bytes.length), fc.nat(4), fc.uint8Array({ maxLength: 4 }), fc.boolean());
    const apply = (sofar, [at, removed, added, inPlace]) =>
      Buffer.concat([sofar.subarray(0, at), added, sofar.subarray(at + (inPlace ? added.length : removed))]);
    fc.assert(
      fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) =>
        isRefusedOrWhole(edits.reduce(apply, bytes)),
      ),
      { seed: 4, numRuns: 5000 },
    );
  });
});

test('lists whose second page fails leave nothing to pile up', async () => {
  const [first] = decode(protobuf, wire('deployments.pb'), 'Deployment').objects;
  const api = await apiServer([]);
  const session = await sessionOf(api);
  const known = await readScope({ ...session }, undefined, 0);
  // The recorded page has more to come. In each round its first Deployment has another resource version.
  for (let round = 0; round < 10; round++) {
    const version = String(round).padStart(first.resourceVersion.length, '0');
    const page = wire('deployments.pb')
      .toString('latin1')
      .replace(`${first.uid}2\x03${first.resourceVersion}`, `${first.uid}2\x03${version}`);
    api.intercept = ({ query }) =>
      query.has('continue') ? sending(403, '') : sending(200, Buffer.from(page, 'latin1'));
    await expect(readScope(session, known, 0)).rejects.toMatchObject({ reason: 'forbidden' });
  }
  expect([...known.decoded.values()].filter(({ uid }) => uid === first.uid)).toMatchObject([
    { resourceVersion: '009' },
  ]);
});

test.each([
  [undefined, true],
  [0, true],
  [1, false],
  [2, true],
])(
  'a set of generation 2 whose status names generation %s is observed: %s',
  (observedGeneration, observed) => {
    const item = {
      metadata: { name: 'web', generation: 2 },
      spec: { template: {} },
      status: { observedGeneration },
    };
    expect(KINDS.ReplicaSet.fromPlain(item).set.observed).toBe(observed);
  },
);
