// An API server that answers with no ReplicaSets, or with objects that are older than those already seen.
import { describe, expect, test } from 'vitest';
import { flattenTemplate } from '../../src/kube/decode/flatten.ts';
import { podFromPlain } from '../../src/kube/decode/pod.ts';
import { createMonitor, refreshAll } from '../../src/refresh/monitor.ts';
import { container, pod, waiting } from '../explain/pods.ts';
import { stamper } from '../support/controller.ts';
import { shown } from '../support/follow.ts';
import { EPOCH, family, listingOf } from '../support/objects.ts';

const SWEEP = 600;
const DONE = 'NewReplicaSetAvailable';

/** Three releases, of which the last cannot pull its image. */
function releases() {
  const stamp = stamper();
  const states = [
    { version: 'a', sets: { a: [4] }, says: [DONE, 'a'] },
    { version: 'b', sets: { a: [0], b: [4] }, says: [DONE, 'b'] },
    { version: 'c', sets: { a: [0], b: [4], c: [0, 1] }, says: ['ReplicaSetUpdated', 'c'] },
  ];
  return states.map((state, at) => stamp(at * 10, family({ ...state, generation: at + 1 })));
}
const [FIRST, GOOD, BAD] = releases();

/** Gives a function that lets seconds pass, lists these objects and gives the row. `events` are those logged so far. */
function watching(sweepSeconds, settings = {}) {
  let [now, items, clockOffset] = [EPOCH, [], 0];
  const pods = [
    podFromPlain(
      pod([container(waiting('ErrImagePull', 'web:c: not found'), 0, {}, { name: 'web' })], {
        set: BAD.at(-1),
      }),
    ),
  ];
  const templateOf = (name) => BAD.find(({ metadata }) => metadata.name === name).spec.template;
  const source = {
    live: true,
    read: async () => ({ ...listingOf(items), clockOffset }),
    pods: async () => ({ pods, cutShort: false }),
    tryPods: async () => {},
    templates: (_, wanted) => wanted.map(({ name }) => flattenTemplate(templateOf(name))),
  };
  const events = [];
  const monitor = createMonitor({
    ...{ source, scopes: ['*'], pods: true, sweepInterval: sweepSeconds * 1000, ...settings },
    clocks: { wall: () => now, steady: () => now },
    onEvent: ({ type, revision, incident }) =>
      events.push(`${type === 'incident_started' ? incident.kind : type} ${revision?.number}`),
  });
  async function list(listed, seconds = 10, secondsAhead = 0) {
    [now, items, clockOffset] = [now + seconds * 1000, listed, secondsAhead * 1000];
    return shown((await refreshAll(monitor, new AbortController().signal)).rows[0]);
  }
  return { list, events };
}

async function failing(sweepSeconds = SWEEP) {
  const { list, events } = watching(sweepSeconds);
  for (const items of [FIRST, GOOD, BAD]) await list(items);
  const row = await list(BAD, 100);
  expect(row).toMatchObject({ suspect: { kind: 'release' }, rollbackTo: { revision: 2 } });
  expect(events).toEqual(['started 2', 'ended 2', 'started 3', 'failing 3']);
  return { list, events, row };
}

describe.each([
  ['empty', [BAD[0]]],
  ['from before the release', [BAD[0], ...GOOD.slice(1)]],
])('a list of ReplicaSets that is %s', (_, answer) => {
  test('changes nothing, then or afterwards', async () => {
    const { list, events, row } = await failing();
    expect([await list(answer), await list(BAD)]).toEqual([row, row]);
    expect(events).toHaveLength(4);
  });

  test('leaves the diagnosis, the advice and the history standing even once it is believed', async () => {
    const { list, events, row } = await failing(0);
    const { tags, cause, failingSince, suspect, rollbackTo, stallDeadline } = row;
    const stands = { tags, cause, failingSince, suspect, stallDeadline, noWayBack: null };
    expect(await list(answer)).toMatchObject({ ...stands, rollbackTo: { command: rollbackTo.command } });
    expect(await list(BAD)).toEqual(row);
    expect(events).toHaveLength(4);
  });

  test('does not stop the stall clock', async () => {
    const { list } = await failing();
    expect((await list(answer, 500)).tags).toContain('stalled');
  });

  test('at a first look, makes no old rollout news', async () => {
    const { list, events } = watching(SWEEP);
    await list(answer);
    await list(BAD);
    expect(events.filter((event) => !event.endsWith(' 3'))).toEqual([]);
  });
});

test('a first look without ReplicaSets does not say that no earlier revision is left', async () => {
  const { list } = watching(SWEEP);
  await list([BAD[0]]);
  expect((await list([BAD[0]], 700)).noWayBack).toMatch(/^The ReplicaSets were not read/);
});

test('an older generation is dropped, unless it lasts for a sweep interval as after a restore', async () => {
  const { list, row } = await failing();
  expect([await list(GOOD), await list(GOOD, SWEEP - 1)]).toEqual([row, row]);
  expect(await list(GOOD, 1)).toMatchObject({ tags: ['quiet'], revision: 2 });
});

test('each stale spell gets the whole interval', async () => {
  const { list } = await failing();
  await list(GOOD);
  await list(BAD, SWEEP);
  expect((await list(GOOD)).tags).toContain('failing');
});

test('so does each stale spell of a quiet Deployment', async () => {
  const { list, events } = watching(SWEEP, { pods: false });
  for (const items of [FIRST, GOOD, FIRST]) await list(items, 100);
  await list(GOOD, SWEEP);
  expect(await list(FIRST)).toMatchObject({ revision: 2 });
  await list(GOOD);
  expect(events).toEqual(['started 2', 'ended 2']);
});

test('an answer from before the controller observed the same generation is dropped too', async () => {
  const { list, events } = watching(SWEEP);
  const unobserved = [{ ...FIRST[0], spec: GOOD[0].spec }, FIRST[1]];
  unobserved[0].metadata = { ...FIRST[0].metadata, generation: 2 };
  for (const items of [FIRST, GOOD, unobserved, GOOD]) await list(items);
  expect(events).toEqual(['started 2', 'ended 2']);
});

test.each([-900, 900])(
  'a dropped answer from a server whose clock is %i s off moves no deadline',
  async (off) => {
    const { list, row } = await failing();
    await list(GOOD, 10, off);
    expect(await list(BAD)).toMatchObject({ stalledSince: null, stallDeadline: row.stallDeadline });
  },
);
