// The closer look at Pods: why they fail.
import { PAGE_ITEMS } from '../kube/limits.js';
import { ReadError } from '../kube/source.js';
import { total } from '../model/objects.js';
import { setsToRead, type PodRead } from '../status/diagnosis.js';
import type { Row } from '../track/row.js';
import { stepWithPods } from '../track/step.js';
import { attempt, inRounds, inTurn, roundsOf, type Look } from './closer-look.js';

/** Keeps a selector within what proxies accept. */
const ROWS_IN_A_LIST = 40;
const TOO_MANY = new ReadError(
  'too_large',
  'It has more Pods than one refresh reads.',
  'Delete its Failed pods, or look at the others with kubectl.',
);

/** Gives how many lists it made. `kept` is how many of this round are wanted for Events. */
export async function lookAtPods(look: Look, rows: readonly Row[], kept: number): Promise<number> {
  const due = rows.filter(({ diagnosis, status }) => diagnosis.due && status.newSet);
  const rounds = roundsOf(look, planLists(inTurn(due, ({ diagnosis }) => diagnosis.triedAt ?? 0)), 1, kept);
  await inRounds(rounds, (some, failure) => listPods(look, some, failure));
  return rounds.flat().length;
}

/** Failed pods are listed too, and may be thousands. A list that is too long is halved, so that it costs only its own row. */
async function listPods(look: Look, rows: Row[], failure: ReadError | null = null): Promise<unknown> {
  const namespace = rows[0]?.status.deployment.namespace ?? '';
  const sets = rows.flatMap(({ status }) => setsToRead(status));
  const answer = failure ?? (await attempt(look, () => look.source.pods(namespace, sets, look.signal)));
  const isTooLong = !(answer instanceof ReadError) && answer.cutShort;
  if (isTooLong && rows.length > 1) {
    const halves = [rows.slice(0, rows.length >> 1), rows.slice(rows.length >> 1)];
    return Promise.all(halves.map((half) => listPods(look, half)));
  }
  const outcome = isTooLong ? TOO_MANY : answer;
  const read: PodRead =
    outcome instanceof ReadError ? { ok: false, failure: outcome } : { ok: true, pods: outcome.pods };
  for (const row of rows) look.update(row, (latest) => stepWithPods(latest, row.status.newSet, read));
  return answer;
}

/** One list serves many Deployments of a namespace, as long as their Pods fit in a page. */
function planLists(rows: readonly Row[]): Row[][] {
  const lists: Row[][] = [];
  const open = new Map<string, { rows: Row[]; pods: number }>();
  for (const row of rows) {
    const { namespace } = row.status.deployment;
    const pods = total(setsToRead(row.status), 'current');
    let list = open.get(namespace);
    if (!list || list.rows.length >= ROWS_IN_A_LIST || list.pods + pods > PAGE_ITEMS) {
      list = { rows: [], pods: 0 };
      lists.push(list.rows);
      open.set(namespace, list);
    }
    list.rows.push(row);
    list.pods += pods;
  }
  return lists;
}
