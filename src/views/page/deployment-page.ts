// One Deployment, to be read from the top: what is wrong, why, what changed, and the way back.
import { isQuiet } from '../../history/state.js';
import { fullName } from '../../model/objects.js';
import { whyNoCause } from '../../status/diagnosis.js';
import type { Row } from '../../track/row.js';
import { isUrgent } from '../../track/tags.js';
import { describeCause, describeNoCause, describeUnreadEvents, PODS_HINT } from '../../words/causes.js';
import { describeChange, describeChanges } from '../../words/changes.js';
import { hasSeveralContainers } from '../../words/release.js';
import { stepsBack } from '../../words/steps.js';
import { describeNoWayBack } from '../../words/way-back.js';
import { card, troubleTimes } from './card.js';
import { changingCommands, readOnlyCommands } from './commands.js';
import { clusterNow, within, type PageContext } from './context.js';
import { conditions, facts, sets } from './details.js';
import { outdated } from './freshness.js';
import { html, type Html } from './html.js';
import { layout } from './layout.js';
import { labelLinks, qualified, tagMeanings } from './parts.js';
import { BAR_LEGEND, BAR_MEANING } from './pod-bar.js';
import { timeline } from './timeline.js';
import { hrefWith } from './view.js';

/** More would push the way back off a phone's second screen. */
const MOST_CHANGES_UNFOLDED = 6;

export function deploymentPage(everywhere: PageContext, row: Row): string {
  const { deployment } = row.status;
  const context = within(everywhere, [deployment.namespace]);
  const now = clusterNow(context);
  const wrong = isUrgent(row);
  return layout(
    context,
    fullName(deployment),
    html`<div class="story">
      <h1>${qualified(deployment)}</h1>
      <nav class="tags" aria-label="Related Deployments">
        <a id="neighbours" class="label" href="${hrefWith(context, { namespace: [deployment.namespace] })}"
          >All in this namespace</a
        >
        ${labelLinks(context, 'deployment', deployment)}
      </nav>
      ${section('state', wrong ? 'What is wrong' : 'How it stands', html`${card(context, row, troubleTimes(context, row))}${BAR_LEGEND}`)}
      ${section('why', 'Why', why(row))} ${section('changes', changesHeading(row), changes(row))}
      ${section('way-back', 'The way back', steps(row))}
      <div class="more">
        ${section('rollout', 'Rollout', facts(row, now, !outdated(context, row)))}
        ${section('revisions', 'Rollouts and incidents', timeline(context, row))}
        ${section('commands', 'Look closer', readOnlyCommands(row))}
        ${section('tags', 'Its tags', html`<div class="panel">${tagMeanings(row.tags)}${BAR_MEANING}</div>`)}
        ${section('sets', 'ReplicaSets', sets(row.status, now))}
        ${section('conditions', 'Conditions', conditions(row.status, now))}
      </div>
    </div>`,
  );
}

function section(id: string, heading: string, content: Html | false): Html | false {
  return (
    content &&
    html`<section id="${id}">
      <h2>${heading}</h2>
      ${content}
    </section>`
  );
}

function why(row: Row): Html | false {
  const [{ cause }, { blockedBy }, unknown] = [row.diagnosis, row.status, describeNoCause(row)];
  const reasons = [
    cause && html`<p>${describeCause(cause)}</p>`,
    row.diagnosis.events?.failure && html`<p class="note">${describeUnreadEvents(row)}</p>`,
    blockedBy !== null && html`<p>Kubernetes refuses to go on, and says: <q>${blockedBy}</q></p>`,
    unknown !== null &&
      blockedBy === null &&
      html`<p class="note">
        ${whyNoCause(row) === 'pods_off' ? PODS_HINT : `The cause is unknown: ${unknown}`}
      </p>`,
  ];
  return reasons.some(Boolean) && html`<div class="panel">${reasons}</div>`;
}

function changesHeading(row: Row): string {
  const revision = row.advice.baseline?.revision;
  return revision ? `What changed since revision ${revision}` : 'What changed';
}

function changes(row: Row): Html | false {
  const { followsRelease, baseline, comparison } = row.advice;
  const all = comparison?.changes;
  // An old release is not what went wrong.
  if (isQuiet(row) || !followsRelease || !baseline) return false;
  if (!all) return html`<p class="note">This is not known.</p>`;
  const list = (words: string[]): Html =>
    html`<ul class="changes">
      ${words.map((text) => html`<li>${text}</li>`)}
    </ul>`;
  const nameContainers = hasSeveralContainers(row);
  const words =
    all.length > 1
      ? all.map((change) => describeChange(change, nameContainers))
      : [describeChanges(all, 1, nameContainers)];
  const rest = words.slice(MOST_CHANGES_UNFOLDED);
  return html`<div class="panel">
    ${list(words.slice(0, MOST_CHANGES_UNFOLDED))}
    ${
      rest.length > 0 &&
      html`<details id="more-changes">
        <summary id="more-changes-summary">And ${rest.length} more</summary>
        ${list(rest)}
      </details>`
    }
  </div>`;
}

function steps(row: Row): Html | false {
  const [back, noWayBack] = [stepsBack(row), describeNoWayBack(row)];
  if (!back) return noWayBack !== null && html`<p>${noWayBack}</p>`;
  return changingCommands('step', `To revision ${row.advice.wayBack?.revision ?? ''}.`, back.steps);
}
