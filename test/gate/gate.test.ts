import { describe, expect, test } from 'vitest';
import { arrivalOf } from '../../src/gate/arrival.ts';
import { judge, nextPollBy, START } from '../../src/gate/gate.ts';
import { nameOf } from '../../src/gate/goal.ts';
import { seeDeployment } from '../../src/gate/kinds.ts';
import { flattenTemplate } from '../../src/kube/decode/flatten.ts';
import { workloadFromPlain } from '../../src/kube/decode/workload.ts';
import { assemble } from '../../src/refresh/snapshot.ts';
import { stamper } from '../support/controller.ts';
import { follower, looked } from '../support/follow.ts';
import { EPOCH, family, listingOf } from '../support/objects.ts';

const DONE = 'NewReplicaSetAvailable';
const MOVING = 'ReplicaSetUpdated';
const TIMED_OUT = 'ProgressDeadlineExceeded';
const AGAIN = { revision: 3, history: '1' };

// States of one Deployment. A version such as `b-2` is another template with the image of `b`.
const OLD = { version: 'a', sets: { a: [4] }, says: [DONE, 'a'] };
const rolling = (version, says = MOVING) => ({
  version,
  sets: { a: [4], [version]: [0, 1] },
  says: [says, version],
});
const done = (version, counts = [4], more = {}) => ({
  version,
  sets: { a: [0], [version]: counts },
  says: [DONE, version],
  ...more,
});
const after = (bad, version) => ({
  version,
  sets: { a: [0], [bad]: [0], [version]: [4] },
  says: [DONE, version],
});
const undone = (bad) => ({ version: 'a', sets: { a: [4, 4, 4, AGAIN], [bad]: [0] }, says: [DONE, 'a'] });
const ZERO = done('b', [0], { replicas: 0 });
const SCALING = done('b', [4, 5], { replicas: 5 });
const api = (state) => ({ ...state, name: 'api' });
const BLIND = 'blind';

const image = (version, name = 'web') => `registry.example/${name}:${version}`;
const applied = (version, name = 'web') => {
  const [tag, ...args] = version.split('-');
  const containers = [{ name, image: image(tag, name), args }];
  return {
    kind: 'Deployment',
    namespace: 'shop',
    name,
    fields: flattenTemplate({ spec: { containers } }).fields,
  };
};
const WEB = { manifests: [applied('b')] };
const BOTH = { manifests: [applied('b'), applied('b', 'api')] };
const IMAGE = { images: [image('b')] };
const ROLLED_OUT = { until: 'rolled-out' };
const SOAK = { soak: 20_000 };

