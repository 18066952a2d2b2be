import type { Poll } from '../gate/follow.js';
import type { Gate } from '../gate/gate.js';
import type { Goal } from '../gate/goal.js';
import { isOtherDone } from '../gate/others.js';
import { nounOf } from '../gate/report.js';
import { isQuiet } from '../history/state.js';
import { fullName } from '../model/objects.js';
import { describeFailure } from '../model/scope.js';
import { isComplete } from '../refresh/snapshot.js';
import { plural } from '../text/printable.js';
import { span } from '../text/time.js';
import type { Row } from '../track/row.js';
import { describeCause } from '../words/causes.js';
import { summarize } from '../words/summary.js';
import type { Progress } from './progress.js';

interface Note {
  key: string;
  /** The note is said again when this changes. */
  state: string;
  text: string;
}

/** Shows how a wait is going: redrawn in place on a terminal, and one line per change in a log. */
export function waitProgress(progress: Progress, goal: Goal): (gate: Gate, poll: Poll) => void {
  let said = new Map<string, string>();

  return ({ at, soak, awaited, others }, { snapshot, failures }) => {
    const errors = [...snapshot.scopes.flatMap(({ failure }) => failure ?? []), ...failures].map(
      ({ reason, message }) => ({
        key: `${reason} ${message.split(':')[0] ?? ''}`,
        state: '',
        text: `warning: ${message} Trying again.`,
      }),
    );
    const unseen = snapshot.rows.find(({ diagnosis }) => diagnosis.failure)?.diagnosis.failure;
    if (unseen) errors.push({ key: 'the pods', state: '', text: `warning: ${describeFailure(unseen)}` });
    const absent = (isComplete(snapshot) && failures.length === 0 ? awaited : []).map(
      ({ subject, sentence }) => ({
        key: subject,
        state: sentence,
        text: `${subject}: ${sentence}`,
      }),
    );
    const notThere = new Set(absent.map(({ key }) => key));
    const rows = snapshot.rows.filter((row) => !notThere.has(fullName(row.status.deployment)));
    const rolling = [...others]
      .filter(([, other]) => !isOtherDone(other, goal))
      .map(([key, { standing, diagnosis }]) => {
        const state = [standing.sentence, diagnosis?.cause && describeCause(diagnosis.cause)]
          .filter(Boolean)
          .join(' ');
        return { key, state, text: `${key}: ${state}` };
      });

    if (progress.live) {
      const waiting = [...absent, ...rolling, ...rows.filter((row) => !isQuiet(row)).map(noteOf)];
      const heading =
        soak === null
          ? `Waiting for ${waiting.length} of ${plural(absent.length + others.size + rows.length, nounOf(goal))} (${span(at)} of ${span(goal.timeout)})`
          : `Soaking (${span(soak.seen)} of ${span(goal.soak)})`;
      progress.show([heading, ...[...errors, ...waiting].map(({ text }) => `  ${text}`)]);
      return;
    }
    const notes = [
      ...errors,
      ...absent,
      ...rolling,
      ...rows.filter((row) => !isQuiet(row) || said.has(fullName(row.status.deployment))).map(noteOf),
      ...(soak === null ? [] : [{ key: 'the soak', state: '', text: `Soaking for ${span(goal.soak)}.` }]),
    ];
    for (const { key, state, text } of notes) if (said.get(key) !== state) progress.say(text);
    said = new Map(notes.map(({ key, state }) => [key, state]));
  };
}

function noteOf(row: Row): Note {
  const key = fullName(row.status.deployment);
  // Without a reading time, the summary does not change as time passes.
  return { key, state: summarize(row, null), text: `${key}: ${summarize(row)}` };
}
