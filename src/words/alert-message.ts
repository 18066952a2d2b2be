// What a Deployment's alerts say. It travels in a label, so it has no age or count that moves by itself.
import { MUTE_ANNOTATION } from '../model/mute.js';
import { whyNoCause } from '../status/diagnosis.js';
import type { Status } from '../status/status.js';
import { clip, printable } from '../text/printable.js';
import type { Row } from '../track/row.js';
import { describeChange, describeChanges } from './changes.js';
import { releaseChanges } from './release.js';
import { describeManager, kubectl, stepsBack } from './steps.js';
import { steadySummary } from './summary.js';
import { describeSuspect } from './suspect.js';
import { describeNoWayBack, describeWarnings } from './way-back.js';

/** Hosted Prometheus services refuse a label value of more than a kilobyte or two. */
const LONGEST_SUMMARY = 500;
const LONGEST_SUSPECT = 250;
const LONGEST_CHANGES = 200;
const LONGEST_WAY_BACK = 700;

export function alertMessage(row: Row): string {
  const { manager } = row.status.deployment;
  const summary = clip(steadySummary(row), LONGEST_SUMMARY);
  const tool = manager && manager.kind !== 'label' ? clip(describeManager(manager), 100) : null;
  const changes = releaseChanges(row);
  const sentences = [
    clip(describeSuspect(row) ?? '', LONGEST_SUSPECT),
    summary,
    changes.some((change) => !summary.includes(describeChange(change, false))) &&
      `Changed: ${clip(describeChanges(changes, 5), LONGEST_CHANGES)}.`,
    tool !== null && !summary.includes(`managed by ${tool}`) && `It is managed by ${tool}.`,
    ...describeWarnings(row),
    row.status.mute?.mistake &&
      `Its ${MUTE_ANNOTATION} annotation is neither true nor a time, so it mutes nothing.`,
    podCounts(row.status),
    whyNoCause(row) === 'pods_off' && 'With --pods, this alert would name the cause and a suspect.',
  ];
  return printable(sentences.filter(Boolean).join(' '));
}

/** A command is never cut short. */
export function alertWayBack(row: Row): string {
  const text =
    stepsBack(row)?.brief ??
    describeNoWayBack(row) ??
    `Look first at what this shows: ${kubectl(row.status.deployment, 'describe')}`;
  return text.length > LONGEST_WAY_BACK ? 'The steps are on its status page.' : text;
}

function podCounts({ deployment: { desired }, counts, floor }: Status): string | null {
  if (!counts) return null;
  const least = floor === null ? '' : `, floor ${floor}`;
  return `Pods: ${desired} desired, ${counts.updated} updated, ${counts.available} available${least}.`;
}
