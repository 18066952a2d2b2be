// The ConfigMaps and Secrets that a pod template reads. Only their names and keys are kept.
import { z } from 'zod';
import type { Reads } from '../../model/template.js';

const listOf = <T>(item: z.ZodType<T>): z.ZodType<T[]> => z.array(item).catch([]);
const word = z.string().max(253).optional();
const source = z
  .object({ name: word, secretName: word, key: word, optional: z.boolean().optional() })
  .optional()
  .catch(undefined);
const volumeSource = z.object({ configMap: source, secret: source });
const container = z.object({
  env: listOf(z.object({ valueFrom: z.object({ configMapKeyRef: source, secretKeyRef: source }).nullish() })),
  envFrom: listOf(z.object({ configMapRef: source, secretRef: source })),
});
const podTemplate = z.object({
  spec: z.object({
    initContainers: listOf(container),
    containers: listOf(container),
    volumes: listOf(
      volumeSource.extend({ projected: z.object({ sources: listOf(volumeSource) }).nullish() }),
    ),
  }),
});

type Source = z.infer<typeof source>;

/** Takes a template as parsed from JSON or YAML. */
export function readsOf(template: unknown): Reads {
  const {
    initContainers = [],
    containers = [],
    volumes = [],
  } = podTemplate.safeParse(template).data?.spec ?? {};
  const both = (configMap: Source, secret: Source, asVolume = false): Reads =>
    Object.entries({ ConfigMap: configMap, Secret: secret }).flatMap(([kind, from]) => {
      const name = from?.name ?? from?.secretName;
      return name
        ? { object: `${kind} ${name}`, key: from?.key ?? null, optional: !!from?.optional, asVolume }
        : [];
    });
  return [
    ...[...initContainers, ...containers].flatMap(({ env, envFrom }) => [
      ...envFrom.flatMap(({ configMapRef, secretRef }) => both(configMapRef, secretRef)),
      ...env.flatMap(({ valueFrom }) => both(valueFrom?.configMapKeyRef, valueFrom?.secretKeyRef)),
    ]),
    ...volumes
      .flatMap((volume) => [volume, ...(volume.projected?.sources ?? [])])
      .flatMap(({ configMap, secret }) => both(configMap, secret, true)),
  ];
}
