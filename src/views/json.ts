import { sharedBy } from '../advice/shared.js';
import { summarize } from '../words/summary.js';
import { isComplete, type Orphan, type ScopeStatus, type Snapshot } from '../refresh/snapshot.js';
import { printable } from '../text/printable.js';
import { rfc3339 } from '../text/time.js';
import type { Row } from '../track/row.js';
import { DATED_TAGS } from '../track/since.js';
import { chosenLabels, conditionOf, imagesOf, type ReplicaSet } from '../model/objects.js';
import { describeFailure } from '../model/scope.js';

const ITEMS_AT_ONCE = 50;

/** The census as JSON, one object to a line, in pieces so that a slow reader holds little memory. */
export function* jsonPieces(snapshot: Snapshot, labelKeys: readonly string[] = []): Generator<string> {
  yield `{"complete":${String(isComplete(snapshot))},\n`;
  yield* array('scopes', snapshot.scopes, scopeJson, ',');
  yield* array('shared', sharedBy(snapshot.rows), (shared) => shared, ',');
  yield* array('deployments', snapshot.rows, (row) => rowJson(row, labelKeys), ',');
  yield* array('orphans', snapshot.orphans, orphanJson, '}');
}

export function* array<T>(
  key: string,
  items: readonly T[],
  toJson: (item: T) => object,
  end: string,
): Generator<string> {
  yield `"${key}":[`;
  for (let from = 0; from < items.length; from += ITEMS_AT_ONCE) {
    const texts = items
      .slice(from, from + ITEMS_AT_ONCE)
      .map((item) => `\n${printable(JSON.stringify(toJson(item)))}`);
    yield `${from === 0 ? '' : ','}${texts.join(',')}`;
  }
  yield `]${end}\n`;
}

export function scopeJson({ scope, up, lastSuccess, failure, malformed, pods }: ScopeStatus): object {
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

function rowJson(row: Row, labelKeys: readonly string[]): object {
  const { deployment, counts, timing } = row;
  const { strategy, manager } = deployment;
  const progressing = conditionOf(deployment, 'Progressing');
  const back = row.wayBack;
  const current = row.revisions.find(({ setName }) => setName === row.newSet?.name);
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
    floor: row.floor,
    strategy: strategy.type,
    maxSurge: strategy.type === 'Recreate' ? null : strategy.maxSurge,
    maxUnavailable: strategy.type === 'Recreate' ? null : strategy.maxUnavailable,
    progressing: progressing ? { status: progressing.status, reason: progressing.reason } : null,
    revision: row.revision,
    rolling: row.rolling,
    rollback: row.rollback,
    rolloutStart: time(timing.startedAt),
    lastProgress: time(timing.lastProgressAt),
    stallDeadline: time(timing.deadlineAt),
    stalledSince: time(row.stall?.since ?? null),
    stalledReason: row.stall?.reason ?? null,
    since: Object.fromEntries(DATED_TAGS.map((tag) => [tag, time(row.since[tag] ?? null)])),
    lostPods: row.lostPods,
    recovering: row.recovering,
    severity: row.severity,
    muted: row.mute?.muted ?? false,
    mute: row.mute && { by: row.mute.by, until: time(row.mute.until), mistake: row.mute.mistake },
    blockedBy: row.blockedBy,
    managedBy: manager && { tool: manager.tool, release: manager.release },
    suspect: row.suspect,
    cause: row.cause,
    causeUnknown: row.causeUnknown?.message ?? null,
    failingSince: time(row.failingSince),
    podsUnread: row.podsUnread && {
      error: row.podsUnread.message,
      lastRead: time(row.podsUnread.lastReadAt),
    },
    changes: row.changes,
    changeCause: current?.changeCause ?? null,
    writtenBy: current?.writtenBy ?? null,
    newReplicaSet: row.newSet && setJson(row.newSet),
    oldReplicaSets: row.oldSets.map(setJson),
    rollbackTo: back && {
      ...setJson(back.set),
      serving: back.serving,
      command: back.command,
      steps: back.steps,
    },
    noWayBack: row.noWayBack,
    summary: summarize(row),
  };
}

function setJson({ name, revision, template, desired, current, available }: ReplicaSet): object {
  return { name, revision, images: imagesOf(template), desired, current, available };
}

function orphanJson({ namespace, name, reason, current }: Orphan): object {
  return { namespace, name, reason, current };
}

export function time(ms: number | null): string | null {
  return ms === null ? null : rfc3339(ms);
}
