import { readFileSync, truncateSync } from 'node:fs';
import yaml from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { family, itemsOf, listingOf, listOf, recording, THREE_ROWS } from '../support/objects.ts';
import { check, scratch } from '../support/program.ts';

const items = itemsOf(THREE_ROWS);
const json = readFileSync(THREE_ROWS, 'utf8');
const asYaml = yaml.dump({ apiVersion: 'v1', items, kind: 'List', metadata: { resourceVersion: '' } });
const crlf = (text) => text.replaceAll('\n', '\r\n');
const utf16 = (text) => Buffer.from(`\ufeff${crlf(text)}`, 'utf16le');
const rawList = (kind) =>
  JSON.stringify({
    kind: `${kind}List`,
    apiVersion: 'apps/v1',
    items: items
      .filter((item) => item.kind === kind)
      .map(({ metadata, spec, status }) => ({ metadata, spec, status })),
  });
const read = (stdin, ...args) => check(['--from-file', '-', ...args], { stdin });

test.each(
  Object.entries({
    YAML: asYaml,
    'YAML with unquoted times': asYaml.replace(/'(20\d\d-[^']+Z)'/g, '$1'),
    'YAML documents with comments and empty ones': `# saved\n---\n---\n${items.map((item) => yaml.dump(item)).join('---\n')}---\n`,
    'JSON documents between dashes': items.map((item) => JSON.stringify(item)).join('\n---\n'),
    'JSON documents one after another': items.map((item) => JSON.stringify(item, null, 2)).join('\r\n'),
    'a JSON array': JSON.stringify(items),
    "the API's own lists": `${rawList('Deployment')}\n${rawList('ReplicaSet')}`,
    'the same dump appended twice': `${json}\n${json}`,
    'other kinds': listOf([
      { apiVersion: 'v1', kind: 'Service', metadata: { name: 'web' } },
      { apiVersion: 'example.com/v1', kind: 'Deployment' },
      ...items,
    ]),
    "kubectl's warnings above JSON": crlf(
      `Warning: the gcp auth plugin is deprecated\nE0102 03:04:05.678901   42 memcache.go:287] no metrics\n${json}`,
    ),
    "kubectl's warning above YAML": `WARNING: it said: "no"\n${asYaml}`,
    'a byte-order mark and CRLF': `\ufeff${crlf(json)}`,
    'UTF-16 JSON': utf16(json),
    'UTF-16 YAML': utf16(asYaml),
    'big-endian UTF-16': utf16(json).swap16(),
  }),
)('%s reads the same', async (_, content) => {
  const clean = await check(['--from-file', THREE_ROWS, '-o', 'json']);
  const { code, stdout, stderr } = await read(content, '-o', 'json');
  expect({ code, stderr, rows: JSON.parse(stdout).deployments }).toEqual({
    code: 1,
    stderr: '',
    rows: JSON.parse(clean.stdout).deployments,
  });
});

