// Reads a pod's Warning Events into fields. An Event can hold whatever a probe printed, so none is passed on: it is
// only matched against Kubernetes' own words.
import type { ClusterEvent } from '../model/event.js';
import type { Cause } from './cause.js';
import { missingIn, phraseIn } from './messages.js';
import type { Answer, Probe, Question } from './trouble.js';

/** An Event is repeated at least this often while its trouble lasts, with room for a node's clock. */
const STILL_TOLD = 15 * 60_000;

type Finding = Omit<Answer, 'question'>;
type Reader = (event: ClusterEvent, cause: Cause) => Finding | undefined;

const READERS: Record<Question, Reader[]> = {
  pull: [pullFailure],
  setup: [noNetwork, volumeFailure],
  readiness: [probeFailure(/^(Readiness|Startup) probe failed: /)],
  liveness: [probeFailure(/^(Liveness|Startup) probe failed: /)],
};

/** `events` are newest first, and the newest that says something counts. */
export function answerIn(events: readonly ClusterEvent[], cause: Cause): Answer | undefined {
  const { question } = cause;
  if (!question) return undefined;
  const [found] = events.flatMap((event) => READERS[question].flatMap((read) => read(event, cause) ?? []));
  return found && { question, ...found };
}

/** An older kubelet leaves only "Back-off pulling image" in the Pod. */
function pullFailure(event: ClusterEvent, cause: Cause): Finding | undefined {
  const { reason, message } = event;
  const symptom = reason === 'Failed' && isAbout(event, cause) && phraseIn({ reason: 'Pull', message });
  return symptom ? { symptom } : undefined;
}

function noNetwork({ reason, message }: ClusterEvent): Finding | undefined {
  const fails =
    reason === 'FailedCreatePodSandBox' && /set ?up (?:pod )?network|pod network|CNI/.test(message);
  return fails || reason === 'NetworkNotReady' ? { symptom: 'no_network' } : undefined;
}

function volumeFailure({ reason, message }: ClusterEvent, { pod }: Cause): Finding | undefined {
  const [, named] = /^[\w. -]+ for volume "([\w.-]+)"/.exec(message) ?? [];
  // A kubelet that is busy says this of volumes that it then mounts.
  if (!named || !/^Failed(?:Mount|AttachVolume)$/.test(reason) || /failed to sync \w+ cache/.test(message))
    return undefined;
  // A claim's Events name the PersistentVolume, which the Pod does not.
  const claims = pod.volumes.filter(({ object }) => object?.startsWith('PersistentVolumeClaim'));
  const volume = pod.volumes.find(({ name }) => name === named) ?? (claims.length === 1 ? claims[0] : null);
  const [, key] = /references non-existent (?:config|secret) key: ([\w.-]+)/.exec(message) ?? [];
  const missing = key && volume?.object ? { object: volume.object, key } : missingIn(message);
  const failure = reason === 'FailedMount' ? 'cannot_mount' : 'cannot_attach';
  const symptom = missing
    ? 'missing_object'
    : message.startsWith('Multi-Attach')
      ? 'attached_elsewhere'
      : failure;
  return { reason: 'volume', symptom, missing, volume: volume ?? { name: named, object: null } };
}

function probeFailure(opening: RegExp): Reader {
  return (event, cause) => {
    const [said, kind] = opening.exec(event.message) ?? [];
    const isCurrent = (event.at ?? Infinity) > (cause.lastRunAt ?? 0) - STILL_TOLD;
    if (event.reason !== 'Unhealthy' || !said || !kind || !isCurrent || !isAbout(event, cause))
      return undefined;
    return { probe: { kind: kind.toLowerCase(), got: probeAnswer(event.message.slice(said.length)) } };
  };
}

/** Each pattern begins where the kubelet's own words do. What follows a command's failure is its output. */
function probeAnswer(said: string): Probe['got'] {
  const [, status] = /^HTTP probe failed with statuscode: (\d{3})\b/.exec(said) ?? [];
  if (status) return Number(status);
  if (!/^(?:Get "|dial tcp |timeout: |command timed out)/.test(said)) return null;
  if (said.includes('connection refused')) return 'refusal';
  return /deadline exceeded|i\/o timeout|Timeout exceeded|^timeout|^command timed/.test(said)
    ? 'timeout'
    : null;
}

function isAbout({ about }: ClusterEvent, { container }: Cause): boolean {
  return about.fieldPath?.endsWith(`{${container ?? ''}}`) ?? true;
}
