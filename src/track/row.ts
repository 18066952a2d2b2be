import type { Advice } from '../advice/advice.js';
import type { Incident } from '../history/incidents.js';
import type { Revision } from '../history/revision.js';
import type { Rollout } from '../history/rollout.js';
import type { Diagnosis } from '../status/diagnosis.js';
import type { Status } from '../status/status.js';
import type { Tag } from './tags.js';

/** All that is known and remembered of one Deployment: the result of each stage. Every view reads it, and none decides more. */
export interface Row {
  status: Status;
  diagnosis: Diagnosis;
  /** Null unless a template change is in flight. */
  rollout: Rollout | null;
  incidents: readonly Incident[];
  /** Newest first. */
  revisions: readonly Revision[];
  advice: Advice;
  tags: Tag[];
  /** Until this time, a list that shows the same objects would change nothing but the row's own time. */
  restsUntil: number;
}

/** Most rows are not: they are quiet, and have had no rollout and no incident for a day. */
export function isActive({ restsUntil }: Row): boolean {
  return restsUntil < Infinity;
}
