// Pods are short for a while, and come right by themselves.
import { works } from '../behaviours.ts';
import { MINUTE } from '../clock.ts';
import { NEXT, nodeOf, OLD_CODE, released } from './plots.ts';

export const NOTHING = {
  'only-pod-is-moved': {
    noWayBack: OLD_CODE,
    async play(stage) {
      const web = await stage.web({ replicas: 1 });
      stage.newPods(works(2 * MINUTE));
      await stage.drain(nodeOf(web.pods()[0]));
      await stage.pass(MINUTE);
    },
  },
  'drain-soon-after-a-good-release': {
    noWayBack: OLD_CODE,
    async play(stage) {
      const web = await stage.web({ replicas: 2 });
      await web.release(NEXT, works(90));
      await stage.pass(15 * MINUTE);
      await stage.drain(nodeOf(web.pods()[0]));
      await stage.pass(MINUTE);
    },
  },
  'scale-up-is-warming-up': {
    noWayBack: OLD_CODE,
    async play(stage) {
      const web = await stage.web({ replicas: 2 });
      stage.newPods(works(2 * MINUTE));
      await web.scale(8);
      await stage.pass(MINUTE);
    },
  },
  'recreate-is-warming-up': {
    play: released(NEXT, works(2 * MINUTE), { first: { strategy: { type: 'Recreate' } }, wait: MINUTE }),
  },
  'good-canary-is-paused': {
    async play(stage) {
      const web = await stage.web({ replicas: 4 });
      await web.release(NEXT);
      await web.pause();
      await stage.pass(30 * MINUTE);
    },
  },
};
