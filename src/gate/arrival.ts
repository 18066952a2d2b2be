// Whether an object's template is the one that was applied. A field that differs is a sync that is late, unless
// something shows that the manifest did arrive, and that a webhook then rewrote the field.
import { clip, inWords } from '../text/printable.js';
import type { Fields } from '../model/template.js';
import type { Workload } from '../model/workload.js';
import { describeLacking, type Goal, type Manifest } from './goal.js';

/** How long a template that Helm or kubectl wrote may differ before that is put down to a webhook. */
export const DIRECT_PATIENCE = 30_000;
const MOST_NAMED = 8;
/** If a sync leaves one of these different, it is likelier to have been that of an earlier commit. */
const SELDOM_REWRITTEN = /^(?:annotations|labels|volumes)|\]\.(?:env|args|command)/;
/** Images have rules of their own. */
const IMAGE = /\]\.image$/;
const COMMAND_LINE = /\.(?:args|command)$/;

export interface Arrival {
  workload: Workload;
  /** A sentence for each image that is not there. */
  images: string[];
  differences: Difference[];
  /** When the gate first saw these differences. */
  since: number;
  /** They are taken for a webhook's. */
  rewritten: boolean;
}

interface Difference {
  field: string;
  /** A whole container, variable, volume or label is not there. */
  isMissing: boolean;
}

/** `before` is 'absent' if the gate has seen that the object did not exist. */
export function followArrival(
  before: Arrival | 'absent' | undefined,
  manifest: Manifest,
  workload: Workload,
  { at, goal }: { at: number; goal: Goal },
): Arrival {
  const from = (found: Fields): Difference[] =>
    differencesOf('', manifest.settings ?? new Map(), found).filter(
      ({ field }) => !goal.ignored.some((one) => one.test(field)),
    );
  const last = before === 'absent' ? undefined : before;
  const isSame = last?.workload.uid === workload.uid && last.workload.generation === workload.generation;
  const differences = isSame ? last.differences : from(workload.settings);
  const images = isSame ? last.images : describeLacking(workload.containers, manifest.containers);
  const noNewOnes =
    !!last && differences.every(({ field }) => last.differences.some((other) => other.field === field));
  const cameCloser =
    noNewOnes && (differences.length < last.differences.length || last.images.length > images.length);
  const since = noNewOnes && !cameCloser ? last.since : at;

  const wasApplied = (): boolean => {
    if (noNewOnes && last.rewritten) return true;
    if (workload.recorded !== null) return from(workload.recorded).length === 0;
    if (differences.some(({ isMissing }) => isMissing)) return false;
    const wasSynced = cameCloser && !differences.some(({ field }) => SELDOM_REWRITTEN.test(field));
    return before === 'absent' || wasSynced || (workload.appliedDirectly && at - since >= DIRECT_PATIENCE);
  };
  return {
    workload,
    images,
    differences,
    since,
    rewritten: images.length === 0 && differences.length > 0 && wasApplied(),
  };
}

export function hasArrived({ images, differences, rewritten, workload }: Arrival): boolean {
  return !workload.deleting && images.length === 0 && (differences.length === 0 || rewritten);
}

/** Fields are named, and never their values. */
export function describeWait({ images, differences, workload }: Arrival): string {
  if (workload.deleting) return 'It is being deleted.';
  const fields = differences.length > 0 ? `Its template still differs in ${fieldsIn(differences)}.` : '';
  const wayOut =
    images.length === 0 && 'If a webhook rewrites a field for good, name it with --ignore-field.';
  return [...images, fields, wayOut].filter(Boolean).join(' ');
}

export function describeRewrites(arrival: Arrival | undefined): string[] {
  return arrival?.rewritten
    ? [
        `It differs from its manifest in ${fieldsIn(arrival.differences)}, which was taken for the work of a webhook.`,
      ]
    : [];
}

function fieldsIn(differences: Difference[]): string {
  return inWords(
    differences.map(({ field }) => clip(field, 200)),
    MOST_NAMED,
  );
}

/** What `wanted` sets and `found` does not have. Whatever else `found` has is no difference. */
function differencesOf(field: string, wanted: Fields, found: Fields): Difference[] {
  const [want, have] = [wanted.get(field), found.get(field)];
  if (!want || IMAGE.test(field)) return [];
  if (!have && field.endsWith(']')) return [{ field, isMissing: true }];
  if (want.children.length > 0) return want.children.flatMap((child) => differencesOf(child, wanted, found));
  const isThere =
    want.items.length > 0 && !COMMAND_LINE.test(field)
      ? want.items.every((item) => have?.items.includes(item))
      : want.digest === (have?.digest ?? '') ||
        (!want.digest && [...(have?.children ?? []), ...(have?.items ?? [])].length > 0);
  return isThere ? [] : [{ field, isMissing: false }];
}
