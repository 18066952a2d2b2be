import type { History } from '../history/revisions.js';

export const SUSPECT_KINDS = ['node', 'configuration', 'environment', 'release'] as const;

export interface Suspect {
  kind: (typeof SUSPECT_KINDS)[number];
  /** The node, registry, container, ConfigMap, Secret or claim, where it is one. */
  name?: string;
  /** The evidence. words/suspect.ts has a sentence for each. */
  because:
    | 'wider_outage'
    | 'injected'
    | 'one_node'
    | 'node_says_so'
    | 'nodes_not_ready'
    | 'new_image'
    | 'image_is_gone'
    | 'new_source'
    | 'registry'
    | 'newly_needed'
    | 'needed_before'
    | 'served_with_it'
    | 'new_volume'
    | 'volume'
    | 'held'
    | 'new_demand'
    | 'no_room'
    | 'network'
    | 'other_build'
    | 'long_after_release'
    | 'before_this_release'
    | 'earlier_fails_too'
    | 'return_fails_too'
    | 'only_marks'
    | 'began_with_release'
    | 'began_after_release';
  /** The revision that the evidence speaks of. */
  revision?: number | null;
}

export function theRelease({ status }: History, because: Suspect['because']): Suspect {
  return { kind: 'release', because, revision: status.revision };
}
