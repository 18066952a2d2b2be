// Whether a workload has arrived: its spec has all that the manifest sets, and nothing that the manifest has dropped.
import type { Field, Fields } from '../model/template.js';
import type { Workload } from '../model/workload.js';
import { clip, inWords, shellWord } from '../text/printable.js';
import { mayBeRewriteOf } from './images.js';

const MOST_NAMED = 8;
const IMAGE = /\]\.image$/;
/** A variable can refer to an earlier one, and containers are started in order. */
const ORDERED = /(?:\]\.env|^containers|^initContainers)$/;

export interface Arrival {
  /** The fields that are waited for. */
  differences: string[];
  /** Those in which `last-applied-configuration` proves that the manifest did arrive, and was then rewritten. */
  rewritten: string[];
  /** Names the fields, and no value but an image. */
  sentence: string;
}

export function arrivalOf(wanted: Fields, { flat, writing }: Workload, ignored: readonly RegExp[]): Arrival {
  const live = flat.fields;
  const rewritten: string[] = [];
  const imagesAt = (path: string): [string, string] => [
    wanted.get(path)?.value?.trim() ?? '',
    live.get(path)?.value ?? '',
  ];
  /** No flag lets another tag pass, or the gate would not wait for a release at all. */
  const mayBeIgnored = (path: string): boolean => !IMAGE.test(path) || mayBeRewriteOf(...imagesAt(path));

  function differencesIn(path: string): string[] {
    const [want, have] = [wanted.get(path), live.get(path)];
    if ((want?.digest ?? '') === (have?.digest ?? '')) return [];
    const children = [...new Set([...(want?.children ?? []), ...(have?.children ?? [])])];
    const inner = children.flatMap(differencesIn);
    if (inner.length > 0) return path.endsWith(']') && !(want && have) ? [path] : inner;

    const differs = children.length > 0 ? ORDERED.test(path) && isReordered(want, have) : valueDiffers(path);
    if (!differs || (ignored.some((one) => one.test(path)) && mayBeIgnored(path))) return [];
    if (!want || writing.recorded.get(path)?.digest !== want.digest) return [path];
    rewritten.push(path);
    return [];
  }

  function valueDiffers(path: string): boolean {
    if (path === 'spec.replicas' && writing.isScaled) return false;
    if (wanted.get(path)?.digest === '' && live.get(path)?.isDefault) return false;
    // A container with no image gets one from another writer, such as an OpenShift trigger.
    if (IMAGE.test(path) && !imagesAt(path)[0] && wanted.has(path.replace(/\.image$/, ''))) return false;
    return wanted.has(path) || writing.written.has(path);
  }

  const differences = ['', 'spec'].flatMap(differencesIn);
  const images = differences.filter((path) => IMAGE.test(path));
  const others = differences.filter((path) => !IMAGE.test(path));
  // While another tag runs, the sync is simply late.
  const flag = shellWord(differences.map((path) => clip(path, 200)).join());
  const sentences = [
    ...images.map((path) => {
      const [want, have] = imagesAt(path);
      return `Container ${/\[(.*)\]/.exec(path)?.[1] ?? ''} has ${have}, not ${want}.`;
    }),
    others.length > 0 && `It still differs from its manifest in ${fieldsInWords(others)}.`,
    images.every(mayBeIgnored) &&
      `If a webhook or another tool changes that for good, add --ignore-field ${flag}`,
  ];
  return { differences, rewritten, sentence: sentences.filter(Boolean).join(' ') };
}

/** The rest of the spec may change once a release has arrived, as when it is scaled or paused. */
export function hasTemplateArrived({ differences }: Arrival): boolean {
  return differences.every((path) => path.startsWith('spec.'));
}

export function fieldsInWords(paths: string[]): string {
  return inWords(
    paths.map((path) => clip(path, 200)),
    MOST_NAMED,
  );
}

function isReordered(want: Field | undefined, have: Field | undefined): boolean {
  const shared = (one?: Field, other?: Field): string | undefined =>
    one?.children.filter((child) => other?.children.includes(child)).join();
  return !!want && !!have && shared(want, have) !== shared(have, want);
}
