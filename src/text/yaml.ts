import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import yaml from 'js-yaml';
import { InputError } from './input-error.js';
import { refuseDeepNesting } from './nesting.js';

/** Bytes of a file that a person saved: UTF-8, or whatever its byte-order mark says. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, 'utf-8');
}

// Dates stay text, as they do in JSON.
const SCHEMA = yaml.CORE_SCHEMA.extend({ implicit: [(yaml as unknown as YamlTypes).types.merge] });
interface YamlTypes {
  types: { merge: yaml.Type };
}

/** Stands for a merge key. Each is unique, so that it keeps its place among the other keys. */
const MERGE = '\0<<';
let merges = 0;

/** kubectl reads YAML 1.1, in which 0644 is octal, 3_600 is a number and `n` is false. */
const KUBECTL_SCHEMA = yaml.FAILSAFE_SCHEMA.extend({
  implicit: [
    scalar('!merge', /^<<$/, () => `${MERGE}${merges++}`),
    scalar('!octal', /^0[0-7_]+$/, (text) => parseInt(text.replaceAll('_', ''), 8)),
    scalar('!grouped', /^[+-]?\d+_[\d_]*(?:\.[\d_]*)?$/, (text) => Number(text.replaceAll('_', ''))),
    scalar('!switch', /^(?:[YyNn]|[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF)$/, (text) =>
      /^(?:y|on)/i.test(text),
    ),
    ...(SCHEMA as unknown as { implicit: yaml.Type[] }).implicit,
  ],
  explicit: [
    new yaml.Type('tag:yaml.org,2002:binary', {
      kind: 'scalar',
      construct: (text: string | null) => Buffer.from(text ?? '', 'base64').toString(),
    }),
  ],
});

function scalar(tag: string, pattern: RegExp, construct: (text: string) => unknown): yaml.Type {
  return new yaml.Type(tag, { kind: 'scalar', resolve: (text: string) => pattern.test(text), construct });
}

/** The non-empty documents of a YAML stream. Errors give a line number but never quote the text, which may hold secrets. */
export function parseYaml(text: string, { asKubectl = false, lastKeyWins = false } = {}): unknown[] {
  let documents: unknown[];
  try {
    documents = yaml.loadAll(text, null, { schema: asKubectl ? KUBECTL_SCHEMA : SCHEMA, json: lastKeyWins });
  } catch (error) {
    if (!(error instanceof yaml.YAMLException)) throw error;
    const reason = error.reason.replace(/\s*["!<:].*/s, '');
    throw new InputError(`is not valid YAML at line ${error.mark.line + 1} (${reason})`);
  }
  refuseAliasBomb(documents, text.length);
  refuseDeepNesting(documents);
  const filled = documents.filter((document) => document !== null && document !== undefined);
  return asKubectl ? filled.map(merged) : filled;
}

/** For kubectl a merge key overrides the keys before it. Of the maps in one merge key, the first wins. */
function merged(node: unknown): unknown {
  if (Array.isArray(node)) return node.map(merged);
  if (typeof node !== 'object' || node === null) return node;
  return Object.fromEntries(
    Object.entries(node).flatMap(([key, value]): [string, unknown][] =>
      key.startsWith(MERGE)
        ? [merged(value)]
            .flat()
            .reverse()
            .flatMap((map) => Object.entries(map ?? {}))
        : [[key, merged(value)]],
    ),
  );
}

/** The parser shares an aliased node instead of copying it, so a bomb only goes off in whoever walks the result. */
function refuseAliasBomb(documents: unknown[], written: number): void {
  let budget = 1_000_000 + 10 * written;
  const pending: unknown[] = [documents];
  while (pending.length > 0) {
    const node = pending.pop();
    if (typeof node === 'string') budget -= node.length;
    else if (typeof node === 'object' && node !== null) {
      for (const [key, value] of Object.entries(node)) {
        // An empty key costs something too, or an alias inside its own anchor would be followed for ever.
        budget -= 1 + key.length;
        pending.push(value);
      }
    }
    if (budget < 0)
      throw new InputError(
        'has YAML aliases that refer to themselves, or expand it to over 10 times its size',
      );
  }
}
