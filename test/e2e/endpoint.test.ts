// The built program under pressure: a secured scrape, crowds, slow clients, signals and oversized input.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { gzipSync } from 'node:zlib';
import bcrypt from 'bcryptjs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { apiServer, sendJson } from '../support/api-server.ts';
import { authority } from '../support/certificates.ts';
import { DEMO, listOf, quietFleet } from '../support/objects.ts';
import { scratch } from '../support/program.ts';
import { until } from '../support/until.ts';
import { check, startExporter, startProgram } from './harness/exporter.ts';
import { scrapeJob, startPrometheus } from './harness/prometheus.ts';

async function owned(starting) {
  const thing = await starting;
  onTestFinished(() => thing.stop());
  return thing;
}
const peakMib = ({ pid }) =>
  Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;

/** Sends these bytes and then neither writes nor reads. */
async function stall({ url }, bytes) {
  const socket = connect(new URL(url).port, '127.0.0.1').on('error', () => {});
  onTestFinished(() => void socket.destroy());
  await once(socket, 'connect');
  socket.write(bytes);
  return socket;
}

test('Prometheus scrapes with TLS, a client certificate and a password, and not without', async () => {
  const ca = await authority();
  const [server, client] = await Promise.all(['exporter', 'prometheus'].map(ca.issue));
  const folder = scratch();
  const pem = (name, { cert, key }) => ({
    cert_file: folder.write(`${name}.crt`, cert),
    key_file: folder.write(`${name}.key`, key),
  });
  const ca_file = folder.write('ca.crt', ca.cert);
  const config = folder.write('web.yml', {
    tls_server_config: {
      ...pem('server', server),
      client_auth_type: 'RequireAndVerifyClientCert',
      client_ca_file: ca_file,
    },
    basic_auth_users: { prometheus: bcrypt.hashSync('correct horse', 10) },
  });
  const exporter = await owned(
    startExporter(['--from-file', DEMO, '--web.config.file', config], { client: { ca: ca.cert } }),
  );
  const full = {
    scheme: 'https',
    tls_config: { ca_file, ...pem('client', client) },
    basic_auth: { username: 'prometheus', password: 'correct horse' },
  };
  const jobs = {
    full,
    'no-password': { ...full, basic_auth: undefined },
    'no-certificate': { ...full, tls_config: { ca_file } },
    'no-tls': { ...full, scheme: 'http' },
  };
  const prometheus = await owned(
    startPrometheus({
      scrape_configs: Object.entries(jobs).map(([job_name, job]) =>
        scrapeJob([exporter], { job_name, ...job }),
      ),
    }),
  );

  const byJob = async (query) =>
    Object.fromEntries((await prometheus.query(query)).map(({ labels, value }) => [labels.job, value]));
  await expect
    .poll(() => byJob('up'))
    .toEqual({ full: 1, 'no-password': 0, 'no-certificate': 0, 'no-tls': 0 });
  expect(await byJob('max_over_time(rollout_census_deployments[1m])')).toEqual({ full: 25 });
});

test('200 scrapers and 200 readers that never read do not each cost a copy', async () => {
  const dump = scratch().write('fleet.json', listOf(quietFleet(5000)));
  const exporter = await owned(startExporter(['--from-file', dump, '--interval=1h']));
  const { length } = (await exporter.get('/metrics')).bytes;
  const before = peakMib(exporter);
  await Promise.all(
    Array.from({ length: 200 }, (_, index) =>
      stall(exporter, `GET ${index % 4 ? '/metrics' : '/api/v1/census'} HTTP/1.1\r\nHost: test\r\n\r\n`),
    ),
  );
  const scrapes = await Promise.all(
    Array.from({ length: 200 }, () => exporter.get('/metrics', { headers: { 'accept-encoding': 'gzip' } })),
  );
  expect(new Set(scrapes.map(({ status }) => status))).toEqual(new Set([200]));
  expect((200 * length) / 2 ** 20).toBeGreaterThan(700);
  expect(peakMib(exporter) - before).toBeLessThan(100);
});

test('a half-sent request is timed out', async () => {
  const socket = await stall(await owned(startExporter(['--from-file', DEMO])), 'GET /metrics HTTP/1.1\r\n');
  expect(String((await once(socket, 'data'))[0])).toMatch(/^HTTP\/1.1 408/);
});

test('SIGTERM in mid-list, with a request half sent, ends it with 0 before a SIGKILL at 5 s', async () => {
  const api = await apiServer(quietFleet(1));
  api.intercept = ({ kind }) => kind === 'ReplicaSet' && ((response) => response.write('{'));
  const exporter = await startExporter(api.args, { wait: false });
  await stall(exporter, 'GET /metrics HTTP/1.1\r\n');
  await until('the second list', () => api.calls.length === 2);
  const kill = setTimeout(() => exporter.stop('SIGKILL'), 5000);
  expect(await exporter.stop('SIGTERM')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('Stopped.'),
  });
  clearTimeout(kill);
});

test('SIGTERM ends check with the usual code, by a handler that also works as a first process', async () => {
  const api = await apiServer([]);
  api.intercept = () => () => {};
  const waiting = startProgram(['check', '--wait', ...api.args]);
  await until('the first list', () => api.calls.length > 0);
  expect(await waiting.stop('SIGTERM')).toMatchObject({ code: 143 });
});

describe('with the heap capped at 128 MiB', () => {
  const capped = { nodeArgs: ['--max-old-space-size=128'] };
  const megabyte = Buffer.alloc(2 ** 20, ' ');

  test.each([
    [
      'a gzip bomb',
      (response) =>
        response
          .writeHead(200, { 'content-encoding': 'gzip' })
          .end(Buffer.concat(Array(4096).fill(gzipSync(megabyte)))),
    ],
    ['a page of 1 GiB', (response) => Array.from({ length: 1024 }, () => response.write(megabyte))],
  ])('%s is refused, and the exporter recovers', async (_, answer) => {
    const api = await apiServer(quietFleet(1));
    // It asks for ever fewer items, and gives up at one.
    const gaveUp = () => api.calls.slice(0, -1).some(({ query }) => query.get('limit') === '1');
    api.intercept = () =>
      !gaveUp() && ((response) => answer(response.setHeader('content-type', 'application/json')));
    const exporter = await owned(startExporter(api.args, capped));
    await expect.poll(() => exporter.metric('deployments')).toBe(1);
    expect(exporter.output.stderr).toContain('a page is over the limit of 128 MiB');
    expect(peakMib(exporter)).toBeLessThan(384);
  });

  test.each([
    ['Deployment', 0],
    ['ReplicaSet', 1],
  ])('a list of fresh %ss without end is refused', async (endless, position) => {
    const api = await apiServer([]);
    const object = quietFleet(1)[position];
    api.intercept =
      ({ kind }) =>
      (response, list) => {
        if (kind !== endless) return sendJson(response, 200, list);
        const page = api.calls.length;
        const items = Array.from({ length: 500 }, (_, index) => ({
          ...object,
          metadata: { name: `app-${page}-${index}` },
        }));
        sendJson(response, 200, { ...list, items, metadata: { continue: `0-${page}` } });
      };
    expect(await check(api.args, capped)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/^error: .*limit/),
    });
  });

  test('a YAML alias bomb is refused', async () => {
    const levels = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`);
    const input = ['kind: List', 'a0: &a0 []', ...levels, 'items: *a30'].join('\n');
    expect(await check(['--from-file=-'], { ...capped, input })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('aliases'),
    });
  });
});
