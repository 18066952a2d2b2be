// Runs the program on the dump of one incident, and marks its answer.
import { expect } from 'vitest';
import { apiServer } from '../../support/api-server.ts';
import { check } from '../../support/program.ts';
import { run } from '../harness/programs.ts';

const FLAGS = ['--pods', '-o', 'json'];
// As a variable, which a build that has no such option passes over.
const env = { ROLLOUT_CENSUS_EVENTS: 'true' };

/** Each incident has a server of its own, so that together they do not look like one wide outage. */
export async function rowsOf({ at, items }) {
  const api = await apiServer(items);
  api.now = () => Date.parse(at);
  const args = [...FLAGS, ...api.args];
  const other = process.env.CATALOGUE_PROGRAM;
  const { code, stdout, stderr } = await (other
    ? run(process.execPath, [other, 'check', ...args], { env })
    : check(args, { env }));
  expect([0, 1], stderr).toContain(code);
  const { deployments } = JSON.parse(stdout);
  expect(deployments).toHaveLength(items.filter(({ kind }) => kind === 'Deployment').length);
  return deployments;
}

/** `right`, `none` or `wrong`. An incident has the worst mark of its Deployments. */
export function markOf(incident, node, rows) {
  const marks = rows.map((row) => markRow(incident.except?.[row.name] ?? incident, node, row));
  return ['wrong', 'none', 'right'].find((mark) => marks.includes(mark));
}

function markRow({ truth, alsoRight, noWayBack, neverBackTo }, node, { suspect, rollbackTo }) {
  if (rollbackTo && (noWayBack || rollbackTo.revision === neverBackTo)) return 'wrong';
  if (!suspect) return truth ? 'none' : 'right';
  const isRight = [truth, alsoRight].includes(suspect.kind) && (truth !== 'node' || suspect.name === node);
  return isRight ? 'right' : 'wrong';
}

export function describeAnswer({ name, suspect, rollbackTo }) {
  const named = suspect ? `${suspect.kind}${suspect.name ? ` (${suspect.name})` : ''}` : 'no suspect';
  return `${name}: ${named}${rollbackTo ? `, back to revision ${rollbackTo.revision}` : ''}`;
}
