import { isRecovering } from '../history/since.js';
import { conditionOf, fullName } from '../model/objects.js';
import type { Census, Orphan } from '../refresh/snapshot.js';
import { printable } from '../text/printable.js';
import type { Row } from '../track/row.js';
import { ORPHAN_TAG } from '../track/tags.js';

export function lines({ rows, orphans }: Census): string[] {
  return [...rows.map(rowLine), ...orphans.map(orphanLine)];
}

export function rowLine(row: Row): string {
  const { deployment, counts, newSet, oldSets } = row.status;
  const { strategy, desired } = deployment;
  const progressing = conditionOf(deployment, 'Progressing');
  return line(deployment, {
    desired,
    current: counts?.current,
    updated: counts?.updated,
    available: counts?.available,
    ...(strategy.type === 'Recreate'
      ? { strategy: strategy.type }
      : { surge: strategy.maxSurge, unavail: strategy.maxUnavailable }),
    progressing: progressing?.status,
    reason: progressing?.reason,
    new: newSet?.name,
    old: oldSets.map(({ name }) => name).join(',') || null,
    ...(isRecovering(row) && { recovering: 'true' }),
    tag: row.tags.join(','),
  });
}

function orphanLine(orphan: Orphan): string {
  return line(orphan, { current: orphan.current, reason: orphan.reason, tag: ORPHAN_TAG });
}

function line(
  object: { namespace: string; name: string },
  fields: Record<string, string | number | null | undefined>,
): string {
  const pairs = Object.entries(fields).map(([key, value]) => `${key}=${value ?? '-'}`);
  // A space within a value would pass for the start of another field.
  return [fullName(object), ...pairs].map((word) => printable(word).replaceAll(' ', '\\u0020')).join(' ');
}
