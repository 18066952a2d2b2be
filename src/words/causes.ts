// Why pods do not serve, in plain words that are the same in every view.
import { describeFailure } from '../model/scope.js';
import type { Reference } from '../model/template.js';
import type { Cause } from '../status/cause.js';
import { whyNoCause, type WhyNoCause } from '../status/diagnosis.js';
import type { CauseReason, Probe, Symptom } from '../status/trouble.js';
import { kubectlIn, plural, shellWord } from '../text/printable.js';
import type { Row } from '../track/row.js';

export const PODS_HINT =
  'To see why pods are not available, and who is the suspect, add --pods (in the chart: pods.enabled). It needs the right to list Pods.';

/** `state` follows "2 pods are". `does` follows the name of a release, for causes that are a container's failure. */
export const CAUSE_WORDS: Record<CauseReason, { title: string; state: string; does?: string }> = {
  image_pull: {
    title: 'Image cannot be pulled',
    state: 'unable to pull an image',
    does: 'cannot pull its image',
  },
  container_config: { title: 'Container cannot be created', state: 'unable to start', does: 'cannot start' },
  out_of_memory: { title: 'Out of memory', state: 'running out of memory', does: 'runs out of memory' },
  crash_loop: { title: 'Crashing', state: 'crashing', does: 'is crashing' },
  evicted: { title: 'Evicted', state: 'evicted', does: 'has its pods evicted' },
  volume: { title: 'Volume cannot be used', state: 'waiting for a volume' },
  rejected: { title: 'Refused by its node', state: 'refused by a node' },
  unschedulable: { title: 'No node fits', state: 'waiting for a node that fits' },
  not_ready: { title: 'Running, but not ready', state: 'running but not ready' },
  starting: { title: 'Starting', state: 'still starting' },
};

const SYMPTOMS: Record<Symptom, string | ((cause: Cause) => string)> = {
  invalid_image_name: 'the image name is not valid',
  never_pulled: 'the image is not on the node, and its pull policy is Never',
  user_not_numeric: "runAsNonRoot is set, and the image's user is not a number",
  runs_as_root: 'runAsNonRoot is set, and it would run as root',
  no_command: 'neither the image nor the Deployment gives a command',
  wrong_platform: "the image is not built for the node's platform",
  registry_throttles: 'pulls are being rate-limited',
  registry_refuses: 'the registry refuses access',
  registry_untrusted: "the registry's certificate is not trusted",
  registry_unreachable: 'the registry cannot be reached',
  disk_full: "the node's disk is full",
  no_such_image: 'the registry has no such image',
  missing_object: ({ missing }) => (missing ? describeMissing(missing) : ''),
  kubelet_reason: ({ quote = '' }) => `the kubelet reports ${quote}`,
  killed_for_memory: ({ memoryLimit: limit }) =>
    limit ? `${limit.ofPod ? 'pod ' : ''}limit ${limit.amount}` : 'no limit',
  command_cannot_start: 'its command cannot be started',
  exited: ({ exitCode }) => (typeof exitCode === 'number' ? `exit code ${exitCode}` : ''),
  over_storage_limit: ({ quote = '' }) => `over its storage limit of ${quote}`,
  attached_elsewhere: (cause) => `${volumeOf(cause)} is attached to another node`,
  cannot_attach: (cause) => `${volumeOf(cause)} cannot be attached`,
  cannot_mount: (cause) => `${volumeOf(cause)} cannot be mounted`,
  no_network: "the pod's network cannot be set up",
  scheduling_gate: 'a scheduling gate holds it back',
  no_node_fits: ({ quote = '', missing }) =>
    missing ? describeMissing(missing) : quote || 'the scheduler gives no reason',
  probe_not_passed: ({ probe }) => (probe ? '' : 'its readiness or startup probe has not passed'),
  node_not_ready: 'its containers are ready, but its node is not',
  readiness_gate: 'its containers are ready, but its node or a readiness gate is not',
  not_taken_on: 'no node has taken it on yet',
  being_created: ({ container }) =>
    container === null
      ? 'its containers are being created'
      : 'waiting for its image, a volume or the network',
  init_runs: 'an init container is still running',
  waits_for_restart: 'it exited with code 0, and waits to be started again',
};

function volumeOf({ volume }: Cause): string {
  return volume?.object ?? `volume ${volume?.name ?? ''}`;
}

function describeProbe({ kind, got }: Probe): string {
  const words = { refusal: 'is refused', timeout: 'times out' };
  return `its ${kind} probe ${typeof got === 'number' ? `gets status ${got}` : got ? words[got] : 'fails'}`;
}

/** For example `limit 64Mi, 4 restarts`. */
export function causeDetail(cause: Cause): string {
  const symptom = SYMPTOMS[cause.symptom];
  const parts = [
    typeof symptom === 'string' ? symptom : symptom(cause),
    cause.reason === 'image_pull' && cause.volume && `for volume ${cause.volume.name}`,
    cause.probe && describeProbe(cause.probe),
    cause.staysDown && 'not restarted because of its own restartPolicy',
    cause.restarts > 0 && plural(cause.restarts, 'restart'),
  ];
  return parts.filter(Boolean).join(', ') || 'it keeps restarting';
}

/** For example `Out of memory (container app, 2 pods): limit 64Mi, 4 restarts.` */
export function describeCause(cause: Cause): string {
  const where = cause.container === null ? '' : `container ${cause.container}, `;
  return `${CAUSE_WORDS[cause.reason].title} (${where}${plural(cause.pods, 'pod')}): ${causeDetail(cause)}.`;
}

/** The one command that says more: the log of a container that has run, or else the pod's own account. */
export function lookAtPod(namespace: string, cause: Cause): { caption: string; command: string } {
  const { pod, container, reason, lastRunAt, ranBefore } = cause;
  const kubectl = kubectlIn(namespace);
  const hasCrashed = reason === 'crash_loop' || reason === 'out_of_memory';
  if (container === null || !(hasCrashed || (lastRunAt && !ranBefore) || reason === 'not_ready'))
    return { caption: 'See one of these pods:', command: `${kubectl} describe pod ${shellWord(pod.name)}` };
  const logs = `${kubectl} logs ${shellWord(pod.name)} -c ${shellWord(container)}`;
  return hasCrashed && ranBefore
    ? { caption: 'Read the log of its last crash:', command: `${logs} --previous` }
    : { caption: 'Read the log of one of these pods:', command: logs };
}

export function describeUnreadEvents({ diagnosis: { events } }: Row): string | null {
  return events?.failure
    ? `Its Events could not be read, and may say more. ${describeFailure(events.failure)}`
    : null;
}

export function describeMissing({ object, key }: Reference): string {
  return key === null ? `${object} does not exist` : `${object} has no key ${key}`;
}

const NO_CAUSE: Record<Exclude<WhyNoCause, 'read_failed'>, string> = {
  pods_off: 'Pods are not read without --pods',
  no_sets: 'its ReplicaSets were not listed',
  not_read_yet: 'its Pods have not been read yet; each refresh reads a limited number, worst first',
};

/** Why the cause is not known, if one is called for. */
export function describeNoCause(row: Row): string | null {
  const [why, { failure }] = [whyNoCause(row), row.diagnosis];
  return why === 'read_failed' ? failure && describeFailure(failure) : why && NO_CAUSE[why];
}
