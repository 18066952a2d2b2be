// Names as a person types them, and as `kubectl apply -o name` prints them.
import type { OtherKind } from '../model/workload.js';

const DEPLOYMENT = /^deploy(ments?)?(\.v1)?(\.apps)?\//;

/** kubectl prints any other kind with its group. The dot in that tells it from a namespace. */
const CORE_KINDS = [
  'configmap',
  'endpoints',
  'event',
  'limitrange',
  'namespace',
  'node',
  'persistentvolume',
  'persistentvolumeclaim',
  'pod',
  'podtemplate',
  'replicationcontroller',
  'resourcequota',
  'secret',
  'service',
  'serviceaccount',
];

/** Kinds that run pods, besides Deployments. */
const WORKLOADS = [
  'statefulset',
  'daemonset',
  'replicaset',
  'replicationcontroller',
  'job',
  'cronjob',
  'pod',
  'rollout',
  'deploymentconfig',
  'cloneset',
];

const OTHER_KINDS = new Map<string, OtherKind>([
  ['statefulset.apps', 'StatefulSet'],
  ['daemonset.apps', 'DaemonSet'],
  ['job.batch', 'Job'],
]);

export interface Names {
  /** Each is `NAME` or `NAMESPACE/NAME`. */
  deployments: string[];
  /** Each is `KIND/NAME`, unless there is a namespace called `service`, say, with that Deployment in it. */
  others: string[];
}

export function sortNames(given: readonly string[]): Names {
  // A quoted "$(kubectl apply -o name)" is one argument.
  const names = given.flatMap((text) => text.trim().split(/\s+/)).map((name) => name.replace(DEPLOYMENT, ''));
  return { deployments: names.filter((name) => !isOtherKind(name)), others: names.filter(isOtherKind) };
}

/** Takes `KIND/NAME` or `KIND.GROUP/NAME`. */
export function isWorkload(name: string): boolean {
  return WORKLOADS.includes(name.split(/[./]/)[0] ?? '') || name.startsWith('service.serving.knative.dev/');
}

/** For the kinds that a gate waits for, besides Deployments. Other API groups have kinds of the same names. */
export function otherKindOf(name: string): OtherKind | undefined {
  return OTHER_KINDS.get(name.split('/')[0] ?? '');
}

function isOtherKind(name: string): boolean {
  const kind = /^([a-z][a-z\d.-]*)\/[^/]+$/.exec(name)?.[1] ?? '';
  return kind.includes('.') || CORE_KINDS.includes(kind);
}
