// A rollout in a table, on the page of recent rollouts and among a Deployment's revisions.
import { hasFailed, timeIn } from '../../history/fared.js';
import { durationOf, type Outcome } from '../../history/revision.js';
import { allContainers, imagesOf } from '../../model/objects.js';
import type { RecentRollout } from '../../refresh/snapshot.js';
import { span } from '../../text/time.js';
import { severityOf } from '../../track/tags.js';
import { clipImage, isImageChange, describeChanges } from '../../words/changes.js';
import { html, type Html } from './html.js';
import { moment, timeOfDay } from './moment.js';
import { image } from './parts.js';
import type { Column } from './table.js';

const MOST_CHANGES = 4;

export const OUTCOME_WORDS: Record<Outcome | 'unknown', { words: string; tone: string }> = {
  in_flight: { words: 'under way', tone: 'notice' },
  completed: { words: 'completed', tone: 'quiet' },
  rolled_back: { words: 'rolled back unfinished', tone: 'warning' },
  superseded: { words: 'replaced unfinished', tone: 'plain' },
  unknown: { words: 'end not recorded', tone: 'plain' },
};

export function rolloutColumns(now: number): Column<RecentRollout>[] {
  return [
    {
      heading: 'When',
      short: true,
      cell: ({ rollout: { startedAt, endedAt } }) => {
        const at = startedAt ?? endedAt;
        if (at === null) return html`<span class="soft">Not recorded</span>`;
        return html`${startedAt === null && 'Ended '}${timeOfDay(at, now)} <small>${moment(at, now)}</small>`;
      },
    },
    { heading: 'What', short: true, cell: what },
    { heading: 'Changed', cell: changed },
    { heading: 'Outcome', short: true, cell: outcome },
  ];
}

function what({ rollout: { number, kind, returnsTo, writtenBy } }: RecentRollout): Html {
  const words = { release: 'Release', restart: 'Restart', rollback: 'Rollback' };
  const name = kind ? words[kind] : returnsTo === null ? 'Rollout' : 'Return';
  return html`${name}${returnsTo !== null && ` to ${returnsTo}`}
    <small
      >${number === null ? 'no revision yet' : `revision ${number}`}${writtenBy !== null && `, by ${writtenBy}`}</small
    >`;
}

/** Until its templates have been compared, only its images are known. */
function changed({ rollout: { template, kind, changeCause, changes } }: RecentRollout): Html {
  const cause = changeCause !== null && html`<small><q>${changeCause}</q></small>`;
  if (kind === 'restart') return html`<span class="soft">Only its pods</span> ${cause}`;
  const newImages = (changes ?? [])
    .filter(isImageChange)
    .map(
      ({ from, to }) =>
        to !== null && html`${image(to)}${from !== null && html`<small>was ${clipImage(from)}</small>`}`,
    );
  const others = (changes ?? []).filter((change) => !isImageChange(change) || change.kind === 'removed');
  const words =
    others.length > 0 && describeChanges(others, MOST_CHANGES, allContainers(template).length > 1);
  return html`${changes?.length ? newImages : imagesOf(template).map(image)}
  ${words && html`<div>${words}</div>`} ${cause}`;
}

/** One that is under way and in trouble says so, in the words of the list. */
function outcome({ row, rollout }: RecentRollout): Html {
  const { number } = rollout;
  const failed = hasFailed(rollout, row);
  const [stalledFor, downFor] = [timeIn('stalled', rollout, row), timeIn('down', rollout, row)];
  const state = (['failing', 'stalled', 'blocked', 'paused'] as const).find((tag) => row.tags.includes(tag));
  const { words, tone } =
    rollout.outcome === 'in_flight' && state
      ? { words: `under way, ${state}`, tone: severityOf(row) }
      : OUTCOME_WORDS[rollout.outcome ?? 'unknown'];
  const seconds = durationOf(rollout);
  const undoneBy = row.revisions.find(
    (other) => other.number === (number ?? NaN) + 1 && other.returnsTo !== null,
  );
  const notes = [
    seconds !== null && `after ${span(seconds * 1000)}`,
    undoneBy && rollout.outcome !== 'rolled_back' && 'then rolled back',
    stalledFor > 0 && `stalled for ${span(stalledFor)}`,
    // A first revision has no pods until it has started.
    downFor > 0 && (number !== 1 || failed) && `nothing serving for ${span(downFor)}`,
  ];
  return html`${failed && html`<strong class="tag critical">failed</strong>`}
    <span class="tag ${failed && tone === 'quiet' ? 'plain' : tone}">${words}</span>
    ${notes.map((note) => note && html`<small>${note}</small> `)}`;
}
