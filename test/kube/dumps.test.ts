// Dumps that could pass for healthy, or for worse than they are.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fileSource } from '../../src/kube/file/file-source.ts';
import { at, family, FIXTURES, listOf, quietFleet } from '../support/objects.ts';
import { check, scratch } from '../support/program.ts';

const casePath = (name) => join(FIXTURES, 'cases', `${name}.json`);
const from = (...paths) => paths.flatMap((path) => ['--from-file', path]);
const saved = (...lists) => lists.map((items) => scratch().write('dump.json', listOf(items)));

async function censusOf(args, options?) {
  const { code, stdout, stderr } = await check([...args, '-o', 'json'], options);
  return { code, stderr, ...JSON.parse(stdout) };
}

describe('several files', () => {
  const halves = ['two-files-deployments', 'two-files-replicasets'].map(casePath);

  test.each([[halves], [halves.toReversed()]])('are read as one, in any order', async (paths) => {
    expect(await censusOf(from(...paths))).toMatchObject({
      code: 1,
      stderr: '',
      deployments: [{ tags: expect.arrayContaining(['stalled']), newReplicaSet: { name: 'web-2' } }],
      orphans: [],
    });
  });

  test('may include standard input', async () => {
    const { code, deployments } = await censusOf(from(...halves, '-'), { stdin: listOf(quietFleet(1)) });
    expect([code, deployments.map(({ name }) => name)]).toEqual([1, ['web', 'app-0']]);
  });

  test('give no census if one cannot be read', async () => {
    const [quiet] = saved(quietFleet(1));
    expect(await check(from(quiet, `${quiet}.old`))).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining('dump.json.old does not exist'),
    });
  });

  test('warn of one that is an empty List', async () => {
    const [quiet, empty] = saved(quietFleet(1), []);
    expect((await check(from(quiet, empty))).stderr).toContain(`warning: The file ${empty} is an empty List`);
  });
});

test('ReplicaSets alone are shown, but are exit 2', async () => {
  expect(await censusOf(from(casePath('two-files-replicasets')))).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^error: .* has no Deployments/),
    complete: false,
    orphans: { length: 2 },
  });
});

describe('of two copies, the newer wins wherever it stands', () => {
  const copy = (available, resourceVersion) => {
    const items = family({ version: 'v1', sets: { v1: [available, 4] } });
    for (const { metadata } of items) metadata.resourceVersion = resourceVersion;
    return items;
  };

  test('by resource version, as a number', async () => {
    const [older, newer] = [copy(4, '999'), copy(0, '1000')];
    for (const lists of [[older, newer], [newer, older], [[...newer, ...older]], [[...older, ...newer]]])
      expect(await censusOf(from(...saved(...lists)))).toMatchObject({
        code: 1,
        deployments: [{ available: 0 }],
      });
  });

  test('with no resource version, they are refused unless they are the same', async () => {
    expect(await check(from(...saved(copy(0), copy(4))))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('holds Deployment shop/web twice'),
    });
    expect((await check(from(...saved(copy(0), copy(0))))).code).toBe(1);
  });

  test('a ReplicaSet too', async () => {
    const { deployments } = await censusOf(from(...saved(copy(1, '20'), copy(4, '10'))));
    expect(deployments[0].newReplicaSet.available).toBe(1);
  });
});

describe('without its ReplicaSets', () => {
  test('an unobserved change is pending, and not down', async () => {
    expect(await censusOf(from(casePath('no-sets-unobserved')))).toMatchObject({
      code: 1,
      deployments: [{ tags: ['pending'], available: 2 }],
    });
  });

  test('a stall is a stall, and no set is said to be missing from the cluster', async () => {
    const { code, stderr, deployments } = await censusOf(from(casePath('no-sets-stalled')));
    expect([code, stderr]).toEqual([1, expect.stringMatching(/^warning: .* has no ReplicaSets/)]);
    expect(deployments).toMatchObject([
      {
        tags: ['surge_over', 'stale', 'stalled'],
        summary: expect.not.stringContaining('ReplicaSet'),
        rollbackTo: null,
        noWayBack: expect.stringContaining('not read'),
      },
    ]);
  });

  test('a row is told apart from its neighbour, whose sets are there', async () => {
    const { deployments } = await censusOf(from(casePath('no-sets-unobserved'), ...saved(quietFleet(1))));
    expect(deployments).toMatchObject([{ tags: ['pending'] }, { newReplicaSet: { name: 'app-0-v1' } }]);
  });
});

