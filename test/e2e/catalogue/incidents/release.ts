// What was released is at fault.
import {
  answers,
  cannotMount,
  cannotPull,
  cannotStart,
  crashes,
  evicted,
  noSuchImage,
  outOfMemory,
  probeFailed,
  rebuilt,
  REFUSED,
  unready,
  waitsIn,
  works,
} from '../behaviours.ts';
import { HOUR, MINUTE } from '../clock.ts';
import { mounting } from '../props.ts';
import { imageOf } from '../service.ts';
import {
  asleep,
  HEALTH,
  LATEST,
  NEXT,
  NO_SURGE,
  nodeOf,
  released,
  SHOP,
  SQL_PROXY,
  STALL,
  WAIT_FOR_DB,
} from './plots.ts';

export const RELEASE = {
  'no-such-tag': { play: released(NEXT, noSuchImage) },
  'unexpanded-image-name': {
    play: released(
      { tag: '${TAG}' },
      cannotStart(
        'InvalidImageName',
        'Failed to apply default image tag "registry.example/shop/web:${TAG}": couldn\'t parse image name "registry.example/shop/web:${TAG}": invalid reference format',
      ),
    ),
  },
  'moved-to-a-private-repository': {
    play: released(
      { container: { image: 'registry.example/platform/web:3' } },
      cannotPull(
        'pull access denied, repository does not exist or may require authorization: server message: insufficient_scope: authorization failed',
      ),
    ),
  },
  'new-build-crashes': { play: released(NEXT, crashes(), { wait: 4 * MINUTE }) },
  'migration-fails-in-init': {
    play: released(
      { ...NEXT, pod: { initContainers: [{ name: 'migrate', image: imageOf('web', 3) }] } },
      crashes({ container: 'migrate' }),
    ),
  },
  'lower-memory-limit': {
    play: released(
      { container: { resources: { requests: { cpu: '100m' }, limits: { memory: '64Mi' } } } },
      outOfMemory(),
    ),
  },
  'request-fits-no-node': {
    play: released({ container: { resources: { requests: { cpu: '8' } } } }, works()),
  },
  'mistyped-node-selector': { play: released({ pod: { nodeSelector: { pool: 'genral' } } }, works()) },
  'probe-path-is-gone': { play: released(NEXT, unready(answers(404))) },
  'liveness-kills-a-slow-start': {
    play: released(
      { container: { livenessProbe: HEALTH } },
      crashes({ after: 30, exitCode: 137, warning: probeFailed('Liveness', REFUSED) }),
    ),
  },
  'needs-a-secret-that-was-never-made': {
    play: released(
      {
        ...NEXT,
        container: { env: [{ name: 'KEY', valueFrom: { secretKeyRef: { name: 'psp', key: 'key' } } }] },
      },
      cannotStart('CreateContainerConfigError', 'secret "psp" not found'),
    ),
  },
  'mounts-a-configmap-that-was-never-made': {
    play: released(
      { ...NEXT, ...mounting({ configMap: { name: 'pricing-rules' } }) },
      cannotMount('configmap "pricing-rules" not found'),
    ),
  },
  'mounts-a-claim-that-was-never-made': {
    play: released({ ...NEXT, ...mounting({ persistentVolumeClaim: { claimName: 'uploads' } }) }, works()),
  },
  'new-image-runs-as-root': {
    play: released(
      NEXT,
      cannotStart('CreateContainerConfigError', 'container has runAsNonRoot and image will run as root'),
      {
        first: { pod: { securityContext: { runAsNonRoot: true } } },
      },
    ),
  },
  'crashes-after-start-with-no-probe': {
    play: released(NEXT, crashes({ after: 8, readyAfter: 1 }), {
      first: { replicas: 1, container: { readinessProbe: undefined } },
      wait: 2 * MINUTE,
    }),
  },
  'half-the-pods-crash': {
    async play(stage) {
      const web = await stage.web({ replicas: 6 });
      await web.release(NEXT);
      await stage.pass(10 * MINUTE);
      const oneOnEachNode = new Map(web.pods().map((pod) => [nodeOf(pod), pod]));
      await stage.strike(oneOnEachNode.values(), crashes());
      await stage.pass(5 * MINUTE);
    },
  },
  'leak-kills-it-every-half-hour': {
    play: released(NEXT, outOfMemory({ after: 30 * MINUTE, readyAfter: 2 * MINUTE }), {
      first: { replicas: 1 },
      wait: 2 * HOUR + MINUTE,
    }),
  },
  'outgrows-its-storage-limit': {
    play: released(
      NEXT,
      evicted(
        'Pod ephemeral local storage usage exceeds the total limit of containers 20Mi. ',
        2 * MINUTE,
        works(),
      ),
      {
        first: { replicas: 1, container: { resources: { limits: { 'ephemeral-storage': '20Mi' } } } },
        wait: 8 * MINUTE + 5,
      },
    ),
  },
  'latest-pushed-then-restart': {
    async play(stage) {
      const web = await stage.web(LATEST, { labels: { team: 'shop' } });
      await web.restart(rebuilt(crashes()));
      await stage.pass(STALL);
    },
  },
  'recreate-with-a-bad-build': {
    play: released(NEXT, crashes(), { first: { strategy: { type: 'Recreate' } }, wait: 4 * MINUTE }),
  },
  'stuck-since-last-night': { play: released(NEXT, crashes(), { wait: 9 * HOUR }) },
  'the-fix-is-bad-too': {
    neverBackTo: 3,
    async play(stage) {
      const web = await stage.web();
      await web.release(NEXT, crashes());
      await stage.pass(15 * MINUTE);
      await web.release({ tag: '4' }, crashes());
      await stage.pass(5 * MINUTE);
    },
  },
  'bad-release-is-restarted': {
    neverBackTo: 3,
    async play(stage) {
      const web = await stage.web();
      await web.release(NEXT, crashes());
      await stage.pass(6 * MINUTE);
      await web.restart(crashes());
      await stage.pass(5 * MINUTE);
    },
  },
  'one-bad-library-in-three-releases': {
    async play(stage) {
      for (const service of await stage.established(SHOP.slice(0, 3), { replicas: 2, strategy: NO_SURGE }))
        await service.release(NEXT, crashes());
      await stage.pass(5 * MINUTE);
    },
  },
  'bad-build-on-nodes-whose-clocks-are-behind': {
    play(stage) {
      stage.kubelets.clockError = -7 * MINUTE;
      return released(NEXT, crashes(), { wait: 4 * MINUTE })(stage);
    },
  },
  'bad-build-during-a-drain': {
    neverBackTo: 1,
    async play(stage) {
      const web = await stage.web({ replicas: 8 });
      await stage.drain(...stage.nodes.slice(1));
      await web.release(NEXT, crashes());
      await stage.pass(4 * MINUTE);
    },
  },
  'paused-canary-crashes': {
    neverBackTo: 1,
    async play(stage) {
      const web = await stage.web({ replicas: 4 });
      await web.release(NEXT, crashes({ after: 40, readyAfter: 10 }));
      await web.pause();
      await stage.pass(5 * MINUTE);
    },
  },
  'bad-build-is-deployed-again-after-its-undo': {
    neverBackTo: 1,
    async play(stage) {
      const web = await stage.web();
      await web.release(NEXT, crashes());
      await stage.pass(5 * MINUTE);
      await web.undo();
      await stage.pass(3 * MINUTE);
      await web.release(NEXT);
      await stage.pass(4 * MINUTE);
    },
  },
  'second-undo-returns-to-the-bad-build': {
    neverBackTo: 1,
    async play(stage) {
      const web = await stage.web({ strategy: { type: 'Recreate' } });
      await web.release(NEXT, crashes());
      await stage.pass(5 * MINUTE);
      await web.undo();
      await stage.pass(MINUTE);
      await web.undo();
      await stage.pass(4 * MINUTE);
    },
  },
  'new-sidecar-crashes': { play: released(SQL_PROXY, crashes({ container: 'sql-proxy' })) },
  'new-init-waits-for-a-mistyped-host': { play: released(WAIT_FOR_DB, waitsIn('wait-for-db')) },
  'first-rollout-crashes': {
    async play(stage) {
      stage.newPods(crashes());
      await stage.service().create({ tag: '1' });
      await stage.pass(4 * MINUTE);
    },
  },
  'bad-build-released-at-zero-wakes-up': {
    neverBackTo: 1,
    async play(stage) {
      const web = await asleep(stage);
      await web.release(NEXT, crashes());
      await stage.pass(2 * HOUR);
      await web.scale(3);
      await stage.pass(4 * MINUTE);
    },
  },
  'autoscaler-grows-a-stuck-bad-build': {
    neverBackTo: 1,
    async play(stage) {
      const web = await stage.web({ replicas: 4 });
      await web.release(NEXT, crashes());
      await stage.pass(3 * MINUTE);
      await web.scale(10);
      await stage.pass(5);
    },
  },
};
