// What only a Job needs: its pods are meant to end, and it may be cleaned up as soon as they have.
import type { ClusterEvent } from '../model/event.js';
import type { Pod, PodContainer } from '../model/pod.js';
import { inWords, kubectlIn, shellWord } from '../text/printable.js';
import { span } from '../text/time.js';
import { BLANK, type Seen } from './kinds.js';

/** A Job that ended longer than this before the gate began is of an earlier deploy. */
export const LATELY = 120_000;
export const NO_TRACE =
  'It is not there, and no Event of this deploy shows how it ended. If it was cleaned up, give it a ttlSecondsAfterFinished of 300 or more.';
/** The reasons with which the Job controller records an end. */
const END =
  /^(?:Completed|(?:BackoffLimit|Deadline|MaxFailedIndexes)Exceeded|PodFailurePolicy|FailedIndexes)$/;

export interface GoneJob {
  namespace: string;
  /** Of the Jobs of its name, newest first, except those that were seen to have another spec. */
  events: readonly ClusterEvent[];
  /** On the API server's clock. */
  gateBeganAt: number;
}

/** Null unless an Event of this deploy says how it ended. `rest` is the other workloads, if all have arrived. */
export function seeGoneJob({ namespace, events, gateBeganAt }: GoneJob, rest: Seen[] | null): Seen | null {
  const end = events.find(({ about, reason }) => about.uid === events[0]?.about.uid && END.test(reason));
  const writes = rest?.map(({ workload }) => (workload?.kind === 'Job' ? 0 : (workload?.writing.at ?? 0)));
  const deployBeganAt = Math.min(gateBeganAt, Math.max(gateBeganAt - LATELY, ...(writes ?? [Infinity])));
  if (!end?.at || end.at < deployBeganAt) return null;
  const how = end.isWarning ? `its controller gave up (${end.reason})` : 'it completed';
  const when = end.at < gateBeganAt ? ` ${span(gateBeganAt - end.at)} before the gate began` : '';
  const { name, uid } = end.about;
  return {
    ...BLANK,
    object: { kind: 'Job', namespace, name, uid: uid ?? '', generation: 0, deleting: false },
    state: end.isWarning ? 'failed' : 'done',
    sentence: `It has been cleaned up, and its Events show that ${how}${when}.`,
  };
}

const hasFinished = ({ ended }: PodContainer): boolean => ended?.exitCode === 0;

function isHeldBySidecar({ live, containers }: Pod): boolean {
  const main = containers.filter(({ runsOnce }) => !runsOnce);
  return live && main.some(hasFinished) && main.every((one) => hasFinished(one) || one.running);
}

/** As `diagnose` should see them: to exit with code 0 is no crash. */
export function unfinishedPods(pods: readonly Pod[]): Pod[] {
  return pods
    .filter((pod) => !isHeldBySidecar(pod))
    .map((pod) => ({ ...pod, containers: pod.containers.filter((one) => !hasFinished(one)) }));
}

/** Why the last of its pods failed, or else which sidecar keeps one from ending. */
export function describeJobPods(pods: readonly Pod[]): string[] {
  const held = pods.find(isHeldBySidecar);
  const running = held?.containers.filter((one) => one.running).map(({ name }) => name) ?? [];
  if (held && running.length > 0)
    return [
      `In pod ${held.name} a container has finished, but not ${inWords(running)}. If that is a sidecar, make it an init container with restartPolicy: Always.`,
    ];

  // Within a pod the first to fail is the cause, since sidecars are killed after it.
  const [failure] = pods
    .flatMap((pod) =>
      pod.containers.map((container) => ({ pod, container, run: container.ended ?? container.previous })),
    )
    .filter(({ run }) => run?.exitCode)
    .sort(
      (a, b) =>
        (b.pod.startedAt ?? 0) - (a.pod.startedAt ?? 0) ||
        (a.run?.finishedAt ?? 0) - (b.run?.finishedAt ?? 0),
    );
  if (!failure?.run) return [];
  const { pod, container, run } = failure;
  const limit = container.memoryLimit ? `limit ${container.memoryLimit.amount}` : 'no limit';
  const how =
    run.reason === 'OOMKilled' ? `was killed for memory (${limit})` : `exited with code ${run.exitCode ?? 0}`;
  const logs = `  ${kubectlIn(pod.namespace)} logs ${shellWord(pod.name)} -c ${shellWord(container.name)}`;
  // A pod that restarts its containers is deleted when its Job fails, and its logs with it.
  return [
    `Container ${container.name} of pod ${pod.name} ${how}.`,
    ...(container.restarts > 0 ? [] : [logs]),
  ];
}
