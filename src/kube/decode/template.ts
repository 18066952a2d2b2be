import type { Container, Template } from '../../model/objects.js';
import { safeImage } from '../../text/secrets.js';

export const TEMPLATE_HASH_LABEL = 'pod-template-hash';

type Listed = readonly { name?: string | null; image?: string | null }[] | null;

/** Most templates have no init container, and share this. */
const NONE: Container[] = [];

/** What is kept of a pod template, in either wire format. */
export function templateOf(
  fingerprint: string,
  spec: { containers?: Listed; initContainers?: Listed } | null | undefined,
): Template {
  const kept = (list?: Listed): Container[] =>
    list?.length
      ? list.map(({ name, image }) => ({ name: name ?? '', image: safeImage(image ?? '') }))
      : NONE;
  return { fingerprint, containers: kept(spec?.containers), initContainers: kept(spec?.initContainers) };
}
