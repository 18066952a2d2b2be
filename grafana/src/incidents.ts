// The timeline of incidents. Prometheus keeps it through restarts of the exporter.
import type * as statetimeline from '@grafana/grafana-foundation-sdk/statetimeline';
import { RECORDED_KINDS } from '../../src/advice/record.ts';
import { INCIDENT_WORDS } from '../../src/words/incidents.ts';
import { colorOfTag, lanes, names } from './parts.ts';
import { KEY, OF_TEAM } from './promql.ts';

const MILDEST_FIRST = RECORDED_KINDS.toReversed();

export function incidents(): statetimeline.PanelBuilder {
  // Looking back one step keeps a short incident in view, however far the dashboard is zoomed out.
  const ranked = MILDEST_FIRST.map((kind, index) => {
    const open = `rollout_census_incident_start_timestamp_seconds{${OF_TEAM}, kind="${kind}"}`;
    return `${index + 1} * group by (${KEY}, kind, cause, suspect) (${open} or last_over_time(${open}[$__interval]))`;
  });
  const gravest = `max by (${KEY}, cause, suspect) (\n  ${ranked.join('\n  or ')}\n)`;
  const withCause = `label_replace(${gravest}, "why", ": $1", "cause", "(.+)")`;
  const blamed = `label_replace(${withCause}, "who", ", suspect: $1", "suspect", "(.+)")`;
  return lanes('Incidents', `label_join(${blamed}, "name", "", "deployment", "why", "who")`, '{{name}}')
    .description(
      'The gravest incident of each Deployment, with its cause and suspect if the exporter runs with --pods. A bar ends when the incident does, or when the data stops: see Data age.',
    )
    .span(24)
    .mappings([
      names(MILDEST_FIRST.map((kind, index) => [index + 1, INCIDENT_WORDS[kind].title, colorOfTag(kind)])),
    ]);
}
