// A rollout of the history in plain words, the same on the page and in the terminal.
import { incidentsAgainst, incidentsSoonAfter, undoneBy } from '../advice/failed.js';
import { gravestOf, lastBlame } from '../advice/record.js';
import { durationOf, type Outcome, type Revision } from '../history/revision.js';
import { timeIn } from '../history/since.js';
import { allContainers, containerIn, imagesOf } from '../model/objects.js';
import type { Change } from '../model/template.js';
import { span } from '../text/time.js';
import type { Row } from '../track/row.js';
import { CAUSE_WORDS, causeDetail } from './causes.js';
import { clipImage, describeChange, describeNewImage, isImageChange } from './changes.js';
import { describeEnd, describeLength, INCIDENT_WORDS } from './incidents.js';

export const OUTCOME_WORDS: Record<Outcome | 'unknown', string> = {
  in_flight: 'under way',
  completed: 'completed',
  rolled_back: 'rolled back unfinished',
  superseded: 'replaced unfinished',
  unknown: 'end not recorded',
};

export function describeKind({ kind, returnsTo }: Revision): string {
  const words = { release: 'Release', restart: 'Restart', rollback: 'Rollback' };
  const name = kind ? words[kind] : returnsTo === null ? 'Rollout' : 'Return';
  return returnsTo === null ? name : `${name} to ${returnsTo}`;
}

export function describeEach(changes: readonly Change[], nameContainers: boolean): string[] {
  if (changes.length === 0) return ['nothing changed'];
  return changes.map((change) =>
    isImageChange(change) && change.from !== null && change.to !== null
      ? describeNewImage(change.from, change.to)
      : describeChange(change, nameContainers),
  );
}

/** One entry for each change. The sets show which images changed even where the templates were not compared. */
export function describeChanged({ number, kind, changes, template }: Revision, { revisions }: Row): string[] {
  if (kind === 'restart') return ['a restart, and nothing else'];
  if (number === 1) return imagesOf(template).map((image) => `first release: ${clipImage(image)}`);
  const containers = allContainers(template);
  if (changes) return describeEach(changes, containers.length > 1);
  const before = (number === null ? revisions[1] : revisions.find((other) => other.number === number - 1))
    ?.template;
  const images = containers.flatMap(({ name, image }) => {
    const was = before && containerIn(before, name)?.image;
    return was && was !== image ? describeNewImage(was, image) : [];
  });
  return [...images, images.length > 0 ? 'Other changes not read' : 'Not read'];
}

/** One that is under way and in trouble says so, in the words of the list. */
export function describeOutcome({ outcome }: Revision, { tags }: Row): string {
  const state = (['failing', 'stalled', 'blocked', 'paused'] as const).find((tag) => tags.includes(tag));
  return `${OUTCOME_WORDS[outcome ?? 'unknown']}${outcome === 'in_flight' && state ? `, ${state}` : ''}`;
}

/** What else there is to say of how it went: its length, the gravest incident around it, and how that ended. */
export function outcomeNotes(revision: Revision, row: Row): string[] {
  const seconds = durationOf(revision);
  const against = incidentsAgainst(revision, row);
  const incident = gravestOf(against.length > 0 ? against : incidentsSoonAfter(revision, row));
  const { cause, suspect } =
    (incident && (incident.record.blames[revision.number ?? 0] ?? lastBlame(incident))) ?? {};
  const downFor = timeIn('down', revision, row);
  const notes = [
    seconds !== null && `took ${span(seconds * 1000)}`,
    cause && `${CAUSE_WORDS[cause.reason].title.toLowerCase()}: ${causeDetail(cause)}`,
    suspect && suspect.kind !== 'release' && `the suspect is the ${suspect.kind}, not the release`,
    incident &&
      `${INCIDENT_WORDS[incident.kind].title} for ${describeLength(incident, row.status.list.to)}, ${describeEnd(incident)}`,
    !incident &&
      downFor >= 1000 &&
      row.status.deployment.strategy.type === 'Recreate' &&
      revision.number !== 1 &&
      `nothing serving for ${span(downFor)}`,
    revision.outcome !== 'rolled_back' &&
      incident?.record.endedBy !== 'rollback' &&
      undoneBy(revision, row) &&
      'then rolled back',
  ];
  return notes.flatMap((note) => note || []);
}
