// What an alert can be about, and for how long each has held. The alert rules add only the wait.
import type { Facts } from '../status/status.js';
import type { List } from '../track/reading.js';
import type { Row } from '../track/row.js';
import type { Tag } from '../track/tags.js';

/** How many new pods a stalled rollout may have lost while no exporter ran, and still be known for the same stall. */
const MOST_PODS_LOST = 10;
/** Long enough for a scrape or two, at any usual interval. */
export const ABSENCE_KEPT_FOR = 5 * 60_000;

type State = Facts &
  Pick<Row, 'tags' | 'quiet' | 'rolling' | 'stall' | 'since' | 'lostPods' | 'readAt' | 'mute'> &
  Pick<Row, 'failing' | 'failingSince' | 'causeUnknown'>;

export interface Circumstances {
  list: List;
  /** It serves nothing, or may be between two crashes. */
  outageGoesOn: boolean;
  readsPods: boolean;
  podsDue: boolean;
}

interface Rule {
  holds: (now: State) => boolean;
  /** When it began, on the API server's clock. `down` means together with that incident. */
  since: ((now: State, circumstances: Circumstances) => number | null | undefined) | 'down';
  /** It does not hold, but that is no proof that one which had begun is over. */
  mayGoOn?: (now: State, circumstances: Circumstances) => boolean;
  /** A new revision is a new incident. */
  ofRevision?: true;
}

const has = ({ tags }: State, tag: Tag): boolean => tags.includes(tag);
const inOutage = (_: State, { outageGoesOn }: Circumstances): boolean => outageGoesOn;

function mayStillFail(now: State, { list, readsPods, podsDue }: Circumstances): boolean {
  const { newSet, deployment } = now;
  if (!readsPods || !newSet || deployment.desired === 0 || deployment.deleting) return false;
  // The first list is shown before its Pods are read.
  if (now.quiet) return list.previous === null && podsDue;
  // Pods may be unreadable for a while, and one that has been replaced has yet to fail.
  return now.causeUnknown !== null || now.stall !== null || newSet.available === 0;
}

/** `down` comes before the kinds that are timed by it. */
export const INCIDENT_KINDS = {
  down: { holds: (now) => now.servesNothing, since: (now) => now.since.down, mayGoOn: inOutage },
  outage: { holds: (now) => now.servesNothing && now.lostPods === true, since: 'down', mayGoOn: inOutage },
  // No stall clock runs for these, as after a scale from zero.
  not_starting: {
    holds: (now) =>
      now.servesNothing && now.lostPods !== true && !now.stall && (!now.rolling || has(now, 'paused')),
    since: 'down',
    mayGoOn: inOutage,
  },
  floor_breach: { holds: (now) => now.servesTooFew, since: (now) => now.since.floor_breach },
  blocked: { holds: (now) => has(now, 'blocked'), since: (now) => now.since.blocked },
  pending: { holds: (now) => has(now, 'pending'), since: (now) => now.since.pending },
  // A pause counts only while it holds a change back, and that change may be younger.
  paused: {
    holds: (now) => has(now, 'paused') && (has(now, 'stale') || has(now, 'surge_over')),
    since: ({ since, newSet, deployment }, { list }) =>
      list.previous === null && !newSet ? deployment.specWrittenAt : since.paused,
  },
  failing: {
    holds: (now) => now.failing,
    since: (now) => now.failingSince,
    mayGoOn: mayStillFail,
    ofRevision: true,
  },
  stalled: { holds: (now) => now.stall !== null, since: (now) => now.stall?.since, ofRevision: true },
} as const satisfies Record<string, Rule>;

export type IncidentKind = keyof typeof INCIDENT_KINDS;

interface Duration {
  /** Since when it has held without a break, on the steady clock. Null while it does not hold. */
  since: number | null;
  /** The longest that it has held. Null if it has never held for this process, but may have for an earlier one. */
  longest: number | null;
}

export interface Incident {
  kind: IncidentKind;
  /** Tells it from other incidents of its kind in this Deployment, in the same way in every process. */
  about: string;
}

export interface Incidents {
  revision: number | null;
  durations: Partial<Record<IncidentKind, Duration>>;
  /** It has not been quiet at this revision since before this process began, which may so have missed a stall. */
  inherited: boolean;
  /** How far the rollout has got, since it stalled or was inherited. */
  furthest: number;
  /** What is reported, which is nothing while it is muted. */
  open: (Incident & { seconds: number | null })[];
  /** Those that lately began or ended, with the wall time of the nearest list that lacked them. */
  absent: (Incident & { at: number })[];
}

