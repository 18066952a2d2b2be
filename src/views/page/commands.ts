// Commands to copy. They are shown and never run.
import { selectorText } from '../../model/selector.js';
import { kubectlIn, shellWord } from '../../text/printable.js';
import type { Row } from '../../track/row.js';
import { lookAtPod } from '../../words/causes.js';
import { kubectl, type Step } from '../../words/steps.js';
import { html, type Html } from './html.js';

/** Commands that change the cluster are set apart from those that read. */
export function changingCommands(list: string, lead: string, steps: readonly Step[]): Html {
  return html`<div class="acts">
    <p>${lead} This changes the cluster.</p>
    <ol class="commands">
      ${steps.map((step) => commandItem(list, step))}
    </ol>
  </div>`;
}

/** The id follows the command, so that an update never leaves the focus on the button of another. */
function commandItem(list: string, { caption, command }: Step): Html {
  return html`<li>
    <p>${caption}</p>
    ${
      command !== null &&
      html`<div>
        <code>${words(command)}</code
        ><button id="${list}:${command.replace(/\s/g, '_')}" type="button" class="copy" aria-live="polite">
          Copy
        </button>
      </div>`
    }
  </li>`;
}

/** A line that broke after the dashes of `--to-revision` would be retyped wrongly. */
function words(command: string): Html[] {
  return command.split(/( +)/).map((word) => (word.trim() ? html`<span>${word}</span>` : html`${word}`));
}

export function readOnlyCommands({ status: { deployment, newSet }, diagnosis: { cause } }: Row): Html {
  const inNamespace = kubectlIn(deployment.namespace);
  const hash = newSet?.podKeys?.hash;
  const selector = [selectorText(deployment.selector), hash && `pod-template-hash=${hash}`].filter(Boolean);
  const pods = `-l ${shellWord(selector.join())}`;
  const one = cause && lookAtPod(deployment.namespace, cause);
  const steps = {
    ...(one && { [one.caption.replace(/:$/, '')]: one.command }),
    [hash ? 'See the pods of the current revision' : 'See its pods']: `${inNamespace} get pods ${pods}`,
    'See their events': `${inNamespace} describe pods ${pods}`,
    'Read their logs': `${inNamespace} logs ${pods} --all-containers --prefix --tail=50`,
    "See the Deployment's events": kubectl(deployment, 'describe'),
    'List its revisions': kubectl(deployment, 'rollout history'),
  };
  return html`<p class="note">These commands only read.</p>
    <ul class="commands">
      ${Object.entries(steps).map(([caption, command]) => commandItem('look', { caption, command }))}
    </ul>`;
}
