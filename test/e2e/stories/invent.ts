// Random stories: how a Deployment is set up, and what people and pods then do to it.
import fc from 'fast-check';

export const rolling = (maxSurge, maxUnavailable) => ({ rollingUpdate: { maxSurge, maxUnavailable } });
const weighted = (weights) =>
  fc.constantFrom(...Object.entries(weights).flatMap(([value, weight]) => Array(weight).fill(value)));

/** The kubelet starts `good` pods at once, `slow` ones after a while, no `bad` one, and all but one of `last`. */
const ACTION = weighted({
  'release good': 4,
  'release slow': 3,
  'release bad': 4,
  'release last': 2,
  undo: 5,
  restart: 1,
  pause: 1,
  resume: 2,
  'scale 0': 1,
  'scale 1': 1,
  'scale 3': 1,
  'scale 5': 1,
  'lose one pod': 1,
  'lose every pod': 1,
  'break the configuration': 1,
  'sicken a node': 1,
  'restart the exporter': 2,
});

const STORY = fc.record({
  first: weighted({ good: 6, slow: 1, bad: 1, last: 1 }),
  spec: fc.record({
    replicas: fc.constantFrom(1, 2, 3, 4, 4),
    strategy: fc.constantFrom(rolling('25%', '25%'), rolling(1, 0), rolling(0, 1), rolling('100%', 0), {
      type: 'Recreate',
    }),
    revisionHistoryLimit: fc.constantFrom(10, 10, 10, 2),
  }),
  /** Each step is the seconds to wait, and then an action. The longest wait outlasts the deadline. */
  steps: fc.array(fc.tuple(fc.constantFrom(0.2, 1, 2, 3, 3, 5, 5, 12), ACTION), {
    minLength: 7,
    maxLength: 7,
  }),
});

export const storyOf = (seed) => ({ seed, ...fc.sample(STORY, { seed, numRuns: 1, unbiased: true })[0] });
