// Releases that make Kubernetes write a Warning Event. `pod` and `container` are what the release adds, and the
// recording is taken once an Event has matched `awaits`.
import { setTimeout as sleep } from 'node:timers/promises';
import { setReady } from '../e2e/harness/kubelet.ts';
import { until } from '../support/until.ts';
import { BUSYBOX, POD_NETWORK } from './disk.ts';

const SECRET = 'hunter2-s3cret';
const OTHER_NODE = 'other';

const mounting = (source) => ({
  pod: { volumes: [{ name: 'files', ...source }] },
  container: { volumeMounts: [{ name: 'files', mountPath: '/files' }] },
});
const CLAIM = mounting({ persistentVolumeClaim: { claimName: 'uploads' } });

const listening = (script) => ['busybox', 'nc', '-ll', '-p', '8080', '-e', '/bin/sh', '-c', script];
const answering = (status) =>
  listening(
    `while read -r line && [ \${#line} -gt 1 ]; do :; done; printf 'HTTP/1.0 ${status}\\r\\n\\r\\npassword=${SECRET}'`,
  );
const HTTP = { httpGet: { path: `/healthz?token=${SECRET}`, port: 8080 }, timeoutSeconds: 10 };
const exec = (script) => ({ exec: { command: ['sh', '-c', script] }, timeoutSeconds: 20, periodSeconds: 20 });
const FILLING = ['sh', '-c', 'dd if=/dev/zero of=/files/big bs=1M count=4; sleep 86400'];

const create = (resource, body) => (cluster, namespace) =>
  cluster.api('POST', `/api/v1/namespaces/${namespace}/${resource}`, body);

/** Makes the claim `uploads`, and the volume that it is bound to. */
const claimOn = (source) => async (cluster, namespace) => {
  const [accessModes, size, volumeName] = [['ReadWriteOnce'], { storage: '1Gi' }, `pv-${namespace}`];
  await cluster.api('POST', '/api/v1/persistentvolumes', {
    metadata: { name: volumeName },
    spec: { accessModes, capacity: size, ...source },
  });
  await create('persistentvolumeclaims', {
    metadata: { name: 'uploads' },
    spec: { accessModes, resources: { requests: size }, volumeName },
  })(cluster, namespace);
};
const disk = (volumeHandle, driver = 'disk.csi.example') => claimOn({ csi: { driver, volumeHandle } });

/** There is one real node. The other one, its pod's readiness and the driver's answer are written. */
async function holdDiskOnOtherNode(cluster, workload, signal) {
  const beat = () => ({
    conditions: [{ type: 'Ready', status: 'True', lastHeartbeatTime: new Date().toISOString() }],
  });
  await cluster.api('POST', '/api/v1/nodes', {
    metadata: {
      name: OTHER_NODE,
      annotations: { 'volumes.kubernetes.io/controller-managed-attach-detach': 'true' },
    },
    spec: { unschedulable: true },
    status: beat(),
  });
  void (async () => {
    for (; !signal.aborted; await sleep(5000))
      await cluster.api('PATCH', `/api/v1/nodes/${OTHER_NODE}/status`, { status: beat() });
  })();
  const attachments = '/apis/storage.k8s.io/v1/volumeattachments';
  const { metadata } = await until('the attachment', async () =>
    (await cluster.api('GET', attachments)).items.find(({ spec }) => spec.nodeName === OTHER_NODE),
  );
  await cluster.api('PATCH', `${attachments}/${metadata.name}/status`, { status: { attached: true } });
  await setReady(cluster, (await workload.pods())[0], true);
}

