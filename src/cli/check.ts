import { setTimeout as sleep } from 'node:timers/promises';
import { doubts, emptyScopes, hasNoStatus, unreadPods } from '../gate/doubts.js';
import type { Goal, Reading } from '../gate/goal.js';
import { reportLines, uncheckedNotes, type Verdict } from '../gate/report.js';
import { isQuiet } from '../history/state.js';
import { describeScope, WHOLE_CLUSTER } from '../model/scope.js';
import { createMonitor, refreshAll, type Monitor } from '../refresh/monitor.js';
import { isWorthTelling, rolloutsOf, type Snapshot } from '../refresh/snapshot.js';
import type { ShowsChanges } from '../refresh/template-look.js';
import { InputError } from '../text/input-error.js';
import { ORPHAN_TAG, type AnyTag } from '../track/tags.js';
import { jsonPieces } from '../views/json.js';
import { lines } from '../views/line.js';
import { censusMarkdown, gateMarkdown } from '../views/markdown.js';
import { closingCount, historyTable, table } from '../views/table.js';
import { UNTRIED, type CheckOptions } from './check-options.js';
import { EXIT, isTerminal, type Io } from './io.js';
import { openForOneRun, scopesOf } from './open-source.js';
import { readApplied, subjectsOf, type Subjects } from './subjects.js';
import { workloadReader } from './wait-reads.js';
import { wait } from './wait.js';

/** A controller writes a new Deployment's first status well within this. */
const STATUS_GRACE = 1000;

/** The rollouts that a table shows of a Deployment that is named. */
const isAmongLatest: ShowsChanges = (revision, _, { revisions }) => revisions.indexOf(revision) < 5;

const CODES: Record<Verdict, number> = {
  passed: EXIT.quiet,
  failed: EXIT.finding,
  'cannot tell': EXIT.cannotTell,
};

export async function check(given: string[], asked: CheckOptions, io: Io): Promise<number> {
  const pods = readingOf('pods', asked.pods, asked.noPods, asked.wait);
  const events = readingOf('events', asked.events, asked.noEvents, asked.wait);
  const options = {
    ...asked,
    pods: pods !== 'off',
    events: asked.events || (events !== 'off' && pods !== 'off'),
  };
  if (!options.wait && options.failOn?.includes(UNTRIED))
    throw new InputError('--fail-on untried only applies with --wait. Add --wait, or leave it out.');
  if (options.wait && options.fromFile?.includes('-'))
    throw new InputError(
      '--wait cannot read standard input twice. For a dump, leave out --wait; for manifests, use -f instead of --from-file.',
    );
  const applied = await readApplied(options, io);
  const { source, progress, onLookFailure } = await openForOneRun(options, io);
  const subjects = subjectsOf(given, applied, options, source.namespace);
  const showsRollouts = options.output === 'table' && !options.wait && subjects.names.length > 0;
  const monitor = createMonitor({
    ...options,
    source,
    scopes: subjects.scopes,
    names: subjects.chosen,
    onlySeenTemplates: options.wait,
    maxAge: Infinity,
    readsAll: true,
    everyPod: options.wait,
    showsChanges: showsRollouts ? isAmongLatest : undefined,
    onLookFailure,
  });

  if (options.wait) {
    const { interval, images = [], ignored = [], failOn = [] } = options;
    const fatal: AnyTag[] = ['failing', 'stalled', ...failOn.filter((tag) => tag !== UNTRIED)];
    const failsUntried = failOn.includes(UNTRIED);
    const goal: Goal = { ...options, ...subjects, images, ignored, fatal, failsUntried, pods, events };
    const readWorkloads = workloadReader(source, goal, scopesOf(options));
    const { snapshot, report } = await wait(monitor, readWorkloads, goal, interval, progress);
    const shown = { ...report, entries: report.entries.filter(({ passed }) => !passed || !options.findings) };
    print(snapshot, options, io, () => gateMarkdown(shown));
    reportLines(shown).forEach(progress.say);
    return CODES[report.verdict];
  }

  const snapshot = await readOnce(monitor, source.live);
  progress.show([]);
  const hasFinding = fails(snapshot, options.failOn);
  // Unread Pods may hide that a Deployment is failing, so without a finding there is no telling.
  const needsPods = !hasFinding && (options.failOn?.includes('failing') ?? true);
  const errors = [...errorsOf(snapshot, subjects), ...(needsPods ? unreadPods(snapshot) : [])];
  const notes = [...warningsOf(snapshot, subjects, options), ...errors.map((text) => `error: ${text}`)];
  print(snapshot, options, io, (shown) => censusMarkdown(shown, closingCount(snapshot), notes));
  if (showsRollouts && snapshot.rows.length > 0) {
    const latest = rolloutsOf(snapshot, ({ row, rollout }) => isAmongLatest(rollout, 0, row));
    io.stdout.write(['', 'Recent rollouts:', ...historyTable(latest), ''].join('\n'));
  }
  notes.forEach(progress.say);
  if (errors.length > 0) return EXIT.cannotTell;
  return hasFinding ? EXIT.finding : EXIT.quiet;
}

