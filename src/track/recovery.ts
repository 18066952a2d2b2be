// When trouble began, and when an outage is over. A crash loop serves for a moment between crashes, and that is no recovery.
import { LONG_RUN } from '../status/crashes.js';
import { templateChanged, type Facts } from '../status/status.js';
import { finite } from '../history/traces.js';
import { conditionOf } from '../model/objects.js';
import type { List } from './reading.js';
import type { Row } from './row.js';

const MINUTE = 60_000;

/** Times are on the steady clock. It is remembered for a while after it is over, so that a relapse is known for one. */
export interface Recovery {
  /** The revision that went down. */
  revision: number | null;
  /** Null while nothing serves. */
  servingSince: number | null;
  /** How long it must then serve. */
  mustServe: number;
  over: boolean;
}

type State = Facts & Pick<Row, 'failing' | 'since' | 'readAt'>;

/** Null if it has not lately been down. */
export function followRecovery(
  earlier: Recovery | null,
  before: State | null,
  now: State,
  { to, previous }: List,
): Recovery | null {
  const { revision, deployment } = now;
  if (deployment.desired === 0 || deployment.deleting) return null;
  if (now.servesNothing) {
    if (earlier?.servingSince === null) return earlier;
    // Its pods may have served from just after the list before the one that first showed them.
    const served = earlier ? to - earlier.servingSince + to - (previous?.to ?? to) : 0;
    const mustServe = Math.min(LONG_RUN, Math.max(earlier?.mustServe ?? MINUTE, 2 * served));
    return { revision, servingSince: null, mustServe, over: false };
  }
  if (!earlier) {
    // An earlier process may have seen it down.
    const served = previous ? Infinity : availableFor(now);
    return served < MINUTE ? { revision, servingSince: to - served, mustServe: MINUTE, over: false } : null;
  }
  if (revision !== earlier.revision && now.newSet?.ready) return null;
  if (earlier.servingSince === null && before && stayedDownFor(before) >= LONG_RUN && !now.failing)
    return null;

  const servingSince = earlier.servingSince ?? to;
  const over = earlier.over || (to - servingSince >= earlier.mustServe && !now.failing);
  return over && to - servingSince >= LONG_RUN ? null : { ...earlier, servingSince, over };
}

/** Each crash dates a shortage anew, so the first date is kept for as long as another crash may come. */
export function followTrouble(
  before: Row | null,
  now: State & Pick<Row, 'lostPods' | 'failingSince' | 'rolling'>,
  recovery: Recovery | null,
): number | null {
  const isShort = now.servesNothing || now.servesTooFew;
  if (!isShort && !now.failing && !recovery) return null;
  const wasOver = before?.quiet && !before.recovering && templateChanged(before.deployment, now.deployment);
  const times = [
    wasOver ? null : before?.troubleSince,
    ...(isShort && now.lostPods !== false ? [now.since.floor_breach, now.since.down] : []),
    now.rolling ? null : now.failingSince,
  ];
  return finite(Math.min(...times.map((time) => time ?? Infinity)));
}

/** It serves now, but not yet for long enough to show that it will not crash again. */
export function mayBeBetweenCrashes(recovery: Recovery | null): boolean {
  return recovery !== null && recovery.servingSince !== null && !recovery.over;
}

/** A pod that was ready between two lists leaves a write to its set's status. */
function stayedDownFor({ sets, since, readAt }: State): number {
  return (
    (readAt ?? 0) - sets.reduce((time, set) => Math.max(time, set.statusWrittenAt ?? 0), since.down ?? 0)
  );
}

function availableFor({ deployment, readAt }: State): number {
  const since = conditionOf(deployment, 'Available')?.changedAt ?? null;
  return since === null || readAt === null ? Infinity : readAt - since;
}
