// What several incidents have in common.
import { cannotStart, noNetwork, some } from '../behaviours.ts';
import { DAY, HOUR, MINUTE } from '../clock.ts';

/** Long enough for the progress deadline to pass. */
export const STALL = 12 * MINUTE;
export const NEXT = { tag: '3' };
export const LATEST = { tag: 'latest', container: { imagePullPolicy: 'Always' } };
export const NO_SURGE = { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } };
export const FILLS_A_NODE = { container: { resources: { requests: { cpu: '3' } } } };
export const HEALTH = { httpGet: { path: '/healthz', port: 8080 } };
export const SHOP = ['cart', 'checkout', 'search', 'accounts', 'stock'];
export const WAIT_FOR_DB = { pod: { initContainers: [{ name: 'wait-for-db', image: 'busybox:1.37' }] } };
export const SQL_PROXY = { sidecar: { name: 'sql-proxy', image: 'registry.example/tools/sql-proxy:2' } };
export const NO_DB = cannotStart('CreateContainerConfigError', 'secret "db" not found');
export const NO_ADDRESS = noNetwork(
  'plugin type="bridge" failed (add): failed to allocate for range 0: no IP addresses available in range set: 10.0.1.1-10.0.1.254',
);
export const OLD_CODE = 'It would put older code in place of pods that recover by themselves.';
export const SAME_FAULT = 'The older pods would meet the same fault, and those that serve could be lost.';

export const nodeOf = (pod) => pod.spec.nodeName;
export const onNode = (node, behaviour) => some((pod) => nodeOf(pod) === node, behaviour);

/** An established service gets a release, whose pods behave so, and someone looks after `wait`. */
export const released =
  (change, behaviour, { wait = STALL, first } = {}) =>
  async (stage) => {
    await (await stage.web(first)).release(change, behaviour);
    await stage.pass(wait);
  };

/** Every pod of an established service begins to behave so. */
export const struck = (behaviour, wait, first?) => async (stage) => {
  await stage.strike((await stage.web(first)).pods(), behaviour);
  await stage.pass(wait);
};

/** One pod of an established service is replaced, and the new one behaves so. */
export const replaced = (behaviour, first?) => async (stage) => {
  const web = await stage.web(first);
  stage.newPods(behaviour);
  await stage.remove(web.pods().slice(0, 1));
  await stage.pass(STALL);
};

/** An established service that has since grown to one large pod on each node. */
export const fillingEveryNode = async (stage) => {
  const web = await stage.web({ ...FILLS_A_NODE, replicas: 2 });
  await web.scale(3);
  await stage.pass(DAY);
  return web;
};

/** One node of three fails the pods that run on it. */
export const sickNode = (behaviour, wait) => async (stage) => {
  const web = await fillingEveryNode(stage);
  const [pod] = web.pods();
  await stage.strike([pod], behaviour);
  await stage.pass(wait);
  return nodeOf(pod);
};

/** An established service that is scaled to zero for the night. */
export const asleep = async (stage) => {
  const web = await stage.web();
  await web.scale(0);
  await stage.pass(8 * HOUR);
  return web;
};
