// Holds the record of every Deployment, feeds each what is read, and gives the snapshot that every view reads.
import { isDeepStrictEqual } from 'node:util';
import { asReadError, ReadError, type Source } from '../kube/source.js';
import { steadyNow } from '../text/time.js';
import type { RolloutEvent } from '../track/events.js';
import type { Observation, Settings } from '../track/notes.js';
import { clusterTime, type List } from '../track/reading.js';
import type { Row } from '../track/row.js';
import { isAtRest, step, type DeploymentRecord } from '../track/step.js';
import { narrow, type Narrowing } from '../model/narrow.js';
import { describeScope } from '../model/scope.js';
import { lookAtPods, lookAtTemplates, tryPods, type Look } from './closer-look.js';
import { settleOffset } from '../kube/server-clock.js';
import { assemble, orphanOf, type Orphan, type ScopeStatus, type Snapshot } from './snapshot.js';

export interface MonitorSettings extends Narrowing, Settings {
  source: Source;
  scopes: readonly string[];
  /** How long the last good data outlives failures. */
  maxAge: number;
  /** Each closer look reads all that is due, since there may be no next one. */
  readsAll?: boolean;
  /** The wall clock only stamps what is reported. Everything is measured on the steady one. */
  clocks?: { wall: () => number; steady: () => number };
  onEvent?: (event: RolloutEvent) => void;
  onLookFailure?: (failure: ReadError) => void;
}

/** One attempt to read one scope. */
export interface Refresh {
  before: ScopeStatus;
  after: ScopeStatus;
  seconds: number;
  rows: readonly Row[];
}

export interface Monitor {
  scopes: readonly string[];
  /** Takes a census. Like `look`, it rejects only if the signal fires. */
  refresh: (scope: string, signal: AbortSignal) => Promise<Refresh>;
  /** Takes the closer look at the last census, unless one is under way. */
  look: (scope: string, signal: AbortSignal) => Promise<void>;
  /** The same object until something changes. */
  snapshot: () => Snapshot;
}

interface Scope {
  status: ScopeStatus;
  /** Its last good list, and the Deployments and orphans in that. */
  list: List | null;
  uids: string[];
  orphans: Orphan[];
  looking: boolean;
}

function unread(scope: string): Scope {
  const never = { lastSuccess: null, firstSuccess: null, readAt: null };
  const status = { scope, up: false, ...never, hasData: false, failure: null, malformed: [], pods: null };
  return { status, list: null, uids: [], orphans: [], looking: false };
}

