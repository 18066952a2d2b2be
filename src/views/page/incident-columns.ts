// Incidents in a table: those of one Deployment, or of many that began together.
import { gravestOf, lastBlame, lengthOf, type Recorded } from '../../advice/record.js';
import { TOGETHER } from '../../advice/onset.js';
import { describeCause, CAUSE_WORDS } from '../../words/causes.js';
import { describeEnd, describeLength, ENDED_WORDS, INCIDENT_WORDS } from '../../words/incidents.js';
import { describeBlame } from '../../words/suspect.js';
import type { Episode } from '../episodes.js';
import { html, type Html } from './html.js';
import { moment, timeOfDay } from './moment.js';
import { toneOf } from './parts.js';

export function incidentTime({ startedAt, incidents: [first] }: Episode, now: number): Html {
  return html`${timeOfDay(startedAt, now)}
    <small>${moment(startedAt, now)}${!first?.record.startIsExact && ', or earlier'}</small>`;
}

function badge({ kind }: Recorded): Html {
  return html`<span class="tag ${toneOf(kind)}">${INCIDENT_WORDS[kind].title}</span>`;
}

/** A milder incident that lasted about as long as the gravest adds nothing. */
export function incidentKind({ row, gravest, incidents }: Episode): Html {
  const now = row.status.list.to;
  const longer = incidents.filter((one) => lengthOf(one, now) > lengthOf(gravest, now) + TOGETHER);
  return html`${badge(gravest)} for ${describeLength(gravest, now)}
  ${longer.map((one) => html`<small>${INCIDENT_WORDS[one.kind].title} for ${describeLength(one, now)}</small> `)}`;
}

export function incidentBlame({ gravest, incidents }: Episode): Html {
  const blame = lastBlame(gravest);
  const isBlocked = incidents.some(({ kind }) => kind === 'blocked');
  const otherwise = isBlocked ? 'Kubernetes refused to create its pods.' : 'The cause is not known.';
  if (blame?.cause?.reason === 'starting' && gravest.lostPods && !blame.suspect)
    return html`Pods that served were removed, as in a drain, and their replacements had yet to start.`;
  return html`${blame?.cause ? describeCause(blame.cause) : otherwise}
  ${blame?.suspect && html`<small>${describeBlame(blame)}</small>`}`;
}

/** It is over when the last of its incidents is. */
function lastOf(incidents: Recorded[]): Recorded | undefined {
  const end = ({ endedAt, holds }: Recorded): number => endedAt ?? (holds ? Infinity : Number.MAX_VALUE);
  return incidents.toSorted((a, b) => end(b) - end(a) || 0)[0];
}

export function incidentEnd({ gravest, incidents }: Episode, now: number): Html {
  const last = lastOf(incidents) ?? gravest;
  if (last.endedAt !== null) return html`${describeEnd(last)} <small>${timeOfDay(last.endedAt, now)}</small>`;
  const still = last.kind !== gravest.kind && !gravest.holds && `still ${INCIDENT_WORDS[last.kind].state}`;
  return html`<strong class="tag ${last.holds ? toneOf(last.kind) : 'notice'}">${describeEnd(last)}</strong>
    ${still && html`<small>${still}</small>`}`;
}

/** For example `Crashing: 9`, one to a line. */
function tally(words: string[]): Html[] {
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]).map(([word, count]) => html`<div>${word}: ${count}</div>`);
}

/** The gravest, and of those the longest. */
export function groupKind(group: Episode[]): Html {
  const now = Math.max(...group.map(({ row }) => row.status.list.to));
  const all = group.map(({ gravest }) => gravest);
  const worst = gravestOf(all.sort((a, b) => lengthOf(a, now) - lengthOf(b, now)));
  return html`${worst && html`${badge(worst)} <small>the longest for ${describeLength(worst, now)}</small>`}`;
}

export function groupBlame(group: Episode[]): Html {
  const blames = group.map(({ gravest }) => lastBlame(gravest));
  const causes = blames.map((blame) =>
    blame?.cause ? CAUSE_WORDS[blame.cause.reason].title : 'Cause not known',
  );
  const [suspect, other] = new Set(blames.map((blame) => blame && describeBlame(blame)).filter(Boolean));
  const kind = blames.find((blame) => blame?.suspect)?.suspect?.kind;
  return html`${tally(causes)}
    <small>${other ? `The suspect of each is its ${kind ?? ''}.` : suspect}</small>`;
}

export function groupEnd(group: Episode[], now: number): Html {
  const lasts = group.flatMap(({ incidents }) => lastOf(incidents) ?? []);
  const open = lasts.filter(({ endedAt }) => endedAt === null).length;
  const endedAt = lastOf(lasts)?.endedAt;
  return html`${open > 0 && html`<strong class="tag critical">${open} not over</strong>`}
  ${tally(lasts.flatMap(({ record: { endedBy } }) => (endedBy ? ENDED_WORDS[endedBy] : [])))}
  ${typeof endedAt === 'number' && html`<small>the last at ${timeOfDay(endedAt, now)}</small>`}`;
}
