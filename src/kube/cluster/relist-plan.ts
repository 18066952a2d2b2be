// Decides how a steady refresh lists the ReplicaSets of some Deployments.
import type { Deployment, Family, Selector } from '../../model/objects.js';
import { WHOLE_CLUSTER } from '../../model/scope.js';
import { selectorText } from '../../model/selector.js';
import { LONGEST_SELECTOR, PAGE_ITEMS } from '../limits.js';

export interface Relist {
  scope: string;
  /** Empty for the whole namespace. */
  labelSelector: string;
  deployments: readonly Deployment[];
}

// Costs to the API server, in objects sent. A label selector has no index, so all of a namespace is decoded from etcd.
const REQUEST = 20;
const SCAN = 0.5;
/** With the default history of ten, their sets fit in a page. */
const DEPLOYMENTS_IN_A_LIST = 30;

interface Circumstances {
  /** How many sets a sweep would list. */
  total: number;
  concurrency: number;
  /** The watch cache will answer, whose objects are decoded already. */
  cached: boolean;
}

/** One request for each namespace that has wanted sets, or a few for them all. Null if a sweep is no dearer or no slower. */
export function planRelists(
  wanted: readonly Deployment[],
  known: ReadonlyMap<string, Family>,
  { total, concurrency, cached }: Circumstances,
): Relist[] | null {
  const sizes = new Map<string, number>();
  for (const family of known.values()) {
    const { namespace } = family.deployment;
    sizes.set(namespace, (sizes.get(namespace) ?? 0) + family.sets.length);
  }
  const byNamespace = new Map<string, Deployment[]>();
  for (const deployment of wanted) {
    const group = byNamespace.get(deployment.namespace) ?? [];
    byNamespace.set(deployment.namespace, group);
    group.push(deployment);
  }

  // A server without a cache would scan every namespace for it, so it is only for when many are touched.
  const touched = [...byNamespace.keys()].reduce((sum, namespace) => sum + (sizes.get(namespace) ?? 0), 0);
  const isWide = cached && byNamespace.size > concurrency && touched >= total / 4;
  const wide = isWide ? acrossNamespaces(wanted, known) : null;
  if (wide && wide.length <= byNamespace.size / 2) return wide;

  // A sweep's pages come one after another, and each takes at least as long as one of these requests.
  if (byNamespace.size > concurrency * Math.ceil(total / PAGE_ITEMS)) return null;

  const scan = cached ? 0 : SCAN;
  let cost = 0;
  const plan = [...byNamespace].map(([namespace, deployments]) => {
    const labelSelector = selectorText(coveringSelector(deployments));
    const size = sizes.get(namespace) ?? 0;
    const sent = labelSelector
      ? deployments.reduce((sum, { uid }) => sum + (known.get(uid)?.sets.length ?? 0) + 1, 0)
      : size;
    cost += REQUEST + scan * size + (1 - scan) * sent;
    return { scope: namespace, labelSelector, deployments };
  });
  return cost < total ? plan : null;
}

/** Null unless each answer fits in a page, since etcd may have to serve the next. Tenants often share labels. */
function acrossNamespaces(
  wanted: readonly Deployment[],
  known: ReadonlyMap<string, Family>,
): Relist[] | null {
  const plan: Relist[] = [];
  const families = [...known.values()];
  for (let from = 0; from < wanted.length; from += DEPLOYMENTS_IN_A_LIST) {
    const deployments = wanted.slice(from, from + DEPLOYMENTS_IN_A_LIST);
    const selector = coveringSelector(deployments);
    const matching = families.filter(({ deployment }) => overlaps(deployment.selector, selector));
    const expected = matching.reduce((sum, { sets }) => sum + sets.length, 2 * deployments.length);
    if (expected > PAGE_ITEMS) return null;
    plan.push({ scope: WHOLE_CLUSTER, labelSelector: selectorText(selector), deployments });
  }
  return plan;
}

/** A selector that matches at least the sets of all these Deployments, from the label keys that they share. */
function coveringSelector(deployments: readonly Deployment[]): Selector {
  if (deployments.length === 1) return deployments[0]?.selector ?? [];
  const equalities = deployments.map(({ selector }) => selector.filter(({ operator }) => operator === 'In'));
  const shared = (equalities[0] ?? []).flatMap(({ key }) => {
    const terms = equalities.flatMap((own) => own.find((term) => term.key === key) ?? []);
    const values = [...new Set(terms.flatMap((term) => term.values))];
    return terms.length === deployments.length ? [{ key, operator: 'In' as const, values }] : [];
  });
  return selectorText(shared).length > LONGEST_SELECTOR ? [] : shared;
}

/** Whether the sets that one selector picks are picked by the other too, as far as the first one says. */
function overlaps(own: Selector, other: Selector): boolean {
  return other.every(({ key, values }) =>
    own.some((term) => term.key === key && term.values.some((value) => values.includes(value))),
  );
}
