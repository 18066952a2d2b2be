// The closer look: after a list, the Pods and templates of troubled Deployments are read, in rounds of limited size.
import { asReadError, ReadError, type Source } from '../kube/source.js';
import type { Row } from '../track/row.js';

/** The most lists of Pods, and the most reads of a template, in one round. Scopes share them. */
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

/** `cost` is how many reads an item takes. A dump is read in one round. */
export function roundsOf<T>({ source, scopes, readsAll }: Look, items: T[], cost: number): T[][] {
  const size = source.live ? Math.max(3, Math.floor(ROUND / cost / scopes)) : Math.max(1, items.length);
  const length = Math.min(Math.ceil(items.length / size), readsAll ? Infinity : 1);
  return Array.from({ length }, (_, index) => items.slice(index * size, (index + 1) * size));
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
