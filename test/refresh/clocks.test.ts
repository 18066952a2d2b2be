// No fault of a clock makes or hides a stall.
import { describe, expect, test } from 'vitest';
import { serverClock } from '../../src/kube/server-clock.ts';
import { createMonitor, refreshAll } from '../../src/refresh/monitor.ts';
import { apiServer } from '../support/api-server.ts';
import { stamper } from '../support/controller.ts';
import { at, EPOCH, family, listingOf } from '../support/objects.ts';
import { check } from '../support/program.ts';

const MINUTE = 60_000;

/** A bad image that was released at EPOCH, by the API server's clock. Its deadline is ten minutes. */
function badRelease() {
  const stamp = stamper();
  stamp(-9000, family({ version: 'a', sets: { a: [4] } }));
  return stamp(0, family({ version: 'b', generation: 2, sets: { a: [4], b: [0, 1] } }));
}

describe('a running exporter', () => {
  /** Gives a function that lets minutes pass, refreshes, and says whether the row is stalled. */
  function watching(clocks) {
    let steady = 5 * MINUTE;
    const source = {
      live: true,
      async read() {
        const listing = { ...listingOf(badRelease()), clockOffset: EPOCH - 5 * MINUTE + clocks.serverStep };
        steady += clocks.readTakes;
        return listing;
      },
      templates: () => [],
    };
    const wall = () => EPOCH + steady + clocks.ourStep;
    const monitor = createMonitor({ source, scopes: ['*'], clocks: { wall, steady: () => steady } });
    return async (minutes) => {
      steady += minutes * MINUTE;
      const { rows } = await refreshAll(monitor, new AbortController().signal);
      return rows[0].tags.includes('stalled');
    };
  }

  test.each([
    ['ourStep', 11],
    ['ourStep', -11],
    ['serverStep', 11],
    ['serverStep', -11],
  ])('keeps the deadline when %s is %i minutes', async (clock, minutes) => {
    const clocks = { ourStep: 0, serverStep: 0, readTakes: 0 };
    const stalledAfter = watching(clocks);
    expect(await stalledAfter(1)).toBe(false);
    clocks[clock] = minutes * MINUTE;
    expect([await stalledAfter(1), await stalledAfter(7.9), await stalledAfter(0.1)]).toEqual([
      false,
      false,
      true,
    ]);
  });

  test('does not judge counts by the time at which a slow read ended', async () => {
    const stalledAfter = watching({ ourStep: 0, serverStep: 0, readTakes: 11 * MINUTE });
    expect([await stalledAfter(1), await stalledAfter(0)]).toEqual([false, true]);
  });
});

describe("one check goes by the API server's clock, which here is years from ours", () => {
  async function rowAt(minutes, intercept = () => null) {
    const api = Object.assign(await apiServer(badRelease()), {
      now: () => EPOCH + minutes * MINUTE,
      intercept,
    });
    return JSON.parse((await check([...api.args, '-o', 'json'])).stdout).deployments[0];
  }

  test('before the deadline', async () =>
    expect(await rowAt(9)).toMatchObject({ stalledSince: null, stallDeadline: at(600) }));

  test('after it', async () =>
    expect(await rowAt(11)).toMatchObject({
      stalledSince: at(600),
      summary: expect.stringContaining('no progress for 11m'),
    }));

  test('and starts at first sight if the server does not give its time', async () => {
    const undated = () => (response, list) => {
      response.removeHeader('date');
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(list));
    };
    const row = await rowAt(11, undated);
    expect(row.stalledSince).toBeNull();
    expect(Date.parse(row.stallDeadline)).toBeLessThan(Date.now() + 11 * MINUTE);
  });
});

test('the offset in use stays while each Date header agrees with it', () => {
  const samples = [null, -900, 1999, 60_000, 59_100, null, 50_000];
  const timeOf = serverClock(true);
  expect(samples.map((clockOffset) => timeOf({ clockOffset }, { from: 0, to: 0 }).to)).toEqual([
    0, 0, 0, 60_000, 60_000, 60_000, 50_000,
  ]);
});