/** Leaves the node's range with only its gateway's address. No pod can start there afterwards. */
async function useUpAddresses(cluster, { namespace }) {
  const network = structuredClone(POD_NETWORK);
  Object.assign(network.plugins[0].ipam, { rangeStart: '10.0.1.1', rangeEnd: '10.0.1.1' });
  const { pod, container } = mounting({ hostPath: { path: '/etc/cni/net.d' } });
  const command = ['sh', '-c', `echo '${JSON.stringify(network)}' >/files/pods.conflist`];
  await create('pods', {
    metadata: { name: 'edit' },
    spec: {
      ...pod,
      restartPolicy: 'Never',
      containers: [{ name: 'edit', image: BUSYBOX, command, ...container }],
    },
  })(cluster, namespace);
  const path = `/api/v1/namespaces/${namespace}/pods/edit`;
  await until('the edit', async () => (await cluster.api('GET', path)).status.phase === 'Succeeded', 600_000);
  await cluster.api('DELETE', path);
}

export const CASES = {
  'missing-configmap': { ...mounting({ configMap: { name: 'pricing-rules' } }), awaits: /not found/ },
  'missing-secret': { ...mounting({ secret: { secretName: 'tls-cert' } }), awaits: /not found/ },
  'missing-configmap-key': {
    prepare: create('configmaps', { metadata: { name: 'settings' }, data: { 'app.yaml': '' } }),
    ...mounting({ configMap: { name: 'settings', items: [{ key: 'rules.yaml', path: 'rules' }] } }),
    awaits: /non-existent/,
  },
  'missing-secret-key': {
    prepare: create('secrets', { metadata: { name: 'tls-cert' }, stringData: { 'tls.key': SECRET } }),
    ...mounting({ secret: { secretName: 'tls-cert', items: [{ key: 'ca.crt', path: 'ca' }] } }),
    awaits: /non-existent/,
  },
  'missing-claim': { ...CLAIM, awaits: /not found/ },
  'claim-attached-elsewhere': {
    prepare: disk('held'),
    first: { ...CLAIM, pod: { ...CLAIM.pod, nodeName: OTHER_NODE } },
    meanwhile: holdDiskOnOtherNode,
    ...CLAIM,
    awaits: /Multi-Attach/,
  },
  'claim-mount-fails': {
    prepare: claimOn({ nfs: { server: '127.0.0.1', path: '/uploads' } }),
    ...CLAIM,
    awaits: /mount failed/,
  },
  'readiness-503': {
    container: { command: answering('503 Busy'), readinessProbe: HTTP },
    awaits: /statuscode: 503/,
  },
  'readiness-refused': { container: { readinessProbe: HTTP }, awaits: /connection refused/ },
  'readiness-timeout': {
    container: { command: listening('sleep 30'), readinessProbe: HTTP },
    awaits: /Client.Timeout/,
  },
  'readiness-exec-prints-secret': {
    container: {
      readinessProbe: exec(`echo "postgres://shop:${SECRET}@db answered with statuscode: 418"; exit 1`),
    },
    awaits: /postgres/,
  },
  'liveness-500': {
    container: { command: answering('500 Broken'), readinessProbe: HTTP, livenessProbe: HTTP },
    awaits: /Liveness.*500/,
    restarts: 3,
  },
  'startup-refused': {
    container: { startupProbe: { tcpSocket: { port: 8080 }, periodSeconds: 5 } },
    awaits: /Startup/,
    restarts: 3,
  },
  'evicted-for-storage-limit': {
    container: {
      command: FILLING,
      workingDir: '/files',
      resources: { limits: { 'ephemeral-storage': '1Mi' } },
      readinessProbe: { tcpSocket: { port: 8080 }, initialDelaySeconds: 600 },
    },
    awaits: /ephemeral/,
    evictions: 3,
  },
  'readiness-exec-timeout': {
    container: { readinessProbe: { ...exec(`PASSWORD=${SECRET} sleep 60`), timeoutSeconds: 5 } },
    awaits: /timed out|deadline/,
  },
  'claim-attach-times-out': { prepare: disk('unanswered'), ...CLAIM, awaits: /AttachVolume/ },
  'no-pod-network': { isLast: true, meanwhile: useUpAddresses, awaits: /no IP addresses/ },
};
