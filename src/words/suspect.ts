// The suspect and its evidence in one sentence. It holds nothing that moves by itself, since alerts carry it in a label.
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
const missingIn = ({ diagnosis: { cause } }: Row): string =>
  cause?.missing ? describeMissing(cause.missing) : '';
const stillServes = ({ advice: { baseline } }: Row): string =>
  baseline?.ready ? `, and ${nameOf(baseline.revision)} still serves` : '';

const detailOf = ({ diagnosis: { cause } }: Row): string =>
  cause ? causeDetail({ ...cause, restarts: 0 }) : '';
const andItReads = ({ advice }: Row): string => {
  const names = namesIn(advice.compared?.comparison?.reads ?? []);
  return names.length > 0 ? `, and the pods read ${inWords(names)}` : '';
};

/** Each is a clause, which follows "The suspect is the release:". */
const EVIDENCE: Record<Suspect['because'], (suspect: Suspect, row: Row) => string> = {
  wider_outage: () => 'several Deployments lost pods in the same minute, at least two with no recent release',
  injected: ({ name = '' }) =>
    `container ${name} fails, and was added to its pods by a webhook, not by the template`,
  one_node: ({ name = '' }) =>
    `every failing pod is on ${name}, and a pod of the same template that started no earlier serves on another node`,
  node_says_so: ({ name = '' }, row) => `every failing pod is on ${name}, and ${detailOf(row)}`,
  nodes_not_ready: () => 'pods whose containers are ready are on nodes that are not',
  new_image: ({ revision }, row) => `${nameOf(revision)} asks for a new image, and ${detailOf(row)}`,
  image_is_gone: ({ name = 'its registry' }) => `${name} no longer has an image that pods have run`,
  new_source: ({ revision }, row) =>
    `${nameOf(revision)} changed the image's repository or the login to it, and ${detailOf(row)}`,
  registry: ({ name = 'its registry' }, row) =>
    `pulls from ${name} fail, since ${detailOf(row)}, and no release changed the repository or the login`,
  newly_needed: ({ revision }, row) => `${missingIn(row)}, and only ${nameOf(revision)} needs it`,
  needed_before: (_, row) => `${missingIn(row)}, and it was not this release that asked for it`,
  served_with_it: (_, row) => `${missingIn(row)}, and this template has served with it`,
  new_volume: ({ revision }, row) => `${detailOf(row)}, and ${nameOf(revision)} changed that volume`,
  volume: (_, row) => `${detailOf(row)}, and no release changed that volume`,
  held({ name }, { status: { deployment } }) {
    const most = deployment.strategy.type === 'Recreate' ? '' : deployment.strategy.maxUnavailable;
    return `the old pods hold ${name ?? 'every place that fits'}, and none stops until a new one serves, since maxUnavailable ${most} comes to no pod`;
  },
  new_demand: ({ revision }) =>
    `no node fits, and ${nameOf(revision)} changed what the scheduler complains of`,
  no_room: () => 'no node fits, and no release changed what the scheduler complains of',
  network: () => "its pods' network cannot be set up on more than one node",
  other_build: () => 'the pods that fail run another digest of the same image tag than those that serve',
  long_after_release: (_, row) =>
    `the trouble began more than an hour after the last release${andItReads(row)}`,
  before_this_release: () =>
    'the trouble began before this release, and more than an hour after the one before',
  earlier_fails_too: ({ revision }) => `${nameOf(revision)} had served, and its pods fail too`,
  return_fails_too: ({ revision }) =>
    `${nameOf(revision)} has served before, and fails too now that it is back`,
  only_marks(_, row) {
    const { baseline, comparison } = row.advice;
    const marks = [...new Set(onlyMarks(comparison?.changes))].map((mark) => MARK_WORDS[mark]);
    return `the template differs from ${nameOf(baseline?.revision)} only by ${inWords(marks)}${andItReads(row)}`;
  },
  began_with_release: ({ revision }, row) =>
    `the trouble began with ${nameOf(revision)}, which changed the template${stillServes(row)}`,
  began_after_release: ({ revision }, row) =>
    `the trouble began within an hour of the release of ${nameOf(revision)}, which changed the template${stillServes(row)}`,
};

/** As the JSON gives it. */
export function suspectInWords(row: Row): { kind: string; name: string | null; evidence: string } | null {
  const { suspect } = row.advice;
  if (!suspect) return null;
  const { kind, name = null, because, revision } = suspect;
  const evidence = `${EVIDENCE[because](suspect, row).replace(/^./, (first) => first.toUpperCase())}.`;
  return { kind, name: kind === 'release' ? nameOf(revision) : name, evidence };
}

/** The first sentence of every view. */
export function describeSuspect(row: Row): string | null {
  const { suspect } = row.advice;
  const article = suspect?.kind === 'node' ? 'a' : 'the';
  return suspect && `The suspect is ${article} ${suspect.kind}: ${EVIDENCE[suspect.because](suspect, row)}.`;
}
