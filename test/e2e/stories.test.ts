// Stories that nobody wrote, on the real controller. CONTRIBUTING.md says how to run more, and what to do with a failure.
import { mkdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { useCluster } from './harness/use-cluster.ts';
import { storyOf } from './stories/invent.ts';
import { falseReplayOf, recordingOf, shrink } from './stories/keep.ts';
import { PLAIN_STORIES } from './stories/plain.ts';
import { playAll } from './stories/play.ts';
import { brokenBy } from './stories/promises.ts';

const { SEED = 1, STORIES = 40, STORY, KEEP } = process.env;
const AT_ONCE = 40;

const stories = STORY
  ? [JSON.parse(STORY)].flat()
  : Array.from({ length: Number(STORIES) }, (_, index) => storyOf(Number(SEED) + index));
const batches = Array.from({ length: Math.ceil(stories.length / AT_ONCE) }, (_, index) =>
  stories.slice(index * AT_ONCE, (index + 1) * AT_ONCE),
);
if (!STORY) batches[0].push(...PLAIN_STORIES);
const cluster = useCluster();
beforeAll(() => cluster.kubelet.stop());
const [lastWords, advice, codes] = [[], [], []];

const brokeAPromise = (result) => brokenBy(result).length > 0;
const reportOf = (results) =>
  results
    .flatMap((result) => [
      `${result.story.name ?? `Seed ${result.story.seed}`}: ${JSON.stringify(result.story)}`,
      ...brokenBy(result).map(({ promise, how }) => `  ${promise}: ${how}`),
    ])
    .join('\n');

test.for(batches.map((batch) => [batch]))(
  'stories keep every promise, batch %#',
  { timeout: 1_800_000 },
  async ([batch]) => {
    const results = await playAll(cluster, batch);
    lastWords.push(...results.flatMap(({ said }) => said.slice(-2)));
    advice.push(...results.flatMap((result) => result.advice.rounds.map(({ row }) => row)));
    codes.push(...results.flatMap(({ gates }) => gates.map(({ code }) => code)));
    const failed = results.filter(brokeAPromise);
    // A race may never come again, so what happened is saved.
    for (const { story, changes } of failed) {
      const file = join(tmpdir(), `rollout-census-story-${story.seed ?? 'plain'}-${Date.now()}.json`);
      writeFileSync(file, JSON.stringify({ story, changes }));
      console.warn(`The changes of a story that failed are in ${file}`);
    }
    // Stories that were given, and plain ones, are kept as they are.
    for (const result of KEEP ? (STORY ? results : failed) : []) {
      const kept =
        STORY || result.story.outcomes || falseReplayOf(result) ? result : await shrink(cluster, result);
      mkdirSync(KEEP, { recursive: true });
      writeFileSync(
        join(KEEP, `${kept.story.name ?? kept.story.seed}.json`),
        JSON.stringify(recordingOf(kept)),
      );
    }
    expect(failed.length, reportOf(failed)).toBe(0);
  },
);

// Saying nothing would keep most of the promises.
test.runIf(!STORY)('and stalls are seen, advice is given, and gates pass and fail', () => {
  expect(lastWords.filter(({ row }) => row.tags.includes('stalled'))).not.toEqual([]);
  const suspects = advice.flatMap(({ suspect }) => suspect?.kind ?? []);
  const followed = advice.filter(({ rollbackTo }) => rollbackTo).length;
  const counts = [...new Set(suspects)].map(
    (kind) => `${suspects.filter((one) => one === kind).length} ${kind}`,
  );
  console.log(`Ways back followed: ${followed}. Suspects: ${counts.join(', ')}.`);
  expect(followed).toBeGreaterThan(stories.length / 20);
  console.log(`Gates: ${codes.length}, of which ${codes.filter((code) => code === 0).length} passed.`);
  expect(codes).toEqual(expect.arrayContaining([0, 1]));
});
