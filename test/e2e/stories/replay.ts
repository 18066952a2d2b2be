// Three exporters list at few moments. This gives `step` a story's changes as processes that start at every moment would list them.
import fc from 'fast-check';
import { KINDS } from '../../../src/kube/decode/kinds.ts';
import { OwnerJoin } from '../../../src/kube/join.ts';
import { follower } from '../../support/follow.ts';
import { DEADLINE, hasStatus, inOrder } from './truth.ts';

/** For each list: how many changes pass unseen before it, and how many between its Deployments and its sets. */
const PACE = fc.array(fc.tuple(fc.constantFrom(0, 0, 1, 2, 3, 5, 9, 20), fc.constantFrom(0, 0, 0, 1, 2, 5)), {
  minLength: 12,
  maxLength: 12,
});

/** The Deployment and its sets after each change to one of them. */
export function statesOf(changes) {
  const sets = new Map();
  let [deployment, time] = [null, 0];
  return inOrder(changes).flatMap(({ at, kind, object, gone }) => {
    if (kind === 'Pod') return [];
    const both = { object, model: KINDS[kind].fromPlain(object) };
    if (kind === 'Deployment') deployment = both;
    else sets[gone ? 'delete' : 'set'](object.metadata.uid, both);
    return { at: (time = Math.max(time, at)), deployment, sets: [...sets.values()] };
  });
}

function listingOf({ deployment }, { sets }) {
  const join = new OwnerJoin([deployment.model]);
  for (const { model } of sets) join.add(model);
  return { families: join.families() };
}

/** Every outcome that such a process gives. `lists` has the states in which it listed the Deployment, and the sets. */
export function replayedClaims({ story, changes }) {
  const states = statesOf(changes);
  const paces = fc.sample(PACE, { seed: story.seed ?? 1, numRuns: 3 * states.length, unbiased: true });
  const claims = new Map();
  for (const [index, pace] of paces.entries()) {
    const { list } = follower();
    let [first, lists] = [index % states.length, []];
    for (const [unseen, between] of pace) {
      const last = first + between;
      if (last >= states.length) break;
      const [row] = list(listingOf(states[first], states[last]), {
        from: states[first].at,
        to: states[last].at,
      });
      lists = [...lists, [first, last]];
      for (const { number: revision, outcome } of row.revisions) {
        const key = `${revision} ${outcome}`;
        if (lists.length < (claims.get(key)?.lists.length ?? Infinity))
          claims.set(key, {
            by: `a process that lists at ${JSON.stringify(lists)}`,
            lists,
            revision,
            outcome,
          });
      }
      first = last + unseen;
    }
  }
  return [...claims.values()];
}

const INTERVALS = [400, 1100, 2500];
const START_EVERY = 1700;
/** Long enough for whatever is stuck to stall, at the longest interval. */
const TO_STALL = DEADLINE + 5000;

/** The tags at each list on the recorded clock, by processes that watch it all and by ones that start all along. */
export function replayedTags({ changes }) {
  const states = statesOf(changes);
  const [start, end] = [states[0].at, states.at(-1).at + TO_STALL];
  const processes = INTERVALS.map((interval) => ({ since: start, until: end, interval }));
  for (let since = start + START_EVERY; since < states.at(-1).at + DEADLINE; since += START_EVERY)
    processes.push({
      since,
      until: since + TO_STALL,
      interval: INTERVALS[processes.length % INTERVALS.length],
    });
  return processes.flatMap(({ since, until, interval }) => {
    const by = `a process that starts after ${since - start} ms and lists every ${interval} ms`;
    const { list } = follower();
    const sights = [];
    for (let listedAt = since; listedAt < until; listedAt += interval) {
      const state = states.findLast(({ at }) => at <= listedAt);
      const [{ tags }] = list(listingOf(state, state), { from: listedAt });
      sights.push({ by, since, interval, listedAt, tags, hasStatus: hasStatus(state.deployment.object) });
    }
    return sights;
  });
}
