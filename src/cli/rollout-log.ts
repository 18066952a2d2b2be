// One log line for each rollout that starts, stalls, fails or ends, and for a closer look that fails.
import type { Logger } from 'pino';
import { durationOf, type Outcome } from '../history/revision.js';
import { fullName, imagesOf, type Failure } from '../model/objects.js';
import { describeFailure } from '../model/scope.js';
import { printable } from '../text/printable.js';
import { span } from '../text/time.js';
import type { RolloutEvent } from '../track/events.js';
import { summarize } from '../words/summary.js';

const ENDINGS: Partial<Record<Outcome, string>> = {
  completed: 'completed',
  rolled_back: 'was rolled back',
  superseded: 'was superseded',
};

export function logEvent({ type: event, row, revision }: RolloutEvent, log: Logger): void {
  const { namespace, name: deployment } = row.status.deployment;
  const { number = null, returnsTo = null, outcome = null } = revision ?? {};
  const images = revision && imagesOf(revision.template).map(printable);
  const fields = { namespace, deployment, revision: number, images, event };
  const say = (words: string): string =>
    printable(`${fullName(row.status.deployment)} ${number ? `revision ${number}` : 'rollout'} ${words}`);

  if (event === 'started') {
    log.info(
      fields,
      say(`started: ${returnsTo ? `back to revision ${returnsTo}` : (images?.join(', ') ?? '')}.`),
    );
  } else if (event === 'ended') {
    const durationSeconds = revision ? durationOf(revision) : null;
    const untried = revision?.fared === 'untried' ? 'was not tried, as no pods are wanted' : null;
    const how = (outcome && ENDINGS[outcome]) ?? untried ?? 'ended with no known outcome';
    const took = durationSeconds === null ? '' : ` after ${span(durationSeconds * 1000)}`;
    log.info({ ...fields, outcome, durationSeconds }, say(`${how}${took}.`));
  } else
    log.warn(
      { ...fields, cause: row.diagnosis.cause?.reason ?? null, suspect: row.advice.suspect?.kind ?? null },
      say(`is ${event}. ${summarize(row)}`),
    );
}

/** A fault that lasts is logged once in a while, and not at every refresh. */
export function lookFailureLog(log: Logger): (failure: Failure) => void {
  const loggedAt = new Map<string, number>();
  return (failure) => {
    const { reason } = failure;
    if (performance.now() - (loggedAt.get(reason) ?? -Infinity) < 600_000) return;
    loggedAt.set(reason, performance.now());
    log[reason === 'internal' ? 'error' : 'warn'](
      { reason },
      `Causes or changes are unknown: ${describeFailure(failure)}`,
    );
  };
}
