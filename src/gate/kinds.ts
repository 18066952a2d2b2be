// What one poll shows of a workload, in the same terms for every kind. Each kind has its rule for having rolled out.
import { isRecovering } from '../history/since.js';
import { hasRolledOut, isQuiet } from '../history/state.js';
import { imagesOf } from '../model/objects.js';
import type { OtherKind, Workload, WorkloadPod } from '../model/workload.js';
import type { PodFindings } from '../status/cause.js';
import { plural } from '../text/printable.js';
import type { Row } from '../track/row.js';
import type { AnyTag } from '../track/tags.js';
import type { Arrival } from './arrival.js';
import type { Manifest } from './goal.js';

export interface Progress {
  /** `untried` passes, although no pod has run its template. */
  state: 'waiting' | 'done' | 'untried' | 'failed';
  /** Null for a kind whose pods are meant to end. */
  pods: { desired: number; serving: number } | null;
  /** Empty for a Deployment, whose row has its own words. */
  sentence: string;
}

export interface Seen extends Progress {
  object: Pick<Workload, 'kind' | 'namespace' | 'name' | 'uid' | 'generation' | 'deleting'>;
  /** Tells its templates apart. */
  template: string;
  /** Its rollout is over, whatever has become of its pods since. */
  finished: boolean;
  /** Every pod that it wants is ready. */
  allServe: boolean;
  tags: readonly AnyTag[];
  /** Only a Deployment has these two. */
  row: Row | null;
  images: string[];
  /** A Deployment has these two only if it has a manifest. */
  workload: Workload | null;
  arrival: Arrival | null;
  /** Null unless its Pods were read. */
  podList: readonly WorkloadPod[] | null;
  diagnosis: PodFindings | null;
}

export const BLANK: Omit<Seen, 'object' | 'state'> = {
  ...{ pods: null, sentence: '', template: '', finished: false, allServe: false, tags: [] },
  ...{ row: null, images: [], workload: null, arrival: null, podList: null, diagnosis: null },
};

export function seeDeployment(row: Row): Seen {
  const { deployment, counts, settled } = row.status;
  const { desired, template } = deployment;
  return {
    ...BLANK,
    // A pod with no probe is Ready between its crashes.
    state: !isQuiet(row) || isRecovering(row) ? 'waiting' : desired === 0 ? 'untried' : 'done',
    pods: { desired, serving: counts?.available ?? 0 },
    object: { ...deployment, kind: 'Deployment' },
    template: template.fingerprint,
    finished: hasRolledOut(row) && !isRecovering(row),
    allServe: settled,
    tags: row.tags,
    row,
    images: imagesOf(template),
    diagnosis: row.diagnosis,
  };
}

export function seeWorkload(workload: Workload, manifest: Manifest | undefined): Seen {
  const progress = PROGRESS[workload.kind as OtherKind](workload, manifest);
  const { active, ready } = workload.status;
  return {
    ...BLANK,
    ...progress,
    object: workload,
    template: workload.flat.fields.get('')?.digest ?? '',
    finished: progress.state === 'done',
    allServe: progress.state === 'done' || (active > 0 && ready >= active),
    workload,
  };
}

interface Counts {
  desired: number;
  serving: number;
  updated: number;
  /** How many pods the controller will replace by itself. */
  toUpdate: number;
  surplus: boolean;
}

const PROGRESS: Record<OtherKind, (workload: Workload, manifest?: Manifest) => Progress> = {
  /** Mirrors kubectl's `StatefulSetStatusViewer`, but waits out `minReadySeconds` as the other kinds do. */
  StatefulSet(workload) {
    const { spec, status } = workload;
    // After a rollback the pods below the partition count as updated, and would stand in for a canary that is not.
    const partition = status.isAtCurrentRevision ? 0 : spec.partition;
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
    const progress = (state: Progress['state'], sentence: string): Progress => ({
      state,
      sentence,
      pods: null,
    });
    if (failure)
      return progress('failed', `Its controller gave up (${failure.reason ?? 'no reason'}); ${counts}.`);
    if (condition('Complete')) return progress('done', `${counts}.`);
    if (!spec.suspend)
      return progress('waiting', `It has ${plural(status.active, 'active pod')}; ${counts}.`);
    return manifest?.fields?.get('spec.suspend')?.isDefault === false
      ? progress('untried', 'Its manifest suspends it, so it has not been tried.')
      : progress('waiting', `It has been suspended; ${counts}.`);
  },
};

/** kubectl gives no answer for OnDelete. Here it is a rollout in which no pod is due to be replaced. */
function rolling({ generation, spec, status }: Workload, counts: Counts): Progress {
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
