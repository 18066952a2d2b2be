import { setMaxListeners } from 'node:events';
import { span } from '../text/time.js';
import { describeScope } from '../model/scope.js';
import { ReadError } from './source.js';

interface RefreshLimit {
  scope: string;
  ms: number;
  /** What to look at if it runs out. */
  check: string;
  /** Time does not count while this holds, as in our own queue. */
  isPaused?: () => boolean;
}

/** The time of a refresh is counted in so many steps. */
const STEPS = 50;

export function withRefreshTimeout<T>(
  { scope, ms, check, isPaused }: RefreshLimit,
  signal: AbortSignal,
  read: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const message = `Reading ${describeScope(scope)} took longer than ${span(ms)}.`;
  let steps = 0;
  const expired = (): Error | null =>
    isPaused?.() || ++steps < STEPS
      ? null
      : new ReadError('timeout', message, `Check ${check}, or raise --refresh-timeout.`);
  return withDeadline({ ms: ms / STEPS, expired }, signal, read);
}

interface Deadline {
  ms: number;
  /** Null gives the work as long again. */
  expired: () => Error | null;
}

/**
 * Runs `work` with a signal that fires with its parent, at the deadline, or when the work fails, so that no part of
 * it runs on. It rejects then even if the work ignores the signal. On Node 20 a signal from `AbortSignal.any` and
 * `.timeout` can be collected and never fire.
 */
export async function withDeadline<T>(
  { ms, expired }: Deadline,
  parent: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  parent.throwIfAborted();
  const controller = new AbortController();
  // Many requests may listen to one signal, which Node would take for a leak.
  setMaxListeners(0, controller.signal, parent);
  const forward = (): void => controller.abort(parent.reason);
  const check = (): void => {
    const error = expired();
    if (error) controller.abort(error);
  };
  const timer = setInterval(check, ms);
  parent.addEventListener('abort', forward);
  try {
    return await new Promise<T>((resolve, reject) => {
      controller.signal.addEventListener('abort', () => reject(controller.signal.reason as Error));
      work(controller.signal).then(resolve, reject);
    });
  } catch (error) {
    controller.abort(error);
    throw error;
  } finally {
    clearInterval(timer);
    parent.removeEventListener('abort', forward);
  }
}
