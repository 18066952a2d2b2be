// What a run needs before it measures: the fleet on a control plane, and the commit to compare with.
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { startControlPlane } from '../test/e2e/harness/control-plane.ts';
import { mustRun, ROOT } from '../test/e2e/harness/programs.ts';
import { loadFleet } from './fleet.ts';

/** The last release, which the benchmarks compare with. */
export const RELEASED = '39cd389';

/** Loading takes minutes, so etcd's snapshot of the fleet is kept in `folder` and restored by later runs. */
export async function startFleet(folder, size) {
  const saved = join(folder, `fleet-${size}.db`);
  const cluster = await startControlPlane({ controllers: false });
  try {
    if (!existsSync(saved)) {
      console.log(`Loading ${size} Deployments with their ReplicaSets and Pods.`);
      await loadFleet(cluster, size);
      await mustRun('etcdctl', [`--endpoints=${cluster.etcdUrl}`, 'snapshot', 'save', saved]);
    }
    // Also after loading, so that every run meets an API server that has just started.
    const data = join(cluster.folder.path, 'etcd');
    for (const name of ['kube-apiserver', 'etcd']) await cluster.kill(name);
    rmSync(data, { recursive: true });
    await mustRun('etcdctl', ['snapshot', 'restore', saved, `--data-dir=${data}`]);
    for (const name of ['etcd', 'kube-apiserver']) await cluster.start(name);

    cluster.reader = await cluster.account('reader', ['*']);
    await cluster.kubectl(['create', 'clusterrole', 'pods', '--verb=list', '--resource=pods']);
    await cluster.kubectl([
      ...['create', 'clusterrolebinding', 'pods'],
      ...['--clusterrole=pods', '--serviceaccount=default:reader'],
    ]);
    return cluster;
  } catch (error) {
    await cluster.stop();
    throw error;
  }
}

/** Builds a commit from this repository's history, with its own dependencies. */
export async function buildCommit(folder, commit) {
  const tree = join(folder, commit);
  if (!existsSync(tree)) {
    const cwd = `${tree}.part`;
    mkdirSync(cwd, { recursive: true });
    await mustRun('git', ['archive', `--output=${join(cwd, 'tree.tar')}`, commit], { cwd: ROOT });
    await mustRun('tar', ['-xf', 'tree.tar'], { cwd });
    await mustRun('npm', ['ci', '--no-audit'], { cwd });
    renameSync(cwd, tree);
  }
  return join(tree, 'dist/main.js');
}
