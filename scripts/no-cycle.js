// An ESLint rule: no cycle among the files of src/, nor among its folders. The published rules pass over imports of types.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import ts from 'typescript';

const SOURCE = resolve(import.meta.dirname, '../src');
const fileOf = (importer, specifier) => resolve(dirname(importer), specifier.replace(/\.js$/, '.ts'));

/** Every import of one file of src/ by another, as `[from, to]`. */
function readImports() {
  const files = readdirSync(SOURCE, { recursive: true }).filter((name) => name.endsWith('.ts'));
  return files.flatMap((name) => {
    const from = join(SOURCE, name);
    const { importedFiles } = ts.preProcessFile(readFileSync(from, 'utf8'));
    const own = importedFiles.filter(({ fileName }) => fileName.startsWith('.'));
    return own.map(({ fileName }) => [from, fileOf(from, fileName)]);
  });
}

/** The shortest chain of imports from `start` to `end`, if there is one. */
function chainBetween(imports, start, end) {
  const chains = new Map([[start, [start]]]);
  for (const [last, chain] of chains)
    for (const [from, to] of imports) if (from === last && !chains.has(to)) chains.set(to, [...chain, to]);
  return chains.get(end);
}

let imports;

export default {
  create(context) {
    const { filename } = context;
    imports ??= readImports();
    function check({ source }) {
      if (!source?.value?.startsWith('.')) return;
      for (const unitOf of [(file) => file, dirname]) {
        const [from, to] = [filename, fileOf(filename, source.value)].map(unitOf);
        const edges = imports.map((pair) => pair.map(unitOf));
        const chain = from !== to && chainBetween(edges, to, from);
        const names = chain && [from, ...chain].map((path) => relative(dirname(SOURCE), path));
        if (names) return context.report({ node: source, message: `Import cycle: ${names.join(' → ')}` });
      }
    }
    return {
      'ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration': check,
    };
  },
};
