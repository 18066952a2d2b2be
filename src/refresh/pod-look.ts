// The closer look at Pods: why they fail.
import { PAGE_ITEMS } from '../kube/limits.js';
import { ReadError } from '../kube/source.js';
import { total } from '../model/objects.js';
import { setsToRead, type PodRead } from '../status/diagnosis.js';
import type { Row } from '../track/row.js';
import { stepWithPods } from '../track/step.js';
import { attempt, inTurn, roundsOf, type Look } from './closer-look.js';

/** Keeps a selector within what proxies accept. */
const ROWS_IN_A_LIST = 40;

interface Answer {
  rows: Row[];
  read: PodRead;
}

/** Gives how many lists it made. `kept` is how many of this round are wanted for Events. */
export async function lookAtPods(look: Look, rows: readonly Row[], kept: number): Promise<number> {
  const due = rows.filter(({ diagnosis, status }) => diagnosis.due && status.newSet);
  const rounds = roundsOf(look, planLists(inTurn(due, ({ diagnosis }) => diagnosis.triedAt ?? 0)), 1, kept);
  let timeout: PodRead | undefined;
  for (const round of rounds) {
    const reads = round.map(async (some) =>
      timeout ? [{ rows: some, read: timeout }] : listPods(look, some),
    );
    const answers = (await Promise.all(reads)).flat();
    // A server that has let a whole round time out is not asked again by this look.
    if (answers.every(({ read }) => !read.ok && read.failure.reason === 'timeout'))
      timeout = answers[0]?.read;
    for (const { rows: asked, read } of answers)
      for (const row of asked) look.update(row, (latest) => stepWithPods(latest, row.status.newSet, read));
  }
  return rounds.flat().length;
}

/** Failed pods are listed too, and may be thousands. A list that is too long is halved, so that it costs only its own row. */
async function listPods(look: Look, rows: Row[]): Promise<Answer[]> {
  const namespace = rows[0]?.status.deployment.namespace ?? '';
  const sets = rows.flatMap(({ status }) => setsToRead(status));
  const answer = await attempt(look, () => look.source.pods(namespace, sets, look.signal));
  if (answer instanceof ReadError) return [{ rows, read: { ok: false, failure: answer } }];
  if (!answer.cutShort) return [{ rows, read: { ok: true, pods: answer.pods } }];
  if (rows.length === 1) {
    const remedy = 'Delete its Failed pods, or look at the others with kubectl.';
    const failure = new ReadError('too_large', 'It has more Pods than one refresh reads.', remedy);
    return [{ rows, read: { ok: false, failure } }];
  }
  const halves = [rows.slice(0, rows.length >> 1), rows.slice(rows.length >> 1)];
  return (await Promise.all(halves.map((half) => listPods(look, half)))).flat();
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
