// Writes a TypeScript reader beside each .proto file, with pbf's compiler. `npm run generate:protobuf`.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { compileRaw } from 'pbf/compile';
import { resolve } from 'pbf/resolve';

const FOLDER = fileURLToPath(new URL('../src/kube/decode', import.meta.url));

function readerOf(name: string): string {
  const schema = resolve(`${FOLDER}/${name}.proto`);
  const byHand = (schema.messages ?? []).filter(({ fields }) => !fields?.length).map(({ name }) => name);
  // pbf writes JavaScript and its declarations apart. They are joined, so that tsc checks one against the other.
  const types = compileRaw(schema, { dev: true, dts: true, noRead: true, noWrite: true }).replace(
    /export interface (\w+) \{\}/g,
    'type $1 = ReturnType<typeof read$1>;',
  );
  const readers = compileRaw(schema, { dev: true, noWrite: true })
    .replace(/\nexport function \w+\(pbf, end\) \{\n +pbf\.pos = end;\n +return \{\};\n\}\n/g, '')
    .replace(/read(\w+)\(pbf, end, obj = (.*)\) \{/g, 'read$1(pbf: Reader, end: number, obj: $1 = $2): $1 {')
    .replace(/read(\w+)\(pbf, end\) \{(\s+const obj)/g, 'read$1(pbf: Reader, end: number): $1 {$2: $1');
  return [
    `// Written by \`npm run generate:protobuf\` from ${name}.proto. Do not edit.\n`,
    "import type { Reader } from './protobuf-reader.js';\n",
    ...byHand.map((message) => `import { read${message} } from './protobuf-values.js';\n`),
    types,
    readers,
  ].join('');
}

/** Each generated file's path and text. */
export function generatedReaders(): [string, string][] {
  return ['objects', 'values'].map((name) => [`${FOLDER}/${name}.generated.ts`, readerOf(name)]);
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  for (const [path, text] of generatedReaders()) writeFileSync(path, text);
