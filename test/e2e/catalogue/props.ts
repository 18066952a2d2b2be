// Other things that a cluster has: claims, quotas and admission webhooks.
import { once } from 'node:events';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { authority } from '../../support/certificates.ts';
import { until } from '../../support/until.ts';

export const mounting = (source) => ({
  pod: { volumes: [{ name: 'files', ...source }] },
  container: { volumeMounts: [{ name: 'files', mountPath: '/files' }] },
});

/** Makes a claim that is bound already, and returns the change that mounts it. */
export async function claim(stage, accessMode) {
  const [accessModes, size, volumeName] = [[accessMode], { storage: '1Gi' }, `pv-${stage.namespace}`];
  await stage.cluster.api('POST', '/api/v1/persistentvolumes', {
    metadata: { name: volumeName },
    spec: { accessModes, capacity: size, csi: { driver: 'disk.csi.example', volumeHandle: volumeName } },
  });
  await stage.create('persistentvolumeclaims', {
    metadata: { name: 'uploads', annotations: { 'pv.kubernetes.io/bind-completed': 'yes' } },
    spec: { accessModes, resources: { requests: size }, volumeName },
  });
  await stage.pass(60);
  return mounting({ persistentVolumeClaim: { claimName: 'uploads' } });
}

export async function quota(stage, hard) {
  await stage.create('resourcequotas', { metadata: { name: 'team' }, spec: { hard } });
  const path = `/api/v1/namespaces/${stage.namespace}/resourcequotas/team`;
  await until('the quota', async () => (await stage.cluster.api('GET', path)).status.used);
  await stage.pass(60);
}

/** A real webhook that adds a container to one `list` of each new pod. With `isDown` set, it answers 503. */
export async function injector({ cluster, namespace, create }, list, name) {
  const container = { name, image: 'registry.example/mesh/proxy:1' };
  const value = list === 'containers' ? container : [container];
  const patch = [{ op: 'add', path: `/spec/${list}${list === 'containers' ? '/-' : ''}`, value }];
  const webhook = { isDown: false, stop: () => server.close().closeAllConnections() };
  const ca = await authority();
  const server = createServer(await ca.issue('injector'), async (request, response) => {
    const { apiVersion, kind, request: asked } = await json(request);
    if (webhook.isDown) return response.writeHead(503).end();
    const answer = {
      uid: asked.uid,
      allowed: true,
      patchType: 'JSONPatch',
      patch: btoa(JSON.stringify(patch)),
    };
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ apiVersion, kind, response: answer }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  await cluster.own(webhook);

  await cluster.api('POST', '/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations', {
    metadata: { name: namespace },
    webhooks: [
      {
        name: 'inject.mesh.example',
        clientConfig: { url: `https://127.0.0.1:${server.address().port}`, caBundle: btoa(ca.cert) },
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
        rules: [{ operations: ['CREATE'], apiGroups: [''], apiVersions: ['v1'], resources: ['pods'] }],
        sideEffects: 'None',
        admissionReviewVersions: ['v1'],
        timeoutSeconds: 30,
      },
    ],
  });
  const trial = { metadata: { name: 'trial' }, spec: { containers: [{ name: 'app', image: 'app' }] } };
  await until('the webhook', async () =>
    (await create('pods?dryRun=All', trial)).spec[list].some((added) => added.name === name),
  );
  return webhook;
}
