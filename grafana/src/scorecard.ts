// Each team's four figures.
import type * as table from '@grafana/grafana-foundation-sdk/table';
import { column, listing } from './parts.ts';
import { KEY, OF_TEAM } from './promql.ts';

const ROLLOUT = `${KEY}, revision`;
const NOT_CUSTOMERS = 'This describes rollouts, not what customers saw.';

/** One sample for each rollout in the time range, however many replicas and restarts of the exporter reported it. */
function each(metric: string, matchers: string, over = 'last_over_time', test = ''): string {
  return `max by (${ROLLOUT}, $team_label) (${over}(rollout_census_rollout_${metric}_seconds{${OF_TEAM}, ${matchers}}[$__range])${test})`;
}
const byTeam = (series: string): string => `label_replace(${series}, "team", "$1", "$team_label", "(.*)")`;

const RELEASE = 'kind="release"';
/** A release that is still stuck has not ended, and counts too. */
const RELEASES = `(${each('ended', RELEASE)} or ${each('failed', RELEASE)} or ${each('mended', RELEASE)})`;
const UNDONE = `label_replace(last_over_time(rollout_census_rollout_ended_seconds{${OF_TEAM}, undoes!=""}[$__range]), "revision", "$1", "undoes", "(.*)")`;
/**
 * A failure that the exporter was not there to see mended. In its first two minutes a wider outage can still clear a
 * release, so a shorter one does not count.
 */
const LASTED = each('failed', RELEASE, 'max_over_time', ' > 120');
const FAILING = `rollout_census_rollout_failed_seconds{${OF_TEAM}}`;
const FAILED = `${RELEASES} and on (${ROLLOUT}) (${[each('mended', RELEASE), FAILING, LASTED, UNDONE].join(' or ')})`;
const DEPLOYS = `count by (team) (${byTeam(RELEASES)})`;
const MENDED = `${each('mended', RELEASE, 'last_over_time', ' >= 0')} or (${LASTED} unless on (${ROLLOUT}) ${FAILING})`;

const FIGURES = [
  {
    title: 'Deploys a day',
    description:
      'Releases in the time range, which is best set to 30 days. Restarts and rollbacks are not deploys.',
    expr: `${DEPLOYS} / ($__range_s / 86400)`,
    unit: 'none',
  },
  {
    title: 'Releases that failed',
    description:
      'The share that was the suspect of an incident, was rolled back, or stalled with no other suspect and was replaced. Without --pods there are no suspects.',
    expr: `(count by (team) (${byTeam(FAILED)}) or 0 * ${DEPLOYS}) / ${DEPLOYS}`,
    unit: 'percentunit',
  },
  {
    title: 'Time to roll out',
    description: 'The median of the releases that completed.',
    // The comparison drops the NaN of an unknown duration, which a quantile would take for the shortest.
    expr: `quantile by (team) (0.5, ${byTeam(each('ended', `${RELEASE}, outcome="completed"`, 'last_over_time', ' >= 0'))})`,
    unit: 's',
  },
  {
    title: 'Time until it served again',
    description:
      'The median time from the failure of a release until every pod of its Deployment was updated and available again.',
    expr: `quantile by (team) (0.5, ${byTeam(MENDED)})`,
    unit: 's',
  },
];

export function scorecard(): table.PanelBuilder[] {
  return FIGURES.map(({ title, description, expr, unit }) =>
    listing(title, { team: 'Team', Value: title }, title)
      .description(`${description} ${NOT_CUSTOMERS}`)
      .span(6)
      .withTarget(column('A', expr))
      .overrideByName(title, [
        { id: 'unit', value: unit },
        { id: 'decimals', value: unit === 'percentunit' ? 0 : 1 },
      ]),
  );
}
