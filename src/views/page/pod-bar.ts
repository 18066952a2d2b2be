// A row's pods as a bar. Shape carries the meaning as well as colour: old pods are thinner, unavailable ones hatched.
import type { ReplicaSet } from '../../model/objects.js';
import type { Status } from '../../status/status.js';
import { html, type Html } from './html.js';

const MOST_DIVIDED = 40;

export const BAR_PATTERNS = html`<svg class="patterns" width="0" height="0" aria-hidden="true">
  ${['new', 'old', 'lacking'].map(
    (kind) =>
      html`<pattern
        id="hatch-${kind}"
        width="5"
        height="5"
        patternUnits="userSpaceOnUse"
        patternTransform="rotate(45)"
        ><rect class="${kind}" width="1.8" height="5"
      /></pattern>`,
  )}
</svg>`;

function segment(kind: string, x: string, width: string): Html {
  const thin = kind.startsWith('old');
  return html`<rect
    class="${kind}"
    x="${x}"
    width="${width}"
    y="${thin ? 8 : 4}"
    height="${thin ? 10 : 18}"
  />`;
}

function mark(kind: string, x: string): Html {
  return html`<line class="${kind}" x1="${x}" x2="${x}" y1="0" y2="26" />`;
}

export function podBar({ deployment: { desired }, counts, floor, newSet, oldSets, setsRead }: Status): Html {
  if (!counts) return html`<p class="pods">${desired} wanted; the pods are not known yet</p>`;
  const caption = html`<p>
    <strong>${counts.available} of ${desired}</strong> available${!!floor && `, ${floor} needed`}
  </p>`;
  // The Deployment's own counts do not say whose pods are the available ones.
  if (!setsRead) return html`<div class="pods">${caption}</div>`;
  const tally = (sets: ReplicaSet[]): [number, number] => [
    sets.reduce((sum, set) => sum + set.available, 0),
    sets.reduce((sum, set) => sum + Math.max(0, set.current - set.available), 0),
  ];
  const [newUp, newDown] = tally(newSet ? [newSet] : []);
  const [oldUp, oldDown] = tally(oldSets);
  const scale = Math.max(1, desired, newUp + newDown + oldUp + oldDown);
  const percent = (pods: number): string => `${Number(((100 * pods) / scale).toFixed(2))}%`;

  // Available pods come first, so that their end reads against the floor.
  let filled = 0;
  const segments = Object.entries({ new: newUp, old: oldUp, 'new down': newDown, 'old down': oldDown }).map(
    ([kind, pods]) => {
      filled += pods;
      return pods > 0 && segment(kind, percent(filled - pods), percent(pods));
    },
  );
  const label = `New pods: ${newUp} available, ${newDown} not. Old pods: ${oldUp} available, ${oldDown} not.`;
  return html`<div class="pods">
    <svg class="bar" height="26" role="img" aria-label="${label}">
      ${segment('track', '0', percent(desired))}${segments}
      ${scale <= MOST_DIVIDED && html`<line class="gaps" x1="0" x2="100%" y1="13" y2="13" pathLength="${scale}" stroke-dasharray="0 ${1 - scale / 128} ${scale / 128} 0" />`}
      ${mark('wanted', percent(desired))}${!!floor && floor < desired && mark('needed', percent(floor))}
    </svg>
    ${caption}
  </div>`;
}

const LEGEND = html`<ul class="legend" aria-label="Key to the bars">
  ${Object.entries({ new: 'new', old: 'old', 'new down': 'not available' }).map(
    ([kind, text]) =>
      html`<li>
        <svg class="bar" width="18" height="26" aria-hidden="true">${segment(kind, '0', '18')}</svg>${text}
      </li>`,
  )}
  ${['needed', 'wanted'].map((kind) => html`<li><svg class="bar" width="6" height="26" aria-hidden="true">${mark(kind, '3')}</svg>${kind}</li>`)}
</ul>`;

export const BAR_KEY = html`${LEGEND}
  <p class="note">
    A bar shows the pods of the current revision (new) and of earlier ones (old). A pod is available once it
    is ready and has stayed so. Wanted is the number of replicas. Needed, also called the floor, is the fewest
    that the rollout strategy allows.
  </p>`;
