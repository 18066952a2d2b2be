// How each tool returns a Deployment to an earlier release.
import type { WayBack } from '../advice/way-back.js';
import { imagesOf, type Deployment, type Manager } from '../model/objects.js';
import { clip, inWords, printable, shellWord } from '../text/printable.js';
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

interface Named {
  namespace: string;
  name: string;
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
      `argocd app ${verb} ${argument(manager.release?.replace('_', '/') ?? '')}`;
    return [
      revertInGit(to, manager),
      {
        caption:
          'End the bad sync if it is still running, since Argo CD refuses another until then. If it has ended, this only says so.',
        command: `${app('terminate-op')}; ${app('wait')} --operation --timeout 60`,
      },
      { caption: 'Sync the application, unless it syncs by itself.', command: app('sync') },
      ...resume(to),
      ...stopgap(to, 'Argo CD undoes it at the next sync, and at once if self-heal is on'),
    ];
  },
  flux_kustomize: (to, manager) => [
    revertInGit(to, manager),
    {
      caption: 'Have Flux apply it now.',
      command: `flux -n ${shellWord(manager.namespace ?? 'flux-system')} reconcile kustomization ${argument(manager.release ?? '')} --with-source`,
    },
    ...resume(to),
    ...stopgap(to, 'Flux undoes it when it next reconciles'),
  ],
  flux_helm: (to, { release, namespace }) => [
    {
      caption: `Revert the change to the Flux HelmRelease ${[namespace, release].filter(Boolean).join('/')} in Git, so that it gives ${to.release} again. A rollback with Helm or kubectl is only a stopgap, which Flux may undo.`,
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

/** `command` is kubectl's, whichever tool manages the Deployment. `brief` is for a notification. */
export function stepsBack(row: Row): { steps: Step[]; command: string; brief: string } | null {
  const { wayBack } = row.advice;
  if (!wayBack) return null;
  const to = { ...wayBack, deployment: row.status.deployment, release: describeRelease(row, wayBack.set) };
  const steps = (to.tool ? STEPS[to.tool.kind](to, to.tool) : withKubectl(to)).map(
    ({ caption, command }, index) => ({
      caption: printable([caption, ...(index === 0 ? describeWarnings(row) : [])].join(' ')),
      command,
    }),
  );
  return { steps, command: commandOf(to), brief: printable(inBrief(to)) };
}

/** The command itself, or else one sentence. */
function inBrief(to: Return): string {
  const { tool, deployment } = to;
  if (!tool) return commandOf(to);
  const paused = deployment.paused ? ' Then resume the Deployment.' : '';
  if (tool.kind !== 'helm') return `${STEPS[tool.kind](to, tool)[0]?.caption ?? ''}${paused}`;
  const force = to.others.length > 0 ? ', on Helm 4 with --force-conflicts' : '';
  return `Run "${helm(to, tool, 'history')}". ${findNumber(to, tool)} Then run "${helm(to, tool, 'rollback')} NUMBER"${force}.${paused}`;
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
  const who = clip(inWords(to.others), 120);
  return byHand(to, `Use kubectl, since ${who} has changed it outside ${manager.tool}.${conflict}`);
}

/** kubectl refuses to undo a paused Deployment, and resuming it first would let the bad release spread. */
function byHand(to: Return, note?: string): Step[] {
  const { deployment, set, revision, release, mayBePruned } = to;
  const caption = (what: string): string =>
    [
      what,
      note,
      mayBePruned.length > 0 &&
        `It needs ${inWords(mayBePruned)}, so check first that nothing has pruned that.`,
    ]
      .filter(Boolean)
      .join(' ');
  if (!deployment.paused)
    return [
      {
        caption: caption(`Go back to ${release}.`),
        command: `${kubectl(deployment, 'rollout undo')} --to-revision=${revision}`,
      },
    ];

  const template = `kubectl -n ${shellWord(deployment.namespace)} get ${shellWord(`replicaset/${set.name}`)} -o jsonpath='{.spec.template}'`;
  const dropHash =
    set.podKeys?.hash === null
      ? ''
      : ',{"op":"remove","path":"/spec/template/metadata/labels/pod-template-hash"}';
  const patch = `'[{"op":"replace","path":"/spec/template","value":'"$(${template})"'}${dropHash}]'`;
  return [
    {
      caption: caption(`While it is still paused, give it the template of ${release} again.`),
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
      ? `${clip(inWords(to.others), 120)} changed it too, so on Helm 4 add --force-conflicts.`
      : 'If Helm 4 reports a conflict, --force-conflicts overwrites what others have set, such as the number of replicas.';
  const deployed = to.goodAt === null ? '' : `, deployed at ${dateInWords(to.goodAt)}`;
  // A fix that was made by hand leaves no mark once Helm has written over it.
  const orElse =
    to.onlyConfiguration || to.deployment.paused
      ? ''
      : ` If it does not, run "${commandOf(to)}" instead, and stop there.`;
  return [
    {
      caption: `The last good template is ${to.release}${deployed}. List Helm's releases. Their numbers are not the Deployment's, and -o yaml shows the zone of their times.`,
      command: helm(to, manager, 'history'),
    },
    {
      caption: `${findNumber(to, manager)}${orElse}`,
      command: null,
    },
    { caption: `Run "${helm(to, manager, 'rollback')} NUMBER". ${force}`, command: null },
    ...resume(to),
  ];
}

/**
 * A retried upgrade leaves no trace in the Deployment, and nor does a good one that changed only a Secret or the
 * number of replicas. So only the time of the first bad release finds the last good one.
 */
function findNumber(to: Return, manager: Manager): string {
  const which =
    to.badAt === null
      ? 'NUMBER is the last release before the bad change.'
      : `The bad release is the last one from no later than ${dateInWords(to.badAt)}. NUMBER is the one before it, passing over any that failed.`;
  return `${which} Check that "${helm(to, manager, 'get manifest')} --revision NUMBER" has ${imagesToCheck(to)}.`;
}

function imagesToCheck({ set, deployment }: Return): string {
  const [good, current] = [imagesOf(set.template), imagesOf(deployment.template)];
  const changed = good.filter((image) => !current.includes(image));
  return inWords((changed.length > 0 ? changed : good.slice(0, 1)).map(clipImage), 3);
}

function helm({ deployment }: Return, { release, namespace }: Manager, verb: string): string {
  return `helm -n ${shellWord(namespace ?? deployment.namespace)} ${verb} ${argument(release ?? '')}`;
}

function revertInGit(to: Return, manager: Manager): Step {
  return {
    caption: `Revert the change in Git, so that ${describeManager(manager)} deploys ${to.release} again.`,
    command: null,
  };
}

function stopgap(to: Return, warning: string): Step[] {
  const steps = to.onlyConfiguration ? [] : byHand(to, `This is a stopgap: ${warning}.`);
  return steps.map(({ caption, command }, index) => ({
    caption: index === 0 ? `Only if Git cannot be changed now: ${caption}` : `After that stopgap: ${caption}`,
    command,
  }));
}

function resume({ deployment }: Return): Step[] {
  const caption = 'Resume the Deployment, now that it has the good template.';
  return deployment.paused ? [{ caption, command: kubectl(deployment, 'rollout resume') }] : [];
}

/** Anyone who can annotate a Deployment chooses these names, so one must not pass for a flag. */
function argument(name: string): string {
  return shellWord(name.replace(/^-+/, ''));
}

export function kubectl({ namespace, name }: Named, verb: string): string {
  return `kubectl -n ${shellWord(namespace)} ${verb} ${shellWord(`deployment/${name}`)}`;
}

export function describeManager({ tool, release }: Pick<Manager, 'tool' | 'release'>): string {
  return release === null ? tool : `${tool} (${release})`;
}
