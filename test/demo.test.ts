import { expect, onTestFinished, test } from 'vitest';
import { startDemoCluster } from '../demo/cluster.ts';
import { check, serve } from './support/program.ts';
import { until } from './support/until.ts';

test('the demo shows causes, changes and ways back, with ages', async () => {
  const demo = await startDemoCluster();
  onTestFinished(demo.stop);
  const args = demo.args.filter((arg) => !arg.startsWith('--deployment-labels'));
  const { stdout } = await check([...args, '-o', 'table']);
  expect(stdout).toMatch(/runs out of memory: its limit went from 256Mi to 64Mi.*no progress for 1\dm/);
  expect(stdout).toMatch(/env DB_MODE added\) is crashing/);
  expect(stdout).toContain('waiting for a node that fits');
  expect(stdout).toContain('helm -n shop rollback checkout');
  expect(stdout).toContain('3 Deployments in 2 namespaces lost pods together');
  expect(stdout).toContain('PersistentVolumeClaim photos cannot be mounted');
});

test('the demo has an incident that has ended', async () => {
  const demo = await startDemoCluster();
  onTestFinished(demo.stop);
  const exporter = await serve([...demo.args, '--interval=500ms']);
  const outage = async () =>
    JSON.parse((await exporter.get('/api/v1/incidents?q=reviews&kind=down')).text).incidents[0];
  await until('the rollback', async () => (await outage())?.endedBy);
  expect(await outage()).toMatchObject({ endedBy: 'rollback', suspect: { kind: 'release' } });
});
