import { expect, test } from 'vitest';
import { SUSPECT_KINDS } from '../../src/advice/suspect-kinds.ts';
import { CAUSE_REASONS } from '../../src/status/trouble.ts';
import { ALERTS, shippedText } from '../support/shipped.ts';

const SECTIONS = new Map(
  shippedText('docs/runbook.md')
    .split(/^## /m)
    .slice(1)
    .map((section) => [section.slice(0, section.indexOf('\n')), section]),
);

test('the runbook has a section for each alert, and for nothing else', () => {
  expect([...SECTIONS.keys()]).toEqual([
    'The suspect',
    'The cause',
    'Going back',
    ...ALERTS.map(({ alert }) => alert),
    'The alert did not come',
  ]);
});

test('it starts from tables of every suspect and every cause', () => {
  for (const kind of SUSPECT_KINDS)
    expect(SECTIONS.get('The suspect')).toMatch(new RegExp(`^\\| \\w+ ${kind} `, 'm'));
  const reasons = [...SECTIONS.get('The cause').matchAll(/^\| `(\w+)`/gm)].map(([, reason]) => reason);
  expect(reasons.sort()).toEqual([...CAUSE_REASONS].sort());
});

test('only the section on going back mentions an undo', () => {
  const undoing = [...SECTIONS].filter(([, text]) => text.includes('rollout undo')).map(([title]) => title);
  expect(undoing).toEqual(['Going back']);
});

test.each(ALERTS)('$alert links to a complete section, and is in the table of alerts', (rule) => {
  const anchor = `runbook.md#${rule.alert.toLowerCase()}`;
  expect(rule.annotations.runbook_url).toBe(`docs/${anchor}`);
  const parts = [...SECTIONS.get(rule.alert).matchAll(/^\*\*(\w+)\.\*\*/gm)].map(([, part]) => part);
  expect(parts).toEqual(['Meaning', 'Diagnosis', 'Mitigation']);
  expect(shippedText('docs/alerts.md')).toMatch(new RegExp(`\\(${anchor}\\) +\\| ${rule.labels.severity} `));
});

test.each(ALERTS)('the diagnosis of $alert changes nothing', ({ alert }) => {
  const diagnosis = SECTIONS.get(alert).split('**Diagnosis.**')[1].split('**Mitigation.**')[0];
  const verbs = [...diagnosis.matchAll(/kubectl (?:-n \S+ )?(rollout \w+|\w+)/g)].map(([, verb]) => verb);
  expect(verbs.length > 0 || diagnosis.includes('(#the-suspect)')).toBe(true);
  expect(verbs.filter((verb) => !['get', 'describe', 'logs', 'rollout history'].includes(verb))).toEqual([]);
});
