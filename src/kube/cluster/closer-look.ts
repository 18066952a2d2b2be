// The requests of the closer look: the Pods of some sets, the Events of one object, and the templates of some objects.
import { newestFirst } from '../../model/event.js';
import { fullName } from '../../model/objects.js';
import type { Pod } from '../../model/pod.js';
import { WHOLE_CLUSTER } from '../../model/scope.js';
import { selectorText } from '../../model/selector.js';
import type { ListedEvent } from '../decode/event.js';
import { flattenTemplate } from '../decode/flatten.js';
import { plainTemplate } from '../decode/json.js';
import { KINDS } from '../decode/kinds.js';
import { TEMPLATE_HASH_LABEL } from '../decode/template.js';
import { MAX_POD_PAGES, WORTH_A_SEARCH } from '../limits.js';
import { podsOf, refuseMalformed, type ObjectName, type Source } from '../source.js';
import { everything, list, listCached } from './list.js';
import { fetchPage } from './page.js';
import type { Query, Session } from './session.js';

type Plain = ReturnType<typeof plainTemplate>;

/** A look can be made again at the next refresh, so it waits less long for an answer than a census does. */
const timeout = 10_000;

/** `isWhole` says whether the census is of the whole cluster, which is then where a missing right belongs. */
export function closerLook(
  sessionOf: (namespace: string, signal: AbortSignal) => Session,
  isWhole: () => boolean,
): Pick<Source, 'pods' | 'tryPods' | 'events' | 'templates'> {
  const rightsFor = (scope: string): string => (isWhole() ? WHOLE_CLUSTER : scope);
  return {
    async pods(scope, sets, signal) {
      if (sets.length === 0) return { pods: [], cutShort: false };
      const values = sets.flatMap(({ podKeys }) => podKeys?.hash ?? []);
      // A set that was made by hand and adopted has no hash, and its Pods are told by their owner alone.
      const labelSelector = values.length === sets.length ? byHash(values) : '';
      const rightsIn = rightsFor(scope);
      const query = { ...KINDS.Pod, scope, labelSelector, rightsIn, timeout, mostPages: MAX_POD_PAGES };
      const listed = await listCached(sessionOf(scope, signal), query, everything<Pod>);
      return { pods: podsOf(sets, listed.collected.objects, listed.malformed), cutShort: listed.cutShort };
    },

    async tryPods(scope, signal) {
      await fetchPage(sessionOf(scope, signal), { ...KINDS.Pod, scope, timeout, limit: 1 }, () => undefined);
    },

    // Events are never served from the watch cache, so each list reads the namespace's from etcd.
    async events(scope, about, signal) {
      const fieldSelector = [
        `involvedObject.kind=${about.kind}`,
        `involvedObject.name=${about.name}`,
        ...(about.uid ? [`involvedObject.uid=${about.uid}`] : []),
        ...(about.warningsOnly ? ['type=Warning'] : []),
      ].join();
      const query = { ...KINDS.Event, scope, fieldSelector, rightsIn: rightsFor(scope), timeout };
      const { collected, malformed } = await list(sessionOf(scope, signal), query, everything<ListedEvent>);
      refuseMalformed(malformed);
      return newestFirst(collected.objects, about);
    },

    templates(scope, wanted, signal) {
      const together = setsByHash(sessionOf(scope, signal), wanted);
      return wanted.map(async (object) => {
        const isIt = (found: Plain): boolean => fullName(found) === fullName(object);
        // A list by name reads one key of etcd, and needs no right to `get`.
        const byName = {
          ...templatesOf(object.kind, object.namespace),
          fieldSelector: `metadata.name=${object.name}`,
        };
        const found =
          (object.kind === 'ReplicaSet' ? (await together).find(isIt) : undefined) ??
          (await list(sessionOf(object.namespace, signal), byName, everything<Plain>)).collected.objects.find(
            isIt,
          );
        return found?.template ? flattenTemplate(found.template) : null;
      });
    },
  };
}

function templatesOf(kind: ObjectName['kind'], scope: string): Query<Plain> {
  return { ...KINDS[kind], fromPlain: plainTemplate, protobuf: null, decoded: undefined, scope, timeout };
}

/**
 * A set's template never changes, so the watch cache can give many in one answer, by the hashes that end their names.
 * Whatever this misses is asked for by name.
 */
async function setsByHash(session: Session, wanted: readonly ObjectName[]): Promise<Plain[]> {
  const hashes = wanted.flatMap(
    ({ kind, name }) => (kind === 'ReplicaSet' && /-(\w{1,20})$/.exec(name)?.[1]) || [],
  );
  if (hashes.length < WORTH_A_SEARCH || !session.cluster.newest.has('ReplicaSet')) return [];
  const query = { ...templatesOf('ReplicaSet', session.scope), labelSelector: byHash(hashes), mostPages: 1 };
  return listCached(session, query, everything<Plain>).then(
    ({ collected }) => collected.objects,
    () => [],
  );
}

function byHash(hashes: string[]): string {
  return selectorText([{ key: TEMPLATE_HASH_LABEL, operator: 'In', values: [...new Set(hashes)] }]);
}
