// Whether pods have failed, or may only be on their way. Nothing is blamed on pods that have yet to fail.
import type { Findings } from '../track/row.js';
import type { Cause } from '../model/pod.js';
import { causeVerb } from './wording.js';

/** As opposed to pods that wait: for a node, for a volume, or to be ready. */
export function isFailure(cause: Cause | null): boolean {
  return cause !== null && causeVerb(cause.reason) !== null;
}

/** A rollout that is within its deadline. A paused one has no deadline to tell by. */
export function mayOnlyBeSlow({ rolling, deployment, stall, failing, cause }: Findings): boolean {
  return rolling && !deployment.paused && !stall && !failing && !isFailure(cause);
}

/** Outside a rollout, this is what a drained or lost node looks like: no container has done anything wrong. */
export function wasOnlyDisplaced({ rolling, cause }: Findings): boolean {
  return !rolling && (cause?.reason === 'starting' || (cause?.reason === 'not_ready' && !cause.container));
}
