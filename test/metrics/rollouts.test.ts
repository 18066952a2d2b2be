import { expect, test } from 'vitest';
import { parseMetrics } from '../support/client.ts';
import { renderSnapshot } from '../support/follow.ts';
import { EPOCH } from '../support/objects.ts';
import { rowWith, V1 } from '../support/past.ts';

const STATE = {
  metadata: { labels: { team: 'payments' } },
  sets: {
    v1: { created: 0, generation: 5, written: 160 },
    v2: { created: 100, generation: 4, written: 100, pods: 4, status: 160 },
    v3: { created: 300, pods: 1, available: 0, written: 300 },
  },
  written: 300,
};

const seriesAt = (second, state = STATE) =>
  parseMetrics(
    renderSnapshot(
      { rows: [rowWith(state, second)], orphans: [], scopes: [], now: EPOCH + second * 1000 },
      { labelKeys: ['team'] },
    ),
  )
    .filter(({ name }) => name === 'rollout_census_rollout_ended_seconds')
    .map(({ labels, value }) => [labels, value]);

test('one whose length is not known has NaN', () => {
  const finished = { sets: { v1: V1 } };
  expect(seriesAt(400, finished)).toMatchObject([[{ revision: '1', outcome: 'completed' }, NaN]]);
});

test('each ended rollout has a series for an hour', () => {
  const labels = {
    namespace: 'shop',
    deployment: 'web',
    outcome: 'completed',
    kind: 'release',
    label_team: 'payments',
  };
  const second = [{ ...labels, revision: '2' }, 60];
  expect(seriesAt(400)).toEqual([second]);
  expect(seriesAt(3759)).toEqual([second]);
  expect(seriesAt(3760)).toEqual([]);
});
