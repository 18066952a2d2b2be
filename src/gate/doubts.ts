// Why a census may not be the whole truth.
import type { Snapshot } from '../refresh/snapshot.js';
import type { Row } from '../track/row.js';
import { fullName, type Failure } from '../model/objects.js';
import { namesOf } from '../model/narrow.js';
import { describeFailure, describeMalformed, describeScope, WHOLE_CLUSTER } from '../model/scope.js';
import type { Poll } from './follow.js';
import type { Goal } from './goal.js';

const MOST_SAID = 20;
const NOT_YET =
  ' To wait for a Deployment that does not exist yet, give its manifest to -f, or pipe the line deployment/NAME to "-f -".';

/** Any of these is exit 2. */
export function doubts(snapshot: Snapshot, names: readonly string[], isGate = false): string[] {
  const { scopes, rows } = snapshot;
  const failures = scopes.flatMap(({ failure }) => (failure ? [describeFailure(failure)] : []));
  const where = scopes.map(({ scope }) => describeScope(scope)).join(' or ');
  return [
    ...new Set(failures),
    ...capped(scopes.flatMap(({ malformed }) => malformed.map(describeMalformed))),
    ...missingNames(snapshot, names).map((name) => {
      const remedy = /\.(ya?ml|json)$/.test(name)
        ? 'Each file needs a -f of its own.'
        : /^deploy(ments?)?$/.test(name)
          ? 'Write deployment/NAME, or only NAME.'
          : `Check the name, --namespace and --selector.${isGate ? NOT_YET : ''}`;
      return `No Deployment named ${name} was found in ${where}. ${remedy}`;
    }),
    ...capped(rows.filter(hasNoStatus).map(noStatus)),
  ];
}

export function unreadPods({ rows }: Snapshot): string[] {
  return capped([
    ...new Set(rows.flatMap(({ diagnosis: { failure } }) => (failure ? describeFailure(failure) : []))),
  ]);
}

/** What could not be read besides the census. `waived` has a warning for each kind that the gate goes on without. */
export function readFailures(
  poll: Poll,
  goal: Goal,
  rows = poll.snapshot.rows,
): { needed: Failure[]; waived: Map<string, string> } {
  const found = { needed: [] as Failure[], waived: new Map<string, string>() };
  const ofRows = rows.flatMap(({ diagnosis: { failure, events } }) => [
    ...(failure ? [{ failure, of: 'pods' as const }] : []),
    ...(events?.failure ? [{ failure: events.failure, of: 'events' as const }] : []),
  ]);
  for (const { failure, of } of [...poll.failures, ...ofRows])
    if (of && goal[of] === 'optional' && ['forbidden', 'file'].includes(failure.reason))
      found.waived.set(of, `warning: The gate goes on without ${of}. ${describeFailure(failure)}`);
    else found.needed.push(failure);
  return found;
}

export function missingNames({ scopes, rows }: Snapshot, names: readonly string[]): string[] {
  const present = new Set(names.length > 0 ? rows.flatMap(({ status }) => namesOf(status.deployment)) : []);
  return scopes.every(({ up }) => up) ? names.filter((name) => !present.has(name)) : [];
}

export function hasNoStatus({ status: { counts, deployment } }: Row): boolean {
  return counts === null && !deployment.deleting;
}

function noStatus({ status: { deployment, list } }: Row): string {
  const remedy = list.isDump
    ? 'A plain manifest has none; dump the live objects with: kubectl get deploy,rs -A -o json'
    : 'Check that the Deployment controller is running.';
  return `${fullName(deployment)} has no status, so its state is unknown. ${remedy}`;
}

/** A mistyped namespace lists as empty, not as an error. */
export function emptyScopes({ scopes, rows }: Snapshot): string[] {
  return scopes
    .filter(
      ({ scope, up }) =>
        up && !rows.some(({ status }) => scope === WHOLE_CLUSTER || scope === status.deployment.namespace),
    )
    .map(({ scope }) => scope);
}

function capped(texts: string[]): string[] {
  return texts.length > MOST_SAID
    ? [...texts.slice(0, MOST_SAID), `And ${texts.length - MOST_SAID} more like that.`]
    : texts;
}
