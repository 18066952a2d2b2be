import { fullName, type Listing, type Selector } from './objects.js';
import { selects } from './selector.js';

export interface Narrowing {
  selector?: Selector | undefined;
  /** Each is `name` or `namespace/name`. */
  names?: readonly string[];
}

/** The two names that an object goes by. */
export function namesOf(object: { namespace: string; name: string }): string[] {
  return [fullName(object), object.name];
}

/** A selector also picks orphans, by their own labels. Names pick Deployments alone. */
export function narrow(listing: Listing, { selector = [], names = [] }: Narrowing): Listing {
  if (selector.length + names.length === 0) return listing;
  const wanted = new Set(names);
  return {
    ...listing,
    families: listing.families.filter(
      ({ deployment }) =>
        selects(selector, deployment.labels) &&
        (names.length === 0 || namesOf(deployment).some((name) => wanted.has(name))),
    ),
    orphans: names.length === 0 ? listing.orphans.filter(({ labels }) => selects(selector, labels)) : [],
  };
}
