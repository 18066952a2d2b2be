// The summary's first sentence: which release this is, what it changed, and how its pods fare.
import { rollingBackTo } from '../history/revision.js';
import { idleSinceOf } from '../history/rollout.js';
import { isQuiet } from '../history/state.js';
import type { Counts } from '../model/objects.js';
import type { Change } from '../model/template.js';
import type { Cause } from '../status/cause.js';
import { plural } from '../text/printable.js';
import { rfc3339, span } from '../text/time.js';
import type { Row } from '../track/row.js';
import { CAUSE_WORDS, causeDetail } from './causes.js';
import { describeChanges, isImageChange, RESTART } from './changes.js';
import { describeImage, hasSeveralContainers, releaseChanges } from './release.js';

const MOST_CHANGES = 2;

/** Ages count back from `now`. Without it, dates stand for them. */
export function headline(row: Row, counts: Counts, now: number | null): string {
  const { status, diagnosis, rollout } = row;
  const { desired, template } = status.deployment;
  if (desired === 0 && !rollout)
    return counts.current === 0
      ? 'scaled to zero'
      : `scaling to zero, with ${plural(counts.current, 'pod')} left`;
  if (isQuiet(row)) return `${subject(row)} serves ${counts.available} of ${desired}`;
  if (status.pending && !status.setsRead)
    return `${counts.available} of ${desired} pods were available before the latest change (${describeImage(row, template)})`;

  const { cause, failing } = diagnosis;
  const idle = rollout?.stall && `no progress${elapsed(idleSinceOf(rollout), now)}`;
  const verb = cause && (failing || status.newSet?.ready === 0) && CAUSE_WORDS[cause.reason].does;
  if (cause && verb) {
    const limit = limitChange(row, cause);
    const restarted = cause.restarts > 0 ? `, and it has restarted ${plural(cause.restarts, 'time')}` : '';
    const detail = limit
      ? `its limit went from ${limit.from ?? 'none'} to ${limit.to ?? 'none'}${restarted}`
      : causeDetail(cause);
    const all = status.newSet?.current ?? 0;
    const some =
      failing && cause.reason !== 'evicted' && cause.pods < all ? ` in ${cause.pods} of ${all} pods` : '';
    return `${subject(row, limit)} ${verb}${some}${place(row, cause)}: ${detail}${idle ? `; it has made ${idle}` : ''}`;
  }

  if (waitsForOldPods(row))
    return `${subject(row)} waits for the old pods to stop, as its Recreate strategy requires${idle ? `, and has made ${idle}` : ''}`;

  const state = `${subject(row)} has ${describePods(row, counts)}${idle ? ` and ${idle}` : ''}`;
  if (!cause) return state;
  return `${state}; ${podsAre(cause.pods)} ${CAUSE_WORDS[cause.reason].state}${place(row, cause)} (${causeDetail(cause)})`;
}

export function podsAre(count: number): string {
  return `${plural(count, 'pod')} ${count === 1 ? 'is' : 'are'}`;
}

/** Mirrors `rolloutRecreate`, which gives the new template no pods until every old one has gone. */
function waitsForOldPods({ status, rollout }: Row): boolean {
  const { deployment, setsRead, pending, blockedBy, newSet } = status;
  const acts = rollout !== null && setsRead && !pending && !deployment.paused && blockedBy === null;
  return acts && deployment.strategy.type === 'Recreate' && deployment.desired > 0 && !newSet?.desired;
}

export function elapsed(since: number | null, now: number | null): string {
  if (since === null) return '';
  return now === null ? ` since ${rfc3339(since)}` : ` for ${span(now - since)}`;
}

/** `told` is a change that the rest of the sentence gives. */
function subject(row: Row, told?: Change): string {
  const { newSet, deployment } = row.status;
  const all = releaseChanges(row);
  // Beside a real change, a restart would read as if the release were only that.
  const isAside = ({ field }: Change): boolean => field === RESTART && all.length > 1;
  const changes = all.filter(
    (change) => change !== told && !isAside(change) && (!isImageChange(change) || change.kind === 'removed'),
  );
  const words =
    changes.length > 0 ? `; ${describeChanges(changes, MOST_CHANGES, hasSeveralContainers(row))}` : '';
  return `${nameOf(row)} (${describeImage(row, (newSet ?? deployment).template)}${words})`;
}

function nameOf(row: Row): string {
  const { newSet, deployment, setsRead, blockedBy } = row.status;
  if (!newSet) {
    if (!setsRead && blockedBy === null && deployment.revision !== null)
      return `revision ${deployment.revision}`;
    return `the ${row.rollout ? 'new' : 'current'} template`;
  }
  if (newSet.revision === null) return `ReplicaSet ${newSet.name}`;
  // The controller gives a set that is returned to the next number, which nobody asked for.
  const asked = rollingBackTo(row);
  return asked ? `the rollback to revision ${asked}` : `revision ${newSet.revision}`;
}

function describePods({ status, rollout }: Row, { available, updated }: Counts): string {
  const { newSet, deployment, setsRead } = status;
  if (!rollout) return `${available} of ${deployment.desired} pods available`;
  if (!setsRead) return `${updated} of ${deployment.desired} pods updated`;
  if (!newSet) return 'no ReplicaSet';
  return newSet.desired === 0 ? 'no pods' : `${newSet.available} of ${newSet.desired} pods available`;
}

function limitChange(row: Row, { reason, container, memoryLimit }: Cause): Change | undefined {
  if (reason !== 'out_of_memory') return undefined;
  const limit = 'resources.limits.memory';
  return releaseChanges(row).find(({ field }) =>
    memoryLimit?.ofPod ? field === limit : field.endsWith(`[${container ?? ''}].${limit}`),
  );
}

function place(row: Row, { container }: Cause): string {
  return container !== null && hasSeveralContainers(row) ? ` in container ${container}` : '';
}
