// What is read of a Pod. Times are milliseconds since the epoch, on the API server's clock; null is unknown.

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
  /** Of the build that runs. */
  digest: string | null;
  /** Each start asks the registry what its tag means now. */
  pullsAlways: boolean;
  /** An init container that is meant to end. A sidecar is not. */
  runsOnce: boolean;
  /** Its own restart policy leaves it down once it has ended, in a pod that is meant to go on running. */
  staysDown: boolean;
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

export interface Volume {
  name: string;
  /** For example `PersistentVolumeClaim uploads`. Null for other kinds of volume. */
  object: string | null;
  /** For a volume that is an image. */
  image?: string;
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
  createdAt: number | null;
  /** When a kubelet took it on. */
  startedAt: number | null;
  /** When its volumes and its network were reported to be set up. */
  preparedAt: number | null;
  /** When its init containers were done. */
  initializedAt: number | null;
  /** Since when some container has not been ready. */
  containersUnreadySince: number | null;
  /** Since when the pod has not been, which its node or a readiness gate can also decide. */
  unreadySince: number | null;
  hasReadinessGates: boolean;
  /** The latest time that it records of anything, so it was read no earlier. */
  newestTime: number | null;
  /** The scheduler's message, if it found no node. */
  unschedulable: string | null;
  /** A scheduling gate keeps the scheduler from looking for one. */
  gated: boolean;
  /** The kubelet's reason, if its node refused to run it. */
  rejectedFor: string | null;
  /** It was evicted for a storage limit of its own, not for its node's sake. */
  evicted: { limit: string } | null;
  volumes: Volume[];
  /** Init containers first. */
  containers: PodContainer[];
}
