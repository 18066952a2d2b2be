// A scope is what one list covers: a namespace, or the whole cluster.
import type { Failure, Malformed } from './objects.js';

export const WHOLE_CLUSTER = '*';

export function describeScope(scope: string): string {
  return scope === WHOLE_CLUSTER ? 'the cluster' : `namespace ${scope}`;
}

export function describeFailure({ message, remedy }: Failure): string {
  return `${message} ${remedy}`;
}

export function describeMalformed({ kind, namespace, name, problem }: Malformed): string {
  return `${kind} ${namespace ?? '?'}/${name ?? '?'} is malformed and was left out: ${problem}.`;
}
