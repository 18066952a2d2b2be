// From a file's text to the Kubernetes objects in it.
import { z } from 'zod';
import { InputError } from '../../text/input-error.js';
import { refuseDeepNesting } from '../../text/nesting.js';
import { parseYaml } from '../../text/yaml.js';

export interface FileObject {
  apiVersion: string | null | undefined;
  kind: string;
  value: unknown;
}

interface Leniency {
  /** A key that is repeated in YAML is no error. */
  lastKeyWins?: boolean;
  /** Numbers and switches in YAML are read as kubectl reads them. */
  asKubectl?: boolean;
}

/** Lists are flattened. Throws an `InputError` whose message continues a sentence that starts with the file's name. */
export function objectsOf(text: string, leniency: Leniency = {}): FileObject[] {
  const clean = withoutMessages(text);
  const isJson = /^\s*[{[]/.test(clean) && !/^---/m.test(clean);
  const documents = isJson ? parseJson(clean) : parseWholeYaml(clean, leniency);
  if (documents.length === 0) throw new InputError('is empty');
  return documents.flatMap((document) => objectsIn(document));
}

/** Warnings and klog's lines, which `2>&1` mixes into kubectl's output. They leave the list whole. */
const WARNINGS = /^(?:[Ww]arning: |WARNING: |[IWE]\d{4} \d\d:\d\d:\d\d\.\d+ ).*/gm;

const NOT_DUMPS: [RegExp, (line: number) => string][] = [
  [
    /^==== START logs for container /m,
    () => 'is the output of "kubectl cluster-info dump", which has logs among its lists',
  ],
  [
    /^(?:Error from server|error: |Unable to connect to the server|The connection to the server)/m,
    (line) => `has an error from kubectl at line ${line}, so its list cannot be trusted`,
  ],
  [/^\s*(?:NAMESPACE|NAME)\s+[A-Z]/, () => "is kubectl's table, which lacks the fields needed"],
  [
    /^\s*(?!---|#)[^\s{[].*\r?\n(?:(?!---).*\r?\n){0,20}?\{\s*"(?:apiVersion|kind)"/,
    () => 'has other text above its JSON',
  ],
];

function withoutMessages(text: string): string {
  const clean = text.replace(WARNINGS, '');
  for (const [sign, cause] of NOT_DUMPS) {
    const at = clean.search(sign);
    if (at >= 0) throw new InputError(cause((clean.slice(0, at).match(/\n/g)?.length ?? 0) + 1));
  }
  return clean;
}

function parseJson(text: string): unknown[] {
  let documents: unknown[];
  try {
    // Within one JSON value, a line break never stands alone between } and {.
    documents = text.split(/(?<=\})[ \t\r]*\n\s*(?=\{)/).map((document): unknown => JSON.parse(document));
  } catch {
    throw new InputError('is not valid JSON; it may have been cut short or edited');
  }
  refuseDeepNesting(documents);
  return documents;
}

const anObject = z.object({
  apiVersion: z.string().nullish(),
  kind: z.string().nullish(),
  items: z.unknown().optional(),
});

function parseWholeYaml(text: string, leniency: Leniency): unknown[] {
  const documents = parseYaml(text, leniency);
  // YAML that is cut is often still valid, but kubectl writes a List's kind after its items.
  const isCut = ({ kind, items }: z.infer<typeof anObject>): boolean =>
    items !== undefined && !kind?.endsWith('List');
  if (documents.some((document) => isCut(anObject.safeParse(document).data ?? {}))) {
    throw new InputError('has items but no "kind: List" after them; it may have been cut short');
  }
  return documents;
}

const partialList = z.object({ metadata: z.object({ continue: z.string().min(1) }) });

/** A misspelt Deployment must not be passed over as some other kind. */
const APPS_KINDS = ['Deployment', 'ReplicaSet', 'StatefulSet', 'DaemonSet', 'ControllerRevision'];

function objectsIn(value: unknown, listedKind?: string): FileObject[] {
  if (Array.isArray(value)) return value.flatMap((item) => objectsIn(item, listedKind));
  const { apiVersion, kind: ownKind, items } = anObject.safeParse(value).data ?? {};
  if (items && partialList.safeParse(value).success)
    throw new InputError('holds only one page of a longer list');
  // The items of the API's own DeploymentList name no kind.
  const kind = ownKind ?? listedKind;
  if (items !== undefined && (kind?.endsWith('List') ?? true))
    return objectsIn(items ?? [], kind?.slice(0, -4));
  if (!kind)
    throw new InputError('holds something that is not a Kubernetes object; it may have been cut short');
  if (kind === 'Status') throw new InputError('holds an error from the API server instead of a list');
  if (apiVersion?.startsWith('apps/') && !APPS_KINDS.includes(kind))
    throw new InputError(`has the unknown kind "${kind}" in ${apiVersion}`);
  if (apiVersion?.startsWith('extensions/') && APPS_KINDS.includes(kind))
    throw new InputError(`has a ${kind} in the API group extensions, which Kubernetes replaced with apps/v1`);
  return [{ apiVersion, kind, value }];
}
