import { blameOf, type Blame } from '../advice/record.js';
import { sharedBy } from '../advice/shared.js';
import { lostPodsOf } from '../history/incidents.js';
import { rollingBackTo } from '../history/revision.js';
import { stallsAt } from '../history/rollout.js';
import { DATED_TAGS, heldSince, isRecovering } from '../history/since.js';
import { chosenLabels, conditionOf, imagesOf, type ReplicaSet } from '../model/objects.js';
import { describeFailure } from '../model/scope.js';
import { isComplete, type Orphan, type ScopeStatus, type Snapshot } from '../refresh/snapshot.js';
import type { Cause } from '../status/cause.js';
import { lastReadAt } from '../status/diagnosis.js';
import { printable } from '../text/printable.js';
import { rfc3339 } from '../text/time.js';
import type { Row } from '../track/row.js';
import { severityOf } from '../track/tags.js';
import { causeDetail, describeNoCause } from '../words/causes.js';
import { stepsBack } from '../words/steps.js';
import { summarize } from '../words/summary.js';
import { suspectInWords } from '../words/suspect.js';
import { describeNoWayBack } from '../words/way-back.js';

const ITEMS_AT_ONCE = 50;

export function jsonPieces(snapshot: Snapshot, labelKeys: readonly string[] = []): Generator<string> {
  return jsonDocument(snapshot, [
    array('shared', sharedBy(snapshot.rows), (one) => one),
    array('deployments', snapshot.rows, (row) => rowJson(row, labelKeys)),
    array('orphans', snapshot.orphans, orphanJson),
  ]);
}

/**
 * One object to a line, in pieces so that a slow reader holds little memory. The scopes come first: a short
 * list from a half-read cluster must not pass for a calm night.
 */
export function* jsonDocument(snapshot: Snapshot, arrays: Iterable<string>[]): Generator<string> {
  yield `{"complete":${String(isComplete(snapshot))}`;
  for (const pieces of [array('scopes', snapshot.scopes, scopeJson), ...arrays]) yield* pieces;
  yield '}\n';
}

export function* array<T>(key: string, items: readonly T[], toJson: (item: T) => object): Generator<string> {
  yield `,\n"${key}":[`;
  for (let from = 0; from < items.length; from += ITEMS_AT_ONCE)
    yield `${from === 0 ? '' : ','}\n${items
      .slice(from, from + ITEMS_AT_ONCE)
      .map((item) => printable(JSON.stringify(toJson(item))))
      .join(',\n')}`;
  yield ']';
}

function scopeJson({ scope, up, lastSuccess, failure, malformed, pods }: ScopeStatus): object {
  return {
    scope,
    up,
    lastSuccess: time(lastSuccess),
    error: failure && describeFailure(failure),
    errorReason: failure?.reason ?? null,
    podsError: pods?.failure ?? null,
    malformed: malformed.map(({ kind, namespace, name, problem }) => ({ kind, namespace, name, problem })),
  };
}

export function rowJson(row: Row, labelKeys: readonly string[]): object {
  const { status, diagnosis, rollout, advice } = row;
  const { deployment, counts, newSet, mute } = status;
  const { failure } = diagnosis;
  const { strategy, manager } = deployment;
  const progressing = conditionOf(deployment, 'Progressing');
  const [back, steps] = [advice.wayBack, stepsBack(row)];
  const current = row.revisions.find(({ set }) => set?.name === newSet?.name);
  const dated = Object.keys(DATED_TAGS) as (keyof typeof DATED_TAGS)[];
  return {
    namespace: deployment.namespace,
    name: deployment.name,
    labels: chosenLabels(deployment.labels, labelKeys),
    tags: row.tags,
    desired: deployment.desired,
    current: counts?.current ?? null,
    updated: counts?.updated ?? null,
    ready: counts?.ready ?? null,
    available: counts?.available ?? null,
    terminating: deployment.terminating,
    floor: status.floor,
    strategy: strategy.type,
    maxSurge: strategy.type === 'Recreate' ? null : strategy.maxSurge,
    maxUnavailable: strategy.type === 'Recreate' ? null : strategy.maxUnavailable,
    progressing: progressing ? { status: progressing.status, reason: progressing.reason } : null,
    revision: status.revision,
    rolling: rollout !== null,
    rollback: rollingBackTo(row) !== null,
    rolloutStart: time(rollout?.startedAt),
    lastProgress: time(rollout?.lastProgressAt),
    stallDeadline: time(stallsAt(row)),
    stalledSince: time(rollout?.stall?.since),
    stalledReason: rollout?.stall?.reason ?? null,
    since: Object.fromEntries(dated.map((tag) => [tag, time(heldSince(row, tag))])),
    lostPods: lostPodsOf(row),
    recovering: isRecovering(row),
    severity: severityOf(row),
    muted: mute?.muted ?? false,
    mute: mute && { by: mute.by, until: time(mute.until), mistake: mute.mistake },
    blockedBy: status.blockedBy,
    managedBy: manager && { tool: manager.tool, release: manager.release },
    ...blameJson(blameOf(row)),
    causeUnknown: describeNoCause(row),
    failingSince: time(diagnosis.failingSince),
    podsUnread: failure && { error: describeFailure(failure), lastRead: time(lastReadAt(diagnosis)) },
    eventsUnread: diagnosis.events?.failure ? describeFailure(diagnosis.events.failure) : null,
    changes: advice.comparison?.changes ?? null,
    changeCause: current?.changeCause ?? null,
    writtenBy: current?.writtenBy ?? null,
    newReplicaSet: newSet && setJson(newSet),
    oldReplicaSets: status.oldSets.map(setJson),
    rollbackTo: back && {
      ...setJson(back.set),
      serving: back.set.ready > 0,
      command: steps?.command,
      steps: steps?.steps,
    },
    noWayBack: describeNoWayBack(row),
    summary: summarize(row),
  };
}

export function blameJson(blame: Blame | undefined): Record<'suspect' | 'cause', object | null> {
  return {
    suspect: blame ? suspectInWords(blame) : null,
    cause: blame?.cause ? causeJson(blame.cause) : null,
  };
}

function causeJson(cause: Cause): object {
  const { reason, container, pods, restarts } = cause;
  return { reason, container, pods, pod: cause.pod.name, restarts, detail: causeDetail(cause) };
}

function setJson({ name, revision, template, desired, current, available }: ReplicaSet): object {
  return { name, revision, images: imagesOf(template), desired, current, available };
}

function orphanJson({ namespace, name, reason, current }: Orphan): object {
  return { namespace, name, reason, current };
}

export function time(ms: number | null | undefined): string | null {
  return typeof ms === 'number' ? rfc3339(ms) : null;
}
