// Drift that shows without Helm. test/e2e/chart.test.ts compares the Kustomize files with what Helm renders.
import { readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { alertmanagerConfig } from '../../scripts/manifests/alertmanager-config.ts';
import { chartCopies } from '../../scripts/manifests/chart-copies.ts';

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const { version } = JSON.parse(read('package.json'));

describe('after npm run generate:manifests', () => {
  test.each(chartCopies())('$path equals its source', ({ path, text }) => {
    expect(read(path)).toBe(text);
  });

  test('the AlertmanagerConfig holds the example routing', async () => {
    const [{ path, text }] = await alertmanagerConfig();
    expect(read(path)).toBe(text);
    expect(load(text).spec.inhibitRules[0].sourceMatch).toEqual([
      { name: 'alertname', matchType: '=', value: 'ManyDeploymentsDown' },
    ]);
  });

  test('the PrometheusRule of the Kustomize component holds the rules file', () => {
    expect(load(read('manifests/components/prometheus-operator/prometheusrule.yaml')).spec).toEqual(
      load(read('manifests/prometheus/rules.yaml')),
    );
  });

  test("the Kustomize base has the package's version and the chart's resources", () => {
    expect(load(read('manifests/base/deployment.yaml')).spec.template.spec.containers).toMatchObject([
      { image: `rollout-census:${version}`, resources: load(read('manifests/chart/values.yaml')).resources },
    ]);
  });
});

test("the chart has the package's version", () => {
  expect(load(read('manifests/chart/Chart.yaml'))).toMatchObject({ version, appVersion: version });
});
