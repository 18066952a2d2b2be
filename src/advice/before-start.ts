// The suspect where a pod cannot start. It says what it lacks, so the question is whether the release changed that.
import { sameRepository } from '../model/image.js';
import { containerIn } from '../model/objects.js';
import { thousandths } from '../model/quantity.js';
import { needs, type Change } from '../model/template.js';
import type { Cause } from '../status/cause.js';
import type { Complaint } from '../status/messages.js';
import { isNewToPods, type Evidence } from './evidence.js';
import { theRelease, type Suspect } from './suspect-kinds.js';

const LOGIN = /^(?:imagePullSecrets|serviceAccountName)/;

export function imageSuspect(cause: Cause, evidence: Evidence): Suspect | null {
  const { status, baseline, comparison } = evidence;
  const { symptom, registry: name, volume, imageIsUnknown } = cause;
  if (imageIsUnknown || (volume && baseline && !comparison)) return null;
  const was = (baseline && containerIn(baseline.template, cause.container)?.image) ?? '';
  const is = containerIn(status.deployment.template, cause.container)?.image ?? '';
  const isChanged = volume ? !baseline || changesVolume(comparison?.changes ?? [], volume.name) : was !== is;
  const isNew = isNewToPods(evidence) && (baseline !== null || status.revision === 1);
  if (['no_such_image', 'invalid_image_name', 'never_pulled', 'wrong_platform'].includes(symptom)) {
    if (isNew && isChanged) return theRelease(evidence, 'new_image');
    const wasPulled = symptom === 'no_such_image' && (!isChanged || !isNewToPods(evidence));
    return wasPulled ? { kind: 'environment', name, because: 'image_is_gone' } : null;
  }
  if (!symptom.startsWith('registry_')) return null;
  // A first rollout that is refused may never have had a login.
  if (isNew && (baseline || symptom === 'registry_refuses')) {
    // A volume's earlier image is not kept, so a new repository cannot be told from a new tag.
    if (!comparison || (volume && isChanged)) return null;
    const hasNewLogin = comparison.changes.some(({ field }) => LOGIN.test(field));
    if (hasNewLogin || !(volume || sameRepository(was, is))) return theRelease(evidence, 'new_source');
  }
  return { kind: 'environment', name, because: 'registry' };
}

export function missingSuspect(cause: Cause, evidence: Evidence): Suspect | null {
  const { missing, volume } = cause;
  const { comparison, status } = evidence;
  if (!missing) return null;
  const configuration = { kind: 'configuration', name: missing.object } as const;
  if (!isNewToPods(evidence)) return { ...configuration, because: 'served_with_it' };
  if (status.revision === 1) return theRelease(evidence, 'newly_needed');
  if (!comparison) return null;
  const name = volume?.name ?? cause.pod.volumes.find(({ object }) => object === missing.object)?.name;
  const isWanted = needs(comparison.reads, missing) || changesVolume(comparison.changes, name);
  return isWanted && !needs(comparison.earlierReads, missing)
    ? theRelease(evidence, 'newly_needed')
    : { ...configuration, because: 'needed_before' };
}

export function volumeSuspect(cause: Cause, evidence: Evidence): Suspect | null {
  const { comparison, rollout } = evidence;
  if (isNewToPods(evidence)) {
    if (!comparison) return null;
    if (changesVolume(comparison.changes, cause.volume?.name)) return theRelease(evidence, 'new_volume');
    // Its Events do not say which of several claims they are about.
    if (!cause.volume?.object && changesVolume(comparison.changes, '')) return null;
  }
  const isHeld = cause.symptom === 'attached_elsewhere' && rollout !== null && stopsNoOldPod(evidence);
  return {
    kind: 'environment',
    name: cause.volume?.object ?? undefined,
    because: isHeld ? 'held' : 'volume',
  };
}

/** '' is any volume. */
function changesVolume(changes: Change[], name: string | undefined): boolean {
  return changes.some(({ field }) => field.startsWith(name === '' ? 'volumes[' : `volumes[${name ?? ''}]`));
}

/** For each of the scheduler's complaints: the changes that can bring it about. */
const BRINGS_ABOUT: Record<Complaint, (change: Change, cause: Cause) => boolean> = {
  room: ({ field, kind, from, to }, { lacks = [] }) =>
    (kind === 'added' && field.endsWith('].image')) ||
    (lacks.some((one) => field.endsWith(`requests.${one}`) || (one.includes('/') && field.endsWith(one))) &&
      thousandths(to ?? '0') > thousandths(from ?? '0')),
  node_choice: tightens(/^(?:nodeSelector|affinity|runtimeClassName)/),
  taint: ({ field, kind }) => field === 'tolerations' && kind !== 'added',
  other_pods: tightens(/^affinity/),
  spread: tightens(/^topologySpreadConstraints/),
  ports: tightens(/^hostNetwork|\]\.ports/),
  volume: tightens(/^volumes/),
};

/** These can bear on where a pod fits, in ways that the scheduler's words do not show. */
const MAY_BEAR_ON_PLACE =
  /^(?:priorityClassName|schedulerName|nodeSelector|affinity|resourceClaims)|limits\./;

function tightens(fields: RegExp): (change: Change) => boolean {
  return ({ field, kind }) => kind !== 'removed' && fields.test(field);
}

export function placeSuspect(cause: Cause, evidence: Evidence): Suspect | null {
  const { comparison, rollout } = evidence;
  const { complaints = [] } = cause;
  if (complaints.length === 0) return null;
  // A pod that asks for more than the one before it finds no room, even when most of its kind did.
  if (rollout) {
    if (!comparison) return null;
    if (comparison.changes.some((change) => complaints.some((one) => BRINGS_ABOUT[one](change, cause))))
      return theRelease(evidence, 'new_demand');
    if (comparison.changes.some(({ field }) => MAY_BEAR_ON_PLACE.test(field))) return null;
  }
  const isTaken = complaints.some((one) => ['room', 'other_pods', 'spread', 'ports'].includes(one));
  return { kind: 'environment', because: rollout && isTaken && stopsNoOldPod(evidence) ? 'held' : 'no_room' };
}

/** Its strategy lets no old pod go before a new one serves, and it has a pod to spare. */
function stopsNoOldPod({ status: { floor, deployment, oldSets, tooFewReady } }: Evidence): boolean {
  return floor === deployment.desired && !tooFewReady && oldSets.some((set) => set.ready > 0);
}
