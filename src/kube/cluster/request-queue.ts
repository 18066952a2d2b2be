// Limits the requests in flight across all scopes, without letting those that hang hold back the others.
import pLimit, { type LimitFunction } from 'p-limit';

export type Lane = 'census' | 'closer look' | 'after a timeout';

export type RequestQueue = <T>(lane: Lane, send: () => Promise<T>) => Promise<T>;

/** A request that has had no answer after `patience` milliseconds goes on, and no longer counts. */
export function requestQueue(concurrency: number, patience: number): RequestQueue {
  const inFlight = pLimit(concurrency);
  // Each lane lets only so many into the queue, so that a healthy census never waits behind a crowd.
  const lanes: Record<Lane, LimitFunction> = {
    census: pLimit(Infinity),
    'closer look': pLimit(Math.max(1, concurrency - 1)),
    'after a timeout': pLimit(1),
  };

  return (lane, send) =>
    new Promise((resolve, reject) => {
      const takeTurn = (): Promise<void> =>
        new Promise((endTurn) => {
          const timer = setTimeout(endTurn, patience);
          void send()
            .then(resolve, reject)
            .finally(() => {
              clearTimeout(timer);
              endTurn();
            });
        });
      void lanes[lane](() => inFlight(takeTurn));
    });
}
