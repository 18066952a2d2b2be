import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { apiServer } from '../support/api-server.ts';
import { family, listOf, quietFleet, THREE_ROWS } from '../support/objects.ts';
import { check } from '../support/program.ts';

const TABLE = ['--from-file', THREE_ROWS, '-o', 'table'];

test('has aligned columns, a summary under each finding and a count', async () => {
  expect((await check(TABLE)).stdout).toMatchInlineSnapshot(`
    "NAMESPACE     NAME         DESIRED   CURRENT   UPDATED   AVAILABLE   FLOOR   REVISION   TAGS
    prod          checkout     4         4         4         2           4       1          stalled,floor_breach
      The new release (checkout:1.4.3) has 2 of 4 pods available. The Deployment serves 2 of 4 pods. It needs at least 4 available, and has had fewer since 2026-12-25T11:34:40Z; the rollout has made no progress since 2026-12-25T11:34:45Z.
      This is the first rollout, so there is no earlier revision to go back to.
    prod          storefront   10        11        5         10          9       2          surge_over,stale
      The new release (storefront:1.4.3) has 4 of 5 pods available. The previous release (storefront:1.4.2) still serves 6 of 10 pods, beside 4 new pods.
      Changed since revision 1: image registry.example/shop/storefront:1.4.2 → registry.example/shop/storefront:1.4.3.
    kube-system   admin        3         3         3         3           -       1          recreate,quiet

    To see why pods are not available, and who is the suspect, add --pods (in the chart: pods.enabled). It needs the right to list Pods.

    3 Deployments: 2 findings (1 stalled), 1 quiet; 0 orphans.
    "
  `);
});

test('has colour only on a terminal, and never with NO_COLOR', async () => {
  const plain = (await check(TABLE)).stdout;
  const coloured = (await check(TABLE, { terminal: true })).stdout;
  expect(coloured).not.toBe(plain);
  expect(stripVTControlCharacters(coloured)).toBe(plain);
  expect((await check(TABLE, { terminal: true, env: { NO_COLOR: '1' } })).stdout).toBe(plain);
});

test('does not count an unread cluster as an empty one', async () => {
  expect((await check(['--from-file', '-', '-o', 'table'])).stdout).toMatch(/^INCOMPLETE/);
});

test('shows progress during a long list, on a terminal only', async () => {
  const api = await apiServer(quietFleet(501));
  expect((await check([...api.args, '-o', 'table'], { terminal: true })).stderr).toContain(
    'Listing Deployments in the cluster: 500 so far',
  );
  expect((await check([...api.args, '-o', 'table'])).stderr).toBe('');
});

test('mentions terminating pods, even on a quiet row', async () => {
  const items = family({ version: 'b', sets: { a: [0], b: [4] }, status: { terminatingReplicas: 2 } });
  const { code, stdout } = await check(['--from-file', '-', '-o', 'table'], { stdin: listOf(items) });
  expect(code).toBe(0);
  expect(stdout).toContain('quiet\n  Revision 2 (web:b) serves 4 of 4 pods. 2 pods are still terminating.\n');
});
