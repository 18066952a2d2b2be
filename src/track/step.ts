// Takes one observation of a Deployment through the stages, in order. It is pure, and the only code that makes a row.
import { advise, type Compared } from '../advice/advice.js';
import { recordIncidents } from '../advice/record.js';
import { followIncidents } from '../history/incidents.js';
import { lastTimeOf, pairOf } from '../history/revision.js';
import { followRevisions, withChanges, type History } from '../history/revisions.js';
import { followRollout, type StallSettings } from '../history/rollout.js';
import { isQuiet, type State } from '../history/state.js';
import { HOUR, RECENT } from '../history/times.js';
import type { ListTime } from '../model/list-time.js';
import type { Family, ReplicaSet } from '../model/objects.js';
import type { Cause } from '../status/cause.js';
import {
  followDiagnosis,
  withEvents,
  withPods,
  type EventRead,
  type PodRead,
  type PodSettings,
} from '../status/diagnosis.js';
import { readStatus, type StatusSettings } from '../status/status.js';
import type { Row } from './row.js';
import { tagsOf } from './tags.js';

export type Settings = StatusSettings & PodSettings & StallSettings;

/** `before` is the row that the last list left, if the Deployment was in it. */
export function step(before: Row | undefined, family: Family, list: ListTime, settings: Settings): Row {
  const status = readStatus(family, list, settings);
  const diagnosis = followDiagnosis(before, status, settings);
  const latest = before?.revisions[0];
  const completed = latest?.outcome === 'completed' && latest.set?.name === status.newSet?.name;
  const rollout = followRollout(
    before?.rollout ?? null,
    { status, was: before?.status },
    completed,
    settings,
  );
  return assemble(before, { status, diagnosis, rollout });
}

/** The Deployment is missing from a whole list. */
export function stepDeleted(row: Row, list: ListTime, settings: Settings): Row {
  const { deployment, sets } = row.status;
  return step(row, { deployment: { ...deployment, deleting: true }, sets }, list, settings);
}

/** The Pods of a set were read, some time after the row's list. */
export function stepWithPods(row: Row, set: ReplicaSet | null, read: PodRead): Row {
  const { status, diagnosis, rollout } = row;
  return assemble(row, { status, diagnosis: withPods(diagnosis, status, set, read), rollout });
}

/** The Events of a cause's pod were read. */
export function stepWithEvents(row: Row, cause: Cause, read: EventRead): Row {
  const { status, diagnosis, rollout } = row;
  return assemble(row, { status, diagnosis: withEvents(diagnosis, status.list.to, cause, read), rollout });
}

/** Other Deployments have shown that it is part of a wider outage. */
export function stepWithOnset(row: Row, onset: number): Row {
  const advice = advise(row, row, { onset });
  return { ...row, advice, incidents: recordIncidents(row, advice) };
}

/** Two templates were compared. The history, the advice or both may have been waiting for them. */
export function stepWithTemplates(row: Row, compared: Compared): Row {
  const { status, diagnosis, rollout, advice } = row;
  const forAdvice = compared.pair === pairOf(advice.comparesWith, status.deployment.template);
  const revisions = withChanges(row.revisions, compared.pair, compared.comparison?.changes ?? null);
  return assemble({ ...row, revisions }, { status, diagnosis, rollout }, forAdvice ? { compared } : {});
}

function assemble(before: Row | undefined, state: State, news?: { compared?: Compared }): Row {
  const { status, diagnosis, rollout } = state;
  const incidents = followIncidents(before, state);
  const revisions = followRevisions(before, { status, diagnosis, rollout, incidents });
  const history = { status, diagnosis, rollout, incidents, revisions };
  const advice = advise(before, history, news);
  // Spread from `history`, each row would get a hidden class of its own, and every pass over the fleet would be slow.
  return {
    status,
    diagnosis,
    rollout,
    incidents: recordIncidents(history, advice),
    revisions,
    advice,
    tags: tagsOf(state),
    restsUntil: restsUntil(history),
  };
}

/** What has ended is in the metrics for an hour, and on record for a day. */
function restsUntil(history: History): number {
  const { status, diagnosis, rollout, incidents, revisions } = history;
  const waits = diagnosis.due || !!status.mute?.until || incidents.some(({ endedAt }) => endedAt === null);
  if (!isQuiet(history) || rollout || waits) return -Infinity;
  let next = Infinity;
  for (const at of [...revisions.map(lastTimeOf), ...incidents.map(({ endedAt }) => endedAt)])
    for (const kept of [HOUR, RECENT])
      if (at !== null && at + kept >= status.list.to) next = Math.min(next, at + kept);
  return next;
}
