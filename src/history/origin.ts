// What a revision was, and who wrote it.
import { haveSameImages, type Deployment } from '../model/objects.js';
import type { Change } from '../model/template.js';
import { onlyMarks } from './marks.js';
import type { NumberedSet } from './numbered-sets.js';
import { wasCutShort, type Revision } from './revision.js';
import { SET_LAG } from './times.js';

/** `target` is the revision that a rollback returns to. */
export function kindOf(
  { number, set, isRollback }: NumberedSet,
  previous: NumberedSet | undefined,
  target: Revision | undefined,
  changes: Change[] | null,
): Revision['kind'] {
  if (isRollback === null) return null;
  if (isRollback) return target && (wasCutShort(target) || target.fared === 'untried') ? null : 'rollback';
  const hasNewImages = previous && !haveSameImages(previous.set.template, set.template);
  if (number === 1 || hasNewImages) return 'release';
  if (!changes?.length) return null;
  // A checksum stands for configuration that was released with it.
  return onlyMarks(changes)?.every((mark) => mark !== 'checksum') ? 'restart' : 'release';
}

/** A revision inherits the cause of the one before, and a rollback brings back the cause of the one that it returns to. */
export function ownChangeCause(own: NumberedSet, previous: NumberedSet | undefined): string | null {
  const { number, set, isRollback } = own;
  if (!set.changeCause || number !== set.revision || isRollback !== false) return null;
  const isOwn = number === 1 || (previous && previous.set.changeCause?.digest !== set.changeCause.digest);
  return isOwn ? set.changeCause.text : null;
}

/**
 * The newest revision whose cause the next one has too, or 0. A cause that is written ahead of its release lands on
 * the set of the release before, and is then inherited. So up to that revision, each set may hold the next one's cause.
 */
export function lastDoubtfulCause(
  sets: ReadonlyMap<number, NumberedSet>,
  known: ReadonlyMap<number | null, Revision>,
): number {
  const inherits = ({ number, set }: NumberedSet): boolean =>
    !!set.changeCause &&
    set.changeCause.digest === sets.get(number - 1)?.set.changeCause?.digest &&
    known.get(number)?.kind !== 'restart';
  return ([...sets.values()].findLast(inherits)?.number ?? 1) - 1;
}

/** A writer's time is that of its last change to any field, so it counts only if no other wrote since the revision before. */
export function writerOf(
  { writers }: Deployment,
  startedAt: number | null,
  after: number | null,
): string | null {
  if (startedAt === null) return null;
  const [writer, other] = writers.filter(({ at }) => at > (after ?? 0) && at <= startedAt);
  return writer && !other && writer.at >= startedAt - SET_LAG ? writer.name : null;
}
