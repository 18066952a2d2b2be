# Alerts for rollout-census. docs/alerts.md explains them; docs/runbook.md says what to do about each.
#
# The exporter decides what is wrong and for how long. Two recording rules carry that over restarts, replicas
# and gaps of up to six hours, and each alert compares it with a wait, written as `>= MINUTES * 60`.
# Annotations read `cluster` with `index`, since vmalert gives nil for `$labels.cluster` where there is no such label.
#
# Where `honor_labels` is overridden, a Deployment's namespace arrives as `exported_namespace`. The second rule copies
# it back. OpenShift then overwrites `namespace` again, on every rule, so whatever names a Deployment reads both.
#
# A title speaks of what has happened, since an alert stays open while its pods serve between two crashes.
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
            label_replace(
              max by (cluster, incident) (rollout_census:incident_report:seconds) + on (cluster, incident) group_right
              0 * bottomk by (cluster, incident) (1, min_over_time(rollout_census_incident_seen_timestamp_seconds[6h])),
              "namespace", "$1", "exported_namespace", "(.+)"
            )
          )

      # The example routing lets this hold back DeploymentDown. So it fires with the first of a storm, though the
      # others went down up to a minute later, and it stays for five minutes, while the last of them come back.
      - alert: ManyDeploymentsDown
        expr: |
          count by (cluster) (max_over_time(rollout_census:incident:seconds{kind="outage"}[5m]) > 1 * 60) >= 10
          and on (cluster) max_over_time(rollout_census:incident:seconds{kind="outage"}[5m]) >= 2 * 60
        labels: { severity: critical }
        annotations:
          summary: At least {{ $value }} Deployments went down.
          description: >-
            {{ range printf "sort_desc(topk(3, topk by (kind, name) (1, max_over_time(rollout_census_shared_trouble_deployments{cluster=%q}[5m]))))"
            (index $labels "cluster") | query }}{{ .Labels.message }} {{ end -}}
            Check what they share: nodes, the network, a registry or a database.
          status_page: >-
            {{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q}[5m]))"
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
          summary: &went-down >-
            {{ or (index $labels "exported_namespace") $labels.namespace }}/{{ $labels.deployment }} went down.
          <<: &message
            description: >-
              {{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index $labels "exported_namespace") ".*") $labels.namespace)
              $labels.deployment | query }}{{ .Labels.message }}{{ end }}
            way_back: >-
              {{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index $labels "exported_namespace") ".*") $labels.namespace)
              $labels.deployment | query }}{{ .Labels.way_back }}{{ end }}
            status_page: >-
              {{ range printf "topk(1, max_over_time(rollout_census_incident_message_timestamp_seconds{cluster=%q,exported_namespace=%q,namespace=~%q,deployment=%q}[6h]))"
              (index $labels "cluster") (index $labels "exported_namespace") (or (and (index $labels "exported_namespace") ".*") $labels.namespace)
              $labels.deployment | query }}{{ .Labels.page }}{{ end }}
          runbook_url: docs/runbook.md#deploymentdown

      # In a storm, one of these two speaks for each DeploymentDown that is held back, until that is resolved.
      # This one tells the team's chat. It takes those that began within five minutes of the storm's alert.
      - alert: DeploymentDownWithOthers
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
        labels: { severity: warning }
        annotations:
          summary: >-
            {{ or (index $labels "exported_namespace") $labels.namespace }}/{{ $labels.deployment }} went down, with many others.
          <<: *message
          runbook_url: docs/runbook.md#deploymentdownwithothers

      # This one takes the rest, and pages: a storm that lasts must not hide the next outage.
      - alert: DeploymentDownSeparately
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
        labels: { severity: critical }
        annotations:
          summary: *went-down
          <<: *message
          runbook_url: docs/runbook.md#deploymentdownseparately

      # An autoscaler or a flapping pod dips below the floor for a while. That alone should wake nobody.
      - alert: RolloutStalledUnavailable
        expr: |
          max without (kind) (
            rollout_census:incident:seconds{kind="down"} >= 2 * 60
            or rollout_census:incident:seconds{kind="floor_breach"} >= 5 * 60
          )
          and on (cluster, namespace, exported_namespace, deployment) rollout_census:incident:seconds{kind="stalled"}
        labels: { severity: critical }
        annotations:
          summary: >-
            {{ or (index $labels "exported_namespace") $labels.namespace }}/{{ $labels.deployment }}: the rollout stalled and left too few pods.
          <<: *message
          runbook_url: docs/runbook.md#rolloutstalledunavailable

      - alert: DeploymentBlocked
        expr: max without (kind) (rollout_census:incident:seconds{kind="blocked"} >= 4 * 60)
        labels: { severity: warning }
        annotations:
          summary: >-
            {{ or (index $labels "exported_namespace") $labels.namespace }}/{{ $labels.deployment }}: new pods were refused.
          <<: *message
          runbook_url: docs/runbook.md#deploymentblocked

      # Sooner than the default deadline, so that it inhibits the stall that an unobserved release becomes.
      - alert: DeploymentChangeUnobserved
        expr: max without (kind) (rollout_census:incident:seconds{kind="pending"} >= 9 * 60)
        labels: { severity: warning }
        annotations:
          summary: >-
            {{ or (index $labels "exported_namespace") $labels.namespace }}/{{ $labels.deployment }}: a change was left waiting.
          <<: *message
          runbook_url: docs/runbook.md#deploymentchangeunobserved

      # The progress deadline has been the wait. This goes on firing beside a graver alert, since ending it
      # would tell the team that the stall was resolved. It comes before RolloutFailing, so that a rollback
      # resolves it first, while that still holds it back.
      - alert: RolloutStalled
        expr: max without (kind) (rollout_census:incident:seconds{kind="stalled"} >= 0 * 60)
        labels: { severity: warning }
        annotations:
          summary: >-
            {{ or (index $labels "exported_namespace") $labels.namespace }}/{{ $labels.deployment }}: the rollout stalled.
          <<: *message
          runbook_url: docs/runbook.md#rolloutstalled

      # Needs --pods. The exporter has already waited for the failure to last. But a Deployment that has just gone
      # down with others waits for DeploymentDown, or a storm would first send a message for each namespace.
      - alert: RolloutFailing
        expr: |
          max without (kind) (rollout_census:incident:seconds{kind="failing"} >= 0 * 60)
          unless on (cluster, namespace, exported_namespace, deployment) (
            rollout_census:incident:seconds{kind="outage"}
            unless rollout_census:incident:seconds{kind="outage"} offset 2m
            and on (cluster) rollout_census_shared_trouble_deployments{kind="onset"}
            unless on (cluster, namespace, exported_namespace, deployment) ALERTS{alertname="RolloutFailing"}
          )
        labels: { severity: warning }
        annotations:
          summary: >-
            {{ or (index $labels "exported_namespace") $labels.namespace }}/{{ $labels.deployment }}: pods failed to start or stay up.
          <<: *message
          runbook_url: docs/runbook.md#rolloutfailing

      - alert: DeploymentBelowFloor
        expr: max without (kind) (rollout_census:incident:seconds{kind="floor_breach"} >= 15 * 60)
        labels: { severity: warning }
        annotations:
          summary: >-
            {{ or (index $labels "exported_namespace") $labels.namespace }}/{{ $labels.deployment }} ran short of pods.
          <<: *message
          runbook_url: docs/runbook.md#deploymentbelowfloor

      - alert: RolloutLeftPaused
        expr: max without (kind) (rollout_census:incident:seconds{kind="paused"} >= 1440 * 60)
        labels: { severity: info }
        annotations:
          summary: >-
            {{ or (index $labels "exported_namespace") $labels.namespace }}/{{ $labels.deployment }}: a change was left paused.
          <<: *message
          runbook_url: docs/runbook.md#rolloutleftpaused

      # The cluster does not record when a set lost its owner, so Prometheus keeps the time.
      - alert: ReplicaSetOrphaned
        expr: max without (kind) (rollout_census:incident:seconds{kind="orphan"})
        for: 1h
        labels: { severity: info }
        annotations:
          summary: >-
            ReplicaSet {{ or (index $labels "exported_namespace") $labels.namespace }}/{{ $labels.replicaset }} has pods and no Deployment.
          description: >-
            No release will update its pods.
            {{- range printf "max(rollout_census_orphan_replicaset_replicas{cluster=%q,exported_namespace=%q,namespace=~%q,replicaset=%q})"
            (index $labels "cluster") (index $labels "exported_namespace") (or (and (index $labels "exported_namespace") ".*") $labels.namespace)
            $labels.replicaset | query }} It has {{ .Value }}.{{ end }}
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
