// A Deployment on the real control plane, and the things that people and pods do to it.
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../support/until.ts';
import { isReady, setReady } from './kubelet.ts';

const imageOf = (name, version) => `registry.example/shop/${name}:${version}`;

export async function createNamespace(cluster, name) {
  await cluster.api('POST', '/api/v1/namespaces', { metadata: { name } }).catch((error) => {
    if (error.status !== 409) throw error;
  });
}

/**
 * Creates `namespace/name` and, unless `settle` is false, waits for it to be available. It surges by one pod and
 * keeps all available unless `spec` says otherwise. A version containing "bad" never gets ready.
 */
export async function deploy(
  cluster,
  fullName,
  {
    version = '1.0',
    labels = {},
    annotations = {},
    sidecars = [],
    container = {},
    settle = true,
    createdBy = '',
    ...spec
  } = {},
) {
  const [namespace, name] = fullName.split('/');
  const { api, kubelet } = cluster;
  const collection = `/apis/apps/v1/namespaces/${namespace}/deployments`;
  const path = `${collection}/${name}`;
  const owned = `?labelSelector=app=${name}`;
  const containers = (tag) => [{ name, image: imageOf(name, tag), ...container }, ...sidecars];

  const workload = {
    namespace,
    name,
    get: () => api('GET', path),
    patch: (changes, manager = 'kubectl-patch', metadata?) =>
      api('PATCH', `${path}?fieldManager=${manager}`, { spec: changes, metadata }),
    release: (tag, manager?) =>
      workload.patch({ template: { spec: { containers: containers(tag) } } }, manager),
    scale: (replicas) => workload.patch({ replicas }),
    undo: (...args) => cluster.kubectl(['-n', namespace, 'rollout', 'undo', `deployment/${name}`, ...args]),
    /** Gives it the template of this set. */
    copyTemplate({ spec: { template } }) {
      const metadata = { ...template.metadata, labels: { app: name } };
      return api('PATCH', path, [
        { op: 'replace', path: '/spec/template', value: { ...template, metadata } },
      ]);
    },
    remove: () => api('DELETE', path),
    sets: async () => (await api('GET', `/apis/apps/v1/namespaces/${namespace}/replicasets${owned}`)).items,
    /** Its pods that are not terminating, optionally of one version. */
    pods: async (tag?) =>
      (await api('GET', `/api/v1/namespaces/${namespace}/pods${owned}`)).items.filter(
        (pod) =>
          !pod.metadata.deletionTimestamp && (!tag || pod.spec.containers[0].image === imageOf(name, tag)),
      ),
    /** New pods stay unready until `unhold` or `startPod`. */
    hold: () => kubelet.held.add(fullName),
    unhold: () => kubelet.held.delete(fullName),
    startPod: (tag?) => flip(tag, true),
    failPod: (tag?) => flip(tag, false),
    /** Deleted pods then stay terminating. */
    async pinPods() {
      for (const { metadata } of await workload.pods()) {
        await api('PATCH', `/api/v1/namespaces/${namespace}/pods/${metadata.name}`, {
          metadata: { finalizers: ['example.com/hold'] },
        });
      }
    },
    /** Sets a quota on its namespace, such as `{ pods: 4 }`, and waits until that is enforced. */
    async quota(hard) {
      const quotas = `/api/v1/namespaces/${namespace}/resourcequotas`;
      await api('POST', quotas, { metadata: { name }, spec: { hard } });
      await until(
        'the quota',
        async () => Object.keys((await api('GET', `${quotas}/${name}`)).status.used).length > 0,
      );
    },
    /** Waits until the controller has seen the spec and `test(status, spec)` holds. */
    until: (test) =>
      until(`${fullName}: ${test}`, async () => {
        const { metadata, spec, status } = await workload.get();
        return status.observedGeneration === metadata.generation && test(status, spec);
      }),
    settled: () =>
      workload.until((status, { replicas }) =>
        ['replicas', 'updatedReplicas', 'availableReplicas'].every((key) => (status[key] ?? 0) === replicas),
      ),
  };
  const flip = (tag, ready) =>
    until(`a pod of ${fullName} to change`, async () => {
      const pod = (await workload.pods(tag)).find((candidate) => isReady(candidate) !== ready);
      return pod && setReady(cluster, pod, ready);
    });

  await createNamespace(cluster, namespace);
  await api('POST', `${collection}?fieldManager=${createdBy}`, {
    metadata: { name, annotations, labels: { app: name, ...labels } },
    spec: {
      replicas: 2,
      strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } },
      selector: { matchLabels: { app: name } },
      template: {
        metadata: { labels: { app: name } },
        spec: { containers: containers(version), terminationGracePeriodSeconds: 0 },
      },
      ...spec,
    },
  });
  if (!settle) return workload;
  await workload.settled();
  // The cluster's times are to the second. A release in this one would leave no sign that the first revision served.
  await sleep(1010 - (Date.now() % 1000));
  return workload;
}
