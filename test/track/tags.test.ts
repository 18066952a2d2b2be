import { describe, expect, test } from 'vitest';
import { looked, shown } from '../support/follow.ts';
import { MUTE_ANNOTATION, muteOf, namespaceMatcher } from '../../src/model/mute.ts';
import { severityOf, worstFirst } from '../../src/track/tags.ts';
import { at, censusOf, EPOCH, family } from '../support/objects.ts';
import { DONE, MOVING, RECREATE, REUSED, TIMED_OUT } from './timeline.ts';

/** Four replicas of version b, with a floor of four unless `state` says otherwise. */
const rowFor = (state) => censusOf(family({ version: 'b', sets: { b: [4] }, ...state })).rows[0];
const failing = (row) => looked(row, { failing: true });

const SPARE = { strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 1 } } };
const UNOBSERVED = { generation: 2, observed: 1 };
const HALFWAY = { sets: { a: [4], b: [0, 1] } };
const STALLED = { says: [TIMED_OUT, 'b'] };
const DELETING = { metadata: { deletionTimestamp: at(0) } };
const ready = (count) => ({ sets: { b: [0, 4, 4, { ready: count }] } });
const condition = (type, status, reason) => ({ status: { conditions: [{ type, status, reason }] } });

// prettier-ignore
const TRUTH = [
  ['all available',                  {},                                                   'quiet',                                 false, 'quiet'],
  ['scaled to zero',                 { replicas: 0, sets: { b: [0] } },                    'quiet',                                 false, 'quiet'],
  ['scaled to zero, with no set',    { replicas: 0, sets: { a: [0] } },                    'quiet',                                 false, 'quiet'],
  ['scaling to zero, mid-rollout',   { replicas: 0, ...HALFWAY },                          'surge_over',                            false, 'notice'],
  ['paused',                         { paused: true },                                     'paused quiet',                          false, 'quiet'],
  ['Recreate',                       RECREATE,                                             'recreate quiet',                        false, 'quiet'],
  ['unobserved',                     UNOBSERVED,                                           'pending',                               false, 'notice'],
  ['an unobserved template',         { ...UNOBSERVED, version: 'c' },                      'stale pending',                         true,  'notice'],
  ['an unobserved outage',           { ...UNOBSERVED, sets: { b: [0, 4] }, status: { availableReplicas: 4 } }, 'floor_breach down pending', false, 'critical'],
  ['unobserved, with no sets read',  { ...UNOBSERVED, sets: {}, status: { replicas: 4, updatedReplicas: 4, availableReplicas: 4 } }, 'pending', false, 'notice'],
  ['an unobserved fix for a stall',  { ...UNOBSERVED, ...HALFWAY, ...STALLED },            'surge_over stale pending',              true,  'notice'],
  ['scaling down',                   { sets: { b: [5] } },                                 'surge_over',                            false, 'notice'],
  ['scaling down under Recreate',    { ...RECREATE, sets: { b: [5] } },                    'recreate',                              false, 'notice'],
  ['scaling up',                     { ...SPARE, sets: { b: [3] } },                       'stale',                                 false, 'notice'],
  ['one pod lost, with one spare',   { ...SPARE, sets: { b: [3, 4] }, says: [DONE, 'b'] }, 'degraded',                              false, 'notice'],
  ['the last pod of a rollout',      { ...SPARE, sets: { b: [3, 4] }, says: [MOVING, 'b'] }, 'degraded',                            true,  'notice'],
  ['two lost, with one spare',       { ...SPARE, sets: { b: [2, 4] } },                    'floor_breach',                          false, 'warning'],
  ['three lost under Recreate',      { ...RECREATE, sets: { b: [1, 4] } },                 'degraded recreate',                     false, 'notice'],
  ['all lost',                       { sets: { b: [0, 4] } },                              'floor_breach down',                     false, 'critical'],
  ['all lost under Recreate',        { ...RECREATE, sets: { b: [0, 4] } },                 'down recreate',                         false, 'critical'],
  ['all Ready, none available yet',  ready(4),                                             'floor_breach down',                     false, 'notice'],
  ['one Ready, none available yet',  ready(1),                                             'floor_breach down',                     false, 'warning'],
  ['halfway',                        HALFWAY,                                              'surge_over stale',                      true,  'notice'],
  ['an old pod is left',             { sets: { a: [1], b: [4] } },                         'surge_over',                            true,  'notice'],
  ['an old set still wants a pod',   { sets: { a: [0, 0, 1], b: [3, 4] } },                'floor_breach',                          true,  'warning'],
  ['no new set',                     { sets: { a: [4] } },                                 'stale',                                 true,  'notice'],
  ['finished, before it is said',    { sets: { a: [0], b: [4] }, says: [MOVING, 'b'] },    'quiet',                                 false, 'quiet'],
  ['stalled',                        { ...HALFWAY, ...STALLED },                           'surge_over stale stalled',              true,  'warning'],
  ['stalled below the floor',        { sets: { a: [3, 4], b: [0, 1] }, ...STALLED },       'surge_over stale stalled floor_breach', true,  'critical'],
  ['stalled by the last word',       STALLED,                                              'stalled',                               true,  'warning'],
  ['an old set was stalled',         { sets: { b: [4, 4, 4, REUSED], a: [0, 1] }, says: [TIMED_OUT, 'a'] }, 'surge_over',           true,  'notice'],
  ['pods are refused',               condition('ReplicaFailure', 'True'),                  'blocked',                               false, 'warning'],
  ['pods were refused',              condition('ReplicaFailure', 'False'),                 'quiet',                                 false, 'quiet'],
  ['the set is refused',             { sets: { a: [4] }, ...condition('Progressing', 'False', 'ReplicaSetCreateError') }, 'stale blocked', true, 'warning'],
  ['deleting',                       { ...DELETING, ...HALFWAY, ...STALLED },              'deleting',                              false, 'notice'],
];

