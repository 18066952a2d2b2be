// What `kubectl apply` recorded stays in the object after an undo. This tells which parts of it still stand.
import { fieldsOf } from './flatten.js';

/**
 * Leaves out of `recorded` whatever a later write removed. Such a field has no owner left in `managedFields`, whereas
 * one that a webhook removed keeps its owner. `owners` holds each manager's `fieldsV1` for this part of the object.
 */
export function withoutRemoved(recorded: unknown, live: unknown, owners: readonly unknown[]): unknown {
  if (live === undefined || typeof recorded !== 'object' || recorded === null) return recorded;
  const ownersOf = (key: string): unknown[] => owners.flatMap((owner) => fieldsOf(owner)[key] ?? []);
  if (!Array.isArray(recorded))
    return Object.fromEntries(
      Object.entries(recorded).flatMap(([name, inner]) => {
        const [there, own] = [fieldsOf(live)[name], ownersOf(`f:${name}`)];
        return there === undefined && own.length === 0 ? [] : [[name, withoutRemoved(inner, there, own)]];
      }),
    );

  const keys = owners.flatMap((owner) => Object.keys(fieldsOf(owner))).filter((key) => key.startsWith('k:'));
  // A list without keys is owned as a whole.
  if (keys.length === 0) return recorded;
  return recorded.flatMap((item: unknown) => {
    const key = keys.find((one) => isKeyOf(one, item));
    if (key === undefined) return [];
    const there = Object.values(fieldsOf(live)).find((other) => isKeyOf(key, other));
    return [withoutRemoved(item, there, ownersOf(key))];
  });
}

/** A key looks like `k:{"containerPort":80,"protocol":"TCP"}`, and may hold defaults that the item leaves out. */
function isKeyOf(key: string, item: unknown): boolean {
  return Object.entries(fieldsOf(JSON.parse(key.slice(2)))).every(
    ([name, value]) => (fieldsOf(item)[name] ?? value) === value,
  );
}
