// The state of the fleet now, worst first.
import { troubleAt } from '../../advice/evidence.js';
import { lostPodsOf } from '../../history/incidents.js';
import { isRecovering } from '../../history/since.js';
import { imagesOf } from '../../model/objects.js';
import { isWorthTelling, type Orphan, type Snapshot } from '../../refresh/snapshot.js';
import { whyNoCause, type WhyNoCause } from '../../status/diagnosis.js';
import { plural } from '../../text/printable.js';
import type { Row } from '../../track/row.js';
import { isUrgent, TAGS, worstFirst } from '../../track/tags.js';
import { describeNoCause, PODS_HINT } from '../../words/causes.js';
import { sharedLines } from '../../words/shared.js';
import { applyFilter } from '../filter.js';
import { card, muteNotes } from './card.js';
import type { PageContext } from './context.js';
import { facets } from './facets.js';
import { isTrusted, outdated } from './freshness.js';
import { html, type Html } from './html.js';
import type { Page } from './layout.js';
import { deploymentLink, image, labelLinks, qualified, rowIdOf, tagBadges, tagMeanings } from './parts.js';
import { BAR_LEGEND, BAR_MEANING } from './pod-bar.js';
import { filteredPage, labelHint, searchForm } from './search.js';
import { dataTable } from './table.js';
import { isFiltered, paginate, type View } from './view.js';

export function listPage(context: PageContext, query: URLSearchParams): Page {
  return filteredPage(context, '', query, (view) => {
    const shown = applyFilter(view.snapshot, view.filter);
    const findings = inReadingOrder(shown.rows.filter(isWorthTelling));
    const shared = sharedLines(findings);
    const title = headline(view, shown, findings);
    const content = html`<h1 class="overall">${title}</h1>
      <p class="lede">${tally(view, shown.rows, findings)} ${shown.rows.length === 0 && labelHint(view)}</p>
      ${shared.length > 0 && html`<div id="shared" class="banner">${shared.map((text) => html`<p class="headline">${text}</p>`)}</div>`}
      ${searchForm(view)}
      <div class="columns">
        ${facets(view)}
        <div id="lists">
          ${findings.length > 0 && findingsSection(view, findings)}
          ${quietSection(
            view,
            shown.rows.filter((row) => !isWorthTelling(row)),
          )}
          ${orphansSection(view, shown.orphans)} ${KEY}
        </div>
      </div>`;
    return { title, content };
  });
}

/** Worst first, and muted ones last. Among equals, pods that are only starting come last, and the longest outage first. */
function inReadingOrder(rows: Row[]): Row[] {
  const isStarting = (row: Row): number =>
    Number(lostPodsOf(row) === false && !row.rollout?.stall && !row.diagnosis.failing);
  const began = (row: Row): number => (row.status.noneReady ? troubleAt(row) : Number.MAX_VALUE);
  const isMuted = (row: Row): number => Number(row.status.mute?.muted ?? false);
  const equalsInOrder = rows.toSorted((a, b) => isStarting(a) - isStarting(b) || began(a) - began(b));
  return worstFirst(equalsInOrder).sort((a, b) => isMuted(a) - isMuted(b));
}

function headline(view: View, { rows, orphans }: Snapshot, findings: Row[]): string {
  const urgent = findings.filter(isUrgent).length;
  if (urgent > 0) return `${plural(urgent, 'Deployment')} ${urgent === 1 ? 'needs' : 'need'} attention`;
  if (!isTrusted(view)) return 'Cannot tell whether all is well';
  if (findings.length > 0 && findings.every(isRecovering))
    return `${plural(findings.length, 'Deployment')} ${findings.length === 1 ? 'has' : 'have'} only just recovered`;
  if (findings.length > 0) return `${plural(findings.length, 'Deployment')} to keep an eye on`;
  if (rows.length > 0) return isFiltered(view) ? 'Every match is quiet' : 'All quiet';
  if (!isFiltered(view)) return 'No Deployments found';
  return orphans.length > 0 ? plural(orphans.length, 'orphan ReplicaSet') : 'Nothing matches these filters';
}

