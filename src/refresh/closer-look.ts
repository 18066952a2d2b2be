// The closer look: after a list, the Pods, Events and templates of troubled Deployments are read, in rounds of limited size.
import { asReadError, ReadError, type Source } from '../kube/source.js';
import type { Row } from '../track/row.js';
import { worstFirst } from '../track/tags.js';

/** The most lists of Pods and Events together, and the most reads of a template, in one round. Scopes share them. */
const ROUND = 50;

export interface Look {
  source: Source;
  /** How many scopes share a round. */
  scopes: number;
  /** It goes on until all has been read. An exporter makes one round in each refresh instead. */
  readsAll: boolean;
  signal: AbortSignal;
  /** Changes this row's Deployment, whose row may be a later one by now. */
  update: (row: Row, change: (latest: Row) => Row) => void;
  /** For a read that failed, and for a bug. Neither may fail a census. */
  onFailure: (failure: ReadError) => void;
}

/** A scope's part of a round. */
export function shareOf({ scopes }: Look, cost = 1): number {
  return Math.max(3, Math.floor(ROUND / cost / scopes));
}

/** `cost` is how many reads an item takes, and `taken` how many go to other reads. A dump is read in one round. */
export function roundsOf<T>(look: Look, items: T[], cost: number, taken = 0): T[][] {
  const { source, readsAll } = look;
  const size = source.live ? shareOf(look, cost) - (readsAll ? 0 : taken) : items.length;
  if (size <= 0) return [];
  const length = Math.min(Math.ceil(items.length / size), readsAll ? Infinity : 1);
  return Array.from({ length }, (_, index) => items.slice(index * size, (index + 1) * size));
}

/**
 * Three queues take turns: the worst, those never read, and those read longest ago. So Deployments that have been
 * failing for weeks cannot keep tonight's release from a look, and no row waits without end.
 */
export function inTurn(rows: readonly Row[], triedAt: (row: Row) => number): Row[] {
  const byWait = (a: Row, b: Row): number => triedAt(a) - triedAt(b);
  const worst = worstFirst(rows.toSorted(byWait));
  const waiting = worst.toSorted(byWait);
  const queues = [worst, waiting.filter((row) => !triedAt(row)), waiting.filter(triedAt)];
  return [...new Set(worst.flatMap((_, index) => queues.flatMap((queue) => queue[index] ?? [])))];
}

/** A server that has let a whole round time out is not asked again by this look. */
export async function inRounds<T>(
  rounds: T[][],
  read: (item: T, lastFailure: ReadError | null) => Promise<unknown>,
): Promise<void> {
  let failure: ReadError | null = null;
  for (const round of rounds) {
    const known: ReadError | null = failure;
    const answers: unknown[] = await Promise.all(round.map((item) => read(item, known)));
    if (answers.every((one) => one instanceof ReadError) && answers[0]?.reason === 'timeout')
      failure = answers[0];
  }
}

export async function attempt<T>(
  { signal, onFailure }: Look,
  read: () => Promise<T>,
): Promise<T | ReadError> {
  try {
    return await read();
  } catch (error) {
    signal.throwIfAborted();
    const failure = asReadError(error, 'The closer look');
    onFailure(failure);
    return failure;
  }
}
