// How each tool returns a Deployment to an earlier release.
import type { WayBack } from '../advice/way-back.js';
import { imagesOf, type Deployment, type Manager } from '../model/objects.js';
import { clip, inWords, kubectlIn, printable, shellWord } from '../text/printable.js';
import { dateInWords } from '../text/time.js';
import type { Row } from '../track/row.js';
import { clipImage } from './changes.js';
import { describeRelease } from './release.js';
import { describeWarnings } from './way-back.js';

export interface Step {
  caption: string;
  /** Null where a person must act, as in Git. */
  command: string | null;
}

interface Return extends WayBack {
  deployment: Deployment;
  /** For example `revision 6 (api:2.3)`. */
  release: string;
}

const STEPS: Record<Manager['kind'], (to: Return, manager: Manager) => Step[]> = {
  label: (to) => byHand(to),
  helm: withHelm,
  argo(to, manager) {
    // An application outside Argo CD's own namespace is tracked as `namespace_name`.
    const app = (verb: string): string =>
      `argocd app ${verb} ${argument(manager.release?.replace('_', '/') ?? 'APPLICATION')}`;
    const unnamed = manager.release === null ? ' Fill in APPLICATION from "argocd app list".' : '';
    const stopgap = {
      caption: `Only if Git cannot be changed now, go back with kubectl. This is a stopgap: Argo CD undoes it at the next sync, and at once if self-heal is on.${pruneWarning(to)}`,
      command: commandOf(to),
    };
    return [
      revertInGit(to, describeManager(manager)),
      {
        caption: `End the bad sync if it is still running, since Argo CD refuses another until then. If it has ended, this only says so.${unnamed}`,
        command: `${app('terminate-op')}; ${app('wait')} --operation --timeout 60`,
      },
      { caption: 'Sync the application, unless it syncs by itself.', command: app('sync') },
      ...resume(to),
      ...(to.onlyConfiguration ? [] : [stopgap]),
    ];
  },
  flux_kustomize: (to, manager) => withFlux(to, manager, 'Kustomization'),
  flux_helm: (to, manager) => withFlux(to, manager, 'HelmRelease'),
  // Flagger names its copy after the Canary's target, and waits for that copy unless it skips the analysis.
  flagger: (to, { release }) => [
    {
      caption: `Undo the change in Deployment ${to.deployment.name.replace(/-primary$/, '')}, which Flagger copies to this one, so that this one gets ${to.release} again. Flagger copies nothing while this one is not ready, so set skipAnalysis: true on Canary ${release ?? ''} in the same change, and remove that afterwards.`,
      command: null,
    },
    ...resume(to),
  ],
  operator: (to, manager) => [
    {
      caption: `Undo the change in ${describeManager(manager)}, which owns this Deployment, so that it gives ${to.release} again. Its operator would overwrite a rollback made with kubectl.`,
      command: null,
    },
    ...resume(to),
  ],
};

/** `command` is kubectl's, and null where a tool must do it. `brief` is for a notification. */
export function stepsBack(row: Row): { steps: Step[]; command: string | null; brief: string } | null {
  const { wayBack } = row.advice;
  if (!wayBack) return null;
  const to = { ...wayBack, deployment: row.status.deployment, release: describeRelease(row, wayBack.set) };
  const steps = (to.tool ? STEPS[to.tool.kind](to, to.tool) : withKubectl(to)).map(
    ({ caption, command }, index) => ({
      caption: printable([caption, ...(index === 0 ? describeWarnings(row) : [])].join(' ')),
      command,
    }),
  );
  return { steps, command: to.tool ? null : commandOf(to), brief: printable(inBrief(to)) };
}

