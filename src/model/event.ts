// What is read of a Kubernetes Event.

export interface ClusterEvent {
  reason: string;
  isWarning: boolean;
  /** Clipped. It can hold whatever a probe printed, so it is never shown as it is. */
  message: string;
  /** The object that it is about. `fieldPath` names a Pod's container, as in `spec.containers{app}`. */
  about: { kind: string; name: string; uid: string | null; fieldPath: string | null };
  /** When it last happened, on the clock of whoever reported it. Null is unknown. */
  at: number | null;
}

/** Which Events to read. Without a uid, those of earlier objects of the same name come too. */
export interface EventQuery {
  kind: string;
  name: string;
  uid?: string;
  warningsOnly?: boolean;
}

/** Those that the query asks for. */
export function newestFirst(events: readonly ClusterEvent[], query: EventQuery): ClusterEvent[] {
  return events.filter((event) => isAbout(event, query)).sort((a, b) => (b.at ?? 0) - (a.at ?? 0));
}

function isAbout({ about, isWarning }: ClusterEvent, query: EventQuery): boolean {
  const { kind, name, uid = about.uid, warningsOnly } = query;
  return about.kind === kind && about.name === name && about.uid === uid && (isWarning || !warningsOnly);
}
