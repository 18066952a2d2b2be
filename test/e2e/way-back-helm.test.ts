// Runs the steps that are offered, as they are shown, with the real Helm.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { adviser, captions } from './harness/advice.ts';
import { newPod } from './harness/kubelet.ts';
import { failPod } from './harness/releases.ts';
import { useCluster } from './harness/use-cluster.ts';
import { createNamespace } from './harness/workload.ts';

const cluster = useCluster();
const shell = (command) => cluster.shell(command);
const { rowOnce, stalledAt, serves, follow, isHelm3 } = adviser(cluster);
const withPods = adviser(cluster, '--pods');

describe.concurrent('with Helm', () => {
  /** Installs version 1.0 into `namespace`, as a release that is kept in another namespace. */
  async function release(namespace) {
    const chart = join(cluster.folder.path, namespace);
    const metadata = { name: 'web', namespace };
    const labels = { app: 'web' };
    const containers = [
      {
        name: 'web',
        image: 'registry.example/web:{{ .Values.version }}',
        envFrom: [{ configMapRef: { name: 'settings' } }],
      },
    ];
    const annotations = { 'checksum/config': '{{ .Values.mode | sha256sum }}' };
    const spec = {
      progressDeadlineSeconds: 4,
      replicas: 2,
      selector: { matchLabels: labels },
      template: { metadata: { labels, annotations }, spec: { containers } },
    };
    const files = {
      'Chart.yaml': { apiVersion: 'v2', name: 'web', version: '1.0.0' },
      'templates/web.yaml': { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec },
      'templates/config.yaml': {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { name: 'settings', namespace },
        data: { version: '{{ .Values.version }}', mode: '{{ .Values.mode }}', note: '{{ .Values.note }}' },
      },
    };
    mkdirSync(join(chart, 'templates'), { recursive: true });
    for (const [name, content] of Object.entries(files))
      writeFileSync(join(chart, name), JSON.stringify(content));
    for (const name of [namespace, 'releases']) await createNamespace(cluster, name);

    // Helm's times and the cluster's are compared to the second.
    const upgrade = (version, mode = 'good', flags = '') =>
      shell(
        `helm -n releases upgrade --install ${namespace} ${chart} --set-string version=${version},mode=${mode} ${flags} && sleep 1.1`,
      );
    await upgrade('1.0');
    await serves(namespace, '1.0');
    return {
      upgrade,
      async isBackAndUpgrades(flags?) {
        await serves(namespace, '1.0');
        const config = await cluster.api('GET', `/api/v1/namespaces/${namespace}/configmaps/settings`);
        expect(config.data).toMatchObject({ version: '1.0', mode: 'good' });
        await upgrade('2.0', 'good', flags);
        await serves(namespace, '2.0');
      },
    };
  }

  test('the previous release comes back whole, and a later upgrade succeeds', async () => {
    const web = await release('helm');
    await web.upgrade('bad');
    const { rollbackTo } = await stalledAt('helm', 2);
    expect(rollbackTo.command).toBeNull();
    await follow(rollbackTo);
    await web.isBackAndUpgrades();
  });

  test('paused', async () => {
    const web = await release('helm-paused');
    await web.upgrade('bad');
    await rowOnce('helm-paused', (row) => row.progressing.reason === 'ProgressDeadlineExceeded');
    await shell('kubectl -n helm-paused rollout pause deployment/web');
    await follow(
      (await rowOnce('helm-paused', (row) => row.tags.includes('paused') && row.rollbackTo)).rollbackTo,
    );
    await web.isBackAndUpgrades();
  });

  test('a bad upgrade that was run twice', async () => {
    const web = await release('helm-retried');
    await web.upgrade('bad');
    await web.upgrade('bad');
    await follow((await stalledAt('helm-retried', 2)).rollbackTo);
    await web.isBackAndUpgrades();
  });

  test('a good upgrade that left the template alone is not undone', async () => {
    const web = await release('helm-note');
    await web.upgrade('1.0', 'good', '--set note=kept');
    await web.upgrade('bad', 'good', '--set note=kept');
    await follow((await stalledAt('helm-note', 2)).rollbackTo);
    await serves('helm-note', '1.0');
    const { data } = await cluster.api('GET', '/api/v1/namespaces/helm-note/configmaps/settings');
    expect(data).toMatchObject({ version: '1.0', note: 'kept' });
  });

  test('a fix that was made by hand is what it goes back to', async () => {
    const web = await release('helm-hotfix');
    await web.upgrade('bad-1');
    await shell('kubectl -n helm-hotfix set image deployment/web web=registry.example/web:1.1');
    await serves('helm-hotfix', '1.1');
    await web.upgrade('bad-2', 'good', (await isHelm3()) ? '' : '--force-conflicts');
    await follow((await stalledAt('helm-hotfix', 4)).rollbackTo);
    await serves('helm-hotfix', '1.1');
  });

  test('a Deployment that someone scaled', async () => {
    const web = await release('helm-scaled');
    await web.upgrade('bad');
    await shell('kubectl -n helm-scaled scale deployment/web --replicas=3');
    await follow((await stalledAt('helm-scaled', 2)).rollbackTo);
    await serves('helm-scaled', '1.0');
  });

  test('an upgrade that took a key out of its own ConfigMap', async () => {
    const web = await release('helm-key');
    cluster.kubelet.held.add('helm-key/web');
    await web.upgrade('1.0', 'renamed');
    await failPod(cluster, await newPod(cluster, 'helm-key'), 'container_config');
    const { suspect, rollbackTo } = await withPods.stalledAt('helm-key', 2);
    expect(suspect.kind).toBe('configuration');
    await follow(rollbackTo);
    await serves('helm-key', '1.0');
  });

  test('two bad upgrades in a row', async () => {
    const web = await release('helm-twice');
    await web.upgrade('bad-1');
    await web.upgrade('bad-2');
    await follow((await stalledAt('helm-twice', 3)).rollbackTo);
    await web.isBackAndUpgrades();
  });

  test('an upgrade that changed only a checksum', async () => {
    const web = await release('helm-checksum');
    cluster.kubelet.held.add('helm-checksum/web');
    await web.upgrade('1.0', 'broken');
    await failPod(cluster, await newPod(cluster, 'helm-checksum'), 'crash_loop');
    const { suspect, rollbackTo } = await withPods.stalledAt('helm-checksum', 2);
    expect(suspect.kind).toBe('configuration');
    expect(rollbackTo.steps.map(({ command }) => command)).toEqual([
      'helm -n releases history helm-checksum',
      'helm -n releases rollback helm-checksum NUMBER',
    ]);
    await follow(rollbackTo);
    await serves('helm-checksum', '1.0');
    cluster.kubelet.held.delete('helm-checksum/web');
    await web.isBackAndUpgrades();
  });

  test.for([
    ['helm-restart', 'rollout restart deployment/web'],
    ['helm-reloader', 'set env deployment/web STAKATER_SETTINGS_CONFIGMAP=abc --field-manager=Reloader'],
  ])('%s: new pods for a bad ConfigMap have no way back', async ([namespace, change]) => {
    await release(namespace);
    cluster.kubelet.held.add(`${namespace}/web`);
    await shell(`kubectl -n ${namespace} ${change}`);
    await failPod(cluster, await newPod(cluster, namespace), 'crash_loop');
    expect(await withPods.stalledAt(namespace, 2)).toMatchObject({
      suspect: { kind: 'configuration', name: 'ConfigMap settings' },
      rollbackTo: null,
    });
  });

  test('a change made with kubectl is undone with kubectl', async () => {
    const web = await release('helm-edit');
    await shell('kubectl -n helm-edit set image deployment/web web=registry.example/web:bad');
    const { rollbackTo } = await stalledAt('helm-edit', 2);
    expect(rollbackTo.command).toContain('rollout undo');
    expect(rollbackTo.steps).toMatchObject([{ command: rollbackTo.command }]);
    await follow(rollbackTo);
    await web.isBackAndUpgrades((await isHelm3()) ? '' : /--[\w-]+/.exec(captions(rollbackTo))[0]);
  });
});
