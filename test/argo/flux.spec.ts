// Runs the Flux steps as they are shown, with Flux's real CLI and CRDs. Its controllers are not to be had, so
// this shows that each command reaches the right object, and not that Flux then applies a revert.
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, test } from 'vitest';
import { loadAll } from 'js-yaml';
import { adviser } from '../e2e/harness/advice.ts';
import { useCluster } from '../e2e/harness/use-cluster.ts';
import { createNamespace, deploy } from '../e2e/harness/workload.ts';

const cluster = useCluster();
const { stalledAt, serves } = adviser(cluster);

const pathOf = (group, resource) => `/apis/${group}/namespaces/gitops/${resource}`;
const PATHS = {
  source: pathOf('source.toolkit.fluxcd.io/v1', 'gitrepositories/config'),
  chart: pathOf('source.toolkit.fluxcd.io/v1', 'helmcharts/gitops-store'),
  kustomization: pathOf('kustomize.toolkit.fluxcd.io/v1', 'kustomizations/apps'),
  helmrelease: pathOf('helm.toolkit.fluxcd.io/v2', 'helmreleases/store'),
};
const ARTIFACT = { revision: 'main@sha1:0a1b2c3d', digest: 'sha256:0a', path: 'a.tgz', url: 'a.tgz' };
const labelsOf = (group, name) => ({
  [`${group}.toolkit.fluxcd.io/name`]: name,
  [`${group}.toolkit.fluxcd.io/namespace`]: 'gitops',
});
const requestOf = ({ metadata }) => metadata.annotations?.['reconcile.fluxcd.io/requestedAt'];

beforeAll(async () => {
  const install = loadAll(await cluster.shell('flux install --export'));
  for (const definition of install.filter((object) => object?.kind === 'CustomResourceDefinition'))
    await cluster.api('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', definition);
  await cluster.kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
  await createNamespace(cluster, 'gitops');
  for (const words of [
    'source git config --url=https://git.example/config --branch=main',
    'source chart gitops-store --source=GitRepository/config --chart=store',
    'kustomization apps --source=GitRepository/config',
    'helmrelease store --source=GitRepository/config --chart=store',
  ])
    await cluster.shell(`flux -n gitops create ${words} --export | kubectl apply -f -`);
  await cluster.api('PATCH', PATHS.helmrelease, { metadata: { labels: labelsOf('kustomize', 'apps') } });
});

/** Runs a command, and answers as a controller would. Gives the objects that it asked Flux to reconcile. */
async function run(command) {
  const asked = [];
  const finished = cluster.shell(command).then(() => true);
  do {
    for (const [name, path] of Object.entries(PATHS)) {
      const object = await cluster.api('GET', path);
      const { generation: observedGeneration, creationTimestamp: lastTransitionTime } = object.metadata;
      const request = requestOf(object);
      if (request !== object.status?.lastHandledReconcileAt) asked.push(name);
      const ready = { type: 'Ready', status: 'True', reason: 'Succeeded', message: '' };
      const conditions = [{ ...ready, observedGeneration, lastTransitionTime }];
      const artifact = { ...ARTIFACT, lastUpdateTime: lastTransitionTime };
      await cluster.api('PATCH', `${path}/status`, {
        status: { observedGeneration, lastHandledReconcileAt: request, conditions, artifact },
      });
    }
  } while (!(await Promise.race([finished, sleep(200, false)])));
  return asked;
}

test.for([
  ['kustomization', 'kustomize', 'apps', [['source', 'kustomization']]],
  [
    'helmrelease',
    'helm',
    'store',
    [
      ['source', 'kustomization'],
      ['source', 'chart', 'helmrelease'],
    ],
  ],
])('the steps for a %s', async ([kind, group, name, reconciled]) => {
  const web = await deploy(cluster, `${kind}/web`, {
    progressDeadlineSeconds: 3,
    labels: labelsOf(group, name),
    annotations: { 'argocd.argoproj.io/tracking-id': `old:apps/Deployment:${kind}/web` },
  });
  await sleep(1100);
  await web.release('bad', `${group}-controller`);
  const { managedBy, rollbackTo } = await stalledAt(kind, 2);
  expect([managedBy, rollbackTo.command]).toEqual([{ tool: 'Flux', release: name }, null]);

  const [, ...commands] = rollbackTo.steps.map(({ command }) => command);
  const [stopgap, resume] = commands.splice(-2);
  const asked = [];
  for (const command of commands) asked.push(await run(command));
  expect(asked).toEqual(reconciled);

  const isSuspended = async () => !!(await cluster.api('GET', PATHS[kind])).spec.suspend;
  await run(stopgap);
  await serves(kind, '1.0');
  expect(await isSuspended()).toBe(true);
  expect(await cluster.shell(/"(flux .+?)"/.exec(rollbackTo.steps.at(-1).caption)[1])).toContain(
    ARTIFACT.revision,
  );
  await run(resume);
  expect(await isSuspended()).toBe(false);
});
