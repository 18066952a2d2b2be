// The API's protobuf encoding: four magic bytes, then an envelope that names the kind and holds the object.
// A damaged length or tag can leave valid protobuf that lacks an item or the continue token. So in the messages
// that frame those, the fields must be the ones that the API server writes, once each and in order.
import type { Malformed } from '../../model/objects.js';
import { readEnvelope, readListMeta, readStatus } from './objects.generated.js';
import { damaged, Reader } from './protobuf-reader.js';
import { isMalformed, type Listable, type OnItem, type Page, type WireFormat } from './wire.js';

const MAGIC = Buffer.from('k8s\0');
const ENVELOPE_FIELDS = /^1,2,(3,)?(4,)?$/;
const LIST_META_FIELDS = /^(1,)?(2,)?(3,(4,)?([5-9],)*)?$/;
const ITEM_FIELDS = /^(1,)?(2,)?(3,)?$/;
const [METADATA, ITEM, UID, RESOURCE_VERSION] = [1, 2, 5, 6];

function open(body: Buffer, kind: string): Reader {
  if (!body.subarray(0, MAGIC.length).equals(MAGIC)) damaged();
  const reader = new Reader(body.subarray(MAGIC.length));
  reader.expectFields(reader.length, ENVELOPE_FIELDS);
  const { typeMeta, raw } = readEnvelope(reader, reader.length);
  if (typeMeta?.kind !== kind) throw new Error('it is protobuf of another kind');
  return new Reader(raw ?? damaged());
}

function readPage<T>(body: Buffer, { kind, protobuf, decoded }: Listable<T>, onItem: OnItem<T>): Page {
  const { read, convert } = protobuf ?? damaged();
  const reader = open(body, `${kind}List`);
  const page = startPage(reader);
  for (let field; (field = reader.nextField(reader.length)); page.count++) {
    const end = field === ITEM ? reader.readEnd() : damaged();
    const stamp = decoded ? stampOf(reader, end) : '';
    let item: T | Malformed | undefined = decoded?.get(stamp);
    if (!item) {
      reader.expectFields(end, ITEM_FIELDS);
      const object = read(reader, end);
      page.newest = Math.max(page.newest, Number(object.metadata?.resourceVersion) || 0);
      item = convert(object);
      if (stamp && !isMalformed(item)) decoded?.set(stamp, item);
    }
    reader.pos = end;
    onItem(item);
  }
  return page;
}

function startPage(reader: Reader): Page {
  const end = reader.nextField(reader.length) === METADATA ? reader.readEnd() : damaged();
  reader.expectFields(end, LIST_META_FIELDS);
  const { selfLink, resourceVersion, continueToken, remainingItemCount } = readListMeta(reader, end);
  // Text that has swallowed the continue token holds its tag, which is a control character.
  if (/\p{Cc}/u.test(selfLink + resourceVersion) || (remainingItemCount && !continueToken)) damaged();
  return { count: 0, continueToken, newest: 0 };
}

/**
 * Of an item, without moving on: its size, UID and resource version, or '' if it lacks those. The size
 * changes alone when an upgraded API server fills in a new default, and so changes the template's fingerprint.
 */
function stampOf(reader: Reader, end: number): string {
  const start = reader.pos;
  let uidAt = 0;
  let stamp = '';
  const metadataEnd = reader.nextField(end) === METADATA ? reader.readEnd() : damaged();
  for (let field; !stamp && (field = reader.nextField(metadataEnd));) {
    if (field === UID) uidAt = reader.pos;
    if (field !== RESOURCE_VERSION || !uidAt) continue;
    const versionEnd = reader.readEnd();
    if (versionEnd > reader.pos)
      stamp = [end - start, reader.buf.toString('latin1', uidAt, versionEnd)].join();
  }
  reader.pos = start;
  return stamp;
}

export const protobuf: WireFormat = {
  mediaType: 'application/vnd.kubernetes.protobuf',
  page: readPage,
  statusMessage(body) {
    const reader = open(body, 'Status');
    return readStatus(reader, reader.length).message;
  },
};
