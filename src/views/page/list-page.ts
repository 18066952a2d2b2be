// The state of the fleet now, worst first.
import { troubleAt } from '../../advice/evidence.js';
import { sharedBy, type Shared } from '../../advice/shared.js';
import { lostPodsOf } from '../../history/incidents.js';
import { isRecovering } from '../../history/since.js';
import { imagesOf } from '../../model/objects.js';
import { isWorthTelling, type Orphan, type Snapshot } from '../../refresh/snapshot.js';
import { whyNoCause } from '../../status/diagnosis.js';
import { plural } from '../../text/printable.js';
import type { Row } from '../../track/row.js';
import { isUrgent, TAGS, worstFirst } from '../../track/tags.js';
import { whatIsWrong, whatServes } from '../../words/brief.js';
import { describeNoCause, PODS_HINT } from '../../words/causes.js';
import { MOST_SHARED, SHARED_WORDS } from '../../words/shared.js';
import { applyFilter } from '../filter.js';
import { card, muteNotes } from './card.js';
import { clusterNow, type PageContext } from './context.js';
import { facets } from './facets.js';
import { isTrusted, outdated } from './freshness.js';
import { html, type Html } from './html.js';
import type { Page } from './layout.js';
import { moment } from './moment.js';
import { deploymentLink, image, isMuted, labelLinks, qualified, rowIdOf, tagMeanings } from './parts.js';
import { BAR_KEY } from './pod-bar.js';
import { filteredPage, labelHint, searchForm } from './search.js';
import { dataTable, type Entry } from './table.js';
import { hrefWith, isFiltered, paginate, type View } from './view.js';

