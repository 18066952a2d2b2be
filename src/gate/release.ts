// One Deployment's release, followed from the first list that shows it.
import { hasRolledOut, isQuiet } from '../history/state.js';
import { allContainers } from '../model/objects.js';
import type { Change } from '../model/template.js';
import type { Row } from '../track/row.js';
import type { AnyTag } from '../track/tags.js';
import { imageIn, lacking, manifestOf, wantedOf, type Goal } from './goal.js';
import { lostAPodBetween } from './lost-pod.js';

/** How a release fails: by one of these, or by a fatal tag. */
export type Ending = 'undone' | 'replaced' | 'deleted' | 'scaled_to_zero' | 'lost_pods' | AnyTag;

export interface Release {
  /** The last list in which the Deployment had this release. */
  row: Row;
  /** The closer look stops giving them once all is quiet. */
  changes: Change[] | null;
  /** Fingerprints of its templates. A restart or a change of settings adds one. */
  own: string[];
  /** Fingerprints of the releases before it. */
  earlier: string[];
  /** It has been quiet in every list, so the change that is gated may be yet to reach it. */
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
  successor: Row | null;
}

export interface GateMoment {
  goal: Goal;
  at: number;
  soaking: boolean;
}

export function beginRelease(row: Row, moment: GateMoment): Release {
  const { fingerprint } = row.status.deployment.template;
  const earlier = row.status.sets
    .map((set) => set.template.fingerprint)
    .filter((other) => other !== fingerprint);
  const blank = {
    changes: null,
    rolledOut: false,
    doneAt: null,
    failingAt: null,
    lostAt: null,
    ending: null,
    successor: null,
  };
  return see({ ...blank, row, own: [fingerprint], earlier, untouched: true }, row, moment);
}

/**
 * Null when the Deployment has gone and that is no failure, as when an upgrade prunes it. `asApplied` says whether
 * its template is still that of its manifest, if it has one.
 */
export function followRelease(
  release: Release,
  row: Row | undefined,
  asApplied: boolean,
  moment: GateMoment,
): Release | null {
  const before = release.row.status.deployment;
  if (!row || row.status.deployment.deleting) {
    const expected = !!manifestOf(before, moment.goal) || wantedOf(before, moment.goal).length > 0;
    const matters = moment.soaking || (!release.untouched && (expected || !hasServed(release)));
    return matters ? { ...release, ending: 'deleted' } : null;
  }
  const { template, desired, uid, generation } = row.status.deployment;
  // The same template has another fingerprint in another wire format.
  const edited = uid !== before.uid || generation !== before.generation;
  if (edited && template.fingerprint !== before.template.fingerprint)
    return change(release, row, asApplied, moment);
  if (desired === 0 && before.desired > 0 && !hasServed(release))
    return { ...release, ending: 'scaled_to_zero' };
  // A new number for the same template means that another came and went between two polls.
  const wasAway = release.doneAt !== null && row.status.revision !== release.row.status.revision;
  const next = see(wasAway ? { ...release, rolledOut: false, doneAt: null } : release, row, moment);
  return moment.soaking && lostAPodBetween(release.row.status, row.status) ? losePod(next, moment) : next;
}

/** A pod that is lost during the soak fails the release. Within `--tolerate`, it only starts the soak again. */
export function losePod<T extends { lostAt: number | null; doneAt: number | null; ending: string | null }>(
  release: T,
  { at, goal }: GateMoment,
): T {
  const lostAt = release.lostAt ?? at;
  return at - lostAt < goal.tolerate
    ? { ...release, lostAt, doneAt: null }
    : { ...release, ending: release.ending ?? 'lost_pods' };
}

export function isDone({ row, rolledOut }: Release, { until }: Goal): boolean {
  return (
    isQuiet(row) || (until === 'rolled-out' && rolledOut && availableIn(row) > 0 && !row.diagnosis.failing)
  );
}

export function fatalTag({ tags }: Row, { fatal }: Pick<Goal, 'fatal'>): AnyTag | null {
  return fatal.find((tag) => tags.some((own) => own === tag)) ?? null;
}

/** A Deployment stays `failing` for a while after its last crash. While all its pods serve, it may be coming right. */
export function isPastTolerance(
  failingAt: number | null,
  allServe: boolean,
  { at, goal }: GateMoment,
): boolean {
  return failingAt !== null && at - failingAt >= goal.tolerate && !(allServe && goal.tolerate > 0);
}

function see(release: Release, row: Row, moment: GateMoment): Release {
  const { goal, at } = moment;
  const failingAt = row.diagnosis.failing ? (release.failingAt ?? at) : null;
  const tolerated = !isPastTolerance(failingAt, row.status.settled, moment);
  const fatal = goal.fatal.filter((tag) => !(tag === 'failing' && tolerated));
  const next: Release = {
    ...release,
    row,
    changes: row.advice.comparison?.changes ?? release.changes,
    untouched: release.untouched && isQuiet(row),
    rolledOut: release.rolledOut || (availableIn(row) > 0 && hasRolledOut(row)),
    failingAt,
    ending: fatalTag(row, { fatal }),
  };
  return { ...next, doneAt: release.doneAt ?? (isDone(next, goal) ? at : null) };
}

function change(release: Release, row: Row, asApplied: boolean, moment: GateMoment): Release {
  const { deployment } = row.status;
  const { fingerprint } = deployment.template;
  const back =
    !release.own.includes(fingerprint) && (row.status.reused || release.earlier.includes(fingerprint));
  const ended: Release = { ...release, ending: back ? 'undone' : 'replaced', successor: row };

  const wanted = wantedOf(release.row.status.deployment, moment.goal);
  const containers = allContainers(deployment.template);
  if (!asApplied || lacking(containers, wanted).length > 0) return ended;
  if (release.untouched && !moment.soaking) return beginRelease(row, moment);
  if (back) return ended;
  const sameImages =
    wanted.length > 0 ||
    allContainers(release.row.status.deployment.template).every(
      ({ name, image }) => imageIn(containers, name) === image,
    );
  if (!sameImages) return hasServed(release) && !moment.soaking ? beginRelease(row, moment) : ended;
  const own = [...release.own, fingerprint];
  return see({ ...release, own, untouched: false, rolledOut: false, doneAt: null }, row, moment);
}

function hasServed({ doneAt, row }: Release): boolean {
  return doneAt !== null && availableIn(row) > 0;
}

function availableIn({ status: { counts } }: Row): number {
  return counts?.available ?? 0;
}