/** One sight every ten seconds. Returns the gate at each, until it has a result. */
function play(sights, settings) {
  const fatal = ['failing', 'stalled'];
  const goal = {
    names: [],
    images: [],
    ignored: [],
    tolerate: 0,
    until: 'quiet',
    fatal,
    soak: 0,
    timeout: 1e6,
    ...settings,
    manifests: new Map(settings.manifests?.map((manifest) => [nameOf(manifest), manifest])),
  };
  const [stamp, specs, gates] = [stamper(), new Map(), [START]];
  const { list } = follower();
  const workloads = new Map();
  let rows = [];

  function objectsOf(state) {
    const spec = JSON.stringify([state.version, state.replicas]);
    const last = specs.get(state.name) ?? { generation: 0 };
    specs.set(state.name, { spec, generation: last.generation + Number(spec !== last.spec) });
    const objects = family({
      ...state,
      failing: undefined,
      repository: undefined,
      takes: undefined,
      podsUnread: undefined,
      generation: specs.get(state.name).generation,
    });
    for (const [container] of objects.map(({ spec }) => spec.template.spec.containers))
      [container.image, ...container.args] = container.image
        .replace(/\w+(?=:)/, (own) => state.repository ?? own)
        .split('-');
    return objects;
  }

  for (const [index, sight] of sights.entries()) {
    const [now, up] = [EPOCH + index * 10_000, sight !== BLIND];
    const states = up ? [sight.unseen ?? sight].flat() : [];
    const objects = stamp(index * 10, states.flatMap(objectsOf));
    if (sight.unseen) continue;
    if (up) {
      const listing = states.length > 0 ? listingOf(objects) : { families: [], orphans: [], malformed: [] };
      rows = list(listing, { from: now }).map((row, at) =>
        'failing' in states[at] ? looked(row, { failing: states[at].failing }) : row,
      );
    }
    const scope = { scope: 'shop', up, lastSuccess: now, readAt: now, failure: null, malformed: [] };
    for (const object of objects.filter(({ kind }) => kind === 'Deployment'))
      workloads.set(nameOf(object.metadata), workloadFromPlain('Deployment', object));
    const seen = (row) => {
      const name = nameOf(row.status.deployment);
      const fields = goal.manifests.get(name)?.fields;
      const arrival = fields ? arrivalOf(fields, workloads.get(name), goal.ignored) : null;
      return [name, { ...seeDeployment(row), arrival }];
    };
    const poll = {
      ...{
        from: index * 10_000 - (sight.takes ?? 0),
        at: index * 10_000,
        unread: new Set(),
        goneJobs: new Map(),
        failures: [],
      },
      snapshot: assemble(
        [scope],
        [
          {
            rows: rows.map((row) => ({
              ...row,
              diagnosis: { ...row.diagnosis, due: !!sight.podsUnread, triedAt: null },
            })),
            orphans: [],
          },
        ],
      ),
      present: new Map(rows.map(seen)),
    };
    gates.push(judge(gates.at(-1), poll, goal));
    if (gates.at(-1).result) break;
  }
  return { gate: gates.at(-1), goal };
}

/** Each case must end at its last sight and not before, with this result or with this ending of a release. */
function table(title, cases) {
  describe(title, () =>
    test.each(cases)('%s', (_, goal, sights, expected) => {
      const { at, result, releases } = play(sights, goal).gate;
      const ending = [...releases.values()].find(({ ending }) => ending)?.ending;
      expect([at / 10_000 + 1, ending ?? result]).toEqual([sights.length, expected]);
      if (ending) expect(result).toBe('failed');
    }),
  );
}

const PAUSED = { ...OLD, version: 'a-2', paused: true, status: { updatedReplicas: 0 } };
const DELETING = { ...OLD, metadata: { deletionTimestamp: '2030-01-01T00:00:00Z' } };

