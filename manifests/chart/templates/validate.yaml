{{- /* Renders nothing. Refuses values that pass the schema one by one and contradict each other. */ -}}

{{- $valueOf := dict
  "--namespace" "namespaces" "-n" "namespaces" "--all-namespaces" "namespaces" "-A" "namespaces"
  "--selector" "selector" "-l" "selector" "--deployment-labels" "deploymentLabels"
  "--interval" "interval" "--log.level" "logLevel" "--web.config.file" "webConfig"
  "--pods" "pods.enabled" "--events" "events.enabled"
  "--mute-namespaces" "muteNamespaces" "--web.external-url" "externalUrl" }}
{{- range .Values.extraArgs }}
  {{- $flag := regexFind "^(--[^= ]+|-.)" . }}
  {{- if hasKey $valueOf $flag }}
    {{- fail (printf "extraArgs has %s, which the chart sets. Use the value %s instead." $flag (get $valueOf $flag)) }}
  {{- else if eq $flag "--web.listen-address" }}
    {{- fail "extraArgs has --web.listen-address, but the probes and the Service need port 10180. Remove it." }}
  {{- end }}
{{- end }}
{{- range .Values.extraEnv }}
  {{- if hasPrefix "ROLLOUT_CENSUS_" .name }}
    {{- fail (printf "extraEnv has %s, which could contradict other values. Use the option's own value, or extraArgs." .name) }}
  {{- end }}
{{- end }}

{{- if and (.Values.events).enabled (not (.Values.pods).enabled) }}
  {{- fail "events.enabled needs pods.enabled, since only the Events of troubled pods are read. Set both." }}
{{- end }}

{{- $ours := include "rollout-census.labels" . | fromYaml }}
{{- range $value, $labels := dict
  "podLabels" .Values.podLabels "serviceMonitor.labels" .Values.serviceMonitor.labels
  "prometheusRule.labels" .Values.prometheusRule.labels "dashboard.labels" .Values.dashboard.labels }}
  {{- range $key, $_ := $labels }}
    {{- if hasKey $ours $key }}
      {{- fail (printf "%s has %s, which the chart sets. Remove it." $value $key) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- range $key, $_ := .Values.prometheusRule.alertLabels }}
  {{- if has $key (list "alertname" "severity" "namespace" "deployment" "replicaset" "scope") }}
    {{- fail (printf "prometheusRule.alertLabels has %s, which tells alerts apart. Set it for one alert, under prometheusRule.alerts." $key) }}
  {{- end }}
{{- end }}

{{- if not (or .Values.serviceAccount.create .Values.serviceAccount.name) }}
  {{- fail "serviceAccount.create is false, so set serviceAccount.name to an account that exists." }}
{{- end }}

{{- $web := .Values.webConfig }}
{{- if and $web.tls (not $web.existingSecret) }}
  {{- fail "webConfig.tls needs webConfig.existingSecret, with a file that turns TLS on." }}
{{- end }}
{{- if and $web.tlsSecret (not $web.tls) }}
  {{- fail "webConfig.tlsSecret is set but webConfig.tls is false. Set both or neither." }}
{{- end }}

{{- if .Values.serviceMonitor.enabled }}
  {{- $monitor := .Values.serviceMonitor }}
  {{- $https := eq (include "rollout-census.scrapeScheme" .) "https" }}
  {{- if and $web.tls (not $https) }}
    {{- fail "serviceMonitor.scheme is http but webConfig.tls is true. Leave the scheme empty." }}
  {{- end }}
  {{- if and $https (not $monitor.tlsConfig) }}
    {{- fail "Prometheus connects to the pod's IP address, so HTTPS needs serviceMonitor.tlsConfig. Give it a serverName and a ca." }}
  {{- end }}
  {{- if and $monitor.tlsConfig (not $https) }}
    {{- fail "serviceMonitor.tlsConfig is set but the scrape is plain HTTP. Set webConfig.tls, or remove it." }}
  {{- end }}
  {{- if and $monitor.basicAuth (not $web.existingSecret) }}
    {{- fail "serviceMonitor.basicAuth is set but the exporter asks for no password. Set webConfig.existingSecret, or remove it." }}
  {{- end }}
{{- end }}

{{- if and (.Values.ingress).enabled (not .Values.ingress.host) }}
  {{- fail "ingress.host is empty, so the Ingress would answer for every host. Name one." }}
{{- end }}
{{- if and .Values.networkPolicy.enabled (not .Values.networkPolicy.from) }}
  {{- fail "networkPolicy.from is empty, which Kubernetes reads as everyone. List the peers that may connect." }}
{{- end }}
{{- if and .Values.podDisruptionBudget.enabled (lt (int .Values.replicas) 2) }}
  {{- fail "podDisruptionBudget needs replicas of 2 or more: with fewer it protects nothing, or blocks every drain." }}
{{- end }}
