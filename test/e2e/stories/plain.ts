// Everyday stories, whose outcomes must be known. Saying "not known" would keep every promise about outcomes.
import { until } from '../../support/until.ts';
import { rolling } from './invent.ts';
import { versionOf } from './truth.ts';

/** `watcher` and `late` give, by revision, what an exporter must say that saw it all, or that started afterwards. */
const plain = (name, strategy, actions, watcher, late) => ({
  name,
  first: 'good',
  spec: { replicas: 4, strategy },
  // The cluster's times are to the second, so only steps that are two seconds apart have an order.
  steps: actions.map((action) => [2, action]),
  outcomes: { watcher, late },
});

const finishes = (name, strategy) =>
  plain(name, strategy, ['release good'], { 1: 'completed', 2: 'completed' }, { 2: 'completed' });

export const PLAIN_STORIES = [
  finishes('a release that surges', rolling(1, 0)),
  finishes('a release that does not surge', rolling(0, 1)),
  finishes('a release with the default strategy', rolling('25%', '25%')),
  finishes('a release that doubles the pods', rolling('100%', 0)),
  finishes('a release that recreates', { type: 'Recreate' }),
  plain(
    'two good releases',
    rolling(1, 0),
    ['release good', 'release good'],
    { 1: 'completed', 2: 'completed', 3: 'completed' },
    { 2: 'completed', 3: 'completed' },
  ),
  plain(
    'a bad release',
    rolling(1, 0),
    ['release bad'],
    { 1: 'completed', 2: 'in_flight' },
    { 2: 'in_flight' },
  ),
  plain(
    'a bad release that is undone',
    rolling(1, 0),
    ['release bad', 'undo'],
    { 1: 'completed', 2: 'rolled_back', 3: 'completed' },
    { 2: 'rolled_back', 3: 'completed' },
  ),
  // The first set shrinks and grows again, so afterwards nothing shows that it kept pods.
  plain(
    'a bad release that is undone, with the default strategy',
    rolling('25%', '25%'),
    ['release bad', 'undo'],
    { 1: 'completed', 2: 'rolled_back', 3: 'completed' },
    { 3: 'completed' },
  ),
  // Slow pods keep the first set's pods for seconds after the bad release is replaced.
  plain(
    'a bad release that is replaced by a good one',
    rolling(1, 0),
    ['release bad', 'release slow'],
    { 1: 'completed', 2: 'superseded', 3: 'completed' },
    { 2: 'superseded', 3: 'completed' },
  ),
];

/** Waits until the last step has gone as far as it can, and the watcher has listed that, however busy the machine is. */
export async function seenAtRest({ workload, said }) {
  const isBad = versionOf((await workload.get()).spec.template).startsWith('bad');
  await (isBad ? workload.until(({ updatedReplicas }) => updatedReplicas > 0) : workload.settled());
  const from = Date.now();
  const lists = () => said.filter(({ by, listedAt }) => by === 'watcher' && listedAt > from);
  // The first of them may have begun earlier.
  await until('the watcher to list', () => new Set(lists().map(({ listedAt }) => listedAt)).size >= 2);
}
