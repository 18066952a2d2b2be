import { messageOf } from '../text/input-error.js';
import { printable } from '../text/printable.js';
import type { ClusterEvent, EventQuery } from '../model/event.js';
import type { Failure, Listing, Malformed, ReplicaSet } from '../model/objects.js';
import type { Pod } from '../model/pod.js';
import { describeMalformed } from '../model/scope.js';
import type { FlatTemplate } from '../model/template.js';
import type { Workload, WorkloadKind, WorkloadPod } from '../model/workload.js';

export interface Source {
  /** False for a file: it is one moment of unknown age, so the stall clock is off. */
  live: boolean;
  /** All of a namespace or of the cluster, or a `ReadError`. A live source gives what has not changed as the same objects. */
  read: (scope: string, signal: AbortSignal) => Promise<Listing>;
  /** The Pods that these sets control. */
  pods: (namespace: string, sets: readonly ReplicaSet[], signal: AbortSignal) => Promise<PodList>;
  /** Asks for one Pod, to learn whether the scope's can be listed. */
  tryPods: (scope: string, signal: AbortSignal) => Promise<void>;
  /** Each object's `spec.template`, or null if it is not to be had. */
  templates: (
    scope: string,
    wanted: readonly ObjectName[],
    signal: AbortSignal,
  ) => Promise<FlatTemplate | null>[];
  /** The Events of one object, newest first. */
  events: (namespace: string, about: EventQuery, signal: AbortSignal) => Promise<ClusterEvent[]>;
  /** For the gate: those of these that exist, and the time on the API server's clock. */
  workloads: (
    kind: WorkloadKind,
    scope: string,
    names: readonly string[],
    signal: AbortSignal,
  ) => Promise<{ workloads: Workload[]; now: number | null }>;
  /** For the gate: the Pods that it controls. */
  workloadPods: (workload: Workload, signal: AbortSignal) => Promise<WorkloadPod[]>;
}

export interface ObjectName {
  kind: 'Deployment' | 'ReplicaSet';
  namespace: string;
  name: string;
}

export interface PodList {
  pods: Pod[];
  /** There are more than were read. */
  cutShort: boolean;
}

export const FAILURE_REASONS = [
  'unauthorized',
  'forbidden',
  'credentials',
  'throttled',
  'expired',
  'timeout',
  'connection',
  'tls',
  'server_error',
  'bad_response',
  'too_large',
  'file',
  'internal',
] as const;
export type FailureReason = (typeof FAILURE_REASONS)[number];

export class ReadError extends Error implements Failure {
  constructor(
    readonly reason: FailureReason,
    message: string,
    readonly remedy: string,
    /** Set when the same request is worth sending again, after this many milliseconds. */
    readonly retryAfter: number | null = null,
  ) {
    super(printable(message));
  }
}

/** Any other error is a bug of ours. `doing` starts the sentence that says so. */
export function asReadError(error: unknown, doing: string): ReadError {
  if (error instanceof ReadError) return error;
  const message = `${doing} failed unexpectedly: ${messageOf(error)}.`;
  return new ReadError('internal', message, 'This is a fault in rollout-census; please report it.');
}

/** A Pod that cannot be understood may be the one that tells, so none is passed over. */
export function podsOf(sets: readonly ReplicaSet[], pods: readonly Pod[], malformed: Malformed[]): Pod[] {
  refuseMalformed(malformed);
  const owners = new Set<string | null>(sets.flatMap(({ podKeys }) => podKeys?.uid ?? []));
  return pods.filter(({ setUid }) => owners.has(setUid));
}

export function refuseMalformed([unread]: Malformed[]): void {
  if (unread) throw new ReadError('bad_response', describeMalformed(unread), 'Look at it with kubectl.');
}
