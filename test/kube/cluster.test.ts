import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { protobuf } from '../../src/kube/decode/protobuf.ts';
import { apiServer, sendJson, sendStatus } from '../support/api-server.ts';
import { FIXTURES, quietFleet, recording } from '../support/objects.ts';
import { check, serve } from '../support/program.ts';
import { sourceOf } from '../support/source.ts';

const gzipped = (bytes) => (response) =>
  response.writeHead(200, { 'content-type': 'application/json', 'content-encoding': 'gzip' }).end(bytes);

test('requests are paged, named, ask for protobuf and gzip, and share a connection', async () => {
  const api = await apiServer(quietFleet(5), { pageSize: 2 });
  api.intercept = () => (response, list) => gzipped(gzipSync(JSON.stringify(list)))(response);
  expect((await check(api.args)).stdout.match(/tag=quiet/g)).toHaveLength(5);
  expect(api.calls.map(({ url }) => url).slice(0, 2)).toEqual([
    '/apis/apps/v1/deployments?limit=500',
    '/apis/apps/v1/deployments?limit=500&continue=2',
  ]);
  expect(api.calls[0].headers).toMatchObject({
    accept: 'application/vnd.kubernetes.protobuf, application/json',
    'accept-encoding': 'gzip',
    'user-agent': expect.stringMatching(/^rollout-census\/\d/),
  });
  expect([api.calls.length, api.connections]).toEqual([6, 1]);
});

test('an empty page with a continue token is not the end', async () => {
  const api = await apiServer(quietFleet(2));
  api.intercept = ({ query }) =>
    !query.has('continue') &&
    ((response, list) => sendJson(response, 200, { ...list, items: [], metadata: { continue: '0' } }));
  expect((await check(api.args)).stdout.match(/tag=quiet/g)).toHaveLength(2);
});

test.each([
  [2, 50],
  [1, 200],
  [3, 200],
])('at most %i requests are in flight when each takes %i ms, and all is read', async (concurrency, takes) => {
  const api = await apiServer(quietFleet(4, { namespaces: 4 }));
  const open = new Set();
  let most = 0;
  api.intercept = () => (response, list) => {
    const { socket } = response;
    open.add(socket);
    // A socket that was closed in the same moment is only known to be so after this round of events.
    setImmediate(() => (most = Math.max(most, [...open].filter(({ readable }) => readable).length)));
    setTimeout(() => {
      open.delete(socket);
      sendJson(response, 200, list);
    }, takes);
  };
  // The queue's patience is then 150 ms, and at one request a time the last scope waits past its refresh timeout.
  const args = [
    `--concurrency=${concurrency}`,
    '--refresh-timeout=1500ms',
    '-n',
    'team-0,team-1,team-2,team-3',
  ];
  expect(await check([...api.args, ...args])).toMatchObject({ code: 0, stderr: '' });
  expect(most).toBe(concurrency);
});

test('a distant server is asked nothing twice', async () => {
  const api = await apiServer(quietFleet(2, { namespaces: 2 }));
  api.intercept = () => (response, list) => setTimeout(sendJson, 200, response, 200, list);
  await check([...api.args, '--concurrency=1', '-n', 'team-0,team-1']);
  expect([api.calls.length, api.connections]).toEqual([4, 1]);
});

test('an answer is decoded by its Content-Type alone', async () => {
  const api = await apiServer(quietFleet(1));
  api.intercept = () => (response, list) => sendJson(response, 200, list, { 'content-type': 'text/plain' });
  expect(await check(api.args)).toMatchObject({ code: 2, stderr: expect.stringContaining('Content-Type') });
});

describe('a server that sometimes answers in JSON', () => {
  const wire = (name) => readFileSync(`${FIXTURES}/wire/${name}`);
  const field = (number, bytes) => Buffer.concat([Buffer.from([number * 8 + 2, bytes.length]), bytes]);
  const emptyList = (kind) =>
    Buffer.concat([
      Buffer.from('k8s\0'),
      field(1, field(2, Buffer.from(`${kind}List`))),
      field(2, field(1, Buffer.alloc(0))),
    ]);

  /** Gives a read in which these kinds come as JSON. It returns the fingerprints of each family. */
  async function recorded() {
    const items = ['Deployment', 'ReplicaSet'].flatMap((kind) =>
      JSON.parse(wire(`${kind.toLowerCase()}s.json`)).items.map((item) => ({ ...item, kind })),
    );
    // With these, the sets of a census in JSON are worth keeping until the next sweep.
    const ballast = quietFleet(1, { history: 1000 }).slice(1);
    const api = await apiServer([...items, ...ballast]);
    const { read } = await sourceOf(api);
    return async (...asJson) => {
      api.intercept = ({ kind, headers, query }) =>
        !asJson.includes(kind) &&
        headers.accept.includes(protobuf.mediaType) &&
        ((response) =>
          response
            .writeHead(200, { 'content-type': protobuf.mediaType })
            .end(query.has('continue') ? emptyList(kind) : wire(`${kind.toLowerCase()}s.pb`)));
      return (await read()).families.map(({ deployment, sets }) =>
        [deployment, ...sets].map(({ template }) => template.fingerprint),
      );
    };
  }

  test.each(['Deployment', 'ReplicaSet'])('%ss in JSON make that census JSON, and no other', async (kind) => {
    const inJson = await (await recorded())('Deployment', 'ReplicaSet');
    const read = await recorded();
    const inProtobuf = await read();
    expect(inProtobuf.some(([own, ...sets]) => sets.includes(own))).toBe(true);
    expect(inProtobuf).not.toEqual(inJson);
    expect(await read(kind)).toEqual(inJson);
    expect(await read()).toEqual(inProtobuf);
  });
});