/** The command itself, or else one sentence. */
function inBrief(to: Return): string {
  const { tool, deployment } = to;
  if (!tool) return commandOf(to);
  const paused = deployment.paused ? ' Then resume the Deployment.' : '';
  if (tool.kind !== 'helm') return `${STEPS[tool.kind](to, tool)[0]?.caption ?? ''}${paused}`;
  const force = to.others.length > 0 ? ', on Helm 4 with --force-conflicts' : '';
  const images = imagesToCheck(to);
  const check = images && ` Check that "${helm(to, tool, 'get manifest')} --revision NUMBER" has ${images}.`;
  return `Run "${helm(to, tool, 'history')}". ${findNumber(to)}${check} Then run "${helm(to, tool, 'rollback')} NUMBER"${force}.${paused}`;
}

function commandOf(to: Return): string {
  return byHand(to)
    .map(({ command }) => command)
    .join(' && ');
}

function withKubectl(to: Return): Step[] {
  const { manager } = to.deployment;
  if (!manager || manager.kind === 'label') return byHand(to);
  const conflict =
    manager.kind === 'helm' ? ' If the next Helm 4 upgrade reports a conflict, add --force-conflicts.' : '';
  const why =
    to.others.join() === 'argocd-server'
      ? "It was edited in Argo CD's UI, so there is no commit to revert."
      : `Use kubectl, since ${othersOf(to)} has changed it outside ${manager.tool}.`;
  return byHand(to, ` ${why}${conflict}`);
}

/** kubectl refuses to undo a paused Deployment, and resuming it first would let the bad release spread. */
function byHand(to: Return, note = ''): Step[] {
  const { deployment, set, revision, release } = to;
  const notes = `${note}${pruneWarning(to)}`;
  if (!deployment.paused)
    return [
      {
        caption: `Go back to ${release}.${notes}`,
        command: `${kubectl(deployment, 'rollout undo')} --to-revision=${revision}`,
      },
    ];

  const template = `${kubectlIn(deployment.namespace)} get ${shellWord(`replicaset/${set.name}`)} -o jsonpath='{.spec.template}'`;
  const dropHash =
    set.podKeys?.hash === null
      ? ''
      : ',{"op":"remove","path":"/spec/template/metadata/labels/pod-template-hash"}';
  const patch = `'[{"op":"replace","path":"/spec/template","value":'"$(${template})"'}${dropHash}]'`;
  return [
    {
      caption: `While it is still paused, give it the template of ${release} again.${notes}`,
      command: `${kubectl(deployment, 'patch')} --type=json -p ${patch}`,
    },
    ...resume(to),
  ];
}

/**
 * Not kubectl: its rollback leaves the release's other objects as they are, and takes over fields that the
 * next Helm 4 upgrade then fails on. Helm numbers its releases by itself, and keeps them in Secrets.
 */
function withHelm(to: Return, manager: Manager): Step[] {
  const force =
    to.others.length > 0
      ? `${othersOf(to)} changed the Deployment too, so on Helm 4 add --force-conflicts.`
      : 'If Helm 4 reports a conflict, --force-conflicts overwrites what others have set, such as the number of replicas.';
  const list = {
    caption: `List Helm's releases, to find the NUMBER of the last good one. ${findNumber(to)} Helm's numbers are not the Deployment's revisions.`,
    command: helm(to, manager, 'history'),
  };
  const rollBack = {
    caption: `Roll back to release NUMBER, which brings back ${to.release}. ${force}`,
    command: `${helm(to, manager, 'rollback')} NUMBER`,
  };
  const images = imagesToCheck(to);
  if (!images) return [list, rollBack, ...resume(to)];
  // A fix that was made by hand leaves no mark once Helm has written over it.
  const check = {
    caption: `Check that release NUMBER has ${images}. If it does not, skip to the last step.`,
    command: `${helm(to, manager, 'get manifest')} --revision NUMBER | grep -w image`,
  };
  const orElse = {
    caption: `Only if release NUMBER does not have ${images}, go back with kubectl instead.${pruneWarning(to)}`,
    command: commandOf(to),
  };
  return [list, check, rollBack, ...resume(to), orElse];
}

/**
 * A retried upgrade leaves no trace in the Deployment, and nor does a good one that changed only a Secret or the
 * number of replicas. So only the time of the first bad release finds the last good one.
 */
