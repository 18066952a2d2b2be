import { join } from 'node:path';
import { dump } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { container, ended, pod, running } from '../../explain/pods.ts';
import { apiServer, sendJson, sendStatus } from '../../support/api-server.ts';
import { EPOCH, family, recordingPath } from '../../support/objects.ts';
import { check, scratch } from '../../support/program.ts';

const ROLLING = { version: 'b', sets: { a: [4], b: [0, 1] } };
const DONE = { version: 'b', sets: { a: [0], b: [4] } };
const WAIT = ['--wait', '--interval=10ms', '--soak=0s'];
const fail = (response) => sendStatus(response, 500);
const hang = () => {};

test('rides out brief errors, and mentions them once', async () => {
  const api = await apiServer(family(ROLLING));
  let lists = 0;
  api.intercept = ({ kind }) => {
    if (kind !== 'Deployment') return null;
    if (++lists === 8) api.items = family(DONE);
    return lists > 4 && lists <= 8 && fail;
  };
  const { code, stderr } = await check([...api.args, ...WAIT]);
  expect(code).toBe(0);
  expect(stderr.match(/^\S.*/gm)).toEqual([
    expect.stringMatching(/^shop\/web: The new release \(web:b\) has 0 of 1 pods available/),
    expect.stringMatching(/^warning: .*HTTP 500.*Trying again\.$/),
    expect.stringMatching(/^shop\/web is quiet: Revision 2 \(web:b\) serves 4 of 4 pods\. Waited /),
    expect.stringMatching(/^1 Deployment quiet after /),
  ]);
});

test.each([
  ['fails from the start', 0, fail],
  ['hangs from the start', 0, hang],
  ['fails after a success', 2, fail],
  ['hangs after a success', 2, hang],
])('exits 2 when time is up and the API %s', async (_, answered, answer) => {
  const api = await apiServer(family(ROLLING));
  api.intercept = () => api.calls.length > answered && answer;
  // A first census that ended after the timeout would be the last, so it is given ample time.
  const timeout = `--timeout=${answered > 0 ? '3s' : '50ms'}`;
  const { code, stdout, stderr } = await check([...api.args, ...WAIT, timeout, '-o', 'json']);
  expect([code, JSON.parse(stdout).complete]).toEqual([2, false]);
  expect(stderr).toContain('without a whole census');
});

test('a closer look that hangs until time is up does not hide a rollout that finished meanwhile', async () => {
  const api = await apiServer(family(ROLLING));
  api.intercept = ({ query }) => query.has('fieldSelector') && (() => (api.items = family(DONE)));
  expect(await check([...api.args, ...WAIT, '--timeout=3s'])).toMatchObject({ code: 0 });
});

test('a list that is merely under way when time is up is not blindness', async () => {
  const api = await apiServer(family(ROLLING));
  api.intercept = () => (response, list) =>
    setTimeout(() => response.setHeader('content-type', 'application/json').end(JSON.stringify(list)), 100);
  expect(await check([...api.args, ...WAIT, '--timeout=50ms'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(
      /web is not quiet: [^]*\nTimed out after 50ms, waiting for 1 Deployment\.\n$/,
    ),
  });
});

test('redraws in place on a terminal', async () => {
  const api = await apiServer(family(ROLLING));
  api.intercept = () => void (api.calls.length > 10 && (api.items = family(DONE)));
  const { stderr } = await check([...api.args, ...WAIT, '--soak=200ms'], { terminal: true });
  expect(stderr).toContain('\u001b[2A\u001b[0JWaiting for 1 of 1 Deployment (');
  expect(stderr).toContain('Soaking (');
});

test('a dump that was tidied of its uids can be gated', async () => {
  const [deployment] = family(DONE);
  const text = JSON.stringify({ ...deployment, metadata: { ...deployment.metadata, uid: undefined } });
  const path = scratch().write('dump.json', text);
  expect(await check(['--from-file', path, ...WAIT, '--timeout=1ms', '-f', path])).toMatchObject({ code: 0 });
});

test('also ends at once on a tag given to --fail-on', async () => {
  const args = ['--from-file', recordingPath('quota-blocks-rollout'), ...WAIT, '--fail-on=blocked'];
  expect(await check(args)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/storefront is blocked: .*exceeded quota/),
  });
});

