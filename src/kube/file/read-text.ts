import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { codeOf, InputError } from '../../text/input-error.js';
import { decodeText } from '../../text/yaml.js';
import { MAX_FILE_BYTES, MIB } from '../limits.js';
import { readBytes } from '../read-bytes.js';

export class TooLarge extends InputError {}

const CAUSES: Record<string, string> = {
  ENOENT: 'does not exist',
  EISDIR: 'is a directory',
  EACCES: 'may not be read by this user',
};

/** `-` is standard input. Throws an `InputError` whose message continues a sentence that starts with the file's name. */
export async function readText(path: string, stdin: () => Readable): Promise<string> {
  let bytes: Buffer | null = null;
  try {
    if (path === '-') bytes = await readBytes(stdin(), MAX_FILE_BYTES);
    else if ((await stat(path)).size <= MAX_FILE_BYTES)
      bytes = await readBytes(createReadStream(path), MAX_FILE_BYTES);
  } catch (error) {
    const code = codeOf(error) ?? 'unknown error';
    throw new InputError(CAUSES[code] ?? `cannot be read (${code})`);
  }
  if (!bytes) throw new TooLarge(`is over the limit of ${MAX_FILE_BYTES / MIB} MiB`);
  return decodeText(bytes);
}
