import { MANAGED_BY_LABEL, type Manager } from '../../model/objects.js';
import { clip } from '../../text/printable.js';
import { LONGEST_TEXT } from '../../text/secrets.js';
import type { WireMetadata } from './wire.js';

const MANAGER_ANNOTATIONS = [
  'argocd.argoproj.io/tracking-id',
  'meta.helm.sh/release-name',
  'meta.helm.sh/release-namespace',
] as const;

/** The outermost tool comes first: Flux or Argo CD would undo a `helm rollback` too. */
export function managerOf({
  namespace,
  name,
  labels,
  annotations,
  ownerReferences,
}: WireMetadata): Manager | null {
  const owner = ownerReferences?.find((reference) => reference.controller);
  const [argoId, helmRelease, helmNamespace] = MANAGER_ANNOTATIONS.map(
    (key) => annotations?.[key] && clip(annotations[key], LONGEST_TEXT),
  );
  // The annotation is copied along with a manifest, and Argo CD heeds it only on the object that it names.
  const [application, , tracked] = argoId?.split(':') ?? [];
  const isTracked = tracked === `${namespace ?? ''}/${name ?? ''}`;
  const flux = (group: string): [string | undefined, string | undefined] => [
    labels?.[`${group}.toolkit.fluxcd.io/name`],
    labels?.[`${group}.toolkit.fluxcd.io/namespace`],
  ];
  const candidates = [
    ['operator', owner?.kind, owner?.name, null],
    ['argo', 'Argo CD', isTracked ? application : labels?.['argocd.argoproj.io/instance'], null],
    ['flux_helm', 'Flux', ...flux('helm')],
    ['flux_kustomize', 'Flux', ...flux('kustomize')],
    ['helm', 'Helm', helmRelease, helmNamespace],
  ] as const;
  for (const [kind, tool, release, namespace] of candidates)
    if (tool && release) return { kind, tool, release, namespace: namespace ?? null };
  const tool = labels?.[MANAGED_BY_LABEL];
  return tool ? { kind: 'label', tool, release: null, namespace: null } : null;
}