test.each([
  [['--expect-image=web:c'], 'waiting for 1 image.'],
  [['--expect-image=mirror.example/web:b'], 'expect the image as the cluster has it'],
  [['api'], 'give its manifest to -f'],
  [['--all-workloads'], 'Give -f the manifests'],
  [['deployment', 'web'], 'Write deployment/NAME'],
])('%s is answered with "%s"', async (args, words) => {
  const api = await apiServer(family(DONE));
  expect((await check([...api.args, ...WAIT, '--timeout=1ms', ...args])).stderr).toContain(words);
});

test('a release with no pods passes, and is said to be untried', async () => {
  const api = await apiServer(family({ version: 'b', sets: { b: [0] }, replicas: 0 }));
  expect(await check([...api.args, ...WAIT])).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/has not been tried[^]*1 Deployment quiet after \w+; 1 was not tried\.\n$/),
  });
});

test.each([
  ['a slow answer', (response, list) => setTimeout(() => sendJson(response, 200, list), 1400)],
  ['a 429', (response) => sendStatus(response, 429, 'busy', { 'retry-after': '2' })],
])('pods that die during %s fail the soak', async (_, answer) => {
  const api = await apiServer(family(DONE));
  let lists = 0;
  api.intercept = ({ kind }) =>
    kind === 'Deployment' &&
    ++lists === 3 &&
    ((response, list) => {
      answer(response, list);
      api.items = family({ ...DONE, sets: { a: [0], b: [0, 4] } });
    });
  expect(await check([...api.args, ...WAIT, '--soak=1s'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('only 0 of 4 pods were available'),
  });
});

describe('with --pods, pods that are Ready between crashes', () => {
  const crashing = container(running(90), 5, ended(40, 48), { ready: true });

  test('do not pass while Pods are refused', async () => {
    const api = await apiServer(family(DONE));
    api.intercept = ({ kind }) => kind === 'Pod' && ((response) => sendStatus(response, 403));
    expect(await check([...api.args, ...WAIT, '--pods'])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(
        /error: .*kubectl create clusterrole rollout-census-pods --verb=list --resource=pods /,
      ),
    });
  });

  test('without --pods a refusal is said, and the gate goes on', async () => {
    const api = await apiServer(family(DONE));
    api.intercept = ({ kind }) => kind === 'Pod' && ((response) => sendStatus(response, 403));
    const { code, stderr } = await check([...api.args, ...WAIT, '--soak=50ms']);
    expect([code, stderr.match(/goes on without pods\. Cannot list .*--resource=pods/g).length]).toEqual([
      0, 1,
    ]);
    api.calls = [];
    expect(await check([...api.args, ...WAIT, '--no-pods', '--soak=50ms'])).toMatchObject({ code: 0 });
    expect(api.calls.filter(({ kind }) => kind === 'Pod')).toEqual([]);
  });

  test('are found in the last of 70 namespaces', async () => {
    const items = Array.from({ length: 70 }, (_, index) =>
      family({ ...DONE, namespace: `team-${index}` }),
    ).flat();
    const api = await apiServer([...items, pod([crashing], { set: items.at(-1) })]);
    api.now = () => EPOCH + 95_000;
    expect(await check([...api.args, ...WAIT])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/team-69\/web is failing[^]*add --tolerate 5m/),
    });
  });
});

