// The requests that only the gate makes.
import { steadyNow } from '../../text/time.js';
import type { Pod } from '../../model/pod.js';
import type { Workload } from '../../model/workload.js';
import { KINDS, workloadsOf } from '../decode/kinds.js';
import { refuseMalformed, type Source } from '../source.js';
import { everything, list } from './list.js';
import type { Session } from './session.js';

/** For more than this, one list of the whole scope is cheaper. */
const MOST_BY_NAME = 5;

export function workloadReads(
  sessionOf: (scope: string, signal: AbortSignal) => Session,
): Pick<Source, 'workloads' | 'workloadPods'> {
  return {
    async workloads(kind, scope, names, signal) {
      const wanted = new Set<string | null>(names);
      const selectors =
        wanted.size > MOST_BY_NAME ? [''] : [...wanted].map((name) => `metadata.name=${name ?? ''}`);
      const lists = await Promise.all(
        selectors.map((fieldSelector) =>
          list(
            sessionOf(scope, signal),
            { ...workloadsOf(kind), scope, fieldSelector },
            everything<Workload>,
          ),
        ),
      );
      refuseMalformed(lists.flatMap(({ malformed }) => malformed).filter(({ name }) => wanted.has(name)));
      return lists.flatMap(({ collected }) => collected.objects).filter(({ name }) => wanted.has(name));
    },

    async workloadPods({ namespace: scope, podSelector: labelSelector, uid }, signal) {
      const session = sessionOf(scope, signal);
      const { collected, malformed } = await list(
        session,
        { ...KINDS.Pod, scope, labelSelector },
        everything<Pod>,
      );
      refuseMalformed(malformed);
      const now = session.clockOffset === null ? null : steadyNow() + session.clockOffset;
      return { pods: collected.objects.filter(({ setUid }) => setUid === uid), now };
    },
  };
}
