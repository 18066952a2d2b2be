// What the gate reads of an object that was applied: a Deployment, a StatefulSet, a DaemonSet or a Job.
import type { Container } from './objects.js';
import type { Fields } from './template.js';

export const WORKLOAD_KINDS = ['Deployment', 'StatefulSet', 'DaemonSet', 'Job'] as const;
export type WorkloadKind = (typeof WORKLOAD_KINDS)[number];

export interface Workload {
  kind: WorkloadKind;
  uid: string;
  namespace: string;
  name: string;
  generation: number;
  deleting: boolean;
  containers: Container[];
  settings: Fields;
  /** The template as `kubectl apply` recorded it before any webhook ran. Null if another writer came later. */
  recorded: Fields | null;
  /** Helm or kubectl wrote the template last. Unlike a GitOps tool, these are done before a gate starts. */
  appliedDirectly: boolean;
  /** Picks the Pods of its current template. */
  podSelector: string;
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
  /** Those that are True. */
  conditions: { type: string; reason: string | null }[];
};
