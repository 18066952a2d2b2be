// An Event of the core group, which also serves those that were written to events.k8s.io.
import { z } from 'zod';
import { clip } from '../../text/printable.js';
import type { ClusterEvent } from '../../model/event.js';
import type { Malformed } from '../../model/objects.js';
import { decodePlain, text, time } from './json.js';

export type ListedEvent = ClusterEvent & { uid: string; namespace: string; name: string };

const event = z
  .object({
    metadata: z.object({ name: z.string(), namespace: text, uid: text }),
    involvedObject: z.object({ kind: text, name: text, uid: text, fieldPath: text }),
    reason: text,
    type: text,
    message: text,
    // The older API repeats an Event by `lastTimestamp`, and the newer by `series`.
    lastTimestamp: time,
    eventTime: time,
    series: z.object({ lastObservedTime: time }).nullish(),
  })
  .transform(({ metadata, involvedObject: about, ...rest }): ListedEvent => ({
    uid: metadata.uid ?? '',
    namespace: metadata.namespace ?? 'default',
    name: metadata.name,
    reason: clip(rest.reason ?? '', 128),
    isWarning: rest.type === 'Warning',
    message: clip(rest.message ?? '', 1024),
    about: {
      kind: about.kind ?? '',
      name: about.name ?? '',
      uid: about.uid ?? null,
      fieldPath: about.fieldPath ?? null,
    },
    at: rest.series?.lastObservedTime ?? rest.lastTimestamp ?? rest.eventTime ?? null,
  }));

/** One Event, parsed from JSON or YAML. */
export function eventFromPlain(value: unknown): ListedEvent | Malformed {
  return decodePlain('Event', event, value);
}
