// The history command: recent rollouts, from the ReplicaSets that the cluster keeps.
import { doubts } from '../gate/doubts.js';
import { sortNames } from '../gate/names.js';
import { createMonitor, refreshAll } from '../refresh/monitor.js';
import { InputError } from '../text/input-error.js';
import { filterRollouts, hasTimes, inPeriod, NO_FILTER, periodOf } from '../views/filter.js';
import { rolloutPieces } from '../views/history-json.js';
import { historyTable } from '../views/table.js';
import { EXIT, type Io } from './io.js';
import { openForOneRun, scopesOf } from './open-source.js';
import type { HistoryOptions } from './options.js';

export async function history(given: string[], options: HistoryOptions, io: Io): Promise<number> {
  const filter = {
    ...NO_FILTER,
    since: options.since ? [options.since] : [],
    until: options.until ? [options.until] : [],
  };
  const { since, until } = periodOf(filter);
  if (since > until) throw new InputError('--since is later than --until. Swap the two.');
  const { deployments: names, others } = sortNames(given);
  const { source, progress, onLookFailure } = await openForOneRun(options, io);
  const monitor = createMonitor({
    ...options,
    source,
    scopes: scopesOf(options),
    names: [...names, ...others],
    maxAge: Infinity,
    readsAll: true,
    showsChanges: inPeriod(filter),
    onLookFailure,
  });
  const snapshot = await refreshAll(monitor, new AbortController().signal);
  progress.show([]);

  const errors = doubts(snapshot, names.length > 0 ? names : others);
  if (options.output === 'json')
    for (const piece of rolloutPieces(snapshot, filter, [])) io.stdout.write(piece);
  else {
    const rollouts = filterRollouts(snapshot, filter);
    for (const line of historyTable(rollouts)) io.stdout.write(`${line}\n`);
    if (rollouts.length === 0 && errors.length === 0)
      progress.say(
        hasTimes(filter)
          ? 'No rollouts in that period.'
          : 'No rollouts in the last 24 hours. For more, add --since 7d.',
      );
  }
  for (const error of errors) progress.say(`error: ${error}`);
  return errors.length > 0 ? EXIT.cannotTell : EXIT.quiet;
}
