// What can keep a pod from serving, and which of two troubles says more.
import type { PodContainer, Volume } from '../model/pod.js';
import type { Reference } from '../model/template.js';
import type { Phrase, Verdict } from './messages.js';

/** From the most telling to the least. */
export const CAUSE_REASONS = [
  'image_pull',
  'container_config',
  'out_of_memory',
  'crash_loop',
  'evicted',
  'rejected',
  'unschedulable',
  'volume',
  'not_ready',
  'starting',
] as const;
export type CauseReason = (typeof CAUSE_REASONS)[number];

/** Only these can make a Deployment `failing`. Pods with the others wait: for a node, for a volume, or to be ready. */
export const CONTAINER_FAILURES: ReadonlySet<string | undefined> = new Set(CAUSE_REASONS.slice(0, 5));

/** What exactly the pod shows. */
export type Symptom =
  | Phrase
  | 'missing_object'
  | 'kubelet_reason'
  | 'killed_for_memory'
  | 'command_cannot_start'
  | 'exited'
  | 'over_storage_limit'
  | 'attached_elsewhere'
  | 'cannot_attach'
  | 'cannot_mount'
  | 'no_network'
  | 'scheduling_gate'
  | 'no_node_fits'
  | 'probe_not_passed'
  | 'node_not_ready'
  | 'readiness_gate'
  | 'not_taken_on'
  | 'being_created'
  | 'init_runs'
  | 'waits_for_restart';

/** What the Pod leaves open and its Events may answer. */
export type Question = 'pull' | 'setup' | 'readiness' | 'liveness';
export type Answer = { question: Question } & Partial<
  Pick<PodTrouble, 'reason' | 'symptom' | 'missing' | 'volume' | 'probe'>
>;

export interface Probe {
  kind: string;
  /** A number is an HTTP status. Null is any other failure. */
  got: number | 'refusal' | 'timeout' | null;
}

export interface PodTrouble extends Partial<Pick<Verdict, 'complaints' | 'lacks'>> {
  reason: CauseReason;
  symptom: Symptom;
  /** Null when the trouble is the whole pod's. */
  container: string | null;
  /** How often the container has crashed and been restarted. */
  restarts: number;
  /** Null while it may yet come right by itself. */
  failingSince: number | null;
  /** It had begun by `since`, and cannot have begun before `notBefore`. */
  since: number;
  notBefore: number;
  /** How long the pod had run when it turned unready, if it had been ready in that run. */
  servedFor?: number;
  /** When the container last started, and whether a run before that has left a log. */
  lastRunAt?: number | null;
  ranBefore?: boolean;
  pullsAlways?: boolean;
  exitCode?: number | null;
  staysDown?: boolean;
  memoryLimit?: PodContainer['memoryLimit'];
  /** What a container needs and cannot find. */
  missing?: Reference;
  volume?: Volume;
  probe?: Probe;
  /** The registry that an image cannot be pulled from. */
  registry?: string;
  /** The pod has volumes that are images, and the kubelet does not say which image it cannot pull. */
  imageIsUnknown?: boolean;
  /** The kubelet's reason, a storage limit or the scheduler's verdict, in their own words. It is only shown. */
  quote?: string;
  question?: Question;
  /** It is kept for the next look at this pod, which may show less. */
  answer?: Answer;
}

export function trouble(reason: CauseReason, symptom: Symptom, since: number): PodTrouble {
  return { reason, symptom, container: null, restarts: 0, failingSince: null, since, notBefore: since };
}

export function worstOf<T extends PodTrouble>(troubles: T[]): T | undefined {
  return troubles.toSorted(
    (a, b) =>
      Number(a.failingSince === null) - Number(b.failingSince === null) ||
      CAUSE_REASONS.indexOf(a.reason) - CAUSE_REASONS.indexOf(b.reason) ||
      b.restarts - a.restarts,
  )[0];
}
