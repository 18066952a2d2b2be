// What many troubled Deployments have in common, going only by what their Pods show.
import { clip, plural, printable } from '../text/printable.js';
import type { Row } from '../track/row.js';
import type { Clues } from '../model/pod.js';

/** Two can be chance. */
const MANY = 3;

const missing = (kind: string) => (clues: Clues) => {
  const [own, name] = clues.missing?.object.split(' ') ?? [];
  return own === kind ? name : undefined;
};

/** `does` follows "12 Deployments", and comes before the name. */
const KINDS = {
  node: { nameIn: ({ node }) => node?.name, does: 'have all their troubled pods on node' },
  registry: { nameIn: ({ registry }) => registry, does: 'cannot pull from' },
  secret: { nameIn: missing('Secret'), does: 'cannot find what they need in a Secret named' },
  configmap: { nameIn: missing('ConfigMap'), does: 'cannot find what they need in a ConfigMap named' },
} satisfies Record<string, { nameIn: (clues: Clues) => string | null | undefined; does: string }>;

export interface Shared {
  kind: keyof typeof KINDS;
  name: string;
  deployments: number;
  namespaces: number;
}

/** The most widely shared first. Pods that are only starting have something in common too, and are no trouble. */
export function sharedBy(rows: readonly Row[]): Shared[] {
  const troubled = rows.filter(
    (row) => row.failing || row.stall !== null || row.lostPods === true || row.suspect !== null,
  );
  return (Object.keys(KINDS) as Shared['kind'][])
    .flatMap((kind) => {
      const namespacesOf = new Map<string, string[]>();
      for (const { clues, deployment } of troubled) {
        const name = clues && KINDS[kind].nameIn(clues);
        if (!name) continue;
        if (!namespacesOf.has(name)) namespacesOf.set(name, []);
        namespacesOf.get(name)?.push(deployment.namespace);
      }
      return [...namespacesOf].map(([name, all]) => ({
        kind,
        name,
        deployments: all.length,
        namespaces: new Set(all).size,
      }));
    })
    .filter(({ deployments }) => deployments >= MANY)
    .sort((a, b) => b.deployments - a.deployments);
}

export function describeShared({ kind, name, deployments, namespaces }: Shared): string {
  const who = `${deployments} Deployments in ${plural(namespaces, 'namespace')}`;
  return printable(`${who} ${KINDS[kind].does} ${clip(name, 253)}.`);
}

/** For the top of a page or a table. */
export function sharedLines(rows: readonly Row[]): string[] {
  return sharedBy(rows).slice(0, 5).map(describeShared);
}
