// One Deployment, to be read from the top: what is wrong, why, what changed, and the way back.
import { isQuiet } from '../../history/state.js';
import { fullName } from '../../model/objects.js';
import { whyNoCause } from '../../status/diagnosis.js';
import type { Row } from '../../track/row.js';
import { isUrgent } from '../../track/tags.js';
import { describeNoCause, describeUnreadEvents, PODS_HINT } from '../../words/causes.js';
import { hasSeveralContainers } from '../../words/release.js';
import { describeEach } from '../../words/rollouts.js';
import { stepsBack } from '../../words/steps.js';
import { summarize } from '../../words/summary.js';
import { describeSuspect } from '../../words/suspect.js';
import { describeNoWayBack } from '../../words/way-back.js';
import { card } from './card.js';
import { changingCommands, readOnlyCommands } from './commands.js';
import { clusterNow, within, type PageContext } from './context.js';
import { conditions, facts, sets } from './details.js';
import { outdated } from './freshness.js';
import { html, type Html } from './html.js';
import { layout } from './layout.js';
import { changeList, labelLinks, qualified, tagMeanings } from './parts.js';
import { BAR_KEY } from './pod-bar.js';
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
      ${section('state', wrong ? 'What is wrong' : 'How it stands', card(context, row, false, [summarize(row, row.status.list.to)]))}
      ${section('why', 'Why', why(row))} ${section('changes', changesHeading(row), changes(row))}
      ${section('way-back', 'The way back', steps(row))}
      <div class="more">
        ${section('rollout', 'Rollout', facts(row, now, !outdated(context, row)))}
        ${section('revisions', 'Rollouts and incidents', timeline(context, row))}
        ${section('commands', 'Look closer', readOnlyCommands(row))}
        ${section('tags', 'Its tags', html`<div class="panel">${tagMeanings(row.tags)}${BAR_KEY}</div>`)}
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
  const [suspect, unknown] = [describeSuspect(row), describeNoCause(row)];
  const reasons = [
    suspect && html`<p>${suspect}</p>`,
    row.diagnosis.events?.failure && html`<p class="note">${describeUnreadEvents(row)}</p>`,
    unknown !== null &&
      row.status.blockedBy === null &&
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
  const words = describeEach(all, hasSeveralContainers(row));
  return html`<div class="panel">${changeList('changes', words, MOST_CHANGES_UNFOLDED)}</div>`;
}

function steps(row: Row): Html | false {
  const [back, noWayBack] = [stepsBack(row), describeNoWayBack(row)];
  if (!back) return noWayBack !== null && html`<p>${noWayBack}</p>`;
  return changingCommands('step', `To revision ${row.advice.wayBack?.revision ?? ''}.`, back.steps);
}
