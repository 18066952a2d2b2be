import { PbfReader } from 'pbf';

const VARINT = 0;
const BYTES = 2;

/** How to read each wanted field of a message, by field number. Other fields are skipped unread. */
export type Fields<T> = Readonly<Record<number, (into: T, reader: Reader) => void>>;

export class Damaged extends Error {
  constructor() {
    super('its protobuf is damaged');
  }
}

/** pbf trusts lengths and wire types. This checks both, so that damaged bytes are an error and not less data. */
export class Reader {
  readonly #pbf: PbfReader;

  constructor(readonly bytes: Buffer) {
    this.#pbf = new PbfReader(bytes);
  }

  get position(): number {
    return this.#pbf.pos;
  }

  /** Reads all the bytes as one message. `other` sees the number of each field that is skipped. */
  whole<T>(fields: Fields<T>, into: NoInfer<T>, other?: (field: number) => void): T {
    try {
      return this.#fields(fields, into, this.bytes.length, other);
    } catch {
      // pbf has errors of its own for a bad wire type or an endless varint.
      throw new Damaged();
    }
  }

  #fields<T>(fields: Fields<T>, into: T, end: number, other?: (field: number) => void): T {
    const pbf = this.#pbf;
    while (pbf.pos < end) {
      const tag = pbf.readVarint();
      const field = tag >>> 3;
      if (field === 0) throw new Damaged();
      pbf.type = tag & 7;
      const read = fields[field];
      if (read) read(into, this);
      else {
        other?.(field);
        pbf.skip(tag);
      }
    }
    if (pbf.pos !== end) throw new Damaged();
    return into;
  }

  message<T>(fields: Fields<T>, into: T, other?: (field: number) => void): T {
    return this.#fields(fields, into, this.#end(), other);
  }

  /** A view of a length-delimited field, not a copy. */
  slice(): Buffer {
    return this.bytes.subarray(this.skip(), this.position);
  }

  string(): string {
    return this.bytes.toString('utf8', this.skip(), this.position);
  }

  /** Passes over a length-delimited field, and returns where its content starts. */
  skip(): number {
    const end = this.#end();
    const start = this.#pbf.pos;
    this.#pbf.pos = end;
    return start;
  }

  /** Runs `read`, and goes back to where it began. */
  peek<T>(read: () => T): T {
    const { pos, type } = this.#pbf;
    const result = read();
    this.#pbf.pos = pos;
    this.#pbf.type = type;
    return result;
  }

  /** Moves to the content of a length-delimited field, and returns its size. */
  enter(): number {
    return this.#end() - this.position;
  }

  /** Passes over lower-numbered fields. False if the next is then another than this. */
  seek(field: number): boolean {
    const pbf = this.#pbf;
    while (pbf.pos < this.bytes.length) {
      const tag = pbf.readVarint();
      pbf.type = tag & 7;
      if (tag >>> 3 >= field) return tag >>> 3 === field;
      pbf.skip(tag);
    }
    return false;
  }

  /** Where the content of the next length-delimited field starts, without moving on. */
  contentStart(): number {
    const from = this.#pbf.pos;
    const start = this.skip();
    this.#pbf.pos = from;
    return start;
  }

  integer(): number {
    if (this.#pbf.type !== VARINT) throw new Damaged();
    return this.#pbf.readVarint(true);
  }

  count(): number {
    const value = this.integer();
    if (value < 0) throw new Damaged();
    return value;
  }

  #end(): number {
    if (this.#pbf.type !== BYTES) throw new Damaged();
    const end = this.#pbf.readVarint() + this.#pbf.pos;
    if (end > this.bytes.length) throw new Damaged();
    return end;
  }
}
