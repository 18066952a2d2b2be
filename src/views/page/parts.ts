// Small pieces that every page uses. What can take the focus has an id that starts with its row's.
import { fullName, pathOf, type Deployment } from '../../model/objects.js';
import type { Row } from '../../track/row.js';
import { meaningOf, ORPHAN_TAG, TAG_TABLE, TAGS_BY_URGENCY, type AnyTag } from '../../track/tags.js';
import type { PageContext } from './context.js';
import { html, type Html } from './html.js';
import { hrefWith } from './view.js';

/** The class that colours a tag. Most tags are no cause for alarm, and stay grey. */
export function toneOf(tag: AnyTag): string {
  if (tag === ORPHAN_TAG) return 'plain';
  const { severity } = TAG_TABLE[tag];
  return severity === 'critical' || severity === 'warning' || tag === 'quiet' ? severity : 'plain';
}

export function isMuted({ status }: Row): boolean {
  return status.mute?.muted ?? false;
}

export function tagMeanings(tags: readonly AnyTag[]): Html {
  return html`<dl class="meanings">
    ${TAGS_BY_URGENCY.filter((tag) => tags.includes(tag)).map(
      (tag) =>
        html`<dt><span class="tag ${toneOf(tag)}">${tag}</span></dt>
          <dd>${meaningOf(tag)}.</dd>`,
    )}
  </dl>`;
}

/** The first few changes, and the rest in a fold. */
export function changeList(id: string, changes: string[], unfolded: number): Html {
  const items = changes.map((text) => html`<div>${text}</div>`);
  const rest = items.slice(unfolded);
  return html`${items.slice(0, unfolded)}
  ${
    rest.length > 0 &&
    html`<details id="${id}:more" class="rest">
      <summary id="${id}:more-summary">and ${rest.length} more</summary>
      ${rest}
    </details>`
  }`;
}

/** The chosen labels that it has. Each leads to the others that have it. */
export function labelLinks(context: PageContext, rowId: string, { labels }: Deployment): Html[] {
  return Object.entries(labels)
    .filter(([key]) => context.labelKeys.includes(key))
    .map(([key, value]) => {
      const href = hrefWith(context, { label: [`${key}=${value}`] });
      return html`<a id="${rowId}:label:${key}" class="label narrow" href="${href}">${key}=${value}</a> `;
    });
}

export function qualified({ namespace, name }: { namespace: string; name: string }): Html {
  return html`<span class="soft">${namespace}/</span><wbr />${name}`;
}

export function deploymentLink({ root }: PageContext, rowId: string, deployment: Deployment): Html {
  return html`<a id="${rowId}:link" href="${root}${pathOf(deployment)}">${qualified(deployment)}</a>`;
}

export function rowIdOf(list: string, object: { namespace: string; name: string }): string {
  return `${list}:${fullName(object)}`;
}

/** Whole, so that it can be copied. The eye is led past the registry to the name and tag. */
export function image(reference: string): Html {
  const name = reference.lastIndexOf('/') + 1;
  return html`<div>
    <code><span class="soft">${reference.slice(0, name)}</span><wbr />${reference.slice(name)}</code>
  </div>`;
}
