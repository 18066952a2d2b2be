import { InputError } from '../text/input-error.js';
import type { Labels, Requirement, Selector } from './objects.js';

const KEY = String.raw`(?:[a-z0-9.-]+/)?[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?`;
const VALUE = String.raw`[\w.-]*`;
const EXISTS = new RegExp(String.raw`^(!?)\s*(${KEY})$`);
const EQUALS = new RegExp(String.raw`^(${KEY})\s*(==?|!=)\s*(${VALUE})$`);
const AMONG = new RegExp(String.raw`^(${KEY})\s+(in|notin)\s*\(([\w.,\s-]*)\)$`);
const COMPARES = new RegExp(String.raw`^(${KEY})\s*([<>])\s*(\d+)$`);

export function isLabelKey(text: string): boolean {
  return EXISTS.exec(text)?.[2] === text;
}

/** A label selector in kubectl's `-l` syntax. */
export function parseSelector(text: string): Selector {
  return text.split(/,(?![^(]*\))/).map((term) => parseTerm(term.trim()));
}

function parseTerm(term: string): Requirement {
  const [, not, name] = EXISTS.exec(term) ?? [];
  if (name) return { key: name, operator: not ? 'DoesNotExist' : 'Exists', values: [] };
  const [, key, sign = '', values = ''] = EQUALS.exec(term) ?? AMONG.exec(term) ?? COMPARES.exec(term) ?? [];
  if (key)
    return { key, operator: SIGNS[sign] ?? 'In', values: values.split(',').map((value) => value.trim()) };
  throw new InputError(
    `"${term}" is not a label requirement; write key=value, key!=value, "key in (a,b)", key or !key`,
  );
}

const SIGNS: Record<string, Requirement['operator']> = {
  '!=': 'NotIn',
  notin: 'NotIn',
  '>': 'Gt',
  '<': 'Lt',
};

interface Operator {
  holds: (value: string | undefined, values: readonly string[]) => boolean;
  text: (key: string, values: readonly string[]) => string;
}

const number = (text = ''): number => (/^\d+$/.test(text) ? Number(text) : NaN);
const OPERATORS: Record<Requirement['operator'], Operator> = {
  In: {
    holds: (value, values) => value !== undefined && values.includes(value),
    text: (key, values) => (values.length === 1 ? `${key}=${values.join()}` : `${key} in (${values.join()})`),
  },
  NotIn: {
    holds: (value, values) => value === undefined || !values.includes(value),
    text: (key, values) => `${key} notin (${values.join()})`,
  },
  Exists: { holds: (value) => value !== undefined, text: (key) => key },
  DoesNotExist: { holds: (value) => value === undefined, text: (key) => `!${key}` },
  Gt: {
    holds: (value, [than]) => number(value) > number(than),
    text: (key, values) => `${key}>${values.join()}`,
  },
  Lt: {
    holds: (value, [than]) => number(value) < number(than),
    text: (key, values) => `${key}<${values.join()}`,
  },
};

export function isOperator(text: string | null | undefined): text is Requirement['operator'] {
  return Object.hasOwn(OPERATORS, text ?? '');
}

export function selects(selector: Selector, labels: Labels): boolean {
  return selector.every(({ key, operator, values }) =>
    OPERATORS[operator].holds(Object.hasOwn(labels, key) ? labels[key] : undefined, values),
  );
}

/** In kubectl's `-l` syntax, which is also the API's. */
export function selectorText(selector: Selector): string {
  return selector.map(({ key, operator, values }) => OPERATORS[operator].text(key, values)).join();
}