table('with no manifests', [
  ['already quiet', {}, [OLD], 'passed'],
  ['a good release', {}, [rolling('b'), done('b')], 'passed'],
  [
    'a rollback that is itself the release',
    {},
    [{ ...undone('b'), sets: { a: [0, 1, 1, AGAIN], b: [4] } }, undone('b')],
    'passed',
  ],
  ['a stall', {}, [rolling('b'), rolling('b', TIMED_OUT)], 'stalled'],
  ['failing', {}, [rolling('b'), { ...rolling('b'), failing: true }], 'failing'],
  ['a tag of --fail-on', { fatal: ['down'] }, [rolling('b'), done('b', [0, 4])], 'down'],
  ['undone', {}, [rolling('b'), undone('b')], 'undone'],
  ['a change of settings, undone', {}, [rolling('a-2'), undone('a-2')], 'undone'],
  ['undone while paused, before it had a set', {}, [PAUSED, OLD], 'undone'],
  ['undone after it lost its pods', {}, [done('b', [0, 4]), undone('b')], 'undone'],
  [
    'undone after it served',
    {},
    [
      [rolling('b'), api(rolling('b'))],
      [done('b'), api(rolling('b'))],
      [undone('b'), api(done('b'))],
    ],
    'undone',
  ],
  ['replaced by another image', {}, [rolling('b'), after('b', 'c')], 'replaced'],
  ['mended with the same image', {}, [rolling('b'), after('b', 'b-2')], 'passed'],
  [
    'restarted, and the restart undone',
    {},
    [rolling('b'), rolling('b-2'), done('b', [4, 4, 4, AGAIN])],
    'passed',
  ],
  ['scaled to zero', {}, [rolling('b'), ZERO], 'scaled_to_zero'],
  ['at zero all along', {}, [ZERO], 'passed'],
  ['and with --fail-on untried', { failsUntried: true }, [ZERO], 'untried'],
  [
    'back from an outage, and maybe between crashes',
    {},
    [done('b', [0, 4]), ...Array(7).fill(done('b'))],
    'passed',
  ],
  ['deleted', {}, [[rolling('b'), api(OLD)], api(OLD)], 'deleted'],
  ['a quiet one is pruned', {}, [[rolling('b'), api(OLD)], done('b')], 'passed'],
  ['one was being deleted from the start', {}, [[OLD, api(DELETING)], OLD], 'passed'],
  [
    'the change reaches a quiet one late',
    {},
    [
      [rolling('b'), api(OLD)],
      [done('b'), api(rolling('b'))],
      [done('b'), api(done('b'))],
    ],
    'passed',
  ],
  [
    'a rollback reaches a quiet one late',
    {},
    [
      [rolling('b'), api(done('b'))],
      [done('b'), api(undone('b'))],
    ],
    'passed',
  ],
  [
    'one that served gets its next release',
    {},
    [
      [rolling('b'), api(rolling('b'))],
      [done('b'), api(rolling('b'))],
      [after('b', 'c'), api(done('b'))],
    ],
    'passed',
  ],
  ['Pods that are not read yet', {}, [{ ...OLD, podsUnread: true }, OLD], 'passed'],
  ['Pods that are never read', { timeout: 10_000 }, Array(2).fill({ ...OLD, podsUnread: true }), 'blind'],
  ['nothing matches', {}, [[]], 'nothing_found'],
  ['a name is missing', { names: ['api'] }, [OLD], 'unreadable'],
  ['time is up', { timeout: 10_000 }, [rolling('b'), rolling('b')], 'timed_out'],
  ['done just as time is up', { timeout: 10_000 }, [rolling('b'), done('b')], 'passed'],
  ['blind when time is up', { timeout: 10_000 }, [rolling('b'), BLIND], 'blind'],
  ['a short outage', {}, [rolling('b'), ...Array(6).fill(BLIND), done('b')], 'passed'],
  ['a minute of errors', {}, [rolling('b'), ...Array(7).fill(BLIND)], 'unreadable'],
]);

table(
  'told what was deployed',
  Object.entries({ '-f': WEB, '--expect-image': IMAGE }).flatMap(([flag, goal]) =>
    [
      ['synced late', goal, [OLD, rolling('b'), done('b')], 'passed'],
      ['never synced', { ...goal, timeout: 10_000 }, [OLD, OLD], 'timed_out'],
      ['created late', goal, [[], done('b')], 'passed'],
      ['made again', goal, [{ ...done('b'), ...DELETING, version: 'b' }, [], done('b')], 'passed'],
      ['an old stall', goal, [rolling('x', TIMED_OUT), after('x', 'b')], 'passed'],
      [
        'an old rollout that starts to fail',
        goal,
        [rolling('x'), { ...rolling('x'), failing: true }, after('x', 'b')],
        'passed',
      ],
      ['its own stall', goal, [OLD, rolling('b', TIMED_OUT)], 'stalled'],
      ['undone', goal, [OLD, rolling('b'), undone('b')], 'undone'],
      ['replaced', goal, [rolling('b'), after('b', 'c')], 'replaced'],
      ['deleted', goal, [rolling('b'), []], 'deleted'],
      [
        'replaced while another rolls',
        goal,
        [
          [done('b'), api(rolling('b'))],
          [after('b', 'c'), api(done('b'))],
        ],
        'replaced',
      ],
    ].map(([name, ...rest]) => [`${flag}: ${name}`, ...rest]),
  ),
);

const mono = (name, version) => ({ ...done(version), name, repository: 'web' });

