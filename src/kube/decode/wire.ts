// The fields that are read from the API's objects, under the API's names. Every wire format decodes to these.
import type { Labels, Malformed, Template } from '../../model/objects.js';
import type { Fields } from './protobuf-reader.js';

export type Kind = 'Deployment' | 'ReplicaSet';

type Sparse<T> = { [K in keyof T]?: T[K] | null };

export type WireOwner = Sparse<{
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller: boolean;
}>;

export type WireWrite = Sparse<{ time: number; subresource: string; manager: string; ownsTemplate: boolean }>;

export type WireMetadata = Sparse<{
  name: string;
  namespace: string;
  uid: string;
  resourceVersion: string;
  generation: number;
  creationTimestamp: number;
  deletionTimestamp: number;
  labels: Labels;
  annotations: Labels;
  ownerReferences: WireOwner[];
  managedFields: WireWrite[];
}>;

export type WireCondition = Sparse<{
  type: string;
  status: string;
  reason: string;
  message: string;
  lastUpdateTime: number;
  lastTransitionTime: number;
}>;

export type WireRequirement = Sparse<{ key: string; operator: string; values: string[] }>;
export type WireSelector = Sparse<{ matchLabels: Labels; matchExpressions: WireRequirement[] }>;
export type WireRollingUpdate = Sparse<{ maxSurge: number | string; maxUnavailable: number | string }>;
export type WireStrategy = Sparse<{ type: string; rollingUpdate: WireRollingUpdate }>;

export type WireSpec = Sparse<{
  replicas: number;
  selector: WireSelector;
  template: Template;
  strategy: WireStrategy;
  minReadySeconds: number;
  revisionHistoryLimit: number;
  paused: boolean;
  progressDeadlineSeconds: number;
}>;

export type WireStatus = Sparse<{
  observedGeneration: number;
  replicas: number;
  updatedReplicas: number;
  readyReplicas: number;
  availableReplicas: number;
  unavailableReplicas: number;
  terminatingReplicas: number;
  conditions: WireCondition[];
}>;

export type WireObject = Sparse<{ metadata: WireMetadata; spec: WireSpec; status: WireStatus }>;

/** A kind that can be listed, and that decodes to a `T`. */
export interface Listable<T> {
  kind: string;
  /** Empty for the core group. */
  group: string;
  resource: string;
  /** A longer list is refused. */
  most: number;
  fromPlain: (value: unknown) => T | Malformed;
  /** Null if it is read as JSON only. */
  protobuf: { fields: Fields<WireObject>; convert: (object: WireObject) => T | Malformed } | null;
  /** Items by a stamp that changes when they do, so that each is decoded once. New ones are added. */
  decoded?: Map<string, T>;
}

/** An item that could not be decoded stands as a `Malformed`. */
export type OnItem<T> = (item: T | Malformed) => void;

/** One page of a list. */
export interface Page {
  count: number;
  continueToken: string;
  remaining: number | null;
  /** The highest resource version among the items that were decoded, or 0. */
  newest: number;
}

export interface WireFormat {
  mediaType: string;
  /** Hands over each item as it is decoded, so that few are alive at once. Throws unless the
   * bytes are a whole list of this kind. It may overwrite them. */
  page: <T>(body: Buffer, of: Listable<T>, onItem: OnItem<T>) => Page;
  /** The message of a Status object. Throws if the bytes are not one. */
  statusMessage: (body: Buffer) => string;
}

export const TEMPLATE_HASH_LABEL = 'pod-template-hash';

export function isMalformed(item: unknown): item is Malformed {
  return 'problem' in (item as object);
}

/** Other API groups may have a kind named Deployment too. An object with no `apiVersion` is taken to be ours. */
export function isOfGroup(apiVersion: string | null | undefined, group: string): boolean {
  if (!apiVersion) return true;
  const own = apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
  return own === group || (own === 'extensions' && group === 'apps');
}
