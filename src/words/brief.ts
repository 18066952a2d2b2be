// A row in two short lines. They hold no age and no count of restarts, so an alert can carry them in a label.
import { rollingBackTo } from '../history/revision.js';
import { isRecovering } from '../history/since.js';
import { total } from '../model/objects.js';
import type { Change } from '../model/template.js';
import type { Cause } from '../status/cause.js';
import { clip, plural, printable } from '../text/printable.js';
import type { Row } from '../track/row.js';
import { CAUSE_WORDS, causeDetail } from './causes.js';
import { describeChanges, isImageChange, RESTART } from './changes.js';
import { describeImage, hasSeveralContainers, releaseChanges } from './release.js';

const MOST_CHANGES = 2;

/** For example `The new release (web:2) is crashing: exit code 3.` Empty if nothing is wrong or under way. */
export function whatIsWrong(row: Row): string {
  const { status, diagnosis, rollout } = row;
  const { deployment, counts, blockedBy, pending } = status;
  if (deployment.deleting) return 'Being deleted.';
  if (!counts) return 'The controller has written no status yet, so nothing is known of its pods.';
  const unready = counts.ready < deployment.desired && `${namePods(row, counts.ready === 0)} are not ready`;
  const withoutCause = rollout ? describeRollout(row) : unready;
  return sentence([
    diagnosis.cause ? describeTrouble(row, diagnosis.cause) : withoutCause,
    deployment.paused && (rollout ? 'the rollout is paused' : 'rollouts are paused'),
    blockedBy !== null
      ? `Kubernetes refuses more pods: "${clip(blockedBy, 400)}"`
      : pending && 'the controller has not observed the latest change',
  ]);
}

/** A Ready pod serves, even while `minReadySeconds` keeps it from counting as available. */
export function whatServes(row: Row): string {
  const { counts, deployment, sets, newSet, setsRead, noneReady, revision, pending } = row.status;
  const { desired } = deployment;
  if (!counts) return '';
  if (noneReady) return 'Nothing is serving.';
  if (desired === 0)
    return counts.current
      ? `Scaling to zero, with ${plural(counts.current, 'pod')} left.`
      : 'Scaled to zero.';
  const of = (ready: number): string => `${ready} of ${Math.max(ready, desired)} pods`;
  const mayCrash = isRecovering(row) || (row.diagnosis.failing && (newSet?.ready ?? 0) >= desired);
  const doubt = mayCrash ? ' for now, but may be between crashes' : '';
  const others = sets.filter((set) => set !== newSet);
  const [old, ...older] = others.filter(({ ready }) => ready > 0);
  if (old) {
    const name = `${old === others[0] ? 'the previous' : 'an earlier'} release (${describeImage(row, old.template)})`;
    const who = older.length > 0 ? 'earlier releases still serve' : `${name} still serves`;
    const rest = newSet?.ready ? `, beside ${plural(newSet.ready, 'new pod')}` : '';
    return sentence([`${who} ${of(total(others, 'ready'))}${rest}${doubt}`]);
  }
  if (pending && !setsRead) return `The Deployment served ${of(counts.ready)} before that.`;
  const isNamed = revision !== null && !row.rollout && !row.advice.followsRelease;
  const who = isNamed
    ? `revision ${revision} (${describeImage(row, (newSet ?? deployment).template)})`
    : 'the Deployment';
  return sentence([`${who} serves ${of(counts.ready)}${doubt}`]);
}

export function sentence(clauses: (string | false)[]): string {
  const text = clauses.filter(Boolean).join('; ');
  return text && printable(`${text.charAt(0).toUpperCase()}${text.slice(1)}.`);
}

function describeTrouble(row: Row, cause: Cause): string {
  const { does, state } = CAUSE_WORDS[cause.reason];
  const limit = limitChange(row, cause);
  const release = row.advice.followsRelease ? nameRelease(row, limit) : null;
  const isAll = cause.pods >= (row.status.newSet?.current ?? 0);
  const namesContainer = hasSeveralContainers(row) || row.advice.suspect?.because === 'injected';
  const place = cause.container !== null && namesContainer ? ` in container ${cause.container}` : '';
  const where = release?.includes(`${place})`) ? '' : place;
  const why = limit
    ? `its limit went from ${limit.from ?? 'none'} to ${limit.to ?? 'none'}`
    : causeDetail({ ...cause, restarts: 0 });
  return `${release && isAll && does ? `${release} ${does}` : `${namePods(row, isAll, limit)} are ${state}`}${where}: ${why}`;
}

function describeRollout(row: Row): string {
  const { deployment, counts, setsRead, pending, blockedBy, newSet } = row.status;
  const release = nameRelease(row);
  if (!setsRead && !pending)
    return `${release} has ${counts?.updated ?? 0} of ${deployment.desired} pods updated`;
  if (newSet?.desired) return `${release} has ${newSet.available} of ${newSet.desired} pods available`;
  // Mirrors `rolloutRecreate`, which gives the new template no pods until every old one has gone.
  const acts = !pending && !deployment.paused && blockedBy === null && deployment.desired > 0;
  return acts && deployment.strategy.type === 'Recreate'
    ? `${release} waits for the old pods to stop, as its Recreate strategy requires`
    : `${release} ${setsRead ? 'has no pods' : 'is waiting'}`;
}

function namePods(row: Row, isAll: boolean, told?: Change): string {
  if (!row.advice.followsRelease) return isAll ? 'its pods' : 'some of its pods';
  return `${isAll ? '' : 'some '}pods of ${nameRelease(row, told)}`;
}

/** With its image and what else it changed. `told` is a change that the rest of the sentence gives. */
function nameRelease(row: Row, told?: Change): string {
  const { newSet, deployment } = row.status;
  const all = releaseChanges(row);
  // Beside a real change, a restart would read as if the release were only that.
  const isAside = ({ field }: Change): boolean => field === RESTART && all.length > 1;
  const changes = all.filter(
    (change) => change !== told && !isAside(change) && (!isImageChange(change) || change.kind === 'removed'),
  );
  const words =
    changes.length > 0 ? `; ${describeChanges(changes, MOST_CHANGES, hasSeveralContainers(row))}` : '';
  // The controller gives a set that is returned to the next number, which nobody asked for.
  const asked = rollingBackTo(row);
  const name = asked ? `the rollback to revision ${asked}` : 'the new release';
  return `${name} (${describeImage(row, (newSet ?? deployment).template)}${words})`;
}

function limitChange(row: Row, { reason, container, memoryLimit }: Cause): Change | undefined {
  if (reason !== 'out_of_memory') return undefined;
  const limit = 'resources.limits.memory';
  return releaseChanges(row).find(({ field }) =>
    memoryLimit?.ofPod ? field === limit : field.endsWith(`[${container ?? ''}].${limit}`),
  );
}