/** Null when there is nothing to remember. */
export function followIncidents(
  earlier: Incidents | null,
  now: State,
  given: Circumstances,
): Incidents | null {
  const { revision, deployment } = now;
  const first = given.list.previous === null;
  const ofRevision = earlier?.revision === revision ? earlier : null;

  const durations: Incidents['durations'] = {};
  for (const [kind, rule] of Object.entries(INCIDENT_KINDS) as [IncidentKind, Rule][]) {
    const was = (rule.ofRevision ? ofRevision : earlier)?.durations[kind];
    if (rule.holds(now)) {
      const { to } = given.list;
      const since =
        rule.since === 'down'
          ? (durations.down?.since ?? to)
          : startOf(rule.since(now, given), was, now, given);
      durations[kind] = { since, longest: Math.max(to - since, was?.longest ?? 0) };
    } else if ((was ?? first) && rule.mayGoOn?.(now, given)) {
      durations[kind] = { since: null, longest: was?.longest ?? null };
    }
  }

  const inherited =
    (first || !!ofRevision?.inherited) && !now.quiet && deployment.desired > 0 && !deployment.deleting;
  const reached = inherited || ofRevision?.durations.stalled ? (ofRevision?.furthest ?? 0) : 0;
  const furthest = Math.min(Math.max(reached, positionOf(now)), lastPositionOf(now));
  const incidents = { revision, durations, inherited, furthest };
  const open = now.mute?.muted ? [] : openOf(incidents, now);
  const absent = absencesOf(earlier, open, given.list);
  return inherited || Object.keys(durations).length + absent.length > 0
    ? { ...incidents, open, absent }
    : null;
}

/** By the cluster's own times, but no earlier than this process saw it not hold. */
function startOf(
  recorded: number | null | undefined,
  was: Duration | undefined,
  { readAt }: State,
  { list: { to, previous } }: Circumstances,
): number {
  const dated = typeof recorded === 'number' && readAt !== null ? to - Math.max(0, readAt - recorded) : null;
  const seen = was?.since ?? null;
  return seen === null
    ? Math.max(dated ?? to, previous?.to ?? -Infinity)
    : Math.max(seen, dated ?? -Infinity);
}

/** Rises with the first new pod, and with each that becomes available. */
function positionOf({ newSet }: State): number {
  return newSet ? Math.sign(newSet.current) + newSet.available : 0;
}

function lastPositionOf({ newSet }: State): number {
  return newSet ? 1 + newSet.desired : 0;
}

function openOf(incidents: Omit<Incidents, 'open' | 'absent'>, now: State): Incidents['open'] {
  const { revision, durations, inherited, furthest } = incidents;
  const open = (Object.entries(durations) as [IncidentKind, Duration][]).map(([kind, { longest }]) => {
    const about =
      kind === 'stalled' ? [revision, furthest] : 'ofRevision' in INCIDENT_KINDS[kind] ? [revision] : [];
    return { kind, about: about.join(), seconds: longest === null ? null : longest / 1000 };
  });
  // A stall that an earlier process reported stands until the rollout gets further than it was then.
  const last = inherited ? Math.min(lastPositionOf(now), furthest + MOST_PODS_LOST) : -1;
  for (let position = durations.stalled ? furthest + 1 : furthest; position <= last; position++)
    open.push({ kind: 'stalled', about: [revision, position].join(), seconds: null });
  return open;
}

/** The rules take a report from before an absence to be about another incident. */
function absencesOf(
  earlier: Incidents | null,
  open: Incident[],
  { wall, previous }: List,
): Incidents['absent'] {
  const notIn = (others: readonly Incident[]) => (one: Incident) =>
    !others.some(({ kind, about }) => kind === one.kind && about === one.about);
  const ended = (earlier?.open ?? []).filter(notIn(open));
  const begun = open.filter(notIn(earlier?.open ?? []));
  const kept = (earlier?.absent ?? []).filter(({ at }) => wall - at < ABSENCE_KEPT_FOR);
  return [
    ...kept.filter(notIn([...ended, ...begun])),
    ...ended.map(({ kind, about }) => ({ kind, about, at: wall })),
    ...(previous ? begun.map(({ kind, about }) => ({ kind, about, at: previous.wall })) : []),
  ];
}
