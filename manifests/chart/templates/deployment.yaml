apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "rollout-census.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "rollout-census.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "rollout-census.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "rollout-census.selectorLabels" . | nindent 8 }}
        {{- with .Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "rollout-census.serviceAccountName" . | quote }}
      automountServiceAccountToken: true
      # Service links would add ROLLOUT_CENSUS_* variables, the prefix that options are read from.
      enableServiceLinks: false
      {{- with .Values.podSecurityContext }}
      securityContext:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: rollout-census
          image: {{ include "rollout-census.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --web.listen-address=:10180
            - --interval={{ .Values.interval }}
            - --log.level={{ .Values.logLevel }}
            {{- range .Values.namespaces }}
            - --namespace={{ . }}
            {{- end }}
            {{- with .Values.selector }}
            - {{ printf "--selector=%s" . | quote }}
            {{- end }}
            {{- with .Values.deploymentLabels }}
            - --deployment-labels={{ join "," . }}
            {{- end }}
            {{- if (.Values.pods).enabled }}
            - --pods
            {{- end }}
            {{- if (.Values.events).enabled }}
            - --events
            {{- end }}
            {{- with .Values.muteNamespaces }}
            - --mute-namespaces={{ join "," . }}
            {{- end }}
            {{- with include "rollout-census.externalUrl" . }}
            - {{ printf "--web.external-url=%s" . | quote }}
            {{- end }}
            {{- if .Values.webConfig.existingSecret }}
            - --web.config.file=/etc/rollout-census/{{ .Values.webConfig.key }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ . | quote }}
            {{- end }}
          {{- with .Values.extraEnv }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - name: http
              containerPort: 10180
          # Neither probe fails when the API server does: a restart would not help, and would lose the last good data.
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
              scheme: {{ include "rollout-census.scheme" . | upper }}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
              scheme: {{ include "rollout-census.scheme" . | upper }}
            periodSeconds: 5
            timeoutSeconds: 5
          {{- with .Values.resources }}
          resources:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
          {{- if .Values.webConfig.existingSecret }}
          # A whole folder: the kubelet does not update a subPath mount when a certificate is renewed.
          volumeMounts:
            - name: web-config
              mountPath: /etc/rollout-census
              readOnly: true
          {{- end }}
      {{- if .Values.webConfig.existingSecret }}
      volumes:
        - name: web-config
          projected:
            sources:
              {{- range list .Values.webConfig.existingSecret .Values.webConfig.tlsSecret | compact | uniq }}
              - secret:
                  name: {{ . | quote }}
              {{- end }}
      {{- end }}
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ . | quote }}
      {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.tolerations }}
      tolerations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.affinity }}
      affinity:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.topologySpreadConstraints }}
      topologySpreadConstraints:
        {{- toYaml . | nindent 8 }}
      {{- end }}
