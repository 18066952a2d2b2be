// Holds the row of every Deployment, feeds each what is read, and gives the snapshot that every view reads.
import { findOnsets } from '../advice/onset.js';
import { serverClock } from '../kube/server-clock.js';
import { asReadError, ReadError, type Source } from '../kube/source.js';
import { narrow, type Narrowing } from '../model/narrow.js';
import { describeFailure, describeScope } from '../model/scope.js';
import { steadyNow } from '../text/time.js';
import { eventsBetween, type RolloutEvent } from '../track/events.js';
import { isActive, type Row } from '../track/row.js';
import { step, stepWithOnset, type Settings } from '../track/step.js';
import { attempt, shareOf, type Look } from './closer-look.js';
import { awaitingEvents, lookAtEvents } from './event-look.js';
import { lookAtPods } from './pod-look.js';
import { stepRows, type Rows } from './rows.js';
import { assemble, orphanOf, type Orphan, type ScopeStatus, type Snapshot } from './snapshot.js';
import { staleAnswerFilter } from './stale-answers.js';
import { lookAtTemplates, type ShowsChanges } from './template-look.js';

export interface MonitorSettings extends Narrowing, Settings {
  source: Source;
  scopes: readonly string[];
  /** How long the last good data outlives failures. */
  maxAge: number;
  /** How long a stale answer is dropped, and how often a quiet fleet tries its right to list Pods. */
  sweepInterval: number;
  /** Each closer look reads all that is due, since there may be no next one. */
  readsAll?: boolean;
  /** The revisions whose templates are compared for the history. */
  showsChanges?: ShowsChanges | undefined;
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

/** Its rows and orphans are those of its last good list. */
interface Scope extends Rows {
  status: ScopeStatus;
  timeOf: ReturnType<typeof serverClock>;
  orphans: Orphan[];
  /** Those that are not asked about and lack pods. They are never shown, but may prove a wider outage. */
  leftOut: Row[];
  /** On the steady clock: the end of that list, and when Pods were last asked for. */
  listedAt: number;
  podsAskedAt: number;
  looking: boolean;
}

function unread(scope: string, source: Source): Scope {
  const never = { lastSuccess: null, firstSuccess: null, readAt: null };
  const status = { scope, up: false, ...never, hasData: false, failure: null, malformed: [], pods: null };
  const times = { timeOf: serverClock(source.live), listedAt: 0, podsAskedAt: 0 };
  return { status, ...times, rows: new Map(), orphans: [], deleted: [], leftOut: [], looking: false };
}

export function createMonitor(settings: MonitorSettings): Monitor {
  const { source, maxAge, sweepInterval, readsAll = false, onEvent, onLookFailure } = settings;
  const { wall, steady } = settings.clocks ?? { wall: () => Date.now(), steady: steadyNow };
  const scopes = new Map(settings.scopes.map((name) => [name, unread(name, source)]));
  const scopeNamed = (name: string): Scope => scopes.get(name) ?? unread(name, source);
  const rowsOf = ({ status, rows }: Scope): Row[] => (status.hasData ? [...rows.values()] : []);
  const activeRows = (scope: Scope): Row[] => rowsOf(scope).filter(isActive);
  const unlessStale = staleAnswerFilter(sweepInterval);
  let snapshot: Snapshot | null = null;

  function announce(before: Row | undefined, row: Row): Row {
    snapshot = null;
    for (const event of eventsBetween(before, row)) onEvent?.(event);
    return row;
  }

  /** Only the whole fleet shows a wider outage, so this follows whatever can show that pods were lost. */
  function markOnsets(): void {
    const all = [...scopes.values()];
    for (const [row, onset] of findOnsets(all.flatMap((scope) => [...activeRows(scope), ...scope.leftOut]))) {
      const { uid } = row.status.deployment;
      all.find(({ rows }) => rows.has(uid))?.rows.set(uid, announce(row, stepWithOnset(row, onset)));
    }
  }

  function setStatus(scope: Scope, change: Partial<ScopeStatus>): void {
    scope.status = { ...scope.status, ...change };
    snapshot = null;
  }

  async function read(scope: Scope, signal: AbortSignal): Promise<void> {
    const from = steady();
    const whole = await source.read(scope.status.scope, signal);
    const listing = narrow(whole, settings);
    const { families, malformed, doubt: failure = null } = listing;
    scope.listedAt = steady();
    const list = scope.timeOf(listing, { from, to: scope.listedAt, wall: wall() });
    list.afterFailure = !scope.status.up;
    stepRows(scope, { list, families, whole, settings, now: scope.listedAt, unlessStale, announce });
    scope.leftOut = (whole.families.length > families.length ? whole.families : [])
      .filter(
        ({ deployment: { uid, counts, desired } }) => !scope.rows.has(uid) && (counts?.ready ?? 0) < desired,
      )
      .map((family) => step(undefined, family, { ...list, previous: null }, { ...settings, pods: false }));
    scope.orphans = listing.orphans.map((set) => orphanOf(set, settings.mutedNamespaces));
    setStatus(scope, {
      up: !failure,
      lastSuccess: list.wall,
      firstSuccess: scope.status.firstSuccess ?? list.wall,
      readAt: list.to,
      hasData: true,
      failure,
      malformed,
    });
    markOnsets();
  }

  async function readPods(scope: Scope, look: Look): Promise<void> {
    const { pods: before, scope: name } = scope.status;
    const forEvents = settings.events ? awaitingEvents(activeRows(scope)).length : 0;
    const lists = await lookAtPods(look, activeRows(scope), Math.min(forEvents, shareOf(look) >> 1));
    markOnsets();
    if (settings.events) await lookAtEvents(look, activeRows(scope), lists);
    // A quiet fleet needs no Pods, but a missing right should be known before the night that it matters.
    const isKnown = before?.failure === null && steady() - scope.podsAskedAt < sweepInterval;
    if (lists === 0 && isKnown) return;
    scope.podsAskedAt = steady();
    const failed =
      lists === 0 && !readsAll
        ? await attempt(look, () => source.tryPods(name, look.signal))
        : activeRows(scope).find(({ diagnosis }) => diagnosis.failure)?.diagnosis.failure;
    const failure = failed ? describeFailure(failed) : null;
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
        update({ status: { deployment } }, change) {
          // The Deployment may have gone while the look was under way.
          const latest = scope.rows.get(deployment.uid);
          if (latest) scope.rows.set(deployment.uid, announce(latest, change(latest)));
        },
        onFailure: (failure) => onLookFailure?.(failure),
      };
      scope.looking = true;
      await attempt(look, async () => {
        if (settings.pods) await readPods(scope, look);
        // Only a single census is asked about revisions that are not recent.
        await lookAtTemplates(
          look,
          name,
          (readsAll ? rowsOf : activeRows)(scope),
          scope.status.readAt ?? 0,
          settings.showsChanges,
        );
      }).finally(() => (scope.looking = false));
    },
    snapshot() {
      const all = [...scopes.values()];
      for (const scope of all) {
        const { status, listedAt } = scope;
        if (!status.up && status.hasData && steady() - listedAt > maxAge)
          setStatus(scope, { hasData: false, malformed: [] });
      }
      return (snapshot ??= assemble(
        all.map(({ status }) => status),
        all
          .toSorted((a, b) => (a.status.scope < b.status.scope ? -1 : 1))
          .map((scope) => ({ rows: rowsOf(scope), orphans: scope.status.hasData ? scope.orphans : [] })),
        all.flatMap(({ status, deleted }) => (status.hasData ? deleted : [])),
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
