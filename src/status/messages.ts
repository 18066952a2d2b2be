// The few words that follow a cause. A kubelet's message can quote a command, an expanded variable or a signed
// URL, so none is passed on: it is only matched against phrases that are known.
import { clip, plural } from '../text/printable.js';
import type { PodContainer } from '../model/pod.js';
import type { Reference } from '../model/template.js';

export const NO_SUCH_IMAGE = 'the registry has no such image';

/** The first that matches a waiting container's reason and message gives the detail. */
const PHRASES: readonly (readonly [RegExp, string])[] = [
  [/^InvalidImageName/, 'the image name is not valid'],
  [/^ErrImageNeverPull/, 'the image is not on the node, and its pull policy is Never'],
  [
    /runAsNonRoot and image has non-numeric user/,
    "runAsNonRoot is set, and the image's user is not a number",
  ],
  [
    /runAsNonRoot and image will run as root|breaks non-root policy/,
    'runAsNonRoot is set, and it would run as root',
  ],
  [/no command specified/, 'neither the image nor the template gives a command'],
  [/no match for platform|no matching manifest/, "the image is not built for the node's platform"],
  [/toomanyrequests|Too Many Requests|QPS exceeded/, 'pulls are being rate-limited'],
  [/unauthorized|forbidden|access denied|authorization failed|no basic auth/i, 'the registry refuses access'],
  [/x509: /, "the registry's certificate is not trusted"],
  [/no such host|connection refused|i\/o timeout|is unreachable/, 'the registry cannot be reached'],
  [/no space left on device/, "the node's disk is full"],
  [/Pull.*(: not found|manifest unknown|code = NotFound)/, NO_SUCH_IMAGE],
];

export function missingIn(message: string): Reference | null {
  const said = clip(message, 4000);
  const [, key, kind, holder] =
    /couldn't find key ([\w.-]+) in (Secret|ConfigMap) [\w-]+\/([\w.-]+)/.exec(said) ?? [];
  if (key && kind && holder) return { object: `${kind} ${holder}`, key };
  const [, lowercase, name] = /\b(secret|configmap) "([\w.-]+)" not found/.exec(said) ?? [];
  return name ? { object: `${lowercase === 'secret' ? 'Secret' : 'ConfigMap'} ${name}`, key: null } : null;
}

export function describeMissing({ object, key }: Reference): string {
  return key === null ? `${object} does not exist` : `${object} has no key ${key}`;
}

export function waitingDetail({ reason, message }: { reason: string; message: string }): string {
  const missing = missingIn(message);
  if (missing) return describeMissing(missing);
  const said = `${reason} ${clip(message, 4000)}`;
  for (const [pattern, detail] of PHRASES) {
    const match = pattern.exec(said);
    if (match) return match[0].replace(pattern, detail);
  }
  return `the kubelet reports ${reason}`;
}

export function crashDetail({ ended, previous, restarts, memoryLimit }: PodContainer): string {
  const run = ended ?? previous;
  const count = plural(restarts, 'restart');
  const limit = memoryLimit ? `${memoryLimit.ofPod ? 'pod ' : ''}limit ${memoryLimit.amount}` : 'no limit';
  if (run?.reason === 'OOMKilled') return `${limit}, ${count}`;
  if (run?.reason === 'StartError' || run?.reason === 'ContainerCannotRun')
    return `its command cannot be started, ${count}`;
  return run && run.exitCode !== null ? `exit code ${run.exitCode}, ${count}` : count;
}

/** The scheduler's first sentence counts the nodes by what is wrong with them. The rest is about preemption. */
export function schedulerDetail(message: string): string {
  return clip(message.split(/\.(?:\s|$)/, 1)[0] ?? '', 240) || 'the scheduler gives no reason';
}
