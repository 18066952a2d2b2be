// Times each problem of a Deployment from list to list. The alerts and the record of each revision go by these incidents.
import { conditionOf } from '../model/objects.js';
import { LONG_RUN } from '../status/crashes.js';
import { wantsPods, type Status } from '../status/status.js';
import {
  INCIDENT_KINDS,
  numberAtStake,
  type IncidentKind,
  type IncidentRule,
  type Situation,
} from './incident-kinds.js';
import { followLostPods, recoveredBetween } from './lost-pods.js';
import type { State } from './state.js';
import { RECENT } from './times.js';

const MINUTE = 60_000;
/** Of each kind, for one Deployment. */
export const MOST_KEPT = 20;
/** Dips below the floor that are closer than this are one incident. */
const BETWEEN_DIPS = 2 * MINUTE;

export interface Incident {
  kind: IncidentKind;
  /** The revision that it last held in. */
  revision: number | null;
  startedAt: number;
  endedAt: number | null;
  /** Whether it holds at this list. A crash loop serves for a moment between crashes, and that is no recovery. */
  holds: boolean;
  /** When it last began or ceased to hold. */
  changedAt: number;
  /** For a shortage: how long pods must then serve before it is over. */
  mustServe: number;
  /** The longest that it has held, with no break but between dips. Null if only an earlier process can have seen it hold. */
  longest: number | null;
  /** How long lists have shown it to hold, by `numberAtStake`. */
  heldFor: Readonly<Record<number, number>>;
  /** For a shortage of pods, as in `followLostPods`. */
  lostPods: boolean | null;
  /** The most pods that the new set has had available meanwhile, and one more once it has had a pod at all. */
  progress: number;
  /** The `wall` of the nearest list without it: the one before it began, or the one that saw it end. */
  absentAt: number | null;
}

export interface WithIncidents extends State {
  /** By kind, and then oldest first. */
  incidents: readonly Incident[];
}

interface Step extends Situation {
  was: Status | undefined;
  /** How much time has passed since the incidents were last followed. */
  elapsed: number;
  /** The incident `down`, once it has been followed. */
  down?: Incident;
}

export function followIncidents(before: WithIncidents | undefined, state: State): readonly Incident[] {
  const { status, rollout } = state;
  const was = before?.status;
  const jump = was?.list === status.list ? 0 : status.list.clockJump;
  const lostPods = followLostPods(before ? lostPodsOf(before) : null, { status, was }, rollout !== null);
  const step: Step = { was, elapsed: status.list.to - jump - (was?.list.to ?? 0), lostPods, ...state };

  const kept = (before?.incidents ?? [])
    .map((incident) => (jump === 0 ? incident : moved(incident, jump)))
    .filter(({ endedAt }) => (endedAt ?? Infinity) > status.list.to - RECENT);
  return (Object.keys(INCIDENT_KINDS) as IncidentKind[]).flatMap((kind) => {
    const own = followKind(
      kind,
      kept.filter((incident) => incident.kind === kind),
      step,
    );
    if (kind === 'down') step.down = own.at(-1);
    return own.slice(-MOST_KEPT);
  });
}

/** The API server's clock has jumped. */
function moved(incident: Incident, by: number): Incident {
  const { startedAt, changedAt, endedAt } = incident;
  return {
    ...incident,
    startedAt: startedAt + by,
    changedAt: changedAt + by,
    endedAt: endedAt && endedAt + by,
  };
}

/** Only the last incident of a kind can be open. */
function followKind(kind: IncidentKind, earlier: Incident[], step: Step): Incident[] {
  const rule: IncidentRule = INCIDENT_KINDS[kind];
  const { status } = step;
  const holds = rule.holds(step) && !status.deployment.deleting;
  const [past, last] = [earlier.slice(0, -1), earlier.at(-1)];
  if (last?.endedAt === null) {
    if (rule.ofRevision && last.revision !== status.revision)
      return followKind(kind, [...past, ended(paused(last, step), step)], step);
    if (holds) return [...past, held(last, step)];
    const calm = paused(last, step);
    return [...past, goesOn(calm, step) ? calm : ended(calm, step)];
  }
  if (!holds && (last || status.list.previous)) return earlier;
  const fresh = blank(kind, step);
  // An earlier process may have reported it, and its alert must not end only because this one has just started.
  if (!holds) return goesOn(fresh, step) ? [fresh] : [];
  if (!last || !isRelapse(last, step)) return [...earlier, held(fresh, step)];
  return [...past, held({ ...last, endedAt: null, longest: 0, absentAt: fresh.absentAt }, step)];
}

function blank(kind: IncidentKind, { status }: Step): Incident {
  const { list, revision, deployment } = status;
  const availableSince = conditionOf(deployment, 'Available')?.changedAt ?? -Infinity;
  // A first dip ends at once, but a new process cannot know that the one it finds is the first.
  const afterDip = list.previous ? 0 : BETWEEN_DIPS;
  return {
    kind,
    revision,
    startedAt: list.to,
    endedAt: null,
    holds: false,
    changedAt: Math.min(list.to, availableSince),
    mustServe: kind === 'floor_breach' ? afterDip : MINUTE,
    longest: null,
    heldFor: {},
    lostPods: null,
    progress: progressOf(0, status),
    absentAt: list.previous?.wall ?? null,
  };
}

