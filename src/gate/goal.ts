// What a gate waits for, and what of that is not in the cluster yet.
import type { AnyTag } from '../track/tags.js';
import { fullName, type Container } from '../model/objects.js';
import type { Fields } from '../model/template.js';
import type { WorkloadKind } from '../model/workload.js';
import { hidesTag, imageMatches, sameRepository } from './images.js';

export const UNTIL = ['quiet', 'rolled-out'] as const;

/** An object that was applied. */
export interface Manifest {
  kind: WorkloadKind;
  /** Null stands for any namespace that is read. */
  namespace: string | null;
  name: string;
  containers: Container[];
  /** Null where only a name is known. */
  settings: Fields | null;
  /** A Job that is applied suspended is not meant to run yet. */
  suspend: boolean;
  /** Of a StatefulSet, if it sets one. */
  partition: number | null;
}

export interface Goal {
  /** These must exist from the start. */
  names: readonly string[];
  /** By `nameOf`. */
  manifests: ReadonlyMap<string, Manifest>;
  /** Fields of a template that are not waited for. */
  ignored: readonly RegExp[];
  /** Workloads that were applied too, and that cannot be judged. */
  unchecked: readonly string[];
  /** Each must be in some Deployment's template. */
  images: readonly string[];
  until: (typeof UNTIL)[number];
  /** These end the wait at once. */
  fatal: readonly AnyTag[];
  /** For how long `failing` does not. */
  tolerate: number;
  soak: number;
  timeout: number;
}

/** An object or an image that has not arrived. */
export interface Awaited {
  subject: string;
  sentence: string;
}

const MOST_NAMED = 5;
const DIGEST_ADVICE =
  ' A digest alone does not say which tag it was. If a webhook wrote it, deploy by digest, or give -f the output of "kubectl apply -o yaml".';

type Named = Pick<Manifest, 'namespace' | 'name'> & { kind?: WorkloadKind };

interface WithImages {
  object: Named & { deleting: boolean };
  containers: Container[];
}

/** For example `shop/web` for a Deployment, or `StatefulSet shop/db`. */
export function nameOf({ kind = 'Deployment', namespace, name }: Named): string {
  return `${kind === 'Deployment' ? '' : `${kind} `}${namespace === null ? name : fullName({ namespace, name })}`;
}

export function manifestOf(object: Named, { manifests }: Goal): Manifest | undefined {
  const { kind = 'Deployment', name } = object;
  return manifests.get(nameOf(object)) ?? manifests.get(nameOf({ kind, name, namespace: null }));
}

/** The images that the goal asks of this workload, by container. */
export function wantedOf({ object, containers }: WithImages, goal: Goal): Container[] {
  const { images } = goal;
  return [
    ...(manifestOf(object, goal)?.containers ?? []),
    ...containers.flatMap(({ name, image: found }) =>
      images.filter((image) => imageMatches(image, found)).map((image) => ({ name, image })),
    ),
  ];
}

/** Containers that a webhook has added do not matter. */
export function lacking(present: readonly Container[], wanted: readonly Container[]): Container[] {
  return wanted.filter(({ name, image }) => {
    const found = imageIn(present, name);
    return found === undefined || !imageMatches(image, found);
  });
}

export function imageIn(containers: readonly Container[], container: string): string | undefined {
  return containers.find(({ name }) => name === container)?.image;
}

export function describeLacking(present: readonly Container[], wanted: readonly Container[]): string[] {
  return lacking(present, wanted).map(({ name, image }) => {
    const found = imageIn(present, name);
    if (found === undefined) return `It has no container ${name}, which should have ${image}.`;
    return `Container ${name} has ${found}, not ${image}.${hidesTag(image, found) ? DIGEST_ADVICE : ''}`;
  });
}

export function missingImages(all: readonly WithImages[], { images }: Goal): string[] {
  const present = images.length > 0 ? imagesIn(all) : [];
  return images.filter((image) => !present.some((found) => imageMatches(image, found)));
}

/** Whether its images are those of the release to judge, and not of one that it is about to replace. */
export function hasImages(seen: WithImages, missing: readonly string[], goal: Goal): boolean {
  const wanted = wantedOf(seen, goal);
  if (seen.object.deleting || lacking(seen.containers, wanted).length > 0) return false;
  const mayGet = (image: string): boolean =>
    wanted.length === 0 || seen.containers.some((found) => sameRepository(image, found.image));
  return seen.object.kind !== 'Deployment' || !missing.some(mayGet);
}

export function foundInstead(image: string, all: readonly WithImages[]): string {
  if (all.length === 0) return 'No Deployments were found. Check --namespace and --selector.';
  const present = imagesIn(all);
  const related = present.filter((found) => sameRepository(image, found));
  const found = related.length > 0 ? related : present;
  const more = found.length > MOST_NAMED ? ` and ${found.length - MOST_NAMED} more` : '';
  const advice = related.some((other) => hidesTag(image, other)) ? DIGEST_ADVICE : '';
  return `No Deployment has this image. Found ${found.slice(0, MOST_NAMED).join(', ')}${more}.${advice}`;
}

function imagesIn(all: readonly WithImages[]): string[] {
  const deployments = all.filter(({ object }) => object.kind === 'Deployment');
  return [...new Set(deployments.flatMap(({ containers }) => containers.map(({ image }) => image)))];
}
