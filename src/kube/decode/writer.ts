// Which fields of a workload were set by the tool that deploys it, going by `managedFields`.
import { z } from 'zod';
import type { Fields } from '../../model/template.js';
import type { Writing } from '../../model/workload.js';
import { fieldsOf, flattenWorkload, ownedPaths } from './flatten.js';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
/** These are owned as a whole, so `managedFields` names nothing in them. */
const ATOMIC = /^.*?(?:Ref|[sS]elector|requiredDuring\w+|imagePullSecrets\[.*\])(?=[.[])/;

const text = z.string().catch('');
const entry = z
  .object({ manager: text, operation: text, subresource: text, time: text, fieldsV1: z.unknown().optional() })
  .transform(({ fieldsV1, ...rest }) => ({
    owned: ownedPaths(fieldsV1),
    keepsRecord:
      rest.operation === 'Update' &&
      `f:${LAST_APPLIED}` in fieldsOf(fieldsOf(fieldsOf(fieldsV1)['f:metadata'])['f:annotations']),
    ...rest,
  }));
const metadata = z.object({
  annotations: z.object({ [LAST_APPLIED]: text }).catch({ [LAST_APPLIED]: '' }),
  managedFields: z.array(entry).catch([]),
});
type Entry = z.infer<typeof entry>;

export function writingOf(object: unknown, live: Fields): Writing {
  const { annotations, managedFields } = metadata.parse(fieldsOf(object).metadata);
  const writer = managedFields
    .filter(writesWholeManifests)
    .sort((a, b) => a.time.localeCompare(b.time) || b.operation.localeCompare(a.operation))
    .at(-1);
  const owns = (path: string): boolean =>
    !!writer && (writer.owned.has(path) || writer.owned.has(ATOMIC.exec(path)?.[0] ?? path));
  const record = writer?.keepsRecord ? parseRecord(annotations[LAST_APPLIED]) : null;
  // An Update also owns the defaults that the server filled in. An Apply owns only what its manifest had.
  const written = [...(record ?? live)].filter(
    ([path, { isDefault }]) =>
      !!record || (isDefault ? writer?.operation === 'Apply' && writer.owned.has(path) : owns(path)),
  );
  return {
    manager: writer?.manager ?? null,
    at: Date.parse(writer?.time ?? '') || null,
    written: new Set(written.flatMap(([path, { digest }]) => (digest ? path : []))),
    // A webhook's change leaves a field with its owner. Any later write, such as an undo, takes it away.
    recorded: new Map([...(record ?? [])].filter(([path]) => owns(path))),
    isScaled: managedFields.some((one) => one.subresource === 'scale' && one.owned.has('spec.replicas')),
  };
}

/**
 * Every manifest has a selector or, for a Job, a restart policy; a patch has neither. An Update owns only what it
 * changed, so client-side apply is told by its record, and Helm 3 by its name.
 */
function writesWholeManifests({ manager, owned, keepsRecord }: Entry): boolean {
  return (
    owned.has('spec.selector') || owned.has('restartPolicy') || keepsRecord || manager.startsWith('helm')
  );
}

function parseRecord(annotation: string): Fields | null {
  try {
    return flattenWorkload(JSON.parse(annotation)).fields;
  } catch {
    return null;
  }
}
