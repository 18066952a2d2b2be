// The kinds that --all-workloads adds, each with its rule for having rolled out.
import { plural } from '../text/printable.js';
import type { Workload, WorkloadKind } from '../model/workload.js';
import type { Manifest } from './goal.js';

export interface Standing {
  /** `untried` passes, although no pod has run its template. */
  state: 'waiting' | 'done' | 'untried' | 'failed';
  sentence: string;
  /** Null for a kind whose pods are meant to end. */
  pods: { desired: number; serving: number } | null;
}

interface Counts {
  desired: number;
  serving: number;
  updated: number;
  /** How many pods the controller will replace by itself. */
  toUpdate: number;
  surplus: boolean;
}

export type OtherKind = Exclude<WorkloadKind, 'Deployment'>;

export const STANDING: Record<OtherKind, (workload: Workload, manifest: Manifest) => Standing> = {
  /** Mirrors kubectl's `StatefulSetStatusViewer`, but waits out `minReadySeconds` as the other kinds do. */
  StatefulSet(workload, manifest) {
    const { spec, status } = workload;
    // A release that only lowers the partition has the same template, and may be yet to sync.
    const partition = Math.min(spec.partition, manifest.partition ?? Infinity);
    return rolling(workload, {
      desired: spec.replicas,
      serving: status.availableReplicas,
      updated: status.updatedReplicas,
      toUpdate: Math.max(0, spec.replicas - partition),
      surplus: status.replicas > spec.replicas,
    });
  },

  /** Mirrors kubectl's `DaemonSetStatusViewer`. */
  DaemonSet(workload) {
    const { desiredNumberScheduled: desired, numberAvailable, updatedNumberScheduled } = workload.status;
    return rolling(workload, {
      desired,
      serving: numberAvailable,
      updated: updatedNumberScheduled,
      toUpdate: desired,
      surplus: false,
    });
  },

  /** As `kubectl wait --for=condition=Complete`. FailureTarget comes before Failed, while pods are still stopping. */
  Job({ spec, status }, manifest) {
    const condition = (...types: string[]): { reason: string | null } | undefined =>
      status.conditions.find(({ type }) => types.includes(type));
    const counts = `${status.succeeded} of ${spec.completions ?? 1} pods succeeded, and ${status.failed} failed`;
    const failure = condition('Failed', 'FailureTarget');
    const standing = (state: Standing['state'], sentence: string): Standing => ({
      state,
      sentence,
      pods: null,
    });
    if (failure)
      return standing('failed', `Its controller gave up (${failure.reason ?? 'no reason'}); ${counts}.`);
    if (condition('Complete')) return standing('done', `${counts}.`);
    if (!spec.suspend)
      return standing('waiting', `It has ${plural(status.active, 'active pod')}; ${counts}.`);
    return manifest.suspend
      ? standing('untried', 'Its manifest suspends it, so it has not been tried.')
      : standing('waiting', `It has been suspended; ${counts}.`);
  },
};

/** kubectl gives no answer for OnDelete. Here it is a rollout in which no pod is due to be replaced. */
function rolling({ generation, spec, status }: Workload, counts: Counts): Standing {
  const { desired, serving, updated, surplus } = counts;
  const pods = { desired, serving };
  if (status.observedGeneration < generation)
    return { state: 'waiting', sentence: 'The controller has not observed the latest change.', pods };
  const toUpdate = spec.onDelete ? 0 : counts.toUpdate;
  const sentence = `${updated} of ${desired} pods are updated, and ${serving} ${serving === 1 ? 'is' : 'are'} available.`;
  if (updated < toUpdate || serving < desired || surplus) return { state: 'waiting', sentence, pods };
  if (desired === 0)
    return { state: 'untried', sentence: 'It wants no pods, so this release has not been tried.', pods };
  if (updated >= desired) return { state: 'done', sentence, pods };
  const why = spec.onDelete
    ? 'The others are replaced only when someone deletes them'
    : 'Its partition holds the others back';
  return updated > 0
    ? { state: 'done', sentence: `${sentence} ${why}.`, pods }
    : { state: 'untried', sentence: `${sentence} ${why}, so this release has not been tried.`, pods };
}
