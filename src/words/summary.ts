import { clip, plural, printable } from '../text/printable.js';
import { rfc3339, span } from '../text/time.js';
import type { Row } from '../track/row.js';
import { total, type Counts } from '../model/objects.js';
import { shortSince } from '../history/times.js';
import { elapsed, headline } from './headline.js';
import { describeRelease } from './release.js';
import { describeManager } from './steps.js';

type Clause = string | false;

const MOST_SERVING = 2;

/** One or two sentences for the person on call: which release is failing and why, then what carries the load. */
export function summarize(row: Row): string {
  const { counts, deployment } = row;
  if (deployment.deleting)
    return sentence([
      `being deleted${counts ? `, with ${plural(counts.available, 'pod')} still available` : ''}`,
    ]);
  if (counts === null) return 'The controller has written no status yet, so nothing is known of its pods.';
  const rest = sentence([...service(row, counts), ...circumstances(row)]);
  return `${sentence([headline(row, counts)])} ${rest}`.trimEnd();
}

/** The summary without what moves on by itself: dates stand for ages, and restarts are not counted. */
export function steadySummary(row: Row): string {
  const detail = row.cause?.detail.replace(/(?:^|, )\d+ restarts?$/, '');
  const cause = row.cause && {
    ...row.cause,
    restarts: 0,
    detail: detail?.length ? detail : 'it keeps restarting',
  };
  return summarize({ ...row, readAt: null, cause });
}

function sentence(clauses: Clause[]): string {
  const text = clauses.filter(Boolean).join('; ');
  return text && printable(`${text.charAt(0).toUpperCase()}${text.slice(1)}.`);
}

/** A Ready pod serves, even while `minReadySeconds` keeps it from counting as available. */
function service(row: Row, { ready, available }: Counts): Clause[] {
  const { desired } = row.deployment;
  const { floor } = row;
  if (desired === 0) return [];
  if (row.servesNothing) {
    const lasting = row.readAt === null ? '' : elapsed(row, row.since.down ?? null);
    return [`nothing is serving${lasting && `, and it has been down${lasting}`}`];
  }
  // The sets are listed after the Deployment, and it is their counts that the first sentence gives.
  const waiting =
    row.rolling && row.setsRead ? total(row.sets, 'ready') - total(row.sets, 'available') : ready - available;
  const short = elapsed(row, shortSince(row));
  return [
    row.rolling &&
      (row.setsRead ? stillServing(row) : `${Math.min(ready, desired)} of ${desired} are serving`),
    waiting > 0 && `${pods(waiting)} Ready and serving, but still waiting out minReadySeconds`,
    row.servesTooFew &&
      `it needs at least ${floor ?? 0} available${short ? `, and has had fewer${short}` : ''}`,
    row.recovering && 'it has only just recovered, and may be between crashes',
  ];
}

function stillServing(row: Row): string {
  const serving = row.oldSets.filter((set) => set.ready > 0).sort((a, b) => b.ready - a.ready);
  const of = (ready: number): string => `${ready} of ${Math.max(ready, row.deployment.desired)}`;
  const named = serving
    .slice(0, MOST_SERVING)
    .map((set) => `${describeRelease(row, set)} still serves ${of(set.ready)}`);
  const others = serving.slice(MOST_SERVING);
  if (others.length === 0) return named.join(' and ');
  return `${named.join(', ')}, and ${plural(total(others, 'ready'), 'more pod')} of other revisions`;
}

function circumstances(row: Row): Clause[] {
  const { terminating, paused } = row.deployment;
  const back = row.wayBack;
  const tool = back?.tool ?? null;
  const podsReadAt = row.podsUnread?.lastReadAt;
  const releasedAt = row.lostPods === false && !row.failing ? null : row.releasedAt;
  return [
    releasedAt !== null &&
      (back !== null || row.failing || row.lostPods === true) &&
      `it was rolled out ${row.readAt === null ? `at ${rfc3339(releasedAt)}` : `only ${span(row.readAt - releasedAt)} ago`}`,
    back?.serving === false && `the way back is to ${describeRelease(row, back.set)}`,
    typeof podsReadAt === 'number' &&
      `its Pods cannot be read now, and were last read ${row.readAt === null ? `at ${rfc3339(podsReadAt)}` : `${span(row.readAt - podsReadAt)} ago`}`,
    row.sharedDeadline !== null &&
      `${row.sharedDeadline} templates in a row have had no pod available, and share one deadline`,
    !!terminating && `${pods(terminating)} still terminating`,
    paused && (row.rolling ? 'the rollout is paused' : 'rollouts are paused'),
    row.blockedBy !== null
      ? `the controller is blocked: "${clip(row.blockedBy, 400)}"`
      : row.pending && 'the controller has not observed the latest change',
    tool !== null && `it is managed by ${clip(describeManager(tool), 160)}, so roll back there`,
  ];
}

function pods(count: number): string {
  return `${plural(count, 'pod')} ${count === 1 ? 'is' : 'are'}`;
}
