// One object for the gate, parsed from JSON or YAML.
import { z } from 'zod';
import { fullName, type Malformed } from '../../model/objects.js';
import { selectorText } from '../../model/selector.js';
import { STATUS_COUNTS, type Workload, type WorkloadKind } from '../../model/workload.js';
import { fieldsOf, flattenWorkload } from './flatten.js';
import { decodePlain, plainMetadata, plainSelector, text } from './json.js';
import { selectorOf, writtenAt } from './to-model.js';
import { isMalformed } from './wire.js';
import { writingOf } from './writer.js';

const TEMPLATE_GENERATION = 'deprecated.daemonset.template.generation';

const count = z.int().nullish();
const workload = z.object({
  metadata: plainMetadata,
  spec: z.object({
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
      currentRevision: text,
      conditions: z.array(z.object({ type: z.string(), status: text, reason: text })).nullish(),
    })
    .nullish(),
});

export function workloadFromPlain(kind: WorkloadKind, value: unknown): Workload | Malformed {
  const parsed = decodePlain(kind, workload, value);
  if (isMalformed(parsed)) return parsed;
  const { metadata, spec, status } = parsed;
  const templateGeneration = fieldsOf(fieldsOf(fieldsOf(value).metadata).annotations)[TEMPLATE_GENERATION];
  const revisionLabels: Partial<Record<WorkloadKind, [string, string]>> = {
    StatefulSet: ['controller-revision-hash', status?.updateRevision ?? ''],
    DaemonSet: ['pod-template-generation', String(templateGeneration)],
  };
  const names = { namespace: metadata.namespace ?? 'default', name: metadata.name ?? '' };
  const flat = flattenWorkload(value);
  const counts: Record<string, unknown> = status ?? {};
  return {
    kind,
    uid: metadata.uid ?? fullName(names),
    ...names,
    generation: metadata.generation ?? 0,
    deleting: typeof metadata.deletionTimestamp === 'number',
    flat,
    writing: writingOf(value, flat.fields),
    podSelector: selectorText(selectorOf(spec.selector ?? {})),
    revisionLabel: revisionLabels[kind] ?? null,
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
      isAtCurrentRevision: !!status?.updateRevision && status.updateRevision === status.currentRevision,
      conditions: (status?.conditions ?? [])
        .filter((condition) => condition.status === 'True')
        .map(({ type, reason }) => ({ type, reason: reason ?? null })),
    },
  };
}
