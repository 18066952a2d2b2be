// A rollout in a table, on the page of recent rollouts and among a Deployment's revisions.
import { hasFailed } from '../../advice/failed.js';
import { hasEnded } from '../../history/revision.js';
import type { RecentRollout } from '../../refresh/snapshot.js';
import { severityOf } from '../../track/tags.js';
import { describeChanged, describeKind, describeOutcome, outcomeNotes } from '../../words/rollouts.js';
import { html, type Html } from './html.js';
import { moment, timeOfDay } from './moment.js';
import { changeList } from './parts.js';

const MOST_CHANGES_UNFOLDED = 3;

export function rolloutTime({ rollout: { startedAt, endedAt } }: RecentRollout, now: number): Html {
  const at = startedAt ?? endedAt;
  if (at === null) return html`<span class="soft">Not recorded</span>`;
  return html`${startedAt === null && 'Ended '}${timeOfDay(at, now)} <small>${moment(at, now)}</small>`;
}

export function rolloutKind({ rollout }: RecentRollout): Html {
  const { number, writtenBy } = rollout;
  return html`${describeKind(rollout)}
    <small
      >${number === null ? 'no revision yet' : `revision ${number}`}${writtenBy !== null && `, by ${writtenBy}`}</small
    >`;
}

export function rolloutChanges({ row, rollout }: RecentRollout, id: string): Html {
  return html`${changeList(id, describeChanged(rollout, row), MOST_CHANGES_UNFOLDED)}
  ${rollout.changeCause !== null && html`<small><q>${rollout.changeCause}</q></small>`}`;
}

/** Only a release that is known not to have failed is green. */
export function rolloutOutcome({ row, rollout }: RecentRollout): Html {
  const failed = hasFailed(rollout, row);
  const ended = rollout.outcome === 'completed' && failed === false ? 'quiet' : 'plain';
  const tone = rollout.outcome === 'in_flight' && !row.tags.includes('quiet') ? severityOf(row) : ended;
  const outcome = describeOutcome(rollout, row);
  return html`${failed ? html`<strong class="tag critical">failed</strong> ${rollout.outcome && html`<small>rollout ${outcome}</small>`}` : html`<span class="tag ${tone}">${outcome}</span>`}
  ${outcomeNotes(rollout, row).map((note) => html`<small>${note}</small> `)}
  ${failed === null && hasEnded(rollout) && html`<small>not known whether it failed</small>`}`;
}
