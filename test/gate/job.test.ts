// Which Events of a Job that has gone are of this deploy. test/e2e/gate-jobs.test.ts has the real controller's.
import { expect, test } from 'vitest';
import { seeGoneJob } from '../../src/gate/job.ts';

const BEGAN = 1_000_000;
const event = (reason, seconds, uid = 'a') => ({
  reason,
  isWarning: reason.endsWith('Exceeded'),
  about: { name: 'migrate', uid },
  at: BEGAN + seconds * 1000,
});
const writtenAt = (seconds) => [
  { workload: { kind: 'Deployment', writing: { at: BEGAN + seconds * 1000 } } },
];

test.each([
  ['it completed just before the gate began', [event('Completed', -5)], [], 'done'],
  ['it failed then', [event('BackoffLimitExceeded', -5)], [], 'failed'],
  ['it completed long before', [event('Completed', -121)], [], undefined],
  ['it completed after the rest was written', [event('Completed', -5)], writtenAt(-9), 'done'],
  ['it completed before that', [event('Completed', -5)], writtenAt(-2), undefined],
  ['the rest has yet to arrive', [event('Completed', -5)], null, undefined],
  ['it completed while the gate waited', [event('Completed', 5)], writtenAt(9), 'done'],
  [
    'a later Job of its name has no end',
    [event('SuccessfulCreate', -1, 'b'), event('Completed', -5)],
    [],
    undefined,
  ],
])('%s', (_, events, rest, state) =>
  expect(seeGoneJob({ namespace: 'shop', events, gateBeganAt: BEGAN }, rest)?.state).toBe(state),
);
