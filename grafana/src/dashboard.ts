// The dashboard, top to bottom.
import {
  DashboardBuilder,
  DashboardCursorSync,
  type Dashboard,
} from '@grafana/grafana-foundation-sdk/dashboard';
import { findings, orphans, timeline } from './findings.ts';
import { deploys, durations, endedRollouts, outcomes } from './history.ts';
import { incidents } from './incidents.ts';
import { newAgainstOld, podCounts } from './pods.ts';
import { scorecard } from './scorecard.ts';
import { stats } from './stats.ts';
import { variables } from './variables.ts';

export function buildDashboard(): Dashboard {
  const builder = new DashboardBuilder('Rollout census')
    .uid('rollout-census')
    .description('Which rollouts need a person?')
    .tags(['kubernetes', 'rollout-census'])
    .time({ from: 'now-3h', to: 'now' })
    .refresh('1m')
    .tooltip(DashboardCursorSync.Crosshair)
    .variables(variables())
    .annotation(deploys());
  const panels = [
    ...stats(),
    findings(),
    incidents(),
    timeline(),
    orphans(),
    podCounts(),
    newAgainstOld(),
    endedRollouts(),
    durations(),
    outcomes(),
    ...scorecard(),
  ];
  panels.forEach((panel, index) => builder.withPanel(panel.id(index + 1)));
  return builder.build();
}
