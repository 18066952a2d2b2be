// Finding rows: by what kubectl prints, by a suspect, and by what many share.
import { expect, test } from 'vitest';
import { cannotPull, crashes, DAY, scene, serverAt, serves, waits } from '../explain/scene.ts';
import { family } from '../support/objects.ts';
import { serve } from '../support/program.ts';
import { until } from '../support/until.ts';
import { linksOf, namesIn, partOf, serveDump } from './page-reader.ts';

const LONG = 'w'.repeat(60);

test.each([
  ['checkout-7d9f8c6b54-x2v9q', ['checkout']],
  ['pod/checkout-api-7d9f8c6b54-x2v9q', ['checkout-api']],
  ['replicaset.apps/checkout-7d9f8c6b54', ['checkout']],
  ['checkout-55555fffff-x2v9q', []],
  [`${LONG.slice(0, 58)}x2v9q`, [LONG]],
  ['deployment/checkout', ['checkout']],
  ['deploy/checkout', ['checkout']],
  ['deployment.apps/checkout', ['checkout']],
  ['checkout', ['checkout', 'checkout-api']],
])('without --pods, a search for %s finds %j', async (q, names) => {
  const hash = '7d9f8c6b54';
  const exporter = await serveDump(
    ['checkout', 'checkout-api', LONG].flatMap((name) =>
      family({ name, version: hash, sets: { [hash]: [4] } }),
    ),
  );
  expect(namesIn((await exporter.get(`/?q=${q}`)).text)).toEqual(names.map((name) => `shop/${name}`));
});

test('what many share leads to its rows and no others, and a search finds a suspect', async () => {
  const stories = {
    node: { pods: [[crashes, { node: 'worker-7' }], [serves]] },
    registry: { pods: [[cannotPull('no such host')]] },
    secret: {
      pods: [[waits('CreateContainerConfigError', 'secret "db-login" not found')]],
      both: (spec) => (spec.containers[0].envFrom = [{ secretRef: { name: 'db-login' } }]),
    },
  };
  const three = (kind) => [0, 1, 2].map((index) => `shop/${kind}${index}`);
  const items = Object.entries(stories).flatMap(([kind, story]) =>
    [0, 1, 2].flatMap((index) => scene({ name: `${kind}${index}`, ...story })),
  );
  const exporter = await serve([...(await serverAt(DAY + 700, items)).args, '--pods']);
  await until('the Pods', async () => (await exporter.census()).shared.length === 3);
  const found = async (path) => namesIn((await exporter.get(path)).text).sort();

  const links = linksOf(partOf((await exporter.get('/')).text, 'shared'));
  const led = await Promise.all(links.map(async ({ text, href }) => [text, await found(href.slice(1))]));
  expect(Object.fromEntries(led)).toEqual({
    '3 Deployments are in trouble on node worker-7': three('node'),
    '3 Deployments cannot pull from registry.example': three('registry'),
    '3 Deployments cannot find what they need in Secret db-login': three('secret'),
  });
  expect(await found('/?q=worker-7')).toEqual(three('node'));
  expect(await found('/?q=secret/db-login')).toEqual(three('secret'));
  expect(await found('/incidents?q=worker-7')).toEqual(three('node'));
});
