// The way back to an earlier release, or why there is none.
import { onlyMarks } from '../history/marks.js';
import { rollingBackTo } from '../history/revision.js';
import { cameShortlyBefore } from '../history/times.js';
import { containerIn, type ReplicaSet, type Template } from '../model/objects.js';
import { namesIn } from '../model/template.js';
import { whyNoCause } from '../status/diagnosis.js';
import {
  isOnlyStarting,
  mayOnlyBeSlow,
  onlyLaterPodsFail,
  reallyDiffers,
  undoesOldRelease,
  type Evidence,
} from './evidence.js';
import { earlierRevisions, setLeftBehind, type Earlier } from './good-revision.js';
import type { Suspect } from './suspect-kinds.js';
import { whoChanged, type Changers } from './writers.js';

export interface WayBack extends Changers {
  set: ReplicaSet;
  revision: number;
  /** The template is as good as the same, so kubectl would bring nothing back. */
  onlyConfiguration: boolean;
  /** The ConfigMaps and Secrets that it needs, and the current template does not. */
  mayBePruned: string[];
  /** What to know before anything is done. */
  warnings: Warning[];
}

export type Warning =
  'abandons_rollback' | 'not_seen_serving' | 'short_lived' | 'may_only_be_slow' | 'not_proved';

export type NoWayBack =
  | 'rollback_under_way'
  | 'rollback_is_stuck'
  | 'wider_outage'
  | 'same_tag'
  | 'suspect_is_node'
  | 'suspect_is_environment'
  | 'suspect_is_configuration'
  | 'no_recent_release'
  | 'undoes_old_release'
  | 'not_read_yet'
  | 'same_template'
  | 'nothing_failed'
  | 'would_fail_alike'
  | 'would_stop_pods'
  | 'sets_not_read'
  | 'first_rollout'
  | 'none_left'
  | 'none_good';

const WAITS_FOR_SOMETHING = new Set(['image_pull', 'rejected', 'unschedulable', 'volume']);

export function wayBackOf(
  evidence: Evidence,
  suspect: Suspect | null,
  good: Earlier | null,
): WayBack | NoWayBack {
  const instead = lookInstead(evidence, suspect, good);
  if (instead) return instead;
  return good
    ? (harmOf(evidence, suspect, good) ?? wayBackTo(good, evidence, suspect))
    : whyNoRevision(evidence);
}

/** Null if going back may help. */
function lookInstead(evidence: Evidence, suspect: Suspect | null, good: Earlier | null): NoWayBack | null {
  if (rollingBackTo(evidence) !== null && mayOnlyBeSlow(evidence)) return 'rollback_under_way';
  if (evidence.onset !== null) return 'wider_outage';
  if (suspect?.because === 'other_build' && !pinsAnotherImage(evidence, good)) return 'same_tag';
  if (!suspect || suspect.kind === 'release') return null;
  // What is missing may not be the tool's, and then no pod that serves could be replaced.
  const risksPods = evidence.diagnosis.cause?.missing && evidence.status.newSet?.ready;
  const toolHelps = suspect.kind === 'configuration' && good && bringsConfigurationBack(evidence, good);
  return toolHelps && !risksPods ? null : `suspect_is_${suspect.kind}`;
}

/** Otherwise its new pods would pull the same tag, and so the same build. */
function pinsAnotherImage({ status, diagnosis: { cause } }: Evidence, good: Earlier | null): boolean {
  const image = (template: Template): string | undefined => containerIn(template, cause?.container)?.image;
  return good !== null && image(good.set.template) !== image(status.deployment.template);
}

/** The tool that wrote a checksum holds the configuration too, and brings both back. */
function bringsConfigurationBack(evidence: Evidence, good: Earlier): boolean {
  const marks = onlyMarks(evidence.comparison?.changes);
  return !!marks?.includes('checksum') && whoChanged(evidence, good.set).tool !== null;
}

/** Null if going back to it can do no harm. */
function harmOf(evidence: Evidence, suspect: Suspect | null, good: Earlier): NoWayBack | null {
  const { status, diagnosis, comparison } = evidence;
  const serving = status.newSet?.ready ?? 0;
  if (!evidence.followsRelease) return 'no_recent_release';
  if (undoesOldRelease(evidence, good.set)) return 'undoes_old_release';
  const waitsForPods = serving > 0 && whyNoCause(evidence) === 'not_read_yet';
  if (reallyDiffers(evidence) === null || (diagnosis.cause?.missing && !comparison) || waitsForPods)
    return 'not_read_yet';
  if (onlyMarks(comparison?.changes) && !bringsConfigurationBack(evidence, good)) return 'same_template';
  if (!evidence.rollout && isOnlyStarting(evidence)) return 'nothing_failed';
  if (!suspect && onlyLaterPodsFail(evidence)) return 'would_fail_alike';
  if (serving === 0 || diagnosis.failing) return null;
  // Pods of the earlier template would need the same room, the same registry or the same quota.
  const waits = status.blockedBy !== null || WAITS_FOR_SOMETHING.has(diagnosis.cause?.reason ?? '');
  if (waits && !suspect) return 'would_fail_alike';
  return !status.floor && good.set.ready === 0 ? 'would_stop_pods' : null;
}

function whyNoRevision(evidence: Evidence): NoWayBack {
  const { setsRead, revision } = evidence.status;
  if (!setsRead) return 'sets_not_read';
  if (setLeftBehind(evidence.status)) return 'rollback_is_stuck';
  if (earlierRevisions(evidence).length > 0) return 'none_good';
  return (revision ?? 1) <= 1 ? 'first_rollout' : 'none_left';
}

function wayBackTo(good: Earlier, evidence: Evidence, suspect: Suspect | null): WayBack {
  const { set, revision } = good;
  const { changes, reads = [], earlierReads = [] } = evidence.comparison ?? {};
  const needed = namesIn(earlierReads.filter(({ optional }) => !optional));
  return {
    ...whoChanged(evidence, set),
    set,
    revision,
    onlyConfiguration: onlyMarks(changes) !== null,
    mayBePruned: needed.filter((name) => !namesIn(reads).includes(name)),
    warnings: warningsAbout(good, evidence, suspect),
  };
}

function warningsAbout(
  { set, revision, fared, watched }: Earlier,
  evidence: Evidence,
  suspect: Suspect | null,
): Warning[] {
  const { revisions } = evidence;
  const startOf = (wanted: number): number | null =>
    revisions.find(({ number }) => number === wanted)?.startedAt ?? null;
  // The cluster does not record that a release which had finished then lost its pods.
  const wasShortLived =
    !watched && revision > 1 && cameShortlyBefore(startOf(revision), startOf(revision + 1));
  const holds: Record<Warning, boolean> = {
    abandons_rollback: !!revisions[0]?.returnsTo,
    not_seen_serving: set.ready === 0 && fared !== 'served',
    short_lived: set.ready === 0 && fared === 'served' && wasShortLived,
    may_only_be_slow: mayOnlyBeSlow(evidence),
    not_proved: !suspect && evidence.diagnosis.readsPods && !mayOnlyBeSlow(evidence),
  };
  return (Object.keys(holds) as Warning[]).filter((warning) => holds[warning]);
}
