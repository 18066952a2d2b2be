// Reads the kubelet's and the scheduler's messages into fields. A kubelet's message can quote a command, an expanded
// variable or a signed URL, so none is passed on: it is only matched against phrases that are known.
import type { Reference } from '../model/template.js';
import { clip } from '../text/printable.js';

const LONGEST_READ = 4000;

/** The first that matches a waiting container's reason and message counts. */
const PHRASES = {
  invalid_image_name: /^InvalidImageName/,
  never_pulled: /^ErrImageNeverPull/,
  user_not_numeric: /runAsNonRoot and image has non-numeric user/,
  runs_as_root: /runAsNonRoot and image will run as root|breaks non-root policy/,
  no_command: /no command specified/,
  wrong_platform: /no match for platform|no matching manifest/,
  registry_throttles: /toomanyrequests|Too Many Requests|QPS exceeded/,
  registry_refuses: /unauthorized|forbidden|access denied|authorization failed|no basic auth/i,
  registry_untrusted: /x509: /,
  registry_unreachable:
    /no such host|connection refused|i\/o timeout|is unreachable|no route to host|TLS handshake timeout|: 50[0234] /,
  disk_full: /no space left on device/,
  no_such_image: /Pull.*(: not found|manifest unknown|code = NotFound)/,
};
export type Phrase = keyof typeof PHRASES;

export function phraseIn({ reason, message }: { reason: string; message: string }): Phrase | undefined {
  const said = `${reason} ${clip(message, LONGEST_READ)}`;
  return (Object.keys(PHRASES) as Phrase[]).find((phrase) => PHRASES[phrase].test(said));
}

export function missingIn(message: string): Reference | undefined {
  const said = clip(message, LONGEST_READ);
  const [, key, kind, holder] =
    /couldn't find key ([\w.-]+) in (Secret|ConfigMap) [\w-]+\/([\w.-]+)/.exec(said) ?? [];
  if (key && kind && holder) return { object: `${kind} ${holder}`, key };
  const [, lowercase, name] = /\b(secret|configmap) "([\w.-]+)" not found/.exec(said) ?? [];
  if (!name) return undefined;
  return { object: `${lowercase === 'secret' ? 'Secret' : 'ConfigMap'} ${name}`, key: null };
}

/** What the scheduler says of a node that does not fit. */
const COMPLAINTS = {
  room: /Insufficient |Too many pods/,
  node_choice: /node affinity\/selector|match node selector/,
  taint: /taint/,
  other_pods: /pod (?:anti-)?affinity|pods anti-affinity/,
  spread: /topology spread/,
  ports: /free ports/,
  volume: /volume/i,
};
export type Complaint = keyof typeof COMPLAINTS;

export interface Verdict {
  quote: string;
  complaints: Complaint[];
  /** The resources that nodes are short of. */
  lacks: string[];
  missing: Reference | undefined;
}

/** The scheduler's first sentence counts the nodes by what is wrong with them. The rest is about preemption. */
export function schedulerVerdict(message: string): Verdict {
  const [sentence = ''] = clip(message, LONGEST_READ).split(/\.(?:\s|$)/, 1);
  const [, claim] = /persistentvolumeclaim "([\w.-]+)" not found/.exec(sentence) ?? [];
  return {
    quote: clip(sentence, 240),
    complaints: (Object.keys(COMPLAINTS) as Complaint[]).filter((one) => COMPLAINTS[one].test(sentence)),
    lacks: sentence.match(/(?<=Insufficient )[\w./-]+/g) ?? [],
    missing: claim ? { object: `PersistentVolumeClaim ${claim}`, key: null } : undefined,
  };
}
