import { execFileSync } from 'node:child_process';
import { readFileSync, renameSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { describe, expect, test } from 'vitest';
import { proxyFromEnv } from '../../../src/kube/credentials/proxy.ts';
import { findTarget } from '../../../src/kube/credentials/target.ts';
import { apiServer, listening, sendStatus, TOKEN } from '../../support/api-server.ts';
import { authority } from '../../support/certificates.ts';
import { quietFleet } from '../../support/objects.ts';
import { check, scratch, serve } from '../../support/program.ts';
import { kubeconfigFor } from '../../support/scratch.ts';
import { until } from '../../support/until.ts';

const plugin = (script) => ({
  exec: { apiVersion: 'client.authentication.k8s.io/v1', command: process.execPath, args: ['-e', script] },
});
const printing = (token) => `console.log(JSON.stringify({ status: { token: ${token} } }))`;

/** A server that takes only `api.token`, and a kubeconfig with this user. */
async function guarded(userOf) {
  const api = await apiServer(quietFleet(3, { namespaces: 3 }));
  const tokenFile = api.folder.write('token', `${TOKEN}\n`);
  const configure = (user) => api.folder.write('kubeconfig', kubeconfigFor({ server: api.url }, user));
  configure(userOf(tokenFile));
  api.intercept = ({ headers }) =>
    headers.authorization !== `Bearer ${api.token}` && ((response) => sendStatus(response, 401));
  return Object.assign(api, { token: TOKEN, configure });
}

test.each([
  ['a token file', (tokenFile) => ({ tokenFile }), (api) => api.folder.write('token', 'rotated')],
  [
    'a plugin',
    (file) => plugin(printing(`require('fs').readFileSync(${JSON.stringify(file)}, 'utf8')`)),
    (api) => api.folder.write('token', 'rotated'),
  ],
  ['the kubeconfig', () => ({ token: TOKEN }), (api) => api.configure({ token: 'rotated' })],
])('a token rotated in %s in mid-refresh costs no failed refresh', async (_, userOf, rotate) => {
  const api = await guarded(userOf);
  const authenticate = api.intercept;
  api.intercept = (call) => {
    if (api.calls.length === 3) {
      rotate(api);
      api.token = 'rotated';
    }
    return authenticate(call);
  };
  const exporter = await serve(api.args);
  await until('three refreshes', async () => (await exporter.metric('refreshes_total')) >= 3);
  expect(await exporter.metric('refresh_failures_total', { reason: 'unauthorized' })).toBe(0);
});

test('switching the current context does not move a running exporter', async () => {
  const [api, other] = [await apiServer([]), await apiServer([])];
  await serve(api.args);
  const config = JSON.parse(readFileSync(api.kubeconfig, 'utf8'));
  config.clusters.push({ name: 'other', cluster: { server: other.url } });
  config.contexts.push({ name: 'other', context: { cluster: 'other' } });
  api.folder.write('kubeconfig', { ...config, 'current-context': 'other' });
  const before = api.calls.length;
  await until('more refreshes', () => api.calls.length + other.calls.length > before + 6);
  expect(other.calls).toEqual([]);
});

test('a kubeconfig that fails to reload is logged once, and its last good settings stay', async () => {
  const api = await guarded(() => ({ token: TOKEN }));
  const exporter = await serve([...api.args, '-n', 'team-0,team-1,team-2']);
  const warnings = () => exporter.logs().filter(({ level }) => level !== 'info');
  async function save(content) {
    // Renamed into place, so that no half-written file adds a warning of its own.
    renameSync(api.folder.write('next', content), api.kubeconfig);
    const before = await exporter.metric('refreshes_total');
    await until('more refreshes', async () => (await exporter.metric('refreshes_total')) > before + 12);
  }
  const [good, broken] = [readFileSync(api.kubeconfig), `users: [${TOKEN}`];

  await save(broken);
  expect(warnings()).toMatchObject([
    { level: 'warn', msg: expect.stringMatching(/cannot be reloaded.*not valid YAML/) },
  ]);
  await save(good);
  await save(broken);
  expect(warnings()).toHaveLength(2);
  expect(exporter.output.stderr).not.toContain(TOKEN);
});

test('a kubeconfig that is a pipe is read once, with no warning', async () => {
  const api = await apiServer(quietFleet(1));
  const pipe = `${api.folder.path}/pipe`;
  execFileSync('mkfifo', [pipe]);
  const [exporter] = await Promise.all([
    serve(['--kubeconfig', pipe]),
    writeFile(pipe, readFileSync(api.kubeconfig)),
  ]);
  await until('three refreshes', async () => (await exporter.metric('refreshes_total')) >= 3);
  expect(exporter.logs().filter(({ level }) => level !== 'info')).toEqual([]);
});

describe('exec plugins', () => {
  const SCOPES = Array.from({ length: 100 }, (_, index) => `team-${index}`).join();
  /** A server, and a plugin that runs `script` with the number of its run in `run`. */
  async function counting(script) {
    const api = await guarded((file) =>
      plugin(
        `const file = ${JSON.stringify(`${file}.runs`)}; fs.appendFileSync(file, '.'); const run = fs.statSync(file).size; ${script}`,
      ),
    );
    return Object.assign(api, { runs: () => readFileSync(`${api.folder.path}/token.runs`).length });
  }

  test.each([
    ['a credential that is refused once', printing('`token-${run}`'), 'token-2', { code: 0, runs: 2 }],
    ['a credential that is always refused', printing('`token-${run}`'), 'never', { code: 2, runs: 2 }],
    ['a plugin that fails', 'process.exit(1)', 'never', { code: 2, runs: 1 }],
  ])('100 scopes do not each run it for %s', async (_, script, token, expected) => {
    const api = Object.assign(await counting(script), { token });
    const { code } = await check([...api.args, '-n', SCOPES]);
    expect({ code, runs: api.runs() }).toEqual(expected);
  });

  test('a credential that has worked is renewed at once, each time that it is refused', async () => {
    const api = Object.assign(await counting(printing('`token-${run}`')), { token: 'token-1' });
    const exporter = await serve([...api.args, '-n', 'team-0,team-1,team-2']);
    for (const token of ['token-2', 'token-3']) {
      api.token = token;
      await until(
        token,
        () => api.calls.filter(({ headers }) => headers.authorization.endsWith(token)).length > 20,
      );
    }
    expect(api.runs()).toBe(3);
    expect(await exporter.metric('refresh_failures_total', { reason: 'unauthorized' })).toBe(0);
  });

  test('one that failed is run again later', async () => {
    const api = await counting(`if (run === 1) process.exit(1); ${printing(`'${TOKEN}'`)}`);
    const exporter = await serve(api.args);
    await until('a recovery', () => exporter.metric('up'));
    expect(api.runs()).toBe(2);
  });

  test('one run serves every scope and request', async () => {
    const api = await guarded((file) =>
      plugin(`require('fs').appendFileSync(${JSON.stringify(file)}, 'ran'); ${printing(`'${TOKEN}'`)}`),
    );
    expect(await check([...api.args, '-n', 'team-0,team-1,team-2'])).toMatchObject({ code: 0 });
    expect(readFileSync(`${api.folder.path}/token`, 'utf8')).toBe(`${TOKEN}\nran`);
  });

  test.each([
    [
      'fails',
      plugin(`console.error('Session for ${TOKEN} expired, please log in'); process.exit(3)`),
      'exit code 3: "Session for … expired, please log in"',
    ],
    ['prints a bare token', plugin(`console.log('${TOKEN}')`), 'did not print an ExecCredential'],
    [
      'is missing',
      { exec: { command: 'no-such-plugin', installHint: 'Ask the platform team.' } },
      'could not be started (ENOENT). Ask the platform team.',
    ],
  ])('one that %s is explained without its output', async (_, user, cause) => {
    const { code, stderr } = await check((await guarded(() => user)).args);
    expect([code, stderr]).toEqual([2, expect.stringContaining(cause)]);
    expect(stderr).not.toContain(TOKEN);
  });

  test('one that hangs is killed', async () => {
    const api = await guarded((file) =>
      plugin(
        `require('fs').writeFileSync(${JSON.stringify(file)}, String(process.pid)); setInterval(() => {}, 1000)`,
      ),
    );
    expect(await check([...api.args, '--request-timeout=2s'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('did not finish within 2s'),
    });
    expect(() => process.kill(Number(readFileSync(`${api.folder.path}/token`, 'utf8')), 0)).toThrow('ESRCH');
  });
});

test.each([
  [
    'broken YAML',
    `users:\n- name: a\n  user:\n    token: ${TOKEN}\n   oops: [`,
    [],
    'not valid YAML at line 5',
  ],
  [
    'a wrong type',
    { users: [{ name: 'a', user: { token: [TOKEN] } }] },
    [],
    'bad value at $.users.0.user.token',
  ],
  [
    'an unknown context',
    kubeconfigFor({ server: 'https://127.0.0.1:1' }),
    ['--context=prod'],
    'no context "prod". Pass --context with one of: test',
  ],
  ['no current context', { ...kubeconfigFor({}), 'current-context': '' }, [], 'no current context'],
  ['no server', kubeconfigFor({}), [], 'no valid server URL'],
  [
    'a missing token file',
    kubeconfigFor({ server: 'https://127.0.0.1:1' }, { tokenFile: 'gone' }),
    [],
    'gone cannot be read (ENOENT)',
  ],
])('a kubeconfig with %s is explained', async (_, content, args, cause) => {
  const { code, stderr } = await check(['--kubeconfig', scratch().write('config', content), ...args]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(cause)]);
  expect(stderr).not.toContain(TOKEN);
});

test('a server that the kubeconfig does not vouch for is sent nothing', async () => {
  const [ca, other] = [await authority(), await authority('other-ca')];
  const api = await apiServer(quietFleet(1), { tls: await ca.issue('api'), pageSize: 1 });
  const trusting = ({ cert }) => [
    '--kubeconfig',
    api.folder.write(
      'kubeconfig',
      kubeconfigFor({ server: api.url, 'certificate-authority-data': btoa(cert) }, { token: TOKEN }),
    ),
  ];
  expect(await check(trusting(other))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('certificate-authority'),
  });
  expect(api.calls).toEqual([]);
  expect(await check(trusting(ca))).toMatchObject({ code: 0 });
  expect(api.connections).toBe(2);
});

