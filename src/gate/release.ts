// The release of one workload of any kind, followed from the first poll that shows it.
import type { Change } from '../model/template.js';
import type { AnyTag } from '../track/tags.js';
import { imageIn, lacking, manifestOf, wantedOf, type Goal } from './goal.js';
import type { Seen } from './kinds.js';
import { lostAPod } from './lost-pod.js';

/** How a release ends badly. `vanished` is a Job that went before it was seen to end, so that there is no telling. */
export type Ending =
  'undone' | 'replaced' | 'deleted' | 'scaled_to_zero' | 'lost_pods' | 'failed' | 'vanished' | AnyTag;

export interface Release {
  /** The last poll in which the workload had this release. */
  seen: Seen;
  /** The closer look stops giving them once all is quiet. */
  changes: Change[] | null;
  /** Its templates. A restart or a change of settings adds one. */
  own: string[];
  /** The templates of the releases before it. */
  earlier: string[];
  /** It has been done in every poll, so the change that is gated may be yet to reach it. */
  untouched: boolean;
  /** Its rollout has finished, and pods were available. */
  rolledOut: boolean;
  /** When it first met `--until`. */
  doneAt: number | null;
  /** When the gate first saw it failing, if it still is. */
  failingAt: number | null;
  /** When it first lost a pod during a soak. */
  lostAt: number | null;
  ending: Ending | null;
  /** What undid or replaced it. */
  successor: Seen | null;
}

export interface GateMoment {
  goal: Goal;
  at: number;
  soaking: boolean;
}

const FRESH = { rolledOut: false, doneAt: null };

export function beginRelease(seen: Seen, moment: GateMoment): Release {
  const templates = seen.row?.status.sets.map(({ template }) => template.fingerprint) ?? [];
  const earlier = templates.filter((other) => other !== seen.template);
  const blank = { changes: null, failingAt: null, lostAt: null, ending: null, successor: null };
  return see({ ...blank, ...FRESH, seen, own: [seen.template], earlier, untouched: true }, seen, moment);
}

/**
 * Null when the workload has gone and that is no failure, as when an upgrade prunes it. `asApplied` says whether
 * its template is still that of its manifest, if it has one.
 */
export function followRelease(
  release: Release,
  seen: Seen | undefined,
  asApplied: boolean,
  moment: GateMoment,
): Release | null {
  if (!seen || seen.object.deleting) return markGone(release, moment);
  const before = release.seen;
  const isRemade = seen.object.uid !== before.object.uid;
  // The same template has another fingerprint in another wire format.
  const isEdited = isRemade || seen.object.generation !== before.object.generation;
  if (isEdited && seen.template !== before.template) return change(release, seen, asApplied, moment);
  if (seen.pods?.desired === 0 && before.pods?.desired && !hasServed(release))
    return { ...release, ending: 'scaled_to_zero' };
  // A new number for the same template means that another came and went between two polls.
  const wasAway =
    isRemade || (release.doneAt !== null && seen.row?.status.revision !== before.row?.status.revision);
  const next = see(wasAway ? { ...release, ...FRESH } : release, seen, moment);
  return moment.soaking && lostAPod(before, seen) ? losePod(next, moment) : next;
}

export function isDone({ seen, rolledOut }: Release, { until }: Goal): boolean {
  if (seen.tags.includes('failing')) return false;
  return isAtRest(seen) || (until === 'rolled-out' && rolledOut && !!seen.pods?.serving);
}

export function fatalTag({ tags }: Seen, { fatal }: Pick<Goal, 'fatal'>): AnyTag | null {
  return fatal.find((tag) => tags.includes(tag)) ?? null;
}

function see(release: Release, seen: Seen, { goal, at }: GateMoment): Release {
  const failingAt = seen.tags.includes('failing') ? (release.failingAt ?? at) : null;
  // A workload stays `failing` for a while after its last crash. While all its pods serve, it may be coming right.
  const isTolerated = at - (failingAt ?? at) < goal.tolerate || (seen.allServe && goal.tolerate > 0);
  const fatal = goal.fatal.filter((tag) => !(tag === 'failing' && isTolerated));
  const next: Release = {
    ...release,
    seen,
    changes: seen.row?.advice.comparison?.changes ?? release.changes,
    untouched: release.untouched && isAtRest(seen),
    rolledOut: release.rolledOut || (!!seen.pods?.serving && seen.finished),
    failingAt,
    ending: seen.state === 'failed' ? 'failed' : fatalTag(seen, { fatal }),
  };
  return { ...next, doneAt: release.doneAt ?? (isDone(next, goal) ? at : null) };
}

function change(release: Release, seen: Seen, asApplied: boolean, moment: GateMoment): Release {
  const { template, containers, row } = seen;
  const back =
    !release.own.includes(template) && (!!row?.status.reused || release.earlier.includes(template));
  const ended: Release = { ...release, ending: back ? 'undone' : 'replaced', successor: seen };

  const wanted = wantedOf(release.seen, moment.goal);
  if (!asApplied || lacking(containers, wanted).length > 0) return ended;
  if (release.untouched && !moment.soaking) return beginRelease(seen, moment);
  if (back) return ended;
  const sameImages =
    wanted.length > 0 ||
    release.seen.containers.every(({ name, image }) => imageIn(containers, name) === image);
  if (!sameImages) return hasServed(release) && !moment.soaking ? beginRelease(seen, moment) : ended;
  return see({ ...release, ...FRESH, own: [...release.own, template], untouched: false }, seen, moment);
}

function markGone(release: Release, { goal, soaking }: GateMoment): Release | null {
  const { seen, doneAt, untouched } = release;
  // A Job that has completed may be cleaned up.
  if (seen.object.kind === 'Job') return doneAt === null ? { ...release, ending: 'vanished' } : release;
  const isExpected = !!manifestOf(seen.object, goal) || wantedOf(seen, goal).length > 0;
  const matters = soaking || (!untouched && (isExpected || !hasServed(release)));
  return matters ? { ...release, ending: 'deleted' } : null;
}

/** A pod that is lost during the soak fails the release. Within `--tolerate`, it only starts the soak again. */
function losePod(release: Release, { at, goal }: GateMoment): Release {
  const lostAt = release.lostAt ?? at;
  return at - lostAt < goal.tolerate
    ? { ...release, lostAt, doneAt: null }
    : { ...release, ending: release.ending ?? 'lost_pods' };
}

function isAtRest({ state }: Seen): boolean {
  return state === 'done' || state === 'untried';
}

function hasServed({ doneAt, seen }: Release): boolean {
  return doneAt !== null && !!seen.pods?.serving;
}
