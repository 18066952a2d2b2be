// Takes one poll into account: what has arrived, what is still awaited, and how each release goes on.
import type { Failure } from '../model/objects.js';
import type { Snapshot } from '../refresh/snapshot.js';
import { manifestOf, nameOf, type Goal } from './goal.js';
import { foundInstead, matching, outdated } from './images.js';
import { NO_TRACE, seeGoneJob, type GoneJob } from './job.js';
import type { Seen } from './kinds.js';
import { beginRelease, fatalTag, followRelease, type GateMoment, type Release } from './release.js';

/** One round of reads. Times are milliseconds since the wait began, and names are by `nameOf`. */
export interface Poll {
  from: number;
  at: number;
  snapshot: Snapshot;
  present: ReadonlyMap<string, Seen>;
  /** The workloads and manifests that this poll says nothing of, as when a list failed. */
  unread: ReadonlySet<string>;
  /** The Jobs that are not there, and may have been cleaned up. */
  goneJobs: ReadonlyMap<string, GoneJob>;
  /** Why something besides the census could not be read. */
  failures: readonly { failure: Failure; of: 'pods' | 'events' | undefined }[];
}

/** A workload or an image that has not arrived. */
export interface Awaited {
  subject: string;
  sentence: string;
  /** It may have come and gone instead. */
  mayBeGone?: boolean;
}

export interface Followed {
  releases: ReadonlyMap<string, Release>;
  awaited: Awaited[];
}

export function followAll(before: Followed, poll: Poll, moment: GateMoment): Followed {
  const { goal } = moment;
  const { present, unread, goneJobs } = poll;
  const releases = new Map<string, Release>();
  for (const [name, release] of before.releases) {
    const isUnread = unread.has(name) || unread.has(nameOf({ ...release.seen.object, namespace: null }));
    const next = isUnread ? release : followRelease(release, present.get(name), moment);
    if (next) releases.set(name, next);
  }

  // A release that has ended did arrive.
  const known = new Map([...present].filter(([, { object }]) => !object.deleting));
  for (const [name, { seen }] of releases) known.set(name, seen);
  const images = [...known.values()].flatMap((seen) => seen.images);
  const missing = goal.images.filter((image) => matching([image], images).length === 0);
  const found = new Set([...known.values()].map(({ object }) => manifestOf(object, goal)));
  const absent = [...goal.manifests].filter(
    ([name, one]) => !found.has(one) && !unread.has(name) && !one.isHook,
  );
  const awaited: Awaited[] = [
    ...absent.flatMap(([subject, { kind }]) =>
      goneJobs.has(subject) ? [] : { subject, sentence: `There is no such ${kind} yet.` },
    ),
    ...[...known].flatMap(([subject, seen]) => {
      const sentence = releases.has(subject) ? null : whyNotArrived(seen, missing, goal);
      return sentence ? { subject, sentence } : [];
    }),
    ...missing.map((image) => ({ subject: image, sentence: foundInstead(image, images) })),
  ];

  const restHasArrived = awaited.length === 0 && unread.size === 0;
  for (const [subject] of absent) {
    const gone = goneJobs.get(subject);
    const seen = gone && seeGoneJob(gone, restHasArrived ? [...known.values()] : null);
    if (seen) releases.set(nameOf(seen.object), beginRelease(seen, moment));
    else if (gone) awaited.push({ subject, sentence: NO_TRACE, mayBeGone: true });
  }

  const late = new Set(awaited.map(({ subject }) => subject));
  for (const [name, seen] of known) {
    // Until all of the deploy is there, an old failure may be about to be mended without a new template.
    const isInherited = awaited.some(({ mayBeGone }) => !mayBeGone) && fatalTag(seen, goal) !== null;
    if (releases.has(name) || late.has(name) || unread.has(name) || isInherited) continue;
    if (!mayYetGetImage(seen, missing, goal)) releases.set(name, beginRelease(seen, moment));
  }
  return { releases, awaited };
}

/** Each Deployment that was named must get the expected version of an image that it runs. */
function whyNotArrived({ arrival, images }: Seen, missing: string[], goal: Goal): string | null {
  if (arrival?.differences.length) return arrival.sentence;
  const image = goal.names.length > 0 ? outdated(goal.images, images) : undefined;
  return image && !missing.includes(image) ? `It lacks ${image}. ${foundInstead(image, images)}` : null;
}

/** If so, its present release is not the one to judge. */
function mayYetGetImage({ row, arrival, images }: Seen, missing: string[], goal: Goal): boolean {
  if (!row || missing.length === 0) return false;
  return outdated(missing, images) !== undefined || (!arrival && matching(goal.images, images).length === 0);
}
