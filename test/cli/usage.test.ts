import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { expect, test } from 'vitest';
import { duration } from '../../src/text/values.ts';
import { listening } from '../support/api-server.ts';
import { THREE_ROWS } from '../support/objects.ts';
import { check, cli } from '../support/program.ts';

const FILE = ['--from-file', THREE_ROWS];

test.each([[[]], [['serve']], [['check']]])('%j --help has examples', async (args) => {
  expect(await cli([...args, '--help'])).toEqual({
    code: 0,
    stderr: '',
    stdout: expect.stringMatching(/--kubeconfig[^]*Examples:\n {2}rollout-census /),
  });
});

test('--version', async () => {
  expect((await cli(['--version'])).stdout).toBe(
    `${JSON.parse(readFileSync('package.json', 'utf8')).version}\n`,
  );
});

test.each([
  ['check --findngs', /unknown option '--findngs'[^]*--findings/],
  ['serve --wait', /unknown option '--wait'/],
  ['chek', /"chek"\. The commands are serve, check and history/],
  ['check -o yaml', /--output: "yaml" is not one of line, table, json/],
  ['check --fail-on stuck', /--fail-on: "stuck" is not one of .*orphan_rs/],
  ['check -n Prod', /--namespace: "Prod" is not a namespace name/],
  ['check --namespace=', /--namespace: it is empty/],
  ['check -n ,', /--namespace: the list is empty/],
  ['check -l app:web', /--selector: "app:web"/],
  ['check --concurrency 0', /--concurrency/],
  ['check --timeout 5m', /--timeout only applies with --wait/],
  ['check -f app.yaml', /--filename only applies with --wait.*--from-file/],
  ['check --no-pods', /--no-pods only applies with --wait/],
  ['check --fail-on untried', /untried only applies with --wait/],
  ['check --wait --pods --no-pods', /contradict each other/],
  ['check --soak 1m', /--soak only applies with --wait/],
  ['check --wait --until done', /--until: "done" is not one of quiet, rolled-out/],
  ['check --wait --expect-image web:', /--expect-image: "web:" is not an image/],
  ['check --wait -f -', /Standard input is empty/],
  ['check --wait -f nowhere.yaml', /nowhere.yaml does not exist/],
  ['check --wait -f https://registry.example/app.yaml', /does not read URLs/],
  ['check --wait -f manifests/namespace.yaml', /gives no workload/],
  ['check --wait -f manifests/base', /kustomization.yaml is a kustomization/],
  ['check --wait -f manifests/base/deployment.yaml -l app=none', /--selector, which matches none/],
  ['check --wait --from-file manifests/base/deployment.yaml', /give them to -f/],
  ['check --wait --from-file -', /standard input twice/],
  ['check --request-timeout 30', /--request-timeout: "30" is not a duration/],
  ['serve --interval 30sx', /--interval: "30sx"/],
  ['serve --interval 0s', /--interval: "0s" is too short/],
  ['serve --max-age 99d', /--max-age: "99d" is too long/],
  ['serve --log.level loud', /--log.level/],
  ['serve --web.listen-address 10180', /--web.listen-address: "10180" is not an address/],
  ['serve --web.listen-address :70000', /--web.listen-address/],
  ['serve --deployment-labels team.name,team-name', /would both become label_team_name/],
  ['serve --deployment-labels a=b', /not a label key/],
  ['check', /No cluster is configured/],
  ['serve', /No cluster is configured/],
  ['check --kubeconfig /nonexistent/config', /does not exist/],
])('%s is refused', async (line, message) => {
  const { code, stdout, stderr } = await cli(line.split(' '));
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/\n\s+at /);
});

test('a port in use is named', async () => {
  const port = await listening(createServer());
  expect(await cli([...FILE, `--web.listen-address=127.0.0.1:${port}`])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('the port is in use'),
  });
});

test.each([
  ['200ms', 200],
  ['1h30m', 5_400_000],
  ['1.5s', 1500],
])('%s is %i ms', (text, ms) => expect(duration(text)).toBe(ms));

test('options read the environment, flags win, and false is false', async () => {
  const rows = async (args, env) =>
    (await check(args, { env: { ROLLOUT_CENSUS_FROM_FILE: THREE_ROWS, ...env } })).stdout.match(/^\S+/gm);
  expect(await rows([], { ROLLOUT_CENSUS_FINDINGS: 'true' })).toHaveLength(2);
  expect(await rows([], { ROLLOUT_CENSUS_FINDINGS: 'false', ROLLOUT_CENSUS_NAMESPACE: '' })).toHaveLength(3);
  expect(await rows(['-n', 'kube-system'], { ROLLOUT_CENSUS_NAMESPACE: 'prod' })).toEqual([
    'kube-system/admin',
  ]);
  expect(await rows(['-A'], { ROLLOUT_CENSUS_NAMESPACE: 'prod' })).toHaveLength(3);
  expect((await check(FILE, { env: { ROLLOUT_CENSUS_LOG_LEVEL: 'loud' } })).stderr).toContain(
    'ROLLOUT_CENSUS_LOG_LEVEL',
  );
});

test('shared flags may come before the command, as with kubectl', async () => {
  expect(await cli(['-n', 'kube-system', ...FILE, 'check'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^kube-system\/admin /),
  });
});
