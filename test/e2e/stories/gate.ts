// Runs a gate on each release of a story: once on the cluster, and once on the recorded changes and their clock.
import { vi } from 'vitest';
import { sendStatus } from '../../support/api-server.ts';
import { check } from '../../support/program.ts';
import { manifest } from '../harness/releases.ts';
import { DEADLINE, fullyAvailable } from './truth.ts';

export const SOAK = 2000;
/** No story waits so long between two steps that a gate which is still undecided could pass. */
const TIMEOUT = 15_000;
/** How long each request takes on the recorded clock. */
const REQUEST = 150;

/** Only the image of its manifest is the story's. gate-pairs.test.ts has the promise about other fields. */
const gate = (version, ...args) =>
  check([...args, '--wait', '-f', '-', '--ignore-field=*', '--no-pods', `--soak=${SOAK}ms`], {
    stdin: JSON.stringify(manifest('web', version)),
  });

/** Call it just before the release is applied. */
export function startGate({ stage, workload, gates }, version) {
  const where = ['--kubeconfig', stage.cluster.reader.kubeconfig, '-n', workload.namespace];
  const ended = gate(version, ...where, '--interval=700ms', `--timeout=${TIMEOUT}ms`);
  gates.push(ended.then(({ code, stderr }) => ({ version, code, stderr })));
}

/**
 * `api` is a loopback API server. It answers from the recorded changes, and the gate's clock moves only with its
 * requests. That is this whole process's clock, so nothing else may run meanwhile.
 */
export async function replayedGates({ changes, truth }, api) {
  // The others must not pass, which takes no clock to judge.
  const releases = truth
    .slice(1)
    .filter((turn) => turn === truth.find(({ version }) => version === turn.version))
    .filter(({ version }) => fullyAvailable(changes, version).length > 0);
  const gates = [];
  for (const { version, from, until } of releases) {
    const end = Math.min(until, changes.at(-1).at + DEADLINE) + 2 * SOAK;
    vi.useFakeTimers({ toFake: ['Date', 'performance'], now: Math.max(changes[0].at, from - 3 * REQUEST) });
    api.now = () => Date.now();
    api.items = objectsAt(changes, Date.now());
    api.intercept = () => {
      vi.advanceTimersByTime(REQUEST);
      api.items = objectsAt(changes, Date.now());
      // A refusal ends a gate that is still waiting, as one that cannot tell.
      return Date.now() > end && ((response) => sendStatus(response, 403, 'the story is over'));
    };
    try {
      const where = [...api.args, '-n', changes[0].object.metadata.namespace];
      const { code, stderr } = await gate(version, ...where, '--interval=1ms', '--timeout=1h');
      gates.push({ version, code, stderr, until: Date.now() });
    } finally {
      vi.useRealTimers();
    }
  }
  return gates;
}

function objectsAt(changes, time) {
  const objects = new Map();
  for (const { object, gone } of changes.filter(({ at }) => at <= time))
    objects[gone ? 'delete' : 'set'](object.metadata.uid, object);
  return [...objects.values()];
}
