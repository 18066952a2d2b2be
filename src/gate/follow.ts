// Takes one poll into account: what has arrived, what is still awaited, and how each release goes on.
import { fullName, type Failure } from '../model/objects.js';
import type { Workload } from '../model/workload.js';
import type { Snapshot } from '../refresh/snapshot.js';
import type { PodFindings } from '../status/cause.js';
import type { Row } from '../track/row.js';
import { describeWait, followArrival, hasArrived, type Arrival } from './arrival.js';
import {
  foundInstead,
  hasImages,
  manifestOf,
  missingImages,
  nameOf,
  type Awaited,
  type Goal,
} from './goal.js';
import { loseOther, seeOther, standingOf, type Other } from './others.js';
import { beginRelease, fatalTag, followRelease, type GateMoment, type Release } from './release.js';

/** One round of reads. Times are milliseconds since the wait began. */
export interface Poll {
  from: number;
  at: number;
  snapshot: Snapshot;
  /** The objects of the manifests, by `nameOf`. A Deployment is left out unless it was read as its row shows it. */
  workloads: ReadonlyMap<string, Workload>;
  /** With --pods, for the kinds that have no row. */
  diagnoses: ReadonlyMap<string, PodFindings>;
  /** Why some of those two could not be read. */
  failures: readonly Failure[];
}

/** The maps are by `nameOf`. */
export interface Followed {
  arrivals: ReadonlyMap<string, Arrival>;
  releases: ReadonlyMap<string, Release>;
  others: ReadonlyMap<string, Other>;
  awaited: Awaited[];
  /** The manifests that a whole poll has found no object for. */
  absent: ReadonlySet<string>;
  /** A Deployment changed between its row and its template, so this poll says nothing of it. */
  unsure: boolean;
}

export function followAll(before: Followed, poll: Poll, moment: GateMoment): Followed {
  const { goal } = moment;
  const present = new Map(poll.snapshot.rows.map((row) => [fullName(row.status.deployment), row]));
  const arrivals = new Map([...before.arrivals].filter(([name]) => present.has(name)));
  for (const [name, workload] of poll.workloads) {
    const manifest = manifestOf(workload, goal);
    const earlier = manifest && before.absent.has(nameOf(manifest)) ? 'absent' : before.arrivals.get(name);
    if (manifest) arrivals.set(name, followArrival(earlier, manifest, workload, moment));
  }
  const isUnsure = (name: string, row: Row | undefined): boolean =>
    !!row && needsTemplate(row, goal) && !poll.workloads.has(name);
  const asApplied = (name: string): boolean => {
    const arrival = arrivals.get(name);
    return !arrival || hasArrived(arrival);
  };

  const releases = new Map<string, Release>();
  for (const [name, release] of before.releases) {
    const row = present.get(name);
    const next = isUnsure(name, row) ? release : followRelease(release, row, asApplied(name), moment);
    if (next) releases.set(name, next);
  }
  const others =
    poll.failures.length > 0 ? new Map(before.others) : followOthers(before.others, arrivals, poll, moment);

  // A release that has ended did arrive.
  const rows = [
    ...new Map([...present, ...[...releases].map(([name, { row }]) => [name, row] as const)]).values(),
  ];
  const objects = [
    ...rows.map(({ status }) => status.deployment).filter(({ deleting }) => !deleting),
    ...[...arrivals.values(), ...others.values()].map(({ workload }) => workload),
  ];
  const found = new Set(objects.map((object) => manifestOf(object, goal)));
  const absent = [...goal.manifests].filter(([, manifest]) => !found.has(manifest));
  const missing = missingImages(rows, goal);
  const awaited = [
    ...absent.map(([subject, { kind }]) => ({
      subject,
      sentence: `There is no such ${kind} yet.${kind === 'Job' ? CLEANED_UP : ''}`,
    })),
    ...[...arrivals]
      .filter(([name, arrival]) => !hasArrived(arrival) && !releases.has(name) && !others.has(name))
      .map(([subject, arrival]) => ({ subject, sentence: describeWait(arrival) })),
    ...missing.map((image) => ({ subject: image, sentence: foundInstead(image, rows) })),
  ];

  // Until all of the deploy is there, an old failure may be about to be mended without a new template.
  for (const [name, other] of awaited.length > 0 ? others : [])
    if (other.inherited && other.ending === 'failing') others.set(name, { ...other, ending: null });
  for (const [name, row] of present) {
    const inherited = awaited.length > 0 && fatalTag(row, goal) !== null;
    if (releases.has(name) || inherited || isUnsure(name, row)) continue;
    if (asApplied(name) && hasImages(row, missing, goal)) releases.set(name, beginRelease(row, moment));
  }
  const isWhole = poll.failures.length === 0 && poll.snapshot.scopes.every(({ up }) => up);
  return {
    arrivals: isWhole ? arrivals : new Map([...before.arrivals, ...arrivals]),
    releases,
    others,
    awaited,
    absent: new Set(absent.map(([name]) => name).filter((name) => isWhole || before.absent.has(name))),
    unsure: [...present].some(([name, row]) => isUnsure(name, row)),
  };
}

const CLEANED_UP = ' If it has already been cleaned up, nothing shows how it ended.';

export function needsTemplate({ status: { deployment } }: Row, goal: Goal): boolean {
  return !deployment.deleting && !!manifestOf(deployment, goal)?.settings;
}

function followOthers(
  before: Followed['others'],
  arrivals: Followed['arrivals'],
  { diagnoses }: Poll,
  moment: GateMoment,
): Map<string, Other> {
  const others = new Map([...before].map(([name, other]) => [name, loseOther(other, arrivals.get(name))]));
  for (const [name, arrival] of arrivals) {
    const manifest = manifestOf(arrival.workload, moment.goal);
    if (!manifest || manifest.kind === 'Deployment' || !hasArrived(arrival)) continue;
    const standing = standingOf(arrival.workload, manifest);
    others.set(name, seeOther(before.get(name), arrival, standing, diagnoses.get(name) ?? null, moment));
  }
  return others;
}
