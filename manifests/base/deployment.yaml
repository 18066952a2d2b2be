# Generated from manifests/chart by "npm run generate:manifests". Do not edit.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: rollout-census
  namespace: 'rollout-census'
  labels:
    app.kubernetes.io/name: rollout-census
    app.kubernetes.io/instance: 'rollout-census'
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: rollout-census
      app.kubernetes.io/instance: 'rollout-census'
  template:
    metadata:
      labels:
        app.kubernetes.io/name: rollout-census
        app.kubernetes.io/instance: 'rollout-census'
    spec:
      serviceAccountName: 'rollout-census'
      automountServiceAccountToken: true
      # Service links would add ROLLOUT_CENSUS_* variables, the prefix that options are read from.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: rollout-census
          image: 'rollout-census:0.4.0'
          imagePullPolicy: IfNotPresent
          args:
            - serve
            - --web.listen-address=:10180
            - --interval=30s
            - --log.level=info
            - --deployment-labels=team
          ports:
            - name: http
              containerPort: 10180
          # Neither probe fails when the API server does: a restart would not help, and would lose the last good data.
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
              scheme: HTTP
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
              scheme: HTTP
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            limits:
              memory: 384Mi
            requests:
              cpu: 50m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
