// The queue alone, on a clock that the test moves.
import timers from 'node:timers/promises';
import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { requestQueue } from '../../src/kube/cluster/request-queue.ts';

const PATIENCE = 2000;
const TIMEOUT = 30_000;
const HANGS = Infinity;

beforeEach(() => {
  vi.useFakeTimers();
  // Fake timers leave this one on the real clock.
  vi.spyOn(timers, 'setTimeout').mockImplementation(
    (ms) => new Promise((resolve) => setTimeout(resolve, ms)),
  );
});
afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

/**
 * Runs clients for some minutes. Each sends a request that `takes` so long, pauses, and sends the next, as the loop
 * of a scope does. Gives each one's answers and timeouts, its longest wait, and the most requests in flight.
 */
async function simulate(concurrency, clients, minutes) {
  const queue = requestQueue(concurrency, PATIENCE);
  let [open, most, stopping] = [0, 0, false];
  const send = (takes, signal) =>
    new Promise((resolve, reject) => {
      most = Math.max(most, ++open);
      const cancel = () => (open--, clearTimeout(timer), reject(signal.reason));
      const end = () => {
        open--;
        signal.removeEventListener('abort', cancel);
        if (takes > TIMEOUT) reject('timeout');
        else resolve('page');
      };
      const timer = setTimeout(end, Math.min(takes, TIMEOUT));
      signal.addEventListener('abort', cancel);
    });

  const loops = clients.map(async ({ takes, pause = 1000, isCloserLook = false }, key) => {
    const ticket = { key, isCloserLook, signal: new AbortController().signal };
    const seen = { page: 0, timeout: 0, sent: 0, waits: [] };
    while (!stopping) {
      const from = Date.now();
      const outcome = await queue(ticket, (signal) => (seen.sent++, send(takes, signal))).catch(
        (error) => error,
      );
      // What ends after the others have stopped shows nothing.
      if (!stopping) seen[outcome]++;
      seen.waits.push(Date.now() - from);
      await timers.setTimeout(pause);
    }
    return seen;
  });
  await vi.advanceTimersByTimeAsync(minutes * 60_000);
  stopping = true;
  await vi.runAllTimersAsync();
  return { seen: await Promise.all(loops), most };
}

test('once scopes are known to hang, they leave a place to the others', async () => {
  const { seen } = await simulate(4, [...Array(24).fill({ takes: HANGS }), { takes: 10 }], 10);
  const [first, ...later] = seen.at(-1).waits;
  expect(first).toBe((24 / 4) * PATIENCE + 10);
  // Three time out together, and each then starts anew in the one free place.
  expect(Math.max(...later)).toBeLessThanOrEqual(3 * PATIENCE + 10);
});

test('a crowd of closer looks that hang delays no census', async () => {
  const looks = Array(20).fill({ takes: HANGS, isCloserLook: true });
  expect(new Set((await simulate(2, [...looks, { takes: 10 }], 2)).seen.at(-1).waits)).toEqual(new Set([10]));
});

test.each([false, true])(
  'with one place, what hangs gets about half of it (a look: %s)',
  async (isCloserLook) => {
    const { seen } = await simulate(1, [...Array(3).fill({ takes: HANGS, isCloserLook }), { takes: 10 }], 10);
    expect(seen.at(-1).page).toBeGreaterThan(0.4 * 600);
    expect(Math.max(...seen.at(-1).waits)).toBeLessThanOrEqual(TIMEOUT + 3 * PATIENCE);
  },
);

test('a request that nobody waits behind is never cancelled', async () => {
  const { seen } = await simulate(1, [{ takes: 20_000 }], 1);
  expect(seen[0].waits).toEqual(Array(seen[0].sent).fill(20_000));
});

test('a slow server is asked twice only until it has answered', async () => {
  const { seen } = await simulate(2, Array(6).fill({ takes: 5000 }), 5);
  expect(Math.max(...seen.map(({ sent, waits }) => sent - waits.length))).toBe(1);
});

test('among any clients the limit holds, and each keeps getting its answers or its timeouts', async () => {
  const client = fc.record({
    takes: fc.constantFrom(900, 1900, 2100, 9000, 29_000, HANGS),
    pause: fc.constantFrom(0, 5000, 30_000),
    isCloserLook: fc.boolean(),
  });
  const fleets = [fc.integer({ min: 1, max: 4 }), fc.array(client, { minLength: 1, maxLength: 8 })];
  await fc.assert(
    fc.asyncProperty(...fleets, async (concurrency, clients) => {
      const { seen, most } = await simulate(concurrency, clients, 25);
      expect(most).toBeLessThanOrEqual(concurrency);
      for (const [index, { page, timeout, sent, waits }] of seen.entries()) {
        const [wanted, unwanted] = clients[index].takes === HANGS ? [timeout, page] : [page, timeout];
        expect(wanted).toBeGreaterThanOrEqual(2);
        expect(unwanted).toBe(0);
        expect(sent).toBeLessThanOrEqual(3 * waits.length);
      }
    }),
    { seed: 12, numRuns: 25 },
  );
});
