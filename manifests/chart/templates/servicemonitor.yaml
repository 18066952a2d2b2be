{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "rollout-census.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "rollout-census.labels" . | nindent 4 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  # Gives job="rollout-census", as the plain scrape config does, whatever the Service is called.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "rollout-census.selectorLabels" . | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      scheme: {{ include "rollout-census.scrapeScheme" . }}
      interval: {{ .Values.serviceMonitor.interval }}
      # Otherwise a Deployment's namespace becomes exported_namespace, which the dashboard does not read.
      honorLabels: true
      {{- with .Values.serviceMonitor.tlsConfig }}
      tlsConfig:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.serviceMonitor.basicAuth }}
      basicAuth:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.serviceMonitor.relabelings }}
      relabelings:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.serviceMonitor.metricRelabelings }}
      metricRelabelings:
        {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