function tally(view: View, rows: Row[], findings: Row[]): Html {
  const outages = findings.filter(({ status }) => status.noneReady).length;
  const muted = findings.filter(({ status }) => status.mute?.muted).length;
  const total = plural(view.snapshot.rows.length, 'Deployment');
  return html`${outages > 0 && html`<strong>${outages} ${outages === 1 ? 'has' : 'have'} nothing serving.</strong>`}
  ${isFiltered(view) ? `${rows.length} of ${total} shown` : total}:
  ${plural(findings.length, 'finding')}${muted > 0 && ` (${muted} muted)`}, ${rows.length - findings.length}
  quiet.`;
}

function findingsSection(view: View, rows: Row[]): Html {
  const { shown, pager } = paginate(view, rows, { key: 'page', section: 'findings', size: 40 });
  const item = (row: Row): Html => {
    const id = rowIdOf('finding', row.status.deployment);
    const title = html`<h3>${deploymentLink(view, id, row.status.deployment)}</h3>
      <span class="tags">${tagBadges(row.tags)}${labelLinks(view, id, row.status.deployment)}</span>`;
    return html`<li id="${id}" class="row">${card(view, row, title)}</li>`;
  };
  // Each reason is given once, not on every card.
  const unknown = (reason: WhyNoCause): Row[] => shown.filter((row) => whyNoCause(row) === reason);
  const why = (reason: WhyNoCause): Html | false => {
    const [first, ...others] = unknown(reason);
    return (
      !!first &&
      html`<p class="note">
        The cause is unknown for ${others.length + 1} of these: ${describeNoCause(first)}
      </p>`
    );
  };
  return html`<section id="findings">
    <div class="heading">
      <h2>Findings <span class="soft">${rows.length}</span></h2>
      ${BAR_LEGEND}
    </div>
    ${!view.snapshot.scopes.some(({ pods }) => pods?.failure) && why('read_failed')} ${why('no_sets')}
    <ol id="cards" class="cards">
      ${shown.map(item)}
    </ol>
    ${pager} ${why('not_read_yet')}
    ${unknown('pods_off').length > 0 && html`<p class="note">${PODS_HINT}</p>`}
  </section>`;
}

function quietSection(view: View, rows: Row[]): Html | false {
  const { shown, pager } = paginate(view, rows, { key: 'quietPage', section: 'quiet', size: 50 });
  const { filter, query } = view;
  const sought = filter.q.length + filter.tag.length > 0 || query.has('quietPage');
  const table = dataTable('Quiet Deployments', shown, (row) => rowIdOf('quiet', row.status.deployment), [
    {
      heading: 'Deployment',
      cell: (row, id) =>
        html`${deploymentLink(view, id, row.status.deployment)}
        ${tagBadges(row.tags.filter((tag) => tag !== 'quiet'))} ${outdated(view, row)} ${muteNotes(view, row)}`,
    },
    { heading: 'Pods', short: true, cell: ({ status }) => status.deployment.desired },
    { heading: 'Revision', short: true, cell: ({ status }) => status.revision ?? false },
    { heading: 'Images', cell: ({ status }) => imagesOf(status.deployment.template).map(image) },
    { heading: 'Labels', cell: ({ status }, id) => labelLinks(view, id, status.deployment) },
  ]);
  return (
    rows.length > 0 &&
    html`<details id="quiet" ${sought && html`open`}>
      <summary id="quiet-summary">
        <h2>Quiet <span class="soft">${rows.length}</span></h2>
      </summary>
      ${table} ${pager}
    </details>`
  );
}

const ORPHAN_REASONS: Record<Orphan['reason'], string> = {
  no_owner: 'It has no controller',
  owner_missing: 'Its Deployment no longer exists',
};

function orphansSection(view: View, orphans: Orphan[]): Html | false {
  const { shown, pager } = paginate(view, orphans, { key: 'orphanPage', section: 'orphans', size: 50 });
  const table = dataTable('Orphan ReplicaSets', shown, (orphan) => rowIdOf('orphan', orphan), [
    { heading: 'ReplicaSet', cell: qualified },
    { heading: 'Pods', short: true, cell: ({ current }) => current },
    { heading: 'Why', cell: ({ reason }) => ORPHAN_REASONS[reason] },
  ]);
  return (
    orphans.length > 0 &&
    html`<section id="orphans">
      <h2>Orphan ReplicaSets <span class="soft">${orphans.length}</span></h2>
      ${table} ${pager}
    </section>`
  );
}

const KEY = html`<details id="key">
  <summary id="key-summary">What the tags and bars mean</summary>
  <div class="panel">${tagMeanings(TAGS)}${BAR_MEANING}</div>
</details>`;
