// Flattens a pod template to paths and digests, so that it can be compared without keeping its secrets, and so that a
// manifest and the server's spelling of it are equal.
import { hash } from 'node:crypto';
import { thousandths } from '../../model/quantity.js';
import type { Field, FlatTemplate, Reads } from '../../model/template.js';
import { clip } from '../../text/printable.js';
import { safeImage } from '../../text/secrets.js';
import { isDefault } from './defaults.js';
import { TEMPLATE_HASH_LABEL } from './template.js';

// These rules match a field's place, which is its path without the names of items: `.containers.env.value`.

/** The only fields whose values are kept. */
const HARMLESS = [
  /^\.(?:containers|initContainers)\.(?:image|imagePullPolicy)$/,
  /^\.(?:containers|initContainers)\.\w+Probe\.(?:\w+Seconds|\w+Threshold|(?:httpGet|tcpSocket|grpc)\.port)$/,
  /^(?:\.containers|\.initContainers)?\.resources\.(?:limits|requests)\.[\w./-]+$/,
  /^(?:\.containers|\.initContainers)?\.securityContext\.(?:runAs(?:User|Group|NonRoot)|readOnlyRootFilesystem)$/,
  /^\.volumes\.(?:configMap\.name|secret\.secretName|persistentVolumeClaim\.claimName)$/,
  /^\.(?:serviceAccountName|priorityClassName|terminationGracePeriodSeconds)$/,
];
/** Lists whose items are told apart by these fields, as in the API's `listMapKey`. Any other list is one value. */
const LIST_KEYS: readonly (readonly [RegExp, string[]])[] = [
  [
    /\.(?:containers|initContainers|volumes|env|imagePullSecrets|schedulingGates|resourceClaims|claims)$/,
    ['name'],
  ],
  [/\.volumeMounts$/, ['mountPath']],
  [/\.volumeDevices$/, ['devicePath']],
  [/\.ports$/, ['containerPort', 'protocol']],
  [/\.hostAliases$/, ['ip']],
  [/\.topologySpreadConstraints$/, ['topologyKey', 'whenUnsatisfiable']],
];
/** Maps whose keys are the user's own, so that no rule about a field's name holds in them. */
const USER_MAP = /\.(?:labels|annotations|nodeSelector|matchLabels|volumeAttributes|options)$/;
const QUANTITY = /\.(?:(?:limits|requests|overhead)\..+|sizeLimit|divisor)$/;
/** When these are false or 0, the server leaves them out or fills in a default. */
const ZERO_IS_EMPTY =
  /\.(?:host(?:Network|PID|IPC|Port)|stdin|stdinOnce|tty|readOnly|(?:initialDelay|timeout|period|minReady)Seconds|\w+Threshold|partition|chapAuth\w+|sslEnabled|paused)$/;
/** Where a template names a ConfigMap or a Secret. */
const READS = /\.(?:envFrom\[\]|valueFrom|volumes|sources\[\])\.(?:configMap|secret)(?:Ref|KeyRef)?$/;

interface Flattening {
  fields: Map<string, Field>;
  reads: Reads;
}

/** Takes a template as parsed from JSON or YAML. */
export function flattenTemplate(template: unknown): FlatTemplate {
  return flattenWorkload({ spec: { template } });
}

/** The template of an object, and under `spec` the rest of its spec, except what cannot change. */
export function flattenWorkload(object: unknown): FlatTemplate {
  const { template, ...rest } = fieldsOf(fieldsOf(object).spec);
  const { metadata, spec } = fieldsOf(template);
  const { labels, annotations } = fieldsOf(metadata);
  // The server keeps the alias `serviceAccount` equal to `serviceAccountName`, and the controller adds the label.
  const { serviceAccount, ...pod } = fieldsOf(spec);
  const ownLabels = { ...fieldsOf(labels), [TEMPLATE_HASH_LABEL]: undefined };
  const flat: Flattening = { fields: new Map(), reads: [] };
  add(flat, '', '', { serviceAccountName: serviceAccount, ...pod, labels: ownLabels, annotations });
  add(flat, 'spec', '.spec', { ...rest, selector: null, volumeClaimTemplates: null });
  flat.reads.sort((a, b) => Number(a.asVolume) - Number(b.asVolume));
  return flat;
}

