export function groups<T>(items: readonly T[], keyOf: (item: T, at: number) => string): [T, ...T[]][] {
  const found = new Map<string, [T, ...T[]]>();
  for (const [at, item] of items.entries())
    if (!found.get(keyOf(item, at))?.push(item)) found.set(keyOf(item, at), [item]);
  return [...found.values()];
}
