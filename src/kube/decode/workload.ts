// One object for the gate, parsed from JSON or YAML.
import { z } from 'zod';
import type { Malformed } from '../../model/objects.js';
import { selectorText } from '../../model/selector.js';
import type { Fields } from '../../model/template.js';
import { STATUS_COUNTS, type Workload, type WorkloadKind } from '../../model/workload.js';
import { containersOf, decodePlain, plainMetadata, plainSelector, plainTemplate } from './json.js';
import { managerOf } from './manager.js';
import { withoutRemoved } from './owned.js';
import { flattenTemplate } from './flatten.js';
import { selectorOf, writtenAt } from './to-model.js';
import { isMalformed } from './wire.js';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const TEMPLATE_GENERATION = 'deprecated.daemonset.template.generation';

const text = z.string().nullish();
const count = z.int().nullish();
const workload = z.object({
  metadata: plainMetadata,
  spec: z.object({
    template: z.unknown(),
    selector: plainSelector,
    replicas: count,
    completions: count,
    suspend: z.boolean().nullish(),
    updateStrategy: z
      .object({ type: text, rollingUpdate: z.object({ partition: count }).nullish() })
      .nullish(),
  }),
  status: z
    .object({
      ...Object.fromEntries(STATUS_COUNTS.map((name) => [name, count])),
      updateRevision: text,
      conditions: z.array(z.object({ type: z.string(), status: text, reason: text })).nullish(),
    })
    .nullish(),
});
const record = z.object({
  metadata: z.object({
    annotations: z.object({ [LAST_APPLIED]: text, [TEMPLATE_GENERATION]: text }).catch({}),
    managedFields: z
      .array(
        z.object({
          manager: text,
          operation: text,
          time: z.string().catch(''),
          fieldsV1: z.unknown().default({}),
        }),
      )
      .catch([]),
  }),
});

export function workloadFromPlain(kind: WorkloadKind, value: unknown): Workload | Malformed {
  const parsed = decodePlain(kind, workload, value);
  if (isMalformed(parsed)) return parsed;
  const { metadata, spec, status } = parsed;
  const { annotations, managedFields } = record.parse(value).metadata;
  // A restart writes only an annotation of the template, and leaves the rest as it was applied.
  const writers = managedFields
    .map((writer) => ({ owns: JSON.stringify(writer.fieldsV1), ...writer }))
    .filter(({ owns }) => /"f:template":.*"f:spec":/.test(owns));
  const last = writers.filter(({ time }) => writers.every((other) => other.time <= time));
  const isGitOps = !['helm', 'label', undefined].includes(managerOf(metadata)?.kind);
  const ofRevision = {
    Deployment: null,
    StatefulSet: `controller-revision-hash=${status?.updateRevision ?? ''}`,
    DaemonSet: `pod-template-generation=${annotations[TEMPLATE_GENERATION] ?? ''}`,
    Job: null,
  }[kind];
  const counts: Record<string, unknown> = status ?? {};
  return {
    kind,
    uid: metadata.uid ?? '',
    namespace: metadata.namespace ?? 'default',
    name: metadata.name ?? '',
    generation: metadata.generation ?? 0,
    deleting: typeof metadata.deletionTimestamp === 'number',
    containers: containersOf(spec.template),
    settings: flattenTemplate(spec.template).fields,
    recorded: last.every(({ owns }) => owns.includes(LAST_APPLIED))
      ? recordedIn(
          annotations[LAST_APPLIED],
          value,
          writers.map(({ fieldsV1 }) => fieldsV1),
        )
      : null,
    // `kubectl rollout undo` writes as plain `kubectl` too, but not by a server-side apply.
    appliedDirectly:
      !isGitOps &&
      last.length > 0 &&
      last.every(({ manager, operation }) =>
        manager === 'kubectl'
          ? operation === 'Apply'
          : /^(?:helm|kubectl-create|kubectl-replace)$/.test(manager ?? ''),
      ),
    podSelector: [selectorText(selectorOf(spec.selector ?? {})), ofRevision].filter(Boolean).join(),
    statusWrittenAt: writtenAt(metadata, true),
    spec: {
      replicas: spec.replicas ?? 1,
      partition: spec.updateStrategy?.rollingUpdate?.partition ?? 0,
      onDelete: spec.updateStrategy?.type === 'OnDelete',
      suspend: spec.suspend ?? false,
      completions: spec.completions ?? null,
    },
    status: {
      ...(Object.fromEntries(STATUS_COUNTS.map((name) => [name, counts[name] ?? 0])) as Record<
        (typeof STATUS_COUNTS)[number],
        number
      >),
      conditions: (status?.conditions ?? [])
        .filter((condition) => condition.status === 'True')
        .map(({ type, reason }) => ({ type, reason: reason ?? null })),
    },
  };
}

function recordedIn(annotation: string | null | undefined, live: unknown, owners: unknown[]): Fields | null {
  try {
    return flattenTemplate(plainTemplate(withoutRemoved(JSON.parse(annotation ?? ''), live, owners)).template)
      .fields;
  } catch {
    return null;
  }
}
