// From the objects of one or more files to what the census and the closer look read.
import { z } from 'zod';
import { fullName, type Family, type Listing, type Malformed } from '../../model/objects.js';
import type { Pod } from '../../model/pod.js';
import { InputError } from '../../text/input-error.js';
import type { ListedEvent } from '../decode/event.js';
import { plainTemplate } from '../decode/json.js';
import { KINDS } from '../decode/kinds.js';
import { isMalformed, isOfGroup, type Listable } from '../decode/wire.js';
import { OwnerJoin, ownerOf } from '../join.js';
import { objectsOf, type FileObject } from './objects.js';

export interface Dump {
  listing: Listing;
  pods: Pod[];
  malformedPods: Malformed[];
  events: ListedEvent[];
  /** By `templateKey`. Templates hold secrets, so only those of troubled or lately released Deployments are kept. */
  templates: Map<string, unknown>;
}

export function templateKey(kind: string, object: { namespace: string; name: string }): string {
  return `${kind} ${fullName(object)}`;
}

export function parseDump(text: string): Listing {
  return dumpOf(objectsOf(text), false).listing;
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

  const plainSets = new Map([...sets].map(([{ set }, value]) => [set, value]));
  const templates = new Map<string, unknown>();
  for (const { deployment, sets: owned } of families) {
    const { namespace } = deployment;
    const keep = (kind: string, name: string, value: unknown): unknown =>
      templates.set(templateKey(kind, { namespace, name }), plainTemplate(value).template);
    keep('Deployment', deployment.name, deployments.get(deployment));
    for (const set of owned) keep('ReplicaSet', set.name, plainSets.get(set));
  }
  return {
    listing: { families, orphans, malformed, clockOffset: null, dumpedAt: newestTimeIn(families, pods) },
    pods,
    malformedPods,
    events,
    templates,
  };
}

function newestTimeIn(families: readonly Family[], pods: readonly Pod[]): number | null {
  let newest = 0;
  for (const { deployment, sets } of families) {
    for (const { createdAt, specWrittenAt, statusWrittenAt } of [deployment, ...sets])
      newest = Math.max(newest, createdAt ?? 0, specWrittenAt ?? 0, statusWrittenAt ?? 0);
    for (const { updatedAt } of deployment.conditions) newest = Math.max(newest, updatedAt ?? 0);
  }
  for (const { newestTime } of pods) newest = Math.max(newest, newestTime ?? 0);
  return newest || null;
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
    if (!twin || !isOlder(value, twinValue)) byName.set(fullName(object), [object, value]);
  }
  return new Map(byName.values());
}

const rising = z.coerce.number().positive().catch(NaN);
const when = z.string().transform(Date.parse).catch(0);
const times = z.array(z.object({ time: when, lastUpdateTime: when, lastTransitionTime: when })).catch([]);
const age = z.object({
  metadata: z.object({ resourceVersion: rising, generation: rising, managedFields: times }),
  status: z
    .object({ observedGeneration: z.number().catch(0), conditions: times })
    .catch({ observedGeneration: 0, conditions: [] }),
});

/** Numbers that only rise, the surest first. NaN is unknown. */
function marksOf(value: unknown): number[] {
  const { metadata, status } = age.parse(value);
  const newest = (entries: z.infer<typeof times>): number =>
    entries.flatMap((entry) => Object.values(entry)).reduce((a, b) => Math.max(a, b), 0) || NaN;
  return [
    ...[metadata.resourceVersion, metadata.generation, status.observedGeneration],
    ...[metadata.managedFields, status.conditions].map(newest),
  ];
}

/** By the first mark that both copies have, and that differs. Tools that tidy a dump drop the resource version. */
function isOlder(value: unknown, other: unknown): boolean {
  const others = marksOf(other);
  const leads = marksOf(value).map((mark, at) => mark - (others[at] ?? NaN));
  return (leads.find(Boolean) ?? 0) < 0;
}
