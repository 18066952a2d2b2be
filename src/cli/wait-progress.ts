import { summarize } from '../words/summary.js';
import { readFailures } from '../gate/doubts.js';
import { describeSeen } from '../gate/entries.js';
import type { Poll } from '../gate/follow.js';
import type { Gate } from '../gate/gate.js';
import type { Goal } from '../gate/goal.js';
import type { Seen } from '../gate/kinds.js';
import { nounOf } from '../gate/report.js';
import { isComplete } from '../refresh/snapshot.js';
import { plural } from '../text/printable.js';
import { span } from '../text/time.js';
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

  return ({ at, soak, awaited }, poll) => {
    const { snapshot, present } = poll;
    const errors = [
      ...snapshot.scopes.flatMap(({ failure }) => failure ?? []),
      ...readFailures(poll, goal).needed,
    ].map(({ reason, message }) => ({
      key: `${reason} ${message.split(':')[0] ?? ''}`,
      state: '',
      text: `warning: ${message} Trying again.`,
    }));
    const absent = (isComplete(snapshot) ? awaited : []).map(({ subject, sentence }) => ({
      key: subject,
      state: sentence,
      text: `${subject}: ${sentence}`,
    }));
    const notThere = new Set(absent.map(({ key }) => key));
    const there = [...present].filter(([key]) => !notThere.has(key));
    const isWaiting = ([, { state }]: [string, Seen]): boolean => state === 'waiting';

    if (progress.live) {
      const waiting = [...absent, ...there.filter(isWaiting).map(noteOf)];
      const heading =
        soak === null
          ? `Waiting for ${waiting.length} of ${plural(absent.length + there.length, nounOf(goal))} (${span(at)} of ${span(goal.timeout)})`
          : `Soaking (${span(soak.seen)} of ${span(goal.soak)})`;
      progress.show([heading, ...[...errors, ...waiting].map(({ text }) => `  ${text}`)]);
      return;
    }
    const notes = [
      ...errors,
      ...absent,
      ...there.filter((one) => isWaiting(one) || said.has(one[0])).map(noteOf),
      ...(soak === null ? [] : [{ key: 'the soak', state: '', text: `Soaking for ${span(goal.soak)}.` }]),
    ];
    for (const { key, state, text } of new Map(notes.map((note) => [note.key, note])).values())
      if (said.get(key) !== state) progress.say(text);
    said = new Map(notes.map(({ key, state }) => [key, state]));
  };
}

function noteOf([key, seen]: [string, Seen]): Note {
  const { row } = seen;
  const text = row ? summarize(row) : describeSeen(seen).join(' ');
  // Without a reading time, the summary does not change as time passes.
  return { key, state: row ? summarize(row, null) : text, text: `${key}: ${text}` };
}
