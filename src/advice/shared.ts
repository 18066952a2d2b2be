// What many troubled Deployments have in common, going only by what their Pods show.
import { lostPodsOf } from '../history/incidents.js';
import type { History } from '../history/revisions.js';
import type { Cause } from '../status/cause.js';
import type { Advice } from './advice.js';

/** Two can be chance. */
const MANY = 3;

const missing = (kind: string) => (cause: Cause) => {
  const [own, name] = cause.missing?.object.split(' ') ?? [];
  return own === kind ? name : undefined;
};

const NAME_IN = {
  node: ({ node }) => node?.name,
  registry: ({ registry }) => registry,
  secret: missing('Secret'),
  configmap: missing('ConfigMap'),
} satisfies Record<string, (cause: Cause) => string | undefined>;

export interface Shared {
  kind: keyof typeof NAME_IN;
  name: string;
  deployments: number;
  namespaces: number;
}

/** The most widely shared first. Pods that are only starting have something in common too, and are no trouble. */
export function sharedBy(fleet: readonly (History & { advice: Advice })[]): Shared[] {
  const troubled = fleet.filter(
    (one) => one.diagnosis.failing || !!one.rollout?.stall || lostPodsOf(one) === true || one.advice.suspect,
  );
  return (Object.keys(NAME_IN) as Shared['kind'][])
    .flatMap((kind) => {
      const namespacesOf = new Map<string, string[]>();
      for (const { diagnosis, status } of troubled) {
        const name = diagnosis.cause && NAME_IN[kind](diagnosis.cause);
        if (!name) continue;
        if (!namespacesOf.has(name)) namespacesOf.set(name, []);
        namespacesOf.get(name)?.push(status.deployment.namespace);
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
