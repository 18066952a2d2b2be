// Who changed the template since a revision: the tool that manages the Deployment, or somebody beside it.
import type { History } from '../history/revisions.js';
import { SET_LAG } from '../history/times.js';
import type { Manager, ReplicaSet, Writer } from '../model/objects.js';
import { firstSince } from './evidence.js';

/** The field managers of Helm, Argo CD and Flux. A tool that embeds one of them writes under its own name. */
const TOOL_WRITER = /helm|argocd|kustomize-controller/i;

export interface Changers {
  /** Null if the tool's own history does not hold both revisions, so that going back there would lead elsewhere. */
  tool: Manager | null;
  /** The other field managers that wrote to the template. */
  others: string[];
  /** When the good revision began. */
  goodAt: number | null;
  /** When the first revision after it began, unless one of those others may have made that. */
  badAt: number | null;
}

export function whoChanged(history: History, good: ReplicaSet): Changers {
  const { manager, writers } = history.status.deployment;
  const { kind, writtenBy, startedAt } =
    history.revisions.find(({ number }) => number === good.revision) ?? {};
  const [goodAt, firstBadAt] = [startedAt ?? good.createdAt, firstSince(history, good)?.startedAt ?? null];
  if (!manager || manager.kind === 'label') return { tool: null, others: [], goodAt, badAt: null };
  // Helm has no release of a fix that was made by hand. The one that it has from that time is the one that was fixed.
  if (manager.kind === 'helm' && kind && kind !== 'restart' && writtenBy?.startsWith('kubectl'))
    return { tool: null, others: [writtenBy], goodAt, badAt: null };
  if (writers.length === 0 || goodAt === null)
    return { tool: manager, others: [], goodAt, badAt: firstBadAt };

  const isNamed = manager.kind !== 'operator' && writers.some(({ name }) => TOOL_WRITER.test(name));
  const isTool = ({ name }: Writer): boolean =>
    isNamed ? TOOL_WRITER.test(name) : !name.startsWith('kubectl');
  // A writer's time is that of its last change to any field, so the tool may since have changed only a label.
  const badAt = firstBadAt ?? goodAt;
  const toolWrote = writers.some(
    (writer) => isTool(writer) && writer.at > goodAt && writer.at >= badAt - SET_LAG,
  );
  // The write that made the good revision came before its set.
  const others = writers.filter((writer) => !isTool(writer) && writer.at >= Math.min(badAt, goodAt + 1));
  return {
    tool: toolWrote || others.length === 0 ? manager : null,
    others: others.map(({ name }) => name),
    goodAt,
    badAt: others.some(({ at }) => at <= badAt) ? null : firstBadAt,
  };
}