table('told of several', [
  [
    'each that is named must get the expected image',
    { names: ['web', 'api'], ...IMAGE },
    [
      [done('b'), { ...mono('api', 'b'), version: 'a', sets: { a: [4] }, says: [DONE, 'a'] }],
      [done('b'), mono('api', 'b')],
    ],
    'passed',
  ],
  [
    'one is not enough',
    BOTH,
    [
      [done('b'), api(OLD)],
      [done('b'), api(done('b'))],
    ],
    'passed',
  ],
  ['one stalls while the other is awaited', BOTH, [rolling('b'), rolling('b', TIMED_OUT)], 'stalled'],
  [
    'an old stall is mended by the rest of the deploy',
    BOTH,
    [
      [rolling('b', TIMED_OUT), api(OLD)],
      [done('b'), api(done('b'))],
    ],
    'passed',
  ],
  [
    'and if it is not',
    BOTH,
    [
      [rolling('b', TIMED_OUT), api(OLD)],
      [rolling('b', TIMED_OUT), api(done('b'))],
    ],
    'stalled',
  ],
  [
    'every image is needed',
    { images: [image('b'), image('b', 'api')] },
    [
      [done('b'), api(OLD)],
      [done('b'), api(done('b'))],
    ],
    'passed',
  ],
  [
    'the others count once the image is there',
    IMAGE,
    [
      [OLD, api(rolling('x'))],
      [OLD, api(rolling('x', TIMED_OUT))],
      [done('b'), api(rolling('x', TIMED_OUT))],
    ],
    'stalled',
  ],
]);

const SETTING = { manifests: [applied('a-2')] };
const CRASHING = { ...rolling('b'), failing: true };

table('a release that changes no image', [
  ['synced late', SETTING, [OLD, OLD, rolling('a-2'), done('a-2')], 'passed'],
  ['never synced', { ...SETTING, timeout: 50_000 }, Array(6).fill(OLD), 'timed_out'],
  ['mends an old failure', SETTING, [rolling('a-1', TIMED_OUT), after('a-1', 'a-2')], 'passed'],
  ['undone', SETTING, [rolling('a-2'), undone('a-2')], 'undone'],
  ['replaced', SETTING, [rolling('a-2'), after('a-2', 'a-3')], 'replaced'],
  ['in a field that is ignored', { ...SETTING, ignored: [/args/] }, [OLD], 'passed'],
]);

table('--tolerate', [
  [
    'pods that come right',
    { tolerate: 20_000 },
    [CRASHING, CRASHING, { ...done('b'), failing: false }],
    'passed',
  ],
  ['pods that do not', { tolerate: 20_000 }, [rolling('b'), CRASHING, CRASHING, CRASHING], 'failing'],
  [
    'all serve, but may be between crashes',
    { tolerate: 10_000, ...ROLLED_OUT },
    [CRASHING, ...Array(3).fill({ ...done('b'), failing: true })],
    null,
  ],
  [
    'and then crash again',
    { tolerate: 10_000 },
    [CRASHING, { ...done('b'), failing: true }, { ...done('b', [0, 4]), failing: true }],
    'failing',
  ],
  [
    'a stall is not tolerated',
    { tolerate: 20_000 },
    [{ ...rolling('b', TIMED_OUT), failing: true }],
    'stalled',
  ],
]);

const RECREATED = {
  version: 'a',
  sets: { a: [1, 4, 4, AGAIN], b: [0] },
  says: [DONE, 'b'],
  strategy: { type: 'Recreate' },
};