export function createMonitor(settings: MonitorSettings): Monitor {
  const { source, maxAge, readsAll = false, onEvent, onLookFailure } = settings;
  const { wall, steady } = settings.clocks ?? { wall: () => Date.now(), steady: steadyNow };
  /** By UID. */
  const records = new Map<string, DeploymentRecord>();
  const scopes = new Map(settings.scopes.map((name) => [name, unread(name)]));
  const scopeNamed = (name: string): Scope => scopes.get(name) ?? unread(name);
  const recordsOf = ({ uids }: Scope): DeploymentRecord[] =>
    uids.map((uid) => records.get(uid)).filter((record) => record !== undefined);
  const rowsOf = (scope: Scope): Row[] =>
    scope.status.hasData ? recordsOf(scope).map(({ row }) => row) : [];
  let offset: number | null = null;
  let snapshot: Snapshot | null = null;

  function observe(uid: string, observation: Observation): void {
    const { record, events } = step(records.get(uid), observation, settings);
    records.set(uid, record);
    snapshot = null;
    for (const event of events) onEvent?.(event);
  }

  function setStatus(scope: Scope, change: Partial<ScopeStatus>): void {
    scope.status = { ...scope.status, ...change };
    snapshot = null;
  }

  async function read(scope: Scope, signal: AbortSignal): Promise<void> {
    const from = steady();
    const listing = narrow(await source.read(scope.status.scope, signal), settings);
    const { families, malformed, doubt: failure = null } = listing;
    offset = settleOffset(offset, listing.clockOffset);
    const previous = scope.list && { ...scope.list, previous: null };
    const list = { from, to: steady(), wall: wall(), offset, isDump: !source.live, previous };

    const uids = families.map(({ deployment }) => deployment.uid);
    const listed = new Set(uids);
    for (const uid of scope.uids) if (!listed.has(uid)) records.delete(uid);
    Object.assign(scope, {
      list,
      uids,
      orphans: listing.orphans.map((set) => orphanOf(set, settings.mutedNamespaces)),
    });
    for (const family of families) {
      const record = records.get(family.deployment.uid);
      // Most Deployments are as they were, and a step would only take time.
      if (record && isAtRest(record) && isDeepStrictEqual(record.notes.family, family)) continue;
      observe(family.deployment.uid, { type: 'list', family, list });
    }
    setStatus(scope, {
      up: !failure,
      lastSuccess: list.wall,
      firstSuccess: scope.status.firstSuccess ?? list.wall,
      readAt: source.live ? clusterTime(list, list.to) : (listing.dumpedAt ?? null),
      hasData: true,
      failure,
      malformed,
    });
  }

  async function readPods(scope: Scope, look: Look): Promise<void> {
    const { pods: before, readAt, scope: name } = scope.status;
    const lists = await lookAtPods(look, recordsOf(scope), readAt ?? 0);
    // A quiet fleet needs no Pods, but a missing right should be known before the night that it matters.
    const mustAsk = lists === 0 && !readsAll && before?.failure !== null;
    const failure = mustAsk
      ? await tryPods(look, name)
      : (rowsOf(scope).find((row) => row.podsUnread)?.podsUnread?.message ?? null);
    if (failure !== before?.failure) setStatus(scope, { pods: { failure } });
  }

  return {
    scopes: settings.scopes,
    async refresh(name, signal) {
      const scope = scopeNamed(name);
      const before = scope.status;
      const started = performance.now();
      await read(scope, signal).catch((error: unknown) => {
        signal.throwIfAborted();
        setStatus(scope, { up: false, failure: asReadError(error, `Reading ${describeScope(name)}`) });
      });
      const seconds = (performance.now() - started) / 1000;
      return { before, after: scope.status, seconds, rows: rowsOf(scope) };
    },
    async look(name, signal) {
      const scope = scopeNamed(name);
      if (scope.looking || !scope.status.up) return;
      const look: Look = {
        source,
        scopes: scopes.size,
        readsAll,
        signal,
        // The Deployment may have gone while the look was under way.
        observe: ({ deployment: { uid } }, observation) => records.has(uid) && observe(uid, observation),
        onFailure: (failure) => onLookFailure?.(failure),
      };
      scope.looking = true;
      try {
        if (settings.pods) await readPods(scope, look);
        await lookAtTemplates(look, recordsOf(scope), scope.status.readAt ?? 0);
      } catch (error) {
        signal.throwIfAborted();
        look.onFailure(asReadError(error, 'The closer look'));
      } finally {
        scope.looking = false;
      }
    },
    snapshot() {
      const all = [...scopes.values()];
      for (const scope of all) {
        const { status, list } = scope;
        if (!status.up && status.hasData && steady() - (list?.to ?? 0) > maxAge)
          setStatus(scope, { hasData: false, malformed: [] });
      }
      return (snapshot ??= assemble(
        all.map(({ status }) => status),
        all.map((scope) => ({ rows: rowsOf(scope), orphans: scope.status.hasData ? scope.orphans : [] })),
      ));
    },
  };
}

/** A census of every scope, with its closer look. */
export async function refreshAll(monitor: Monitor, signal: AbortSignal): Promise<Snapshot> {
  await Promise.all(
    monitor.scopes.map((scope) => monitor.refresh(scope, signal).then(() => monitor.look(scope, signal))),
  );
  return monitor.snapshot();
}
