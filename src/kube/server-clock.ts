/** A `Date` header is to the second, and takes a moment to arrive. */
const TOLERANCE = 2000;

/**
 * The API server's clock less the steady one, given a new sample. The offset in use stays while it agrees with
 * the sample, so that the times shown do not wobble. It starts at 0, which is exact when both clocks are right.
 */
export function settleOffset(current: number | null, sample: number | null): number | null {
  if (sample === null) return current;
  const offset = current ?? 0;
  return Math.abs(offset - sample) <= TOLERANCE ? offset : sample;
}
