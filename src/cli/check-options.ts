import { UNTIL } from '../gate/goal.js';
import { InputError } from '../text/input-error.js';
import { duration, oneOf, positiveDuration } from '../text/values.js';
import { ALL_TAGS } from '../track/tags.js';
import { listOf, repeats, toggle, type OptionTable, type Values } from './option-spec.js';
import type { CommonOptions } from './options.js';

/** An unset variable in `web:$TAG` would otherwise be waited for until time is up. */
function imageReference(text: string): string {
  if (!/^[a-z\d]([\w.:/@-]*[\w.-])?$/i.test(text))
    throw new InputError(`"${text}" is not an image, such as registry.example/shop/web:1.4.3`);
  return text;
}

/** A field stands for everything under it too, and `*` for any text. */
function fieldPattern(text: string): RegExp {
  const pattern = text.split('*').map((part) => part.replace(/[^\w/-]/g, '\\$&'));
  return new RegExp(`^${pattern.join('.*')}(?:$|[.[])`);
}

/** Only a gate can fail on this. It is no tag. */
export const UNTRIED = 'untried';

const ALWAYS = {
  output: {
    flags: '-o, --output <format>',
    help: 'line, table, json or markdown',
    parse: oneOf(['line', 'table', 'json', 'markdown'] as const),
    fallback: 'line',
  },
  findings: { flags: '--findings', help: 'print only rows that are not quiet, and orphans', ...toggle },
  failOn: {
    flags: '--fail-on <tags>',
    help: 'exit 1 only for these tags, orphan_rs included, or with --wait untried; repeatable or comma-separated',
    parse: listOf(oneOf([...ALL_TAGS, UNTRIED] as const)),
    repeatable: true,
  },
  wait: {
    flags: '--wait',
    help: 'gate a deploy: list again until it has passed or failed, or time is up',
    ...toggle,
  },
} satisfies OptionTable;

/** These are refused without --wait. */
export const WAIT_ONLY = {
  files: {
    flags: '-f, --filename <path>',
    help: 'with --wait: the manifests that were applied, as a file, a directory or -; repeatable',
    ...repeats,
  },
  recursive: { flags: '-R, --recursive', help: 'with -f: read subdirectories too', ...toggle },
  allWorkloads: {
    flags: '--all-workloads',
    help: 'with -f: wait for its StatefulSets, DaemonSets and Jobs too, as by default',
    ...toggle,
  },
  noAllWorkloads: { flags: '--no-all-workloads', help: 'with -f: wait only for its Deployments', ...toggle },
  noPods: { flags: '--no-pods', help: 'with --wait: do not read Pods', ...toggle },
  noEvents: { flags: '--no-events', help: 'with --wait: do not read Events', ...toggle },
  ignored: {
    flags: '--ignore-field <field>',
    help: 'with -f: a field not to wait for, such as containers[*].resources; repeatable or comma-separated',
    parse: listOf(fieldPattern),
    repeatable: true,
  },
  images: {
    flags: '--expect-image <image>',
    help: 'with --wait: an image that some Deployment must have; repeatable or comma-separated',
    parse: listOf(imageReference),
    repeatable: true,
  },
  until: {
    flags: '--until <state>',
    help: 'with --wait: quiet, or rolled-out to pass whatever scaling follows the rollout',
    parse: oneOf(UNTIL),
    fallback: 'quiet',
  },
  soak: {
    flags: '--soak <duration>',
    help: 'with --wait: how long it must then keep its pods',
    parse: duration,
    fallback: '15s',
  },
  tolerate: {
    flags: '--tolerate <duration>',
    help: 'with --wait: how long pods may fail before that ends the wait',
    parse: duration,
    fallback: '0s',
  },
  timeout: {
    flags: '--timeout <duration>',
    help: 'with --wait: when to give up',
    parse: positiveDuration,
    fallback: '15m',
  },
  interval: {
    flags: '--interval <duration>',
    help: 'with --wait: pause between lists',
    parse: positiveDuration,
    fallback: '2s',
  },
} satisfies OptionTable;

export const CHECK = { ...ALWAYS, ...WAIT_ONLY };

export type CheckOptions = CommonOptions & Values<typeof CHECK>;
