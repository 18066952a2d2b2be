// What is put on record of each incident: whether it matters, what was blamed for it, and how it ended.
import { isExactStart, numberAtStake } from '../history/incident-kinds.js';
import type { Incident } from '../history/incidents.js';
import type { History } from '../history/revisions.js';
import type { State } from '../history/state.js';
import type { Deployment, Strategy } from '../model/objects.js';
import type { Cause } from '../status/cause.js';
import { templateChanged } from '../status/status.js';
import type { Advice } from './advice.js';

/** The gravest first. The other kinds are timed only for the alerts. */
export const RECORDED_KINDS = ['down', 'floor_breach', 'failing', 'blocked', 'stalled'] as const;
export type RecordedKind = (typeof RECORDED_KINDS)[number];
export type EndedBy = 'recovery' | 'rollback' | 'release' | 'scaled_to_zero' | 'deleted';

/** A cause and a suspect, with all that their sentences name. It outlives the trouble, so it holds no more. */
export interface Blame extends Pick<Advice, 'suspect' | 'onset' | 'baseline' | 'comparison' | 'compared'> {
  cause: Cause | null;
  strategy: Strategy;
}

export interface Recorded extends Incident {
  kind: RecordedKind;
  record: {
    startIsExact: boolean;
    /** By `numberAtStake`, since an outage can last through several releases. */
    blames: Readonly<Record<number, Blame>>;
    /** What the Deployment was when it began, or when its pods last failed anew. */
    troubled: Pick<Deployment, 'generation' | 'template' | 'revision'>;
    endedBy: EndedBy | null;
  };
}

export function blameOf({ status, diagnosis, advice }: State & { advice: Advice }): Blame {
  const { suspect, onset, baseline, comparison, compared } = advice;
  const { strategy } = status.deployment;
  return { cause: diagnosis.cause, suspect, onset, baseline, comparison, compared, strategy };
}

export function isRecorded(incident: Incident): incident is Recorded {
  return 'record' in incident;
}

/** Of two of one kind, the later in the list. */
export function gravestOf(incidents: readonly Recorded[]): Recorded | undefined {
  return RECORDED_KINDS.flatMap((one) => incidents.findLast(({ kind }) => kind === one) ?? [])[0];
}

/** The newest that names a suspect, or else a cause. */
export function lastBlame({ record }: Recorded): Blame | undefined {
  const blames = Object.values(record.blames);
  return blames.findLast(({ suspect }) => suspect) ?? blames.findLast(({ cause }) => cause);
}

/** The last revision under which it had a suspect, or else the first. Null for a template that never got a number. */
export function revisionOf({ heldFor, record }: Recorded): number | null {
  const numbers = Object.keys(heldFor).map(Number).filter(Boolean);
  return numbers.findLast((number) => record.blames[number]?.suspect) ?? numbers[0] ?? null;
}

/** In milliseconds. One that has ceased for now, and may not be over, has lasted until it ceased. */
export function lengthOf({ startedAt, holds, changedAt }: Incident, now: number): number {
  return Math.max(0, (holds ? now : changedAt) - startedAt);
}

export function recordIncidents(history: History, advice: Advice): readonly Incident[] {
  const { status, diagnosis, rollout, incidents } = history;
  const { generation, template } = status.deployment;
  const troubled = { generation, template, revision: status.revision };
  const number = numberAtStake(history);
  return incidents.map((incident) => {
    const earlier = isRecorded(incident) ? incident.record : undefined;
    if (incident.endedAt !== null)
      return earlier && !earlier.endedBy
        ? { ...incident, record: { ...earlier, endedBy: howItEnded(earlier, history) } }
        : incident;
    // A wider outage may come to light while a crash loop serves for a moment.
    const isNews = incident.holds || (advice.suspect && number in incident.heldFor);
    if (!isNews || !(earlier ?? matters(incident, history))) return incident;
    const blame = betterOf(earlier?.blames[number], blameOf({ ...history, advice }));
    const record: Recorded['record'] = {
      startIsExact: wasSeenToBegin(incident, history) ?? earlier?.startIsExact ?? false,
      blames: { ...earlier?.blames, [number]: blame },
      troubled: !earlier || diagnosis.failing || rollout?.stall ? troubled : earlier.troubled,
      endedBy: null,
    };
    return { ...incident, record };
  });
}

/** A first start, a scale-up and a Recreate are short of pods by design, until they fail or take too long. */
function matters({ kind, lostPods, longest }: Incident, { status, diagnosis, rollout }: History): boolean {
  if (kind !== 'down' && kind !== 'floor_breach') return RECORDED_KINDS.some((one) => one === kind);
  const isOverdue = !rollout && (longest ?? 0) >= status.deadline;
  return diagnosis.failing || !!rollout?.stall || isOverdue || (lostPods ?? !rollout);
}

/** Null if this list adds nothing to what the record says. */
function wasSeenToBegin(incident: Incident, { status, diagnosis }: History): boolean | null {
  const { kind, absentAt, startedAt } = incident;
  const isFirst = !isRecorded(incident);
  if (absentAt !== null && !(isFirst && status.list.afterFailure)) return isFirst || null;
  // The cluster dates only the last loss of pods, and a crash loop has had others before that.
  if (diagnosis.cause?.restarts) return false;
  return isFirst ? ['down', 'floor_breach'].includes(kind) && isExactStart(status, startedAt) : null;
}

/** Pods that are on their way back say nothing of why they went. */
function betterOf(earlier: Blame | undefined, blame: Blame): Blame {
  const reason = blame.cause?.reason;
  if (!earlier?.cause || reason === earlier.cause.reason) return blame;
  if (reason === undefined || reason === 'starting') return earlier;
  return !blame.suspect && (earlier.suspect ?? reason === 'not_ready') ? earlier : blame;
}

function howItEnded({ troubled }: Recorded['record'], { status, revisions }: History): EndedBy {
  const { deleting, desired } = status.deployment;
  if (deleting) return 'deleted';
  if (desired === 0) return 'scaled_to_zero';
  if (!templateChanged({ deployment: troubled }, status)) return 'recovery';
  // Undoing a template that never got a set makes no new revision.
  const isBack = (status.newSet?.revision ?? Infinity) <= (troubled.revision ?? 0) && !status.reused;
  return revisions[0]?.returnsTo || isBack ? 'rollback' : 'release';
}