function findNumber({ badAt }: Return): string {
  return badAt === null
    ? 'NUMBER is the last release before the bad change.'
    : `The bad release is the last one from no later than ${dateInWords(badAt)}. NUMBER is the one before it, passing over any that failed. Add -o yaml to see the time zone of each.`;
}

/** Empty if no image changed, since the bad release would then pass the check too. */
function imagesToCheck({ set, deployment }: Return): string {
  const changed = imagesOf(set.template).filter((image) => !imagesOf(deployment.template).includes(image));
  return inWords(changed.map(clipImage), 3);
}

function helm({ deployment }: Return, { release, namespace }: Manager, verb: string): string {
  return `helm -n ${shellWord(namespace ?? deployment.namespace)} ${verb} ${argument(release ?? '')}`;
}

function withFlux(to: Return, { namespace, release }: Manager, kind: string): Step[] {
  const on = (verb: string): string =>
    `-n ${shellWord(namespace ?? 'flux-system')} ${verb} ${kind.toLowerCase()} ${argument(release ?? '')}`;
  // `--with-source` fetches only a HelmRelease's chart. Its values come through the Kustomization that its labels name.
  const label = '.metadata.labels.kustomize\\.toolkit\\.fluxcd\\.io';
  const fetchValues = {
    caption: 'Update the HelmRelease from Git. Skip this if no Kustomization applies it.',
    command: `flux $(kubectl ${on('get')} -o jsonpath='-n {${label}/namespace} reconcile kustomization {${label}/name}') --with-source`,
  };
  const apply = {
    caption: 'Have Flux apply the revert now. Flux may first wait for the bad release to time out.',
    command: `flux ${on('reconcile')} --with-source`,
  };
  const stopgap = {
    caption: `Only if Git cannot be changed now or Flux is too slow, suspend the ${kind} and go back with kubectl. This is a stopgap: Flux updates nothing in the ${kind} until you resume it.${pruneWarning(to)}`,
    command: `flux ${on('suspend')} && ${commandOf(to)}`,
  };
  const endStopgap = {
    caption: `After that stopgap, resume the ${kind} once "flux get all -A" shows that Flux has fetched the revert. Any sooner may bring the bad release back.`,
    command: `flux ${on('resume')}`,
  };
  return [
    revertInGit(to, `the Flux ${kind} ${[namespace, release].filter(Boolean).join('/')}`),
    ...(kind === 'HelmRelease' ? [fetchValues, apply] : [apply]),
    ...resume(to),
    ...(to.onlyConfiguration ? [] : [stopgap, endStopgap]),
  ];
}

function revertInGit(to: Return, deployer: string): Step {
  const also = to.others.length > 0 ? ` That may not undo what ${othersOf(to)} changed outside Git.` : '';
  const caption = `Revert the change in Git, so that ${deployer} deploys ${to.release} again.${also}`;
  return { caption, command: null };
}

function resume({ deployment }: Return): Step[] {
  const caption = 'Once the Deployment has the good template, resume it if it is still paused.';
  return deployment.paused ? [{ caption, command: kubectl(deployment, 'rollout resume') }] : [];
}

function pruneWarning({ mayBePruned: names }: Return): string {
  return names.length > 0 ? ` It needs ${inWords(names)}, so check first that nothing has pruned that.` : '';
}

function othersOf({ others }: Return): string {
  return clip(inWords(others), 120);
}

/** Anyone who can annotate a Deployment chooses these names, so one must not pass for a flag. */
function argument(name: string): string {
  return shellWord(name.replace(/^-+/, ''));
}

export function kubectl({ namespace, name }: Pick<Deployment, 'namespace' | 'name'>, verb: string): string {
  return `${kubectlIn(namespace)} ${verb} ${shellWord(`deployment/${name}`)}`;
}

export function describeManager({ tool, release }: Pick<Manager, 'tool' | 'release'>): string {
  return release === null ? tool : `${tool} (${release})`;
}
