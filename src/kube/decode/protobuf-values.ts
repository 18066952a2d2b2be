// The messages that become one value. The generated readers call these, with where the message ends.
import { hash } from 'node:crypto';
import type { Template } from '../../model/objects.js';
import { readIntOrString, readLabelKey, readPodSpec, readTimestamp } from './values.generated.js';
import type { Reader } from './protobuf-reader.js';
import { TEMPLATE_HASH_LABEL, templateOf } from './template.js';

export function readTime(reader: Reader, end: number): number | null {
  return readTimestamp(reader, end).seconds * 1000 || null;
}

export function readAmount(reader: Reader, end: number): number | string {
  const { isText, intVal, strVal } = readIntOrString(reader, end);
  return isText ? strVal : intVal;
}

/** `fieldsV1` holds JSON, in which a quote inside a key is escaped. */
export function readOwnsTemplate(reader: Reader, end: number): boolean {
  return reader.buf.subarray(reader.pos, (reader.pos = end)).includes('"f:template":');
}

const [METADATA, SPEC, LABEL] = [1, 2, 11];

/**
 * The API server writes fields in a fixed order and sorts map keys, so equal templates are equal bytes apart from
 * the `pod-template-hash` label and the length of the metadata that holds it.
 */
export function readTemplate(reader: Reader, end: number): Template {
  let start = reader.pos;
  let spec;
  for (let field; (field = reader.nextField(end));) {
    if (field === METADATA) start = cutHashLabel(reader, reader.readEnd());
    else if (field === SPEC) spec = readPodSpec(reader, reader.readEnd());
  }
  // It only tells one Deployment's templates apart. SHA-256 takes twice as long on many processors.
  return templateOf(hash('sha1', reader.buf.subarray(start, end), 'base64').slice(0, 12), spec);
}

/** Moves what is before the label up over it, since nothing reads those bytes again. Returns where they now start. */
function cutHashLabel(reader: Reader, end: number): number {
  let start = reader.pos;
  for (let field; (field = reader.nextField(end));) {
    const tagAt = reader.pos - 1;
    if (field !== LABEL || readLabelKey(reader, reader.readEnd()).key !== TEMPLATE_HASH_LABEL) continue;
    const gap = reader.pos - tagAt;
    reader.buf.copyWithin(start + gap, start, tagAt);
    start += gap;
  }
  return start;
}
