import { PbfReader } from 'pbf';

const [VARINT, FIXED64, BYTES, FIXED32] = [0, 1, 2, 5];
const WIRE_TYPES = [VARINT, BYTES, FIXED64, FIXED32];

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
    if (this.pos === this.valueAt) this.skip(this.type);
    if (this.pos > end || end > this.length) damaged();
    if (this.pos === end) return 0;
    const tag = this.varint(false);
    this.type = tag & 7;
    this.valueAt = this.pos;
    return tag >>> 3 === 0 || !WIRE_TYPES.includes(this.type) ? damaged() : tag >>> 3;
  }

  /** The API's numbers are all signed, so an unsigned one is a length. */
  override readVarint(isSigned = false): number {
    return this.type === (isSigned ? VARINT : BYTES) ? this.varint(isSigned) : damaged();
  }

  override readBoolean(): boolean {
    return this.readVarint(true) !== 0;
  }

  /** pbf's own joins a short string from its characters, which takes more time and memory. */
  override readString(): string {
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

  private varint(isSigned: boolean): number {
    try {
      return super.readVarint(isSigned);
    } catch {
      // It has no end.
      return damaged();
    }
  }
}
