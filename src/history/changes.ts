// The difference between two pod templates.
import { clip } from '../text/printable.js';
import type { Change, Comparison, Fields, FlatTemplate } from '../model/template.js';

const CONTAINER = /^(?:containers|initContainers)\[[^\]]*\]$/;
/** Never looked into. */
const OPAQUE =
  /^(?:affinity|imagePullSecrets|hostAliases|topologySpreadConstraints|schedulingGates|resourceClaims)$|\.(?:env\[.*\]|ports|volumeDevices|claims)$/;
/** One change when they come or go, not one for each of their fields. */
const WHOLE = /^volumes\[[^\]]*\]$|\]\.(?:\w+Probe|volumeMounts\[.*\])$/;
/** Likeliest to break a release first. */
const ORDER = [/\]\.image$/, /(?:^|\]\.)resources\./, /^(?!labels\[|annotations\[)/, /^annotations/, /^/];

export function compareTemplates(before: FlatTemplate, after: FlatTemplate): Comparison {
  const rank = ({ field }: Change): number => ORDER.findIndex((pattern) => pattern.test(field));
  const changes = changesIn('', before.fields, after.fields).sort((a, b) => rank(a) - rank(b));
  return { changes, reads: after.reads, earlierReads: before.reads };
}

function changesIn(path: string, before: Fields, after: Fields): Change[] {
  const [was, is] = [before.get(path), after.get(path)];
  if ((was?.digest ?? '') === (is?.digest ?? '')) return [];
  const comesOrGoes = !was || !is;
  if (comesOrGoes && CONTAINER.test(path)) return [changeOf(`${path}.image`, before, after)];
  const isOne = OPAQUE.test(path) || (comesOrGoes && WHOLE.test(path));
  const children = isOne ? [] : [...new Set([...(is?.children ?? []), ...(was?.children ?? [])])];
  const inner = children.flatMap((child) => changesIn(child, before, after));
  // If every item of a list is equal, their order has changed.
  return inner.length > 0 ? inner : [changeOf(path, before, after)];
}

function changeOf(path: string, before: Fields, after: Fields): Change {
  const [was, is] = [before.get(path), after.get(path)];
  const kind = !was ? 'added' : !is ? 'removed' : 'changed';
  return { field: clip(path, 400), kind, from: was?.value ?? null, to: is?.value ?? null };
}