/** It holds at this list. */
function held(incident: Incident, step: Step): Incident {
  const { kind, longest, heldFor, mustServe } = incident;
  const { status, rollout, down, elapsed } = step;
  const { list, revision, newSet } = status;
  const rule: IncidentRule = INCIDENT_KINDS[kind];
  const isUnbroken = incident.holds && !(['down', 'floor_breach'].includes(kind) && recoveredBetween(step));
  // By the cluster's own times, but no earlier than this process saw it not hold.
  const began = Math.max(Math.min(rule.began(step) ?? list.to, list.to), list.previous?.to ?? -Infinity);
  const since =
    rule.partOfDown && down ? down.changedAt : isUnbroken ? Math.min(incident.changedAt, began) : began;
  const startedAt = longest === null ? since : Math.min(since, incident.startedAt);
  const dipsAgain = kind === 'floor_breach' && longest !== null && !isUnbroken && step.lostPods === true;
  const betweenDips = dipsAgain ? BETWEEN_DIPS : mustServe;
  const number = numberAtStake(step);
  const inRevision = list.to - Math.max(since, rollout?.startedAt ?? newSet?.createdAt ?? since);
  const added = Math.max(0, Math.min(inRevision, incident.holds ? elapsed : Infinity));
  // Its pods may have served from just after the list before the one that first showed them.
  const served =
    longest !== null && !incident.holds ? list.to - incident.changedAt + sinceLastList(status) : 0;
  return {
    ...incident,
    revision,
    startedAt,
    holds: true,
    changedAt: since,
    mustServe: kind === 'floor_breach' ? betweenDips : Math.min(LONG_RUN, Math.max(mustServe, 2 * served)),
    longest: Math.max(longest ?? 0, list.to - (kind === 'floor_breach' && betweenDips ? startedAt : since)),
    heldFor: { ...heldFor, [number]: (heldFor[number] ?? 0) + added },
    lostPods: step.lostPods,
    progress: progressOf(incident.progress, status),
  };
}

/** It does not hold at this list. */
function paused(incident: Incident, { status, was }: Step): Incident {
  if (!incident.holds) return { ...incident, progress: progressOf(incident.progress, status) };
  // No crash loop keeps its pods down for so long. One that was ready between two lists leaves a write to its set.
  const downSince = Math.max(incident.changedAt, ...(was?.sets ?? []).map((set) => set.statusWrittenAt ?? 0));
  const isOver = (was?.list.to ?? 0) - downSince >= LONG_RUN || !wantsPods(status);
  const mustServe = isOver ? 0 : incident.mustServe;
  return { ...incident, holds: false, changedAt: status.list.to, mustServe };
}

function ended(incident: Incident, { status }: Step): Incident {
  return {
    ...incident,
    endedAt: Math.max(incident.startedAt, incident.changedAt),
    absentAt: status.list.wall,
  };
}

/** For one that does not hold. */
function goesOn(incident: Incident, step: Step): boolean {
  const { kind, revision, changedAt, mustServe, longest } = incident;
  const { status, diagnosis, down } = step;
  const rule: IncidentRule = INCIDENT_KINDS[kind];
  if (rule.partOfDown) return down?.endedAt === null;
  // Where the last dip was an outage that is now over, its alert must not be left to speak after that of `down`.
  if (kind === 'floor_breach') return status.list.to - changedAt < mustServe && down?.endedAt !== changedAt;
  if (kind !== 'down') return rule.mayGoOn?.(step, longest !== null) ?? false;
  if (!wantsPods(status) || (revision !== status.revision && !!status.newSet?.ready)) return false;
  return status.list.to - changedAt < mustServe || (diagnosis.failing && longest !== null);
}

/** The same revision has lost pods again: for `down`, before the kubelet would have forgotten its last crash. */
function isRelapse(last: Incident, { status, lostPods }: Step): boolean {
  const { kind, revision, changedAt, mustServe, longest } = last;
  if (longest === null || last.lostPods === false || revision !== status.revision) return false;
  const calm = status.list.to - changedAt;
  if (kind === 'floor_breach') return lostPods === true && calm < BETWEEN_DIPS;
  return (kind === 'down' || kind === 'outage') && mustServe > 0 && calm < LONG_RUN;
}

function progressOf(earlier: number, { newSet }: Status): number {
  if (!newSet) return 0;
  return Math.min(Math.max(earlier, Math.sign(newSet.current) + newSet.available), 1 + newSet.desired);
}

function sinceLastList({ list }: Status): number {
  return list.to - (list.previous?.to ?? list.to);
}

export function lostPodsOf({ incidents }: WithIncidents): boolean | null {
  return incidents.find(({ holds, lostPods }) => holds && lostPods !== null)?.lostPods ?? null;
}
