// What the product promises of any story. Each gives the ways in which it was broken, as sentences.
import { parseMetrics } from '../../support/client.ts';
import { SOAK } from './gate.ts';
import { SICK } from './kubelet.ts';
import { DEADLINE, fullyAvailable } from './truth.ts';

/** The cluster's times are to the second. */
const SLACK = 1000;
const ENDED = ['completed', 'rolled_back', 'superseded'];
const PAGE_WORDS = {
  completed: 'completed',
  rolled_back: 'rolled back unfinished',
  superseded: 'replaced unfinished',
  in_flight: 'under way',
  null: 'end not recorded',
};

const claims = (said) => said.flatMap(({ by, rollouts }) => rollouts.map((rollout) => ({ by, ...rollout })));
const turnsOf = (truth, revision) => truth.filter((turn) => turn.revision === revision);
const lastOf = (said, name) => said.findLast(({ by }) => by === name);
const turnAt = (truth, time) => truth.findLast(({ from }) => from <= time);
const differs = (what, a, b) =>
  JSON.stringify(a) === JSON.stringify(b) ? [] : [`${what}: ${JSON.stringify(a)}, not ${JSON.stringify(b)}`];

export function isFalse({ revision, outcome }, truth) {
  if (!ENDED.includes(outcome)) return false;
  const turns = turnsOf(truth, revision);
  return outcome === 'completed'
    ? !turns.some(({ whole }) => whole)
    : revision === truth.at(-1).revision || turns.some(({ finished }) => finished);
}

/** When a turn was last given a whole deadline, as far as the process that had this sight can know. */
function idleSince(truth, turn, { since, interval, listedAt }) {
  // Pods that come and go between two lists are never seen.
  const gainsOf = ({ gains }) =>
    gains.filter(({ from, until }) => from <= listedAt && (from <= since || until - from >= interval));
  const sofar = truth.slice(0, truth.indexOf(turn) + 1);
  const unserved = sofar.slice(sofar.findLastIndex((one) => gainsOf(one).length > 0) + 1);
  // Three templates in a row that have had no pod share one deadline.
  if (unserved.length >= 3) return unserved[0].from;
  return Math.max(turn.from, ...gainsOf(turn).map(({ from }) => from));
}

/** It finished without coming near its deadline, and was then left alone for longer than a gate needs. */
function isHealthy({ from, until, gains, edits, timeouts, finishedAt, slept }, spans) {
  if (!finishedAt || slept || timeouts.length > 0) return false;
  const moves = [from, ...gains.map((gain) => gain.from).filter((at) => at < finishedAt), finishedAt];
  const end = finishedAt + SOAK + 2 * SLACK;
  return (
    moves.slice(1).every((at, index) => at - moves[index] < DEADLINE - SLACK) &&
    gains.every((gain) => gain.until > end) &&
    spans.some((span) => span.from <= finishedAt && end < span.until) &&
    !edits.some((at) => finishedAt <= at && at < end) &&
    end < until
  );
}

