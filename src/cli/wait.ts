// Runs the gate: lists again and again, until it has a result.
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { readFailures } from '../gate/doubts.js';
import { decidesBy, judge, nextPollBy, START } from '../gate/gate.js';
import type { Goal } from '../gate/goal.js';
import { reportOf, type Report } from '../gate/report.js';
import type { Monitor } from '../refresh/monitor.js';
import type { ScopeStatus, Snapshot } from '../refresh/snapshot.js';
import { InputError } from '../text/input-error.js';
import { describeScope } from '../model/scope.js';
import type { Progress } from './progress.js';
import { waitProgress } from './wait-progress.js';
import type { ReadWorkloads } from './wait-reads.js';

/** The last list may run this far past the deadline, and twice as long again as the slowest one before it. */
const GRACE = 2000;

export async function wait(
  monitor: Monitor,
  readWorkloads: ReadWorkloads,
  goal: Goal,
  interval: number,
  progress: Progress,
): Promise<{ snapshot: Snapshot; report: Report }> {
  const started = performance.now();
  const elapsed = (): number => performance.now() - started;
  const show = waitProgress(progress, goal);
  const warnings = new Map<string, string>();
  try {
    for (let gate = START, slowest = 0; ;) {
      const from = elapsed();
      const limit = Math.max(decidesBy(gate, goal), from) + GRACE + 2 * slowest;
      const unread = await readScopes(limit - from, monitor.scopes, monitor.refresh);
      const see = await within(limit + GRACE - elapsed(), (signal) =>
        readWorkloads(without(unread, monitor.snapshot()), signal),
      );
      // The gate's time is that of the census, so one that a slow closer look has made stale is not the last.
      const at = elapsed();
      if (unread.length === 0)
        await readScopes(Math.max(GRACE, limit + 2 * (at - from) - at), monitor.scopes, monitor.look);
      const snapshot = without(unread, monitor.snapshot());
      const poll = { from, at, snapshot, ...see(snapshot.rows) };
      for (const [what, text] of readFailures(poll, goal).waived) warnings.set(what, text);
      if (snapshot.scopes.every(({ up }) => up)) slowest = Math.max(slowest, at - from);
      refuseManifest(snapshot);
      gate = judge(gate, poll, goal);
      if (gate.result)
        return { snapshot, report: reportOf(gate, gate.result, poll, goal, warnings.values()) };
      show(gate, poll);
      await sleep(Math.max(0, Math.min(interval, Math.ceil(nextPollBy(gate, goal) - elapsed()))));
    }
  } finally {
    progress.show([]);
  }
}

/** Reads every scope at once, and gives those that were cut short. */
function readScopes(
  ms: number,
  scopes: readonly string[],
  read: (scope: string, signal: AbortSignal) => Promise<unknown>,
): Promise<string[]> {
  return within(ms, async (signal) => {
    const late: string[] = [];
    await Promise.all(
      scopes.map((scope) =>
        read(scope, signal).catch((error: unknown) => {
          if (!signal.aborted) throw error;
          late.push(scope);
        }),
      ),
    );
    return late;
  });
}

function within<T>(ms: number, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const timeUp = new AbortController();
  setMaxListeners(0, timeUp.signal);
  const timer = setTimeout(() => timeUp.abort(), Math.min(ms, 2 ** 31 - 1));
  return work(timeUp.signal).finally(() => clearTimeout(timer));
}

/** A scope that has not answered in time is not up, whatever it said before. */
function without(unread: string[], snapshot: Snapshot): Snapshot {
  const scopes = snapshot.scopes.map((status) =>
    unread.includes(status.scope) ? unanswered(status) : status,
  );
  return { ...snapshot, scopes };
}

function unanswered(status: ScopeStatus): ScopeStatus {
  const message = `The last list of ${describeScope(status.scope)} got no answer.`;
  const failure = { reason: 'timeout', message, remedy: 'Its state may have changed since the one before.' };
  return { ...status, up: false, failure: status.failure ?? failure };
}

/** Whatever an API server has stored has a generation. */
function refuseManifest({ rows }: Snapshot): void {
  if (
    rows.some(
      ({ status: { list, counts, deployment } }) =>
        list.isDump && counts === null && deployment.generation === 0,
    )
  )
    throw new InputError(
      '--from-file holds manifests, which have no status to wait for. To wait for them in the cluster, give them to -f instead.',
    );
}
