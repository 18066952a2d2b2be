// The summary's first sentence: which release this is, what it changed, and how its pods fare.
import { plural } from '../text/printable.js';
import { rfc3339, span } from '../text/time.js';
import type { Row } from '../track/row.js';
import type { Counts } from '../model/objects.js';
import type { Cause } from '../model/pod.js';
import type { Change } from '../model/template.js';
import { describeImage, hasSeveralContainers } from './release.js';
import {
  causeState,
  causeVerb,
  describeChanges,
  isImageChange,
  isOnlyRestart,
  listChanges,
  RESTART,
} from './wording.js';

const MOST_CHANGES = 2;

export function headline(row: Row, counts: Counts): string {
  const { cause, deployment } = row;
  if (deployment.desired === 0 && !row.rolling)
    return counts.current === 0
      ? 'scaled to zero'
      : `scaling to zero, with ${plural(counts.current, 'pod')} left`;
  if (row.quiet) return `${subject(row)} serves ${counts.available} of ${deployment.desired}`;
  if (row.pending && !row.setsRead)
    return `${counts.available} of ${deployment.desired} pods were available before the latest change (${describeImage(row, deployment.template)})`;

  const idle = `no progress${elapsed(row, row.timing.idleSince)}`;
  const verb = cause && (row.failing || row.newSet?.ready === 0) ? causeVerb(cause.reason) : null;
  if (cause && verb) {
    const limit = limitChange(row, cause);
    const restarted = cause.restarts > 0 ? `, and it has restarted ${plural(cause.restarts, 'time')}` : '';
    const detail = limit
      ? `its limit went from ${limit.from ?? 'none'} to ${limit.to ?? 'none'}${restarted}`
      : cause.detail;
    return `${subject(row, limit)} ${verb}${place(row, cause)}: ${detail}${row.stall ? `; it has made ${idle}` : ''}`;
  }

  if (waitsForOldPods(row))
    return `${subject(row)} waits for the old pods to stop, as its Recreate strategy requires${row.stall ? `, and has made ${idle}` : ''}`;

  const state = `${subject(row)} has ${describePods(row, counts)}${row.stall ? ` and ${idle}` : ''}`;
  if (!cause) return state;
  const some = `${plural(cause.pods, 'pod')} ${cause.pods === 1 ? 'is' : 'are'}`;
  return `${state}; ${some} ${causeState(cause.reason)}${place(row, cause)} (${cause.detail})`;
}

/** Mirrors `rolloutRecreate`, which gives the new template no pods until every old one has gone. */
function waitsForOldPods({ deployment, rolling, setsRead, pending, blockedBy, newSet }: Row): boolean {
  const acts = rolling && setsRead && !pending && !deployment.paused && blockedBy === null;
  return acts && deployment.strategy.type === 'Recreate' && deployment.desired > 0 && !newSet?.desired;
}

/** A dump's age is unknown, so its times are given as dates. */
export function elapsed({ readAt }: Row, since: number | null): string {
  if (since === null) return '';
  return readAt === null ? ` since ${rfc3339(since)}` : ` for ${span(readAt - since)}`;
}

/** `told` is a change that the rest of the sentence gives. */
function subject(row: Row, told?: Change): string {
  const { template } = row.deployment;
  // Beside a real change, a restart would read as if the release were only that.
  const isAside = ({ field }: Change): boolean => field === RESTART && !isOnlyRestart(row.changes);
  const changes = (row.followsRelease ? (row.changes ?? []) : []).filter(
    (change) => change !== told && !isAside(change) && (!isImageChange(change) || change.kind === 'removed'),
  );
  const describe = changes.length === row.changes?.length ? describeChanges : listChanges;
  const words = describe(changes, MOST_CHANGES, hasSeveralContainers(row));
  return `${nameOf(row)} (${describeImage(row, row.newSet?.template ?? template)}${changes.length > 0 ? `; ${words}` : ''})`;
}

function nameOf(row: Row): string {
  const { newSet, deployment } = row;
  if (!newSet) {
    if (!row.setsRead && row.blockedBy === null && deployment.revision !== null)
      return `revision ${deployment.revision}`;
    return `the ${row.rolling ? 'new' : 'current'} template`;
  }
  if (newSet.revision === null) return `ReplicaSet ${newSet.name}`;
  // The controller gives a set that is returned to the next number, which nobody asked for.
  const asked = row.rollback ? row.revisions[0]?.returnsTo : null;
  return asked ? `the rollback to revision ${asked}` : `revision ${newSet.revision}`;
}

function describePods(
  { newSet, deployment, rolling, setsRead }: Row,
  { available, updated }: Counts,
): string {
  if (!rolling) return `${available} of ${deployment.desired} pods available`;
  if (!setsRead) return `${updated} of ${deployment.desired} pods updated`;
  if (!newSet) return 'no ReplicaSet';
  return newSet.desired === 0 ? 'no pods' : `${newSet.available} of ${newSet.desired} pods available`;
}

function limitChange(row: Row, { reason, container, detail }: Cause): Change | undefined {
  if (reason !== 'out_of_memory' || !row.followsRelease) return undefined;
  const limit = 'resources.limits.memory';
  return row.changes?.find(({ field }) =>
    detail.startsWith('pod ') ? field === limit : field.endsWith(`[${container ?? ''}].${limit}`),
  );
}

function place(row: Row, { container }: Cause): string {
  return container !== null && hasSeveralContainers(row) ? ` in container ${container}` : '';
}
