import { sharedBy, type Shared } from '../advice/shared.js';
import { clip, plural, printable } from '../text/printable.js';
import type { Row } from '../track/row.js';

export const MOST_SHARED = 5;

/** Each follows "12 Deployments", and comes before the name. */
export const SHARED_WORDS: Record<Shared['kind'], string> = {
  onset: 'lost pods together at',
  node: 'are in trouble on node',
  registry: 'cannot pull from',
  secret: 'cannot find what they need in Secret',
  configmap: 'cannot find what they need in ConfigMap',
};

export function describeShared({ kind, name, deployments, namespaces, atLeast }: Shared): string {
  const who = `${atLeast ? 'At least ' : ''}${deployments} Deployments in ${plural(namespaces, 'namespace')}`;
  return printable(
    `${who} ${SHARED_WORDS[kind]} ${kind === 'onset' ? `${name.slice(11, 16)} UTC` : clip(name, 253)}.`,
  );
}

/** For the top of a table. */
export function sharedLines(rows: readonly Row[]): string[] {
  return sharedBy(rows).slice(0, MOST_SHARED).map(describeShared);
}
