import { findProgram, mustRun, ROOT } from './programs.ts';

const NEEDED = [
  'etcd',
  'etcdctl',
  'kube-apiserver',
  'kube-controller-manager',
  'kube-scheduler',
  'kubectl',
  'prometheus',
  'promtool',
  'prometheus-alertmanager',
  'amtool',
  'victoria-metrics',
  'vmalert',
  'helm',
  'kustomize',
  'tofu',
  'buildah',
  'chromium',
];

/** A missing program fails the run before any test starts. The tests run the built program. */
export default async function setup() {
  NEEDED.forEach(findProgram);
  await mustRun('npm', ['run', 'build'], { cwd: ROOT });
}