/** The same paths for what one entry of `managedFields` owns. */
export function ownedPaths(fieldsV1: unknown): Set<string> {
  const { 'f:template': template, ...rest } = fieldsOf(fieldsOf(fieldsV1)['f:spec']);
  const { 'f:metadata': metadata, 'f:spec': pod } = fieldsOf(template);
  const within = (path: string, owned: unknown): string[] =>
    Object.entries(fieldsOf(owned)).flatMap(([key, inner]) => {
      const name = key.slice(2);
      const child = key.startsWith('k:')
        ? itemPath(path, Object.values(fieldsOf(JSON.parse(name))))
        : fieldPath(path, name);
      return key === '.' ? [] : [child, ...within(child, inner)];
    });
  return new Set([...within('', metadata), ...within('', pod), ...within('spec', rest)]);
}

/** Adds a field and everything in it, and returns its digest. */
function add(flat: Flattening, path: string, place: string, value: unknown): string {
  const keys = Array.isArray(value) ? LIST_KEYS.find(([list]) => list.test(place))?.[1] : undefined;
  const field: Field = { digest: '', value: null, isDefault: false, children: [] };
  flat.fields.set(path, field);
  if (READS.test(place)) flat.reads.push(...readIn(place, value));
  if (isScalar(value)) {
    field.digest = digest(spelling(place, value));
    field.value = HARMLESS.some((one) => one.test(place)) ? safeImage(String(value)) : null;
    field.isDefault = isDefault(place, String(value));
  } else if (Array.isArray(value) && !keys) {
    field.digest = digest(
      JSON.stringify(value.map((item) => add({ ...flat, fields: new Map() }, '', `${place}[]`, item))),
    );
  } else {
    const children = childrenOf(path, place, value, keys);
    const digests = [...children].flatMap(([child, inner]) => {
      const own = add(flat, child, inner.place, inner.value);
      return own ? child.slice(path.length) + own : [];
    });
    field.children = [...children.keys()];
    field.digest = digest((keys ? digests : digests.sort()).join());
  }
  return field.digest;
}

/** By path. Of two items with one name the last wins, as it does in a container's environment. */
function childrenOf(
  path: string,
  place: string,
  parent: unknown,
  keys: string[] | undefined,
): Map<string, { place: string; value: unknown }> {
  const children = new Map<string, { place: string; value: unknown }>();
  for (const [name, value] of Object.entries(fieldsOf(parent))) {
    const own = `${place}.${name}`;
    if (value === null || value === undefined || (Array.isArray(value) && value.length === 0)) continue;
    if (keys)
      children.set(
        itemPath(
          path,
          keys.map((key) => fieldsOf(value)[key]),
        ),
        { place, value },
      );
    else if (USER_MAP.test(place))
      children.set(`${path}[${name}]`, { place: '', value: `=${textOf(value)}` });
    // A list that is one value must be equal with or without its defaults.
    else if (!own.includes('[]') || !isDefault(own, textOf(value)))
      children.set(fieldPath(path, name), { place: own, value });
  }
  return children;
}

function fieldPath(path: string, name: string): string {
  return USER_MAP.test(`.${path}`) ? `${path}[${name}]` : path ? `${path}.${name}` : name;
}

/** For example `ports[80]` or `ports[53/UDP]`. */
function itemPath(path: string, [name, ...more]: unknown[]): string {
  return `${path}[${[name, ...more.filter((one) => one && one !== 'TCP')].map(textOf).join('/')}]`;
}

function readIn(place: string, source: unknown): Reads {
  const { name, secretName, key, optional } = fieldsOf(source);
  const [kind, named] = [place.includes('.secret') ? 'Secret' : 'ConfigMap', textOf(name ?? secretName)];
  const read = {
    key: textOf(key) || null,
    optional: optional === true,
    asVolume: place.startsWith('.volumes'),
  };
  return named ? [{ object: `${kind} ${clip(named, 253)}`, ...read }] : [];
}

function spelling(place: string, value: string | number | boolean): string {
  if (ZERO_IS_EMPTY.test(place) && !value) return '';
  return QUANTITY.test(place) ? String(thousandths(String(value))) : String(value);
}

const digest = (text: string): string => text && hash('sha256', text, 'base64').slice(0, 16);
const isScalar = (value: unknown): value is string | number | boolean =>
  ['string', 'number', 'boolean'].includes(typeof value);
const textOf = (value: unknown): string => (isScalar(value) ? String(value) : '');
export const fieldsOf = (value: unknown): Record<string, unknown> =>
  typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {};
