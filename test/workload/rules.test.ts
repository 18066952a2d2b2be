import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { KINDS } from '../../src/kube/decode/kinds.ts';
import { OwnerJoin } from '../../src/kube/join.ts';
import { parseSelector, selectorText, selects } from '../../src/model/selector.ts';
import { floorOf } from '../../src/status/floor.ts';
import { readStatus } from '../../src/status/status.ts';
import { censusOf, family } from '../support/objects.ts';

test.each([
  [10, '25%', '25%', 8],
  [3, '0', '10%', 2],
  [3, '1%', '10%', 3],
  [4, '1', '100%', 0],
  [2, '1', '5', 0],
  [0, '0', '0', 0],
  [100, '1', '29%', 71],
])(
  'the floor of %i replicas with surge %s and unavailable %s is %i',
  (desired, maxSurge, maxUnavailable, floor) => {
    expect(floorOf({ type: 'RollingUpdate', maxSurge, maxUnavailable }, desired)).toBe(floor);
  },
);

describe('the new set', () => {
  const newSetOf = (items) => censusOf(items).rows[0].status.newSet?.name;

  test('is found whatever the key order and null timestamps', () => {
    const items = family({ version: 'a', sets: { a: [0], b: [4] }, observed: 0 });
    const { metadata, spec } = items[1].spec.template;
    items[1].spec.template = {
      spec: { containers: [{ image: spec.containers[0].image, name: 'web' }] },
      metadata: { creationTimestamp: null, ...metadata },
    };
    expect(newSetOf(items)).toBe('web-a');
  });

  test.each([
    [
      'the highest revision',
      { a: [0, 0, 0, { revision: 1 }], b: [4, 4, 4, { revision: 2, created: 9 }] },
      'web-b',
    ],
    [
      'then the oldest',
      { a: [0, 0, 0, { revision: 1, created: 9 }], b: [4, 4, 4, { revision: 1 }] },
      'web-b',
    ],
  ])('among several matches is %s', (_, sets, name) => {
    const items = family({ version: 'a', sets });
    items[2].spec.template.spec = items[1].spec.template.spec;
    expect(newSetOf(items)).toBe(name);
  });

  test('is the highest revision when none matches but updated pods are reported', () => {
    const edited = { version: 'edited', sets: { a: [0], b: [4] }, status: { updatedReplicas: 4 } };
    expect(newSetOf(family(edited))).toBe('web-b');
    expect(newSetOf(family({ ...edited, generation: 2, observed: 1 }))).toBeUndefined();
  });
});

test('sets are joined by UID, not by name, and another API group is not a Deployment', () => {
  const [deployment, earlier, foreign] = family({ version: 'a', sets: { a: [4], b: [1] } });
  earlier.metadata.ownerReferences[0].uid = 'an-earlier-web';
  Object.assign(foreign.metadata.ownerReferences[0], { uid: 'other', apiVersion: 'example.com/v1' });
  expect(censusOf([deployment, earlier, foreign])).toMatchObject({
    rows: [{ status: { newSet: null } }],
    orphans: [{ name: 'web-a', reason: 'owner_missing' }],
  });
});

test('a failure that shows only on the set of a paused Deployment blocks it', () => {
  const items = family({ version: 'a', sets: { a: [4] }, paused: true });
  items[1].status.conditions = [{ type: 'ReplicaFailure', status: 'True', message: 'exceeded quota' }];
  expect(censusOf(items).rows[0]).toMatchObject({
    tags: ['blocked', 'paused'],
    status: { blockedBy: 'exceeded quota' },
  });
});

test('the order in which sets arrive never changes a row', () => {
  const pods = fc.constantFrom(0, 0, 0, 2);
  const set = fc
    .tuple(pods, pods, pods, fc.record({ revision: fc.nat(9), created: fc.nat(3) }))
    .map(([available, unready, ...rest]) => [available, available + unready, ...rest]);
  const tag = fc.constantFrom('a', 'b', 'c', 'd', 'e', 'f');
  fc.assert(
    fc.property(
      fc.dictionary(tag, set),
      tag,
      fc.nat(1),
      fc.nat(1),
      (sets, version, observed, updatedReplicas) => {
        const status = { updatedReplicas, replicas: 1, availableReplicas: 1 };
        const [deployment, ...all] = family({ version, sets, observed, status, replicas: 1 }).map((item) =>
          KINDS[item.kind].fromPlain(JSON.parse(JSON.stringify(item))),
        );
        const [forwards, backwards] = [all, all.toReversed()].map((listed) => {
          const join = new OwnerJoin([deployment]);
          for (const set of listed) join.add(set);
          return readStatus(join.families()[0], { to: 0 }, {});
        });
        expect(backwards).toEqual(forwards);
        expect(forwards.sets).toHaveLength(all.length);
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

describe('selectors', () => {
  const labels = { app: 'web', 'example.com/tier': '2', empty: '' };
  test.each([
    'app=web',
    'app == web',
    'app!=db',
    'none!=x',
    'app in (db, web),empty',
    'none notin (a)',
    '!none',
    '!constructor',
    'empty=',
    'example.com/tier>1',
  ])('%s matches, and can be written out again', (text) => {
    const selector = parseSelector(text);
    expect(selects(selector, labels)).toBe(true);
    expect(parseSelector(selectorText(selector))).toEqual(selector);
  });
  test.each(['app=db', 'app=web,none', '!app', 'app notin (web,db)', 'none=', 'app<3'])(
    '%s does not',
    (text) => expect(selects(parseSelector(text), labels)).toBe(false),
  );
  test.each(['app: web', '=web', 'app in web', 'app=web,', 'app=w b'])('%s is refused', (text) =>
    expect(() => parseSelector(text)).toThrow('not a label requirement'),
  );
});
