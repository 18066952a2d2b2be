// What a Deployment's alerts say. It travels in labels, so it has no age or count that moves by itself.
import { MUTE_ANNOTATION } from '../model/mute.js';
import { lastReadAt, whyNoCause } from '../status/diagnosis.js';
import { clip, printable } from '../text/printable.js';
import type { Row } from '../track/row.js';
import { whatIsWrong, whatServes } from './brief.js';
import { podLines } from './lines.js';
import { describeManager, kubectl, stepsBack } from './steps.js';
import { describeNoWayBack, describeWarnings } from './way-back.js';

/** Slack folds a message after 700 characters, and the notification adds a few of its own. */
const LONGEST = 680;
const LEAST_FOR_CAUSE = 100;

/** Only the cause is cut to make room: never a command, or a warning about it. */
export function alertMessage(row: Row): { message: string; wayBack: string } {
  const [{ manager }, { wayBack: way }] = [row.status.deployment, row.advice];
  const passesToolBy = way && !way.tool && manager && manager.kind !== 'label';
  const notes = [
    clip(whatServes(row), 160),
    lastReadAt(row.diagnosis) !== null && 'Its Pods cannot be read now, so the cause may have changed.',
    passesToolBy && printable(`It was changed outside ${clip(describeManager(manager), 80)}.`),
    ...describeWarnings(row),
    row.status.mute?.mistake &&
      `Its ${MUTE_ANNOTATION} annotation is neither true nor a time, so it mutes nothing.`,
    whyNoCause(row) === 'pods_off' && 'With --pods, this would name the cause.',
  ];
  const rest = notes.filter(Boolean).join(' ');
  const [room, steps] = [LONGEST - rest.length, stepsBack(row)?.brief ?? whatToDoInstead(row)];
  const wayBack = steps.length > room - LEAST_FOR_CAUSE ? 'The steps are on its status page.' : steps;
  return { message: `${clip(whatIsWrong(row), room - wayBack.length)} ${rest}`.trim(), wayBack };
}

function whatToDoInstead(row: Row): string {
  const [{ deployment }, why] = [row.status, describeNoWayBack(row) ?? ''];
  // The advice about a node has its own command.
  if (row.advice.noWayBack === 'suspect_is_node') return why;
  const [caption = 'See more:', command = kubectl(deployment, 'describe')] = podLines(
    deployment.namespace,
    row.diagnosis.cause,
  );
  return printable(`${why} ${caption} ${command.trim()}`.trim());
}
