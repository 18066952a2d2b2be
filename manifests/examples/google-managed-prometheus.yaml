# For Google's managed collection. It follows Google's example for kube-state-metrics.
# A PodMonitoring always sets `namespace` to the exporter's own. This kind, with no metadata labels, leaves ours.
apiVersion: monitoring.googleapis.com/v1
kind: ClusterPodMonitoring
metadata:
  name: rollout-census
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: rollout-census }
  endpoints:
    - port: 10180
      interval: 30s
  targetLabels:
    metadata: []
