// Takes one poll into account: what has arrived, what is still awaited, and how each release goes on.
import type { Snapshot } from '../refresh/snapshot.js';
import type { Row } from '../track/row.js';
import type { Failure } from '../model/objects.js';
import type { PodFindings } from '../status/cause.js';
import type { Workload } from '../model/workload.js';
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
import { seeDeployment, seeWorkload, type Seen } from './kinds.js';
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
  /** What the last poll showed, whether or not its release has arrived. */
  present: ReadonlyMap<string, Seen>;
  arrivals: ReadonlyMap<string, Arrival>;
  releases: ReadonlyMap<string, Release>;
  awaited: Awaited[];
  /** The manifests that a whole poll has found no object for. */
  absent: ReadonlySet<string>;
}

export function followAll(before: Followed, poll: Poll, moment: GateMoment): Followed {
  const { goal } = moment;
  const present = new Map(
    poll.snapshot.rows.map((row) => [nameOf(row.status.deployment), seeDeployment(row)]),
  );
  const arrivals = new Map([...before.arrivals].filter(([name]) => present.has(name)));
  for (const [name, workload] of poll.workloads) {
    const manifest = manifestOf(workload, goal);
    if (!manifest) continue;
    const earlier = before.absent.has(nameOf(manifest)) ? 'absent' : before.arrivals.get(name);
    arrivals.set(name, followArrival(earlier, manifest, workload, moment));
    if (workload.kind !== 'Deployment')
      present.set(name, seeWorkload(workload, manifest, poll.diagnoses.get(name) ?? null));
  }
  const asApplied = (name: string): boolean => {
    const arrival = arrivals.get(name);
    return !arrival || hasArrived(arrival);
  };

  const releases = new Map<string, Release>();
  for (const [name, release] of before.releases) {
    const seen = present.get(name);
    const isUnknown = isUnread(name, seen ?? { ...release.seen, row: null }, poll, goal);
    const next = isUnknown ? release : followRelease(release, seen, asApplied(name), moment);
    if (next) releases.set(name, next);
  }

  // A release that has ended did arrive.
  const known = [
    ...new Map([...present, ...[...releases].map(([name, { seen }]) => [name, seen] as const)]).values(),
  ].filter(({ object }) => !object.deleting);
  const objects = [
    ...known.map(({ object }) => object),
    ...[...arrivals.values()].map((one) => one.workload),
  ];
  const found = new Set(objects.map((object) => manifestOf(object, goal)));
  const absent = [...goal.manifests].filter(([, manifest]) => !found.has(manifest));
  const missing = missingImages(known, goal);
  const awaited = [
    ...absent.map(([subject, { kind }]) => ({
      subject,
      sentence: `There is no such ${kind} yet.${kind === 'Job' ? CLEANED_UP : ''}`,
    })),
    ...[...arrivals]
      .filter(([name, arrival]) => !hasArrived(arrival) && !releases.has(name))
      .map(([subject, arrival]) => ({ subject, sentence: describeWait(arrival) })),
    ...missing.map((image) => ({ subject: image, sentence: foundInstead(image, known) })),
  ];

  for (const [name, seen] of present) {
    // Until all of the deploy is there, an old failure may be about to be mended without a new template.
    const isInherited = awaited.length > 0 && fatalTag(seen, goal) !== null;
    if (releases.has(name) || isInherited || isUnread(name, seen, poll, goal)) continue;
    if (asApplied(name) && hasImages(seen, missing, goal)) releases.set(name, beginRelease(seen, moment));
  }
  const isWhole = poll.failures.length === 0 && poll.snapshot.scopes.every(({ up }) => up);
  return {
    present,
    arrivals: isWhole ? arrivals : new Map([...before.arrivals, ...arrivals]),
    releases,
    awaited,
    absent: new Set(absent.map(([name]) => name).filter((name) => isWhole || before.absent.has(name))),
  };
}

const CLEANED_UP = ' If it has already been cleaned up, nothing shows how it ended.';

export function needsTemplate({ status: { deployment } }: Row, goal: Goal): boolean {
  return !deployment.deleting && !!manifestOf(deployment, goal)?.settings;
}

/** Whether this poll says nothing of it, as when a Deployment changed between its row and its template. */
export function isUnread(name: string, { object, row }: Seen, poll: Poll, goal: Goal): boolean {
  if (object.kind !== 'Deployment') return poll.failures.length > 0;
  return !!row && needsTemplate(row, goal) && !poll.workloads.has(name);
}
