// From the API's shape to the model, with the defaults that the API server would apply to a plain manifest.
import { hash } from 'node:crypto';
import type {
  Deployment,
  ListedSet,
  Malformed,
  ReplicaSet,
  Selector,
  Strategy,
} from '../../model/objects.js';
import { MUTE_ANNOTATION, parseMute } from '../../model/mute.js';
import { isOperator } from '../../model/selector.js';
import { clip } from '../../text/printable.js';
import { LONGEST_TEXT, safeChangeCause, safeMessage } from '../../text/secrets.js';
import { managerOf } from './manager.js';
import { TEMPLATE_HASH_LABEL } from './template.js';
import type { Kind, WireMetadata, WireObject, WireSelector, WireStrategy } from './wire.js';

const REVISION = 'deployment.kubernetes.io/revision';
const REVISION_HISTORY = 'deployment.kubernetes.io/revision-history';
const SIZED_FOR = 'deployment.kubernetes.io/desired-replicas';
const CHANGE_CAUSE = 'kubernetes.io/change-cause';

const NONE: readonly never[] = [];
const DEADLINE_DISABLED = 2_147_483_647;
const INCOMPLETE = 'metadata.name or spec.template is missing';

export function toDeployment({ metadata, spec, status }: WireObject): Deployment | Malformed {
  if (!metadata?.name || !spec?.template) return malformed('Deployment', metadata, INCOMPLETE);
  const { uid, namespace, name } = identityOf(metadata);
  const strategy = strategyOf(spec.strategy ?? {});
  if ('problem' in strategy) return malformed('Deployment', metadata, strategy.problem);
  if (spec.selector?.matchExpressions?.some(({ key, operator }) => !key || !isOperator(operator)))
    return malformed('Deployment', metadata, 'spec.selector has a bad expression');
  const counts = {
    current: status?.replicas ?? 0,
    updated: status?.updatedReplicas ?? 0,
    ready: status?.readyReplicas ?? 0,
    available: status?.availableReplicas ?? 0,
  };
  const signs = [status?.observedGeneration, status?.conditions?.length, status?.unavailableReplicas];
  const deadline = spec.progressDeadlineSeconds ?? 600;
  const terminating = status?.terminatingReplicas ?? -1;
  const writers = (metadata.managedFields ?? NONE).flatMap(({ manager, time, ownsTemplate }) =>
    ownsTemplate && manager && time ? { name: manager, at: time } : NONE,
  );
  return {
    uid,
    namespace,
    name,
    resourceVersion: metadata.resourceVersion ?? '',
    generation: metadata.generation ?? 0,
    createdAt: metadata.creationTimestamp ?? null,
    specWrittenAt: writtenAt(metadata, false),
    statusWrittenAt: writtenAt(metadata, true),
    revision: wholeNumber(annotation(metadata, REVISION)),
    labels: metadata.labels ?? {},
    manager: managerOf({ ...metadata, namespace }, writers),
    writers,
    mutedUntil: parseMute(annotation(metadata, MUTE_ANNOTATION)),
    deleting: typeof metadata.deletionTimestamp === 'number',
    desired: spec.replicas ?? 1,
    paused: spec.paused ?? false,
    strategy,
    deadlineSeconds: deadline === DEADLINE_DISABLED ? null : deadline,
    minReadySeconds: spec.minReadySeconds ?? 0,
    historyLimit: spec.revisionHistoryLimit ?? 10,
    selector: selectorOf(spec.selector ?? {}),
    template: spec.template,
    observedGeneration: status?.observedGeneration ?? 0,
    counts: [...signs, ...Object.values(counts)].some(Boolean) ? counts : null,
    unavailable: status?.unavailableReplicas ?? 0,
    terminating: terminating < 0 ? null : terminating,
    conditions: (status?.conditions ?? []).map((condition) => ({
      type: condition.type ?? '',
      status: condition.status ?? 'Unknown',
      reason: textOf(condition.reason),
      message: textOf(condition.message),
      updatedAt: condition.lastUpdateTime ?? null,
      changedAt: condition.lastTransitionTime ?? null,
    })),
  };
}

