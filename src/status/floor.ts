import type { Strategy } from '../model/objects.js';

/** The fewest available pods that a rolling update allows. Mirrors the controller's `MaxUnavailable`. */
export function floorOf(strategy: Strategy, desired: number): number | null {
  if (strategy.type === 'Recreate') return null;
  const surge = Math.ceil(resolve(strategy.maxSurge, desired));
  const unavailable = Math.floor(resolve(strategy.maxUnavailable, desired));
  return desired - Math.min(desired, surge === 0 && unavailable === 0 ? 1 : unavailable);
}

function resolve(amount: string, desired: number): number {
  const value = Number.parseInt(amount, 10);
  // Multiply first: 25 * (28 / 100) is just over 7.
  return amount.endsWith('%') ? (value * desired) / 100 : value;
}