test.each(TRUTH)('%s', (_, state, ...expected) => {
  const { tags, rolling, severity } = shown(rowFor(state));
  expect([tags.join(' '), rolling, severity]).toEqual(expected);
});

test('failing comes after stalled, and excludes quiet', () => {
  expect(failing(rowFor(STALLED)).tags).toEqual(['stalled', 'failing']);
  expect(shown(failing(rowFor({})))).toMatchObject({ tags: ['failing'], severity: 'warning' });
  expect(severityOf(failing(rowFor({ sets: { a: [3, 4], b: [0, 1] } })))).toBe('critical');
});

test('outages lead, whatever else is critical', () => {
  const rows = Object.entries({
    quiet: {},
    rolling: HALFWAY,
    short: { sets: { b: [3, 4] } },
    stalled: { ...HALFWAY, ...STALLED },
    'stalled-short': { sets: { a: [3, 4], b: [0, 1] }, ...STALLED },
    down: { sets: { b: [0, 4] } },
  }).map(([name, state]) => rowFor({ name, ...state }));
  expect(worstFirst(rows)).toEqual(rows.toReversed());
});

describe('muting', () => {
  const muteFor = (value, patterns = [], namespace = 'shop') => {
    const { deployment } = rowFor({
      namespace,
      metadata: { annotations: { [MUTE_ANNOTATION]: value } },
    }).status;
    return muteOf(deployment, namespaceMatcher(patterns), EPOCH);
  };

  test.each(['true', ' True\n', at(1), '2030-01-01 02:00:01+02:00'])('%j mutes', (value) =>
    expect(muteFor(value)).toMatchObject({ muted: true, by: 'annotation', mistake: false }),
  );
  test.each(['', 'yes', '2h', '2031-01-01', '2031-01-01T00:00:00', '2031-02-30T00:00:00Z'])(
    '%j is a mistake',
    (value) => expect(muteFor(value)).toMatchObject({ muted: false, mistake: true }),
  );
  test('a time that has come does not, nor does "false"', () => {
    expect(muteFor(at(0))).toEqual({ muted: false, by: null, until: EPOCH, mistake: false });
    expect(muteFor('false')).toBeNull();
  });
  test('a pattern matches the whole namespace', () => {
    const muted = ['pr-12', 'dev', 'my-pr-12', 'devops'].map(
      (namespace) => muteFor(undefined, ['pr-*', 'dev'], namespace)?.by,
    );
    expect(muted).toEqual(['namespace', 'namespace', undefined, undefined]);
  });
});
