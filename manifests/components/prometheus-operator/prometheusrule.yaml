# Generated from manifests/chart by "npm run generate:manifests". Do not edit.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: rollout-census
  namespace: 'rollout-census'
  labels:
    app.kubernetes.io/name: rollout-census
    app.kubernetes.io/instance: 'rollout-census'
spec:
  groups:
    - interval: 30s
      name: rollout-census
      rules:
        - expr: |
            last_over_time(rollout_census_incident_duration_seconds[6h])
            and on (cluster, incident) (
              (rollout_census_incident_seen_timestamp_seconds + 60 or max_over_time(rollout_census_incident_seen_timestamp_seconds[6h]))
              >= on (cluster, scope) group_left
              max by (cluster, scope) (max_over_time(rollout_census_last_success_timestamp_seconds[6h]))
            )
            unless (
              max_over_time(rollout_census_incident_seen_timestamp_seconds[6h]) <= on (cluster, incident) group_left
              max by (cluster, incident) (max_over_time(rollout_census_incident_absent_timestamp_seconds[6h]))
            )
          record: rollout_census:incident_report:seconds
        - expr: |
            max without (incident, process, scope, instance, job, pod, container, endpoint, service, node, pod_template_hash) (
              label_replace(
                max by (cluster, incident) (rollout_census:incident_report:seconds) + on (cluster, incident) group_right
                0 * bottomk by (cluster, incident) (1, min_over_time(rollout_census_incident_seen_timestamp_seconds[6h])),
                "namespace", "$1", "exported_namespace", "(.+)"
              )
            )
          record: rollout_census:incident:seconds
        - alert: ManyDeploymentsDown
          annotations:
            description:
              '{{ range printf "sort_desc(topk(3, topk by (kind, name) (1, max_over_time(rollout_census_shared_trouble_deployments{cluster=%q}[5m]))))"
              (index $labels "cluster") | query }}{{ .Labels.message }} {{ end -}} Check
              what they share: nodes, the network, a registry or a database.'
            runbook_url: docs/runbook.md#manydeploymentsdown
            status_page:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q}[5m]))"
              (index $labels "cluster") | query }}{{ .Labels.page | reReplaceAll "deployments/[^/]+/[^/]+$"
              "" }}{{ end }}'
            summary: At least {{ $value }} Deployments went down.
          expr: |
            count by (cluster) (max_over_time(rollout_census:incident:seconds{kind="outage"}[5m]) > 1 * 60) >= 10
            and on (cluster) max_over_time(rollout_census:incident:seconds{kind="outage"}[5m]) >= 2 * 60
          labels:
            severity: critical
        - alert: DeploymentDown
          annotations:
            description:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.message }}{{ end }}'
            runbook_url: docs/runbook.md#deploymentdown
            status_page:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.page }}{{ end }}'
            summary: '{{ or (index $labels "exported_namespace") $labels.namespace }}/{{
              $labels.deployment }} went down.'
            way_back:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.way_back }}{{ end }}'
          expr: |
            max without (kind) (
              rollout_census:incident:seconds{kind="outage"} >= 2 * 60
              or rollout_census:incident:seconds{kind="not_starting"} >= 15 * 60
            )
          labels:
            severity: critical
        - alert: DeploymentDownWithOthers
          annotations:
            description:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.message }}{{ end }}'
            runbook_url: docs/runbook.md#deploymentdownwithothers
            status_page:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.page }}{{ end }}'
            summary: '{{ or (index $labels "exported_namespace") $labels.namespace }}/{{
              $labels.deployment }} went down, with many others.'
            way_back:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.way_back }}{{ end }}'
          expr: |
            max without (alertname, alertstate, severity) (ALERTS{alertname="DeploymentDown"})
            and on (cluster, namespace, exported_namespace, deployment) (
              ALERTS{alertname="DeploymentDownWithOthers"}
              or (
                ALERTS{alertname="DeploymentDown"}
                and on (cluster) ALERTS{alertname="ManyDeploymentsDown"}
                unless on (cluster) ALERTS{alertname="ManyDeploymentsDown"} offset 5m
                unless ALERTS{alertname="DeploymentDown"} offset 5m
                unless on (cluster, namespace, exported_namespace, deployment) ALERTS{alertname="DeploymentDownSeparately"}
              )
            )
          for: 0m
          labels:
            severity: warning
        - alert: DeploymentDownSeparately
          annotations:
            description:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.message }}{{ end }}'
            runbook_url: docs/runbook.md#deploymentdownseparately
            status_page:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.page }}{{ end }}'
            summary: '{{ or (index $labels "exported_namespace") $labels.namespace }}/{{
              $labels.deployment }} went down.'
            way_back:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.way_back }}{{ end }}'
          expr: |
            max without (alertname, alertstate, severity) (ALERTS{alertname="DeploymentDown"})
            and on (cluster, namespace, exported_namespace, deployment) (
              ALERTS{alertname="DeploymentDownSeparately"}
              or (
                (
                  ALERTS{alertname="DeploymentDown"} offset 5m
                  or ALERTS{alertname="DeploymentDown"} and on (cluster) ALERTS{alertname="ManyDeploymentsDown"} offset 5m
                )
                and on (cluster) ALERTS{alertname="ManyDeploymentsDown"}
                unless on (cluster, namespace, exported_namespace, deployment) ALERTS{alertname="DeploymentDownWithOthers"}
              )
            )
          for: 0m
          labels:
            severity: critical
        - alert: RolloutStalledUnavailable
          annotations:
            description:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.message }}{{ end }}'
            runbook_url: docs/runbook.md#rolloutstalledunavailable
            status_page:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.page }}{{ end }}'
            summary: '{{ or (index $labels "exported_namespace") $labels.namespace }}/{{
              $labels.deployment }}: the rollout stalled and left too few pods.'
            way_back:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.way_back }}{{ end }}'
          expr: |
            max without (kind) (
              rollout_census:incident:seconds{kind="down"} >= 2 * 60
              or rollout_census:incident:seconds{kind="floor_breach"} >= 5 * 60
            )
            and on (cluster, namespace, exported_namespace, deployment) rollout_census:incident:seconds{kind="stalled"}
          labels:
            severity: critical
        - alert: DeploymentBlocked
          annotations:
            description:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.message }}{{ end }}'
            runbook_url: docs/runbook.md#deploymentblocked
            status_page:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.page }}{{ end }}'
            summary: '{{ or (index $labels "exported_namespace") $labels.namespace }}/{{
              $labels.deployment }}: new pods were refused.'
            way_back:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.way_back }}{{ end }}'
          expr: max without (kind) (rollout_census:incident:seconds{kind="blocked"} >= 4
            * 60)
          labels:
            severity: warning
        - alert: DeploymentChangeUnobserved
          annotations:
            description:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.message }}{{ end }}'
            runbook_url: docs/runbook.md#deploymentchangeunobserved
            status_page:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.page }}{{ end }}'
            summary: '{{ or (index $labels "exported_namespace") $labels.namespace }}/{{
              $labels.deployment }}: a change was left waiting.'
            way_back:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.way_back }}{{ end }}'
          expr: max without (kind) (rollout_census:incident:seconds{kind="pending"} >= 9
            * 60)
          labels:
            severity: warning
        - alert: RolloutStalled
          annotations:
            description:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.message }}{{ end }}'
            runbook_url: docs/runbook.md#rolloutstalled
            status_page:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.page }}{{ end }}'
            summary: '{{ or (index $labels "exported_namespace") $labels.namespace }}/{{
              $labels.deployment }}: the rollout stalled.'
            way_back:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.way_back }}{{ end }}'
          expr: max without (kind) (rollout_census:incident:seconds{kind="stalled"} >= 0
            * 60)
          labels:
            severity: warning
        - alert: RolloutFailing
          annotations:
            description:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.message }}{{ end }}'
            runbook_url: docs/runbook.md#rolloutfailing
            status_page:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.page }}{{ end }}'
            summary: '{{ or (index $labels "exported_namespace") $labels.namespace }}/{{
              $labels.deployment }}: pods failed to start or stay up.'
            way_back:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.way_back }}{{ end }}'
          expr: |
            max without (kind) (rollout_census:incident:seconds{kind="failing"} >= 0 * 60)
            unless on (cluster, namespace, exported_namespace, deployment) (
              rollout_census:incident:seconds{kind="outage"}
              unless rollout_census:incident:seconds{kind="outage"} offset 2m
              and on (cluster) rollout_census_shared_trouble_deployments{kind="onset"}
              unless on (cluster, namespace, exported_namespace, deployment) ALERTS{alertname="RolloutFailing"}
            )
          labels:
            severity: warning
        - alert: DeploymentBelowFloor
          annotations:
            description:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.message }}{{ end }}'
            runbook_url: docs/runbook.md#deploymentbelowfloor
            status_page:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.page }}{{ end }}'
            summary: '{{ or (index $labels "exported_namespace") $labels.namespace }}/{{
              $labels.deployment }} ran short of pods.'
            way_back:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.way_back }}{{ end }}'
          expr: max without (kind) (rollout_census:incident:seconds{kind="floor_breach"}
            >= 15 * 60)
          labels:
            severity: warning
        - alert: RolloutLeftPaused
          annotations:
            description:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.message }}{{ end }}'
            runbook_url: docs/runbook.md#rolloutleftpaused
            status_page:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.page }}{{ end }}'
            summary: '{{ or (index $labels "exported_namespace") $labels.namespace }}/{{
              $labels.deployment }}: a change was left paused.'
            way_back:
              '{{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.deployment
              | query }}{{ .Labels.way_back }}{{ end }}'
          expr: max without (kind) (rollout_census:incident:seconds{kind="paused"} >= 1440
            * 60)
          labels:
            severity: info
        - alert: ReplicaSetOrphaned
          annotations:
            description:
              No release will update its pods. {{- range printf "max(rollout_census_orphan_replicaset_replicas{cluster=%q,exported_namespace=%q,namespace=~%q,replicaset=%q})"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index
              $labels "exported_namespace") ".*") $labels.namespace) $labels.replicaset
              | query }} It has {{ .Value }}.{{ end }}
            runbook_url: docs/runbook.md#replicasetorphaned
            summary: ReplicaSet {{ or (index $labels "exported_namespace") $labels.namespace
              }}/{{ $labels.replicaset }} has pods and no Deployment.
          expr: max without (kind) (rollout_census:incident:seconds{kind="orphan"})
          for: 1h
          labels:
            severity: info
        - alert: RolloutCensusBlind
          annotations:
            description: '{{ if printf "rollout_census_pods_up{cluster=%q,scope=%q} == 0
              and rollout_census_up == 1" (index $labels "cluster") $labels.scope | query
              -}} The exporter cannot list Pods. Until that is fixed, a failing release
              there raises no alert before it stalls. {{- else }}{{ if printf "rollout_census_up{cluster=%q,scope=%q}"
              (index $labels "cluster") $labels.scope | query -}} The exporter is running
              but cannot list. {{- else }}The exporter is gone, or Prometheus cannot scrape
              it.{{ end }} Until that is fixed, a stuck rollout there raises no alert.{{
              end }}'
            runbook_url: docs/runbook.md#rolloutcensusblind
            summary: rollout-census has no fresh data on {{ if eq $labels.scope "*" }}the
              cluster{{ else }}namespace {{ $labels.scope }}{{ end }}.
          expr: |
            time() - max by (cluster, scope) (max_over_time(rollout_census_last_success_timestamp_seconds[6h])) > 2 * 60
            or max by (cluster, scope) (rollout_census_pods_up) == 0
            or label_replace(absent_over_time(rollout_census_last_success_timestamp_seconds[6h]), "scope", "*", "", "")
          for: 3m
          labels:
            severity: warning
        - alert: RolloutCensusMalformedObjects
          annotations:
            description: 'Objects left out of the census: {{ $value }}. The log of the exporter
              names them.'
            runbook_url: docs/runbook.md#rolloutcensusmalformedobjects
            summary: rollout-census cannot understand some objects in {{ if eq $labels.scope
              "*" }}the cluster{{ else }}namespace {{ $labels.scope }}{{ end }}.
          expr: |
            (
              max by (cluster, scope) (rollout_census_malformed_objects)
              or min by (cluster, scope) (last_over_time(rollout_census_malformed_objects[6h]))
            ) > 0
          for: 15m
          labels:
            severity: info