describe('orphans', () => {
  test('a Deployment created between the two lists makes none', async () => {
    const api = await apiServer(quietFleet(1));
    api.intercept = ({ kind }) => void (kind === 'Deployment' && (api.items = quietFleet(2)));
    expect(JSON.parse((await check([...api.args, '-o', 'json'])).stdout)).toMatchObject({
      deployments: [{ name: 'app-0' }],
      orphans: [],
    });
  });

  test('a Deployment left out by a selector or a name makes none', async () => {
    const api = await apiServer(quietFleet(2));
    for (const narrowing of ['--selector=app!=app-1', 'app-0']) {
      expect((await check([...api.args, narrowing])).stdout).toMatch(/^team-0\/app-0 .*\n$/);
    }
  });

  test('a missing owner is confirmed once, not at every refresh', async () => {
    const api = await apiServer(recording('owner-deleted'));
    const exporter = await serve(api.args);
    await expect.poll(() => exporter.metric('refreshes_total'), { timeout: 10_000 }).toBeGreaterThan(3);
    expect((await exporter.census()).orphans).toHaveLength(2);
    expect(api.calls.filter(({ namespace }) => namespace)).toHaveLength(1);
  });
});

test('an empty status is given one more list', async () => {
  const api = await apiServer(recording('brand-new-empty-status'));
  api.intercept = ({ kind }) => void (kind === 'ReplicaSet' && (api.items = recording('healthy-quiet')));
  expect(await check(api.args)).toMatchObject({ code: 0 });
});

test.each([
  [
    'Deployment',
    (items) => (items[0].spec.replicas = 'many'),
    'Deployment team-0/app-0 is malformed and was left out: bad spec.replicas',
    2,
  ],
  ['ReplicaSet', (items) => delete items[1].spec, 'ReplicaSet team-0/app-0-v1 is malformed', 3],
  [
    'strategy',
    (items) => (items[0].spec.strategy.rollingUpdate.maxSurge = 'lots'),
    'maxSurge is not a count',
    2,
  ],
])('one malformed %s is reported, and the rest is still shown', async (_, spoil, message, rows) => {
  const api = await apiServer(quietFleet(3));
  spoil(api.items);
  const { code, stdout, stderr } = await check([...api.args, '-o', 'json']);
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(JSON.parse(stdout)).toMatchObject({ complete: false, deployments: { length: rows }, orphans: [] });

  const exporter = await serve(api.args);
  expect([await exporter.metric('up'), await exporter.metric('malformed_objects')]).toEqual([1, 1]);
  expect((await exporter.get('/')).text).toContain('1 object could not be understood');
  expect(exporter.logs().filter(({ level }) => level === 'warn')).toHaveLength(1);
});

describe('bounds', () => {
  test('a 429 is not retried before its Retry-After, nor waited out when that is minutes', async () => {
    const api = await apiServer(quietFleet(1));
    const times = [];
    api.intercept = () =>
      times.push(performance.now()) === 1 &&
      ((response) => sendStatus(response, 429, 'later', { 'retry-after': '1' }));
    expect(await check(api.args)).toMatchObject({ code: 0 });
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(1000);

    api.intercept = () => (response) => sendStatus(response, 429, 'later', { 'retry-after': '3600' });
    expect(await check(api.args)).toMatchObject({ code: 2, stderr: expect.stringContaining('HTTP 429') });
  });

  test.each([
    [429, 4],
    [410, 3],
    [401, 2],
    [500, 1],
  ])('a lasting %i is tried %i times', async (status, tries) => {
    const api = await apiServer([]);
    api.intercept = () => (response) => sendStatus(response, status);
    await check(api.args);
    expect(api.calls).toHaveLength(tries);
  });

  test('a refresh has an overall deadline', async () => {
    const api = await apiServer(quietFleet(50), { pageSize: 1 });
    api.intercept = () => (response, list) => setTimeout(sendJson, 50, response, 200, list);
    expect(await check([...api.args, '--refresh-timeout=300ms'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--refresh-timeout'),
    });
  });

  test.each([
    ['cut', gzipSync('{"kind":"DeploymentList","items":[]}').subarray(0, -6)],
    ['not gzip', Buffer.from('plain')],
  ])('gzip that is %s is refused', async (_, bytes) => {
    const api = await apiServer([]);
    api.intercept = () => gzipped(bytes);
    expect(await check(api.args)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('the answer is damaged'),
    });
  });
});
