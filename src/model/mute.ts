// A muted Deployment raises no alert, and stays in every view.
import type { Deployment } from './objects.js';

export const MUTE_ANNOTATION = 'rollout-census/mute';

/** Only a Deployment that has the annotation, or is in a muted namespace, has one. */
export interface Mute {
  muted: boolean;
  by: 'annotation' | 'namespace' | null;
  /** The annotation's time, which may have passed. */
  until: number | null;
  /** The annotation cannot be read, and so mutes nothing. */
  mistake: boolean;
}

const RFC_3339 = /^(\d{4}-\d\d-\d\d)[t ]\d\d:\d\d:\d\d(\.\d+)?(z|[+-]\d\d:\d\d)$/;

export function parseMute(value: string | undefined): Deployment['mutedUntil'] {
  const text = value?.trim().toLowerCase();
  if (text === undefined || text === 'false') return null;
  if (text === 'true') return Infinity;
  const day = RFC_3339.exec(text)?.[1];
  const time = Date.parse(text.toUpperCase());
  // Date.parse reads 30 February as a day in March.
  return day && !Number.isNaN(time) && new Date(day).toISOString().startsWith(day) ? time : 'unreadable';
}

/** `*` in a pattern stands for any characters. Patterns hold nothing else that a regular expression would read. */
export function namespaceMatcher(patterns: readonly string[]): RegExp {
  return new RegExp(`^(${patterns.map((pattern) => pattern.replace(/\*+/g, '.*')).join('|')})$`);
}

export function muteOf(
  { namespace, mutedUntil }: Deployment,
  namespaces: RegExp | undefined,
  now: number,
): Mute | null {
  const byNamespace = namespaces?.test(namespace) ?? false;
  if (mutedUntil === null && !byNamespace) return null;
  const until = typeof mutedUntil === 'number' ? mutedUntil : null;
  const by = byNamespace ? 'namespace' : until !== null && now < until ? 'annotation' : null;
  return {
    muted: by !== null,
    by,
    until: until === Infinity ? null : until,
    mistake: mutedUntil === 'unreadable',
  };
}