table('--until rolled-out', [
  ['without it, a stuck scale-up is waited for', {}, [SCALING], null],
  ['a stuck scale-up', ROLLED_OUT, [rolling('b'), SCALING], 'passed'],
  ['nothing is available', ROLLED_OUT, [done('b', [0, 4])], null],
  ['the last pod of the rollout is missing', ROLLED_OUT, [done('b', [3, 4], { says: [MOVING, 'b'] })], null],
  ['the condition is about another set', ROLLED_OUT, [RECREATED], null],
  ['the change is unobserved', ROLLED_OUT, [{ ...OLD, version: 'b', observed: 0 }], null],
  ['there is no condition', ROLLED_OUT, [done('b', [3, 4], { says: undefined })], null],
  [
    'there is none, but it was seen to finish',
    ROLLED_OUT,
    [
      [done('b', [4], { says: undefined }), api(rolling('b'))],
      [{ ...SCALING, says: undefined }, api(done('b'))],
    ],
    'passed',
  ],
]);

const GOOD = done('b');

table('--soak', [
  ['it stays healthy', SOAK, [rolling('b'), GOOD, GOOD, GOOD], 'passed'],
  ['it outlasts the timeout', { ...SOAK, timeout: 10_000 }, [rolling('b'), GOOD, GOOD, GOOD], 'passed'],
  [
    'only a read that began after its end can end it',
    SOAK,
    [GOOD, GOOD, { ...GOOD, takes: 7000 }, done('b', [0, 4])],
    'lost_pods',
  ],
  [
    'and that read may come after the timeout',
    { ...SOAK, timeout: 10_000 },
    [GOOD, GOOD, { ...GOOD, takes: 7000 }, GOOD],
    'passed',
  ],
  ['one pod goes', SOAK, [GOOD, done('b', [3, 4])], 'lost_pods'],
  ['one goes at the very end', SOAK, [GOOD, GOOD, done('b', [3, 4])], 'lost_pods'],
  ['one goes and returns between two lists', SOAK, [GOOD, { unseen: done('b', [3, 4]) }, GOOD], 'lost_pods'],
  ['it is failing with all its pods', SOAK, [GOOD, { ...GOOD, failing: true }], 'failing'],
  ['a scale-up', SOAK, [GOOD, SCALING, done('b', [5], { replicas: 5 })], 'passed'],
  ['a scale-up that outlasts it', SOAK, [GOOD, SCALING, SCALING, done('b', [5], { replicas: 5 })], 'passed'],
  ['a stuck scale-up', { ...SOAK, ...ROLLED_OUT }, [SCALING, SCALING, SCALING], 'passed'],
  ['a scale-down', SOAK, [GOOD, done('b', [2], { replicas: 2 }), done('b', [2], { replicas: 2 })], 'passed'],
  ['undone', SOAK, [GOOD, undone('b')], 'undone'],
  ['replaced', SOAK, [GOOD, after('b', 'c')], 'replaced'],
  ['deleted', SOAK, [GOOD, []], 'deleted'],
  [
    'a restart begins it again',
    SOAK,
    [GOOD, { ...rolling('b-2'), sets: { b: [4], 'b-2': [0, 1] } }, ...Array(3).fill(after('b', 'b-2'))],
    'passed',
  ],
  [
    'and so does one that is over by the next list',
    SOAK,
    [GOOD, ...Array(3).fill(after('b', 'b-2'))],
    'passed',
  ],
  [
    'and another release that came and was undone between two lists',
    SOAK,
    [
      GOOD,
      ...Array(3).fill({
        ...GOOD,
        sets: { a: [0], b: [4, 4, 4, { revision: 4, history: '2' }], c: [0, 0, 0, { revision: 3 }] },
      }),
    ],
    'passed',
  ],
  ['blind time does not count', SOAK, [GOOD, BLIND, GOOD, GOOD, GOOD], 'passed'],
  ['blind to the end', { ...SOAK, timeout: 10_000 }, [GOOD, BLIND, BLIND, BLIND], 'blind'],
]);

test.each([
  ['the deadline', { timeout: 15_000 }, [rolling('b'), rolling('b')], 5000],
  ['the end of the soak', { soak: 13_000 }, [GOOD, GOOD], 3000],
])('a long interval does not sleep past %s', (_, settings, sights, pause) => {
  const { gate, goal } = play(sights, settings);
  expect(nextPollBy(gate, goal) - gate.at).toBe(pause);
});
