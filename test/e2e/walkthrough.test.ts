// Runs the walk-through's commands, and compares what it shows with what comes. The test plays the kubelet.
import { expect, test } from 'vitest';
import { shippedText } from '../support/shipped.ts';
import { until } from '../support/until.ts';
import { startMonitoring } from './alerting/monitoring.ts';
import { podOf, runPod } from './harness/installed-pod.ts';
import { ROOT } from './harness/programs.ts';
import { failPods, UNTIL_FAILING } from './harness/releases.ts';
import { useCluster } from './harness/use-cluster.ts';

const cluster = useCluster();
const blocksOf = (language) =>
  [...shippedText('docs/walkthrough.md').matchAll(/```(\w+)\n([^`]+)```/g)].flatMap(([, own, text]) =>
    own === language ? text : [],
  );
// A pod's name ends in a hash and five random characters.
const withAnyPod = (text) => text.replace(/ pod web-\w+-\w{5}$/m, ' pod POD');
const run = (commands) =>
  cluster.shell(`set -e; cd ${ROOT}; ${commands}`, { IMAGE: 'registry.example/rollout-census' });

test('from install to a broken release, and back', async () => {
  const [install, breakIt, look, goBack, cleanUp, ...others] = blocksOf('sh');
  const [notification, table] = blocksOf('text');
  expect(others).toEqual([]);

  await run(install);
  const installed = await runPod(cluster, await podOf(cluster, 'rollout-census/rollout-census'));
  const flags = [`--kubeconfig=${cluster.admin}`, '--pods', '--web.external-url=https://census.example.com'];
  const { alertmanager, prometheus } = await startMonitoring(cluster, flags);

  await run(breakIt);
  await failPods(cluster, 'shop', '1.27-bad', 'image_pull');
  const { title, text } = await until(
    'the notification',
    () =>
      alertmanager.slack
        .map(({ attachments }) => attachments[0])
        .find((message) => message.title.includes('shop/web')),
    UNTIL_FAILING,
  );
  expect(`${title}\n\n${text}\n`).toBe(notification);

  await expect
    .poll(async () => (await installed.get('/deployments/shop/web')).text)
    .toContain('--to-revision=1');
  expect(withAnyPod(await run(`${look.trim()} || test $? = 1`))).toBe(withAnyPod(table));

  const recipe = shippedText('docs/runbook.md').split('## The alert did not come')[1];
  const queries = recipe
    .match(/[\w:]+\{deployment="NAME"\}/g)
    .map((query) => prometheus.query(query.replace('NAME', 'web')));
  expect((await Promise.all(queries)).map((series) => series.length > 0)).toEqual([true, true, true]);
  const route = await cluster.shell(/```sh\n([^`]+)/.exec(recipe)[1], {
    URL: `http://${alertmanager.address}`,
    NAME: 'web',
  });
  expect(route).toMatch(/RolloutFailing.* active\s+payments-pager\n$/);

  await run(goBack);
  await until('the end of the alert', () =>
    alertmanager.slack.some(({ attachments }) => attachments[0].title === `Resolved: ${title}`),
  );
  await expect
    .poll(async () => JSON.parse((await installed.get('/api/v1/rollouts?failed=true')).text).rollouts)
    .toMatchObject([{ name: 'web', revision: 2 }]);
  await run(cleanUp);
});
