// The record of one Deployment, and the only function that changes it.
import { baselineOf } from '../advice/good-revision.js';
import { recentRelease } from '../advice/evidence.js';
import { adviceIfNeeded } from '../advice/way-back.js';
import { factsOf, hasFinished } from '../status/status.js';
import { muteOf } from '../model/mute.js';
import { regainedLostPods } from '../history/times.js';
import { deadlineOf, idleSinceOf } from '../history/rollout.js';
import { eventsBetween, type RolloutEvent } from './events.js';
import { followIncidents, type Incidents } from '../history/incidents.js';
import { takeNotes, type Notes, type Observation, type Settings } from './notes.js';
import { podFindingsOf } from '../status/diagnosis.js';
import { shareOneDeadline } from '../history/progress.js';
import { clusterTime } from './reading.js';
import { followRecovery, followTrouble, mayBeBetweenCrashes, type Recovery } from './recovery.js';
import { followRevisions, withoutFlight, type Revision } from '../history/revisions.js';
import type { Findings, Row } from './row.js';
import { severityOf, tagsOf } from './tags.js';

/** All that is remembered of one Deployment. */
export interface DeploymentRecord {
  notes: Notes;
  recovery: Recovery | null;
  incidents: Incidents | null;
  /** Oldest first. */
  revisions: readonly Revision[];
  row: Row;
}

/** Pure: it changes nothing that it is given. A first observation is always a list. */
export function step(
  record: DeploymentRecord | undefined,
  observation: Observation,
  settings: Settings,
): { record: DeploymentRecord; row: Row; events: RolloutEvent[] } {
  const notes = takeNotes(record, observation, settings);
  const { list } = notes;
  const before = record?.row ?? null;
  const state = stateOf(notes, settings);

  const recovery = followRecovery(record?.recovery ?? null, before, state, list);
  const incidents = followIncidents(record?.incidents ?? null, state, {
    list,
    outageGoesOn: state.servesNothing || mayBeBetweenCrashes(recovery),
    readsPods: settings.pods ?? false,
    podsDue: notes.podsDue,
  });
  // Here and below the spread comes last. Node 20 is ten times slower to add fields after one.
  const present = {
    recovering: isRecovering(recovery, incidents, state),
    troubleSince: followTrouble(list.isDump ? null : before, state, recovery),
    ...state,
  };
  const revisions = followRevisions(
    withChanges(record?.revisions ?? [], observation),
    before,
    present,
    list.previous === null,
  );

  const row = rowOf(present, revisions, notes, incidents);
  const next = { notes, recovery, incidents, revisions, row };
  return { record: next, row, events: eventsBetween(record, next, list.previous === null) };
}

/** Whether another list that shows the same objects would change nothing but the time of its row. */
export function isAtRest({ notes, recovery, incidents, row }: DeploymentRecord): boolean {
  const waits =
    recovery !== null ||
    Object.keys(incidents?.durations ?? {}).length > 0 ||
    notes.podsDue ||
    !!row.mute?.until;
  return row.quiet && !row.rolling && !waits && !notes.list.isDump;
}

/** Any two templates that have been compared may be those of a revision and of the one before it. */
function withChanges(revisions: readonly Revision[], observation: Observation): readonly Revision[] {
  if (observation.type !== 'templates' || typeof observation.comparison === 'string') return revisions;
  const changes = observation.comparison?.changes ?? null;
  return revisions.map((revision) =>
    pairOfRevision(revision) === observation.pair ? { ...revision, comparesWith: null, changes } : revision,
  );
}

type State = Omit<Findings, 'recovering' | 'troubleSince' | 'revisions' | 'rollback'>;

/** The notes as of their list, on the API server's clock, with the tags that follow from them. */
function stateOf(notes: Notes, settings: Settings): State {
  const { family, list, clock } = notes;
  const facts = factsOf(family);
  const shown = (time: number | null | undefined): number | null =>
    clusterTime(list.isDump ? { offset: 0 } : list, time ?? null);
  const readAt = list.isDump ? null : shown(list.to);
  const stall = clock?.stall;
  const runs = clock && !list.isDump && !facts.deployment.paused;
  const idleSince = stall?.idleSince ?? (runs ? idleSinceOf(clock) : null);
  const deadlineAt = stall?.since ?? (idleSince === null ? null : idleSince + deadlineOf(facts, settings));
  const pods = podFindingsOf(facts, notes.pods, settings.pods ?? false);
  const tags = tagsOf(facts, { stalled: !!stall, failing: pods.failing });
  const attempts = clock?.attempts ?? null;
  return {
    readAt,
    tags,
    severity: severityOf({ tags, ...facts }),
    quiet: tags.includes('quiet'),
    mute: muteOf(facts.deployment, settings.mutedNamespaces, readAt ?? list.wall),
    rolling: clock !== null,
    finished: clock === null && hasFinished(facts),
    stall: stall ? { reason: stall.reason, since: shown(stall.since) } : null,
    timing: {
      startedAt: shown(clock?.startedAt),
      lastProgressAt: list.isDump ? null : shown(clock?.gainedAt),
      idleSince: shown(idleSince),
      deadlineAt: list.isDump ? null : shown(deadlineAt),
    },
    sharedDeadline: shareOneDeadline(attempts) ? attempts.count : null,
    since: Object.fromEntries(Object.entries(notes.since).map(([tag, time]) => [tag, shown(time)])),
    lostPods: notes.lostPods,
    podLostAt: notes.podLostAt,
    awaitsPods: notes.podsDue && notes.triedAt.pods !== list.to,
    ...pods,
    ...facts,
  };
}

/** A new process did not see the outage, but the cluster may show that pods were lost after the rollout's end. */
function isRecovering(recovery: Recovery | null, incidents: Incidents | null, state: State): boolean {
  const outage = incidents?.durations.outage;
  if (!outage || !mayBeBetweenCrashes(recovery)) return false;
  return outage.longest !== null || regainedLostPods(state);
}

function rowOf(
  present: State & Pick<Findings, 'recovering' | 'troubleSince'>,
  oldestFirst: readonly Revision[],
  { templates }: Notes,
  incidents: Incidents | null,
): Row {
  // Only the current template can be in flight.
  const isCurrent = ({ setName }: Revision): boolean => setName === (present.newSet?.name ?? null);
  const revisions = oldestFirst.map((one) => (isCurrent(one) ? one : withoutFlight(one))).reverse();
  const rollback = revisions[0]?.outcome === 'in_flight' && revisions[0].returnsTo !== null;
  const findings: Findings = { revisions, rollback, ...present };
  const baseline = baselineOf(findings);
  const comparison =
    templates?.pair === pairOf({ baseline, deployment: present.deployment }) ? templates.comparison : null;
  const changes = comparison?.changes ?? null;
  const compared = { baseline, comparison, changes, ...recentRelease(findings), ...findings };
  return {
    incidents: incidents && { open: incidents.open, absent: incidents.absent },
    ...adviceIfNeeded(compared),
    ...compared,
  };
}

/** Identifies the two templates that `changes` compares. */
export function pairOf({ baseline, deployment }: Pick<Row, 'baseline' | 'deployment'>): string | null {
  return baseline && `${baseline.name} ${deployment.template.fingerprint}`;
}

/** The same for a revision whose changes are still to be read. */
export function pairOfRevision({ comparesWith, template }: Revision): string | null {
  return comparesWith && `${comparesWith} ${template.fingerprint}`;
}
