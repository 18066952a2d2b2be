// Whether what a release changed can explain why its pods fail.
import type { Cause } from '../status/cause.js';
import type { CauseReason } from '../status/pod-trouble.js';
import type { Evidence } from './evidence.js';

/** For causes that come before any container runs: the fields that can bring them about. */
const BEARS_ON: Partial<Record<CauseReason, (cause: Cause, field: string) => boolean>> = {
  image_pull: ({ container }, field) =>
    field.includes(`[${container ?? ''}].image`) ||
    /^(?:imagePullSecrets|serviceAccountName|nodeSelector|affinity)/.test(field),
  unschedulable: bearsOnPlacement,
  rejected: bearsOnPlacement,
};

function bearsOnPlacement({ dependsOnLabels = false }: Cause, field: string): boolean {
  if (field.startsWith('labels')) return dependsOnLabels;
  return !/\]\.(?:image$|env|args|command|\w+Probe)|^annotations/.test(field);
}

/** Such a cause owes nothing to what the containers load as they start. */
export function comesBeforeAnyContainer({ reason }: Cause): boolean {
  return reason in BEARS_ON;
}

/** Pods of the earlier template would then fare no better. */
export function changesCannotExplainCause({ diagnosis: { cause }, comparison }: Evidence): boolean {
  if (!cause || !comparison) return false;
  const { changes, reads } = comparison;
  // A volume whose ConfigMap or Secret is missing shows only as a pod that is being created for good.
  if (cause.symptom === 'being_created' && reads.some(({ asVolume, optional }) => asVolume && !optional))
    return !changes.some(({ field }) => field.startsWith('volumes'));
  const bearsOn = BEARS_ON[cause.reason];
  return (
    !!bearsOn &&
    !changes.some(
      ({ field, kind }) => bearsOn(cause, field) || (kind === 'added' && field.endsWith('].image')),
    )
  );
}
