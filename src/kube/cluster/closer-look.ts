// The requests of the closer look: the Pods of some sets, the Events of one object, and the templates of some objects.
import { newestFirst } from '../../model/event.js';
import type { Pod } from '../../model/pod.js';
import { WHOLE_CLUSTER } from '../../model/scope.js';
import { selectorText } from '../../model/selector.js';
import type { FlatTemplate } from '../../model/template.js';
import type { ListedEvent } from '../decode/event.js';
import { flattenTemplate } from '../decode/flatten.js';
import { plainTemplate } from '../decode/json.js';
import { KINDS } from '../decode/kinds.js';
import { TEMPLATE_HASH_LABEL } from '../decode/template.js';
import { MAX_POD_PAGES } from '../limits.js';
import { podsOf, refuseMalformed, type ObjectName, type Source } from '../source.js';
import { everything, list, listCached } from './list.js';
import { fetchPage } from './page.js';
import type { Session } from './session.js';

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
      const byHash = selectorText([{ key: TEMPLATE_HASH_LABEL, operator: 'In', values }]);
      // A set that was made by hand and adopted has no hash, and its Pods are told by their owner alone.
      const labelSelector = values.length === sets.length ? byHash : '';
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

    templates: (scope, wanted, signal) =>
      Promise.all(wanted.map((object) => listByName(sessionOf(scope, signal), object))),
  };
}

/** A list by name reads one key of etcd, and needs no right to `get`. */
async function listByName(session: Session, { kind, name }: ObjectName): Promise<FlatTemplate | null> {
  const query = {
    ...KINDS[kind],
    fromPlain: plainTemplate,
    protobuf: null,
    decoded: undefined,
    scope: session.scope,
    fieldSelector: `metadata.name=${name}`,
    timeout,
  };
  const { collected } = await list(session, query, everything<ReturnType<typeof plainTemplate>>);
  const template = collected.objects.find((object) => object.name === name)?.template;
  return template ? flattenTemplate(template) : null;
}
