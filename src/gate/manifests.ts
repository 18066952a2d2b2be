// From the text that was applied to the workloads in it.
import { z } from 'zod';
import { plainTemplate } from '../kube/decode/json.js';
import { isOfGroup } from '../kube/decode/wire.js';
import { flattenTemplate } from '../kube/decode/flatten.js';
import { objectsOf } from '../kube/file/objects.js';
import { InputError } from '../text/input-error.js';
import { safeImage } from '../text/secrets.js';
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
    suspend: z.boolean().catch(false),
    updateStrategy: z
      .object({ rollingUpdate: z.object({ partition: z.int() }) })
      .nullable()
      .catch(null),
    template: z.object({
      spec: z.object({ containers: containers.unwrap().unwrap(), initContainers: containers }),
    }),
  }),
});
const named = z.object({ metadata: z.object({ name: z.string() }) });
/** Helm and Argo CD run a hook only on some occasions, wait for it themselves, and often delete it. */
const hook = z.object({
  metadata: z.object({
    annotations: z.union([
      z.object({ 'helm.sh/hook': z.string() }),
      z.object({ 'argocd.argoproj.io/hook': z.string() }),
    ]),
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
export function parseManifests(text: string, allWorkloads = false): Applied {
  const lines = text.split('\n').map((line) => line.trim());
  // A template that is switched off renders to comments alone.
  if (lines.every((line) => /^(#|---\s*(#|$)|$)/.test(line))) return { manifests: [], unchecked: [] };
  const names = lines.filter((line) => !ASIDE.test(line)).map((line) => NAME_LINE.exec(line)?.[1]);
  if (names.length > 0 && names.every((name) => name !== undefined)) return fromNames(names, allWorkloads);

  const applied: Applied = { manifests: [], unchecked: [] };
  for (const { apiVersion, kind, value } of objectsOf(text, { lastKeyWins: true, asKubectl: true })) {
    const group = /^(.*)\//.exec(apiVersion ?? '')?.[1];
    if (group === 'kustomize.config.k8s.io')
      throw new InputError(
        'is a kustomization, which may change names and images; give the output of "kustomize build"',
      );
    const name = `${[kind.toLowerCase(), group].filter(Boolean).join('.')}/${named.safeParse(value).data?.metadata.name ?? '?'}`;
    const isHook = otherKindOf(name) && hook.safeParse(value).success;
    const own =
      kind === 'Deployment' && isOfGroup(apiVersion, 'apps')
        ? kind
        : allWorkloads && !isHook && otherKindOf(name);
    if (own) applied.manifests.push(toManifest(own, value, name));
    else if (isHook) applied.unchecked.push(`hook ${name}`);
    else if (isWorkload(name) || withPods.safeParse(value).success) applied.unchecked.push(name);
  }
  return applied;
}

function fromNames(names: string[], allWorkloads: boolean): Applied {
  const { deployments, others } = sortNames(names);
  const stray = deployments.find((name) => name.includes('/'));
  if (stray !== undefined) throw new InputError(`names ${stray}, which is of no known kind`);
  const kindOf = (name: string): WorkloadKind | undefined => (allWorkloads ? otherKindOf(name) : undefined);
  const blank = {
    namespace: null,
    labels: null,
    containers: [],
    settings: null,
    suspend: false,
    partition: null,
  };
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

function toManifest(kind: WorkloadKind, value: unknown, name: string): Applied['manifests'][number] {
  if (name.endsWith('/?'))
    throw new InputError(
      `has a ${kind} with no name. If the server gives it one, pass on the output of "kubectl create -o yaml"`,
    );
  const { data, error } = aWorkload.safeParse(value);
  if (!data)
    throw new InputError(`has ${name} with no valid ${error.issues[0]?.path.join('.') ?? 'content'}`);
  const { metadata, spec } = data;
  const { containers, initContainers } = spec.template.spec;
  return {
    kind,
    settings: flattenTemplate(plainTemplate(value).template).fields,
    suspend: spec.suspend,
    partition: spec.updateStrategy?.rollingUpdate.partition ?? null,
    namespace: metadata.namespace === '' ? null : (metadata.namespace ?? null),
    name: metadata.name,
    labels: metadata.labels ?? {},
    // A container with no image gets one from another writer, such as an OpenShift trigger.
    containers: [...containers, ...(initContainers ?? [])].flatMap(({ name, image }) =>
      image ? [{ name, image: safeImage(image) }] : [],
    ),
  };
}
