import { describe, test } from 'vitest';
import { check, startProgram } from './harness/exporter.ts';
import { useCluster } from './harness/use-cluster.ts';
import { deploy } from './harness/workload.ts';

const cluster = useCluster();
const gate = (namespace, ...more) => [
  '--kubeconfig',
  cluster.reader.kubeconfig,
  '-n',
  namespace,
  '--wait',
  '--interval=300ms',
  '--soak=0s',
  '--no-pods',
  ...more,
];

describe.concurrent('check --wait', () => {
  test('exits 0 once a whole good release is out, having reported each change once', async ({ expect }) => {
    const both = await Promise.all(['api', 'web'].map((name) => deploy(cluster, `good/${name}`)));
    for (const workload of both) {
      workload.hold();
      await workload.release('1.1');
    }
    const waiting = startProgram(['check', ...gate('good')]);
    await waiting.ready(() =>
      waiting.output.stderr.includes('good/web: The new release (web:1.1) has 0 of 1'),
    );
    for (const workload of both) workload.unhold();
    const { code, stdout, stderr } = await waiting.finished;
    expect(code).toBe(0);
    expect(stdout).toMatch(/^good\/api .* tag=quiet\ngood\/web .* tag=quiet\n$/);
    const said = stderr.trim().split('\n');
    expect(said.at(-1)).toMatch(/^2 Deployments quiet after/);
    expect(new Set(said).size).toBe(said.length);
  });

  test('exits 1 on a stall, with the summary and the way back', async ({ expect }) => {
    const web = await deploy(cluster, 'bad/web', { progressDeadlineSeconds: 2147483647 });
    await web.release('bad');
    const { code, stderr } = await check(gate('bad', '--stall-after=2s'));
    expect(code).toBe(1);
    expect(stderr).toMatch(
      /bad\/web is stalled: The new release \(web:bad\) .* previous release \(web:1.0\) still serves 2 of 2/,
    );
    expect(stderr).toContain('--to-revision=1');
  });

  test('exits 1 when time is up', async ({ expect }) => {
    await deploy(cluster, 'late/web', { version: 'bad', settle: false });
    expect(await check(gate('late', '--timeout=5s'))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Timed out after 5s, waiting for 1 Deployment'),
    });
  });

  test('exits 2 when it cannot read, or nothing matches', async ({ expect }) => {
    await deploy(cluster, 'plain/web');
    const { kubeconfig } = await cluster.account('nobody');
    for (const [args, cause] of [
      [gate('plain', '--kubeconfig', kubeconfig), 'HTTP 403'],
      [gate('plian'), 'No Deployments found in namespace plian'],
      [gate('plain', '-l', 'app=none'), 'No Deployments found'],
      [gate('plain', 'wbe'), 'No Deployment named wbe'],
    ]) {
      expect(await check(args)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
    }
  });
});

test('a verdict left over from the previous generation does not fail the gate', async ({ expect }) => {
  const web = await deploy(cluster, 'leftover/web', { progressDeadlineSeconds: 2 });
  await web.release('bad');
  await web.until(({ conditions }) => conditions.some(({ reason }) => reason === 'ProgressDeadlineExceeded'));
  await cluster.kill('kube-controller-manager');
  await web.patch({ progressDeadlineSeconds: 600 });
  await web.release('1.2');
  const waiting = startProgram(['check', ...gate('leftover')]);
  await waiting.ready(() => waiting.output.stderr.includes('has not observed'));
  await cluster.start('kube-controller-manager');
  expect(await waiting.finished).toMatchObject({ code: 0 });
});
