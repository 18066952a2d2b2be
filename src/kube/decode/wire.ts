// The fields that are read from the API's objects, under the API's names. Every wire format decodes to these.
import type { Labels, Malformed, Template } from '../../model/objects.js';
import type { Deployment, Metadata, Selector, Strategy } from './objects.generated.js';
import type { Reader } from './protobuf-reader.js';

export type Kind = 'Deployment' | 'ReplicaSet';

/** JSON may leave any field out, or make it null. */
type Sparse<T> = T extends Template | Labels | string[]
  ? T
  : T extends (infer Item)[]
    ? Sparse<Item>[]
    : { [K in keyof T]?: Sparse<T[K]> | null };

/** A ReplicaSet has some of a Deployment's fields, and no others. */
export type WireObject = Sparse<Deployment>;
export type WireMetadata = Sparse<Metadata>;
export type WireSelector = Sparse<Selector>;
export type WireStrategy = Sparse<Strategy>;

/** A kind that can be listed, and that decodes to a `T`. */
export interface Listable<T> {
  kind: string;
  /** Empty for the core group. */
  group: string;
  resource: string;
  /** A longer list is refused. */
  most: number;
  fromPlain: (value: unknown) => T | Malformed;
  /** Null if it is read as JSON only. */
  protobuf: {
    read: (reader: Reader, end: number) => WireObject;
    convert: (object: WireObject) => T | Malformed;
  } | null;
  /** Items by a stamp that changes when they do, so that each is decoded once. New ones are added. */
  decoded?: Map<string, T>;
}

/** An item that could not be decoded stands as a `Malformed`. */
export type OnItem<T> = (item: T | Malformed) => void;

/** One page of a list. */
export interface Page {
  count: number;
  continueToken: string;
  /** The highest resource version among the items that were decoded, or 0. */
  newest: number;
}

export interface WireFormat {
  mediaType: string;
  /** Hands over each item as it is decoded, so that few are alive at once. Throws unless the
   * bytes are a whole list of this kind. It may overwrite them. */
  page: <T>(body: Buffer, of: Listable<T>, onItem: OnItem<T>) => Page;
  /** The message of a Status object. Throws if the bytes are not one. */
  statusMessage: (body: Buffer) => string;
}

export function isMalformed(item: unknown): item is Malformed {
  return 'problem' in (item as object);
}

/** Other API groups may have a kind named Deployment too. An object with no `apiVersion` is taken to be ours. */
export function isOfGroup(apiVersion: string | null | undefined, group: string): boolean {
  return !apiVersion || apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/'))) === group;
}
