// What a pipeline deploys, and the ways in which its pods fail, as a real kubelet reports them.
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { until } from '../../support/until.ts';

export const image = (name, tag) => `registry.example/shop/${name}:${tag}`;

/** The same Deployment as `deploy` makes, with no namespace and the default grace period. */
export function manifest(name, tag, { kind = 'Deployment', ...spec } = {}) {
  return {
    apiVersion: 'apps/v1',
    kind,
    metadata: { name, labels: { app: name } },
    spec: {
      ...(kind !== 'DaemonSet' && { replicas: 2 }),
      ...(kind === 'StatefulSet' && { serviceName: name }),
      ...(kind === 'Deployment' && { strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } } }),
      selector: { matchLabels: { app: name } },
      template: {
        metadata: { labels: { app: name } },
        spec: { containers: [{ name, image: image(name, tag) }] },
      },
      ...spec,
    },
  };
}

export function job(name, tag, spec = {}) {
  const {
    metadata,
    spec: { template },
  } = manifest(name, tag);
  template.spec.restartPolicy = 'Never';
  return { apiVersion: 'batch/v1', kind: 'Job', metadata, spec: { template, backoffLimit: 0, ...spec } };
}

/** A DaemonSet's controller needs a node without taints. Its pods are never bound, since there is no scheduler. */
export async function addNode(cluster, name) {
  await cluster.api('POST', '/api/v1/nodes', { metadata: { name } });
  await cluster.api('PATCH', `/api/v1/nodes/${name}`, { spec: { taints: null } });
}

/** Ends the running pod of a Job as `Succeeded` or `Failed`. */
export async function endPod(cluster, namespace, name, phase) {
  const path = `/api/v1/namespaces/${namespace}/pods`;
  const { metadata } = await until(`a pod of ${name}`, async () =>
    (await cluster.api('GET', `${path}?labelSelector=app=${name}`)).items.find(
      ({ status }) => status.phase === 'Running',
    ),
  );
  await cluster.api('PATCH', `${path}/${metadata.name}/status`, { status: { phase, conditions: null } });
}

export const SETTINGS = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' } };
export const yamlOf = (...objects) => objects.map((object) => dump(object)).join('---\n');

/** Writes a chart of these objects and returns its path. The tag `TAG` stands for the value `tag`. */
export function chartOf(cluster, name, ...objects) {
  cluster.folder.write(`${name}/Chart.yaml`, { apiVersion: 'v2', name, version: '1.0.0' });
  cluster.folder.write(
    `${name}/templates/all.yaml`,
    yamlOf(...objects).replaceAll('TAG', '{{ .Values.tag }}'),
  );
  return join(cluster.folder.path, name);
}

const ago = (seconds) => new Date(Date.now() - seconds * 1000).toISOString();
const FAILURES = {
  crash_loop: () => ({
    restartCount: 3,
    state: { waiting: { reason: 'CrashLoopBackOff', message: 'back-off 40s restarting failed container' } },
    lastState: { terminated: { exitCode: 3, reason: 'Error', startedAt: ago(4), finishedAt: ago(1) } },
  }),
  container_config: (_, missing = 'configmap "settings"') => ({
    restartCount: 0,
    state: { waiting: { reason: 'CreateContainerConfigError', message: `${missing} not found` } },
  }),
  image_pull: (name) => cannotPull(name, 'not found'),
  registry_down: (name) => cannotPull(name, 'dial tcp 192.0.2.1:443: connect: connection refused'),
};
const cannotPull = (name, why) => ({
  restartCount: 0,
  state: { waiting: { reason: 'ImagePullBackOff', message: `Back-off pulling image "${name}": ${why}` } },
});

/**
 * A timeout for a container that cannot start to be `failing`. That takes 90 s from when its pod was really made,
 * since an earlier start is read as a node whose clock is behind. A crash loop is `failing` at once.
 */
export const UNTIL_FAILING = 150_000;

/** Makes every pod with this tag fail so, as if it had started `age` seconds ago. Waits for there to be one. */
export async function failPods(cluster, namespace, tag, cause, age = 100) {
  const path = `/api/v1/namespaces/${namespace}/pods`;
  const pods = await until(`a pod of ${tag} in ${namespace}`, async () => {
    const { items } = await cluster.api('GET', path);
    const tagged = items.filter(({ spec }) => spec.containers[0].image.endsWith(`:${tag}`));
    return tagged.length > 0 && tagged;
  });
  for (const pod of pods) await failPod(cluster, pod, cause, { age });
}

export function failPod(cluster, { metadata, spec }, cause, { age = 100, missing } = {}) {
  const [{ name, image }] = spec.containers;
  const crashes = cause === 'crash_loop';
  return cluster.api('PATCH', `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}/status`, {
    status: {
      phase: crashes ? 'Running' : 'Pending',
      startTime: ago(age),
      conditions: [
        { type: 'PodScheduled', status: 'True', lastTransitionTime: ago(age) },
        {
          type: 'Ready',
          status: 'False',
          reason: 'ContainersNotReady',
          lastTransitionTime: ago(crashes ? 0 : age),
        },
      ],
      containerStatuses: [{ name, image, imageID: '', ready: false, ...FAILURES[cause](image, missing) }],
    },
  });
}
