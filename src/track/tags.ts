// Every tag: its rule, its meaning and its urgency. Rows list their tags in this order.
import { isQuiet, type State } from '../history/state.js';
import type { Counts } from '../model/objects.js';
import type { Status } from '../status/status.js';

export const SEVERITIES = ['critical', 'warning', 'notice', 'quiet'] as const;
export type Severity = (typeof SEVERITIES)[number];

interface TagRule {
  meaning: string;
  /** Its place when tags are ranked; 1 is the gravest. */
  urgency: number;
  severity: Severity;
  holds: (status: Status, counts: Counts, state: State) => boolean;
}

const isRecreate = ({ deployment }: Status): boolean => deployment.strategy.type === 'Recreate';

export const TAG_TABLE = {
  surge_over: {
    meaning: 'There are more pods than desired, which is normal during a rollout',
    urgency: 10,
    severity: 'notice',
    holds: (status, { current }) => !isRecreate(status) && current > status.deployment.desired,
  },
  stale: {
    meaning: 'Not every pod runs the current template',
    urgency: 9,
    severity: 'notice',
    holds: ({ deployment }, { updated }) => updated < deployment.desired,
  },
  stalled: {
    meaning: 'The rollout made no progress within its deadline',
    urgency: 3,
    severity: 'warning',
    holds: (_status, _counts, { rollout }) => !!rollout?.stall,
  },
  failing: {
    meaning: 'Every pod of the current template keeps failing, or at least half are in a crash loop',
    urgency: 2,
    severity: 'warning',
    holds: (_status, _counts, { diagnosis }) => diagnosis.failing,
  },
  floor_breach: {
    meaning: 'Fewer pods are available than its rollout strategy allows',
    urgency: 5,
    severity: 'warning',
    holds: ({ tooFewAvailable }) => tooFewAvailable,
  },
  down: {
    meaning: 'No pod is available',
    urgency: 1,
    severity: 'critical',
    holds: ({ noneAvailable }) => noneAvailable,
  },
  degraded: {
    meaning: 'Some pods are unavailable, but no more than its rollout strategy allows',
    urgency: 6,
    severity: 'notice',
    holds: ({ deployment, replaced, noneAvailable, tooFewAvailable }, { available }) =>
      replaced && available < deployment.desired && !noneAvailable && !tooFewAvailable,
  },
  blocked: {
    meaning: 'Kubernetes refuses to create its pods or its ReplicaSet',
    urgency: 4,
    severity: 'warning',
    holds: ({ blockedBy }) => blockedBy !== null,
  },
  pending: {
    meaning: 'The controller has not acted on the latest change',
    urgency: 7,
    severity: 'notice',
    holds: ({ pending }) => pending,
  },
  paused: {
    meaning: 'Rollouts are paused',
    urgency: 8,
    severity: 'quiet',
    holds: ({ deployment }) => deployment.paused,
  },
  recreate: {
    meaning: 'Each rollout stops every pod before it starts new ones',
    urgency: 12,
    severity: 'quiet',
    holds: isRecreate,
  },
  quiet: {
    meaning: 'Every desired pod is updated and available',
    urgency: 13,
    severity: 'quiet',
    holds: (_status, _counts, state) => isQuiet(state),
  },
  deleting: {
    meaning: 'It is being deleted',
    urgency: 11,
    severity: 'notice',
    holds: ({ deployment }) => deployment.deleting,
  },
} satisfies Record<string, TagRule>;

export type Tag = keyof typeof TAG_TABLE;
export const TAGS = Object.keys(TAG_TABLE) as readonly Tag[];
export const TAGS_BY_URGENCY = TAGS.toSorted((a, b) => TAG_TABLE[a].urgency - TAG_TABLE[b].urgency);

/** The one tag that is a ReplicaSet's. */
export const ORPHAN_TAG = 'orphan_rs';
export type AnyTag = Tag | typeof ORPHAN_TAG;
export const ALL_TAGS: readonly AnyTag[] = [...TAGS, ORPHAN_TAG];

export function meaningOf(tag: AnyTag): string {
  return tag === ORPHAN_TAG ? 'A ReplicaSet that nothing controls' : TAG_TABLE[tag].meaning;
}

/** Never empty. Of a Deployment that is going, or has no status yet, nothing else is worth saying. */
export function tagsOf(state: State): Tag[] {
  const { deployment, counts } = state.status;
  if (deployment.deleting) return ['deleting'];
  if (counts === null) return ['pending'];
  return TAGS.filter((tag) => (TAG_TABLE[tag] as TagRule).holds(state.status, counts, state));
}

interface Tagged {
  status: Status;
  tags: readonly Tag[];
}

/** Pods that only wait out `minReadySeconds` are no shortage. */
function pressingTags({ tags, status: { noneReady, tooFewReady } }: Tagged): Tag[] {
  return tags.filter((tag) => (tag !== 'down' || noneReady) && (tag !== 'floor_breach' || tooFewReady));
}

/** How soon a person should look. It orders and colours the page and the table; alerts have their own rules. */
export function severityOf(row: Tagged): Severity {
  if (row.tags.includes('quiet')) return 'quiet';
  const tags = pressingTags(row);
  const stuck = tags.includes('stalled') || tags.includes('failing');
  if (stuck && tags.includes('floor_breach')) return 'critical';
  const has = (severity: Severity): boolean => tags.some((tag) => TAG_TABLE[tag].severity === severity);
  return has('critical') ? 'critical' : has('warning') ? 'warning' : 'notice';
}

export function isUrgent(row: Tagged): boolean {
  return ['critical', 'warning'].includes(severityOf(row));
}

/** By severity, then by the most urgent tag, so that outages lead. Equals keep their order. */
export function worstFirst<T extends Tagged>(rows: readonly T[]): T[] {
  const urgency = (row: T): number => Math.min(99, ...pressingTags(row).map((tag) => TAG_TABLE[tag].urgency));
  return rows
    .map((row) => ({ row, rank: 100 * SEVERITIES.indexOf(severityOf(row)) + urgency(row) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ row }) => row);
}
