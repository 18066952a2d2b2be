// The suspect and its evidence in one sentence.
import { blameOf, type Blame } from '../advice/record.js';
import type { Suspect } from '../advice/suspect-kinds.js';
import { onlyMarks, type Mark } from '../history/marks.js';
import { namesIn } from '../model/template.js';
import { inWords } from '../text/printable.js';
import type { Row } from '../track/row.js';
import { causeDetail, describeMissing } from './causes.js';

const MARK_WORDS: Record<Mark, string> = {
  restart: 'a restart',
  reloader: "a reloader's mark",
  checksum: 'a checksum of its configuration',
};

const nameOf = (revision: number | null | undefined): string =>
  revision ? `revision ${revision}` : 'the template before';
const missingIn = ({ cause }: Blame): string => (cause?.missing ? describeMissing(cause.missing) : '');
const stillServes = ({ baseline }: Blame): string =>
  baseline?.ready ? `, and ${nameOf(baseline.revision)} still serves` : '';

const detailOf = ({ cause }: Blame): string => (cause ? causeDetail({ ...cause, restarts: 0 }) : '');
const andItReads = ({ compared }: Blame): string => {
  const names = namesIn(compared?.comparison?.reads ?? []);
  return names.length > 0 ? `, and the pods read ${inWords(names)}` : '';
};

/** Each is a clause, which follows "The suspect is the release:". */
const EVIDENCE: Record<Suspect['because'], (suspect: Suspect, blame: Blame) => string> = {
  wider_outage: () => 'several Deployments lost pods in the same minute, at least two with no recent release',
  injected: ({ name = '' }) =>
    `container ${name} fails, and was added to its pods by a webhook, not by the template`,
  one_node: ({ name = '' }) =>
    `every failing pod is on ${name}, and a pod of the same template that started no earlier serves on another node`,
  node_says_so: ({ name = '' }, blame) => `every failing pod is on ${name}, and ${detailOf(blame)}`,
  nodes_not_ready: () => 'pods whose containers are ready are on nodes that are not',
  new_image: ({ revision }, blame) => `${nameOf(revision)} asks for a new image, and ${detailOf(blame)}`,
  image_is_gone: ({ name = 'its registry' }) => `${name} no longer has an image that pods have run`,
  new_source: ({ revision }, blame) =>
    `${nameOf(revision)} changed the image's repository or the login to it, and ${detailOf(blame)}`,
  registry: ({ name = 'its registry' }, blame) =>
    `pulls from ${name} fail, since ${detailOf(blame)}, and no release changed the repository or the login`,
  newly_needed: ({ revision }, blame) => `${missingIn(blame)}, and only ${nameOf(revision)} needs it`,
  needed_before: (_, blame) => `${missingIn(blame)}, and it was not this release that asked for it`,
  served_with_it: (_, blame) => `${missingIn(blame)}, and this template has served with it`,
  new_volume: ({ revision }, blame) => `${detailOf(blame)}, and ${nameOf(revision)} changed that volume`,
  volume: (_, blame) => `${detailOf(blame)}, and no release changed that volume`,
  held({ name }, { strategy }) {
    const most = strategy.type === 'Recreate' ? '' : strategy.maxUnavailable;
    return `the old pods hold ${name ?? 'every place that fits'}, and none stops until a new one serves, since maxUnavailable ${most} comes to no pod`;
  },
  new_demand: ({ revision }) =>
    `no node fits, and ${nameOf(revision)} changed what the scheduler complains of`,
  no_room: () => 'no node fits, and no release changed what the scheduler complains of',
  network: () => "its pods' network cannot be set up on more than one node",
  other_build: () => 'the pods that fail run another digest of the same image tag than those that serve',
  long_after_release: (_, blame) =>
    `the trouble began more than an hour after the last release${andItReads(blame)}`,
  before_this_release: () =>
    'the trouble began before this release, and more than an hour after the one before',
  earlier_fails_too: ({ revision }) => `${nameOf(revision)} had served, and its pods fail too`,
  return_fails_too: ({ revision }) =>
    `${nameOf(revision)} has served before, and fails too now that it is back`,
  only_marks(_, blame) {
    const { baseline, comparison } = blame;
    const marks = [...new Set(onlyMarks(comparison?.changes))].map((mark) => MARK_WORDS[mark]);
    return `the template differs from ${nameOf(baseline?.revision)} only by ${inWords(marks)}${andItReads(blame)}`;
  },
  began_with_release: ({ revision }, blame) =>
    `the trouble began with ${nameOf(revision)}, which changed the template${stillServes(blame)}`,
  began_after_release: ({ revision }, blame) =>
    `the trouble began within an hour of the release of ${nameOf(revision)}, which changed the template${stillServes(blame)}`,
};

/** As the JSON gives it. */
export function suspectInWords(blame: Blame): { kind: string; name: string | null; evidence: string } | null {
  const { suspect } = blame;
  if (!suspect) return null;
  const { kind, name = null, because, revision } = suspect;
  const evidence = `${EVIDENCE[because](suspect, blame).replace(/^./, (first) => first.toUpperCase())}.`;
  return { kind, name: kind === 'release' ? nameOf(revision) : name, evidence };
}

export function describeBlame(blame: Blame): string | null {
  const { suspect } = blame;
  const article = suspect?.kind === 'node' ? 'a' : 'the';
  return (
    suspect && `The suspect is ${article} ${suspect.kind}: ${EVIDENCE[suspect.because](suspect, blame)}.`
  );
}

/** The first sentence of every view. */
export function describeSuspect(row: Row): string | null {
  return describeBlame(blameOf(row));
}
