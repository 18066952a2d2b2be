# Alerts for rollout-census. docs/alerts.md explains them; docs/runbook.md says what to do about each.
#
# The exporter decides what is wrong and for how long. Two recording rules carry that over restarts, replicas
# and gaps of up to six hours, and each alert compares it with a wait, written as `>= MINUTES * 60`.
# Annotations read `cluster` with `index`, since vmalert gives nil for `$labels.cluster` where there is no such label.
groups:
  - name: rollout-census
    interval: 30s
    rules:
      # The last report of each exporter process, gone or not, on the incidents that are open. A report counts
      # if the newest list of its scope has the incident, and no process has since seen it begin or end.
      # Replicas list at different moments, so one that is still scraped may be 60 seconds behind.
      - record: rollout_census:incident_report:seconds
        expr: |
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

      # One series for each incident: the longest report, since a restarted exporter may know less. It has the
      # labels of the process that saw it first (`0 *` takes only those), less the ones of the scrape target.
      - record: rollout_census:incident:seconds
        expr: |
          max without (incident, process, scope, instance, job, pod, container, endpoint, service, node, pod_template_hash) (
            max by (cluster, incident) (rollout_census:incident_report:seconds) + on (cluster, incident) group_right
            0 * bottomk by (cluster, incident) (1, min_over_time(rollout_census_incident_seen_timestamp_seconds[6h]))
          )

      - alert: ManyDeploymentsDown
        expr: count by (cluster) (rollout_census:incident:seconds{kind="outage"} >= 2 * 60) >= 10
        labels: { severity: critical }
        annotations:
          summary: '{{ $value }} Deployments have lost every pod.'
          description: >-
            {{ range printf "sort_desc(topk(3, topk by (kind, name) (1, rollout_census_shared_trouble_deployments{cluster=%q})))"
            (index $labels "cluster") | query }}{{ .Labels.message }} {{ end -}}
            So many at once usually share a cause: nodes, the network, a registry or a common dependency.
          status_page: >-
            {{ range printf "topk(1, rollout_census_incident_message_timestamp_seconds{cluster=%q})"
            (index $labels "cluster") | query }}{{ .Labels.page | reReplaceAll "deployments/[^/]+/[^/]+$" "" }}{{ end }}
          runbook_url: docs/runbook.md#manydeploymentsdown

      - alert: DeploymentDown
        expr: |
          max without (kind) (
            rollout_census:incident:seconds{kind="outage"} >= 2 * 60
            or rollout_census:incident:seconds{kind="not_starting"} >= 15 * 60
          )
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.namespace }}/{{ $labels.deployment }} has no available pod.'
          <<: &message
            description: >-
              {{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,namespace=%q,deployment=%q}[6h]))"
              (index $labels "cluster") $labels.namespace $labels.deployment | query }}{{ .Labels.message }}{{ end }}
            way_back: >-
              {{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,namespace=%q,deployment=%q}[6h]))"
              (index $labels "cluster") $labels.namespace $labels.deployment | query }}{{ .Labels.way_back }}{{ end }}
            status_page: >-
              {{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,namespace=%q,deployment=%q}[6h]))"
              (index $labels "cluster") $labels.namespace $labels.deployment | query }}{{ .Labels.page }}{{ end }}
          runbook_url: docs/runbook.md#deploymentdown

      # An autoscaler or a flapping pod dips below the floor for a while. That alone should wake nobody.
      - alert: RolloutStalledUnavailable
        expr: |
          max without (kind) (
            rollout_census:incident:seconds{kind="down"} >= 2 * 60
            or rollout_census:incident:seconds{kind="floor_breach"} >= 5 * 60
          )
          and on (cluster, namespace, deployment) rollout_census:incident:seconds{kind="stalled"}
        labels: { severity: critical }
        annotations:
          summary: The rollout of {{ $labels.namespace }}/{{ $labels.deployment }} has stalled with too few pods available.
          <<: *message
          runbook_url: docs/runbook.md#rolloutstalledunavailable

      - alert: DeploymentBlocked
        expr: max without (kind) (rollout_census:incident:seconds{kind="blocked"} >= 4 * 60)
        labels: { severity: warning }
        annotations:
          summary: Kubernetes refuses to create pods or a ReplicaSet for {{ $labels.namespace }}/{{ $labels.deployment }}.
          <<: *message
          runbook_url: docs/runbook.md#deploymentblocked

      # Sooner than the default deadline, so that it inhibits the stall that an unobserved release becomes.
      - alert: DeploymentChangeUnobserved
        expr: max without (kind) (rollout_census:incident:seconds{kind="pending"} >= 9 * 60)
        labels: { severity: warning }
        annotations:
          summary: The controller has not acted on a change to {{ $labels.namespace }}/{{ $labels.deployment }}.
          <<: *message
          runbook_url: docs/runbook.md#deploymentchangeunobserved

      # Needs --pods. The exporter has already waited for the failure to last.
      - alert: RolloutFailing
        expr: max without (kind) (rollout_census:incident:seconds{kind="failing"} >= 0 * 60)
        labels: { severity: warning }
        annotations:
          summary: The newest pods of {{ $labels.namespace }}/{{ $labels.deployment }} cannot start or stay up.
          <<: *message
          runbook_url: docs/runbook.md#rolloutfailing

      # The progress deadline has been the wait. This goes on firing beside a graver alert, since ending it
      # would tell the team that the stall was resolved.
      - alert: RolloutStalled
        expr: max without (kind) (rollout_census:incident:seconds{kind="stalled"} >= 0 * 60)
        labels: { severity: warning }
        annotations:
          summary: The rollout of {{ $labels.namespace }}/{{ $labels.deployment }} has stalled.
          <<: *message
          runbook_url: docs/runbook.md#rolloutstalled

      - alert: DeploymentBelowFloor
        expr: max without (kind) (rollout_census:incident:seconds{kind="floor_breach"} >= 15 * 60)
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.namespace }}/{{ $labels.deployment }} has fewer available pods than its strategy allows.'
          <<: *message
          runbook_url: docs/runbook.md#deploymentbelowfloor

      - alert: RolloutLeftPaused
        expr: max without (kind) (rollout_census:incident:seconds{kind="paused"} >= 1440 * 60)
        labels: { severity: info }
        annotations:
          summary: A change to {{ $labels.namespace }}/{{ $labels.deployment }} has been left paused.
          <<: *message
          runbook_url: docs/runbook.md#rolloutleftpaused

      # The cluster does not record when a set lost its owner, so Prometheus keeps the time.
      - alert: ReplicaSetOrphaned
        expr: max without (kind) (rollout_census:incident:seconds{kind="orphan"})
        for: 1h
        labels: { severity: info }
        annotations:
          summary: ReplicaSet {{ $labels.namespace }}/{{ $labels.replicaset }} has pods and no Deployment.
          description: >-
            No release will update the pods of {{ $labels.namespace }}/{{ $labels.replicaset }}.
            {{- range printf "max(rollout_census_orphan_replicaset_replicas{cluster=%q,namespace=%q,replicaset=%q})"
            (index $labels "cluster") $labels.namespace $labels.replicaset | query }} It has {{ .Value }}.{{ end }}
          runbook_url: docs/runbook.md#replicasetorphaned

      # The age of the last good list covers an exporter that is refused, hangs or has gone, and one
      # healthy replica is enough. The range remembers a scope after its series vanish; beyond it, or if
      # nothing was ever scraped, the last line takes over. The second line is for Pods alone, with --pods.
      - alert: RolloutCensusBlind
        expr: |
          time() - max by (cluster, scope) (max_over_time(rollout_census_last_success_timestamp_seconds[6h])) > 2 * 60
          or max by (cluster, scope) (rollout_census_pods_up) == 0
          or label_replace(absent_over_time(rollout_census_last_success_timestamp_seconds[6h]), "scope", "*", "", "")
        for: 3m
        labels: { severity: warning }
        annotations:
          summary: >-
            rollout-census has no fresh data on
            {{ if eq $labels.scope "*" }}the cluster{{ else }}namespace {{ $labels.scope }}{{ end }}.
          description: >-
            {{ if printf "rollout_census_pods_up{cluster=%q,scope=%q} == 0 and rollout_census_up == 1" (index $labels "cluster") $labels.scope | query -}}
            The exporter cannot list Pods. Until that is fixed, a failing release there raises no alert before it stalls.
            {{- else }}{{ if printf "rollout_census_up{cluster=%q,scope=%q}" (index $labels "cluster") $labels.scope | query -}}
            The exporter is running but cannot list.
            {{- else }}The exporter is gone, or Prometheus cannot scrape it.{{ end }}
            Until that is fixed, a stuck rollout there raises no alert.{{ end }}
          runbook_url: docs/runbook.md#rolloutcensusblind

      # The second line stands in while the exporter is away.
      - alert: RolloutCensusMalformedObjects
        expr: |
          (
            max by (cluster, scope) (rollout_census_malformed_objects)
            or min by (cluster, scope) (last_over_time(rollout_census_malformed_objects[6h]))
          ) > 0
        for: 15m
        labels: { severity: info }
        annotations:
          summary: >-
            rollout-census cannot understand some objects in
            {{ if eq $labels.scope "*" }}the cluster{{ else }}namespace {{ $labels.scope }}{{ end }}.
          description: 'Objects left out of the census: {{ $value }}. The log of the exporter names them.'
          runbook_url: docs/runbook.md#rolloutcensusmalformedobjects
