// The series from which Prometheus keeps a longer history of rollouts and incidents than this process does.
import { failureOf } from '../advice/failed.js';
import { isRecorded, lastBlame } from '../advice/record.js';
import { durationOf, hasEnded, isRecent, lastTimeOf, wasCutShort } from '../history/revision.js';
import { HOUR } from '../history/times.js';
import type { Row } from '../track/row.js';
import type { Metric } from './metric.js';

export const HISTORY_METRICS: readonly Metric[] = [
  {
    name: 'rollout_census_rollout_ended_seconds',
    help: 'For an hour after a rollout ends, how long it took; NaN if unknown.',
    copiesLabels: true,
    ofRow({ revisions, status: { list } }, emit) {
      for (const revision of revisions) {
        if (hasEnded(revision) && (lastTimeOf(revision) ?? 0) > list.to - HOUR)
          emit(durationOf(revision) ?? NaN, {
            revision: String(revision.number),
            outcome: String(revision.outcome),
            kind: revision.kind ?? 'unknown',
            ...(revision.returnsTo !== null && { undoes: String((revision.number ?? 0) - 1) }),
          });
        // The ones before it had ended when it began.
        if ((revision.startedAt ?? Infinity) < list.to - HOUR) break;
      }
    },
  },
  {
    name: 'rollout_census_rollout_failed_seconds',
    help: 'How long ago a release failed, until its Deployment is whole again.',
    copiesLabels: true,
    ofRow(row, emit) {
      for (const { since, until, labels } of failuresOf(row))
        if (until === null) emit(Math.max(0, row.status.list.to - since) / 1000, labels);
    },
  },
  {
    name: 'rollout_census_rollout_mended_seconds',
    help: 'For an hour after a failed release is mended, how long that took; NaN if unknown.',
    copiesLabels: true,
    ofRow(row, emit) {
      for (const { since, until, labels } of failuresOf(row))
        if (until !== null && until > row.status.list.to - HOUR)
          emit(Math.max(0, until - since) / 1000, labels);
    },
  },
  {
    name: 'rollout_census_incident_start_timestamp_seconds',
    help: 'When each incident began that is not over, with its cause and suspect.',
    copiesLabels: true,
    ofRow({ incidents }, emit) {
      for (const incident of incidents.filter(isRecorded).filter(({ endedAt }) => endedAt === null)) {
        const { cause, suspect } = lastBlame(incident) ?? {};
        const { kind, startedAt } = incident;
        emit(startedAt / 1000, { kind, cause: cause?.reason ?? '', suspect: suspect?.kind ?? '' });
      }
    },
  },
];

function failuresOf(row: Row): { since: number; until: number | null; labels: Record<string, string> }[] {
  const { revisions, status } = row;
  // Whatever came before a release that has stood for a day was mended long ago.
  const old = revisions.findIndex(
    (one) => !isRecent(one, status.list.to) && !wasCutShort(one) && one.kind !== 'restart',
  );
  return (status.list.isDump ? [] : revisions.slice(0, old + 1 || undefined)).flatMap((revision) => {
    const failure = failureOf(revision, row);
    return failure
      ? { ...failure, labels: { revision: String(revision.number), kind: revision.kind ?? 'unknown' } }
      : [];
  });
}
