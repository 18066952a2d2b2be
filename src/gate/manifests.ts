// From the text that was applied to the workloads in it.
import { z } from 'zod';
import { isOfGroup } from '../kube/decode/wire.js';
import { flattenWorkload } from '../kube/decode/flatten.js';
import { objectsOf } from '../kube/file/objects.js';
import { InputError } from '../text/input-error.js';
import type { Labels } from '../model/objects.js';
import type { WorkloadKind } from '../model/workload.js';
import type { Manifest } from './goal.js';
import { isWorkload, otherKindOf, sortNames } from './names.js';

export interface Applied {
  /** Labels are null where only a name is known. */
  manifests: (Manifest & { labels: Labels | null })[];
  /** Workloads of other kinds, as kubectl names them. */
  unchecked: string[];
}

const containers = z.array(z.object({ name: z.string(), image: z.string().trim().nullish() })).nullish();
const aWorkload = z.object({
  metadata: z.object({
    // A name that no cluster accepts would be waited for until time is up.
    name: z.string().regex(/^[a-z\d.-]+$/),
    namespace: z
      .string()
      .regex(/^[a-z\d-]{0,63}$/)
      .nullish(),
    labels: z.record(z.string(), z.coerce.string()).nullish(),
  }),
  spec: z.object({
    ttlSecondsAfterFinished: z.int().catch(Infinity),
    template: z.object({
      spec: z.object({ containers: containers.unwrap().unwrap(), initContainers: containers }),
    }),
  }),
});
const known = z.string().optional().catch(undefined);
const named = z.object({
  metadata: z.object({
    name: known,
    annotations: z.object({ 'helm.sh/hook': known, 'argocd.argoproj.io/hook': known }).catch({}),
  }),
});
const withPods = z.object({
  spec: z.object({ template: z.object({ spec: z.object({ containers: z.array(z.unknown()) }) }) }),
});

/** A line of `kubectl apply`, with or without `-o name`. */
const NAME_LINE =
  /^([a-z][a-z\d.-]*\/\S+)(?: (?:created|configured|unchanged|replaced|serverside-applied))?$/;
/** Its other lines, which name nothing to wait for. */
const ASIDE = /^Warning: |^\S+ pruned$|^$/;

/** Throws an `InputError` whose message continues a sentence that starts with the file's name. */
export function parseManifests(text: string, allWorkloads = true): Applied {
  const lines = text.split('\n').map((line) => line.trim());
  // A template that is switched off renders to comments alone.
  if (lines.every((line) => /^(#|---\s*(#|$)|$)/.test(line))) return { manifests: [], unchecked: [] };
  const names = lines.filter((line) => !ASIDE.test(line)).map((line) => NAME_LINE.exec(line)?.[1]);
  if (names.length > 0 && names.every((name) => name !== undefined)) return fromNames(names, allWorkloads);

  // Otherwise the last of them would silently replace the others.
  if (text.split(/^---/m).some((document) => (document.match(/^kind *:/gm)?.length ?? 0) > 1))
    throw new InputError(
      'has several objects with no "---" between them, as "cat *.yaml" gives; -f takes a directory too',
    );

  const applied: Applied = { manifests: [], unchecked: [] };
  for (const { apiVersion, kind, value } of objectsOf(text, { lastKeyWins: true, asKubectl: true })) {
    const group = /^(.*)\//.exec(apiVersion ?? '')?.[1];
    if (group === 'kustomize.config.k8s.io')
      throw new InputError(
        'is a kustomization, which may change names and images; give the output of "kustomize build"',
      );
    const { name: ownName, annotations = {} } = named.safeParse(value).data?.metadata ?? {};
    const name = `${[kind.toLowerCase(), group].filter(Boolean).join('.')}/${ownName ?? '?'}`;
    const isHook = kind !== 'Deployment' && Object.values(annotations).some(Boolean);
    // Argo CD never applies the first, and the second has no name to look for.
    const isLeftOut = /\bSkip\b/.test(annotations['argocd.argoproj.io/hook'] ?? '') || (isHook && !ownName);
    const own =
      kind === 'Deployment' && isOfGroup(apiVersion, 'apps') ? kind : allWorkloads && otherKindOf(name);
    if (own && !isLeftOut) applied.manifests.push({ ...toManifest(own, value, name), isHook });
    else if (isWorkload(name) || withPods.safeParse(value).success || own)
      applied.unchecked.push(isHook || isLeftOut ? `hook ${name}` : name);
  }
  return applied;
}

function fromNames(names: string[], allWorkloads: boolean): Applied {
  const { deployments, others } = sortNames(names);
  const stray = deployments.find((name) => name.includes('/'));
  if (stray !== undefined) throw new InputError(`names ${stray}, which is of no known kind`);
  const kindOf = (name: string): WorkloadKind | undefined => (allWorkloads ? otherKindOf(name) : undefined);
  const blank = { namespace: null, labels: null, fields: null, isHook: false, ttl: Infinity };
  return {
    manifests: [
      ...deployments.map((name) => ({ ...blank, kind: 'Deployment' as const, name })),
      ...others.flatMap((text) => {
        const kind = kindOf(text);
        return kind ? { ...blank, kind, name: text.slice(text.indexOf('/') + 1) } : [];
      }),
    ],
    unchecked: others.filter((name) => isWorkload(name) && !kindOf(name)),
  };
}

function toManifest(
  kind: WorkloadKind,
  value: unknown,
  name: string,
): Omit<Applied['manifests'][number], 'isHook'> {
  if (name.endsWith('/?'))
    throw new InputError(
      `has a ${kind} with no name. If the server gives it one, pass on the output of "kubectl create -o yaml"`,
    );
  const { data, error } = aWorkload.safeParse(value);
  if (!data)
    throw new InputError(`has ${name} with no valid ${error.issues[0]?.path.join('.') ?? 'content'}`);
  const { metadata, spec } = data;
  return {
    kind,
    namespace: metadata.namespace === '' ? null : (metadata.namespace ?? null),
    name: metadata.name,
    labels: metadata.labels ?? {},
    fields: flattenWorkload(value).fields,
    ttl: spec.ttlSecondsAfterFinished * 1000,
  };
}