describe('exit 2, with the command to use', () => {
  const bomb = Array.from(
    { length: 12 },
    (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`).join()}]`,
  ).join('\n');
  test.each([
    ['nothing', '', 'is empty'],
    ['the empty List that kubectl prints when it is forbidden', listOf([]), 'has no Deployments'],
    ['other kinds only', listOf([{ apiVersion: 'v1', kind: 'Service' }]), 'has no Deployments'],
    [
      "kubectl's error below a list",
      `${listOf(items)}\nError from server (Forbidden): replicasets.apps is forbidden: hunter2\n`,
      'an error from kubectl at line 2',
    ],
    [
      'a prompt above a list',
      `$ kubectl get deploy,rs -o json hunter2\n${json}`,
      'other text above its JSON',
    ],
    [
      'cluster-info dump',
      `${rawList('Deployment')}\n==== START logs for container web of pod shop/web-1 ====\nerror: hunter2\n`,
      'kubectl cluster-info dump',
    ],
    ['blank lines', '\r\n  \n', 'is empty'],
    ['cut JSON', json.slice(0, 5000), 'cut short'],
    [
      'YAML cut between two items',
      asYaml.slice(0, asYaml.lastIndexOf('  - apiVersion: apps/v1\n    kind')),
      'cut short',
    ],
    ['YAML cut after a line', 'apiVersion: v1\n', 'cut short'],
    [
      'a table',
      'NAMESPACE   NAME                  READY   UP-TO-DATE\nshop        deployment.apps/web   1/1     1\n',
      "kubectl's table",
    ],
    ['a list of names', 'deployment.apps/web\nreplicaset.apps/web-1\n', 'not a Kubernetes object'],
    [
      'a misspelt kind',
      asYaml.replace('\n    kind: Deployment', '\n    kind: deployment'),
      'unknown kind "deployment"',
    ],
    [
      'a Deployment of the extensions group, beside healthy ones',
      listOf([...recording('healthy-quiet'), { ...items[0], apiVersion: 'extensions/v1beta1' }]),
      'in the API group extensions',
    ],
    [
      'one page of a list',
      '{"kind":"DeploymentList","metadata":{"continue":"x"},"items":[]}',
      'only one page',
    ],
    ['other JSON', '{"hello":"world"}', 'not a Kubernetes object'],
    ['an API error', '{"kind":"Status","apiVersion":"v1","code":403}', 'an error from the API server'],
    ['broken YAML', 'kind: List\n\titems: hunter2', 'not valid YAML at line 2'],
    ['an alias bomb', `kind: List\na0: &a0 lol\n${bomb}`, 'aliases'],
    ['an alias in its own anchor, under an empty key', 'a: &a {"": *a}', 'aliases that refer to themselves'],
    ['JSON lists nested 20,000 deep', '['.repeat(20_000) + ']'.repeat(20_000), 'nested more than 200 deep'],
    ['YAML lists nested 20,000 deep', `items: ${'['.repeat(20_000)}${']'.repeat(20_000)}`, 'nesting'],
    [
      'a template nested 20,000 deep',
      json.replace('"containers"', `"x":${'{"x":'.repeat(20_000)}1${'}'.repeat(20_000)},"containers"`),
      'nested more than 200 deep',
    ],
    [
      'lists nested by a chain of aliases',
      Array.from({ length: 300 }, (_, n) => `a${n}: &a${n} [${n ? `*a${n - 1}` : ''}]`).join('\n'),
      'nested more than 200 deep',
    ],
    ['a cycle of aliases', 'kind: List\nitems: &self [*self]', 'aliases'],
    [
      'two clusters',
      listOf([items[0], { ...items[0], metadata: { ...items[0].metadata, uid: 'other' } }]),
      'two different objects',
    ],
  ])('%s', async (_, content, cause) => {
    const { code, stdout, stderr } = await read(content);
    expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
    expect(stderr).toMatch(/^error: Standard input .*kubectl get deploy,rs -A -o json\n$/);
    expect(stderr).toContain(cause);
    expect(stderr).not.toContain('hunter2');
  });

  test('a path that is missing, a folder, or too large', async () => {
    const folder = scratch();
    const huge = folder.write('huge.json', '');
    truncateSync(huge, 501 * 2 ** 20);
    for (const [path, cause] of [
      [`${folder.path}/none`, 'does not exist'],
      [folder.path, 'is a directory'],
      [huge, 'over the limit of 500 MiB'],
    ]) {
      expect(await check(['--from-file', path])).toMatchObject({
        code: 2,
        stderr: expect.stringContaining(cause),
      });
    }
  });
});

test('a manifest of the extensions group is refused', async () => {
  const stdin = listOf([{ ...items[0], apiVersion: 'extensions/v1beta1' }]);
  expect(await check(['--from-file', THREE_ROWS, '--wait', '-f', '-'], { stdin })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('in the API group extensions'),
  });
});

test.each([
  ['extensions/v1beta1', 1],
  ['example.com/v1', 0],
])('an owner reference to a Deployment in %s gives it %i sets', (apiVersion, length) => {
  const [deployment, set] = family({ version: 'v1', sets: { v1: [4] } });
  set.metadata.ownerReferences[0].apiVersion = apiVersion;
  expect(listingOf([deployment, set]).families[0].sets).toHaveLength(length);
});

test('a dump with no ReplicaSets warns', async () => {
  expect(await read(listOf(recording('healthy-quiet').slice(0, 1)))).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/^warning: .* has no ReplicaSets/),
  });
});

test('a plain manifest is pending, with the defaults that the API would apply', async () => {
  const manifest =
    'apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web, labels: {version: 2}}\nspec:\n  template: {spec: {containers: [{name: web, image: web}]}}\n';
  expect(await read(manifest, '-l', 'version=2')).toEqual({
    code: 2,
    stdout:
      'default/web desired=1 current=- updated=- available=- surge=25% unavail=25% progressing=- reason=- new=- old=- tag=pending\n',
    stderr: expect.stringContaining('A plain manifest has none'),
  });
});

test('nothing of a pod template is kept but its images', async () => {
  const secretive = recording('healthy-quiet');
  for (const { metadata, spec } of secretive) {
    spec.template.spec.containers[0].env = [{ name: 'PASSWORD', value: 'hunter2' }];
    metadata.annotations['kubectl.kubernetes.io/last-applied-configuration'] = 'hunter2';
  }
  const kept = JSON.stringify(listingOf(secretive));
  expect(kept).toContain('storefront:1.4.3');
  expect(kept).not.toContain('hunter2');
});
