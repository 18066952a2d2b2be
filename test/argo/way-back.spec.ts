// Runs the Argo CD steps as they are shown.
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { adviser } from '../e2e/harness/advice.ts';
import { failPods, image, manifest, SETTINGS, yamlOf } from '../e2e/harness/releases.ts';
import { useCluster } from '../e2e/harness/use-cluster.ts';
import { createNamespace } from '../e2e/harness/workload.ts';
import { startArgo } from './argo.ts';

const cluster = useCluster();
const { rowOnce, serves } = adviser(cluster, '--pods');
let shell;
beforeAll(async () => {
  const env = await startArgo(cluster);
  shell = (command) => cluster.shell(command, env);
});

/** A later wave keeps a sync running for as long as the Deployment is not healthy. */
const SECOND_WAVE = {
  ...SETTINGS,
  metadata: { name: 'later', annotations: { 'argocd.argoproj.io/sync-wave': '1' } },
};

/** Makes an application in a namespace of the same name, and syncs version 1.0. */
async function application(app, others = []) {
  const repository = join(cluster.folder.path, `git-${app}`);
  const git = (words) =>
    shell(`git -C ${repository} -c user.name=test -c user.email=test@example.com ${words}`);
  async function commit(tag) {
    cluster.folder.write(`git-${app}/all.yaml`, yamlOf(manifest('web', tag), ...others));
    for (const words of ['init', 'add .', `commit -m ${tag}`]) await git(words);
  }
  await createNamespace(cluster, app);
  await commit('1.0');
  await shell(
    `argocd app create ${app} --repo file://${repository} --path . --dest-server https://kubernetes.default.svc --dest-namespace ${app} --validate=false`,
  );
  await shell(`argocd app sync ${app}`);
  await serves(app, '1.0');
  return { git, commit };
}

async function failing(app) {
  await failPods(cluster, app, 'bad', 'crash_loop');
  return rowOnce(app, (row) => row.tags.includes('failing'));
}

async function isBack(app) {
  await serves(app, '1.0');
  expect(JSON.parse(await shell(`argocd app get ${app} --refresh -o json`)).status.sync.status).toBe(
    'Synced',
  );
}

test("the way back from an edit in Argo CD's UI", async () => {
  await application('edited');
  // The UI's editor calls the same API.
  const patch = [
    { op: 'replace', path: '/spec/template/spec/containers/0/image', value: image('web', 'bad') },
  ];
  await shell(
    `sleep 1.1; argocd app patch-resource edited --kind Deployment --patch-type application/json-patch+json --patch '${JSON.stringify(patch)}'`,
  );
  const { writtenBy, rollbackTo } = await failing('edited');
  expect(writtenBy).toBe('argocd-server');
  expect(rollbackTo.steps).toEqual([
    { caption: expect.stringContaining('no commit to revert'), command: rollbackTo.command },
  ]);
  await shell(rollbackTo.command);
  await isBack('edited');
});

test.for([
  ['is running', 'running', [SECOND_WAVE], 'annotation'],
  ['has ended', 'ended', [], 'annotation'],
  ['was tracked by a label, as before Argo CD 3', 'labelled', [], 'label'],
])('the way back when the bad sync %s', async ([, app, others, tracking]) => {
  await cluster.api('PATCH', '/api/v1/namespaces/argocd/configmaps/argocd-cm', {
    data: { 'application.resourceTrackingMethod': tracking },
  });
  const { git, commit } = await application(app, others);
  const { metadata } = await cluster.api('GET', `/apis/apps/v1/namespaces/${app}/deployments/web`);
  expect('argocd.argoproj.io/tracking-id' in metadata.annotations).toBe(tracking === 'annotation');

  await commit('bad');
  await shell(`argocd app sync ${app} --async`);
  const { rollbackTo } = await failing(app);
  const [revert, ...steps] = rollbackTo.steps.filter(({ caption }) => !caption.includes('stopgap'));
  expect([rollbackTo.command, revert.caption]).toEqual([
    null,
    expect.stringContaining('Revert the change in Git'),
  ]);
  await git('revert --no-edit HEAD');
  if (app === 'running') await expect(shell(steps.at(-1).command)).rejects.toThrow(/another operation/);
  for (const { command } of steps) await shell(command);
  await isBack(app);
});
