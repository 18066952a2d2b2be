// Free text from the cluster can be very long, and can hold a secret. It passes through here on its way into the
// model. Each function bounds its text before a pattern sees it.
import { clip } from './printable.js';

/** A real image reference, condition message or annotation that we read is shorter than this. */
export const LONGEST_TEXT = 2000;

/** Hides the login in `ci:PASSWORD@host/web`. In a valid reference, only a digest follows an `@`. */
export function safeImage(image: string): string {
  if (!image.includes('@')) return clip(image, LONGEST_TEXT);
  // Clipping first could cut off the `@`, and leave the password.
  const digestAt = image.lastIndexOf('@sha');
  const hasDigest = digestAt > 0 && /^@sha\d+:\w+$/.test(clip(image.slice(digestAt), LONGEST_TEXT));
  const loginEnd = image.lastIndexOf('@', hasDigest ? digestAt - 1 : undefined);
  return clip(loginEnd < 0 ? image : `***${image.slice(loginEnd)}`, LONGEST_TEXT);
}

/** A flag, an assignment, or an address with a login. */
const ARGUMENT = /^['"]?-\w|--|=|^[^:]*:.*@(?!sha256:)/;

/** A change cause is often a whole command line. It is cut before the first word that could pass a value. */
export function safeChangeCause(cause: string): string {
  const words = clip(cause, LONGEST_TEXT).split(/\s+/);
  const cut = words.findIndex((word) => ARGUMENT.test(word));
  return clip((cut < 0 ? words : [...words.slice(0, cut), '…']).join(' '), 200);
}

/**
 * What follows these words can quote the object: a value in Go's or JSON's syntax after a validation error or a
 * failure to decode, and anything at all after the denial of a webhook or a policy. Nothing marks where it ends.
 */
const BEFORE_QUOTE =
  /(?:Invalid|Unsupported|Duplicate) value|Not found(?=:)|cannot be handled|denied (?:the request|request|one or more images)/;

/** A condition's message, which passes on the API server's refusal. It keeps who refused, and which field. */
export function safeMessage(message: string): string {
  const text = clip(message, LONGEST_TEXT);
  const found = BEFORE_QUOTE.exec(text);
  return found ? `${text.slice(0, found.index)}${found[0]} …` : text;
}
