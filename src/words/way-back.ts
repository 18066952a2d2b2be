// What to know before going back, or why there is no way back.
import type { NoWayBack, Warning } from '../advice/way-back.js';
import { rollingBackTo } from '../history/revision.js';
import { namesIn } from '../model/template.js';
import { inWords, plural, printable, shellWord } from '../text/printable.js';
import type { Row } from '../track/row.js';

const NOT_THE_RELEASE = 'Do not roll back: the release is not the suspect.';
const DEPLOY_GOOD = 'Deploy a version that is known to work.';

function servingPods({ status: { newSet } }: Row): string {
  return `the ${plural(newSet?.ready ?? 0, 'pod')} that ${newSet?.ready === 1 ? 'serves' : 'serve'}`;
}

const NO_WAY_BACK: Record<NoWayBack, string | ((row: Row) => string)> = {
  rollback_under_way:
    'The rollback is under way, and nothing shows that it has failed. Look at its pods if they do not start soon.',
  rollback_is_stuck:
    'This is already a rollback, and the revision that it left is not offered again. Find out why the pods fail.',
  wider_outage: 'Do not roll back: other Deployments lost pods in the same minute. Check what they share.',
  same_tag:
    'Do not roll back: that would pull the same tag, and so the same build. Deploy the good build by its digest or under a tag of its own.',
  suspect_is_node: ({ advice }) =>
    `Do not roll back: the node is the suspect. Check it: kubectl describe node ${shellWord(advice.suspect?.name ?? '')}`,
  suspect_is_environment({ advice: { suspect, compared } }) {
    const { because, name } = suspect ?? {};
    if (because === 'held')
      return 'Do not roll back: that only puts the problem off. Let an old pod stop first, with a maxUnavailable of 1 or the Recreate strategy, if it can do with a pod less.';
    if (because === 'no_room') return `${NOT_THE_RELEASE} Add or free a node that fits.`;
    if (name)
      return `${NOT_THE_RELEASE} Check ${because === 'injected' ? 'the webhook that adds ' : ''}${name}.`;
    const reads =
      because === 'long_after_release' ? namesIn(compared?.comparison?.reads ?? []).slice(0, 4) : [];
    return `${NOT_THE_RELEASE} Check ${inWords([...reads, 'its nodes', 'the services that it calls'])}.`;
  },
  suspect_is_configuration({ status, diagnosis: { cause }, advice }) {
    if (cause?.missing)
      return `${NOT_THE_RELEASE} Restore ${cause.missing.object} in namespace ${status.deployment.namespace}.`;
    const names = namesIn(advice.comparison?.reads ?? []);
    const what =
      names.length > 0 ? `what changed in ${inWords(names)}` : 'whatever the pods load as they start';
    return `Do not roll back: new pods of any release get the same configuration. Check ${what}.`;
  },
  no_recent_release:
    'Nothing shows that a release came shortly before this began, so none is offered to undo.',
  undoes_old_release: `The only revision left to offer would also undo a release that had served for over an hour. ${DEPLOY_GOOD}`,
  not_read_yet:
    'Its Pods or its changes have yet to be read, so it is not known whether going back would help.',
  same_template: ({ advice }) =>
    `Do not roll back: revision ${advice.baseline?.revision ?? 0} is the same but for a restart or a checksum.`,
  nothing_failed:
    'No container is failing now, so nothing shows that going back would help. Look at the pods and their nodes.',
  would_fail_alike: (row) =>
    `Nothing that changed explains the cause, so going back may replace ${servingPods(row)} with ones that fail in the same way. Mend the cause first.`,
  would_stop_pods: (row) =>
    `Going back to revision ${row.advice.baseline?.revision ?? 0} would first stop ${servingPods(row)}, since its strategy keeps none running. Find out first why the others fail.`,
  sets_not_read: 'The ReplicaSets were not read, so the earlier revisions are not known.',
  first_rollout: 'This is the first rollout, so there is no earlier revision to go back to.',
  none_left: `The cluster no longer has any earlier revision. ${DEPLOY_GOOD}`,
  none_good: `Every earlier revision that the cluster still has either failed or was rolled back, or was not seen to finish. ${DEPLOY_GOOD}`,
};

export function describeNoWayBack(row: Row): string | null {
  const words = row.advice.noWayBack && NO_WAY_BACK[row.advice.noWayBack];
  return words && printable(typeof words === 'string' ? words : words(row));
}

export function describeWarnings(row: Row): string[] {
  const { revision = 0, warnings = [] } = row.advice.wayBack ?? {};
  const words: Record<Warning, string> = {
    abandons_rollback: `This abandons the rollback${rollingBackTo(row) ? ' that is under way' : ''}.`,
    not_seen_serving: `Revision ${revision} was not seen serving, so check that it is a good one.`,
    short_lived: `Revision ${revision} was itself replaced within an hour, so check that it is a good one.`,
    not_proved: 'Nothing proves that the release is at fault, so this may not help.',
    may_only_be_slow: 'Nothing shows yet that the new pods have failed: they may only be slow to start.',
  };
  return warnings.map((warning) => words[warning]);
}
