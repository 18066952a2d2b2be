// What is kept of a pod template that was read whole, and of the difference between two.

/** For example `ConfigMap settings`, or one key of it. */
export interface Reference {
  object: string;
  key: string | null;
}

/** The ConfigMaps and Secrets that a template reads. */
export type Reads = (Reference & { optional: boolean; asVolume: boolean })[];

/** A value, or a part of a template that holds others. */
export interface Field {
  /** Of all that it holds, since that may be a secret. An empty field has ''. */
  digest: string;
  /** Null unless it is known to be harmless. */
  value: string | null;
  /** The paths of the fields in it, in order. */
  children: string[];
  /** It has the value that the server fills in. */
  isDefault: boolean;
}

/** By path, such as `containers[app].env[DB_MODE].value`. The whole is under ''. */
export type Fields = ReadonlyMap<string, Field>;

export interface FlatTemplate {
  fields: Fields;
  reads: Reads;
}

/** What is kept of two pod templates. */
export interface Comparison {
  changes: Change[];
  reads: Reads;
  earlierReads: Reads;
}

/** One difference between two pod templates. */
export interface Change {
  /** For example `containers[app].env[DB_MODE]`. */
  field: string;
  kind: 'added' | 'removed' | 'changed';
  /** Null where the field is absent, and on both sides unless its values are known to be harmless. */
  from: string | null;
  to: string | null;
}

const IN_CONTAINER = /^(?:containers|initContainers)\[([^\]]*)\]\.(.*)$/s;

/** The container that a change is in, if any, and its field within that. */
export function placeOf({ field }: Change): { container: string | null; field: string } {
  const [, container = null, inner = field] = IN_CONTAINER.exec(field) ?? [];
  return { container, field: inner };
}

/** Whether a pod cannot start without it. */
export function needs(reads: Reads, { object, key }: Reference): boolean {
  return reads.some((read) => read.object === object && !read.optional && (key === null || read.key === key));
}

export function namesIn(reads: Reads): string[] {
  return [...new Set(reads.map(({ object }) => object))];
}
