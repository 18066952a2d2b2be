// The closer look: after a list, the Pods and templates of troubled Deployments are read, in rounds of limited size.
import { compareTemplates } from '../history/changes.js';
import { PAGE_ITEMS } from '../kube/limits.js';
import { asReadError, ReadError, type ObjectName, type Source } from '../kube/source.js';
import type { Observation } from '../track/notes.js';
import { setsToRead } from '../status/diagnosis.js';
import { isRecent, placeOf, type Revision } from '../history/revisions.js';
import type { Row } from '../track/row.js';
import { pairOf, pairOfRevision, type DeploymentRecord } from '../track/step.js';
import { worstFirst } from '../track/tags.js';
import { total } from '../model/objects.js';
import type { Pod } from '../model/pod.js';
import { describeFailure } from '../model/scope.js';

/** The most lists of Pods, and the most reads of a template, in one round. Scopes share them. */
const ROUND = 50;
/** Keeps a selector within what proxies accept. */
const ROWS_IN_A_LIST = 40;

export interface Look {
  source: Source;
  /** How many scopes share a round. */
  scopes: number;
  /** It goes on until all has been read. An exporter makes one round in each refresh instead. */
  readsAll: boolean;
  signal: AbortSignal;
  observe: (row: Row, observation: Observation) => void;
  /** For a read that failed, and for a bug. Neither may fail a census. */
  onFailure: (failure: ReadError) => void;
}

interface PodAnswer {
  rows: Row[];
  pods: Pod[] | ReadError;
}

/** Why they fail. `dumpedBy` is the newest time in a dump's other objects. Gives how many lists it made. */
export async function lookAtPods(
  look: Look,
  records: readonly DeploymentRecord[],
  dumpedBy: number,
): Promise<number> {
  const lists = planPodLists(
    inTurn(
      records.filter(({ notes }) => notes.podsDue),
      'pods',
    ),
  );
  let hangs: ReadError | null = null;
  for (const round of roundsOf(look, lists, 1)) {
    const given = hangs;
    const answers: PodAnswer[] = given
      ? round.map((rows) => ({ rows, pods: given }))
      : (await Promise.all(round.map((rows) => listPods(look, rows)))).flat();
    // A server that has let a whole round time out is not asked again by this look.
    const timeouts = answers.flatMap(({ pods }) =>
      pods instanceof ReadError && pods.reason === 'timeout' ? pods : [],
    );
    hangs = timeouts.length === answers.length ? (timeouts[0] ?? null) : null;

    const newest = answers
      .flatMap(({ pods }) => (pods instanceof ReadError ? [] : pods))
      .reduce((time, pod) => Math.max(time, pod.newestTime ?? 0), dumpedBy);
    for (const { rows, pods } of answers) {
      const read = {
        pods:
          pods instanceof ReadError
            ? { reason: pods.reason, message: pods.message, remedy: pods.remedy }
            : pods,
        ...(!look.source.live && { now: newest }),
      };
      for (const row of rows) if (row.newSet) look.observe(row, { type: 'pods', set: row.newSet, ...read });
    }
  }
  return lists.length;
}

/** Failed pods are listed too, and may be thousands. A list that is too long is halved, so that it costs only its own row. */
async function listPods(look: Look, rows: Row[]): Promise<PodAnswer[]> {
  const namespace = rows[0]?.deployment.namespace ?? '';
  const answer = await attempt(look, (signal) =>
    look.source.pods(namespace, rows.flatMap(setsToRead), signal),
  );
  if (answer instanceof ReadError) return [{ rows, pods: answer }];
  if (!answer.cutShort) return [{ rows, pods: answer.pods }];
  if (rows.length === 1) {
    const remedy = 'Delete its Failed pods, or look at the others with kubectl.';
    return [{ rows, pods: new ReadError('too_large', 'It has more Pods than one refresh reads.', remedy) }];
  }
  const halves = [rows.slice(0, rows.length >> 1), rows.slice(rows.length >> 1)];
  return (await Promise.all(halves.map((half) => listPods(look, half)))).flat();
}

/** Why the scope's Pods cannot be listed, or null if they can. */
export async function tryPods(look: Look, scope: string): Promise<string | null> {
  const answer = await attempt(look, (signal) => look.source.tryPods(scope, signal));
  return answer instanceof ReadError ? describeFailure(answer) : null;
}

interface Pair {
  row: Row;
  pair: string;
  wanted: ObjectName[];
  forRow: boolean;
}

/**
 * What changed: each pair of templates is read once, compared and dropped. Troubled Deployments come first, and the
 * recent history gets what is left of the round. `now` is on the API server's clock.
 */
