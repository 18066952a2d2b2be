import { lostPodsOf } from '../history/incidents.js';
import { shareOneDeadline } from '../history/progress.js';
import { downStartIsKnown, heldSince, isRecovering } from '../history/since.js';
import { cameShortlyBefore, shortSince } from '../history/times.js';
import { total, type Counts } from '../model/objects.js';
import { lastReadAt } from '../status/diagnosis.js';
import { clip, plural, printable } from '../text/printable.js';
import { rfc3339, span } from '../text/time.js';
import type { Row } from '../track/row.js';
import { elapsed, headline, podsAre } from './headline.js';
import { describeRelease } from './release.js';
import { describeManager } from './steps.js';

type Clause = string | false;

const MOST_SERVING = 2;

/**
 * One or two sentences for the person on call: which release is failing and why, then what carries the load. Ages
 * count back from `now`. Without it dates stand for them, as for a dump, whose own age is unknown.
 */
export function summarize(row: Row, now = row.status.list.isDump ? null : row.status.list.to): string {
  const { counts, deployment } = row.status;
  if (deployment.deleting)
    return sentence([
      `being deleted${counts ? `, with ${plural(counts.available, 'pod')} still available` : ''}`,
    ]);
  if (counts === null) return 'The controller has written no status yet, so nothing is known of its pods.';
  const rest = sentence([...service(row, counts, now), ...circumstances(row, now)]);
  return `${sentence([headline(row, counts, now)])} ${rest}`.trimEnd();
}

/** The summary without what moves on by itself: dates stand for ages, and restarts are not counted. */
export function steadySummary(row: Row): string {
  const cause = row.diagnosis.cause && { ...row.diagnosis.cause, restarts: 0 };
  return summarize({ ...row, diagnosis: { ...row.diagnosis, cause } }, null);
}

function sentence(clauses: Clause[]): string {
  const text = clauses.filter(Boolean).join('; ');
  return text && printable(`${text.charAt(0).toUpperCase()}${text.slice(1)}.`);
}

/** A Ready pod serves, even while `minReadySeconds` keeps it from counting as available. */
function service(row: Row, { ready, available }: Counts, now: number | null): Clause[] {
  const { status, rollout } = row;
  const { deployment, sets, setsRead, floor } = status;
  const { desired } = deployment;
  if (desired === 0) return [];
  if (status.noneReady) {
    const lasted = now === null ? 0 : now - (heldSince(row, 'down') ?? now);
    const least = downStartIsKnown(row) ? '' : 'at least ';
    return [`nothing is serving${lasted < 1000 ? '' : `, and it has been down for ${least}${span(lasted)}`}`];
  }
  // The sets are listed after the Deployment, and it is their counts that the first sentence gives.
  const waiting = rollout && setsRead ? total(sets, 'ready') - total(sets, 'available') : ready - available;
  const short = elapsed(shortSince(status), now);
  return [
    !!rollout && (setsRead ? stillServing(row) : `${Math.min(ready, desired)} of ${desired} are serving`),
    waiting > 0 && `${podsAre(waiting)} Ready and serving, but still waiting out minReadySeconds`,
    status.tooFewReady &&
      `it needs at least ${floor ?? 0} available${short && `, and has had fewer${short}`}`,
    isRecovering(row) && 'it has only just recovered, and may be between crashes',
  ];
}

function stillServing(row: Row): string {
  const { oldSets, deployment } = row.status;
  const serving = oldSets.filter((set) => set.ready > 0).sort((a, b) => b.ready - a.ready);
  const of = (ready: number): string => `${ready} of ${Math.max(ready, deployment.desired)}`;
  const named = serving
    .slice(0, MOST_SERVING)
    .map((set) => `${describeRelease(row, set)} still serves ${of(set.ready)}`);
  const others = serving.slice(MOST_SERVING);
  if (others.length === 0) return named.join(' and ');
  return `${named.join(', ')}, and ${plural(total(others, 'ready'), 'more pod')} of other revisions`;
}

function circumstances(row: Row, now: number | null): Clause[] {
  const { status, diagnosis, rollout } = row;
  const { terminating, paused } = status.deployment;
  const { wayBack, releasedAt } = row.advice;
  const when = (time: number, lead = ''): string =>
    now === null ? `at ${rfc3339(time)}` : `${lead}${span(now - time)} ago`;
  const isTrouble = diagnosis.failing || (lostPodsOf(row) ?? wayBack !== null);
  const podsReadAt = lastReadAt(diagnosis);
  const attempts = rollout?.attempts ?? null;
  return [
    releasedAt !== null &&
      isTrouble &&
      `it was rolled out ${when(releasedAt, cameShortlyBefore(releasedAt, now) ? 'only ' : '')}`,
    wayBack?.set.ready === 0 && `the way back is to ${describeRelease(row, wayBack.set)}`,
    podsReadAt !== null && `its Pods cannot be read now, and were last read ${when(podsReadAt)}`,
    shareOneDeadline(attempts) &&
      `${attempts.count} templates in a row have had no pod available, and share one deadline`,
    !!terminating && `${podsAre(terminating)} still terminating`,
    paused && (rollout ? 'the rollout is paused' : 'rollouts are paused'),
    status.blockedBy !== null
      ? `the controller is blocked: "${clip(status.blockedBy, 400)}"`
      : status.pending && 'the controller has not observed the latest change',
    !!wayBack?.tool && `it is managed by ${clip(describeManager(wayBack.tool), 160)}, so roll back there`,
  ];
}
