// What the gate reads of an object that was applied: a Deployment, a StatefulSet, a DaemonSet or a Job.
import type { Pod } from './pod.js';
import type { Fields, FlatTemplate } from './template.js';

export type OtherKind = 'StatefulSet' | 'DaemonSet' | 'Job';
export type WorkloadKind = 'Deployment' | OtherKind;

export interface Workload {
  kind: WorkloadKind;
  uid: string;
  namespace: string;
  name: string;
  generation: number;
  deleting: boolean;
  flat: FlatTemplate;
  writing: Writing;
  podSelector: string;
  /** The label and value that the Pods of its current template have. Null if all its Pods are of that. */
  revisionLabel: [string, string] | null;
  statusWrittenAt: number | null;
  /** These two are under the API's names. */
  spec: {
    replicas: number;
    partition: number;
    onDelete: boolean;
    suspend: boolean;
    completions: number | null;
  };
  status: WorkloadStatus;
}

/** What the cluster has on record of the tool that deploys a workload. */
export interface Writing {
  manager: string | null;
  /** When it last changed anything. */
  at: number | null;
  /** The paths that its last manifest set. */
  written: ReadonlySet<string>;
  /** What client-side apply recorded before any webhook ran, less what other writers have changed since. */
  recorded: Fields;
  /** A scaler, or `kubectl scale`, owns the replicas. */
  isScaled: boolean;
}

export type WorkloadPod = Pod & { isCurrent?: boolean };

export const STATUS_COUNTS = [
  'observedGeneration',
  'replicas',
  'availableReplicas',
  'updatedReplicas',
  'desiredNumberScheduled',
  'updatedNumberScheduled',
  'numberAvailable',
  'active',
  'ready',
  'succeeded',
  'failed',
] as const;

export type WorkloadStatus = Record<(typeof STATUS_COUNTS)[number], number> & {
  /** A StatefulSet's template is the one that its pods below the partition have. */
  isAtCurrentRevision: boolean;
  /** Those that are True. */
  conditions: { type: string; reason: string | null }[];
};