export function listPage(context: PageContext, query: URLSearchParams): Page {
  return filteredPage(context, '', query, (view) => {
    const shown = applyFilter(view.snapshot, view.filter);
    const told = inReadingOrder(shown.rows.filter(isWorthTelling));
    const [findings, muted] = [told.filter((row) => !isMuted(row)), told.filter(isMuted)];
    const shared = sharedBy(findings).slice(0, MOST_SHARED);
    const title = headline(view, shown, findings, muted.length);
    const content = html`<h1 class="overall">${title}</h1>
      <p class="lede">
        ${tally(view, shown.rows.length, findings, muted.length)}
        ${shown.rows.length === 0 && labelHint(view)}
      </p>
      ${shared.length > 0 && html`<div id="shared" class="shared">${shared.map((one) => sharedLink(view, one))}</div>`}
      <div class="columns">
        ${searchForm(view, facets(view))}
        <div id="lists">
          ${told.length > 0 && findingsSection(view, [...findings, ...muted])}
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

/** Worst first. Among equals, pods that are only starting come last, and the longest outage first. */
function inReadingOrder(rows: Row[]): Row[] {
  const isStarting = (row: Row): number =>
    Number(lostPodsOf(row) === false && !row.rollout?.stall && !row.diagnosis.failing);
  const began = (row: Row): number => (row.status.noneReady ? troubleAt(row) : Number.MAX_VALUE);
  return worstFirst(rows.toSorted((a, b) => isStarting(a) - isStarting(b) || began(a) - began(b)));
}

function sharedLink(view: View, { kind, name, deployments, atLeast }: Shared): Html {
  const what =
    kind === 'onset'
      ? html`lost pods together ${moment(Date.parse(name), clusterNow(view))}`
      : `${SHARED_WORDS[kind]} ${name}`;
  return html`<a id="shared-${kind}-${name}" class="narrow" href="${hrefWith(view, { shared: [name] })}"
    >${atLeast && 'At least '}${deployments} Deployments ${what}</a
  >`;
}

function headline(view: View, { rows, orphans }: Snapshot, findings: Row[], muted: number): string {
  const urgent = findings.filter(isUrgent).length;
  if (urgent > 0) return `${plural(urgent, 'Deployment')} ${urgent === 1 ? 'needs' : 'need'} attention`;
  if (!isTrusted(view)) return 'Cannot tell whether all is well';
  if (findings.length > 0 && findings.every(isRecovering))
    return `${plural(findings.length, 'Deployment')} ${findings.length === 1 ? 'has' : 'have'} only just recovered`;
  if (findings.length > 0) return `${plural(findings.length, 'Deployment')} to keep an eye on`;
  if (muted > 0) return `Nothing needs attention, apart from ${muted} muted`;
  if (rows.length > 0) return isFiltered(view) ? 'Every match is quiet' : 'All quiet';
  if (!isFiltered(view)) return 'No Deployments found';
  return orphans.length > 0 ? plural(orphans.length, 'orphan ReplicaSet') : 'Nothing matches these filters';
}

function tally(view: View, matches: number, findings: Row[], muted: number): Html {
  const outages = findings.filter(({ status }) => status.noneReady).length;
  const total = plural(view.snapshot.rows.length, 'Deployment');
  return html`${outages > 0 && html`<strong>${outages} ${outages === 1 ? 'has' : 'have'} nothing serving.</strong>`}
  ${isFiltered(view) ? `${matches} of ${total} shown` : total}: ${plural(findings.length, 'finding')},
  ${muted > 0 && `${muted} muted,`} ${matches - findings.length - muted} quiet.`;
}

function findingsSection(view: View, rows: Row[]): Html {
  const { shown, pager } = paginate(view, rows, { key: 'page', section: 'findings', size: 40 });
  const item = (row: Row): Html => {
    const id = rowIdOf('finding', row.status.deployment);
    const title = html`<h3>${deploymentLink(view, id, row.status.deployment)}</h3>
      ${labelLinks(view, id, row.status.deployment)}`;
    return html`<li id="${id}" class="row">
      ${card(view, row, title, [whatIsWrong(row), whatServes(row)])}
    </li>`;
  };
  // Each reason is given once, not on every card.
  const unknown = shown
    .filter(whyNoCause)
    .map((row) =>
      whyNoCause(row) === 'pods_off' ? PODS_HINT : `A cause is unknown: ${describeNoCause(row) ?? ''}`,
    );
  return html`<section id="findings">
    <h2 class="unseen">Findings</h2>
    <ol id="cards" class="cards">
      ${shown.map(item)}
    </ol>
    ${pager} ${[...new Set(unknown)].map((text) => html`<p class="note">${text}</p>`)}
  </section>`;
}

function quietSection(view: View, rows: Row[]): Html | false {
  const { shown, pager } = paginate(view, rows, { key: 'quietPage', section: 'quiet', size: 50 });
  const { filter, query } = view;
  const sought = filter.q.length + filter.tag.length > 0 || query.has('quietPage');
  const entries = shown.map((row): Entry => {
    const { deployment, revision } = row.status;
    const id = rowIdOf('quiet', deployment);
    const who = html`${deploymentLink(view, id, deployment)}
    ${deployment.paused && html`<small>Rollouts are paused.</small>`} ${outdated(view, row)}
    ${muteNotes(view, row)}`;
    const images = imagesOf(deployment.template).map(image);
    return {
      id,
      cells: [who, deployment.desired, revision ?? false, images, labelLinks(view, id, deployment)],
    };
  });
  const table = dataTable(
    'Quiet Deployments',
    ['Deployment', 'Pods', 'Revision', 'Images', 'Labels'],
    entries,
  );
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
  const entries = shown.map((orphan) => ({
    id: rowIdOf('orphan', orphan),
    cells: [qualified(orphan), orphan.current, ORPHAN_REASONS[orphan.reason]],
  }));
  return (
    orphans.length > 0 &&
    html`<section id="orphans">
      <h2>Orphan ReplicaSets <span class="soft">${orphans.length}</span></h2>
      ${dataTable('Orphan ReplicaSets', ['ReplicaSet', 'Pods', 'Why'], entries)} ${pager}
    </section>`
  );
}

const KEY = html`<details id="key">
  <summary id="key-summary">What the tags and bars mean</summary>
  <div class="panel">${tagMeanings(TAGS)}${BAR_KEY}</div>
</details>`;
