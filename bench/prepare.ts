// What a run needs before it measures: the fleet on a control plane, and the commit to compare with.
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PbfReader, PbfWriter } from 'pbf';
import { startControlPlane } from '../test/e2e/harness/control-plane.ts';
import { mustRun, ROOT } from '../test/e2e/harness/programs.ts';
import { loadFleet } from './fleet.ts';

/** The last release, which the benchmarks compare with. */
export const RELEASED = '39cd389';

/**
 * Moves every time in etcd's snapshot three days back, so that no revision is recent. The API server lets nobody
 * write a time of creation. In protobuf, a time of these decades is 08, five bytes of seconds, and 10 00.
 */
export function age(file) {
  const [bytes, end, now] = [readFileSync(file), Buffer.from([0x10, 0]), Date.now() / 1000];
  for (let at = bytes.indexOf(end, 6); at >= 0; at = bytes.indexOf(end, at + 1)) {
    if (bytes[at - 6] !== 0x08 || bytes[at - 1] > 0x0f) continue;
    const seconds = new PbfReader(bytes.subarray(at - 5, at)).readVarint();
    if (seconds > now || seconds < now - 86_400) continue;
    const writer = new PbfWriter();
    writer.writeVarint(seconds - 3 * 86_400);
    bytes.set(writer.finish(), at - 5);
  }
  writeFileSync(file, bytes);
}

/** Loading takes minutes, so etcd's snapshot of the fleet is kept in `folder` and restored by later runs. */
export async function startFleet(folder, size) {
  const saved = join(folder, `aged-fleet-${size}.db`);
  const cluster = await startControlPlane({ controllers: false });
  try {
    if (!existsSync(saved)) {
      console.log(`Loading ${size} Deployments with their ReplicaSets and Pods.`);
      await loadFleet(cluster, size);
      await mustRun('etcdctl', [`--endpoints=${cluster.etcdUrl}`, 'snapshot', 'save', saved]);
      age(saved);
    }
    // Also after loading, so that every run meets an API server that has just started.
    const data = join(cluster.folder.path, 'etcd');
    for (const name of ['kube-apiserver', 'etcd']) await cluster.kill(name);
    rmSync(data, { recursive: true });
    await mustRun('etcdctl', ['snapshot', 'restore', saved, '--skip-hash-check', `--data-dir=${data}`]);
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
