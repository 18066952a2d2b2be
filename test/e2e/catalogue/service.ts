// A Deployment of an incident, and what people do to it.
import { stamp } from './clock.ts';
import { isLive } from './mirror.ts';

export const imageOf = (name, tag) => `registry.example/shop/${name}:${tag}`;

/** A change has any of `tag`, a `sidecar`, and fields of the `container`, the `pod`, its `labels` and its `annotations`. */
export function serviceIn({ cluster, mirror, clock, namespace, kubelets, settle }, name) {
  const collection = `/apis/apps/v1/namespaces/${namespace}/deployments`;
  const template = {
    metadata: { labels: { app: name }, annotations: {} },
    spec: {
      nodeSelector: { pool: namespace },
      terminationGracePeriodSeconds: 0,
      containers: [
        {
          name: 'app',
          envFrom: [{ configMapRef: { name: 'settings' } }, { secretRef: { name: 'db' } }],
          resources: { requests: { cpu: '100m' }, limits: { memory: '512Mi' } },
          readinessProbe: { httpGet: { path: '/healthz', port: 8080 } },
        },
      ],
    },
  };
  function edit({ tag, sidecar, container, pod, labels, annotations }) {
    Object.assign(template.spec.containers[0], tag && { image: imageOf(name, tag) }, container);
    if (sidecar) template.spec.containers[1] = sidecar;
    Object.assign(template.spec, pod);
    Object.assign(template.metadata.labels, labels);
    Object.assign(template.metadata.annotations, annotations);
    return template;
  }
  async function write(method, path, body, writer = 'kubectl-client-side-apply') {
    await mirror.written(cluster.api(method, `${collection}${path}?fieldManager=${writer}`, body));
    await settle();
  }

  const service = {
    create: ({ replicas = 3, strategy, ...change }) =>
      write('POST', '', {
        metadata: { name },
        spec: { replicas, strategy, selector: { matchLabels: { app: name } }, template: edit(change) },
      }),
    /** `behaviour` is that of the new template's pods. Without one they work. */
    release(change, behaviour?, writer?) {
      kubelets.released.set(name, behaviour);
      return write('PATCH', `/${name}`, { spec: { template: edit(change) } }, writer);
    },
    restart(behaviour?) {
      const annotations = { 'kubectl.kubernetes.io/restartedAt': stamp(clock.now()) };
      return service.release({ annotations }, behaviour, 'kubectl-rollout');
    },
    scale: (replicas) => write('PATCH', `/${name}/scale`, { spec: { replicas } }, 'kubectl'),
    pause: () => write('PATCH', `/${name}`, { spec: { paused: true } }, 'kubectl-rollout'),
    async undo() {
      await cluster.kubectl(['-n', namespace, 'rollout', 'undo', `deployment/${name}`]);
      await mirror.written(cluster.api('GET', `${collection}/${name}`));
      await settle();
    },
    /** Oldest first. */
    pods: () =>
      mirror.list('pods', namespace).filter((pod) => isLive(pod) && pod.metadata.labels.app === name),
  };
  return service;
}
