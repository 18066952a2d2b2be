// What a revision was, who wrote it, and how it went. What is not proved is null.
import { onlyMarks } from '../history/marks.js';
import { cameShortlyBefore } from '../advice/evidence.js';
import type { Trace } from '../history/traces.js';
import { imagesOf, type Writer } from '../model/objects.js';
import type { Change } from '../model/template.js';
import { SET_LAG } from '../history/times.js';
import type { Present, Revision } from '../history/revisions.js';

export const ROLLOUT_KINDS = ['release', 'rollback', 'restart'] as const;

export interface Story {
  kind: (typeof ROLLOUT_KINDS)[number] | null;
  /** It stalled, was rolled back, or was failing within an hour of its end. */
  failed: boolean | null;
  /** The set of the revision before, while the two templates are still to be compared. */
  comparesWith: string | null;
  changes: Change[] | null;
  changeCause: string | null;
  /** A field manager. */
  writtenBy: string | null;
  /** Null until it has been seen in trouble. */
  trouble: Trouble | null;
}

/** The two lengths are in milliseconds, and count only what the lists showed. */
interface Trouble {
  stalledFor: number;
  downFor: number;
  /** When it failed, for as long as the Deployment has not been quiet since. */
  failedAt: number | null;
}

export const NO_STORY: Story = {
  kind: null,
  failed: null,
  comparesWith: null,
  changes: null,
  changeCause: null,
  writtenBy: null,
  trouble: null,
};

export interface Telling {
  revision: Omit<Revision, keyof Story>;
  trace: Trace;
  /** The revisions numbered one less and one more, if their sets still exist. */
  previous: Trace | undefined;
  next: Trace | undefined;
  previousStart: number | null;
  /** For a rollback, the revision that it returns to. */
  target: Revision | undefined;
  was: Story | undefined;
  isCurrent: boolean;
  before: Present | null;
  now: Present;
}

export function storyOf(telling: Telling): Story {
  const { revision, trace, previous, next, was, isCurrent } = telling;
  const { outcome, watched, broken } = revision;
  const changes = was?.changes ?? null;
  const trouble = troubleOf(telling);
  const hasEnded = outcome !== null && outcome !== 'in_flight';
  const failed =
    !!was?.failed || typeof trouble?.failedAt === 'number' || outcome === 'rolled_back' || !!next?.isRollback;
  // Only a process that watched it can know that it never stalled.
  const isClear = hasEnded && watched && !broken && next?.isRollback !== null;
  return {
    kind: was?.kind ?? kindOf(telling, changes),
    failed: failed || (isClear ? false : null),
    comparesWith: was ? was.comparesWith : (previous?.set.name ?? null),
    changes,
    // People often annotate just after a release. The set of an earlier revision may since have been used again.
    changeCause:
      was && !isCurrent ? was.changeCause : (ownCause(trace, previous) ?? was?.changeCause ?? null),
    writtenBy: was?.writtenBy ?? writerOf(telling),
    trouble,
  };
}

function kindOf({ revision, trace, previous, target }: Telling, changes: Change[] | null): Story['kind'] {
  if (trace.isRollback === null) return null;
  const neverServed =
    target?.outcome === 'rolled_back' || target?.outcome === 'superseded' || target?.fate === 'never tried';
  if (trace.isRollback) return neverServed ? null : 'rollback';
  const hasNewImages =
    previous && imagesOf(previous.set.template).join() !== imagesOf(revision.template).join();
  if (revision.number === 1 || hasNewImages) return 'release';
  if (!changes?.length) return null;
  // A checksum stands for configuration that was released with it.
  return onlyMarks(changes)?.every((mark) => mark !== 'checksum') ? 'restart' : 'release';
}

/** A revision inherits the cause of the one before, and a rollback brings back the cause of the one that it returns to. */
function ownCause({ number, set, isRollback }: Trace, previous: Trace | undefined): string | null {
  if (!set.changeCause || number !== set.revision || isRollback !== false) return null;
  const isOwn = number === 1 || (previous && previous.set.changeCause?.digest !== set.changeCause.digest);
  return isOwn ? set.changeCause.text : null;
}

/** A writer's time is that of its last change to any field, so it counts only if no other wrote since the revision before. */
function writerOf({ revision: { startedAt }, previous, previousStart, now }: Telling): string | null {
  const after = previousStart ?? previous?.notBefore ?? 0;
  const isBetween = ({ at }: Writer): boolean => at > after && at <= (startedAt ?? 0);
  const [writer, other] = now.deployment.writers.filter(isBetween);
  return writer && !other && writer.at >= (startedAt ?? 0) - SET_LAG ? writer.name : null;
}

function troubleOf({ revision, next, was, isCurrent, before, now }: Telling): Trouble | null {
  const { stall, failing, servesNothing, readAt } = now;
  const isUndone = !!next?.isRollback && next.set === now.newSet && now.rolling;
  const earlier = was?.trouble ?? null;
  if (!earlier && !isUndone && !(isCurrent && (stall || failing || servesNothing))) return null;

  const lasted = (since: number | null | undefined): number =>
    isCurrent && typeof since === 'number' && readAt !== null
      ? Math.max(0, readAt - Math.max(since, revision.startedAt ?? 0, was ? (before?.readAt ?? 0) : 0))
      : 0;
  const failingAt = now.failingSince ?? readAt ?? 0;
  // A release that has served for weeks has not failed when its database does.
  const releasedAt = revision.endedAt ?? revision.startedAt ?? revision.near;
  const isItsOwn = now.rolling || cameShortlyBefore(releasedAt, now.troubleSince ?? failingAt);
  const signs = isCurrent
    ? [stall && (stall.since ?? readAt ?? 0), failing && isItsOwn ? failingAt : null]
    : [isUndone ? (next.startedAt ?? readAt ?? 0) : null];
  const failedAt = Math.min(...[earlier?.failedAt, ...signs].map((time) => time ?? Infinity));
  return {
    stalledFor: (earlier?.stalledFor ?? 0) + lasted(stall?.since),
    downFor: (earlier?.downFor ?? 0) + lasted(servesNothing ? now.since.down : null),
    failedAt: now.quiet || failedAt === Infinity ? null : failedAt,
  };
}
