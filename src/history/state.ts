import type { Diagnosis } from '../status/diagnosis.js';
import type { Status } from '../status/status.js';
import type { Rollout } from './rollout.js';

/** How a Deployment stands now: the results of the stages that come before its incidents. */
export interface State {
  status: Status;
  diagnosis: Diagnosis;
  rollout: Rollout | null;
}

export function isQuiet({ status, diagnosis, rollout }: State): boolean {
  return status.settled && !status.deployment.deleting && !rollout?.stall && !diagnosis.failing;
}

/** The rollout of the current template is over, whatever has become of its pods since. */
export function hasRolledOut({ status, rollout }: State): boolean {
  return status.finished && rollout === null;
}
