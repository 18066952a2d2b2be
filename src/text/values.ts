// Parsers for what people type in flags and URLs. Each throws an `InputError` that the caller prefixes with the name.
import { InputError } from './input-error.js';

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
// Sticky, or a long run of digits would be tried again from each of them.
const DURATION_PART = /(\d+(?:\.\d+)?)(ms|s|m|h|d)/gy;
// Node's timers overflow at 2^31 ms.
const LONGEST_DAYS = 24;

export function anyDuration(text: string): number {
  if (text === '' || text.replace(DURATION_PART, '') !== '') {
    throw new InputError(
      `"${text}" is not a duration; give a number and a unit, such as 200ms, 30s or 1h30m`,
    );
  }
  return [...text.matchAll(DURATION_PART)].reduce(
    (sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_MS[unit] ?? 0),
    0,
  );
}

/** One that a timer can wait for. */
export function duration(text: string): number {
  const ms = anyDuration(text);
  if (ms > LONGEST_DAYS * 86_400_000)
    throw new InputError(`"${text}" is too long; the most is ${LONGEST_DAYS}d`);
  return ms;
}

export function positiveDuration(text: string): number {
  const ms = duration(text);
  if (ms < 1) throw new InputError(`"${text}" is too short; the least is 1ms`);
  return ms;
}

const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)?(Z|[+ -]\d\d:\d\d)?)?$/;

/**
 * A time in UTC, as exact as it was typed. One with no zone is in UTC already, as a form without a script sends it.
 * An unescaped `+` in a URL arrives as a space. A date alone stands for the first or the last minute of that day.
 */
export function instant(typed: string, side: 'start' | 'end', otherForms = ''): string {
  const [, day = '', minute = side === 'start' ? '00:00' : '23:59', seconds = '', zone = 'Z'] =
    TIME.exec(typed.toUpperCase()) ?? [];
  const at = new Date(`${day}T${minute}${seconds}${zone.replace(' ', '+')}`);
  // Date reads 30 February as a day in March.
  if (Number.isNaN(at.getTime()) || !new Date(day).toISOString().startsWith(day))
    throw new InputError(`"${typed}" is not a time, such as 2030-01-31T02:00Z${otherForms}`);
  return at.toISOString().replace(seconds ? '.000' : /:00\.000/, '');
}

/** The last millisecond of what `instant` gives, so that "until 22:33" includes that whole minute. */
export function endOf(time: string): number {
  return Date.parse(time) + (/T\d\d:\d\dZ/.test(time) ? 59_999 : time.includes('.') ? 0 : 999);
}

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InputError(`"${text}" is not a whole number of 1 or more`);
  return Number(text);
}

export function oneOf<T extends string>(choices: readonly T[]): (text: string) => T {
  return (text) => {
    const choice = choices.find((candidate) => candidate === text);
    if (choice === undefined) throw new InputError(`"${text}" is not one of ${choices.join(', ')}`);
    return choice;
  };
}

export function commaList(text: string): string[] {
  return [
    ...new Set(
      text
        .split(',')
        .map((item) => item.trim())
        .filter(Boolean),
    ),
  ];
}

export function namespaceName(text: string): string {
  if (!/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/.test(text)) {
    throw new InputError(
      `"${text}" is not a namespace name, which has lower-case letters, digits and hyphens`,
    );
  }
  return text;
}
