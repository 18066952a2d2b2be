// Holds the requests in flight to --concurrency. One that hangs can only give up its place by being cancelled.
import timers from 'node:timers/promises';
import pLimit from 'p-limit';
import { withDeadline } from '../deadline.js';

export interface Ticket {
  /** Requests with the same key are expected to take about as long. */
  key: string;
  isCloserLook: boolean;
  signal: AbortSignal;
}

export type RequestQueue = <T>(ticket: Ticket, send: (signal: AbortSignal) => Promise<T>) => Promise<T>;

const GROWTH = 4;
const GAVE_WAY = new Error('The request gave way to others.');

/**
 * A request that is unanswered after `patience` milliseconds, while others wait, is cancelled and goes to the back.
 * It gets more time at each turn, so that it ends with an answer or with its own timeout.
 */
export function requestQueue(concurrency: number, patience: number): RequestQueue {
  const places = pLimit(concurrency);
  // Neither crowd may take every place, or stand in line before a census.
  const allButOne = Math.max(1, concurrency - 1);
  const [closerLooks, resends] = [pLimit(allButOne), pLimit(allButOne)];
  /** The time to allow where the last answer was slow, so that a slow server is not asked everything twice. */
  const allowances = new Map<string, number>();
  let resendFrom = 0;

  return async <T>({ key, isCloserLook, signal }: Ticket, send: (signal: AbortSignal) => Promise<T>) => {
    let ms = allowances.get(key) ?? patience;
    let sentAt = 0;
    const expired = (): Error | null => (places.pendingCount > 0 ? GAVE_WAY : null);

    async function takeTurn(): Promise<T> {
      sentAt = performance.now();
      const answer = await withDeadline({ ms, expired }, signal, send);
      const allowance = GROWTH * (performance.now() - sentAt);
      if (allowance > patience) allowances.set(key, allowance);
      else allowances.delete(key);
      return answer;
    }

    async function resend(): Promise<T> {
      await timers.setTimeout(Math.max(0, resendFrom - performance.now()), undefined, { signal });
      return places(takeTurn).catch((error: unknown) => {
        // It has held the only place for nothing, so the others now get that place for as long.
        if (concurrency === 1) resendFrom = performance.now() + (performance.now() - sentAt);
        throw error;
      });
    }

    for (
      let turn = isCloserLook ? closerLooks(() => places(takeTurn)) : places(takeTurn);
      ;
      turn = resends(resend)
    ) {
      try {
        return await turn;
      } catch (error) {
        allowances.delete(key);
        if (error !== GAVE_WAY) throw error;
        ms *= GROWTH;
      }
    }
  };
}
