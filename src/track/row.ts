// All that is known of one Deployment, as plain data. Every view reads it, and none decides anything more.
import type { Suspect } from '../advice/suspect.js';
import type { WayBack } from '../advice/way-back.js';
import type { Facts } from '../status/status.js';
import type { ReplicaSet } from '../model/objects.js';
import type { Mute } from '../model/mute.js';
import type { Cause, Clues } from '../model/pod.js';
import type { Change, Comparison } from '../model/template.js';
import type { Stall } from '../history/rollout.js';
import type { Incidents } from '../history/incidents.js';
import type { Revision } from '../history/revisions.js';
import type { Since } from './since.js';
import type { Severity, Tag } from './tags.js';

/** What the lists and the closer look have shown. Times are on the API server's clock; null is unknown. */
export interface Findings extends Facts {
  /** When it was judged. Null for a dump, whose age is unknown. */
  readAt: number | null;
  tags: Tag[];
  severity: Severity;
  quiet: boolean;
  mute: Mute | null;

  /** A template change is in flight. */
  rolling: boolean;
  /** That change is a rollback. */
  rollback: boolean;
  /** The rollout of the current template is over, whatever has become of its pods since. */
  finished: boolean;
  stall: { reason: Stall['reason']; since: number | null } | null;
  /** Of the rollout in flight; all null outside one. */
  timing: {
    startedAt: number | null;
    lastProgressAt: number | null;
    /** No progress has been made since this time at the latest. */
    idleSince: number | null;
    deadlineAt: number | null;
  };
  /** How many templates in a row have had no pod available, if they are so many that they share one deadline. */
  sharedDeadline: number | null;

  since: Since;
  /** For one that is down or below its floor: whether pods were lost, or have yet to start. */
  lostPods: boolean | null;
  /** The last list that showed a pod to have been lost. */
  podLostAt: number | null;
  /** It serves again after an outage, but too briefly to be sure. Its alerts are still held open. */
  recovering: boolean;

  cause: Cause | null;
  /** Why the cause is not known, for a row that would have had one looked for. `off` is for want of --pods. */
  causeUnknown: { reason: 'off' | 'waiting' | 'failed'; message: string } | null;
  failing: boolean;
  failingSince: number | null;
  clues: Clues | null;
  /** Why the pods of an earlier revision do not serve, if it still wants some and has none. */
  earlierCause: Cause | null;
  /** The last attempt to read its Pods failed. Its cause and `failing` then stand from `lastReadAt`. */
  podsUnread: { reason: string; message: string; lastReadAt: number | null } | null;
  /** Its Pods are to be read, and since the last list that has not been tried. */
  awaitsPods: boolean;
  /** When it lost pods or began to fail, however often it has served for a moment since. */
  troubleSince: number | null;

  /** Newest first. */
  revisions: readonly Revision[];
}

/** With the release placed among the others. */
export interface Compared extends Findings {
  /** A release is in flight, or came shortly before the trouble. */
  followsRelease: boolean;
  /** When that release was rolled out, if it has been. */
  releasedAt: number | null;
  /** The set that `changes` are measured from. */
  baseline: ReplicaSet | null;
  changes: Change[] | null;
  comparison: Comparison | null;
}

export interface Row extends Compared {
  /** Null without trouble, or without evidence. */
  suspect: Suspect | null;
  /** Both are null unless the Deployment needs a way back. */
  wayBack: WayBack | null;
  noWayBack: string | null;
  incidents: Pick<Incidents, 'open' | 'absent'> | null;
}
