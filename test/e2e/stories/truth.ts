// What truly happened to a Deployment, from every change to it, its sets and its pods. It uses none of the product.
import { isReady } from '../harness/kubelet.ts';

export const DEADLINE = 6000;
export const RESTARTED_AT = 'kubectl.kubernetes.io/restartedAt';

/** These two take a pod or a pod template. */
export const versionOf = ({ spec }) => spec.containers[0].image.split(':')[1];
export const templateOf = (pod) => `${versionOf(pod)} ${pod.metadata.annotations?.[RESTARTED_AT] ?? ''}`;
export const revisionOf = ({ metadata }) =>
  Number(metadata.annotations?.['deployment.kubernetes.io/revision']);

export const hasStatus = (deployment) => Object.keys(deployment?.status ?? {}).length > 0;

export const inOrder = (changes) =>
  changes.toSorted((a, b) => a.object.metadata.resourceVersion - b.object.metadata.resourceVersion);

/**
 * One turn for each time that the template changed, oldest first. A turn was `whole` if every pod that was wanted
 * was ready at one time, and `finished` if the controller saw that with no other pod left. Each of `gains` lasts from
 * when its set had more pods ready than ever in this turn, until it had fewer again. `stirs` are the times of anything
 * else that may grant it more time, `timeouts` those at which the controller called it late, and `edits` those of
 * each new spec.
 */
export function truthOf(changes) {
  const turns = [];
  const objects = { Deployment: new Map(), ReplicaSet: new Map(), Pod: new Map() };
  const all = (kind) => [...objects[kind].values()];
  const setOf = (template) => all('ReplicaSet').find((set) => templateOf(set.spec.template) === template);
  for (const { at, kind, object, gone } of inOrder(changes)) {
    const before = objects[kind].get(object.metadata.uid);
    objects[kind][gone ? 'delete' : 'set'](object.metadata.uid, object);
    const [{ metadata, spec, status }] = all('Deployment');
    const template = templateOf(spec.template);
    const set = setOf(template);
    const ready = set?.status.readyReplicas ?? 0;
    if (turns.at(-1)?.template !== template) {
      const [version, isReturn] = [versionOf(spec.template), set !== undefined];
      if (turns.length > 0) turns.at(-1).until = at;
      turns.push({
        template,
        version,
        isReturn,
        from: at,
        until: Infinity,
        best: 0,
        gains: [],
        stirs: [at],
        timeouts: [],
        edits: [],
      });
    }
    const turn = turns.at(-1);
    const observed = status.observedGeneration === metadata.generation;
    if (set && revisionOf(set) >= Math.max(...all('ReplicaSet').map(revisionOf)))
      turn.revision = revisionOf(set);
    // A busy controller may make a set after its template has been replaced.
    if (kind === 'ReplicaSet' && !gone && !turns.some(({ revision }) => revision === revisionOf(object))) {
      const late = turns.findLast(
        (one) => one.template === templateOf(object.spec.template) && !one.revision,
      );
      if (late) late.revision = revisionOf(object);
    }
    for (const one of turns) {
      const left = setOf(one.template)?.status.readyReplicas ?? 0;
      for (const gain of one.gains) if (left < gain.ready) gain.until = Math.min(gain.until, at);
    }
    if (ready > turn.best) turn.gains.push({ ready, from: at, until: Infinity });
    turn.best = Math.max(turn.best, ready);
    const isFirstStatus = kind === 'Deployment' && !hasStatus(before) && hasStatus(object);
    if (isFirstStatus || object === set || (kind === 'Deployment' && before?.spec.paused !== spec.paused))
      turn.stirs.push(at);

    // The controller goes on with a revision until it has made the next, whatever the template says.
    for (const one of [turn, turns.findLast(({ revision }) => revision) ?? turn]) {
      const pods = all('Pod').filter((pod) => templateOf(pod) === one.template && isReady(pod));
      // A set's status lags behind its pods, so a pod may be lost just before the controller counts the last one.
      const counted = setOf(one.template)?.status.readyReplicas ?? 0;
      one.whole ||= spec.replicas > 0 && Math.max(pods.length, counted) >= spec.replicas;
    }
    const counts = [status.replicas, status.updatedReplicas, status.availableReplicas];
    turn.finished ||= spec.replicas > 0 && observed && counts.every((count) => count === spec.replicas);
    if (turn.finished) turn.finishedAt ??= at;
    const verdict = status.conditions?.find(({ reason }) => reason === 'ProgressDeadlineExceeded');
    const isAboutIt = verdict?.message.includes(set ? set.metadata.name : 'Deployment');
    if (observed && isAboutIt && Date.parse(verdict.lastUpdateTime) > turn.from - 1000)
      turn.timeouts.push(at);
    if (kind === 'Deployment' && before?.metadata.generation !== metadata.generation) turn.edits.push(at);
    turn.slept ||= spec.replicas === 0;
  }
  return turns;
}

/** The spans of time in which a version was the template, and every pod that was wanted was one of its own, and ready. */
export function fullyAvailable(changes, version) {
  const spans = [];
  const objects = { Deployment: new Map(), ReplicaSet: new Map(), Pod: new Map() };
  for (const { at, kind, object, gone } of inOrder(changes)) {
    objects[kind][gone ? 'delete' : 'set'](object.metadata.uid, object);
    const [{ spec }] = objects.Deployment.values();
    const ready = [...objects.Pod.values()].filter(
      (pod) => templateOf(pod) === templateOf(spec.template) && isReady(pod),
    );
    const open = spans.at(-1)?.until === Infinity ? spans.at(-1) : null;
    // Pods that a scale-up adds have not been lost.
    const needed = open ? Math.min(spec.replicas, open.most) : spec.replicas;
    const holds = versionOf(spec.template) === version && ready.length >= needed;
    if (open && holds) open.most = ready.length;
    else if (open) open.until = at;
    else if (holds) spans.push({ from: at, until: Infinity, most: ready.length });
  }
  return spans;
}
