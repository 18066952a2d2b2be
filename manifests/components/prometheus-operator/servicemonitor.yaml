# Generated from manifests/chart by "npm run generate:manifests". Do not edit.
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: rollout-census
  namespace: 'rollout-census'
  labels:
    app.kubernetes.io/name: rollout-census
    app.kubernetes.io/instance: 'rollout-census'
spec:
  # Gives job="rollout-census", as the plain scrape config does, whatever the Service is called.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/name: rollout-census
      app.kubernetes.io/instance: 'rollout-census'
  endpoints:
    - port: http
      path: /metrics
      scheme: http
      interval: 30s
      # Otherwise a Deployment's namespace becomes exported_namespace, which the dashboard does not read.
      honorLabels: true
