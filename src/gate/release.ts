// The release of one workload of any kind, followed from the first poll that shows it.
import { compareTemplates } from '../history/changes.js';
import type { Change } from '../model/template.js';
import type { AnyTag } from '../track/tags.js';
import { RESTART } from '../words/changes.js';
import { hasTemplateArrived } from './arrival.js';
import { manifestOf, type Goal } from './goal.js';
import { matching } from './images.js';
import type { Seen } from './kinds.js';
import { lostAPod, wasDisrupted } from './lost-pod.js';

/** How a release ends badly. */
export type Ending =
  'undone' | 'replaced' | 'deleted' | 'scaled_to_zero' | 'lost_pods' | 'failed' | 'untried' | AnyTag;

export interface Release {
  /** The last poll in which the workload had this release. */
  seen: Seen;
  /** What its rollout changed, if the gate saw that under way. */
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
  /** During the soak a pod was taken from it, as by a drain, so its counts no longer show a failure. */
  disrupted: boolean;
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
  const blank = {
    changes: null,
    failingAt: null,
    lostAt: null,
    disrupted: false,
    ending: null,
    successor: null,
  };
  return see({ ...blank, ...FRESH, seen, own: [seen.template], earlier, untouched: true }, seen, moment);
}

/** Null when the workload has gone and that is no failure, as when an upgrade prunes it. */
export function followRelease(release: Release, seen: Seen | undefined, moment: GateMoment): Release | null {
  if (!seen || seen.object.deleting) return markGone(release, moment);
  const before = release.seen;
  const isRemade = seen.object.uid !== before.object.uid;
  // The same template has another fingerprint in another wire format.
  const isEdited = isRemade || seen.object.generation !== before.object.generation;
  if (isEdited && seen.template !== before.template) return change(release, seen, moment);
  if (seen.pods?.desired === 0 && before.pods?.desired && !hasServed(release))
    return { ...release, ending: 'scaled_to_zero' };
  // A new number for the same template means that another came and went between two polls.
  const wasAway =
    isRemade || (release.doneAt !== null && seen.row?.status.revision !== before.row?.status.revision);
  const next = see(wasAway ? { ...release, ...FRESH } : release, seen, moment);
  if (!moment.soaking) return next;
  const disrupted = release.disrupted || wasDisrupted(before, seen);
  return { ...(lostAPod(before, seen, disrupted) ? losePod(next, moment) : next), disrupted };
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
    changes: (seen.row?.rollout && seen.row.advice.comparison?.changes) ?? release.changes,
    untouched: release.untouched && isAtRest(seen),
    rolledOut: release.rolledOut || (!!seen.pods?.serving && seen.finished),
    failingAt,
    ending:
      seen.state === 'failed' || (seen.state === 'untried' && goal.failsUntried)
        ? seen.state
        : fatalTag(seen, { fatal }),
  };
  return { ...next, doneAt: release.doneAt ?? (isDone(next, goal) ? at : null) };
}

function change(release: Release, seen: Seen, moment: GateMoment): Release {
  const { template, images, row, arrival } = seen;
  const back =
    !release.own.includes(template) && (!!row?.status.reused || release.earlier.includes(template));
  const ended: Release = { ...release, ending: back ? 'undone' : 'replaced', successor: seen };

  const expected = matching(moment.goal.images, release.seen.images);
  if ((arrival && !hasTemplateArrived(arrival)) || matching(expected, images).length < expected.length)
    return ended;
  if (release.untouched && !moment.soaking) return beginRelease(seen, moment);
  if (back) return ended;
  if (!arrival && expected.length === 0 && !isSameRelease(release.seen, seen))
    return hasServed(release) && !moment.soaking ? beginRelease(seen, moment) : ended;
  return see({ ...release, ...FRESH, own: [...release.own, template], untouched: false }, seen, moment);
}

/** With nothing to say what was deployed. Only a Deployment's sets tell an undo from a change of settings. */
function isSameRelease({ images, workload }: Seen, now: Seen): boolean {
  return workload && now.workload
    ? compareTemplates(workload.flat, now.workload.flat).changes.every(({ field }) => field === RESTART)
    : images.every((image) => now.images.includes(image));
}

function markGone(release: Release, { goal, soaking }: GateMoment): Release | null {
  const { seen, doneAt, untouched } = release;
  // A Job may be cleaned up. If it was not seen to complete, its Events must tell.
  if (seen.object.kind === 'Job') return doneAt === null ? null : release;
  const isExpected = !!manifestOf(seen.object, goal) || matching(goal.images, seen.images).length > 0;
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
