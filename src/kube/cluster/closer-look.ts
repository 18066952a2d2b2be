// The requests of the closer look: the Pods of some sets, and the templates of some objects.
import { total } from '../../model/objects.js';
import type { Pod } from '../../model/pod.js';
import { WHOLE_CLUSTER } from '../../model/scope.js';
import { flattenTemplate } from '../decode/flatten.js';
import { plainTemplate } from '../decode/json.js';
import { KINDS } from '../decode/kinds.js';
import { MAX_POD_PAGES } from '../limits.js';
import { podsOf, type ObjectName, type Source } from '../source.js';
import { batcher, byHash } from './batch.js';
import { everything, list, listCached } from './list.js';
import { fetchPage } from './page.js';
import type { Session } from './session.js';

type Plain = ReturnType<typeof plainTemplate>;

const AS_TEMPLATE = { fromPlain: plainTemplate, protobuf: null, decoded: undefined };
const SET_TEMPLATES = { ...KINDS.ReplicaSet, ...AS_TEMPLATE };

/** `isWhole` says whether the census is of the whole cluster, so that the look may be too. */
export function closerLook(
  sessionOf: (namespace: string, signal: AbortSignal) => Session,
  isWhole: () => boolean,
): Pick<Source, 'pods' | 'tryPods' | 'templates'> {
  const [podsTogether, setsTogether] = [batcher(KINDS.Pod), batcher(SET_TEMPLATES)];

  async function setsByHash(session: Session, hashes: string[]): Promise<Plain[]> {
    const { scope, cluster } = session;
    if (hashes.length < 2 || !cluster.newest.has('ReplicaSet')) return [];
    const together = isWhole() ? await setsTogether(session, { hashes, count: hashes.length }) : null;
    if (together) return together.filter(({ namespace }) => namespace === scope);
    const query = { ...SET_TEMPLATES, scope, labelSelector: byHash(hashes) };
    return (await listCached(session, query, everything<Plain>, 1)).collected.objects;
  }

  return {
    async pods(scope, sets, signal) {
      if (sets.length === 0) return { pods: [], cutShort: false };
      const session = sessionOf(scope, signal);
      const hashes = sets.flatMap(({ podKeys }) => podKeys?.hash ?? []);
      // A set that was made by hand and adopted has no hash, and its Pods are told by their owner alone.
      const labelSelector = hashes.length === sets.length ? byHash(hashes) : '';
      const wanted = { hashes, count: total(sets, 'current') };
      const together = labelSelector && isWhole() ? await podsTogether(session, wanted) : null;
      if (together) return { pods: podsOf(sets, together, []), cutShort: false };

      const query = { ...KINDS.Pod, scope, labelSelector, rightsIn: isWhole() ? WHOLE_CLUSTER : scope };
      const { collected, malformed, cutShort } = await listCached(
        session,
        query,
        everything<Pod>,
        MAX_POD_PAGES,
      );
      return { pods: podsOf(sets, collected.objects, malformed), cutShort };
    },

    async tryPods(scope, signal) {
      const query = { ...KINDS.Pod, scope, rightsIn: scope };
      await fetchPage(sessionOf(scope, signal), {
        query,
        limit: 1,
        continueToken: '',
        onItem: () => undefined,
      });
    },

    async templates(scope, wanted, signal) {
      const session = sessionOf(scope, signal);
      // A set's template never changes, so the watch cache can give several at once, by the hashes that end their names.
      const hashes = wanted.flatMap(
        ({ kind, name }) => (kind === 'ReplicaSet' && /-([a-z0-9]{1,63})$/.exec(name)?.[1]) || [],
      );
      const sets = await setsByHash(session, hashes);
      return Promise.all(
        wanted.map(async (object) => {
          const found = object.kind === 'ReplicaSet' && sets.find(({ name }) => name === object.name);
          const template = found ? found.template : await listByName(session, object);
          return template ? flattenTemplate(template) : null;
        }),
      );
    },
  };
}

/** A list by name reads one key of etcd, and needs no right to `get`. */
async function listByName(session: Session, { kind, name }: ObjectName): Promise<unknown> {
  const query = {
    ...KINDS[kind],
    ...AS_TEMPLATE,
    scope: session.scope,
    fieldSelector: `metadata.name=${name}`,
  };
  const { collected } = await list(session, query, everything<Plain>);
  return collected.objects.find((object) => object.name === name)?.template ?? null;
}
