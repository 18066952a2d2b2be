// The closer look at Events: what one troubled pod of each Deployment does not say itself.
import { ReadError } from '../kube/source.js';
import type { EventRead } from '../status/diagnosis.js';
import type { Row } from '../track/row.js';
import { stepWithEvents } from '../track/step.js';
import { attempt, inTurn, roundsOf, type Look } from './closer-look.js';

export function awaitingEvents(rows: readonly Row[]): Row[] {
  return rows.filter(({ diagnosis }) => diagnosis.cause?.question);
}

/** `taken` is how many lists of this round have gone to Pods. */
export async function lookAtEvents(look: Look, rows: readonly Row[], taken: number): Promise<void> {
  const due = inTurn(awaitingEvents(rows), ({ diagnosis }) => diagnosis.events?.triedAt ?? 0);
  let refusal: EventRead | undefined;
  for (const round of roundsOf(look, due, 1, taken)) {
    const reads = await Promise.all(round.map((row) => readEvents(look, row, refusal)));
    // A server that has failed a whole round is not asked again by this look.
    if (reads.every((read) => read?.ok === false)) refusal = reads[0];
  }
}

async function readEvents(look: Look, row: Row, known?: EventRead): Promise<EventRead | undefined> {
  const { cause } = row.diagnosis;
  if (!cause) return undefined;
  const query = { kind: 'Pod', name: cause.pod.name, uid: cause.pod.uid, warningsOnly: true };
  const ask = async (): Promise<EventRead> => {
    const events = await attempt(look, () =>
      look.source.events(row.status.deployment.namespace, query, look.signal),
    );
    return events instanceof ReadError ? { ok: false, failure: events } : { ok: true, events };
  };
  const read = known ?? (await ask());
  look.update(row, (latest) => stepWithEvents(latest, cause, read));
  return read;
}
