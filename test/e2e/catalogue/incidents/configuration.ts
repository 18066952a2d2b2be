// A ConfigMap or Secret is at fault, and no release asked for anything new of it.
import { answers, cannotMount, crashes, unready } from '../behaviours.ts';
import { mounting } from '../props.ts';
import { NEXT, NO_DB, released, replaced, SAME_FAULT, STALL } from './plots.ts';

export const CONFIGURATION = {
  'checksum-of-a-bad-configmap': {
    play: released({ annotations: { 'checksum/config': 'b'.repeat(64) } }, crashes(), {
      first: { annotations: { 'checksum/config': 'a'.repeat(64) } },
    }),
  },
  'restart-picks-up-a-bad-configmap': {
    async play(stage) {
      await (await stage.web()).restart(crashes());
      await stage.pass(STALL);
    },
  },
  'reloader-rolls-out-a-wrong-password': {
    async play(stage) {
      const env = [{ name: 'STAKATER_DB_SECRET', value: 'c'.repeat(40) }];
      await (await stage.web()).release({ container: { env } }, unready(answers(503)), 'Reloader');
      await stage.pass(STALL);
    },
  },
  'deleted-secret-stops-a-good-release': { play: released(NEXT, NO_DB) },
  'deleted-secret-stops-a-replaced-pod': { noWayBack: SAME_FAULT, play: replaced(NO_DB) },
  'deleted-certificate-stops-a-good-release': {
    play: released(NEXT, cannotMount('secret "tls-cert" not found'), {
      first: mounting({ secret: { secretName: 'tls-cert' } }),
    }),
  },
  'renamed-key-stops-a-scale-up': {
    noWayBack: SAME_FAULT,
    async play(stage) {
      const web = await stage.web(
        mounting({ configMap: { name: 'rules', items: [{ key: 'rules.yaml', path: 'rules' }] } }),
      );
      stage.newPods(cannotMount('configmap references non-existent config key: rules.yaml'));
      await web.scale(6);
      await stage.pass(STALL);
    },
  },
  'replaced-pod-reads-an-edited-configmap': {
    alsoRight: 'environment',
    noWayBack: SAME_FAULT,
    play: replaced(crashes()),
  },
};
