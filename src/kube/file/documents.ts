// From the objects of one or more files to what the census and the closer look read.
import { isDeepStrictEqual } from 'node:util';
import {
  fullName,
  type Deployment,
  type ListedSet,
  type Listing,
  type Malformed,
} from '../../model/objects.js';
import type { Pod } from '../../model/pod.js';
import { InputError } from '../../text/input-error.js';
import type { ListedEvent } from '../decode/event.js';
import { plainTemplate, versionOf } from '../decode/json.js';
import { KINDS } from '../decode/kinds.js';
import { isMalformed, isOfGroup, type Listable } from '../decode/wire.js';
import { OwnerJoin, ownerOf } from '../join.js';
import type { FileObject } from './objects.js';

export interface Dump {
  listing: Listing;
  pods: Pod[];
  malformedPods: Malformed[];
  events: ListedEvent[];
  /** By `templateKey`. */
  templates: Map<string, unknown>;
}

export function templateKey(kind: string, object: { namespace: string; name: string }): string {
  return `${kind} ${fullName(object)}`;
}

/** Throws an `InputError` whose message continues a sentence that starts with the files' names. */
export function dumpOf(objects: readonly FileObject[], withPods: boolean): Dump {
  const malformed: Malformed[] = [];
  const malformedPods: Malformed[] = [];
  const deployments = newestCopies(objects, KINDS.Deployment, malformed);
  const sets = newestCopies(objects, KINDS.ReplicaSet, malformed);
  const pods = withPods ? [...newestCopies(objects, KINDS.Pod, malformedPods).keys()] : [];
  // An Event only adds detail, so one that cannot be understood is passed over.
  const events = [...newestCopies(objects, KINDS.Event, []).keys()];

  const join = new OwnerJoin(deployments.keys());
  for (const set of sets.keys()) join.add(set);
  const families = join.families();
  const unreadable = new Set(malformed.flatMap(({ uid }) => uid ?? []));
  const orphans = join.strays.filter((set) => !unreadable.has(ownerOf(set) ?? ''));

  const templates = new Map<string, unknown>();
  for (const [kind, copies] of Object.entries({ Deployment: deployments, ReplicaSet: sets }))
    for (const [object, value] of copies)
      templates.set(templateKey(kind, object), plainTemplate(value).template);
  const dumpedAt = newestTimeIn([...deployments.keys()], [...sets.keys()], pods);
  return {
    listing: { families, orphans, malformed, clockOffset: null, dumpedAt },
    pods,
    malformedPods,
    events,
    templates,
  };
}

/** The time of a dump is not known, but it was taken no earlier than this. */
function newestTimeIn(deployments: Deployment[], sets: ListedSet[], pods: Pod[]): number | null {
  const stamped = [...deployments, ...sets.map(({ set }) => set)];
  const times = [
    ...stamped.flatMap(({ createdAt, specWrittenAt, statusWrittenAt }) => [
      createdAt,
      specWrittenAt,
      statusWrittenAt,
    ]),
    ...deployments.flatMap(({ conditions }) => conditions.map(({ updatedAt }) => updatedAt)),
    ...pods.map(({ newestTime }) => newestTime),
  ];
  return times.reduce<number>((newest, time) => Math.max(newest, time ?? 0), 0) || null;
}

/** Each object of a kind once, with the plain value that it was decoded from. */
export function newestCopies<T extends { uid: string; namespace: string; name: string }>(
  objects: readonly FileObject[],
  { kind, group, fromPlain }: Listable<T>,
  malformed: Malformed[],
): Map<T, unknown> {
  const byName = new Map<string, [T, unknown]>();
  for (const { value, ...type } of objects) {
    if (type.kind !== kind || !isOfGroup(type.apiVersion, group)) continue;
    const object = fromPlain(value);
    if (isMalformed(object)) {
      malformed.push(object);
      continue;
    }
    const [twin, twinValue] = byName.get(fullName(object)) ?? [];
    // A StatefulSet's new Pod has the name of its old one.
    if (twin && twin.uid !== object.uid && kind !== 'Pod')
      throw new InputError(`holds two different objects named ${fullName(object)}, as if from two clusters`);
    // Tools that tidy a dump drop the resource version.
    const lead = twin ? versionOf(value) - versionOf(twinValue) : 1;
    if (Number.isNaN(lead) && !isDeepStrictEqual(value, twinValue))
      throw new InputError(
        `holds ${kind} ${fullName(object)} twice, with no resourceVersion to tell which is newer`,
      );
    if (lead >= 0) byName.set(fullName(object), [object, value]);
  }
  return new Map(byName.values());
}
