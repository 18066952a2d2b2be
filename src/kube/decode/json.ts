import { hash } from 'node:crypto';
import { z } from 'zod';
import { allContainers, type Container, type Malformed, type Template } from '../../model/objects.js';
import { ANNOTATIONS_READ } from './to-model.js';
import { TEMPLATE_HASH_LABEL, type Kind, type WireFormat, type WireObject } from './wire.js';

const text = z.string().nullish();
const count = z.int().nonnegative().nullish();
const time = z.string().transform(Date.parse).pipe(z.number('expected a time')).nullish();
// Typed YAML leaves values such as `version: 2` unquoted.
const labels = z
  .record(
    z.string(),
    z.union([z.string(), z.number(), z.boolean(), z.null()]).transform((value) => String(value ?? '')),
  )
  .nullish();
const annotations = z.preprocess(
  (all) =>
    isMap(all) ? Object.fromEntries(Object.entries(all).filter(([key]) => ANNOTATIONS_READ.has(key))) : all,
  labels,
);
const amount = z.union([z.number(), z.string()]).nullish();
const containers = z.array(z.looseObject({ name: text, image: text })).nullish();

const template = z
  .object({
    metadata: z.looseObject({ labels }).nullish(),
    spec: z.looseObject({ containers, initContainers: containers }).nullish(),
  })
  .transform(({ metadata, spec }): Template => {
    const ownLabels = Object.entries(metadata?.labels ?? {}).filter(([key]) => key !== TEMPLATE_HASH_LABEL);
    const slimmed = (list: z.infer<typeof containers>): Template['containers'] =>
      (list ?? []).map(({ name, image }) => ({ name: name ?? '', image: image ?? '' }));
    return {
      fingerprint: hash(
        'sha256',
        canonical([{ ...metadata, labels: Object.fromEntries(ownLabels) }, spec]),
        'base64',
      ),
      containers: slimmed(spec?.containers),
      initContainers: slimmed(spec?.initContainers),
    };
  });

const owner = z.object({
  apiVersion: text,
  kind: text,
  name: text,
  uid: text,
  controller: z.boolean().nullish(),
});
const requirement = z.object({ key: text, operator: text, values: z.array(z.string()).nullish() });
export const plainSelector = z
  .object({ matchLabels: labels, matchExpressions: z.array(requirement).nullish() })
  .nullish();
const write = z
  .object({ time, subresource: text, manager: text, fieldsV1: z.unknown().optional() })
  .transform(({ fieldsV1, ...rest }) => ({
    ownsTemplate: isMap(fieldsV1) && isMap(fieldsV1['f:spec']) && 'f:template' in fieldsV1['f:spec'],
    ...rest,
  }));
export const plainMetadata = z.object({
  name: text,
  namespace: text,
  uid: text,
  resourceVersion: text,
  generation: count,
  creationTimestamp: time,
  deletionTimestamp: time,
  labels,
  annotations,
  ownerReferences: z.array(owner).nullish(),
  managedFields: z.array(write).nullish(),
});
const condition = z.object({ type: text, status: text, reason: text, message: text });
const commonStatus = z.object({
  observedGeneration: count,
  replicas: count,
  readyReplicas: count,
  availableReplicas: count,
});

/** The same fields as in protobuf-objects.ts. */
const OBJECTS: Record<Kind, z.ZodType<WireObject>> = {
  ReplicaSet: z.object({
    metadata: plainMetadata,
    spec: z.object({ replicas: count, template }),
    status: commonStatus.extend({ conditions: z.array(condition).nullish() }).nullish(),
  }),
  Deployment: z.object({
    metadata: plainMetadata,
    spec: z.object({
      replicas: count,
      selector: plainSelector,
      template,
      strategy: z
        .object({
          type: text,
          rollingUpdate: z.object({ maxSurge: amount, maxUnavailable: amount }).nullish(),
        })
        .nullish(),
      minReadySeconds: count,
      revisionHistoryLimit: count,
      paused: z.boolean().nullish(),
      progressDeadlineSeconds: count,
    }),
    status: commonStatus
      .extend({
        updatedReplicas: count,
        unavailableReplicas: count,
        terminatingReplicas: count,
        conditions: z.array(condition.extend({ lastUpdateTime: time, lastTransitionTime: time })).nullish(),
      })
      .nullish(),
  }),
};

const known = z.string().nullable().catch(null);
const identity = z
  .object({ metadata: z.object({ namespace: known, name: known, uid: known }) })
  .catch({ metadata: { namespace: null, name: null, uid: null } });

/** One object, parsed from JSON or YAML. */
export function fromPlain(kind: Kind, value: unknown): WireObject | Malformed {
  return decodePlain(kind, OBJECTS[kind], value);
}

export function decodePlain<T>(kind: string, schema: z.ZodType<T>, value: unknown): T | Malformed {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) => `${path.join('.')} (${message})`);
  return { kind, ...identity.parse(value).metadata, problem: `bad ${problems.slice(0, 3).join(', ')}` };
}

const whole = z
  .object({
    metadata: z.object({ uid: text, namespace: text, name: text }),
    spec: z.object({ template: z.unknown() }),
  })
  .catch({ metadata: {}, spec: { template: null } });

/** An object's template as it stands, secrets included. */
export function plainTemplate(value: unknown): {
  uid: string;
  namespace: string;
  name: string;
  template: unknown;
} {
  const { metadata, spec } = whole.parse(value);
  return {
    uid: metadata.uid ?? '',
    namespace: metadata.namespace ?? '',
    name: metadata.name ?? '',
    template: spec.template,
  };
}

export function containersOf(plain: unknown): Container[] {
  const { data } = template.safeParse(plain);
  return data ? allContainers(data) : [];
}

function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Text that is the same whatever the key order, and whether or not nulls are written out. */
function canonical(value: unknown): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value ?? null);
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  let fields = '';
  for (const key of Object.keys(value).sort()) {
    const field = (value as Record<string, unknown>)[key];
    if (field !== null && field !== undefined) fields += `${JSON.stringify(key)}:${canonical(field)},`;
  }
  return `{${fields}}`;
}

const list = z.object({
  kind: z.string(),
  metadata: z.object({ continue: text, remainingItemCount: count }).nullish(),
  items: z.array(z.unknown()).nullable(),
});

function parse(body: Buffer): unknown {
  try {
    return JSON.parse(body.toString());
  } catch {
    // The parser's own message quotes the body.
    throw new Error('it is not complete JSON');
  }
}

export const json: WireFormat = {
  mediaType: 'application/json',
  page(body, { kind, fromPlain }, onItem) {
    const { data } = list.safeParse(parse(body));
    if (data?.kind !== `${kind}List`) throw new Error('it is JSON of another kind');
    let newest = 0;
    for (const item of data.items ?? []) {
      onItem(fromPlain(item));
      if (isMap(item) && isMap(item.metadata))
        newest = Math.max(newest, Number(item.metadata.resourceVersion) || 0);
    }
    return {
      count: data.items?.length ?? 0,
      continueToken: data.metadata?.continue ?? '',
      newest,
      remaining: data.metadata?.remainingItemCount ?? null,
    };
  },
  statusMessage: (body) =>
    z.object({ kind: z.literal('Status'), message: z.string() }).parse(parse(body)).message,
};
