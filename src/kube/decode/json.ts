import { hash } from 'node:crypto';
import { z } from 'zod';
import type { Malformed, Template } from '../../model/objects.js';
import { TEMPLATE_HASH_LABEL, templateOf } from './template.js';
import { isMalformed, type Kind, type WireFormat, type WireObject } from './wire.js';

export const text = z.string().nullish();
const count = z.int().nonnegative().nullish();
// A container that could not be started is given the epoch as its start.
export const time = z
  .string()
  .transform(Date.parse)
  .pipe(z.number('expected a time'))
  .transform((ms) => (ms > 0 ? ms : null))
  .nullish();
// Typed YAML leaves values such as `version: 2` unquoted.
const labels = z
  .record(
    z.string(),
    z.union([z.string(), z.number(), z.boolean(), z.null()]).transform((value) => String(value ?? '')),
  )
  .nullish();
const amount = z.union([z.number(), z.string()]).nullish();
const containers = z.array(z.looseObject({ name: text, image: text })).nullish();

const template = z
  .object({
    metadata: z.looseObject({ labels }).nullish(),
    spec: z.looseObject({ containers, initContainers: containers }).nullish(),
  })
  .transform(({ metadata, spec }): Template => {
    const ownLabels = Object.entries(metadata?.labels ?? {}).filter(([key]) => key !== TEMPLATE_HASH_LABEL);
    const whole = canonical([{ ...metadata, labels: Object.fromEntries(ownLabels) }, spec]);
    return templateOf(hash('sha256', whole, 'base64'), spec);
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
    ownsTemplate: 'f:template' in partOf(fieldsV1, 'f:spec'),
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
  annotations: labels,
  ownerReferences: z.array(owner).nullish(),
  managedFields: z.array(write).nullish(),
});
const condition = z.object({
  type: text,
  status: text,
  reason: text,
  message: text,
  lastUpdateTime: time,
  lastTransitionTime: time,
});
const rollingUpdate = z.object({ maxSurge: amount, maxUnavailable: amount }).nullish();

/** A Deployment or a ReplicaSet, with the same fields as in objects.proto. */
const object = z.object({
  metadata: plainMetadata,
  spec: z.object({
    replicas: count,
    selector: plainSelector,
    template,
    strategy: z.object({ type: text, rollingUpdate }).nullish(),
    minReadySeconds: count,
    revisionHistoryLimit: count,
    paused: z.boolean().nullish(),
    progressDeadlineSeconds: count,
  }),
  status: z
    .object({
      observedGeneration: count,
      replicas: count,
      updatedReplicas: count,
      readyReplicas: count,
      availableReplicas: count,
      unavailableReplicas: count,
      terminatingReplicas: count,
      conditions: z.array(condition).nullish(),
    })
    .nullish(),
});

const known = z.string().nullable().catch(null);
const identity = z.object({ namespace: known, name: known, uid: known });

/** One object, parsed from JSON or YAML. */
export function fromPlain<T>(kind: Kind, value: unknown, convert: (object: WireObject) => T): T | Malformed {
  const parsed = decodePlain(kind, object, value);
  return isMalformed(parsed) ? parsed : convert(parsed);
}

export function decodePlain<T>(kind: string, schema: z.ZodType<T>, value: unknown): T | Malformed {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) => `${path.join('.')} (${message})`);
  return {
    kind,
    ...identity.parse(partOf(value, 'metadata')),
    problem: `bad ${problems.slice(0, 3).join(', ')}`,
  };
}

/** An object's template as it stands, secrets included. */
export function plainTemplate(value: unknown): {
  uid: string;
  namespace: string;
  name: string;
  template: unknown;
} {
  const { uid, namespace, name } = identity.parse(partOf(value, 'metadata'));
  return {
    uid: uid ?? '',
    namespace: namespace ?? '',
    name: name ?? '',
    template: partOf(value, 'spec').template ?? null,
  };
}

/** An object's resource version, or NaN if it has none. */
export function versionOf(value: unknown): number {
  return Number(partOf(value, 'metadata').resourceVersion) || NaN;
}

function partOf(value: unknown, key: string): Record<string, unknown> {
  return isMap(value) && isMap(value[key]) ? value[key] : {};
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
  metadata: z.object({ continue: text }).nullish(),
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
      newest = Math.max(newest, versionOf(item) || 0);
    }
    return { count: data.items?.length ?? 0, continueToken: data.metadata?.continue ?? '', newest };
  },
  statusMessage: (body) =>
    z.object({ kind: z.literal('Status'), message: z.string() }).parse(parse(body)).message,
};