describe('when one read fails', () => {
  const objectOf = (apiVersion, kind, status) => {
    const [{ spec }] = family({ ...DONE, name: 'db' });
    return {
      apiVersion,
      kind,
      metadata: { name: 'db', namespace: 'shop', uid: kind, generation: 1 },
      spec,
      status,
    };
  };
  const SET = objectOf('apps/v1', 'StatefulSet', {
    observedGeneration: 1,
    updatedReplicas: 4,
    availableReplicas: 4,
  });
  const JOB = objectOf('batch/v1', 'Job', { conditions: [{ type: 'Failed', status: 'True' }] });
  const gate = (api) => check([...api.args, ...WAIT, '-f-'], { stdin: JSON.stringify(api.items) });

  test('a failed Job still counts', async () => {
    const api = await apiServer([SET, JOB]);
    api.intercept = ({ kind }) => kind === 'StatefulSet' && fail;
    expect(await gate(api)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Job shop/db has failed'),
    });
  });

  test.each(['Pod', 'StatefulSet'])('a 503 for the first lists of a %s is ridden out', async (failing) => {
    const api = await apiServer([SET]);
    let lists = 0;
    api.intercept = ({ kind }) =>
      kind === failing && ++lists < 4 && ((response) => sendStatus(response, 503));
    expect(await gate(api)).toMatchObject({ code: 0, stderr: expect.stringContaining('HTTP 503') });
  });
});

describe('what is waited for', () => {
  const PLACES = ['default/web', 'shop/web', 'shop/api', 'bank/web', 'service/web'];
  function manifest(place, version = 'b') {
    const [name, namespace = ''] = place.split('/').reverse();
    const [{ apiVersion, kind, spec }] = family({ ...DONE, name, version });
    return dump({ apiVersion, kind, metadata: { name, namespace, labels: { app: name } }, spec });
  }
  const FILES = {
    'web.yaml': manifest('web'),
    'old.yaml': manifest('web', 'a'),
    'utf16.yaml': Buffer.from(`\ufeff${manifest('web')}`, 'utf16le'),
    'dir/api.yml': manifest('shop/api'),
    'dir/empty.yaml': '',
    'dir/README.md': 'Not a manifest.',
    'dir/deeper/web.yaml': manifest('bank/web'),
  };

  test.each([
    ['-f web.yaml', 'default/web', 'default'],
    ['-f web.yaml -n shop', 'shop/web', 'shop'],
    ['-f web.yaml -n shop,bank', 'bank/web shop/web', 'bank shop'],
    ['-f web.yaml -A', 'bank/web default/web service/web shop/web', ''],
    ['-f utf16.yaml', 'default/web', 'default'],
    ['-f old.yaml -f web.yaml', 'default/web', 'default'],
    ['-f dir', 'shop/api', 'shop'],
    ['-f dir -R', 'bank/web shop/api', 'bank shop'],
    ['-f dir -R -l app=web', 'bank/web', 'bank'],
    ['-f dir -f web.yaml -n bank', 'bank/web shop/api', 'bank shop'],
    ['-f web.yaml -n shop api', 'shop/api shop/web', 'shop'],
    ['-n shop service/web deployment.apps/api', 'shop/api', 'shop'],
    ['service/web', 'service/web', ''],
  ])('%s', async (line, rows, namespaces) => {
    const api = await apiServer(
      PLACES.map((place) => place.split('/')).flatMap(([namespace, name]) =>
        family({ ...DONE, namespace, name }),
      ),
    );
    for (const [name, text] of Object.entries(FILES)) api.folder.write(name, text);
    const args = line
      .split(' ')
      .map((word, at, all) => (all[at - 1] === '-f' ? join(api.folder.path, word) : word));
    const { code, stdout } = await check([...api.args, ...WAIT, '--timeout=1ms', ...args]);
    const read = [
      ...new Set(api.calls.filter(({ kind }) => kind !== 'Pod').map(({ namespace }) => namespace)),
    ].sort();
    expect([code, stdout.match(/^\S+/gm).join(' '), read.join(' ')]).toEqual([0, rows, namespaces]);
  });

  test('names of other kinds alone are exit 2', async () => {
    const api = await apiServer(family(DONE));
    expect(await check([...api.args, ...WAIT, 'configmap/web', 'statefulset.apps/db'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('statefulset.apps/db'),
    });
  });
});
