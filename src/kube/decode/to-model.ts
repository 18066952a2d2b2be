// From the API's shape to the model, with the defaults that the API server would apply to a plain manifest.
import type {
  Deployment,
  ListedSet,
  Malformed,
  ReplicaSet,
  Selector,
  Strategy,
  Template,
} from '../../model/objects.js';
import { MUTE_ANNOTATION, parseMute } from '../../model/mute.js';
import { isOperator } from '../../model/selector.js';
import { CHANGE_CAUSE, changeCauseOf } from './change-cause.js';
import { MANAGER_ANNOTATIONS, managerOf } from './manager.js';
import {
  isMalformed,
  isOfGroup,
  TEMPLATE_HASH_LABEL,
  type Kind,
  type WireMetadata,
  type WireObject,
  type WireSelector,
  type WireStrategy,
} from './wire.js';

const REVISION = 'deployment.kubernetes.io/revision';
const REVISION_HISTORY = 'deployment.kubernetes.io/revision-history';
const SIZED_FOR = 'deployment.kubernetes.io/desired-replicas';
export const ANNOTATIONS_READ: ReadonlySet<string> = new Set([
  REVISION,
  REVISION_HISTORY,
  SIZED_FOR,
  CHANGE_CAUSE,
  MUTE_ANNOTATION,
  ...MANAGER_ANNOTATIONS,
]);

const NONE: readonly never[] = [];
const DEADLINE_DISABLED = 2_147_483_647;

export interface Models {
  Deployment: Deployment;
  ReplicaSet: ListedSet;
}

class Problem extends Error {}

export function toModel<K extends Kind>(kind: K, item: WireObject | Malformed): Models[K] | Malformed {
  if (isMalformed(item)) return item;
  try {
    return CONVERTERS[kind](item);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    const { namespace, name, uid } = item.metadata ?? {};
    return {
      kind,
      namespace: namespace ?? null,
      name: name ?? null,
      uid: uid ?? null,
      problem: error.message,
    };
  }
}

const CONVERTERS: { [K in Kind]: (object: WireObject) => Models[K] } = {
  Deployment: toDeployment,
  ReplicaSet: toReplicaSet,
};

function toDeployment(object: WireObject): Deployment {
  const { metadata, uid, namespace, name, template } = essentials(object);
  const { spec, status } = object;
  const counts = {
    current: status?.replicas ?? 0,
    updated: status?.updatedReplicas ?? 0,
    ready: status?.readyReplicas ?? 0,
    available: status?.availableReplicas ?? 0,
  };
  const signs = [status?.observedGeneration, status?.conditions?.length, status?.unavailableReplicas];
  const deadline = spec?.progressDeadlineSeconds ?? 600;
  return {
    uid,
    namespace,
    name,
    resourceVersion: metadata.resourceVersion ?? '',
    generation: metadata.generation ?? 0,
    createdAt: metadata.creationTimestamp ?? null,
    specWrittenAt: writtenAt(metadata, false),
    statusWrittenAt: writtenAt(metadata, true),
    revision: wholeNumber(metadata.annotations?.[REVISION]),
    labels: metadata.labels ?? {},
    manager: managerOf({ ...metadata, namespace }),
    writers: (metadata.managedFields ?? NONE).flatMap(({ manager, time, ownsTemplate }) =>
      ownsTemplate && manager && time ? { name: manager, at: time } : NONE,
    ),
    mutedUntil: parseMute(metadata.annotations?.[MUTE_ANNOTATION]),
    deleting: typeof metadata.deletionTimestamp === 'number',
    desired: spec?.replicas ?? 1,
    paused: spec?.paused ?? false,
    strategy: strategyOf(spec?.strategy ?? {}),
    deadlineSeconds: deadline === DEADLINE_DISABLED ? null : deadline,
    minReadySeconds: spec?.minReadySeconds ?? 0,
    historyLimit: spec?.revisionHistoryLimit ?? 10,
    selector: selectorOf(spec?.selector ?? {}),
    template,
    observedGeneration: status?.observedGeneration ?? 0,
    counts: [...signs, ...Object.values(counts)].some(Boolean) ? counts : null,
    unavailable: status?.unavailableReplicas ?? 0,
    terminating: status?.terminatingReplicas ?? null,
    conditions: (status?.conditions ?? []).map((condition) => ({
      type: condition.type ?? '',
      status: condition.status ?? 'Unknown',
      reason: nonEmpty(condition.reason),
      message: nonEmpty(condition.message),
      updatedAt: condition.lastUpdateTime ?? null,
      changedAt: condition.lastTransitionTime ?? null,
    })),
  };
}

