// Ordinary incidents, by what is truly at fault. The labels are model-labelled. They come from what each story
// does, and not from what the program can find out.
//
// `truth` is a kind of suspect, or null where nothing is at fault. `environment` also means "not the release".
// `play` returns the name of the node, if one is at fault.
// `noWayBack` says why going back would do harm. `neverBackTo` is a revision that is bad, or long out of date.
// `alsoRight` is for an edit to a ConfigMap or Secret that leaves no mark. "Not the release" is right for that too.
// `except` gives, by name, the labels of a Deployment whose trouble has a cause of its own.
import { CONFIGURATION } from './incidents/configuration.ts';
import { ENVIRONMENT } from './incidents/environment.ts';
import { NODE } from './incidents/node.ts';
import { NOTHING } from './incidents/nothing.ts';
import { RELEASE } from './incidents/release.ts';

export const INCIDENTS = [
  ['release', RELEASE],
  ['configuration', CONFIGURATION],
  ['node', NODE],
  ['environment', ENVIRONMENT],
  [null, NOTHING],
].flatMap(([truth, group]) =>
  Object.entries(group).map(([name, incident]) => ({ name, truth, ...incident })),
);
