// A Deployment at a glance: how urgent it is, for how long, who is suspected, and its pods.
import { gravestOf, isRecorded } from '../../advice/record.js';
import { isRecovering } from '../../history/since.js';
import { isQuiet } from '../../history/state.js';
import { MUTE_ANNOTATION } from '../../model/mute.js';
import type { Row } from '../../track/row.js';
import { severityOf } from '../../track/tags.js';
import { describeLength, INCIDENT_WORDS } from '../../words/incidents.js';
import type { PageContext } from './context.js';
import { outdated } from './freshness.js';
import { html, type Html } from './html.js';
import { timeOfDay } from './moment.js';
import { podBar } from './pod-bar.js';

export function card(context: PageContext, row: Row, title: Html | false, lines: string[]): Html {
  const age = outdated(context, row);
  const [tone, word] = urgencyOf(row);
  const incident = gravestOf(row.incidents.filter(isRecorded).filter(({ holds }) => holds));
  const { suspect } = row.advice;
  return html`<div class="card ${tone} ${age && 'outdated'}">
    <div>
      <div class="title">
        <span class="severity">${word}</span> ${title}
        ${incident && html`<span class="tag">${INCIDENT_WORDS[incident.kind].state} for ${describeLength(incident, row.status.list.to)}</span>`}
        ${suspect && html`<span class="tag suspect">suspect: ${suspect.kind === 'node' ? `node ${suspect.name ?? ''}` : suspect.kind}</span>`}
        ${age}
      </div>
      ${lines.map((line) => line && html`<p class="summary">${line}</p>`)} ${muteNotes(context, row)}
    </div>
    ${podBar(row.status)}
  </div>`;
}

function urgencyOf(row: Row): [tone: string, word: string] {
  if (row.status.mute?.muted) return ['plain', 'muted'];
  return isQuiet(row) && isRecovering(row) ? ['notice', 'recovering'] : [severityOf(row), severityOf(row)];
}

export function muteNotes({ now }: PageContext, { status: { mute } }: Row): Html[] {
  const how =
    mute?.by === 'namespace'
      ? 'with its whole namespace'
      : mute?.until
        ? html`until ${timeOfDay(mute.until, now)}`
        : `for as long as it has the annotation ${MUTE_ANNOTATION}`;
  return [
    mute?.muted && html`<p class="mute">Its alerts are muted ${how}.</p>`,
    mute?.mistake &&
      html`<p class="mute mistake">
        Its ${MUTE_ANNOTATION} annotation cannot be read, and mutes nothing. Write true, or a time such as
        2030-01-31T09:00:00Z.
      </p>`,
  ].flatMap((note) => note || []);
}
