// One or more dumps, read as one.
import { hash } from 'node:crypto';
import type { Readable } from 'node:stream';
import { lacksSets } from '../../model/consistency.js';
import { newestFirst } from '../../model/event.js';
import type { Malformed } from '../../model/objects.js';
import { WHOLE_CLUSTER } from '../../model/scope.js';
import { InputError } from '../../text/input-error.js';
import { flattenTemplate } from '../decode/flatten.js';
import { workloadsOf } from '../decode/kinds.js';
import { podsOf, ReadError, refuseMalformed, type Source } from '../source.js';
import { dumpOf, newestCopies, templateKey, type Dump } from './documents.js';
import { objectsOf, type FileObject } from './objects.js';
import { readText, TooLarge } from './read-text.js';

const DUMP_COMMAND = 'kubectl get deploy,rs -A -o json';

/** Files are parsed again only when the text of one has changed. `-` is standard input, which is read once. */
export function fileSource(
  given: readonly string[],
  stdin: () => Readable,
  warn: (text: string) => void,
  withPods: boolean,
): Source {
  const paths = [...new Set(given)];
  const name = paths.length > 1 ? `The dump in ${paths.join(', ')}` : nameOf(paths[0] ?? '-');
  const files = new Map<string, { digest: string; objects: FileObject[] }>();
  const allObjects = (): FileObject[] => [...files.values()].flatMap(({ objects }) => objects);
  let dump: Dump | null = null;
  let reading: Promise<Dump> | null = null;
  const read = (): Promise<Dump> => (reading ??= load().finally(() => (reading = null)));

  async function readFile(path: string): Promise<void> {
    if (path === '-' && files.has(path)) return;
    const text = await readText(path, stdin);
    const digest = hash('sha1', text);
    if (digest === files.get(path)?.digest) return;
    files.set(path, { digest, objects: objectsOf(text) });
    dump = null;
  }

  async function load(): Promise<Dump> {
    for (const path of paths) await readFile(path).catch((error: unknown) => refuse(nameOf(path), error));
    if (dump) return dump;
    dump = joined(allObjects());
    for (const [path, { objects }] of files) if (objects.length === 0) warn(`${nameOf(path)} ${EMPTY_LIST}`);
    if (dump.listing.families.some(lacksSets)) warn(`${name} ${LACKS_SETS}`);
    return dump;
  }

  function joined(objects: FileObject[]): Dump {
    try {
      const dump = dumpOf(objects, withPods);
      const { families, orphans, malformed } = dump.listing;
      if (families.length > 0 || malformed.some(({ kind }) => kind === 'Deployment')) return dump;
      const doubt = new ReadError('file', `${name} has no Deployments.`, NO_DEPLOYMENTS);
      if (orphans.length === 0) throw doubt;
      return { ...dump, listing: { ...dump.listing, doubt } };
    } catch (error) {
      return refuse(name, error);
    }
  }

  return {
    live: false,
    async read(scope) {
      const { listing } = await read();
      const inScope = ({ namespace }: { namespace: string | null }): boolean =>
        scope === WHOLE_CLUSTER || (namespace ?? scope) === scope;
      return {
        ...listing,
        families: listing.families.filter(({ deployment }) => inScope(deployment)),
        orphans: listing.orphans.filter(inScope),
        malformed: listing.malformed.filter(inScope),
      };
    },
    async pods(namespace, sets) {
      const { pods, malformedPods } = dump ?? (await read());
      if (pods.length + malformedPods.length === 0)
        throw new ReadError('file', `${name} has no Pods.`, `Include them with: ${WITH_PODS}`);
      const malformed = malformedPods.filter((pod) => pod.namespace === namespace);
      return { pods: podsOf(sets, pods, malformed), cutShort: false };
    },
    async events(namespace, about) {
      const { events } = dump ?? (await read());
      if (events.length === 0)
        throw new ReadError('file', `${name} has no Events.`, `Include them with: ${WITH_EVENTS}`);
      return newestFirst(
        events.filter((event) => event.namespace === namespace),
        about,
      );
    },
    async workloads(kind, scope, names) {
      const [wanted, malformed]: [Set<string>, Malformed[]] = [new Set(names), []];
      await read();
      const all = newestCopies(allObjects(), workloadsOf(kind), malformed);
      refuseMalformed(malformed);
      const workloads = [...all.keys()].filter(
        (one) => wanted.has(one.name) && [WHOLE_CLUSTER, one.namespace].includes(scope),
      );
      return { workloads, now: null };
    },
    workloadPods: () =>
      Promise.reject(
        new ReadError(
          'file',
          "Only a Deployment's Pods are read from a dump.",
          'Leave out --pods, or read the cluster.',
        ),
      ),
    tryPods: () => Promise.resolve(),
    templates: (_, wanted) =>
      wanted.map(async (object) => {
        const template = (dump ?? (await read())).templates.get(templateKey(object.kind, object));
        return template ? flattenTemplate(template) : null;
      }),
  };
}

const WITH_PODS = 'kubectl get deploy,rs,pods -A -o json';
const WITH_EVENTS = 'kubectl get deploy,rs,pods,events -A -o json';
const NO_DEPLOYMENTS = `kubectl leaves out what it may not list, so check for its errors when you run: ${DUMP_COMMAND}`;
const EMPTY_LIST = 'is an empty List, which kubectl also prints when it may not list.';
const LACKS_SETS = `has no ReplicaSets for some Deployments, so releases cannot be told apart. Include them with: ${DUMP_COMMAND}`;

function nameOf(path: string): string {
  return path === '-' ? 'Standard input' : `The file ${path}`;
}

function refuse(name: string, error: unknown): never {
  if (!(error instanceof InputError)) throw error;
  const message = `${name} ${error.message}.`;
  if (!(error instanceof TooLarge)) throw new ReadError('file', message, `Save a dump with: ${DUMP_COMMAND}`);
  throw new ReadError(
    'too_large',
    message,
    'Read the cluster directly, or dump one namespace at a time: kubectl get deploy,rs -n NAMESPACE -o json',
  );
}
