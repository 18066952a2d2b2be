// `kubectl --record` puts its whole command line into the change cause, and that can hold a secret.
import { hash } from 'node:crypto';
import { clip } from '../../text/printable.js';
import type { ReplicaSet } from '../../model/objects.js';

export const CHANGE_CAUSE = 'kubernetes.io/change-cause';

/** The program may have any name, and old versions went on recording without the flag. */
const COMMAND_LINE = /\s--record\b|^\S*(?:kubectl\S*|\boc(?:\.exe)?)\s|^\S*\boc\b\S*(?=\s).*(?:\s-|=)/s;
const VERB =
  /^\S+\s+(annotate|apply|autoscale|create|edit|expose|label|patch|replace|rollout|run|scale|set)\s/;

export function changeCauseOf(annotation: string | undefined): ReplicaSet['changeCause'] {
  const whole = annotation?.trim();
  if (!whole) return null;
  const text = COMMAND_LINE.test(whole) ? `kubectl ${VERB.exec(whole)?.[1] ?? ''}`.trim() : clip(whole, 200);
  return { text, digest: hash('sha256', whole, 'base64').slice(0, 12) };
}
