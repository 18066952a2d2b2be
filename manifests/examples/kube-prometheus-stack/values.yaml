# Values for this project's chart, beside kube-prometheus-stack. Put the stack's release name in place of
# `kube-prometheus-stack`.
pods:
  enabled: true
serviceMonitor:
  enabled: true
  labels: { release: kube-prometheus-stack }
dashboard:
  enabled: true
prometheusRule:
  enabled: true
  labels: { release: kube-prometheus-stack }
  alerts:
    # The stack's InfoInhibitor swallows `severity: info`.
    RolloutLeftPaused: { severity: warning }
    ReplicaSetOrphaned: { severity: warning }
    RolloutCensusMalformedObjects: { severity: warning }