export async function lookAtTemplates(
  look: Look,
  records: readonly DeploymentRecord[],
  now: number,
): Promise<void> {
  // A gate fails a Deployment for a pod that was lost and is back, and then needs its way back.
  const isTroubled = (row: Row): boolean => !row.quiet || (look.readsAll && row.podLostAt !== null);
  const due = records.filter(
    ({ row, notes }) => isTroubled(row) && ![null, notes.templates?.pair].includes(pairOf(row)),
  );
  const pairs = [
    ...inTurn(due, 'templates').map(pairForRow),
    ...(look.readsAll
      ? []
      : pairsForHistory(records, new Set(due), now, look.source.live ? ROUND : Infinity)),
  ];
  for (const round of roundsOf(look, pairs, 2)) {
    const read = await Promise.all(round.map((pair) => readTemplates(look, pair)));
    if (!read.includes(true)) return;
  }
}

const setNamed = (name: string | null | undefined): ObjectName => ({ kind: 'ReplicaSet', name: name ?? '' });

function pairForRow(row: Row): Pair {
  const { deployment, newSet, baseline } = row;
  // A set's template never changes, whereas the Deployment's may have since the list.
  const after: ObjectName = newSet ? setNamed(newSet.name) : { kind: 'Deployment', name: deployment.name };
  return { row, pair: pairOf(row) ?? '', wanted: [setNamed(baseline?.name), after], forRow: true };
}

/** Of the `most` Deployments that were released last. */
function pairsForHistory(
  records: readonly DeploymentRecord[],
  due: ReadonlySet<DeploymentRecord>,
  now: number,
  most: number,
): Pair[] {
  const isUnread = (revision: Revision): boolean => revision.comparesWith !== null && isRecent(revision, now);
  const newestUnread = ({ row }: DeploymentRecord): number => placeOf(row.revisions.find(isUnread)) ?? 0;
  return records
    .filter((record) => record.row.revisions.some(isUnread))
    .map((record) => ({ record, at: newestUnread(record) }))
    .sort((a, b) => b.at - a.at)
    .slice(0, most)
    .flatMap(({ record: { row }, record }) =>
      row.revisions.filter(isUnread).flatMap((revision) => {
        const pair = pairOfRevision(revision) ?? '';
        const wanted = [setNamed(revision.comparesWith), setNamed(revision.setName)];
        return due.has(record) && pair === pairOf(row) ? [] : { row, pair, wanted, forRow: false };
      }),
    );
}

async function readTemplates(look: Look, { row, pair, wanted, forRow }: Pair): Promise<boolean> {
  const answer = await attempt(look, async (signal) => {
    const [before, after] = await look.source.templates(row.deployment.namespace, wanted, signal);
    return before && after ? compareTemplates(before, after) : null;
  });
  const comparison = answer instanceof ReadError ? describeFailure(answer) : answer;
  look.observe(row, { type: 'templates', pair, comparison, forRow });
  return typeof comparison !== 'string';
}

/** `cost` is how many reads an item takes. A dump is read in one round. */
function roundsOf<T>({ source, scopes, readsAll }: Look, items: T[], cost: number): T[][] {
  const size = source.live ? Math.max(3, Math.floor(ROUND / cost / scopes)) : Math.max(1, items.length);
  const length = Math.min(Math.ceil(items.length / size), readsAll ? Infinity : 1);
  return Array.from({ length }, (_, index) => items.slice(index * size, (index + 1) * size));
}

/**
 * Three queues take turns: the worst, those never read, and those read longest ago. So Deployments that have been
 * failing for weeks cannot keep tonight's release from a look, and no row waits without end.
 */
function inTurn(records: readonly DeploymentRecord[], what: 'pods' | 'templates'): Row[] {
  const triedAt = new Map(records.map(({ row, notes }) => [row, notes.triedAt[what] ?? 0]));
  const byWait = (a: Row, b: Row): number => (triedAt.get(a) ?? 0) - (triedAt.get(b) ?? 0);
  const worst = worstFirst([...triedAt.keys()].sort(byWait));
  const waiting = worst.toSorted(byWait);
  const queues = [
    worst,
    waiting.filter((row) => !triedAt.get(row)),
    waiting.filter((row) => triedAt.get(row)),
  ];
  return [...new Set(worst.flatMap((_, index) => queues.flatMap((queue) => queue[index] ?? [])))];
}

/** One list serves many Deployments of a namespace, as long as their Pods fit in a page. */
function planPodLists(rows: readonly Row[]): Row[][] {
  const lists: Row[][] = [];
  const open = new Map<string, { rows: Row[]; pods: number }>();
  for (const row of rows) {
    const { namespace } = row.deployment;
    const pods = total(setsToRead(row), 'current');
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

async function attempt<T>(
  { signal, onFailure }: Look,
  read: (signal: AbortSignal) => Promise<T>,
): Promise<T | ReadError> {
  try {
    return await read(signal);
  } catch (error) {
    signal.throwIfAborted();
    const failure = asReadError(error, 'The closer look');
    onFailure(failure);
    return failure;
  }
}
