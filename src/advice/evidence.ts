// Whether a release is to be suspected of a row's trouble.
import type { Compared, Findings } from '../track/row.js';
import { isAfter } from '../history/times.js';

const SUSPECT_FOR = 3_600_000;

/** A release is suspected of trouble that begins within an hour of it. False if either time is unknown. */
export function cameShortlyBefore(releasedAt: number | null | undefined, beganAt: number | null): boolean {
  return typeof releasedAt === 'number' && beganAt !== null && beganAt - releasedAt <= SUSPECT_FOR;
}

export function recentRelease(row: Findings): Pick<Compared, 'followsRelease' | 'releasedAt'> {
  const releasedAt = justReleasedAt(row);
  const isUndatedRollback = row.reused && row.newSet?.specWrittenAt === null && row.progressing === null;
  return {
    releasedAt,
    followsRelease: row.rolling || releasedAt !== null || (isUndatedRollback && !row.quiet),
  };
}

/** When the current template was rolled out, if that was over within the hour before the trouble began. */
function justReleasedAt(row: Findings): number | null {
  if (row.rolling || row.quiet) return null;
  const releasedAt = rolledOutAt(row);
  return cameShortlyBefore(releasedAt, troubleAt(row)) ? releasedAt : null;
}

/** For the current template, outside a rollout. */
export function rolledOutAt({ newSet, progressing, reused, finished }: Findings): number | null {
  // A resume writes the condition anew, with both times alike, however old the release is.
  if (finished && isAfter(progressing?.updatedAt, progressing?.changedAt))
    return progressing?.updatedAt ?? null;
  return (reused ? newSet?.specWrittenAt : newSet?.createdAt) ?? null;
}

/** The trouble had begun by this time. */
export function troubleAt(row: Findings): number | null {
  return row.troubleSince ?? row.since.floor_breach ?? row.since.down ?? nowOf(row);
}

/** A dump was taken no earlier than the last write that it shows. */
export function nowOf({ readAt, deployment }: Findings): number | null {
  const times = deployment.conditions.map((condition) => condition.updatedAt ?? 0);
  return readAt ?? (times.reduce((a, b) => Math.max(a, b), deployment.statusWrittenAt ?? 0) || null);
}