export const PROMISES = {
  'completed only if every pod of that revision was available at one time': ({ said, replayed, truth }) =>
    [...claims(said), ...replayed]
      .filter((claim) => claim.outcome === 'completed' && isFalse(claim, truth))
      .map(({ by, revision }) => `${by} says that revision ${revision} completed`),

  'replaced unfinished only if it never finished': ({ said, replayed, truth }) =>
    [...claims(said), ...replayed]
      .filter((claim) => claim.outcome !== 'completed' && isFalse(claim, truth))
      .map(({ by, revision, outcome }) => `${by} says that revision ${revision} was ${outcome}`),

  'no two processes give a revision different outcomes, whenever they start and list'({ replayed }) {
    const ended = replayed.filter(({ outcome }) => ENDED.includes(outcome));
    return ended
      .filter((claim) => ended.some((other) => other !== claim && other.revision === claim.revision))
      .map(({ by, revision, outcome }) => `${by} says ${outcome} of revision ${revision}`);
  },

  'a rollback returns to its own template, and never to one that was rolled back': ({ said, truth }) =>
    claims(said)
      .filter(({ revision, returnsTo }) => revision !== null && returnsTo !== null)
      .filter(({ revision, returnsTo }, _, all) => {
        const [now, then] = [revision, returnsTo].map((number) => turnsOf(truth, number)[0]);
        return (
          (now && then && now.template !== then.template) ||
          all.some((other) => other.revision === returnsTo + 1)
        );
      })
      .map(
        ({ by, revision, returnsTo }) => `${by} says that revision ${revision} rolls back to ${returnsTo}`,
      ),

  'a plain story has its outcomes known': ({ story, said }) =>
    Object.entries(story.outcomes ?? {}).flatMap(([by, outcomes]) =>
      Object.entries(outcomes).flatMap(([number, outcome]) => {
        const rollout = lastOf(said, by).rollouts.find(({ revision }) => revision === Number(number));
        return differs(`${by} on revision ${number}`, rollout?.outcome, outcome);
      }),
    ),

  'a rollout that keeps gaining is never stalled': ({ sights, truth }) =>
    sights.flatMap((sight) => {
      const { by, tags, listedAt } = sight;
      if (!tags.includes('stalled')) return [];
      const turn = turnAt(truth, listedAt);
      const since = idleSince(truth, turn, sight);
      // A busy controller's own deadline can run out sooner, and its verdict stands.
      const timedOut = turn.timeouts.some((at) => since - SLACK <= at && at <= listedAt);
      return listedAt - since < DEADLINE - SLACK && !timedOut
        ? [`${by} says stalled after ${listedAt - since} ms of ${turn.template}`]
        : [];
    }),

  'a rollout that is stuck is stalled, in time': ({ sights, truth }) =>
    sights.flatMap(({ by, since, interval, tags, listedAt, hasStatus }) => {
      // A Deployment that the controller has never looked at is `pending`, and has no rollout yet.
      if (!hasStatus) return [];
      const turn = turnAt(truth, listedAt);
      if (turn.whole || turn.slept || tags.includes('paused') || tags.includes('stalled')) return [];
      // A return can leave no mark, so it is known only to a process that listed the template before it.
      const left = truth[truth.indexOf(turn) - 1];
      if (turn.isReturn && Math.max(since, left.from) + interval > turn.from) return [];
      const idle = listedAt - Math.max(since, ...turn.stirs.filter((at) => at <= listedAt));
      return idle > DEADLINE + interval ? [`${by} sees no stall after ${idle} ms of ${turn.template}`] : [];
    }),

  'an exporter that started late never contradicts the one that saw it all'({ said }) {
    const { rollouts, row } = lastOf(said, 'watcher');
    const outcomes = claims(said)
      .filter(({ outcome }) => ENDED.includes(outcome))
      .flatMap(({ by, revision, outcome }) => {
        const seen = rollouts.find((one) => one.revision === revision)?.outcome;
        // Two that run at once list at different moments, so either may see a proof that the other misses.
        return by === 'restarted' && !ENDED.includes(seen)
          ? []
          : differs(`${by} on revision ${revision}`, outcome, seen);
      });
    const late = lastOf(said, 'late').row;
    const tags = late.tags
      .filter((tag) => !row.tags.includes(tag))
      .map((tag) => `only the late one says ${tag}`);
    return [...outcomes, ...tags];
  },

  'following the advice does no harm': ({ advice: { rounds } }) =>
    rounds.flatMap(({ row, errors, states: [before, ...after] }, index) => {
      // The strategy allows a rollout to dip to the floor on its way.
      const fewest = Math.min(before.serving, row.floor);
      const atEnd = Math.min(before.serving, row.desired);
      const wasThere = rounds.slice(0, index).some(({ states }) => states[0].template === before.template);
      return [
        ...errors,
        after.some(({ serving }) => serving < fewest) && `fewer than ${fewest} pods served on the way`,
        after.at(-1)?.serving < atEnd && `${after.at(-1).serving} pods serve, where ${before.serving} did`,
        after.some(({ badWanted }) => badWanted > before.badWanted) && 'more bad pods were wanted',
        wasThere && `it led back to ${before.template}`,
      ]
        .filter(Boolean)
        .map((harm) => `${harm}, in round ${index + 1}: ${row.summary}`);
    }),

  'where the release was at fault, the advice ends quiet'({ advice }) {
    const [{ row, states }] = advice.rounds;
    const last = advice.rounds.at(-1).row;
    const atFault =
      states[0].isBad && states[0].goodOneServes && !advice.configurationIsGone && !advice.hasSickNode;
    // Neither a revision that has only just recovered is offered, nor the one that a person is rolling back from.
    const isOffered = !row.recovering && !row.rollback;
    return atFault && isOffered && row.tags.includes('stalled') && !last.tags.includes('quiet')
      ? [`${last.summary} ${last.noWayBack}`]
      : [];
  },

  'the suspect is the true fault': ({ advice: { rounds, hasSickNode, badRevisions, configurationIsGone } }) =>
    rounds.flatMap(({ row: { suspect, summary, revision }, states: [{ isBad, template, serving }] }) => {
      const faults = [
        ...(isBad ? badRevisions.map((number) => `release revision ${number}`) : []),
        // A pod with a bad image never gets as far as its configuration.
        configurationIsGone && !template.startsWith('bad') && 'configuration ConfigMap settings',
        // A first rollout that has no pod needs something that, for all that the cluster shows, was never there.
        configurationIsGone && revision === 1 && serving === 0 && 'release revision 1',
        hasSickNode && `node ${SICK}`,
      ];
      const named = `${suspect?.kind} ${suspect?.name}`;
      return suspect && !faults.includes(named) ? [`${named}: ${suspect.evidence} ${summary}`] : [];
    }),

  'the gate passes only what was fully available': ({ gates, changes }) =>
    gates
      .filter(({ code, version }) => code === 0 && fullyAvailable(changes, version).length === 0)
      .map(({ version, stderr }) => `${version}: ${stderr}`),

  'the gate passes only what stayed available through the soak': ({ replayedGates, changes }) =>
    replayedGates
      .filter(({ code, version, until }) => {
        const lasted = (span) => Math.min(span.until, until) - span.from >= SOAK;
        return code === 0 && !fullyAvailable(changes, version).some(lasted);
      })
      .map(({ version, stderr }) => `${version}: ${stderr}`),

  'the gate passes a healthy release': ({ replayedGates, changes, truth }) =>
    replayedGates
      .filter(({ code, version }) => {
        const turn = truth.find((one) => one.version === version);
        return code !== 0 && isHealthy(turn, fullyAvailable(changes, version));
      })
      .map(({ version, stderr }) => `${version}: ${stderr}`),

  'metrics, JSON, page and log agree'({ said, views: { metrics, listPage, historyPage, log } }) {
    const { row, rollouts } = lastOf(said, 'watcher');
    const samples = (name) =>
      parseMetrics(metrics).filter((sample) => sample.name === `rollout_census_${name}`);
    const ended = rollouts.filter(({ outcome }) => ENDED.includes(outcome));
    const named = (list) => list.map(({ revision, outcome }) => `${revision} ${outcome}`).sort();
    const counted = samples('rollouts_total').flatMap(({ labels, value }) =>
      Array(value).fill(labels.outcome),
    );
    // A failed release gives its outcome in small print, and only if that is known.
    const outcome = /<span class="tag \w+">([a-z ]+)|>failed<\/strong>\s*(?:<small>rollout ([a-z ]+))?/g;
    const shown = [...historyPage.matchAll(outcome)].map(([, tag, small]) => tag ?? small ?? PAGE_WORDS.null);
    const stalls = log.filter(({ event }) => event === 'stalled');
    return [
      ...differs(
        'tag series',
        samples('deployment_tag').map(({ labels }) => labels.tag),
        row.tags,
      ),
      ...differs(
        'ended series',
        named(samples('rollout_ended_seconds').map(({ labels }) => labels)),
        named(ended),
      ),
      ...differs('counters', counted.sort(), ended.map(({ outcome }) => outcome).sort()),
      ...differs('logged ends', named(log.filter(({ outcome }) => outcome)), named(ended)),
      ...differs('a logged stall', row.tags.includes('stalled') && stalls.length === 0, false),
      ...differs(
        'the history page',
        shown,
        rollouts.map(({ outcome }) => PAGE_WORDS[outcome]),
      ),
      ...differs(
        'all quiet',
        listPage.includes('Every match is quiet'),
        row.tags.includes('quiet') && !row.recovering,
      ),
    ];
  },
};

export function brokenBy(result) {
  return Object.entries(PROMISES).flatMap(([promise, check]) =>
    [...new Set(check(result))].slice(0, 2).map((how) => ({ promise, how })),
  );
}