/** A gate reads Pods and Events unless it is told not to. */
function readingOf(flag: string, on: boolean, off: boolean, isGate: boolean): Reading {
  if (on && off) throw new InputError(`--${flag} and --no-${flag} contradict each other. Leave one out.`);
  return on ? 'required' : isGate && !off ? 'optional' : 'off';
}

async function readOnce(monitor: Monitor, live: boolean): Promise<Snapshot> {
  const { signal } = new AbortController();
  const first = await refreshAll(monitor, signal);
  if (!live || !first.rows.some(hasNoStatus)) return first;
  await sleep(STATUS_GRACE);
  return refreshAll(monitor, signal);
}

function errorsOf(snapshot: Snapshot, { names, chosen }: Subjects): string[] {
  // Names of other kinds are passed over only if that leaves something to check.
  return doubts(snapshot, names.length === 0 && snapshot.rows.length === 0 ? chosen : names);
}

function warningsOf(snapshot: Snapshot, subjects: Subjects, { fromFile, selector }: CheckOptions): string[] {
  const empty = (subjects.chosen.length === 0 ? emptyScopes(snapshot) : []).map((scope) => {
    const place = scope === WHOLE_CLUSTER && fromFile !== undefined ? 'the file' : describeScope(scope);
    const suspects = [
      scope !== WHOLE_CLUSTER && '--namespace',
      selector && '--selector',
      fromFile === undefined ? '--context' : '--from-file',
    ];
    return `warning: No Deployments found in ${place}. If you expected some, check ${suspects.filter(Boolean).join(', ')}.`;
  });
  return [...uncheckedNotes(subjects.unchecked), ...empty];
}

function fails({ rows, orphans }: Snapshot, failOn: readonly string[] | undefined): boolean {
  if (!failOn) return !rows.every(isQuiet);
  const tags: string[] = [...rows.flatMap((row) => row.tags), ...orphans.map(() => ORPHAN_TAG)];
  return failOn.some((tag) => tags.includes(tag));
}

function print(
  snapshot: Snapshot,
  { output, findings }: CheckOptions,
  io: Io,
  markdown: (shown: Snapshot) => string[],
): void {
  const shown = findings ? { ...snapshot, rows: snapshot.rows.filter(isWorthTelling) } : snapshot;
  if (output === 'json') {
    for (const piece of jsonPieces(shown)) io.stdout.write(piece);
    return;
  }
  const colour = isTerminal(io.stdout, io) && !io.env.NO_COLOR;
  const views = { line: lines, markdown, table: () => table(snapshot, shown, colour) };
  io.stdout.write(
    views[output](shown)
      .map((line) => `${line}\n`)
      .join(''),
  );
}
