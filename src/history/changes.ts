// The difference between two pod templates, which may hold secrets: fields are named, and few values are kept.
import { clip } from '../text/printable.js';
import { safeImage } from '../text/secrets.js';
import type { Change, Comparison } from '../model/template.js';
import { readsOf } from '../kube/decode/reads.js';

const CONTAINER = String.raw`^(?:containers|initContainers)\[[^\]]*\]`;
const VOLUME = String.raw`^volumes\[[^\]]*\]`;
const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.map((one) => `${one}$`).join('|'));

/** The only fields whose values are kept. */
const HARMLESS = anyOf(
  String.raw`${CONTAINER}\.(?:image|imagePullPolicy)`,
  String.raw`(?:${CONTAINER}\.|^)resources\.(?:limits|requests)\.[\w./-]+`,
  String.raw`${CONTAINER}\.\w+Probe\.(?:\w+Seconds|\w+Threshold|(?:httpGet|tcpSocket|grpc)\.port)`,
  String.raw`(?:${CONTAINER}\.|^)securityContext\.(?:runAs(?:User|Group|NonRoot)|readOnlyRootFilesystem)`,
  String.raw`${VOLUME}\.(?:configMap\.name|secret\.secretName|persistentVolumeClaim\.claimName)`,
  '^(?:serviceAccountName|priorityClassName|terminationGracePeriodSeconds)',
);
/** Never looked into. */
const OPAQUE = anyOf(String.raw`${CONTAINER}\.env\[.*\]`, '^affinity');
/** One change when they come or go, not one for each of their fields. */
const WHOLE = anyOf(VOLUME, String.raw`${CONTAINER}\.(?:\w+Probe|volumeMounts\[.*\])`);
const IS_CONTAINER = anyOf(CONTAINER);
/** Maps whose keys are the user's own. */
const MAPS = anyOf('^(?:labels|annotations|nodeSelector)');
/** Lists whose items are told apart by a field. Any other list is compared as one value. */
const LIST_KEYS: readonly (readonly [RegExp, string])[] = [
  [anyOf('^(?:containers|initContainers|volumes)', String.raw`${CONTAINER}\.env`), 'name'],
  [anyOf(String.raw`${CONTAINER}\.volumeMounts`), 'mountPath'],
];
/** The controller's own label, and an alias that follows `serviceAccountName`. */
const IGNORED = new Set(['labels[pod-template-hash]', 'serviceAccount']);
/** Likeliest to break a release first. */
const ORDER = [/\]\.image$/, /(?:^|\]\.)resources\./, /^(?!labels\[|annotations\[)/, /^annotations/, /^/];

/** Takes each template as parsed from JSON or YAML. The result holds no reference to either. */
export function compareTemplates(before: unknown, after: unknown): Comparison {
  return { changes: changesBetween(before, after), reads: readsOf(after), earlierReads: readsOf(before) };
}

export function changesBetween(before: unknown, after: unknown): Change[] {
  const rank = ({ field }: Change): number => ORDER.findIndex((pattern) => pattern.test(field));
  return compare('', flatten(before), flatten(after)).sort((a, b) => rank(a) - rank(b));
}

function flatten(template: unknown): Record<string, unknown> {
  const { metadata, spec } = fieldsOf(template);
  const { labels, annotations } = fieldsOf(metadata);
  return { ...fieldsOf(spec), labels, annotations };
}

function compare(field: string, before: unknown, after: unknown): Change[] {
  if (IGNORED.has(field) || JSON.stringify(before) === JSON.stringify(after)) return [];
  const differ = (): boolean => canonical(before) !== canonical(after);
  const asOne = (): Change[] => (differ() ? [changeOf(field, before, after)] : []);
  const comesOrGoes = isAbsent(before) || isAbsent(after);
  if (comesOrGoes && IS_CONTAINER.test(field) && differ())
    return [changeOf(`${field}.image`, fieldsOf(before).image, fieldsOf(after).image)];
  if (OPAQUE.test(field) || (comesOrGoes && WHOLE.test(field))) return asOne();

  const key = LIST_KEYS.find(([pattern]) => pattern.test(field))?.[1];
  if (key) {
    const items = compareFields(byKey(before, key), byKey(after, key), (name) => `${field}[${name}]`);
    // With every item equal, the order has changed.
    return items.length > 0 ? items : asOne();
  }
  if (![before, after].every((value) => isAbsent(value) || isRecord(value))) return asOne();
  const pathTo = (name: string): string =>
    MAPS.test(field) ? `${field}[${name}]` : field ? `${field}.${name}` : name;
  return compareFields(fieldsOf(before), fieldsOf(after), pathTo);
}

function compareFields(
  before: Record<string, unknown>,
  after: Record<string, unknown>,
  pathTo: (name: string) => string,
): Change[] {
  const [was, is] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  const names = [...new Set([...is.keys(), ...was.keys()])];
  return names.flatMap((name) => compare(pathTo(name), was.get(name), is.get(name)));
}

function changeOf(field: string, before: unknown, after: unknown): Change {
  const shown = (value: unknown): string | null =>
    HARMLESS.test(field) && isScalar(value) ? safeImage(String(value)) : null;
  const kind = isAbsent(before) ? 'added' : isAbsent(after) ? 'removed' : 'changed';
  return { field: clip(field, 400), kind, from: shown(before), to: shown(after) };
}

/** Of two items with one name the last wins, as it does in a container's environment. */
function byKey(list: unknown, key: string): Record<string, unknown> {
  const items: unknown[] = Array.isArray(list) ? list : [];
  return Object.fromEntries(items.map((item) => [String(fieldsOf(item)[key]), item]));
}

/** The same whatever the key order, whether numbers are quoted, and whether empty fields are written out. */
function canonical(value: unknown): string {
  if (isScalar(value)) return JSON.stringify(String(value));
  if (Array.isArray(value)) return value.length > 0 ? `[${value.map(canonical).join()}]` : '';
  const fields = Object.entries(fieldsOf(value)).flatMap(([name, inner]) => {
    const text = canonical(inner);
    return text ? `${JSON.stringify(name)}:${text}` : [];
  });
  return fields.length > 0 ? `{${fields.sort().join()}}` : '';
}

const isAbsent = (value: unknown): boolean => value === null || value === undefined;
const isScalar = (value: unknown): value is string | number | boolean =>
  typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const fieldsOf = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});
