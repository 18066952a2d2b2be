// A Deployment at a glance: how urgent it is, its summary and its pods.
import { heldSince, isRecovering } from '../../history/since.js';
import { isQuiet } from '../../history/state.js';
import { MUTE_ANNOTATION } from '../../model/mute.js';
import type { Row } from '../../track/row.js';
import { severityOf } from '../../track/tags.js';
import { summarize } from '../../words/summary.js';
import { describeSuspect } from '../../words/suspect.js';
import { clusterNow, type PageContext } from './context.js';
import { outdated } from './freshness.js';
import { html, type Html } from './html.js';
import { moment, timeOfDay } from './moment.js';
import { podBar } from './pod-bar.js';

export function card(context: PageContext, row: Row, title: Html | false): Html {
  const age = outdated(context, row);
  const [severity, suspect] = [severityOf(row), describeSuspect(row)];
  const [tone, word] = isQuiet(row) && isRecovering(row) ? ['notice', 'recovering'] : [severity, severity];
  return html`<div class="card ${tone} ${age && 'outdated'}">
    <div>
      <div class="title"><span class="severity">${word}</span> ${title} ${age}</div>
      ${suspect && html`<p class="suspect">${suspect}</p>`}
      <p class="summary">${summarize(row, row.status.list.to)}</p>
      ${muteNotes(context, row)}
    </div>
    ${podBar(row.status)}
  </div>`;
}

/** For the top of a Deployment's page. */
export function troubleTimes(context: PageContext, row: Row): Html | false {
  const times = [
    ['Nothing serving', row.status.noneReady ? heldSince(row, 'down') : null],
    ['Failing', row.diagnosis.failingSince],
    ['Stalled', row.rollout?.stall?.since],
  ] as const;
  const now = clusterNow(context);
  const lines = times.flatMap(([words, at]) =>
    at ? html`<span>${words} since ${timeOfDay(at, now)} at the latest, ${moment(at, now)}.</span> ` : [],
  );
  return lines.length > 0 && html`<span id="since" class="since">${lines}</span>`;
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