test('Ready pods serve while they wait out minReadySeconds', async () => {
  const [row] = (await censusOf(from(casePath('ready-not-yet-available')))).deployments;
  expect(row.tags).toEqual(['floor_breach', 'down']);
  expect(row.summary).toContain('2 pods are Ready and serving');
  expect(row.severity).not.toBe('critical');
});

test("Helm's label without a release gets no advice to roll back in Helm", async () => {
  const [row] = (await censusOf(from(casePath('helm-label-no-release')))).deployments;
  expect(row.rollbackTo.steps.at(-1).command).toMatch(/^kubectl /);
  expect(JSON.stringify(row)).not.toContain('helm rollback');
});

test('the table and the gate mention terminating pods', async () => {
  const args = from(casePath('terminating-reported'));
  expect((await check([...args, '-o', 'table'])).stdout).toContain('2 pods are still terminating');
  expect((await check([...args, '--wait', '--soak=0s'])).stderr).toContain('2 pods are still terminating');
});

test('with --pods, the Pods in a dump give the cause', async () => {
  const items = family({ version: 'v1', sets: { v1: [0, 1] }, replicas: 1 });
  const pod = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      name: 'web-v1-a',
      namespace: 'shop',
      ownerReferences: [{ uid: 'shop-web-v1', controller: true }],
    },
    status: { containerStatuses: [{ name: 'web', state: { waiting: { reason: 'ImagePullBackOff' } } }] },
  };
  const rowOf = async (list) => (await censusOf([...from(...saved(list)), '--pods'])).deployments[0];
  expect(await rowOf([...items, pod])).toMatchObject({ cause: { reason: 'image_pull' } });
  expect(await rowOf(items)).toMatchObject({
    cause: null,
    causeUnknown: expect.stringContaining('has no Pods'),
  });
});

test('a dump is parsed once for all scopes, and again when it changes', async () => {
  const folder = scratch();
  const path = folder.write('dump.json', listOf(quietFleet(2, { namespaces: 2 })));
  const source = fileSource([path], expect.unreachable, expect.unreachable, false);
  const familiesOf = async (scope) => (await source.read(scope)).families;

  const [all, one] = await Promise.all(['*', 'team-1'].map(familiesOf));
  expect(one[0]).toBe(all[1]);
  folder.write('dump.json', listOf(quietFleet(2, { namespaces: 2 })));
  expect((await familiesOf('team-1'))[0]).toBe(all[1]);
  folder.write('dump.json', listOf(quietFleet(4, { namespaces: 2 })));
  expect(await familiesOf('team-1')).toHaveLength(2);
});

describe('a dump is dated by the newest time in all of it', () => {
  const dumpedAt = async (items, withPods = false) =>
    (await fileSource(saved(items), expect.unreachable, expect.unreachable, withPods).read('other')).dumpedAt;
  const web = (created, said) =>
    family({
      version: 'v1',
      sets: { v1: [4, 4, 4, { created }] },
      says: ['NewReplicaSetAvailable', 'v1', said],
    });
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'web-a', creationTimestamp: at(30) } };

  test.each([
    ['a condition', web(10, 20), false, 20],
    ['a ReplicaSet', web(20, 10), false, 20],
    ['a Pod', [...web(10, 20), pod], true, 30],
    ['no Pod that was not asked for', [...web(10, 20), pod], false, 20],
  ])('%s', async (_, items, withPods, second) => {
    expect(await dumpedAt(items, withPods)).toBe(Date.parse(at(second)));
  });

  test('or by none', async () => expect(await dumpedAt(family({ version: 'v1', sets: {} }))).toBeNull());
});
