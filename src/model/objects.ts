// What is kept of the cluster's objects. Times are milliseconds since the epoch; null is unknown.

export type Labels = Readonly<Record<string, string>>;

/** One term of a label selector, under the API's names. */
export interface Requirement {
  key: string;
  operator: 'In' | 'NotIn' | 'Exists' | 'DoesNotExist' | 'Gt' | 'Lt';
  values: readonly string[];
}
export type Selector = readonly Requirement[];

/** What the API server recorded of an object, by its own clock and to the second. */
export interface Stamps {
  generation: number;
  createdAt: number | null;
  /** The newest `managedFields` time of anything but the status. A write that only removes a field leaves it. */
  specWrittenAt: number | null;
  /** The newest `managedFields` time of the status. */
  statusWrittenAt: number | null;
}

export interface Container {
  name: string;
  image: string;
}

/** All that survives of a pod template, which may hold secrets. */
export interface Template {
  /** Equal for equal templates read in the same wire format, whatever their `pod-template-hash`. */
  fingerprint: string;
  containers: Container[];
  initContainers: Container[];
}

export interface Condition {
  type: string;
  status: string;
  reason: string | null;
  message: string | null;
  updatedAt: number | null;
  changedAt: number | null;
}

export interface Counts {
  current: number;
  updated: number;
  ready: number;
  available: number;
}

/** Surge and unavailability are as stored: a count, or a percentage such as `25%`. */
export type Strategy =
  { type: 'Recreate' } | { type: 'RollingUpdate'; maxSurge: string; maxUnavailable: string };

export const MANAGED_BY_LABEL = 'app.kubernetes.io/managed-by';

/** The tool that deployed something, and so has its own way back. */
export interface Manager {
  /** `label` is only a word in the managed-by label: a chart that was merely rendered has that too. */
  kind: 'operator' | 'flagger' | 'argo' | 'flux_helm' | 'flux_kustomize' | 'helm' | 'label';
  tool: string;
  /** The tool's own name for what it deployed, such as a Helm release. */
  release: string | null;
  /** Where the tool keeps that, which need not be the Deployment's namespace. */
  namespace: string | null;
}

/** A field manager that owns some of the template, with the time of its last change to any field. */
export interface Writer {
  name: string;
  at: number;
}

/** The field managers of each tool. Argo CD also has `argocd-server`, but that is a person in its UI. */
export const WRITES_AS: Partial<Record<Manager['kind'], RegExp>> = {
  argo: /^argocd-(?:application-)?controller$/,
  flux_helm: /^helm-controller$/,
  flux_kustomize: /^kustomize-controller$/,
  helm: /helm(?!-controller)/i,
};

export interface Deployment extends Stamps {
  uid: string;
  namespace: string;
  name: string;
  resourceVersion: string;
  revision: number | null;
  labels: Labels;
  manager: Manager | null;
  writers: readonly Writer[];
  /** When its mute annotation runs out: Infinity for `true`. */
  mutedUntil: number | 'unreadable' | null;
  deleting: boolean;
  desired: number;
  paused: boolean;
  strategy: Strategy;
  /** Null when the progress deadline is disabled. */
  deadlineSeconds: number | null;
  minReadySeconds: number;
  /** How many old sets the controller keeps. */
  historyLimit: number;
  selector: Selector;
  template: Template;
  observedGeneration: number;
  /** Null when the status is empty. */
  counts: Counts | null;
  /** The pods that its sets want, less those available; never below 0. */
  unavailable: number;
  terminating: number | null;
  conditions: Condition[];
}

/** Nine sets in ten are old and empty, so what is kept of those decides how much memory a fleet takes. */
export interface ReplicaSet extends Stamps {
  name: string;
  /** What its pods are found by: its UID and its `pod-template-hash` label. Null while it is empty. */
  podKeys: { uid: string; hash: string | null } | null;
  revision: number | null;
  /** The numbers that it had before rollbacks returned to it, oldest first. */
  earlierRevisions: readonly number[];
  /** How many pods its Deployment wanted when the controller last scaled it. */
  sizedFor: number | null;
  /** `digest` tells two apart, since `text` leaves most of a command line out. */
  changeCause: { text: string; digest: string } | null;
  template: Template;
  desired: number;
  /** Its status is about its present spec. */
  observed: boolean;
  current: number;
  ready: number;
  available: number;
  /** The message of a ReplicaFailure condition that is True. */
  failure: string | null;
}

/** A ReplicaSet as it is listed. Once its Deployment is found, only `set` is kept. */
export interface ListedSet {
  uid: string;
  namespace: string;
  name: string;
  labels: Labels;
  controller: { uid: string; isDeployment: boolean } | null;
  set: ReplicaSet;
}

/** An object that could not be understood and was left out. */
export interface Malformed {
  kind: string;
  namespace: string | null;
  name: string | null;
  uid: string | null;
  problem: string;
}

/** A Deployment with the ReplicaSets that it owns, newest first. */
export interface Family {
  deployment: Deployment;
  sets: ReplicaSet[];
}

export interface Failure {
  reason: string;
  message: string;
  remedy: string;
}

/** The whole of one scope. */
export interface Listing {
  families: Family[];
  /** Sets with no controller, or whose Deployment is gone. */
  orphans: ListedSet[];
  malformed: Malformed[];
  /** The API server's `Date` header less `steadyNow()`. Null for a file, or if it sent none. */
  clockOffset: number | null;
  /** For a dump: the newest time in it, or null if it has none. */
  dumpedAt?: number | null;
  /** Why it cannot pass for the whole, although what it holds is worth showing. */
  doubt?: Failure;
}

export function conditionOf(deployment: Deployment, type: string): Condition | undefined {
  return deployment.conditions.find((condition) => condition.type === type);
}

export function allContainers({ containers, initContainers }: Template): Container[] {
  return [...containers, ...initContainers];
}

export function containerIn(template: Template, name: string | null | undefined): Container | undefined {
  return allContainers(template).find((container) => container.name === name);
}

export function haveSameImages(one: Template, other: Template): boolean {
  return imagesOf(one).join() === imagesOf(other).join();
}

export function imagesOf(template: Template): string[] {
  return allContainers(template).map((container) => container.image);
}

/** Those of its labels that --deployment-labels names. An empty one is as good as absent, as in Prometheus. */
export function chosenLabels(labels: Labels, keys: readonly string[]): Labels {
  return Object.fromEntries(
    keys.flatMap((key) => (Object.hasOwn(labels, key) && labels[key] ? [[key, labels[key]]] : [])),
  );
}

export function fullName({ namespace, name }: { namespace: string; name: string }): string {
  return `${namespace}/${name}`;
}

export function isLive(set: ReplicaSet): boolean {
  return set.desired > 0 || set.current > 0;
}

export function isPending(deployment: Deployment): boolean {
  return deployment.counts === null || deployment.generation > deployment.observedGeneration;
}

export function hasTemplateOf(deployment: Deployment, set: ReplicaSet): boolean {
  return set.template.fingerprint === deployment.template.fingerprint;
}

export function total(
  sets: readonly ReplicaSet[],
  count: 'desired' | 'current' | 'ready' | 'available',
): number {
  return sets.reduce((sum, set) => sum + set[count], 0);
}

/** Of its page, from the root of the site. */
export function pathOf({ namespace, name }: Deployment): string {
  return `deployments/${[namespace, name].map((part) => encodeURIComponent(part.toWellFormed())).join('/')}`;
}
