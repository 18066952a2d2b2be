// The closer look at Events: what one troubled pod of each Deployment does not say itself.
import { ReadError } from '../kube/source.js';
import type { EventRead } from '../status/diagnosis.js';
import type { Row } from '../track/row.js';
import { stepWithEvents } from '../track/step.js';
import { attempt, inRounds, inTurn, roundsOf, type Look } from './closer-look.js';

export function awaitingEvents(rows: readonly Row[]): Row[] {
  return rows.filter(({ diagnosis }) => diagnosis.cause?.question);
}

/** `taken` is how many lists of this round have gone to Pods. */
export async function lookAtEvents(look: Look, rows: readonly Row[], taken: number): Promise<void> {
  const due = inTurn(awaitingEvents(rows), ({ diagnosis }) => diagnosis.events?.triedAt ?? 0);
  await inRounds(roundsOf(look, due, 1, taken), async (row, failure) => {
    const [{ cause }, { namespace }] = [row.diagnosis, row.status.deployment];
    if (!cause) return null;
    const query = { kind: 'Pod', name: cause.pod.name, uid: cause.pod.uid, warningsOnly: true };
    const answer = failure ?? (await attempt(look, () => look.source.events(namespace, query, look.signal)));
    const read: EventRead =
      answer instanceof ReadError ? { ok: false, failure: answer } : { ok: true, events: answer };
    look.update(row, (latest) => stepWithEvents(latest, cause, read));
    return answer;
  });
}
