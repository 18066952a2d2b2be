import { expect, test } from 'vitest';
import { alertMessage } from '../../src/words/alert-message.ts';
import { looked } from '../support/follow.ts';
import { family, recording } from '../support/objects.ts';
import { rowAt, STALLED, stalled } from './rows.ts';

const IMAGE = { field: 'containers[checkout].image', kind: 'changed', from: 'a:1', to: 'a:2' };
const failing = (row, cause) => alertMessage(looked(row, { cause, failing: true, changes: [IMAGE] }));

test('it gives the cause, what serves and the command, each once', () => {
  expect(failing(stalled(), { reason: 'image_pull' })).toEqual({
    message:
      'The new release (checkout:1.4.3) cannot pull its image: the registry has no such image. The previous release (checkout:1.4.2) still serves 4 of 4 pods.',
    wayBack: 'kubectl -n shop rollout undo deployment/checkout --to-revision=1',
  });
});

test('where going back would not help, it says so and gives a command that shows more', () => {
  const cause = { reason: 'image_pull', symptom: 'registry_unreachable', registry: 'registry.example' };
  expect(failing(stalled(), cause).wayBack).toBe(
    'Do not roll back: the release is not the suspect. Check registry.example. See one of these pods: kubectl -n shop describe pod checkout-x',
  );
});

test('it does not move with time or restarts', () => {
  const [early, late] = [4, 5].map((restarts) =>
    failing(rowAt(family(STALLED), restarts * 200), { reason: 'crash_loop', exitCode: 3, restarts }),
  );
  expect(early.message).toContain('is crashing: exit code 3.');
  expect(late).toEqual(early);
});

test.each([{}, { paused: true }])(
  "a long cause gives way to the command, before Slack's fold: %j",
  (spec) => {
    const cause = { reason: 'unschedulable', container: null, quote: 'no room, '.repeat(100) };
    const { message, wayBack } = alertMessage(looked(stalled(spec), { cause, changes: [IMAGE] }));
    expect(message).toMatch(/no room.*… The previous release .* still serves 4 of 4 pods\./);
    expect(wayBack).toContain('kubectl -n shop ');
    expect(`${message}\n\nTo roll back:\n${wayBack}`.length).toBeLessThanOrEqual(700);
  },
);

test.each([
  'stalled-old-dying',
  'finished-then-unready',
  'recreate-old-pods-terminating',
  'quota-blocks-rollout',
])('%s has no jargon and no timestamp', (name) => {
  const { message, wayBack } = alertMessage(rowAt(recording(name), null));
  expect(`${message} ${wayBack}`).not.toMatch(/floor|template|\dT\d/i);
});
