// Reduces a pod template to what can be compared, so that a manifest and the server's spelling of it are equal.
import { hash } from 'node:crypto';
import type { Settings } from '../../model/workload.js';

/** Lists whose items are told apart by a field. */
const KEYED_BY = new Map([
  ...['containers', 'initContainers', 'volumes', 'env'].map((list) => [list, 'name'] as const),
  ['volumeMounts', 'mountPath'],
]);
/** Maps whose keys are the user's own, so that no rule about a field's name holds in them. */
const USER_MAPS = new Set([
  'labels',
  'annotations',
  'nodeSelector',
  'matchLabels',
  'volumeAttributes',
  'options',
]);
const QUANTITY = /\.(?:(?:limits|requests|overhead)\..+|sizeLimit|divisor)$/;
/** The server leaves these out when they are false or 0. */
const ZERO_IS_EMPTY =
  /\.(?:host(?:Network|PID|IPC|Port)|stdin|stdinOnce|tty|readOnly|initialDelaySeconds|partition|chapAuth\w+|sslEnabled)$/;
/** The server gives these a value when they are empty or 0, so a manifest that has them so sets nothing. */
const DEFAULTED =
  /\.(?:\w+Policy|terminationMessagePath|protocol|scheme|schedulerName|serviceAccountName|apiVersion|httpGet\.path|(?:timeout|period)Seconds|\w+Threshold)$/;
/** Images have rules of their own, and the server overwrites the alias `serviceAccount`. */
const LEFT_OUT = /^\.(?:(?:containers|initContainers)\.image|serviceAccount)$/;

/** Takes a template as parsed from JSON or YAML. The result holds none of its values. */
export function settingsOf(template: unknown): Settings {
  const { metadata, spec } = fieldsOf(template);
  const { labels, annotations } = fieldsOf(metadata);
  return reduce('', {
    serviceAccountName: fieldsOf(spec).serviceAccount,
    ...fieldsOf(spec),
    labels,
    annotations,
  });
}

function reduce(path: string, value: unknown): Settings {
  const field = path.slice(path.lastIndexOf('.') + 1);
  if (Array.isArray(value)) {
    const key = KEYED_BY.get(field);
    // Of two items with one name the last wins, as it does in a container's environment.
    if (key)
      return Object.fromEntries(
        value.map((item) => [`[${String(fieldsOf(item)[key])}]`, reduce(path, item)]),
      );
    const isCommandLine = (field === 'args' || field === 'command') && value.length > 0;
    return isCommandLine
      ? digest(JSON.stringify(value.map(String)))
      : value.map((item) => reduce(path, item));
  }
  if (isScalar(value)) {
    if (ZERO_IS_EMPTY.test(path) && !value) return '';
    return digest(QUANTITY.test(path) ? thousandths(String(value)) : String(value));
  }
  const entries = Object.entries(fieldsOf(value)).filter(
    ([, inner]) => inner !== null && inner !== undefined,
  );
  return Object.fromEntries(
    entries.flatMap(([name, inner]): [string, Settings][] => {
      if (USER_MAPS.has(field)) return [[`[${name}]`, isScalar(inner) ? digest(String(inner)) : '']];
      const own = `${path}.${name}`;
      return LEFT_OUT.test(own) || (DEFAULTED.test(own) && !inner) ? [] : [[name, reduce(own, inner)]];
    }),
  );
}

/** Mirrors `ParseQuantity`, and the server's rounding up to a thousandth. */
function thousandths(quantity: string): string {
  const [, number = 'NaN', suffix = ''] =
    /^([+-]?[\d.]+(?:[eE][+-]?\d+)?)([a-zA-Z]*)$/.exec(quantity.trim()) ?? [];
  const scale = suffix.endsWith('i')
    ? 1024 ** ('KMGTPE'.indexOf(suffix.charAt(0)) + 1)
    : 1000 ** (['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'].indexOf(suffix) - 3);
  return String(Math.ceil(Number((Number(number) * scale * 1000).toPrecision(15))));
}

const digest = (text: string): string => text && hash('sha256', text, 'base64').slice(0, 16);
const isScalar = (value: unknown): value is string | number | boolean =>
  ['string', 'number', 'boolean'].includes(typeof value);
export const fieldsOf = (value: unknown): Record<string, unknown> =>
  typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {};
