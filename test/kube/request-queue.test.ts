// The queue alone, on a clock that the test moves.
import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { requestQueue } from '../../src/kube/cluster/request-queue.ts';

const PATIENCE = 1000;
const HANGS = Infinity;

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** Queues every `[lane, duration]` at once, and gives the time at which each was sent. */
async function sentAt(concurrency, requests) {
  const queue = requestQueue(concurrency, PATIENCE);
  const [start, times] = [Date.now(), requests.map(() => null)];
  for (const [index, [lane, takes]] of requests.entries()) {
    void queue(lane, () => {
      times[index] = Date.now() - start;
      return new Promise((resolve) => takes !== HANGS && setTimeout(resolve, takes));
    });
  }
  await vi.runAllTimersAsync();
  return times;
}

test('a request that hangs holds its place only until patience runs out', async () => {
  const requests = [HANGS, HANGS, 10].map((takes) => ['census', takes]);
  expect(await sentAt(2, requests)).toEqual([0, 0, PATIENCE]);
});

test.each(['closer look', 'after a timeout'])('a crowd in the lane "%s" delays no census', async (lane) => {
  const times = await sentAt(2, [...Array(20).fill([lane, HANGS]), ['census', 10], ['census', 10]]);
  expect(times.slice(-2)).toEqual([0, 10]);
});

test('with one place, a closer look that hangs delays the census once', async () => {
  const looks = Array(5).fill(['closer look', HANGS]);
  expect((await sentAt(1, [...looks, ['census', 10]])).at(-1)).toBe(PATIENCE);
});

test('a late answer or error still reaches its caller', async () => {
  const queue = requestQueue(1, PATIENCE);
  const late = (settle) => queue('census', () => new Promise((...ends) => setTimeout(settle, 5000, ...ends)));
  const results = Promise.allSettled([
    late((resolve) => resolve('page')),
    late((_, reject) => reject('403')),
  ]);
  await vi.runAllTimersAsync();
  expect(await results).toMatchObject([{ value: 'page' }, { reason: '403' }]);
});

test('every request of any queue is sent, and no more count at once than the limit', async () => {
  const request = fc.tuple(
    fc.constantFrom('census', 'closer look', 'after a timeout'),
    fc.constantFrom(10, 900, 5000, HANGS),
  );
  const queues = [fc.integer({ min: 1, max: 4 }), fc.array(request, { minLength: 1, maxLength: 10 })];
  await fc.assert(
    fc.asyncProperty(...queues, async (concurrency, requests) => {
      const times = await sentAt(concurrency, requests);
      expect(times).not.toContain(null);
      const countingAt = (now) =>
        times.filter((sent, index) => sent <= now && now < sent + Math.min(requests[index][1], PATIENCE));
      expect(Math.max(...times.map((now) => countingAt(now).length))).toBeLessThanOrEqual(concurrency);
    }),
    { seed: 12, numRuns: 200 },
  );
});
