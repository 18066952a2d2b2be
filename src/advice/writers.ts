// Who changed the template since a revision: the tool that manages the Deployment, or somebody beside it.
import type { History } from '../history/revisions.js';
import { SET_LAG } from '../history/times.js';
import { WRITES_AS, type Manager, type ReplicaSet, type Writer } from '../model/objects.js';
import { firstSince } from './evidence.js';

export interface Changers {
  /** Null if the tool's own history does not hold both revisions, so that going back there would lead elsewhere. */
  tool: Manager | null;
  /** The other field managers that wrote to the template. */
  others: string[];
  /** When the first revision after the good one began. Null if that is unknown, or one of those others may have made it. */
  badAt: number | null;
}

export function whoChanged(history: History, good: ReplicaSet): Changers {
  const { manager, writers } = history.status.deployment;
  const { kind, writtenBy, startedAt } =
    history.revisions.find(({ number }) => number === good.revision) ?? {};
  const [goodAt, firstBad] = [startedAt ?? good.createdAt ?? 0, firstSince(history, good)];
  if (!manager || manager.kind === 'label') return { tool: null, others: [], badAt: null };
  // Helm has no release of a revision that was made without it. The one that it has from that time is the one before.
  const wasNotHelm = writtenBy && /^(?:kubectl|argocd|kustomize)/.test(writtenBy);
  if (manager.kind === 'helm' && kind && kind !== 'restart' && wasNotHelm)
    return { tool: null, others: [writtenBy], badAt: null };

  // An operator writes under a name of its own, and so may a tool that embeds Helm. Then only people are told apart.
  const hasToolsName = ({ name }: Writer): boolean => !!WRITES_AS[manager.kind]?.test(name);
  const isTool = (writer: Writer): boolean =>
    writers.some(hasToolsName) ? hasToolsName(writer) : !/^(?:kubectl|argocd-server)/.test(writer.name);
  // A writer's time is that of its last change to any field, so the tool may since have changed only a label.
  const badAt = firstBad?.startedAt ?? goodAt;
  const toolWrote = writers.some(
    (writer) => isTool(writer) && writer.at > goodAt && writer.at >= badAt - SET_LAG,
  );
  // The write that made the good revision came before its set.
  const others = writers.filter((writer) => !isTool(writer) && writer.at >= Math.min(badAt, goodAt + 1));
  // Only a set's creation dates a revision exactly, and a revision that is gone may have been the first bad one.
  const isDated = firstBad?.number === (good.revision ?? 0) + 1 && badAt === firstBad.set?.createdAt;
  return {
    tool: toolWrote || others.length === 0 ? manager : null,
    others: others.map(({ name }) => name),
    badAt: isDated && others.every(({ at }) => at > badAt) ? badAt : null,
  };
}
