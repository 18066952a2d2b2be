import { lostPodsOf } from '../history/incidents.js';
import { shareOneDeadline } from '../history/progress.js';
import { idleSinceOf } from '../history/rollout.js';
import { downStartIsKnown, heldSince } from '../history/since.js';
import { cameShortlyBefore, shortSince } from '../history/times.js';
import { total } from '../model/objects.js';
import { lastReadAt } from '../status/diagnosis.js';
import { clip, plural } from '../text/printable.js';
import { rfc3339, span } from '../text/time.js';
import type { Row } from '../track/row.js';
import { sentence, whatIsWrong, whatServes } from './brief.js';
import { describeRelease } from './release.js';
import { describeManager } from './steps.js';

type Clause = string | false;

/**
 * What is wrong and what serves, and then for how long and what else to know. Ages count back from `now`. Without
 * it dates stand for them, as for a dump, whose own age is unknown.
 */
export function summarize(row: Row, now = row.status.list.isDump ? null : row.status.list.to): string {
  const { counts, deployment } = row.status;
  const more = counts && !deployment.deleting && sentence([...service(row, now), ...circumstances(row, now)]);
  return [whatIsWrong(row), whatServes(row), more].filter(Boolean).join(' ');
}

function podsAre(count: number): string {
  return `${plural(count, 'pod')} ${count === 1 ? 'is' : 'are'}`;
}

function elapsed(since: number | null, now: number | null): string {
  if (since === null) return '';
  return now === null ? ` since ${rfc3339(since)}` : ` for ${span(now - since)}`;
}

function service(row: Row, now: number | null): Clause[] {
  const { status, rollout } = row;
  const { deployment, sets, setsRead, floor } = status;
  if (deployment.desired === 0) return [];
  if (status.noneReady) {
    const lasted = now === null ? 0 : now - (heldSince(row, 'down') ?? now);
    return [
      lasted >= 1000 && `it has been down for ${downStartIsKnown(row) ? '' : 'at least '}${span(lasted)}`,
    ];
  }
  // The sets are listed after the Deployment, and it is their counts that a rollout is told by.
  const { ready = 0, available = 0 } = status.counts ?? {};
  const waiting = rollout && setsRead ? total(sets, 'ready') - total(sets, 'available') : ready - available;
  const short = elapsed(shortSince(status), now);
  return [
    waiting > 0 && `${podsAre(waiting)} Ready and serving, but still waiting out minReadySeconds`,
    status.tooFewReady &&
      `it needs at least ${floor ?? 0} available${short && `, and has had fewer${short}`}`,
  ];
}

function circumstances(row: Row, now: number | null): Clause[] {
  const { status, diagnosis, rollout } = row;
  const { terminating } = status.deployment;
  const { wayBack, releasedAt } = row.advice;
  const when = (time: number, lead = ''): string =>
    now === null ? `at ${rfc3339(time)}` : `${lead}${span(now - time)} ago`;
  const isTrouble = diagnosis.failing || (lostPodsOf(row) ?? wayBack !== null);
  const podsReadAt = lastReadAt(diagnosis);
  const [attempts, restarts] = [rollout?.attempts ?? null, diagnosis.cause?.restarts];
  return [
    !!restarts && `a failing container has restarted ${plural(restarts, 'time')}`,
    !!rollout?.stall && `the rollout has made no progress${elapsed(idleSinceOf(rollout), now)}`,
    releasedAt !== null &&
      isTrouble &&
      `it was rolled out ${when(releasedAt, cameShortlyBefore(releasedAt, now) ? 'only ' : '')}`,
    wayBack?.set.ready === 0 && `the way back is to ${describeRelease(row, wayBack.set)}`,
    podsReadAt !== null && `its Pods cannot be read now, and were last read ${when(podsReadAt)}`,
    shareOneDeadline(attempts) &&
      `${attempts.count} templates in a row have had no pod available, and share one deadline`,
    !!terminating && `${podsAre(terminating)} still terminating`,
    !!wayBack?.tool && `it is managed by ${clip(describeManager(wayBack.tool), 160)}, so roll back there`,
  ];
}
