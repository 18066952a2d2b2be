// Changes to a template in plain words, the same in every view.
import { placeOf, type Change } from '../model/template.js';
import { clip } from '../text/printable.js';

export const RESTART = 'annotations[kubectl.kubernetes.io/restartedAt]';
/** A field that matches none goes by its path. */
const FIELD_NAMES: readonly (readonly [RegExp, string])[] = [
  [/^resources\.(limit|request)s\.(.+)$/, '$2 $1'],
  [/^env\[(.*)\]$/, 'env $1'],
  [/^env$/, 'order of env'],
  [/^args$/, 'arguments'],
  [/^(liveness|readiness|startup)Probe$/, '$1 probe'],
  [/^(liveness|readiness|startup)Probe\./, '$1 probe '],
  [/^volumeMounts\[(.*)\]/, 'mount $1'],
  [/^(volume|label|annotation)s\[(.*)\]$/, '$1 $2'],
  [/^volumes\[(.*)\]\./, 'volume $1 '],
];

/** For example `memory limit 256Mi → 64Mi in app`, or `env DB_MODE added in app`. */
export function describeChange(change: Change, nameContainer = true): string {
  if (change.field === RESTART) return change.kind === 'removed' ? 'a restart undone' : 'a restart';
  const { container, field } = placeOf(change);
  const { kind, from, to } = change;
  if (container !== null && field === 'image' && kind !== 'changed')
    return `container ${container} ${kind} (${clipImage(to ?? from ?? 'no image')})`;

  const [pattern, words] = FIELD_NAMES.find(([one]) => one.test(field)) ?? [/^/, ''];
  const value = to ?? from;
  const how =
    from !== null && to !== null
      ? `${clipImage(from)} → ${clipImage(to)}`
      : `${kind}${value === null ? '' : ` (${clipImage(value)})`}`;
  const where = nameContainer && container !== null ? ` in ${container}` : '';
  return `${clip(field.replace(pattern, words), 120)} ${how}${where}`;
}

/** A clause that names every changed image, and up to `most` changes in all. */
export function describeChanges(changes: readonly Change[], most = 8, nameContainers = true): string {
  if (changes.length === 0) return 'no change to the pod template';
  const shown = changes.filter((change, index) => index < most || isImageChange(change));
  const words = shown.map((change) => describeChange(change, nameContainers)).join(', ');
  return shown.length < changes.length ? `${words} and ${changes.length - shown.length} more` : words;
}

export function isImageChange(change: Change): boolean {
  return placeOf(change).field === 'image';
}

/** For example `checkout 1.4.2 → 1.4.3`. Whole, if more than the tag has changed. */
export function describeNewImage(from: string, to: string): string {
  const partsOf = (image: string): string[] => /^(.*?([^/:@]+))(?:[:@]([^/]*))?$/.exec(image)?.slice(1) ?? [];
  const [[was, , old = 'latest'], [repository, name, version = 'latest']] = [partsOf(from), partsOf(to)];
  return was === repository && name
    ? `${clipImage(name)} ${clipImage(old)} → ${clipImage(version)}`
    : `${clipImage(from)} → ${clipImage(to)}`;
}

/** Cuts from the middle, because the tag is at the end. */
export function clipImage(image: string): string {
  const short = image.replace(/(\bsha256:[0-9a-f]{12})[0-9a-f]+$/, '$1');
  return short.length > 120 ? `${short.slice(0, 39)}…${short.slice(-80)}` : short;
}
