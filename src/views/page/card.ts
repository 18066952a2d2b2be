// A Deployment at a glance: how urgent it is, its summary and its pods.
import { summarize } from '../../words/summary.js';
import { describeSuspect } from '../../advice/suspect.js';
import type { Row } from '../../track/row.js';
import { MUTE_ANNOTATION } from '../../model/mute.js';
import { clusterNow, type PageContext } from './context.js';
import { outdated } from './freshness.js';
import { html, type Html } from './html.js';
import { moment, timeOfDay } from './moment.js';
import { podBar } from './pod-bar.js';

export function card(context: PageContext, row: Row, title: Html | false): Html {
  const age = outdated(context, row);
  const [tone, word] = row.quiet && row.recovering ? ['notice', 'recovering'] : [row.severity, row.severity];
  return html`<div class="card ${tone} ${age && 'outdated'}">
    <div>
      <div class="title"><span class="severity">${word}</span> ${title} ${age}</div>
      ${row.suspect && html`<p class="suspect">${describeSuspect(row.suspect)}</p>`}
      <p class="summary">${summarize({ ...row, readAt: row.readAt ?? context.snapshot.now })}</p>
      ${muteNotes(context, row)}
    </div>
    ${podBar(row)}
  </div>`;
}

/** For the top of a Deployment's page. */
export function troubleSince(
  context: PageContext,
  { failing, failingSince, stall, servesNothing, since }: Row,
): Html | false {
  const times = [
    ['Nothing serving', servesNothing ? since.down : null],
    ['Failing', failing ? failingSince : null],
    ['Stalled', stall?.since],
  ] as const;
  const now = clusterNow(context);
  const lines = times.flatMap(([words, at]) =>
    at ? html`<span>${words} since ${timeOfDay(at, now)} at the latest, ${moment(at, now)}.</span> ` : [],
  );
  return lines.length > 0 && html`<span id="since" class="since">${lines}</span>`;
}

export function muteNotes({ now }: PageContext, { mute }: Row): Html[] {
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
