// Lists all the ReplicaSets of a scope.
import { isDeepStrictEqual } from 'node:util';
import { OwnerJoin, ownerOf } from '../join.js';
import type { Deployment, Family, ListedSet, Malformed } from '../../model/objects.js';
import { KINDS } from '../decode/kinds.js';
import { list, type Collector } from './list.js';
import type { Session } from './session.js';

export interface Joined {
  /** By the Deployment's UID. */
  families: ReadonlyMap<string, Family>;
  sweep: {
    /** When the last one began. */
    at: number;
    orphans: ListedSet[];
    malformed: Malformed[];
    /** How many sets belong to no listed Deployment. */
    unowned: number;
  };
}

/** A join that keeps the copy it has of each unchanged set, so that a sweep never holds the fleet twice. */
export class Rejoin extends OwnerJoin {
  constructor(
    deployments: Iterable<Deployment>,
    private readonly before: ReadonlyMap<string, Family> | undefined,
  ) {
    super(deployments);
  }

  override add(listed: ListedSet): void {
    const known = this.before?.get(ownerOf(listed) ?? '')?.sets.find(({ name }) => name === listed.name);
    super.add(known && isDeepStrictEqual(known, listed.set) ? { ...listed, set: known } : listed);
  }

  override families(): Family[] {
    return super.families().map((family) => {
      const known = this.before?.get(family.deployment.uid);
      return known && isDeepStrictEqual(known, family) ? known : family;
    });
  }
}

export async function sweepAll(
  session: Session,
  deployments: readonly Deployment[],
  known: Joined | undefined,
): Promise<Joined> {
  const at = performance.now();
  const query = { ...KINDS.ReplicaSet, scope: session.scope };
  const { collected, malformed } = await list(session, query, () => new Rejoin(deployments, known?.families));
  const { strays, foreign } = collected;
  const families = new Map(collected.families().map((family) => [family.deployment.uid, family]));
  const orphans = await confirmOrphans(session, strays, known?.sweep.orphans ?? []);
  return { families, sweep: { at, orphans, malformed, unowned: strays.length + foreign + malformed.length } };
}

/** An owner that is missing may have been created between the two lists, so Deployments are listed once more. */
async function confirmOrphans(
  session: Session,
  strays: ListedSet[],
  confirmed: ListedSet[],
): Promise<ListedSet[]> {
  // A UID never comes back.
  const gone = new Set([null, ...confirmed.map(ownerOf)]);
  const doubtful = strays.filter((set) => !gone.has(ownerOf(set)));
  if (doubtful.length === 0) return strays;

  const [only, ...others] = new Set(doubtful.map(({ namespace }) => namespace));
  const query = { ...KINDS.Deployment, scope: only && others.length === 0 ? only : session.scope };
  const { collected, malformed } = await list(session, query, uidsOnly);
  for (const { uid } of malformed) if (uid) collected.uids.add(uid);
  return strays.filter((set) => !collected.uids.has(ownerOf(set) ?? ''));
}

function uidsOnly(): Collector<Deployment> & { uids: Set<string> } {
  const uids = new Set<string>();
  return { uids, add: ({ uid }) => uids.add(uid), held: () => uids.size };
}
