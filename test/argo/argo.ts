// A real Argo CD on a test's control plane. conda-forge's `argocd` is the whole program.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { request } from '../support/client.ts';
import { kubeconfigFor } from '../support/scratch.ts';
import { findProgram, freePort, start } from '../e2e/harness/programs.ts';
import { createNamespace } from '../e2e/harness/workload.ts';

const definitionOf = (kind) => ({
  metadata: { name: `${kind.toLowerCase()}s.argoproj.io` },
  spec: {
    group: 'argoproj.io',
    scope: 'Namespaced',
    names: { kind, plural: `${kind.toLowerCase()}s` },
    versions: [
      {
        ...{ name: 'v1alpha1', served: true, storage: true },
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      },
    ],
  },
});

/** Gives the environment with which the `argocd` command reaches it. */
export async function startArgo(cluster) {
  const { api, folder } = cluster;
  await createNamespace(cluster, 'argocd');
  for (const kind of ['Application', 'ApplicationSet', 'AppProject'])
    await api('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', definitionOf(kind));
  await cluster.kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
  const labels = { 'app.kubernetes.io/part-of': 'argocd' };
  for (const [kind, name] of [
    ['configmaps', 'argocd-cm'],
    ['configmaps', 'argocd-rbac-cm'],
    ['secrets', 'argocd-secret'],
  ])
    await api('POST', `/api/v1/namespaces/argocd/${kind}`, { metadata: { name, labels } });

  const config = kubeconfigFor(
    { server: cluster.url, 'certificate-authority': cluster.caFile },
    { token: cluster.token },
  );
  config.contexts[0].context.namespace = 'argocd';
  const env = {
    PATH: process.env.PATH,
    HOME: folder.path,
    TMPDIR: folder.path,
    KUBECONFIG: folder.write('argo-kubeconfig', config),
    ARGOCD_FAKE_IN_CLUSTER: 'true',
    ARGOCD_GPG_ENABLED: 'false',
    ARGOCD_PLUGINSOCKFILEPATH: join(folder.path, 'certs'),
  };
  const [redis, repo, server] = [await freePort(), await freePort(), await freePort()];
  await cluster.own(start('redis-server', ['--bind', '127.0.0.1', '--port', `${redis}`, '--save', '']));
  const listens = (port) => ['--address=127.0.0.1', '--metrics-address=127.0.0.1', `--port=${port}`];
  const usesRepo = [`--repo-server=127.0.0.1:${repo}`, '--repo-server-plaintext'];
  const components = {
    'repo-server': [...listens(repo), '--disable-tls'],
    server: [...listens(server), ...usesRepo, '--insecure', '--disable-auth'],
    'application-controller': usesRepo,
  };
  for (const [name, args] of Object.entries(components)) {
    const flags = [...args, `--redis=127.0.0.1:${redis}`, `--metrics-port=${await freePort()}`];
    // As in Argo CD's image. The name chooses the component, and is its field manager where it sets none.
    const link = join(folder.path, `argocd-${name}`);
    symlinkSync(findProgram('argocd'), link);
    const program = await cluster.own(start(link, flags, { env }));
    if (name === 'server')
      await program.ready(async () => (await request(`http://127.0.0.1:${server}/healthz`)).status === 200);
  }
  return { ARGOCD_SERVER: `127.0.0.1:${server}`, ARGOCD_OPTS: '--plaintext' };
}
