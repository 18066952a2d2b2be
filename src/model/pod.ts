// What is read of a Pod, and what the closer look makes of Pods and templates.
// Times are milliseconds since the epoch; null is unknown.
import type { Reference } from './template.js';

/** A run that has ended. What the container wrote as it ended is never read: it may hold passwords. */
export interface EndedRun {
  reason: string | null;
  exitCode: number | null;
  startedAt: number | null;
  finishedAt: number | null;
}

export interface PodContainer {
  name: string;
  /** As the Pod has it, which a webhook may have changed from its template's. */
  image: string | null;
  /** An init container that is meant to end. A sidecar is not. */
  runsOnce: boolean;
  /** Its own, or else the whole pod's. */
  memoryLimit: { amount: string; ofPod: boolean } | null;
  ready: boolean;
  restarts: number;
  // At most one of these three is set.
  waiting: { reason: string; message: string } | null;
  running: { startedAt: number | null } | null;
  ended: EndedRun | null;
  /** The run before. The kubelet sometimes leaves it out, even after a restart. */
  previous: EndedRun | null;
}

export interface Pod {
  namespace: string;
  name: string;
  uid: string;
  /** The uid of its controller, which for a Deployment's pod is a ReplicaSet. */
  setUid: string | null;
  /** Not evicted, finished or terminating. */
  live: boolean;
  ready: boolean;
  node: string | null;
  /** When a kubelet took it on. */
  startedAt: number | null;
  /** When its volumes and its network were reported to be set up. */
  preparedAt: number | null;
  /** When its init containers were done. */
  initializedAt: number | null;
  /** Since when some container has not been ready. */
  unreadySince: number | null;
  /** The latest time that it records of anything, so it was read no earlier. */
  newestTime: number | null;
  /** The scheduler's message, if it found no node. */
  unschedulable: string | null;
  /** A scheduling gate keeps the scheduler from looking for one. */
  gated: boolean;
  /** The kubelet's reason, if its node refused to run it. */
  rejectedFor: string | null;
  /** Init containers first. */
  containers: PodContainer[];
}

/** From the most telling to the least. Only the first four can make a Deployment `failing`. */
export const CAUSE_REASONS = [
  'image_pull',
  'container_config',
  'out_of_memory',
  'crash_loop',
  'rejected',
  'unschedulable',
  'not_ready',
  'starting',
] as const;
export type CauseReason = (typeof CAUSE_REASONS)[number];

/** Why pods of the current template do not serve. */
export interface Cause {
  reason: CauseReason;
  /** Null when the trouble is the whole pod's. */
  container: string | null;
  /** How many pods have this reason. */
  pods: number;
  /** How often the container has crashed and been restarted, in the pod where that is most. */
  restarts: number;
  /** For example `limit 64Mi, 4 restarts`. */
  detail: string;
}

export interface Diagnosis {
  cause: Cause | null;
  failing: boolean;
  /** The earliest time at which the Pods still show that it was failing. It moves on as restarts are forgotten. */
  failingSince: number | null;
  clues: Clues | null;
}

/** What the Pods show of where their trouble comes from. */
export interface Clues {
  /** Some pod has failed for long enough to prove it, although others may serve. */
  proven: boolean;
  /** The node that every troubled pod is on, if there is one, and where the same template serves. */
  node: { name: string; servesHere: boolean; servesElsewhere: boolean } | null;
  /** What a container needs and cannot find. */
  missing: Reference | null;
  /** The registry that an image cannot be pulled from. */
  registry: string | null;
  /** The kubelet is setting the pods up. A missing volume looks like this too. */
  beingCreated: boolean;
  /** The earliest time at which a crash loop can have begun, going by its restarts. */
  loopsAtMostSince: number | null;
}
