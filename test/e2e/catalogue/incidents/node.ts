// One node is at fault. Each incident returns its name.
import { cannotPull, crashes, cutOff, rejected, TIMED_OUT, unready } from '../behaviours.ts';
import { MINUTE } from '../clock.ts';
import {
  fillingEveryNode,
  FILLS_A_NODE,
  NEXT,
  NO_ADDRESS,
  nodeOf,
  OLD_CODE,
  onNode,
  SHOP,
  sickNode,
  STALL,
} from './plots.ts';

export const NODE = {
  'node-stops-answering': { noWayBack: OLD_CODE, play: sickNode(cutOff, 4 * MINUTE) },
  'node-loses-its-route-to-the-database': { noWayBack: OLD_CODE, play: sickNode(unready(TIMED_OUT), STALL) },
  'node-rejects-every-pod': {
    noWayBack: OLD_CODE,
    async play(stage) {
      const web = await fillingEveryNode(stage);
      const [pod] = web.pods();
      stage.newPods(
        rejected('UnexpectedAdmissionError', 'Allocate failed due to no healthy devices present'),
      );
      await stage.remove([pod]);
      await stage.pass(8);
      return nodeOf(pod);
    },
  },
  'one-node-crashes-a-good-release': {
    async play(stage) {
      const web = await stage.web({ ...FILLS_A_NODE, strategy: { type: 'Recreate' } });
      await web.release(NEXT, onNode(stage.nodes[1], crashes({ exitCode: 139 })));
      await stage.pass(STALL);
      return stage.nodes[1];
    },
  },
  'one-node-has-no-addresses-left': {
    noWayBack: OLD_CODE,
    async play(stage) {
      const web = await stage.web({ ...FILLS_A_NODE, replicas: 1 });
      const sick = stage.nodes.find((node) => node !== nodeOf(web.pods()[0]));
      stage.newPods(onNode(sick, NO_ADDRESS));
      await web.scale(3);
      await stage.pass(STALL);
      return sick;
    },
  },
  'one-node-has-no-disk-for-the-image': {
    async play(stage) {
      const web = await stage.web({ ...FILLS_A_NODE, strategy: { type: 'Recreate' } });
      const full = cannotPull(
        'write /var/lib/containerd/io.containerd.content.v1.content/ingest/data: no space left on device',
      );
      await web.release(NEXT, onNode(stage.nodes[2], full));
      await stage.pass(STALL);
      return stage.nodes[2];
    },
  },
  'spot-node-vanishes-under-a-good-release': {
    async play(stage) {
      const web = await stage.web({ ...FILLS_A_NODE, replicas: 2 });
      await web.release(NEXT);
      await stage.pass(15);
      const [, fresh] = web.pods();
      await stage.strike([fresh], cutOff);
      await stage.pass(4 * MINUTE);
      return nodeOf(fresh);
    },
  },
  'new-node-has-no-dns-for-a-scale-up': {
    noWayBack: OLD_CODE,
    async play(stage) {
      const [sick, ...full] = stage.nodes;
      await stage.editNode(sick, { unschedulable: true });
      const web = await stage.web();
      await web.release(NEXT);
      await stage.pass(10 * MINUTE);
      await stage.editNode(sick, { unschedulable: false });
      for (const node of full) await stage.editNode(node, { unschedulable: true });
      await stage.pass(2);
      stage.newPods(onNode(sick, crashes()));
      await web.scale(6);
      await stage.pass(4 * MINUTE);
      return sick;
    },
  },
  'node-under-five-services-stops-answering': {
    noWayBack: OLD_CODE,
    async play(stage) {
      const [sick] = stage.nodes;
      const pod = { nodeSelector: { 'kubernetes.io/hostname': sick } };
      const services = await stage.established(SHOP, { replicas: 1, pod });
      await services[0].release(NEXT);
      await stage.pass(5 * MINUTE);
      await stage.strike(
        services.flatMap((service) => service.pods()),
        cutOff,
      );
      await stage.pass(4 * MINUTE);
      return sick;
    },
  },
};
