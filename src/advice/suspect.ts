// Who is at fault. It starts from what the Pods show, and asks whether what changed could cause that.
import { containerIn } from '../model/objects.js';
import { isNodesFault, type Cause } from '../status/cause.js';
import { afterStartSuspect } from './after-start.js';
import { imageSuspect, missingSuspect, placeSuspect, volumeSuspect } from './before-start.js';
import { changesContainer, isOnlyStarting, type Evidence } from './evidence.js';
import type { Suspect } from './suspect-kinds.js';

/** Null where the evidence allows more than one answer, since a wrong suspect costs more than none. */
export function suspectOf(evidence: Evidence): Suspect | null {
  const { status, diagnosis, rollout, onset } = evidence;
  const { cause } = diagnosis;
  if (!cause || isOnlyStarting(evidence)) return null;
  if (onset !== null) return { kind: 'environment', because: 'wider_outage' };

  const { container, node, symptom } = cause;
  const isInjected = !containerIn(status.deployment.template, container);
  if (container !== null && isInjected) return { kind: 'environment', name: container, because: 'injected' };
  // During a rollout, a node may refuse pods for what their new template asks of it.
  if (node !== null && (isNodesFault(cause) || (cause.reason === 'rejected' && !rollout))) {
    const saysSo = cause.reason === 'rejected' || ['disk_full', 'node_not_ready'].includes(symptom);
    return { kind: 'node', name: node, because: saysSo ? 'node_says_so' : 'one_node' };
  }
  if (symptom === 'node_not_ready') return { kind: 'environment', because: 'nodes_not_ready' };
  return cause.missing ? missingSuspect(cause, evidence) : BY_REASON[cause.reason](cause, evidence);
}

const BY_REASON: Record<Cause['reason'], (cause: Cause, evidence: Evidence) => Suspect | null> = {
  image_pull: imageSuspect,
  unschedulable: placeSuspect,
  volume: volumeSuspect,
  starting(cause, evidence) {
    if (cause.symptom === 'no_network')
      return cause.nodes > 1 ? { kind: 'environment', because: 'network' } : null;
    // An init container that is as it was may only be waiting for a database.
    return changesContainer(evidence, cause.container) ? afterStartSuspect(cause, evidence) : null;
  },
  rejected: () => null,
  container_config: afterStartSuspect,
  out_of_memory: afterStartSuspect,
  crash_loop: afterStartSuspect,
  evicted: afterStartSuspect,
  not_ready: (cause, evidence) =>
    cause.symptom === 'probe_not_passed' ? afterStartSuspect(cause, evidence) : null,
};
