// How often the suspect is right, over the incidents of catalogue/incidents.ts. The controllers, the scheduler
// and the webhooks are real. Pod statuses and the kubelet's Events are written.
//
// CATALOGUE_SAVE=folder     saves the dumps that are judged
// CATALOGUE_LOAD=folder     judges saved dumps, with no cluster
// CATALOGUE_PROGRAM=main.js judges another build, such as a release
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { INCIDENTS } from './catalogue/incidents.ts';
import { describeAnswer, markOf, rowsOf } from './catalogue/judge.ts';
import { playAll } from './catalogue/play.ts';
import { dumpText } from './harness/dump.ts';

const { CATALOGUE_SAVE, CATALOGUE_LOAD } = process.env;
const fileOf = (folder, name) => join(folder, `${name}.json`);

function load(folder) {
  return new Map(INCIDENTS.map(({ name }) => [name, JSON.parse(readFileSync(fileOf(folder, name), 'utf8'))]));
}

function save(folder, dumps) {
  mkdirSync(folder, { recursive: true });
  for (const [name, dump] of dumps) writeFileSync(fileOf(folder, name), dumpText(dump));
}

test('no incident gets a wrong suspect or a harmful way back, and four in five get the right suspect', async () => {
  const dumps = CATALOGUE_LOAD ? load(CATALOGUE_LOAD) : await playAll(INCIDENTS);
  if (CATALOGUE_SAVE) save(CATALOGUE_SAVE, dumps);

  const marked = { right: [], none: [], wrong: [] };
  for (const incident of INCIDENTS) {
    const dump = dumps.get(incident.name);
    const rows = await rowsOf(dump);
    const truth = dump.node ? `node (${dump.node})` : (incident.truth ?? 'nothing');
    const answers = rows.map(describeAnswer).join('; ');
    marked[markOf(incident, dump.node, rows)].push(`${incident.name} is ${truth}. ${answers}`);
  }
  const { right, none, wrong } = marked;
  console.log(
    [
      ...none.map((line) => `none   ${line}`),
      ...wrong.map((line) => `wrong  ${line}`),
      `Of ${INCIDENTS.length} incidents: ${right.length} right, ${none.length} with no suspect, ${wrong.length} wrong.`,
    ].join('\n'),
  );

  expect(wrong).toEqual([]);
  expect(right.length / INCIDENTS.length).toBeGreaterThanOrEqual(0.8);
});
