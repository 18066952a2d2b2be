import { sharedBy, type Shared } from '../advice/shared.js';
import { clip, plural, printable } from '../text/printable.js';
import type { Row } from '../track/row.js';

/** Each follows "12 Deployments", and comes before the name. */
const DOES: Record<Shared['kind'], string> = {
  onset: 'lost pods together at',
  node: 'have all their troubled pods on node',
  registry: 'cannot pull from',
  secret: 'cannot find what they need in a Secret named',
  configmap: 'cannot find what they need in a ConfigMap named',
};

export function describeShared({ kind, name, deployments, namespaces, atLeast }: Shared): string {
  const who = `${atLeast ? 'At least ' : ''}${deployments} Deployments in ${plural(namespaces, 'namespace')}`;
  return printable(
    `${who} ${DOES[kind]} ${kind === 'onset' ? `${name.slice(11, 16)} UTC` : clip(name, 253)}.`,
  );
}

/** For the top of a page or a table. */
export function sharedLines(rows: readonly Row[]): string[] {
  return sharedBy(rows).slice(0, 5).map(describeShared);
}
