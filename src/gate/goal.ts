// What a gate waits for.
import type { AnyTag } from '../track/tags.js';
import { fullName } from '../model/objects.js';
import type { Fields } from '../model/template.js';
import type { WorkloadKind } from '../model/workload.js';

export const UNTIL = ['quiet', 'rolled-out'] as const;

/** Whether Pods or Events are read. Without the right to `optional` ones, the gate says so and goes on. */
export type Reading = 'off' | 'optional' | 'required';

/** An object that was applied. */
export interface Manifest {
  kind: WorkloadKind;
  /** Null stands for any namespace that is read. */
  namespace: string | null;
  name: string;
  /** Null where only a name is known. */
  fields: Fields | null;
  /** A hook of Helm or Argo CD. It is checked only if it exists, and some other tool made it. */
  isHook: boolean;
  /** For how long a Job is kept once it has ended. */
  ttl: number;
}

export interface Goal {
  /** These must exist from the start. */
  names: readonly string[];
  /** By `nameOf`. */
  manifests: ReadonlyMap<string, Manifest>;
  /** Fields that are not waited for. */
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
  failsUntried: boolean;
  pods: Reading;
  events: Reading;
  soak: number;
  timeout: number;
}

type Named = Pick<Manifest, 'namespace' | 'name'> & { kind?: WorkloadKind };

/** For example `shop/web` for a Deployment, or `StatefulSet shop/db`. */
export function nameOf({ kind = 'Deployment', namespace, name }: Named): string {
  return `${kind === 'Deployment' ? '' : `${kind} `}${namespace === null ? name : fullName({ namespace, name })}`;
}

export function manifestOf(object: Named, { manifests }: Goal): Manifest | undefined {
  const { kind = 'Deployment', name } = object;
  return manifests.get(nameOf(object)) ?? manifests.get(nameOf({ kind, name, namespace: null }));
}
