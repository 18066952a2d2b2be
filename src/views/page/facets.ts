// Counts by namespace, suspect, cause, tag and outcome. Each leads to the rows that it counts. Muted findings are not counted.
import { hasUnreadPods } from '../../advice/shared.js';
import { countTags, isWorthTelling } from '../../refresh/snapshot.js';
import { whyNoCause } from '../../status/diagnosis.js';
import type { Row } from '../../track/row.js';
import { isUrgent, meaningOf, ORPHAN_TAG, TAGS_BY_URGENCY, type AnyTag } from '../../track/tags.js';
import { CAUSE_WORDS } from '../../words/causes.js';
import { OUTCOME_WORDS } from '../../words/rollouts.js';
import { applyFilter, causeOf, filterRollouts, type FilterKey } from '../filter.js';
import { html, type Html } from './html.js';
import { isMuted, toneOf } from './parts.js';
import { hrefWith, type View } from './view.js';

const MOST_NAMESPACES = 8;

interface Count {
  value: string;
  count: number;
  name?: string;
  tone?: string;
  title?: string;
  /** How many of them have nothing serving. */
  down?: number;
}

export function facets(view: View): Html {
  // A count is of what a click would show, so it leaves out the filter that the click replaces.
  const without = (key: FilterKey): Row[] =>
    applyFilter(view.snapshot, { ...view.filter, [key]: [] }).rows.filter(
      (row) => !(isMuted(row) && isWorthTelling(row)),
    );
  const { orphans } = applyFilter(view.snapshot, { ...view.filter, tag: [] });
  const least = hasUnreadPods(view.snapshot.rows) ? ', at least' : '';
  return html`<div id="facets" class="facets">
    ${namespaceFacet(view, without('namespace'))}
    ${facet(
      view,
      'suspect',
      `Suspects${least}`,
      worstGroups(without('suspect'), (row) => row.advice.suspect?.kind ?? null),
    )}
    ${facet(view, 'cause', `Causes${least}`, byCause(without('cause')))}
    ${facet(view, 'tag', 'Tags', byTag(without('tag'), orphans.length))}
  </div>`;
}

export function outcomeFacets(view: View): Html {
  const count = (key: FilterKey, value: string): number =>
    filterRollouts(view.snapshot, { ...view.filter, [key]: [value] }).length;
  const failed = { value: 'true', name: 'failed', tone: 'critical', count: count('failed', 'true') };
  const outcomes = Object.entries(OUTCOME_WORDS).map(([value, name]) => ({
    value,
    name,
    count: count('outcome', value),
  }));
  return html`<div id="counts" class="counts">
    ${facet(view, 'failed', 'Releases', [failed])} ${facet(view, 'outcome', 'Rollouts', outcomes)}
  </div>`;
}

function namespaceFacet(view: View, rows: Row[]): Html | false {
  const counts = worstGroups(rows, (row) => (isWorthTelling(row) ? row.status.deployment.namespace : null));
  // The form's list has them all.
  const more = counts.length - MOST_NAMESPACES;
  const rest = more > 0 && html`<li class="soft">and ${more} more</li>`;
  return facet(view, 'namespace', 'Findings in', counts.slice(0, MOST_NAMESPACES), rest);
}

/** Without --pods every cause is unknown, which is not worth a count. */
function byCause(rows: Row[]): Count[] {
  return worstGroups(rows, (row) => (whyNoCause(row) === 'pods_off' ? null : causeOf(row))).map((group) => ({
    ...group,
    name: group.value === 'unknown' ? 'Not known' : CAUSE_WORDS[group.value].title,
  }));
}

/** Groups rows, and ranks the groups by their outages, then by their rows that need attention. */
function worstGroups<T extends string>(
  rows: Row[],
  groupOf: (row: Row) => T | null,
): (Count & { value: T })[] {
  const groups = new Map<T, { value: T; count: number; down: number; urgent: number }>();
  for (const row of rows) {
    const value = groupOf(row);
    if (value === null) continue;
    const group = groups.get(value) ?? { value, count: 0, down: 0, urgent: 0 };
    group.count++;
    if (row.status.noneReady) group.down++;
    if (isUrgent(row)) group.urgent++;
    groups.set(value, group);
  }
  return [...groups.values()].sort((a, b) => b.down - a.down || b.urgent - a.urgent || b.count - a.count);
}

function byTag(rows: Row[], orphans: number): Count[] {
  const counts = new Map<AnyTag, number>([...countTags(rows), [ORPHAN_TAG, orphans]]);
  const tags: AnyTag[] = [...TAGS_BY_URGENCY, ORPHAN_TAG];
  return tags.map((value) => ({
    value,
    count: counts.get(value) ?? 0,
    tone: toneOf(value),
    title: meaningOf(value),
  }));
}

function facet(
  view: View,
  key: FilterKey,
  heading: string,
  counts: Count[],
  rest: Html | false = false,
): Html | false {
  const applied = view.filter[key];
  const item = ({ value, count, name = value, tone = 'plain', title = name, down = 0 }: Count): Html => {
    const chosen = applied.includes(value);
    const href = hrefWith(view, { [key]: chosen ? applied.filter((other) => other !== value) : [value] });
    return html`<li>
      <a
        id="${key}-${value}"
        class="narrow ${tone}"
        href="${href}"
        title="${title}"
        aria-current="${String(chosen)}"
        ><span class="name">${name}</span> ${down > 0 && html`<small>${down} down of</small>`}
        <strong>${count}</strong></a
      >
    </li>`;
  };
  const shown = counts.filter(({ count }) => count > 0);
  return (
    shown.length > 0 &&
    html`<nav id="by-${key}" class="facet" aria-label="Filter by ${key}">
      <h2>${heading}</h2>
      <ul>
        ${shown.map(item)} ${rest}
      </ul>
    </nav>`
  );
}
