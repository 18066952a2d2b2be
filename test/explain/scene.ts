// A Deployment with its Pods and Events, and what the program says of it. Times are seconds after EPOCH.
import { apiServer } from '../support/api-server.ts';
import { stamper } from '../support/controller.ts';
import { at, EPOCH, family } from '../support/objects.ts';
import { check } from '../support/program.ts';
import { container, ended, pod, running, waiting } from './pods.ts';

export const DAY = 86_400;

// What a pod does. Each takes when it was made, and gives its container and since when it is not ready.
export const serves = (from) => [container(running(from + 1), 0, {}, { ready: true })];
export const crashes = (from, since = from, reason = 'Error') => [
  container(waiting('CrashLoopBackOff', 'back-off 1m20s'), 4, ended(since + 60, since + 62, reason)),
  since,
];
export const outOfMemory = (from) => crashes(from, from, 'OOMKilled');
export const unready = (from, since = from) => [container(running(from + 1)), since];
export const waits = (reason, message) => (from) => [container(waiting(reason, message)), from];
export const cannotPull = (why) => waits('ErrImagePull', why);
export const creating = waits('ContainerCreating');

/** One pod of a set. `more` may have `node`, `from`, `since`, `digest`, `name` (its container's) and `warning`. */
export function podOf(set, index, does, { node = `n${index}`, from, since, digest, name, unplaced } = {}) {
  const [status, unreadySince] = unplaced ? [] : does(from, since);
  const ready = { type: 'Ready', status: 'True' };
  if (unreadySince !== undefined)
    Object.assign(ready, { status: 'False', lastTransitionTime: at(unreadySince) });
  const { spec } = set.spec.template;
  const imageID = digest && `registry.example/web@sha256:${digest}`;
  const own = status && { ...status, name: name ?? spec.containers[0].name, imageID };
  return pod(own ? [own] : [], {
    set,
    metadata: {
      name: `${set.metadata.name}-${index}`,
      uid: `${set.metadata.uid}-${index}`,
      creationTimestamp: at(from),
    },
    spec: { ...spec, nodeName: unplaced ? undefined : node },
    startTime: unplaced ? undefined : at(from),
    conditions: [
      unplaced
        ? { type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message: unplaced }
        : ready,
    ],
  });
}

function warningOf({ metadata: { name, namespace, uid } }, [reason, message]) {
  const involvedObject = { kind: 'Pod', name, uid };
  return {
    apiVersion: 'v1',
    kind: 'Event',
    metadata: { name, namespace, uid: `${uid}-e` },
    type: 'Warning',
    involvedObject,
    reason,
    message,
  };
}

/**
 * Revision 1 is from second 0, and revision 2 from DAY. It stalls unless it has `finished`. `pods` and `oldPods` are
 * lists of `[does, more]`. `both` edits both templates, and `change` the new one, by default to another image.
 */
export function scene({
  name = 'web',
  namespace,
  pods,
  oldPods = Array(4).fill([serves]),
  finished,
  both,
  change,
  lostAt = DAY + 30,
  ...more
}) {
  const ready = (list) => list.filter(([does]) => does === serves).length;
  const stamp = stamper();
  const state = (second, fields) => stamp(second, family({ name, namespace, ...more, ...fields }));
  const released = { version: 'b', generation: 2 };
  const b = (available, current) => [available, current, current, { created: DAY }];
  state(0, { version: 'a', sets: { a: [4] }, says: ['NewReplicaSetAvailable', 'a'] });
  state(DAY, { ...released, sets: { a: [4], b: b(0, 1) }, says: ['ReplicaSetUpdated', 'b'] });
  const done = { ...released, says: ['NewReplicaSetAvailable', 'b'] };
  if (finished) state(DAY + 20, { ...done, sets: { a: [0], b: b(4, 4) } });
  const sets = { a: finished ? [0] : [ready(oldPods), oldPods.length], b: b(ready(pods), pods.length) };
  const items = finished
    ? state(lostAt, { ...done, sets })
    : (state(lostAt, { ...released, sets, says: ['ReplicaSetUpdated', 'b'] }),
      state(DAY + 640, { ...released, sets, says: ['ProgressDeadlineExceeded', 'b'] }));

  const [deployment, oldSet, newSet] = structuredClone(items);
  for (const object of [deployment, oldSet, newSet]) {
    const { template } = object.spec;
    if (change) template.spec.containers[0].image = `registry.example/${name}:a`;
    both?.(template.spec, template.metadata);
    if (object !== oldSet) change?.(template.spec, template.metadata);
  }
  const made = (set, list, from) =>
    list.flatMap(([does, { warning, ...own } = {}], index) => {
      const one = podOf(set, index, does, { from, ...own });
      return warning ? [one, warningOf(one, warning)] : one;
    });
  return [
    deployment,
    oldSet,
    newSet,
    ...made(newSet, pods, DAY),
    ...made(oldSet, finished ? [] : oldPods, 0),
  ];
}

export async function serverAt(second, items) {
  return Object.assign(await apiServer(items), { now: () => EPOCH + second * 1000 });
}

export async function reportOf(items, second = DAY + 700, flags = ['--pods', '--events']) {
  const { stdout } = await check([...(await serverAt(second, items)).args, '-ojson', ...flags]);
  return JSON.parse(stdout);
}
