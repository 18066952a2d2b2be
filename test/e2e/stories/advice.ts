// At the end of a story, does exactly what the product advises for as long as it advises anything.
import { until } from '../../support/until.ts';
import { isReady } from '../harness/kubelet.ts';
import { DEADLINE, inOrder, templateOf, truthOf, versionOf } from './truth.ts';

const MOST_ROUNDS = 4;
/** A revision that is replaced sooner after it finishes may never have been listed as finished. */
const SEEN_WITHIN = 2000;

/** Gives one round for each row that was read. The last has no way back, unless the advice never ends. */
export async function followAdvice(life, exporter) {
  const { stage, workload, changes, broken } = life;
  const turns = truthOf(changes);
  const isBad = (version) =>
    version.startsWith('bad') ||
    broken.has(version) ||
    (version.startsWith('last') && !turns.some((turn) => turn.version === version && turn.whole));
  // What a person has rolled back is not offered, unless that rollback is the trouble.
  const wasUndone = (version) =>
    turns.slice(0, -1)[turns.findLastIndex((turn) => turn.version === version) + 1]?.isReturn;
  const hasServed = (version) =>
    !isBad(version) &&
    !wasUndone(version) &&
    turns.some((turn) => turn.version === version && turn.finishedAt + SEEN_WITHIN < turn.until);
  const rounds = [];
  while (rounds.length < MOST_ROUNDS) {
    const row = await exporter.row(workload.namespace, workload.name);
    const from = changes.length;
    const round = { row, errors: [], states: statesOf(changes, isBad, hasServed).slice(-1) };
    rounds.push(round);
    if (!row.rollbackTo) break;
    for (const { command } of row.rollbackTo.steps)
      await stage.cluster.shell(command).catch((error) => round.errors.push(error.message));
    const began = Date.now();
    await until(
      `${workload.namespace} to come to rest`,
      async () => {
        const calmFor = Date.now() - Math.max(began, changes.at(-1).at);
        if (calmFor < 2000) return false;
        const { tags } = await exporter.row(workload.namespace, workload.name);
        return tags.includes('quiet') || calmFor > DEADLINE + 3000;
      },
      180_000,
    );
    round.states = statesOf(changes, isBad, hasServed).slice(from - 1);
  }
  const { configurationIsGone = false, hasSickNode = false } = life;
  return {
    rounds,
    configurationIsGone,
    hasSickNode,
    badRevisions: truthOf(changes).flatMap(({ version, revision }) => (isBad(version) ? revision : [])),
  };
}

/** What was true after each change. */
function statesOf(changes, isBad, hasServed) {
  const objects = { Deployment: new Map(), ReplicaSet: new Map(), Pod: new Map() };
  return inOrder(changes).map(({ kind, object, gone }) => {
    objects[kind][gone ? 'delete' : 'set'](object.metadata.uid, object);
    const [{ spec }] = objects.Deployment.values();
    const serving = [...objects.Pod.values()].filter(isReady);
    const badSets = [...objects.ReplicaSet.values()].filter((set) => isBad(versionOf(set.spec.template)));
    return {
      template: templateOf(spec.template),
      isBad: isBad(versionOf(spec.template)),
      serving: serving.length,
      goodOneServes: serving.some((pod) => /^(good|slow)/.test(versionOf(pod)) && hasServed(versionOf(pod))),
      badWanted: badSets.reduce((sum, set) => sum + set.spec.replicas, 0),
    };
  });
}
