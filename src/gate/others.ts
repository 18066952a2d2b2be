// The release of one StatefulSet, DaemonSet or Job, followed from the first list that shows it.
import { isDeepStrictEqual } from 'node:util';
import type { Workload } from '../model/workload.js';
import type { PodFindings } from '../status/cause.js';
import type { Arrival } from './arrival.js';
import type { Goal, Manifest } from './goal.js';
import { STANDING, type OtherKind, type Standing } from './kinds.js';
import { isPastTolerance, losePod, type GateMoment } from './release.js';

export interface Other {
  workload: Workload;
  standing: Standing;
  diagnosis: PodFindings | null;
  /** When the gate first saw it failing, if it still is. */
  failingAt: number | null;
  /** It has been failing ever since the gate first saw it. */
  inherited: boolean;
  lostAt: number | null;
  doneAt: number | null;
  /** `vanished` is a Job that went before it was seen to end, so that there is no telling how it did. */
  ending: 'failed' | 'failing' | 'replaced' | 'deleted' | 'scaled_to_zero' | 'lost_pods' | 'vanished' | null;
}

export function standingOf(workload: Workload, manifest: Manifest): Standing {
  return STANDING[workload.kind as OtherKind](workload, manifest);
}

export function seeOther(
  before: Other | undefined,
  { workload }: Arrival,
  standing: Standing,
  diagnosis: PodFindings | null,
  moment: GateMoment,
): Other {
  const { at, goal, soaking } = moment;
  const failingAt = diagnosis?.failing ? (before?.failingAt ?? at) : null;
  // A restart is a new rollout of the same release.
  const goesOn =
    before?.workload.uid === workload.uid && isDeepStrictEqual(before.workload.settings, workload.settings);
  const next: Other = {
    workload,
    standing,
    diagnosis,
    failingAt,
    inherited: failingAt !== null && (before?.inherited ?? true),
    lostAt: before?.lostAt ?? null,
    doneAt: goesOn ? before.doneAt : null,
    ending: null,
  };
  const [was, is] = [before?.standing.pods, standing.pods];
  const { active, ready } = workload.status;
  const endings = {
    failed: standing.state === 'failed',
    failing: isPastTolerance(failingAt, standing.state === 'done' || (active > 0 && ready >= active), moment),
    scaled_to_zero: is?.desired === 0 && !!was?.desired && next.doneAt === null,
  };
  const ending = (Object.keys(endings) as (keyof typeof endings)[]).find((name) => endings[name]) ?? null;
  const seen = { ...next, ending, doneAt: next.doneAt ?? (isOtherDone(next, goal) ? at : null) };
  return soaking && goesOn && lostAPod(before, next) ? losePod(seen, moment) : seen;
}

/** For one that is no longer there as it was applied. A Job that has completed may be cleaned up. */
export function loseOther(before: Other, arrival: Arrival | undefined): Other {
  if (arrival && !arrival.workload.deleting) return { ...before, ending: 'replaced' };
  if (before.workload.kind !== 'Job') return { ...before, ending: 'deleted' };
  return before.doneAt === null ? { ...before, ending: 'vanished' } : before;
}

export function isOtherDone(
  { standing: { state, pods }, failingAt, doneAt }: Other,
  { until }: Goal,
): boolean {
  if (failingAt !== null) return false;
  return (
    state === 'done' || state === 'untried' || (until === 'rolled-out' && doneAt !== null && !!pods?.serving)
  );
}

function lostAPod(before: Other, now: Other): boolean {
  const [was, is] = [before.standing.pods, now.standing.pods];
  if (!was || !is) return false;
  if (is.serving < Math.min(was.serving, is.desired)) return true;
  // A status is written only when it changes. If it is the same both times, it changed and changed back.
  const isSame =
    before.standing.state === 'done' && isDeepStrictEqual(before.workload.status, now.workload.status);
  return isSame && (now.workload.statusWrittenAt ?? 0) > (before.workload.statusWrittenAt ?? Infinity);
}
