// What needs a person now, and how it came about.
import * as common from '@grafana/grafana-foundation-sdk/common';
import type * as statetimeline from '@grafana/grafana-foundation-sdk/statetimeline';
import type * as table from '@grafana/grafana-foundation-sdk/table';
import { CAUSE_REASONS } from '../../src/status/trouble.ts';
import { CAUSE_WORDS } from '../../src/words/causes.ts';
import { column, FOCUS, lanes, listing, names, PLACE, STATE_NAMES, valueHeadings } from './parts.ts';
import { CHOSEN, gravestTag, IN_NAMESPACE, INFO, KEY, perDeployment, UNSETTLED } from './promql.ts';

// The new set names the container that changed. Outside a rollout there is only the first container's image.
const IMAGE = `topk by (${KEY}) (1, group by (${KEY}, image) (
  rollout_census_replicaset_desired_replicas{${CHOSEN}, role="new"}
  or on (${KEY}) rollout_census_deployment_info{${CHOSEN}}
))`;

export function findings(): table.PanelBuilder {
  const columns = {
    Tag: `${gravestTag()}\n* on (${KEY}) group_left (image) ${IMAGE}`,
    Desired: perDeployment('rollout_census_deployment_desired_replicas'),
    Current: perDeployment('rollout_census_deployment_current_replicas'),
    Updated: perDeployment('rollout_census_deployment_updated_replicas'),
    Available: perDeployment('rollout_census_deployment_available_replicas'),
    Floor: perDeployment('rollout_census_deployment_floor_replicas'),
    Age: `time() - ${perDeployment('rollout_census_deployment_rollout_start_timestamp_seconds')}`,
    Muted: perDeployment('rollout_census_deployment_muted'),
  };
  // These give only labels. Should two exporters disagree for a moment, `topk` takes one's word.
  const labels = {
    Cause: `topk by (${KEY}) (1, max by (${KEY}, reason) (rollout_census_deployment_cause{${CHOSEN}}))`,
    Labels: `max without (image) (topk by (${KEY}) (1, ${INFO}))`,
  };
  const headings = {
    ...PLACE,
    deployment: 'Deployment',
    ...valueHeadings(['Tag']),
    reason: 'Cause',
    ...valueHeadings(Object.keys(columns)),
    image: 'Image',
  };
  return listing('Findings', headings, 'Tag')
    .description(
      'Every Deployment that is not quiet, by its gravest tag. Cause needs --pods. Age is that of the rollout in flight. Image is the one being rolled out or, outside a rollout, that of the first container.',
    )
    .span(24)
    .targets(
      Object.entries({ ...columns, ...labels }).map(([name, expr]) =>
        column(name, `${expr}\nand on (${KEY}) ${UNSETTLED}`),
      ),
    )
    .overrideByName('Tag', [
      { id: 'mappings', value: [STATE_NAMES] },
      { id: 'custom.cellOptions', value: { type: common.TableCellDisplayMode.ColorBackground } },
    ])
    .overrideByName('Cause', [
      { id: 'mappings', value: [names(CAUSE_REASONS.map((reason) => [reason, CAUSE_WORDS[reason].title]))] },
    ])
    .overrideByName('Age', [{ id: 'unit', value: 's' }])
    .overrideByName('Muted', [{ id: 'mappings', value: [names([[1, 'muted']])] }])
    .overrideByName('Image', [{ id: 'custom.minWidth', value: 360 }])
    .overrideByName('Deployment', [FOCUS]);
}

export function timeline(): statetimeline.PanelBuilder {
  const everUnsettled = `last_over_time(${UNSETTLED}[$__range] @ end())`;
  return lanes('Tags over time', `${gravestTag()}\nand on (${KEY}) ${everUnsettled}`, '{{deployment}}')
    .description(
      'The gravest tag of each Deployment that was not quiet at some point in the time range. A gap means no data.',
    )
    .span(16)
    .mappings([STATE_NAMES]);
}

export function orphans(): table.PanelBuilder {
  const pods = `max by (cluster, namespace, replicaset, reason) (rollout_census_orphan_replicaset_replicas{${IN_NAMESPACE}})`;
  return listing('Orphans', { ...PLACE, replicaset: 'ReplicaSet', reason: 'Reason', Value: 'Pods' }, 'Pods')
    .description('ReplicaSets that no Deployment controls. No release will update their pods.')
    .span(8)
    .withTarget(column('A', pods));
}
