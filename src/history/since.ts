// What the incidents say of the present: since when a problem has held, and whether it is over.
import type { Status } from '../status/status.js';
import { INCIDENT_KINDS, isExactStart, pausedSince, type IncidentKind } from './incident-kinds.js';
import type { Incident, WithIncidents } from './incidents.js';
import type { Revision } from './revision.js';
import { cameBackFromOutage } from './times.js';

export function openIncident({ incidents }: WithIncidents, kind: IncidentKind): Incident | undefined {
  return incidents.find((incident) => incident.kind === kind && incident.endedAt === null);
}

/** The tags that are dated, each with whether it holds. */
export const DATED_TAGS = {
  down: ({ noneAvailable }) => noneAvailable,
  floor_breach: ({ tooFewAvailable }) => tooFewAvailable,
  blocked: ({ blockedBy }) => blockedBy !== null,
  pending: ({ pending }) => pending,
  paused: ({ deployment }) => deployment.paused,
} satisfies Partial<Record<IncidentKind, (status: Status) => boolean>>;

/** Since when a tag has held without a break. One can hold with no incident, as a pause does that holds nothing back. */
export function heldSince(found: WithIncidents, tag: keyof typeof DATED_TAGS): number | null {
  const { status } = found;
  if (status.deployment.deleting || !DATED_TAGS[tag](status)) return null;
  const incident = openIncident(found, tag);
  const timed = incident?.holds ? incident.changedAt : null;
  if (tag === 'paused') return pausedSince(status) ?? timed;
  return timed ?? INCIDENT_KINDS[tag].began(found) ?? null;
}

/** Whether an outage began at its `heldSince`, and not merely by then. */
export function downStartIsKnown(found: WithIncidents): boolean {
  const wasSeenToBegin = typeof openIncident(found, 'down')?.absentAt === 'number';
  return wasSeenToBegin || isExactStart(found.status, heldSince(found, 'down') ?? Infinity);
}

/** It serves again after an outage, but too briefly to be sure. Its alerts are still held open. */
export function isRecovering(found: WithIncidents): boolean {
  const outage = openIncident(found, 'outage');
  // A new process did not see the outage, but the cluster may show that there was one.
  return !!outage && !found.status.noneReady && (outage.longest !== null || cameBackFromOutage(found.status));
}

/** How long lists showed a revision to be stalled, or to serve nothing, in milliseconds. */
export function timeIn(kind: 'stalled' | 'down', { number }: Revision, { incidents }: WithIncidents): number {
  return incidents
    .filter((incident) => incident.kind === kind && (number !== null || incident.endedAt === null))
    .reduce((sum, { heldFor }) => sum + (heldFor[number ?? 0] ?? 0), 0);
}

/** When it lost pods or began to fail, however often it has served for a moment since. */
export function troubleSince({ incidents, rollout }: WithIncidents): number | null {
  const counts = ({ kind, holds, lostPods }: Incident): boolean =>
    (kind === 'outage' && lostPods === true) ||
    (kind === 'failing' && !rollout) ||
    (['down', 'floor_breach'].includes(kind) && holds && lostPods !== false);
  const starts = incidents
    .filter((incident) => incident.endedAt === null && incident.longest !== null && counts(incident))
    .map(({ kind, startedAt, changedAt }) => (kind === 'down' ? changedAt : startedAt));
  return starts.length > 0 ? Math.min(...starts) : null;
}
