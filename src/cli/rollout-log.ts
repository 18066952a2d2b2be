// One log line for each rollout and each incident that starts or ends, and for a closer look that fails.
import type { Logger } from 'pino';
import { lastBlame, lengthOf } from '../advice/record.js';
import { durationOf, type Outcome } from '../history/revision.js';
import { fullName, imagesOf, type Failure } from '../model/objects.js';
import { describeFailure } from '../model/scope.js';
import { printable } from '../text/printable.js';
import { rfc3339, span } from '../text/time.js';
import type { RolloutEvent } from '../track/events.js';
import { ENDED_WORDS, INCIDENT_WORDS } from '../words/incidents.js';
import { summarize } from '../words/summary.js';

const ENDINGS: Partial<Record<Outcome, string>> = {
  completed: 'completed',
  rolled_back: 'was rolled back',
  superseded: 'was superseded',
};

export function logEvent(happened: RolloutEvent, log: Logger): void {
  const { type: event, row, revision } = happened;
  const { namespace, name: deployment } = row.status.deployment;
  const { number = null, returnsTo = null, outcome = null } = revision ?? {};
  const images = revision && imagesOf(revision.template).map(printable);
  const fields = { namespace, deployment, revision: number, images, event };
  const say = (words: string): string =>
    printable(`${fullName(row.status.deployment)} ${number ? `revision ${number}` : 'rollout'} ${words}`);

  if ('incident' in happened) {
    const { incident } = happened;
    const { kind, startedAt, record } = incident;
    const { cause, suspect } = lastBlame(incident) ?? {};
    const blamed = {
      kind,
      startedAt: rfc3339(startedAt),
      cause: cause?.reason ?? null,
      suspect: suspect?.kind ?? null,
    };
    const [state, length] = [INCIDENT_WORDS[kind].state, lengthOf(incident, row.status.list.to)];
    if (!record.endedBy)
      log.warn({ ...fields, ...blamed, event: kind }, say(`is ${state}. ${summarize(row)}`));
    else
      log.info(
        { ...fields, ...blamed, endedBy: record.endedBy, durationSeconds: Math.round(length / 1000) },
        say(`is no longer ${state}, after ${span(length)}: ${ENDED_WORDS[record.endedBy]}.`),
      );
  } else if (event === 'started') {
    log.info(
      fields,
      say(`started: ${returnsTo ? `back to revision ${returnsTo}` : (images?.join(', ') ?? '')}.`),
    );
  } else {
    const durationSeconds = revision ? durationOf(revision) : null;
    const untried = revision?.fared === 'untried' ? 'was not tried, as no pods are wanted' : null;
    const how = (outcome && ENDINGS[outcome]) ?? untried ?? 'ended with no known outcome';
    const took = durationSeconds === null ? '' : ` after ${span(durationSeconds * 1000)}`;
    log.info({ ...fields, outcome, durationSeconds }, say(`${how}${took}.`));
  }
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
