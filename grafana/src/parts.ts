// Builders and settings that the panels share.
import * as common from '@grafana/grafana-foundation-sdk/common';
import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import * as prometheus from '@grafana/grafana-foundation-sdk/prometheus';
import * as statetimeline from '@grafana/grafana-foundation-sdk/statetimeline';
import * as table from '@grafana/grafana-foundation-sdk/table';
import * as timeseries from '@grafana/grafana-foundation-sdk/timeseries';
import { TAG_TABLE, type Severity, type Tag } from '../../src/track/tags.ts';
import { STATES } from './promql.ts';

export const DATASOURCE = { type: 'prometheus', uid: '${datasource}' };

function query(refId: string, expr: string): prometheus.DataqueryBuilder {
  return new prometheus.DataqueryBuilder().datasource(DATASOURCE).refId(refId).expr(expr);
}

/** The value at the end of the time range. A range query would show the last value of a series that has ended. */
export function instant(refId: string, expr: string): prometheus.DataqueryBuilder {
  return query(refId, expr).instant();
}

export function column(refId: string, expr: string): prometheus.DataqueryBuilder {
  return instant(refId, expr).format(prometheus.PromQueryFormat.Table);
}

export function line(refId: string, expr: string, legend: string): prometheus.DataqueryBuilder {
  return query(refId, expr).range().legendFormat(legend);
}

/** Grafana paints "No data" in the base colour, which is green unless set. Here it is always neutral. */
export function thresholds(...steps: [from: number, color: string][]): dashboard.ThresholdsConfigBuilder {
  return new dashboard.ThresholdsConfigBuilder()
    .mode(dashboard.ThresholdsMode.Absolute)
    .steps([{ value: null, color: 'text' }, ...steps.map(([value, color]) => ({ value, color }))]);
}

export function colorBy(mode: dashboard.FieldColorModeId): dashboard.FieldColorBuilder {
  return new dashboard.FieldColorBuilder().mode(mode);
}

export function fixedColor(fixedColor: string): dashboard.DynamicConfigValue {
  return { id: 'color', value: { mode: dashboard.FieldColorModeId.Fixed, fixedColor } };
}

const COLORS: Record<Severity, string> = {
  critical: 'red',
  warning: 'orange',
  notice: 'blue',
  // A pause is shown only while it holds something back.
  quiet: 'purple',
};

export function colorOfTag(tag: Tag): string {
  return tag === 'quiet' ? 'green' : COLORS[TAG_TABLE[tag].severity];
}

export function names(
  entries: [value: string | number, text: string, color?: string][],
): dashboard.ValueMapping {
  return {
    type: dashboard.MappingType.ValueToText,
    options: Object.fromEntries(
      entries.map(([value, text, color], index) => [value, { text, color, index }]),
    ),
  };
}

/** Turns the numbers of `gravestTag` back into tags. */
export const STATE_NAMES = names(STATES.map((tag, index) => [index + 1, tag, colorOfTag(tag)]));

export function legend(): common.VizLegendOptionsBuilder {
  return new common.VizLegendOptionsBuilder()
    .showLegend(true)
    .displayMode(common.LegendDisplayMode.List)
    .placement(common.LegendPlacement.Bottom);
}

export function graph(title: string, unit: string): timeseries.PanelBuilder {
  return new timeseries.PanelBuilder()
    .title(title)
    .unit(unit)
    .datasource(DATASOURCE)
    .height(8)
    .min(0)
    .thresholds(thresholds())
    .colorScheme(colorBy(dashboard.FieldColorModeId.PaletteClassic))
    .lineInterpolation(common.LineInterpolation.StepAfter)
    .legend(legend())
    .tooltip(
      new common.VizTooltipOptionsBuilder()
        .mode(common.TooltipDisplayMode.Multi)
        .sort(common.SortOrder.Descending),
    );
}

/** A state timeline with one lane for each series. `name` follows the cluster and the namespace in its legend. */
export function lanes(title: string, expr: string, name: string): statetimeline.PanelBuilder {
  // A legend shows the name of a label that is missing, so the optional cluster is joined to the namespace here.
  const prefixed = `label_replace(\n${expr},\n"prefix", "$1: ", "cluster", "(.+)")`;
  const placed = `label_join(${prefixed}, "place", "", "prefix", "namespace")`;
  return (
    new statetimeline.PanelBuilder()
      .title(title)
      .datasource(DATASOURCE)
      .height(9)
      .unit('none')
      .withTarget(line('A', placed, `{{place}}/${name}`))
      .thresholds(thresholds())
      // Coloured by thresholds, this panel would show their ranges in place of the mapped names.
      .colorScheme(colorBy(dashboard.FieldColorModeId.Fixed).fixedColor('text'))
      .mergeValues(true)
      .spanNulls(false)
      .showValue(common.VisibilityMode.Auto)
      .legend(legend())
  );
}

export const PLACE = { cluster: 'Cluster', namespace: 'Namespace' };

/** Grafana names each query's column after its refId, when there are several. */
export function valueHeadings(refIds: string[]): Record<string, string> {
  return Object.fromEntries(refIds.map((refId) => [`Value #${refId}`, refId]));
}

export const FOCUS: dashboard.DynamicConfigValue = {
  id: 'links',
  value: [
    {
      title: 'Show only this Deployment',
      url: '/d/${__dashboard.uid}?${__url_time_range}&${datasource:queryparam}&${cluster:queryparam}&${team_label:queryparam}&var-namespace=${__data.fields.Namespace}&var-deployment=${__data.fields.Deployment}',
    },
  ],
};

/**
 * A table with one row for each set of labels. `headings` chooses, orders and renames the fields; the labels of
 * --deployment-labels follow. It has no default unit, since any unit would show namespace `0042` as 42.
 */
export function listing(title: string, headings: Record<string, string>, sortBy: string): table.PanelBuilder {
  const fields = Object.keys(headings);
  return new table.PanelBuilder()
    .title(title)
    .datasource(DATASOURCE)
    .height(9)
    .thresholds(thresholds())
    .noValue('None, or no data: see Data age')
    .overrideByRegexp('.*', [{ id: 'noValue', value: '-' }])
    .filterable(true)
    .sortBy([new common.TableSortByFieldStateBuilder().displayName(sortBy).desc(true)])
    .withTransformation({ id: 'merge', options: {} })
    .withTransformation({
      id: 'filterFieldsByName',
      options: { include: { pattern: `^(${fields.join('|')}|label_.+)$` } },
    })
    .withTransformation({
      id: 'organize',
      options: {
        indexByName: Object.fromEntries(fields.map((name, index) => [name, index])),
        renameByName: headings,
      },
    })
    .withTransformation({ id: 'renameByRegex', options: { regex: '^label_(.+)$', renamePattern: '$1' } });
}
