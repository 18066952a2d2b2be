// A misspelt metric or tag is valid PromQL that matches nothing, and so an alert that never fires.
import { expect, test } from 'vitest';
import { INCIDENT_KINDS } from '../../src/history/incident-kinds.ts';
import { FAMILIES } from '../../src/metrics/families.ts';
import { createOwnMetrics } from '../../src/metrics/own-metrics.ts';
import { ALL_TAGS } from '../../src/track/tags.ts';
import { DASHBOARD, DASHBOARD_QUERIES, RULES } from '../support/shipped.ts';

const EXPORTED = [
  ...FAMILIES.map(({ name }) => name),
  ...createOwnMetrics('0')
    .registry.getMetricsAsArray()
    .flatMap(({ name, type }) =>
      type === 'histogram' ? ['bucket', 'sum', 'count'].map((part) => `${name}_${part}`) : [name],
    ),
];

/** The words that are left once everything but metric names is taken out. */
function metricsIn(expr) {
  const bare = expr
    .replace(/"[^"]*"/g, '')
    .replace(/\{[^}]*\}|\[[^\]]*\]|\$\w+/g, ' ')
    .replace(/\b(by|without|on|ignoring)\s*\([^)]*\)/g, '')
    .replace(/\bgroup_(left|right)\s*\([\w, ]*\)/g, '')
    .replace(/\b(and|or|unless|offset|bool|group_left|group_right)\b/g, ',')
    .replace(/\w+\s*\(/g, '(');
  return bare.match(/\b[a-z_][\w:]*/gi) ?? [];
}

function expectKnown(expr, known) {
  expect(metricsIn(expr)).not.toEqual([]);
  expect(metricsIn(expr).filter((name) => !known.includes(name))).toEqual([]);
  const tags = [...expr.matchAll(/\btag(?:=|=~|!=|!~)"([^"]*)"/g)].flatMap(([, names]) => names.split('|'));
  expect(tags.filter((tag) => !ALL_TAGS.includes(tag))).toEqual([]);
}

test('the metrics of a query are found, whatever their prefix', () => {
  expect(metricsIn('sum by (a) (rate(x_total{b="c"}[5m])) * 1e6 or y:z unless on (a) (w offset $v)')).toEqual(
    ['x_total', 'y:z', 'w'],
  );
});

test.each(RULES.map((rule, index) => [rule.alert ?? rule.record, rule, index]))(
  'rule %s reads only what is exported, or recorded before it',
  (_, { expr, annotations = {} }, index) => {
    const known = ['ALERTS', ...EXPORTED, ...RULES.slice(0, index).map(({ record }) => record)];
    expectKnown(expr, known);
    const kinds = [...expr.matchAll(/\bkind="(\w+)"/g)].map(([, kind]) => kind);
    expect(kinds.filter((kind) => !(kind in INCIDENT_KINDS) && !['orphan', 'onset'].includes(kind))).toEqual(
      [],
    );
    const named = [...expr.matchAll(/\balertname="(\w+)"/g)].map(([, name]) => name);
    expect(named.filter((name) => !RULES.some(({ alert }) => alert === name))).toEqual([]);
    const quoted = JSON.stringify(annotations).match(/[\w:]+(?=\{\w+=)/g) ?? [];
    expect(quoted.filter((name) => !known.includes(name))).toEqual([]);
  },
);

test('there are two recording rules', () => {
  expect(RULES.filter(({ record }) => record)).toHaveLength(2);
});

test.each(DASHBOARD_QUERIES)('query $name reads only what is exported', ({ expr }) => {
  expectKnown(expr, EXPORTED);
});

test.each(DASHBOARD.templating.list.filter(({ type }) => type === 'query'))(
  'variable $name reads only what is exported',
  ({ query }) => expectKnown(query.replace(/, \w+\)$/, ')'), EXPORTED),
);
