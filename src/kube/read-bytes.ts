import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';

/** Memory that one stream after another is read into. It grows as needed. */
export interface Room {
  bytes: Buffer;
}

/**
 * All of a stream, or null as soon as it passes the limit. The bytes are good until the room is used again. Each
 * chunk is copied at once: chunks that are kept until the end outlive the young generation, and pile up.
 */
export function readBytes(
  stream: Readable,
  most: number,
  room: Room = { bytes: Buffer.alloc(0) },
  onBytes?: (count: number) => void,
): Promise<Buffer | null> {
  let size = 0;
  return new Promise<Buffer | null>((resolve, reject) => {
    stream.on('data', (chunk: Buffer) => {
      if (size + chunk.length > most) {
        resolve(null);
        stream.destroy();
        return;
      }
      if (size + chunk.length > room.bytes.length) {
        const larger = Buffer.allocUnsafeSlow(2 * (size + chunk.length));
        room.bytes.copy(larger, 0, 0, size);
        room.bytes = larger;
      }
      size += chunk.copy(room.bytes, size);
    });
    finished(stream, { writable: false }).then(() => resolve(room.bytes.subarray(0, size)), reject);
  }).finally(() => onBytes?.(size));
}
