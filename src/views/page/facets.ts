// Counts by namespace, suspect, cause and tag. Each leads to the rows that it counts.
import { hasUnreadPods } from '../../advice/shared.js';
import { countTags, isWorthTelling } from '../../refresh/snapshot.js';
import { whyNoCause } from '../../status/diagnosis.js';
import type { Row } from '../../track/row.js';
import {
  meaningOf,
  ORPHAN_TAG,
  SEVERITIES,
  severityOf,
  TAGS_BY_URGENCY,
  type AnyTag,
} from '../../track/tags.js';
import { CAUSE_WORDS } from '../../words/causes.js';
import { applyFilter, causeOf, type FilterKey } from '../filter.js';
import { html, type Html } from './html.js';
import { toneOf } from './parts.js';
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
  const without = (key: FilterKey): ReturnType<typeof applyFilter> =>
    applyFilter(view.snapshot, { ...view.filter, [key]: [] });
  const { rows, orphans } = without('tag');
  const least = hasUnreadPods(view.snapshot.rows) ? ', at least' : '';
  return html`<div id="facets" class="facets">
    ${namespaceFacet(view, without('namespace').rows)}
    ${facet(
      view,
      'suspect',
      `Suspects${least}`,
      worstGroups(without('suspect').rows, (row) => row.advice.suspect?.kind ?? null),
    )}
    ${facet(view, 'cause', `Causes${least}`, byCause(without('cause').rows))}
    ${facet(view, 'tag', 'Tags', byTag(rows, orphans.length))}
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

/** Groups rows, and ranks the groups by their outages, then by their rows of each severity in turn. */
function worstGroups<T extends string>(
  rows: Row[],
  groupOf: (row: Row) => T | null,
): (Count & { value: T })[] {
  const groups = new Map<T, Row[]>();
  for (const row of rows) {
    const value = groupOf(row);
    if (value === null) continue;
    if (!groups.has(value)) groups.set(value, []);
    groups.get(value)?.push(row);
  }
  return [...groups]
    .map(([value, members]) => {
      const down = members.filter(({ status }) => status.noneReady).length;
      const severities = SEVERITIES.map((one) => members.filter((row) => severityOf(row) === one).length);
      return { value, count: members.length, down, rank: [down, ...severities] };
    })
    .sort((a, b) => b.rank.map((sum, index) => sum - (a.rank[index] ?? 0)).find(Boolean) ?? 0);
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
