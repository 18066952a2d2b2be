// The lower part of a Deployment's page, for a reader who wants more than the story.
import { mayResume } from '../../advice/advice.js';
import { idleSinceOf, stallsAt } from '../../history/rollout.js';
import { imagesOf, isLive, type ReplicaSet } from '../../model/objects.js';
import type { Status } from '../../status/status.js';
import { span } from '../../text/time.js';
import type { Row } from '../../track/row.js';
import { describeManager, kubectl } from '../../words/steps.js';
import { changingCommands } from './commands.js';
import { html, type Html } from './html.js';
import { moment } from './moment.js';
import { image } from './parts.js';
import { dataTable, type Entry } from './table.js';

/** Nothing is claimed past the last read, so there is no countdown unless the row `isCurrent`. */
export function facts(row: Row, now: number, isCurrent: boolean): Html {
  const { status, rollout } = row;
  const { deployment, list } = status;
  const deadlineAt = rollout?.stall || list.isDump ? null : stallsAt(row);
  const { strategy, deadlineSeconds, manager } = deployment;
  const when = (at: number | null | undefined): Html | false => typeof at === 'number' && moment(at, now);
  const idle =
    rollout !== null && stallsAt(row) !== null && `None for at least ${span(list.to - idleSinceOf(rollout))}`;
  const left = (deadlineAt ?? 0) - now;
  const due = left >= 1000 ? `In ${span(left)}` : 'Any moment now';
  const entries: [string, Html | string | false][] = [
    ['Started', when(rollout?.startedAt)],
    ['Last progress', when(rollout?.lastProgressAt) || idle],
    [
      'Will count as stalled',
      deadlineAt !== null &&
        html`<span class="forecast"
          >${isCurrent ? `${due}, unless more pods become ready` : 'Not known, as the data is old'}</span
        >`,
    ],
    ['Progress deadline', deadlineSeconds === null ? 'Turned off' : span(deadlineSeconds * 1000)],
    [
      'Replaces pods',
      strategy.type === 'Recreate'
        ? 'All at once (Recreate)'
        : `In turn, with up to ${strategy.maxSurge} extra and ${strategy.maxUnavailable} missing`,
    ],
    ['Managed by', manager !== null && describeManager(manager)],
  ];
  const resume = { caption: 'Let its rollouts go on.', command: kubectl(deployment, 'rollout resume') };
  return html`<dl class="facts panel">
      ${entries.map(
        ([term, value]) =>
          value !== false &&
          html`<div>
            <dt>${term}</dt>
            <dd>${value}</dd>
          </div>`,
      )}
    </dl>
    ${mayResume(row) && changingCommands('resume', 'It is paused.', [resume])}`;
}

export function sets({ newSet, oldSets, setsRead }: Status, now: number): Html {
  if (!setsRead)
    return html`<p class="note">Its ReplicaSets were not listed, so nothing is known of them.</p>`;
  const all = [...(newSet ? [newSet] : []), ...oldSets];
  const role = (set: ReplicaSet): string => (set === newSet ? 'Current' : isLive(set) ? 'Old' : 'Previous');
  const rows = all.map((set): Entry => ({
    id: `set:${set.name}`,
    cells: [
      html`<code>${set.name}</code>`,
      html`${set.revision} <small>${role(set)}</small>`,
      html`${set.available} available <small>${set.desired} asked for</small>`,
      imagesOf(set.template).map(image),
      set.createdAt !== null && moment(set.createdAt, now),
    ],
  }));
  return html`${!newSet && html`<p class="note">No ReplicaSet has the current template.</p>`}
  ${all.length > 0 && dataTable('ReplicaSets', ['Name', 'Revision', 'Pods', 'Images', 'Created'], rows)}`;
}

export function conditions({ deployment }: Status, now: number): Html {
  if (deployment.conditions.length === 0) return html`<p class="note">The controller has reported none.</p>`;
  const rows = deployment.conditions.map(({ type, status, reason, message, updatedAt }): Entry => ({
    id: `condition:${type}`,
    cells: [
      `${type}: ${status}`,
      reason ?? false,
      message ?? false,
      updatedAt !== null && moment(updatedAt, now),
    ],
  }));
  return dataTable('Conditions', ['Condition', 'Reason', 'Message', 'Updated'], rows);
}
