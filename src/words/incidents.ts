// An incident in plain words, the same on the page, in the terminal and in the log.
import { lengthOf, type EndedBy, type Recorded, type RecordedKind } from '../advice/record.js';
import { span } from '../text/time.js';

/** `state` follows "is". */
export const INCIDENT_WORDS: Record<RecordedKind, { title: string; state: string }> = {
  down: { title: 'nothing serving', state: 'down' },
  floor_breach: { title: 'too few pods', state: 'short of pods' },
  failing: { title: 'pods failing', state: 'failing' },
  blocked: { title: 'blocked', state: 'blocked' },
  stalled: { title: 'stalled', state: 'stalled' },
};

export const ENDED_WORDS: Record<EndedBy, string> = {
  recovery: 'recovered with no release',
  rollback: 'ended by a rollback',
  release: 'ended by a later release',
  scaled_to_zero: 'scaled to zero',
  deleted: 'the Deployment was deleted',
};

/** For example `15m`, or `at least 15m`. */
export function describeLength(incident: Recorded, now: number): string {
  const length = Math.floor(lengthOf(incident, now) / 1000) * 1000;
  return `${incident.record.startIsExact ? '' : 'at least '}${span(length)}`;
}

export function describeEnd({ holds, record: { endedBy } }: Recorded): string {
  return endedBy ? ENDED_WORDS[endedBy] : holds ? 'not over' : 'better now, but too soon to be sure';
}