function toReplicaSet(object: WireObject): ListedSet {
  const { metadata, uid, namespace, name, template } = essentials(object);
  const { spec, status } = object;
  const owner = metadata.ownerReferences?.find((reference) => reference.controller);
  const isDeployment = owner?.kind === 'Deployment' && isOfGroup(owner.apiVersion, 'apps');
  const failure = status?.conditions?.find(
    ({ type, status }) => type === 'ReplicaFailure' && status === 'True',
  );
  const isEmpty = spec?.replicas === 0 && !status?.replicas;
  const set: ReplicaSet = {
    name,
    podKeys: isEmpty ? null : { uid, hash: metadata.labels?.[TEMPLATE_HASH_LABEL] ?? null },
    generation: metadata.generation ?? 0,
    createdAt: metadata.creationTimestamp ?? null,
    specWrittenAt: writtenAt(metadata, false),
    statusWrittenAt: writtenAt(metadata, true),
    revision: wholeNumber(metadata.annotations?.[REVISION]),
    earlierRevisions:
      metadata.annotations?.[REVISION_HISTORY]?.split(',').flatMap((text) => wholeNumber(text) ?? []) ?? NONE,
    sizedFor: wholeNumber(metadata.annotations?.[SIZED_FOR]),
    changeCause: changeCauseOf(metadata.annotations?.[CHANGE_CAUSE]),
    template,
    desired: spec?.replicas ?? 1,
    observed: (status?.observedGeneration ?? Infinity) >= (metadata.generation ?? 0),
    current: status?.replicas ?? 0,
    ready: status?.readyReplicas ?? 0,
    available: status?.availableReplicas ?? 0,
    failure: failure ? (nonEmpty(failure.message) ?? nonEmpty(failure.reason) ?? 'ReplicaFailure') : null,
  };
  const controller = owner ? { uid: owner.uid ?? '', isDeployment } : null;
  return { uid, namespace, name, labels: metadata.labels ?? {}, controller, set };
}

interface Essentials {
  metadata: WireMetadata;
  uid: string;
  namespace: string;
  name: string;
  template: Template;
}

function essentials({ metadata, spec }: WireObject): Essentials {
  if (!metadata?.name) throw new Problem('metadata.name is missing');
  if (!spec?.template) throw new Problem('spec.template is missing');
  const { name } = metadata;
  const namespace = nonEmpty(metadata.namespace) ?? 'default';
  return {
    metadata,
    uid: nonEmpty(metadata.uid) ?? `${namespace}/${name}`,
    namespace,
    name,
    template: spec.template,
  };
}

function strategyOf({ type, rollingUpdate }: WireStrategy): Strategy {
  if (type === 'Recreate') return { type };
  if (type && type !== 'RollingUpdate')
    throw new Problem('spec.strategy.type is neither RollingUpdate nor Recreate');
  const amount = (key: 'maxSurge' | 'maxUnavailable'): string => {
    const text = String(rollingUpdate?.[key] ?? '25%');
    if (!/^\d+%?$/.test(text))
      throw new Problem(`spec.strategy.rollingUpdate.${key} is not a count or a percentage`);
    return text;
  };
  return { type: 'RollingUpdate', maxSurge: amount('maxSurge'), maxUnavailable: amount('maxUnavailable') };
}

export function selectorOf({ matchLabels, matchExpressions }: WireSelector): Selector {
  return [
    ...Object.entries(matchLabels ?? {}).map(([key, value]) => ({
      key,
      operator: 'In' as const,
      values: [value],
    })),
    ...(matchExpressions ?? []).map(({ key, operator, values }) => {
      if (!key || !isOperator(operator)) throw new Problem('spec.selector has a bad expression');
      return { key, operator, values: values ?? NONE };
    }),
  ];
}

export function writtenAt({ managedFields }: WireMetadata, ofStatus: boolean): number | null {
  let newest: number | null = null;
  for (const { time, subresource } of managedFields ?? NONE)
    if (time && (subresource === 'status') === ofStatus) newest = Math.max(newest ?? time, time);
  return newest;
}

function wholeNumber(text = ''): number | null {
  return /^\d{1,15}$/.test(text) ? Number(text) : null;
}

/** Protobuf sends an unset string as an empty one. */
function nonEmpty(text: string | null | undefined): string | null {
  return text === '' ? null : (text ?? null);
}
