// Where one incident is played: a namespace, a pool of three nodes and a clock, all its own.
import { dumpOf } from '../harness/dump.ts';
import { createNamespace } from '../harness/workload.ts';
import { until } from '../../support/until.ts';
import { DAY, stamp, startClock } from './clock.ts';
import { playKubelets } from './kubelets.ts';
import { serviceIn } from './service.ts';

const ROOM = { cpu: '4', memory: '16Gi', 'ephemeral-storage': '100Gi', pods: '110' };
const IN_PROGRESS = ['NewReplicaSetCreated', 'FoundNewReplicaSet', 'ReplicaSetUpdated'];

export async function setStage(cluster, mirror, namespace) {
  const { api } = cluster;
  const nodes = ['a', 'b', 'c'].map((letter) => `${namespace}-${letter}`);
  const editNode = (name, spec) => api('PATCH', `/api/v1/nodes/${name}`, { spec });
  await createNamespace(cluster, namespace);
  for (const name of nodes) {
    const labels = { pool: namespace, 'kubernetes.io/hostname': name };
    await api('POST', '/api/v1/nodes', { metadata: { name, labels }, status: { capacity: ROOM } });
    // A new node is tainted as not ready.
    await editNode(name, { taints: null });
  }

  const clock = startClock();
  const kubelets = playKubelets({ cluster, mirror, clock, namespace });
  const deployments = () => mirror.list('deployments', namespace);
  const progressOf = ({ status }) => status.conditions.find(({ type }) => type === 'Progressing');

  async function settle() {
    do await mirror.atRest(namespace);
    while (await kubelets.report());
  }

  function deadlineOf(deployment) {
    const { reason, lastUpdateTime } = progressOf(deployment);
    if (!IN_PROGRESS.includes(reason)) return Infinity;
    return clock.timeOf(lastUpdateTime) + deployment.spec.progressDeadlineSeconds + 1;
  }

  /** The controller goes by the real time. Once its condition has the incident's, it finds the deadline passed. */
  async function passDeadline(deployment) {
    const { metadata, status } = deployment;
    const path = `/apis/apps/v1/namespaces/${namespace}/deployments/${metadata.name}/status`;
    const conditions = clock.restamp(status.conditions);
    await mirror.written(
      api('PATCH', `${path}?fieldManager=kube-controller-manager`, { status: { conditions } }),
    );
    await until('the deadline', () =>
      deployments().some((one) => one.metadata.uid === metadata.uid && deadlineOf(one) === Infinity),
    );
  }

  const stage = {
    cluster,
    namespace,
    nodes,
    kubelets,
    editNode,
    service: (name = 'web') => serviceIn({ cluster, mirror, clock, namespace, kubelets, settle }, name),
    create: (resource, body) => api('POST', `/api/v1/namespaces/${namespace}/${resource}`, body),

    /** Lets time pass, with a stop at each moment that the controllers would answer. */
    async pass(seconds) {
      for (const end = clock.now() + seconds; clock.now() < end;) {
        await clock.jumpTo(Math.min(end, kubelets.nextChange(), ...deployments().map(deadlineOf)));
        await settle();
        for (const late of deployments().filter((one) => deadlineOf(one) <= clock.now()))
          await passDeadline(late);
      }
    },

    /** The usual past: tag 1 was released ten days ago, and tag 2 three days ago. */
    async established(names, first = {}, second = { tag: '2' }) {
      const services = names.map((name) => stage.service(name));
      for (const service of services) await service.create({ tag: '1', ...first });
      await stage.pass(7 * DAY);
      for (const service of services) await service.release(second);
      await stage.pass(3 * DAY);
      return services;
    },
    web: async (first?, second?) => (await stage.established(['web'], first, second))[0],

    /** These running pods behave so from now on. */
    async strike(pods, behaviour) {
      for (const pod of pods) kubelets.change(pod, behaviour);
      await settle();
    },
    /** Every pod that starts from now on behaves so. */
    newPods(behaviour) {
      kubelets.ofNewPods = behaviour;
    },
    async remove(pods) {
      for (const { metadata } of pods) {
        await api('DELETE', `/api/v1/namespaces/${namespace}/pods/${metadata.name}`);
        await until('the deletion', () =>
          mirror.list('pods', namespace).every((pod) => pod.metadata.uid !== metadata.uid),
        );
      }
      await settle();
    },
    async drain(...names) {
      for (const name of names) await editNode(name, { unschedulable: true });
      await stage.pass(2);
      await stage.remove(mirror.list('pods', namespace).filter(({ spec }) => names.includes(spec.nodeName)));
    },

    async dump() {
      await kubelets.writeEvents();
      const { items, ...list } = clock.restamp(await dumpOf(cluster, namespace));
      const kept = items.filter((item) => item.kind !== 'Event' || !kubelets.hasExpired(item));
      return { ...list, at: stamp(clock.now()), items: kept };
    },
  };
  return stage;
}
