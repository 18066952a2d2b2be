import { MANAGED_BY_LABEL, WRITES_AS, type Manager, type Writer } from '../../model/objects.js';
import { clip } from '../../text/printable.js';
import { LONGEST_TEXT } from '../../text/secrets.js';
import type { WireMetadata } from './wire.js';

/**
 * Marks outlive the tool that left them, so the marked tool that wrote the template last counts. Where the writers
 * do not tell, the outermost tool does: Flux or Argo CD would undo a `helm rollback` too.
 */
export function managerOf(metadata: WireMetadata, writers: readonly Writer[] = []): Manager | null {
  const { namespace, name, labels, annotations, ownerReferences } = metadata;
  const owner = ownerReferences?.find((reference) => reference.controller);
  if (owner?.kind && owner.name)
    return owner.apiVersion?.startsWith('flagger.app/')
      ? { kind: 'flagger', tool: 'Flagger', release: owner.name, namespace: null }
      : { kind: 'operator', tool: owner.kind, release: owner.name, namespace: null };

  const wroteAt = (kind: Manager['kind']): number =>
    Math.max(0, ...writers.filter((writer) => WRITES_AS[kind]?.test(writer.name)).map(({ at }) => at));
  const annotation = (key: string): string | undefined =>
    annotations?.[key] && clip(annotations[key], LONGEST_TEXT);
  // The annotation is copied along with a manifest, and Argo CD heeds it only on the object that it names.
  const [application, , tracked] = annotation('argocd.argoproj.io/tracking-id')?.split(':') ?? [];
  const isTracked = tracked === `${namespace ?? ''}/${name ?? ''}`;
  // Before 3.0, Argo CD names its application in a label that most charts set too, so that alone is no mark.
  const instance = wroteAt('argo') > 0 ? labels?.['app.kubernetes.io/instance'] : undefined;
  const flux = (group: string): [string | undefined, string | undefined] => [
    labels?.[`${group}.toolkit.fluxcd.io/name`],
    labels?.[`${group}.toolkit.fluxcd.io/namespace`],
  ];
  const marks = [
    [
      'argo',
      'Argo CD',
      isTracked ? application : (labels?.['argocd.argoproj.io/instance'] ?? instance),
      null,
    ],
    ['flux_helm', 'Flux', ...flux('helm')],
    ['flux_kustomize', 'Flux', ...flux('kustomize')],
    ['helm', 'Helm', annotation('meta.helm.sh/release-name'), annotation('meta.helm.sh/release-namespace')],
  ] as const;
  for (const [kind, tool, release, namespace] of marks.toSorted(([a], [b]) => wroteAt(b) - wroteAt(a)))
    if (release || (kind === 'argo' && wroteAt(kind) > 0))
      return { kind, tool, release: release ?? null, namespace: namespace ?? null };
  const tool = labels?.[MANAGED_BY_LABEL];
  return tool ? { kind: 'label', tool, release: null, namespace: null } : null;
}
