// Asks `check --pods` for advice, and follows it as a person would.
import { check } from '../../support/program.ts';
import { until } from '../../support/until.ts';

export const captions = ({ steps }) => steps.map((step) => step.caption).join(' ');

export function adviser(cluster, ...flags) {
  /** The row that one `check` gives, once it passes `test`. */
  const rowOnce = (namespace, test, timeout?) =>
    until(
      `the row in ${namespace}: ${test}`,
      async () => {
        const { stdout } = await check(['--kubeconfig', cluster.admin, '-n', namespace, '-ojson', ...flags]);
        const [row] = JSON.parse(stdout).deployments;
        return row && test(row) && row;
      },
      timeout,
    );

  const isHelm3 = async () => (await cluster.shell('helm version --short')).startsWith('v3');

  /** The NUMBER that the caption of Helm's first step leads to. */
  async function numberFrom({ caption, command }) {
    const by = Date.parse(/no later than (.+? UTC)/.exec(caption)?.[1]) || Infinity;
    const releases = JSON.parse(await cluster.shell(`${command} -o json`));
    const bad = releases.findLastIndex(({ updated }) => Date.parse(updated.replace(/\.\d+/, '')) <= by);
    return releases.slice(0, bad).findLast(({ status }) => status !== 'failed').revision;
  }

  /** Runs Helm's commands with NUMBER filled in, and does what their captions say. */
  async function withHelm([list, ...steps]) {
    const number = await numberFrom(list);
    const run = (command) => cluster.shell(command.replace('NUMBER', number));
    const image = /^Check that release NUMBER has (\S+)\. /.exec(steps[0].caption)?.[1];
    const [check, orElse] = image ? [steps.shift(), steps.pop()] : [];
    if (image && !(await run(check.command)).includes(image)) return run(orElse.command);

    const [{ caption, command }, ...rest] = steps;
    const mustForce = !(await isHelm3()) && caption.includes('add --force-conflicts');
    await run(mustForce ? `${command} --force-conflicts` : command).catch((error) => {
      if (!error.message.includes('conflict')) throw error;
      return run(`${command} ${/--force-conflicts/.exec(caption)[0]}`);
    });
    for (const step of rest) await run(step.command);
  }

  return {
    rowOnce,
    isHelm3,
    stalledAt: (namespace, revision) =>
      rowOnce(namespace, (row) => row.revision === revision && row.tags.includes('stalled')),
    serves: (namespace, version) =>
      rowOnce(
        namespace,
        (row) => row.tags.includes('quiet') && row.newReplicaSet.images[0].endsWith(`:${version}`),
      ),
    async follow({ steps }) {
      if (steps[0].command.startsWith('helm ')) return withHelm(steps);
      for (const { command } of steps) await cluster.shell(command);
    },
  };
}
