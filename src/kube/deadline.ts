import { setMaxListeners } from 'node:events';
import { span } from '../text/time.js';
import { describeScope } from '../model/scope.js';
import { ReadError, type Source } from './source.js';

/** Gives every read of a source an overall deadline, and ends it as soon as its signal fires. */
export function withRefreshTimeout(source: Source, ms: number): Source {
  const deadline = (scope: string): Deadline => ({
    ms,
    expired: () =>
      new ReadError(
        'timeout',
        `Reading ${describeScope(scope)} took longer than ${span(ms)}.`,
        `Check ${source.live ? 'the API server' : 'whatever writes the file'}, or raise --refresh-timeout.`,
      ),
  });
  return {
    ...source,
    read: (scope, signal) => withDeadline(deadline(scope), signal, (signal) => source.read(scope, signal)),
    pods: (namespace, sets, signal) =>
      withDeadline(deadline(namespace), signal, (signal) => source.pods(namespace, sets, signal)),
    templates: (namespace, wanted, signal) =>
      withDeadline(deadline(namespace), signal, (signal) => source.templates(namespace, wanted, signal)),
  };
}

export interface Deadline {
  ms: number;
  expired: () => Error;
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
  const timer = setTimeout(() => controller.abort(expired()), ms);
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
    clearTimeout(timer);
    parent.removeEventListener('abort', forward);
  }
}
