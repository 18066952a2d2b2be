// Which Deployments a check is about, from its names and the files given to -f.
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { nameOf, type Manifest } from '../gate/goal.js';
import { parseManifests, type Applied } from '../gate/manifests.js';
import { isWorkload, otherKindOf, sortNames } from '../gate/names.js';
import { readText } from '../kube/file/read-text.js';
import { InputError } from '../text/input-error.js';
import { WHOLE_CLUSTER } from '../model/scope.js';
import { selects } from '../model/selector.js';
import type { CheckOptions } from './check-options.js';
import type { Io } from './io.js';
import { scopesOf } from './open-source.js';

export interface Subjects {
  /** Where Deployments are listed. */
  scopes: string[];
  /** Only rows with one of these names count. Empty is all. */
  chosen: string[];
  /** These must exist. */
  names: string[];
  /** By `nameOf`. */
  manifests: Map<string, Manifest>;
  unchecked: string[];
}

/** As kubectl reads a directory. */
const MANIFEST_FILE = /\.(ya?ml|json)$/;

export async function readApplied(
  { files, recursive, allWorkloads, noAllWorkloads, selector = [] }: CheckOptions,
  io: Io,
): Promise<Applied> {
  if (allWorkloads && !files)
    throw new InputError(
      '--all-workloads waits for the workloads in -f. Give -f the manifests that were applied.',
    );
  if (!files) return { manifests: [], unchecked: [] };
  const parts: Applied[] = [];
  for (const given of new Set(files))
    for (const path of await filesIn(given, recursive))
      parts.push(await readOne(path, path !== given, !noAllWorkloads, io));

  const all = parts.flatMap((part) => part.manifests);
  // As in kubectl apply, a selector chooses among the manifests.
  const manifests = all.filter(({ labels }) => labels === null || selects(selector, labels));
  const unchecked = parts.flatMap((part) => part.unchecked);
  if (manifests.length > 0) return { manifests, unchecked };
  const remedy =
    all.length > 0
      ? 'Check --selector, which matches none of them.'
      : unchecked.length > 0
        ? unchecked.some((name) => otherKindOf(name))
          ? `Leave out --no-all-workloads to wait for ${unchecked.filter((name) => otherKindOf(name)).join(', ')}.`
          : `It cannot check ${unchecked.join(', ')}.`
        : 'Check what it holds; subdirectories need --recursive.';
  throw new InputError(`-f ${files.join(', ')} gives no workload to wait for. ${remedy}`);
}

/** `home` is the context's namespace, where kubectl and Helm put a manifest that names none. */
export function subjectsOf(given: string[], applied: Applied, options: CheckOptions, home: string): Subjects {
  const { deployments: names, others } = sortNames(given);
  const asked = scopesOf(options);
  const implied = options.allNamespaces || asked.length > 1 ? null : (options.namespaces?.[0] ?? home);
  const placed = applied.manifests.map((manifest) => ({
    ...manifest,
    namespace: manifest.namespace ?? implied,
  }));
  // Of two manifests of one Deployment, the later was applied last.
  const manifests = new Map(placed.map((manifest) => [nameOf(manifest), manifest]));

  // Reading only the manifests' namespaces needs no more than a Role in each.
  const needed = [
    ...(manifests.size === 0 || names.length > 0 ? asked : []),
    ...placed.flatMap(({ kind, namespace }) =>
      kind !== 'Deployment' ? [] : options.allNamespaces ? asked : (namespace ?? asked),
    ),
  ];
  return {
    scopes: needed.includes(WHOLE_CLUSTER) ? [WHOLE_CLUSTER] : [...new Set(needed)],
    chosen: [...names, ...others, ...manifests.keys()],
    names,
    manifests,
    unchecked: [...new Set([...applied.unchecked, ...others.filter(isWorkload)])],
  };
}

async function filesIn(path: string, recursive: boolean): Promise<string[]> {
  if (/^https?:\/\//.test(path)) throw new InputError('-f does not read URLs. Pipe the manifest to "-f -".');
  // Whatever else is wrong with the path is said when it is read as a file.
  const entries = path === '-' ? null : await readdir(path, { recursive }).catch(() => null);
  if (!entries) return [path];
  const files = entries.filter((name) => MANIFEST_FILE.test(name));
  return files.sort().map((name) => join(path, name));
}

async function readOne(path: string, inDirectory: boolean, allWorkloads: boolean, io: Io): Promise<Applied> {
  try {
    const text = await readText(path, io.stdin);
    // A command that fails leaves its pipe empty.
    if (text.trim() === '' && !inDirectory) throw new InputError('is empty');
    return parseManifests(text, allWorkloads);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const name = path === '-' ? 'Standard input' : `The file ${path}`;
    throw new InputError(`${name} ${error.message}. Give -f the manifests as they were applied.`);
  }
}
