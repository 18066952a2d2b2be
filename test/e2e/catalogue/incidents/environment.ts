// Something around the Deployment is at fault, and the release is not.
import {
  answers,
  cannotPull,
  crashes,
  creating,
  cutOff,
  noSuchImage,
  outOfMemory,
  some,
  TIMED_OUT,
  unready,
  waitsIn,
} from '../behaviours.ts';
import { DAY, MINUTE } from '../clock.ts';
import { claim, injector, quota } from '../props.ts';
import {
  asleep,
  fillingEveryNode,
  FILLS_A_NODE,
  NEXT,
  NO_ADDRESS,
  nodeOf,
  OLD_CODE,
  released,
  replaced,
  SAME_FAULT,
  SHOP,
  SQL_PROXY,
  STALL,
  struck,
  WAIT_FOR_DB,
} from './plots.ts';

export const ENVIRONMENT = {
  'registry-unreachable': {
    play: released(
      NEXT,
      cannotPull(
        'failed to do request: Head "https://registry.example/v2/shop/web/manifests/3": dial tcp: lookup registry.example: no such host',
      ),
    ),
  },
  'pull-token-has-expired': {
    play: released(
      NEXT,
      cannotPull('failed to authorize: failed to fetch oauth token: unexpected status: 401 Unauthorized'),
      {
        first: { pod: { imagePullSecrets: [{ name: 'registry' }] } },
      },
    ),
  },
  'registry-throttles-a-replaced-pod': {
    noWayBack: SAME_FAULT,
    play: replaced(
      cannotPull(
        'unexpected status from HEAD request to https://registry.example/v2/shop/web/manifests/2: 429 Too Many Requests',
      ),
    ),
  },
  'registry-pruned-the-running-tag': { noWayBack: SAME_FAULT, play: replaced(noSuchImage) },
  'database-down-all-unready': { noWayBack: OLD_CODE, play: struck(unready(answers(503)), 3 * MINUTE) },
  'database-down-all-crash': { noWayBack: OLD_CODE, play: struck(crashes(), 6 * MINUTE) },
  'traffic-outgrows-the-memory-limit': {
    noWayBack: OLD_CODE,
    play: struck(outOfMemory({ after: 25, readyAfter: 10 }), 3 * MINUTE),
  },
  'database-down-soon-after-a-good-release': {
    async play(stage) {
      const web = await stage.web();
      await web.release(NEXT);
      await stage.pass(40 * MINUTE);
      await stage.strike(web.pods(), unready(answers(503)));
      await stage.pass(3 * MINUTE);
    },
  },
  'database-down-during-a-good-release': {
    neverBackTo: 1,
    async play(stage) {
      const web = await stage.web({ replicas: 4 });
      await web.release(NEXT);
      await stage.pass(20);
      stage.newPods(unready(answers(503)));
      await stage.strike(web.pods(), unready(answers(503)));
      await stage.pass(5 * MINUTE);
    },
  },
  'restarted-while-the-database-is-down': {
    noWayBack: OLD_CODE,
    async play(stage) {
      const web = await stage.web();
      await stage.strike(web.pods(), unready(answers(503)));
      await stage.pass(8 * MINUTE);
      await web.restart(unready(answers(503)));
      await stage.pass(5 * MINUTE);
    },
  },
  'wide-outage-after-one-release': {
    noWayBack: OLD_CODE,
    async play(stage) {
      const services = await stage.established(SHOP, { replicas: 2 });
      await services[0].release(NEXT);
      await stage.pass(10 * MINUTE);
      for (const service of services) {
        await stage.strike(service.pods(), unready(TIMED_OUT));
        await stage.pass(5);
      }
      await stage.pass(3 * MINUTE);
    },
  },
  'injected-init-fails': {
    async play(stage) {
      const web = await stage.web();
      await injector(stage, 'initContainers', 'mesh-check');
      await web.release(NEXT, crashes({ container: 'mesh-check' }));
      await stage.pass(STALL);
    },
  },
  'injected-sidecar-crashes-after-a-restart': {
    async play(stage) {
      await injector(stage, 'containers', 'mesh-proxy');
      await (await stage.web()).restart(crashes({ container: 'mesh-proxy' }));
      await stage.pass(STALL);
    },
  },
  'admission-webhook-is-down': {
    async play(stage) {
      const web = await stage.web();
      (await injector(stage, 'containers', 'mesh-proxy')).isDown = true;
      await web.release(NEXT);
      await stage.pass(STALL);
    },
  },
  'quota-has-no-room-for-the-surge': {
    async play(stage) {
      const web = await stage.web();
      await quota(stage, { pods: 3 });
      await web.release(NEXT);
      await stage.pass(STALL);
    },
  },
  'cluster-has-no-room-for-the-surge': {
    async play(stage) {
      const web = await fillingEveryNode(stage);
      await web.release(NEXT);
      await stage.pass(STALL);
    },
  },
  'old-pods-hold-every-node': {
    async play(stage) {
      const apart = { labelSelector: { matchLabels: { app: 'web' } }, topologyKey: 'kubernetes.io/hostname' };
      const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [apart] } };
      const web = stage.service();
      await web.create({ tag: '1', labels: { version: '1' }, pod: { affinity } });
      await stage.pass(3 * DAY);
      await web.release({ tag: '2', labels: { version: '2' } });
      await stage.pass(STALL);
    },
  },
  'old-pod-holds-the-disk': {
    async play(stage) {
      const web = await stage.web({ replicas: 1, ...(await claim(stage, 'ReadWriteOnce')) });
      const [old] = web.pods();
      await stage.editNode(nodeOf(old), { unschedulable: true });
      await stage.pass(MINUTE);
      const held = `Multi-Attach error for volume "pv-${stage.namespace}" Volume is already used by pod(s) ${old.metadata.name}`;
      await web.release(NEXT, creating(['FailedAttachVolume', held, 'attachdetach-controller']));
      await stage.pass(STALL);
    },
  },
  'file-server-is-down-during-a-release': {
    async play(stage) {
      const web = await stage.web(await claim(stage, 'ReadWriteMany'));
      const failure = `MountVolume.SetUp failed for volume "pv-${stage.namespace}" : rpc error: code = DeadlineExceeded desc = context deadline exceeded`;
      await web.release(NEXT, creating(['FailedMount', failure]));
      await stage.pass(STALL);
    },
  },
  'subnet-has-no-addresses-left': { play: released(NEXT, NO_ADDRESS, { first: { replicas: 8 } }) },
  'two-nodes-drained-with-no-room-left': {
    noWayBack: SAME_FAULT,
    async play(stage) {
      await fillingEveryNode(stage);
      await stage.drain(...stage.nodes.slice(1));
      await stage.pass(STALL);
    },
  },
  'rollback-from-a-few-crashes-gets-stuck': {
    neverBackTo: 3,
    // The release was bad, and is being left. What stops the rollback is that the database takes no more clients.
    async play(stage) {
      const web = await stage.web({ replicas: 8 });
      await web.release(NEXT);
      await stage.pass(10 * MINUTE);
      await stage.strike(
        [...new Map(web.pods().map((pod) => [nodeOf(pod), pod])).values()].slice(1),
        crashes(),
      );
      await stage.pass(5 * MINUTE);
      stage.newPods(some((_, before) => before >= 3, unready(answers(503))));
      await web.undo();
      await stage.pass(STALL);
    },
  },
  'autoscaler-outgrows-the-cluster-after-a-good-release': {
    noWayBack: SAME_FAULT,
    async play(stage) {
      const web = await stage.web({ ...FILLS_A_NODE, replicas: 2 });
      await web.release(NEXT);
      await stage.pass(5 * MINUTE);
      await web.scale(6);
      await stage.pass(STALL);
    },
  },
  'autoscaler-uses-up-the-connections-after-a-good-release': {
    noWayBack: SAME_FAULT,
    async play(stage) {
      const web = await stage.web();
      await web.release(NEXT);
      await stage.pass(20 * MINUTE);
      stage.newPods(crashes());
      await web.scale(9);
      await stage.pass(4 * MINUTE);
    },
  },
  'zone-fails-soon-after-a-good-release': {
    noWayBack: OLD_CODE,
    async play(stage) {
      const web = await stage.web({ replicas: 6 });
      await web.release(NEXT);
      await stage.pass(5 * MINUTE);
      await stage.strike(
        web.pods().filter((pod) => nodeOf(pod) !== stage.nodes[0]),
        cutOff,
      );
      await stage.pass(4 * MINUTE);
    },
  },
  'spot-nodes-are-taken-during-a-release-that-asks-for-less': {
    noWayBack: SAME_FAULT,
    async play(stage) {
      const web = await stage.web({ ...FILLS_A_NODE, replicas: 2 });
      await web.release({ ...NEXT, container: { resources: { requests: { cpu: '2500m' } } } });
      await stage.pass(5);
      await stage.drain(...new Set(web.pods().slice(1).map(nodeOf)));
      await stage.pass(STALL);
    },
  },
  'old-init-waits-for-the-database-during-a-release': {
    play: released(NEXT, waitsIn('wait-for-db'), { first: WAIT_FOR_DB }),
  },
  'old-sidecar-is-refused-during-a-release': {
    play: released(NEXT, crashes({ container: 'sql-proxy' }), { first: SQL_PROXY }),
  },
  'wakes-up-while-the-database-is-down': {
    noWayBack: OLD_CODE,
    async play(stage) {
      const web = await asleep(stage);
      stage.newPods(crashes());
      await web.scale(3);
      await stage.pass(4 * MINUTE);
    },
  },
  'first-rollout-meets-a-full-quota': {
    async play(stage) {
      await quota(stage, { pods: 1 });
      await stage.service().create({ tag: '1' });
      await stage.pass(STALL);
    },
  },
  'database-down-soon-after-an-undo': {
    noWayBack: OLD_CODE,
    async play(stage) {
      const web = await stage.web();
      await web.release(NEXT);
      await stage.pass(20 * MINUTE);
      await web.undo();
      await stage.pass(5 * MINUTE);
      await stage.strike(web.pods(), crashes());
      await stage.pass(4 * MINUTE);
    },
  },
  'hotfix-while-the-database-is-down': {
    noWayBack: OLD_CODE,
    async play(stage) {
      const web = await stage.web();
      await stage.strike(web.pods(), crashes());
      await stage.pass(15 * MINUTE);
      await web.release(NEXT, crashes());
      await stage.pass(4 * MINUTE);
    },
  },
  'recreated-by-a-hotfix-while-the-database-is-down': {
    noWayBack: OLD_CODE,
    async play(stage) {
      const web = await stage.web({ strategy: { type: 'Recreate' } });
      await stage.strike(web.pods(), crashes());
      await stage.pass(15 * MINUTE);
      await web.release(NEXT, crashes());
      await stage.pass(4 * MINUTE);
    },
  },
  'recreated-by-a-restart-while-the-database-is-down': {
    noWayBack: OLD_CODE,
    async play(stage) {
      const web = await stage.web({ strategy: { type: 'Recreate' } });
      await stage.strike(web.pods(), crashes());
      await stage.pass(15 * MINUTE);
      await web.restart(crashes());
      await stage.pass(4 * MINUTE);
    },
  },
  'wide-outage-and-one-mistyped-tag': {
    noWayBack: OLD_CODE,
    except: { web: { truth: 'release', neverBackTo: 1 } },
    async play(stage) {
      const [web, ...others] = await stage.established(['web', ...SHOP], { replicas: 2 });
      for (const service of others) await stage.strike(service.pods(), unready(TIMED_OUT));
      await stage.pass(MINUTE);
      await web.release(NEXT, noSuchImage);
      await stage.pass(4 * MINUTE);
    },
  },
  'bad-build-takes-its-callers-down': {
    noWayBack: OLD_CODE,
    except: { web: { truth: 'release', neverBackTo: 1 } },
    async play(stage) {
      const first = { replicas: 2, strategy: { type: 'Recreate' } };
      const [web, ...callers] = await stage.established(['web', ...SHOP], first);
      await web.release(NEXT, crashes());
      await stage.pass(30);
      for (const service of callers) await stage.strike(service.pods(), unready(answers(503)));
      await stage.pass(4 * MINUTE);
    },
  },
};
