// What can be observed of a Deployment, and what each observation leaves in its record.
import { factsOf } from '../status/status.js';
import type { Failure, Family, ReplicaSet } from '../model/objects.js';
import type { Pod } from '../model/pod.js';
import type { Comparison } from '../model/template.js';
import { followClock, type Clock, type ClockSettings } from '../history/rollout.js';
import { arePodsDue, keptPodNotes, notesOfPods, type PodNotes } from '../status/diagnosis.js';
import { clusterTime, readingOf, type List } from './reading.js';
import type { Row } from './row.js';
import { followLostPods, followSince, lostAPodBetween, type Since } from './since.js';

export interface Settings extends ClockSettings {
  pods?: boolean;
  /** Pods are read even where the counts give no reason to, since a gate must not pass what it has not seen. */
  everyPod?: boolean;
  mutedNamespaces?: RegExp | undefined;
}

/** What was just read. Pods and templates follow a list, and take its time. */
export type Observation =
  | { type: 'list'; family: Family; list: List }
  /** `pods` is the reason, if they could not be read. A dump gives `now`, the newest time in it. */
  | { type: 'pods'; set: ReplicaSet; pods: readonly Pod[] | Failure; now?: number }
  /** `comparison` is the reason, if they could not be read, and null if one is not to be had. Unless they are `forRow`, only the history needs them. */
  | { type: 'templates'; pair: string; comparison: Comparison | string | null; forRow: boolean };

/** What the observations themselves have left. */
export interface Notes {
  family: Family;
  list: List;
  clock: Clock | null;
  since: Since;
  lostPods: boolean | null;
  podLostAt: number | null;
  pods: PodNotes | null;
  podsDue: boolean;
  templates: { pair: string; comparison: Comparison | null } | null;
  /** On the steady clock: the end of the list that the last attempt to read each followed. */
  triedAt: { pods?: number; templates?: number };
}

interface Earlier {
  notes: Notes;
  row: Row;
}

const NEVER_TRIED = {};

export function takeNotes(record: Earlier | undefined, observation: Observation, settings: Settings): Notes {
  if (observation.type === 'list') return notesOfList(record, observation.family, observation.list, settings);
  if (!record) throw new Error('A closer look came before any list.');
  const { notes, row } = record;
  const triedAt = { ...notes.triedAt, [observation.type]: notes.list.to };
  if (observation.type === 'templates') {
    const { pair, comparison } = observation;
    return {
      ...notes,
      triedAt,
      templates:
        typeof comparison !== 'string' && observation.forRow ? { pair, comparison } : notes.templates,
    };
  }
  const { set, now = clusterTime(notes.list, notes.list.to) } = observation;
  // Another list may have come while the Pods were being read.
  if (set.name !== row.newSet?.name || !notes.podsDue) return notes;
  const pods = notesOfPods(notes.pods, row, observation.pods, now);
  const unchanged =
    set.available === row.newSet.available && set.statusWrittenAt === row.newSet.statusWrittenAt;
  const sound = row.settled && unchanged && pods.failure === null && !pods.found?.failing;
  return { ...notes, triedAt, pods, podsDue: !sound };
}

function notesOfList(record: Earlier | undefined, family: Family, list: List, settings: Settings): Notes {
  const facts = factsOf(family);
  const reading = readingOf(facts, record?.row ?? null, list);
  // A dump stands by itself: there is no telling how much time has passed since the one before.
  const earlier = list.isDump ? undefined : record?.notes;
  const latest = record?.row.revisions[0];
  const completed = latest?.outcome === 'completed' && latest.setName === facts.newSet?.name;
  const clock = followClock(earlier?.clock ?? null, reading, completed, settings);
  const lostAPod = record !== undefined && lostAPodBetween(record.row, facts);
  const podsDue =
    !!settings.pods && arePodsDue(record?.notes.podsDue ?? false, reading, list, settings.everyPod);
  return {
    family,
    list,
    clock,
    since: followSince(earlier?.since ?? {}, reading),
    lostPods: followLostPods(earlier?.lostPods ?? null, reading, clock !== null),
    podLostAt: lostAPod ? clusterTime(list, list.to) : (record?.notes.podLostAt ?? null),
    pods: keptPodNotes(record?.notes.pods ?? null, facts, podsDue),
    podsDue,
    templates: record?.notes.templates ?? null,
    triedAt: record?.notes.triedAt ?? NEVER_TRIED,
  };
}