export function toReplicaSet({ metadata, spec, status }: WireObject): ListedSet | Malformed {
  if (!metadata?.name || !spec?.template) return malformed('ReplicaSet', metadata, INCOMPLETE);
  const { uid, namespace, name } = identityOf(metadata);
  const owner = metadata.ownerReferences?.find((reference) => reference.controller);
  // A custom resource may be called Deployment too. Its group has a dot.
  const isDeployment = owner?.kind === 'Deployment' && !owner.apiVersion?.includes('.');
  const failure = status?.conditions?.find(
    ({ type, status }) => type === 'ReplicaFailure' && status === 'True',
  );
  const isEmpty = spec.replicas === 0 && !status?.replicas;
  const set: ReplicaSet = {
    name,
    podKeys: isEmpty ? null : { uid, hash: metadata.labels?.[TEMPLATE_HASH_LABEL] ?? null },
    generation: metadata.generation ?? 0,
    createdAt: metadata.creationTimestamp ?? null,
    specWrittenAt: writtenAt(metadata, false),
    statusWrittenAt: writtenAt(metadata, true),
    revision: wholeNumber(annotation(metadata, REVISION)),
    earlierRevisions:
      annotation(metadata, REVISION_HISTORY)
        ?.split(',')
        .flatMap((text) => wholeNumber(text) ?? []) ?? NONE,
    sizedFor: wholeNumber(annotation(metadata, SIZED_FOR)),
    changeCause: changeCauseOf(metadata.annotations?.[CHANGE_CAUSE]?.trim()),
    template: spec.template,
    desired: spec.replicas ?? 1,
    // A status that names no generation is not behind. Protobuf sends that as 0, and JSON leaves it out.
    observed: !status?.observedGeneration || status.observedGeneration >= (metadata.generation ?? 0),
    current: status?.replicas ?? 0,
    ready: status?.readyReplicas ?? 0,
    available: status?.availableReplicas ?? 0,
    failure: failure ? (textOf(failure.message) ?? textOf(failure.reason) ?? 'ReplicaFailure') : null,
  };
  const controller = owner ? { uid: owner.uid ?? '', isDeployment } : null;
  return { uid, namespace, name, labels: metadata.labels ?? {}, controller, set };
}

function malformed(kind: Kind, metadata: WireObject['metadata'], problem: string): Malformed {
  const { namespace = null, name = null, uid = null } = metadata ?? {};
  return { kind, namespace, name, uid, problem };
}

function identityOf(metadata: WireMetadata): { uid: string; namespace: string; name: string } {
  const namespace = nonEmpty(metadata.namespace) ?? 'default';
  const name = metadata.name ?? '';
  return { uid: nonEmpty(metadata.uid) ?? `${namespace}/${name}`, namespace, name };
}

function strategyOf({ type, rollingUpdate }: WireStrategy): Strategy | { problem: string } {
  if (type === 'Recreate') return { type };
  if (type && type !== 'RollingUpdate')
    return { problem: 'spec.strategy.type is neither RollingUpdate nor Recreate' };
  const maxSurge = String(rollingUpdate?.maxSurge ?? '25%');
  const maxUnavailable = String(rollingUpdate?.maxUnavailable ?? '25%');
  for (const [key, amount] of Object.entries({ maxSurge, maxUnavailable }))
    if (!/^\d{1,10}%?$/.test(amount))
      return { problem: `spec.strategy.rollingUpdate.${key} is not a count or a percentage` };
  return { type: 'RollingUpdate', maxSurge, maxUnavailable };
}

export function selectorOf({ matchLabels, matchExpressions }: WireSelector): Selector {
  return [
    ...Object.entries(matchLabels ?? {}).map(([key, value]) => ({
      key,
      operator: 'In' as const,
      values: [value],
    })),
    ...(matchExpressions ?? []).flatMap(({ key, operator, values }) =>
      key && isOperator(operator) ? { key, operator, values: values ?? NONE } : NONE,
    ),
  ];
}

export function writtenAt({ managedFields }: WireMetadata, ofStatus: boolean): number | null {
  let newest: number | null = null;
  for (const { time, subresource } of managedFields ?? NONE)
    if (time && (subresource === 'status') === ofStatus) newest = Math.max(newest ?? time, time);
  return newest;
}

function changeCauseOf(whole: string | undefined): ReplicaSet['changeCause'] {
  return whole
    ? { text: safeChangeCause(whole), digest: hash('sha256', whole, 'base64').slice(0, 12) }
    : null;
}

function annotation({ annotations }: WireMetadata, key: string): string | undefined {
  const text = annotations?.[key];
  return text && clip(text, LONGEST_TEXT);
}

function textOf(said: string | null | undefined): string | null {
  return said ? safeMessage(said) : null;
}

function wholeNumber(text = ''): number | null {
  return /^\d{1,15}$/.test(text) ? Number(text) : null;
}

/** Protobuf sends an unset string as an empty one. */
function nonEmpty(text: string | null | undefined): string | null {
  return text === '' ? null : (text ?? null);
}