test('over plain HTTP, credentials do not go through a proxy', async () => {
  const api = await apiServer([]);
  const proxy = createServer().on('connect', (_, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(connect(new URL(api.url).port, '127.0.0.1').on('error', () => {})).pipe(socket);
  });
  const cluster = { server: api.url, 'proxy-url': `http://127.0.0.1:${await listening(proxy)}` };
  await check(['--kubeconfig', api.folder.write('proxied', kubeconfigFor(cluster, { token: TOKEN }))]);
  expect(api.calls.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);
});

test("with no kubeconfig, the pod's service account is used", async () => {
  const folder = scratch();
  const tokenFile = folder.write('token', TOKEN);
  const env = { HOME: folder.path, KUBERNETES_SERVICE_HOST: '::1', KUBERNETES_SERVICE_PORT: '6443' };
  expect(
    await findTarget({ env: { ...env, HOME: undefined }, serviceAccountDir: folder.path }),
  ).toMatchObject({
    server: new URL('https://[::1]:6443'),
    cluster: { 'certificate-authority': `${folder.path}/ca.crt` },
    user: { tokenFile },
  });
  folder.write('namespace', 'shop\n');
  expect(await findTarget({ env, serviceAccountDir: folder.path })).toMatchObject({ namespace: 'shop' });
  folder.write('.kube/config', kubeconfigFor({ server: 'https://127.0.0.1:1' }));
  expect(await findTarget({ env, serviceAccountDir: folder.path })).toMatchObject({
    context: 'test',
    namespace: 'default',
  });
});

test.each([
  ['api.corp.example', '', true],
  ['api.corp.example', 'other.example, corp.example', false],
  ['api.corp.example', '.corp.example', false],
  ['corp.example', '*.corp.example', true],
  ['notcorp.example', 'corp.example', true],
  ['api.corp.example:6443', 'api.corp.example:443', true],
  ['192.0.2.7', '192.0.2.0/24', false],
  ['192.0.2.7', '192.0.2.8/30,2001:db8::/32,192.0.2.0/99', true],
  ['[2001:db8::1]', '2001:db8::/32', false],
  ['api.corp.example', '*', false],
  ['127.0.0.1', '', false],
])('%s with NO_PROXY=%s uses the proxy: %s', (host, exempt, proxied) => {
  const proxy = proxyFromEnv(new URL(`https://${host}`), {
    https_proxy: 'proxy.example:3128',
    NO_PROXY: exempt,
  });
  expect(proxy).toBe(proxied ? 'http://proxy.example:3128' : undefined);
});
