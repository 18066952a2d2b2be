// The API's protobuf encoding: four magic bytes, then an envelope that names the kind and holds the object.
import type { Malformed } from '../../model/objects.js';
import { stampOf } from './protobuf-objects.js';
import { Damaged, Reader, type Fields } from './protobuf-reader.js';
import {
  isMalformed,
  type Listable,
  type OnItem,
  type Page,
  type WireFormat,
  type WireObject,
} from './wire.js';

const MAGIC = Buffer.from('k8s\0');

interface Envelope {
  kind?: string;
  raw?: Buffer;
}
const typeMeta: Fields<Envelope> = { 2: (into, reader) => (into.kind = reader.string()) };
const envelope: Fields<Envelope> = {
  1: (into, reader) => reader.message(typeMeta, into),
  2: (into, reader) => {
    if (into.raw) throw new Damaged();
    into.raw = reader.slice();
  },
};

function open(body: Buffer, expected: string): Reader {
  if (!body.subarray(0, MAGIC.length).equals(MAGIC)) throw new Damaged();
  // Fields 3 and 4 name an encoding and a content type. Any other is list items that a bad length cut off.
  const { kind, raw } = new Reader(body.subarray(MAGIC.length)).whole(
    envelope,
    {},
    (field) => field > 4 && refuse(),
  );
  if (kind !== expected) throw new Error('it is protobuf of another kind');
  return new Reader(raw ?? refuse());
}

function refuse(): never {
  throw new Damaged();
}

interface ListMeta {
  /** Fields come once each, in order; anything else could be hiding the continue token. */
  last: number;
  continueToken: string | null;
  remaining: number | null;
}
function inOrder(meta: ListMeta, field: number): void {
  if (field <= meta.last || (field > 4 && meta.continueToken === null)) refuse();
  meta.last = field;
}
/** A damaged length would take the continue token, whose tag is a control character, for more text. */
function plainText(reader: Reader): string {
  const text = reader.string();
  return /\p{Cc}/u.test(text) ? refuse() : text;
}
const listMeta: Fields<ListMeta> = {
  1: (into, reader) => {
    inOrder(into, 1);
    plainText(reader);
  },
  2: (into, reader) => {
    inOrder(into, 2);
    plainText(reader);
  },
  3: (into, reader) => {
    inOrder(into, 3);
    into.continueToken = reader.string();
  },
  4: (into, reader) => {
    inOrder(into, 4);
    into.remaining = reader.count();
  },
};

function readListMeta(reader: Reader): ListMeta {
  const meta: ListMeta = { last: 0, continueToken: null, remaining: null };
  reader.message(listMeta, meta, (field) => inOrder(meta, field));
  return meta.remaining && !meta.continueToken ? refuse() : meta;
}

function readList<T>(list: Reader, { protobuf, decoded }: Listable<T>, onItem: OnItem<T>): Page {
  const { fields: itemFields, convert } = protobuf ?? refuse();
  const fields: Fields<{ meta?: ListMeta; count: number; newest: number }> = {
    1: (into, reader) => (into.meta = into.meta ? refuse() : readListMeta(reader)),
    2: (into, reader) => {
      const stamp = decoded ? stampOf(reader) : '';
      let item: T | Malformed | undefined = decoded?.get(stamp);
      if (item) reader.skip();
      else {
        const object = reader.message<WireObject>(itemFields, {}, refuse);
        into.newest = Math.max(into.newest, Number(object.metadata?.resourceVersion) || 0);
        item = convert(object);
        if (stamp && !isMalformed(item)) decoded?.set(stamp, item);
      }
      onItem(item);
      into.count++;
    },
  };
  const { meta = refuse(), count, newest } = list.whole(fields, { count: 0, newest: 0 }, refuse);
  return { count, continueToken: meta.continueToken ?? '', remaining: meta.remaining, newest };
}

const status: Fields<{ message: string }> = { 3: (into, reader) => (into.message = reader.string()) };

export const protobuf: WireFormat = {
  mediaType: 'application/vnd.kubernetes.protobuf',
  page: (body, of, onItem) => readList(open(body, `${of.kind}List`), of, onItem),
  statusMessage: (body) => open(body, 'Status').whole(status, { message: '' }).message,
};
