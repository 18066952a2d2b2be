// Names a release by the images that set it apart.
import {
  allContainers,
  containerIn,
  type Container,
  type ReplicaSet,
  type Template,
} from '../model/objects.js';
import type { Change } from '../model/template.js';
import type { Row } from '../track/row.js';
import { clipImage } from './changes.js';

const MOST_IMAGES = 8;

/** One template's counterpart of the container whose image the rollout changes; its first one if none does. */
export function releaseContainer(row: Row, template: Template): Container | undefined {
  const [changed = row.status.deployment.template.containers[0]] = row.rollout ? changedContainers(row) : [];
  return containerIn(template, changed?.name) ?? template.containers[0];
}

/** For example `revision 6 (api:2.3)`. Images are left out where they are the current template's too. */
export function describeRelease(row: Row, set: ReplicaSet): string {
  const name = set.revision === null ? `ReplicaSet ${set.name}` : `revision ${set.revision}`;
  const images = describeImage(row, set.template);
  return images === describeImage(row, row.status.deployment.template) ? name : `${name} (${images})`;
}

/** For example `checkout:1.4.3`, `envoy:1.31 in container proxy`, or `checkout:1.4.3, envoy:1.31`. */
export function describeImage(row: Row, template: Template): string {
  const changed = row.advice.followsRelease ? changedContainers(row) : [];
  const own = changed.slice(0, MOST_IMAGES).flatMap(({ name }) => containerIn(template, name) ?? []);
  const [first = template.containers[0], ...others] = own;
  if (!first) return 'no image';
  if (others.length === 0 && first !== template.containers[0])
    return `${imageOf(first, row)} in container ${first.name}`;
  const more = changed.length > MOST_IMAGES ? ` and ${changed.length - MOST_IMAGES} more` : '';
  return `${[first, ...others].map((container) => imageOf(container, row)).join(', ')}${more}`;
}

/** What the release changed. An old release is not what went wrong, so its changes are left out. */
export function releaseChanges({ advice: { followsRelease, comparison } }: Row): Change[] {
  return (followsRelease ? comparison?.changes : null) ?? [];
}

export function hasSeveralContainers(row: Row): boolean {
  return allContainers(row.status.deployment.template).length > 1;
}

function changedContainers(row: Row): Container[] {
  const olds = comparedWith(row);
  return allContainers(row.status.deployment.template).filter(({ name, image }) =>
    olds.some((old) => containerIn(old, name)?.image !== image),
  );
}

/** The newest old sets and the oldest, which is the likeliest to serve. There can be thousands between. */
function comparedWith({ status: { oldSets } }: Row): Template[] {
  return [...oldSets.slice(0, 2), ...oldSets.slice(-1)].map((set) => set.template);
}

/** Without its registry and path, unless only they differ. */
function imageOf({ name, image }: Container, row: Row): string {
  const shorten = (whole: string): string => clipImage(whole.slice(whole.lastIndexOf('/') + 1));
  const ambiguous = [row.status.deployment.template, ...comparedWith(row)].some((template) => {
    const other = containerIn(template, name)?.image;
    return other !== undefined && other !== image && shorten(other) === shorten(image);
  });
  return ambiguous ? clipImage(image) : shorten(image);
}
