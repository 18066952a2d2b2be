import { PbfReader } from 'pbf';

const VARINT = 0;
const BYTES = 2;
/** A varint, and numbers of 64 and 32 bits. */
const OTHER_TYPES = [VARINT, 1, 5];
const SHORT_TEXT = 12;

export function damaged(): never {
  throw new Error('its protobuf is damaged');
}

/** pbf trusts lengths and wire types. This checks both, so that damaged bytes are an error and not less data. */
export class Reader extends PbfReader {
  declare buf: Buffer;
  /** Where the value of the last field starts. A value that nothing has read is skipped. */
  private valueAt = -1;

  /** The number of the next field of a message that ends at `end`, or 0 after its last. */
  override nextField(end: number): number {
    if (this.pos === this.valueAt) this.skipValue();
    if (this.pos > end || end > this.length) damaged();
    if (this.pos === end) return 0;
    const tag = this.varint(false);
    this.type = tag & 7;
    this.valueAt = this.pos;
    return tag >>> 3 || damaged();
  }

  /** The API's numbers are all signed, so an unsigned one is a length. */
  override readVarint(isSigned = false): number {
    return this.type === (isSigned ? VARINT : BYTES) ? this.varint(isSigned) : damaged();
  }

  override readBoolean(): boolean {
    return this.readVarint(true) !== 0;
  }

  /** pbf is faster for short text, and Buffer for the rest. */
  override readString(): string {
    if ((this.buf[this.pos] ?? 0) < SHORT_TEXT) return super.readString();
    const end = this.readEnd();
    return this.buf.toString('utf8', this.pos, (this.pos = end));
  }

  /** Moves to the content of a length-delimited field, and returns where it ends. */
  readEnd(): number {
    return this.readVarint() + this.pos;
  }

  /** Checks the numbers of a message's fields, written as `1,2,2,`, without moving on. */
  expectFields(end: number, pattern: RegExp): void {
    const start = this.pos;
    let numbers = '';
    for (let field; (field = this.nextField(end));) numbers += `${field},`;
    if (!pattern.test(numbers)) damaged();
    this.pos = start;
  }

  private skipValue(): void {
    if (this.type === BYTES) this.pos = this.readEnd();
    else if (OTHER_TYPES.includes(this.type)) this.skip(this.type);
    else damaged();
  }

  private varint(isSigned: boolean): number {
    try {
      return super.readVarint(isSigned);
    } catch {
      // It has no end.
      return damaged();
    }
  }
}
