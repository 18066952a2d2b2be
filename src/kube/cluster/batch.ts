// When many namespaces have trouble at once, one list from the watch cache serves the closer look at them all.
import { WHOLE_CLUSTER } from '../../model/scope.js';
import { selectorText } from '../../model/selector.js';
import { TEMPLATE_HASH_LABEL } from '../decode/template.js';
import type { Listable } from '../decode/wire.js';
import { LONGEST_SELECTOR, PAGE_ITEMS } from '../limits.js';
import { everything, listCached } from './list.js';
import type { Session } from './session.js';

/** The server goes through every object of the cluster, which fewer requests than this are not worth. */
const LEAST_REQUESTS = 16;

/** The objects with these values of `pod-template-hash`, of which there should be about `count`. */
export interface Wanted {
  hashes: readonly string[];
  count: number;
}

/** Gives one answer to the calls that are made together, or null if each had better ask for its own. */
export type Batcher<T> = (session: Session, wanted: Wanted) => Promise<T[] | null>;

export function byHash(values: readonly string[]): string {
  return selectorText([{ key: TEMPLATE_HASH_LABEL, operator: 'In', values }]);
}

export function batcher<T extends { uid: string }>(of: Listable<T>): Batcher<T> {
  let open: { requests: Wanted[]; answer: Promise<T[] | null> } | null = null;

  async function send(session: Session, requests: Wanted[]): Promise<T[] | null> {
    await Promise.resolve();
    open = null;
    const labelSelector = byHash(requests.flatMap(({ hashes }) => hashes));
    // A second page may come from etcd.
    const fits = requests.reduce((sum, { count }) => sum + count, 0) < PAGE_ITEMS;
    const isWorthIt = requests.length >= LEAST_REQUESTS && session.cluster.newest.has(of.kind);
    if (!isWorthIt || !fits || labelSelector.length > LONGEST_SELECTOR) return null;
    const scope = WHOLE_CLUSTER;
    // The right to list may have been granted in some namespaces only.
    const listed = await listCached(
      { ...session, scope },
      { ...of, scope, labelSelector },
      everything<T>,
      1,
    ).catch(() => null);
    return listed?.cutShort === false && listed.malformed.length === 0 ? listed.collected.objects : null;
  }

  return (session, wanted) => {
    const requests = open?.requests ?? [];
    requests.push(wanted);
    return (open ??= { requests, answer: send(session, requests) }).answer;
  };
}
