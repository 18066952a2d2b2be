// The Events of one object. They are never served from the watch cache, so each list reads the namespace's from etcd.
import { newestFirst, type ClusterEvent, type EventQuery } from '../../model/event.js';
import type { ListedEvent } from '../decode/event.js';
import { KINDS } from '../decode/kinds.js';
import { refuseMalformed } from '../source.js';
import { timeout } from './closer-look.js';
import { everything, list } from './list.js';
import type { Session } from './session.js';

export async function listEvents(
  session: Session,
  about: EventQuery,
  rightsIn: string,
): Promise<ClusterEvent[]> {
  const fieldSelector = [
    `involvedObject.kind=${about.kind}`,
    `involvedObject.name=${about.name}`,
    ...(about.uid ? [`involvedObject.uid=${about.uid}`] : []),
    ...(about.warningsOnly ? ['type=Warning'] : []),
  ].join();
  const query = { ...KINDS.Event, scope: session.scope, fieldSelector, rightsIn, timeout };
  const { collected, malformed } = await list(session, query, everything<ListedEvent>);
  refuseMalformed(malformed);
  return newestFirst(collected.objects, about);
}
