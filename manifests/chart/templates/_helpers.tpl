{{/* A value that is newer than the first release is read as (.Values.a).b: with --reuse-values, it is missing. */}}

{{- define "rollout-census.name" -}}
{{- if contains "rollout-census" .Release.Name -}}
{{ .Release.Name }}
{{- else -}}
{{ printf "%s-rollout-census" .Release.Name | trunc 63 | trimSuffix "-" }}
{{- end -}}
{{- end }}

{{/* Roles live outside the release's namespace, where a release of the same name may have its own. */}}
{{- define "rollout-census.roleName" -}}
{{ .Release.Namespace }}:{{ include "rollout-census.name" . }}
{{- end }}

{{- define "rollout-census.serviceAccountName" -}}
{{ .Values.serviceAccount.name | default (include "rollout-census.name" .) }}
{{- end }}

{{/* The plain scrape config finds pods by the name label, so it stays the same under a chart alias. */}}
{{- define "rollout-census.selectorLabels" -}}
app.kubernetes.io/name: rollout-census
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "rollout-census.labels" -}}
{{ include "rollout-census.selectorLabels" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "rollout-census.image" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- with .Values.image.digest }}@{{ . }}{{ end }}
{{- end }}

{{- define "rollout-census.scheme" -}}
{{ if .Values.webConfig.tls }}https{{ else }}http{{ end }}
{{- end }}

{{- define "rollout-census.scrapeScheme" -}}
{{ .Values.serviceMonitor.scheme | default (include "rollout-census.scheme" .) }}
{{- end }}

{{- define "rollout-census.rights" -}}
rules:
  - apiGroups: [apps]
    resources: [deployments, replicasets]
    verbs: [list]
  {{- if (.Values.pods).enabled }}
  - apiGroups: ['']
    resources: [pods]
    verbs: [list]
  {{- end }}
  {{- if (.Values.events).enabled }}
  - apiGroups: ['']
    resources: [events]
    verbs: [list]
  {{- end }}
{{- end }}

{{- define "rollout-census.externalUrl" -}}
{{- if .Values.externalUrl -}}
{{ .Values.externalUrl }}
{{- else if (.Values.ingress).enabled -}}
{{ if .Values.ingress.tlsSecret }}https{{ else }}http{{ end }}://{{ .Values.ingress.host }}
{{- end -}}
{{- end }}
