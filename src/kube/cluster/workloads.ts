// The requests that only the gate makes.
import { steadyNow } from '../../text/time.js';
import type { Malformed } from '../../model/objects.js';
import type { Workload, WorkloadPod } from '../../model/workload.js';
import { fieldsOf } from '../decode/flatten.js';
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
      const session = sessionOf(scope, signal);
      const lists = await Promise.all(
        selectors.map((fieldSelector) =>
          list(session, { ...workloadsOf(kind), scope, fieldSelector }, everything<Workload>),
        ),
      );
      refuseMalformed(lists.flatMap(({ malformed }) => malformed).filter(({ name }) => wanted.has(name)));
      return {
        workloads: lists.flatMap(({ collected }) => collected.objects).filter(({ name }) => wanted.has(name)),
        now: session.clockOffset === null ? null : steadyNow() + session.clockOffset,
      };
    },

    async workloadPods({ namespace: scope, podSelector: labelSelector, revisionLabel, uid }, signal) {
      const fromPlain = (value: unknown): WorkloadPod | Malformed => {
        const labels = fieldsOf(fieldsOf(fieldsOf(value).metadata).labels);
        const pod = KINDS.Pod.fromPlain(value);
        return { ...pod, isCurrent: !revisionLabel || labels[revisionLabel[0]] === revisionLabel[1] };
      };
      const query = { ...KINDS.Pod, fromPlain, scope, labelSelector };
      const { collected, malformed } = await list(sessionOf(scope, signal), query, everything<WorkloadPod>);
      refuseMalformed(malformed);
      return collected.objects.filter(({ setUid }) => setUid === uid);
    },
  };
}
