// Whether the images of --expect-image have arrived.
import { parseImage, sameRepository } from '../model/image.js';
import { inWords } from '../text/printable.js';

/** A digest names the content wherever it is kept. A tag must be the same tag of the same repository. */
export function imageMatches(expected: string, found: string): boolean {
  const [wanted, present] = [parseImage(expected), parseImage(found)];
  if (wanted.digest !== null) return wanted.digest === present.digest;
  return wanted.tag === present.tag && wanted.repository === present.repository;
}

/** A webhook may point an image at a mirror, add a digest, or put one in place of the tag. */
export function mayBeRewriteOf(expected: string, found: string): boolean {
  const [wanted, present] = [parseImage(expected), parseImage(found)];
  if (wanted.digest !== null) return wanted.digest === present.digest;
  return present.tag === null || wanted.tag === present.tag;
}

/** Those of the expected images that are among these. */
export function matching(expected: readonly string[], images: readonly string[]): string[] {
  return expected.filter((image) => images.some((found) => imageMatches(image, found)));
}

/** An expected image of which these have only another version. */
export function outdated(expected: readonly string[], images: readonly string[]): string | undefined {
  const there = matching(expected, images);
  return expected.find(
    (image) =>
      images.some((found) => sameRepository(image, found)) &&
      !there.some((one) => sameRepository(image, one)),
  );
}

export function foundInstead(image: string, images: readonly string[]): string {
  if (images.length === 0) return 'No Deployments were found. Check --namespace and --selector.';
  const related = images.filter((found) => sameRepository(image, found));
  const remedy = images.some((found) => mayBeRewriteOf(image, found))
    ? ' If a webhook rewrites images, expect the image as the cluster has it, or give -f the manifests.'
    : '';
  return `Found ${inWords([...new Set(related.length > 0 ? related : images)])} instead.${remedy}`;
}
