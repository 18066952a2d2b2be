// The series that the alerts read. A healthy Deployment has none.
import { hash } from 'node:crypto';
import { sharedBy } from '../advice/shared.js';
import type { Incident } from '../history/incidents.js';
import { pathOf } from '../model/objects.js';
import { statusOf, type Snapshot } from '../refresh/snapshot.js';
import { awaitsPods } from '../status/diagnosis.js';
import type { Row } from '../track/row.js';
import { alertMessage } from '../words/alert-message.js';
import { describeShared } from '../words/shared.js';
import { copiedLabels } from './label-names.js';
import type { Metric, MetricSettings } from './metric.js';

type Pairs = Record<string, string>;

/** Long enough for a scrape or two, at any usual interval. */
const ABSENCE_SHOWN_FOR = 5 * 60_000;
/** How many new pods a stalled rollout may have lost while no exporter ran, and still be known for the same stall. */
const MOST_PODS_LOST = 10;

interface Report {
  labels: Pairs;
  seconds: number | null;
  /** The time of the list that it comes from. */
  listedAt: number;
}

export const INCIDENT_METRICS: readonly Metric[] = [
  {
    name: 'rollout_census_incident_duration_seconds',
    help: 'How long an incident that may alert has lasted without a break, at the most.',
    ofSnapshot(snapshot, emit, settings) {
      for (const { labels, seconds } of reportsOf(snapshot, settings)) emit(seconds, labels);
    },
  },
  {
    name: 'rollout_census_incident_seen_timestamp_seconds',
    help: 'The time of the last list, for each incident that is open or that this process cannot rule out.',
    ofSnapshot(snapshot, emit, settings) {
      for (const { labels, listedAt } of reportsOf(snapshot, settings)) emit(listedAt, labels);
    },
  },
  {
    name: 'rollout_census_incident_absent_timestamp_seconds',
    help: 'The time of the list before an incident began, or of the one that saw it end. Shown for five minutes.',
    ofSnapshot(snapshot, emit, settings) {
      for (const row of snapshot.rows.filter(({ incidents }) => incidents.length > 0)) {
        const { listedAt } = originOf(snapshot, row.status.deployment.namespace);
        // Of two incidents with one label, the later has the later absence.
        const absences = new Map<string, number>();
        for (const incident of row.incidents)
          if (incident.absentAt !== null && listedAt * 1000 - incident.absentAt < ABSENCE_SHOWN_FOR)
            absences.set(labelsOf(row, incident, settings).incident, incident.absentAt);
        for (const [incident, at] of absences) emit(at / 1000, { incident });
      }
    },
  },
  {
    name: 'rollout_census_incident_message_timestamp_seconds',
    help: "The time of the last list with a diagnosis. Labels give the text, the way back and the link for a Deployment's alerts.",
    ofSnapshot(snapshot, emit, { externalUrl }) {
      for (const row of snapshot.rows.filter((one) => reported(one).length > 0)) {
        const { namespace, name: deployment } = row.status.deployment;
        // Only a path, without --web.external-url.
        const page = `${externalUrl?.href ?? '/'}${pathOf(row.status.deployment)}`;
        // The rules take the newest message of any replica. Until Pods are read, the cause in this one is a list old.
        const earlier = awaitsPods(row) ? row.status.list.previous : null;
        const at = earlier ? earlier.wall / 1000 : originOf(snapshot, namespace).listedAt;
        const { message, wayBack } = alertMessage(row);
        emit(at, { namespace, deployment, message, way_back: wayBack, page });
      }
    },
  },
  {
    name: 'rollout_census_shared_trouble_deployments',
    help: 'Troubled Deployments that lost pods together, or have the same node, registry, Secret or ConfigMap as their suspect.',
    ofSnapshot({ rows }, emit) {
      for (const shared of sharedBy(rows))
        emit(shared.deployments, { kind: shared.kind, name: shared.name, message: describeShared(shared) });
    },
  },
];

function* reportsOf(snapshot: Snapshot, settings: MetricSettings): Generator<Report> {
  const report = (own: Pairs & { namespace: string; incident: string }, seconds: number | null): Report => {
    const { incident, ...labels } = own;
    const { listedAt, ...origin } = originOf(snapshot, own.namespace);
    return { labels: { ...labels, ...origin, incident }, seconds, listedAt };
  };
  for (const row of snapshot.rows)
    for (const incident of reported(row))
      yield report(labelsOf(row, incident, settings), incident.longest && incident.longest / 1000);
  for (const { namespace, name: replicaset, current, muted } of snapshot.orphans) {
    const labels = { namespace, replicaset, kind: 'orphan' };
    if (current > 0 && !muted) yield report({ ...labels, incident: idOf(labels, []) }, 0);
  }
}

/** A stall that an earlier process reported stands until the rollout gets further than it was then, which is not known. */
function reported({ status, incidents }: Row): Incident[] {
  const open = status.mute?.muted ? [] : incidents.filter(({ endedAt }) => endedAt === null);
  return open.flatMap((incident) => {
    const { kind, absentAt, progress } = incident;
    if (kind !== 'stalled' || absentAt !== null || !status.newSet) return incident;
    const length = Math.min(MOST_PODS_LOST, 1 + status.newSet.desired - progress);
    const further = Array.from({ length }, (_, more) => ({
      ...incident,
      progress: progress + 1 + more,
      longest: null,
    }));
    return [incident, ...further];
  });
}

/** After a restart at the same address, `process` keeps the last report of the earlier process apart. */
function originOf(
  snapshot: Snapshot,
  namespace: string,
): { scope: string; process: string; listedAt: number } {
  const { scope = '', firstSuccess, lastSuccess } = statusOf(snapshot, namespace) ?? {};
  return {
    scope,
    process: String(Math.floor((firstSuccess ?? 0) / 1000)),
    listedAt: (lastSuccess ?? 0) / 1000,
  };
}

function labelsOf(
  { status }: Row,
  { kind, revision, progress }: Incident,
  { labelKeys = [] }: MetricSettings,
): Pairs & { namespace: string; incident: string } {
  const { uid, namespace, name, labels } = status.deployment;
  // Another revision fails or stalls anew, and so does a rollout that has got further.
  const about = (kind === 'stalled' ? [revision, progress] : kind === 'failing' ? [revision] : []).join();
  const own = { namespace, deployment: name, ...copiedLabels(labels, labelKeys), kind };
  return { ...own, incident: idOf(own, [uid, about]) };
}

/** The same in every process. It covers the copied labels, so that an alert follows a change of team. */
function idOf(labels: Pairs, identity: string[]): string {
  return hash('sha256', JSON.stringify([Object.entries(labels).sort(), identity])).slice(0, 16);
}
