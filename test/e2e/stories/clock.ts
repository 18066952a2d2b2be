// The clock on which promises about time are judged. It is made of recorded times, so a busy machine cannot move it.
import { inOrder } from './truth.ts';

/**
 * The changes in order, each at the latest time at which it can have happened. News may be seconds late in reaching
 * a busy test, but the cluster dates most writes to the second, and no change is later than the one after it.
 */
export function dated(changes) {
  const objects = new Map();
  const bounded = inOrder(changes).map((change) => {
    const { at, kind, object, gone } = change;
    const before = objects.get(object.metadata.uid);
    objects.set(object.metadata.uid, object);
    // A write that only removes fields moves no time.
    const isDated = kind !== 'Pod' && !gone && adds(before && fieldsOf(before), fieldsOf(object));
    const written = Math.max(...object.metadata.managedFields.map(({ time }) => Date.parse(time)));
    return { ...change, at: isDated ? Math.min(at, written + 999) : at };
  });
  for (let index = bounded.length - 2; index >= 0; index--)
    bounded[index].at = Math.min(bounded[index].at, bounded[index + 1].at);
  return bounded;
}

const fieldsOf = ({ metadata: { annotations }, spec, status }) => ({ annotations, spec, status });

function adds(before, after) {
  if (typeof after !== 'object' || after === null) return after !== before;
  return Object.entries(after).some(([key, value]) => adds(before?.[key], value));
}
