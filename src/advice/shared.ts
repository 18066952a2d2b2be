// What many troubled Deployments have in common. Each counts only under its own suspect.
import type { History } from '../history/revisions.js';
import { whyNoCause } from '../status/diagnosis.js';
import { rfc3339 } from '../text/time.js';
import type { Advice } from './advice.js';
import { MANY } from './onset.js';

type Advised = History & { advice: Advice };

export interface Shared {
  kind: 'onset' | 'node' | 'registry' | 'secret' | 'configmap';
  /** For an onset, its time. */
  name: string;
  deployments: number;
  namespaces: number;
  /** Some Pods have not been read, so there may be more. */
  atLeast: boolean;
}

export function sharedOf({
  advice: { suspect, onset },
  diagnosis,
}: Advised): Pick<Shared, 'kind' | 'name'> | null {
  if (onset !== null) return { kind: 'onset', name: rfc3339(onset) };
  if (!suspect?.name) return null;
  if (suspect.kind === 'node') return { kind: 'node', name: suspect.name };
  if (suspect.because === 'registry') return { kind: 'registry', name: suspect.name };
  const [kind, name = ''] = suspect.name.toLowerCase().split(' ');
  return diagnosis.cause?.missing && (kind === 'secret' || kind === 'configmap') ? { kind, name } : null;
}

/** The most widely shared first. */
export function sharedBy(fleet: readonly Advised[]): Shared[] {
  const groups = new Map<string, Pick<Shared, 'kind' | 'name'> & { all: string[] }>();
  for (const one of fleet) {
    const shared = sharedOf(one);
    if (!shared) continue;
    const key = `${shared.kind} ${shared.name}`;
    if (!groups.has(key)) groups.set(key, { ...shared, all: [] });
    groups.get(key)?.all.push(one.status.deployment.namespace);
  }
  const atLeast = groups.size > 0 && hasUnreadPods(fleet);
  return [...groups.values()]
    .map(({ all, ...shared }) => ({
      ...shared,
      deployments: all.length,
      namespaces: new Set(all).size,
      atLeast,
    }))
    .filter(({ deployments }) => deployments >= MANY)
    .sort((a, b) => b.deployments - a.deployments);
}

/** A count of causes or suspects is then only a least number. */
export function hasUnreadPods(fleet: readonly History[]): boolean {
  return fleet.some((one) => one.diagnosis.readsPods && whyNoCause(one) !== null);
}
