# No image is published: build one, push it and name it here. docs/install.md explains every value.
image:
  repository: rollout-census
  tag: '' # Empty is the chart's appVersion.
  digest: ''
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Empty reads the whole cluster, with a ClusterRole. Otherwise it reads only these, with a Role in each.
namespaces: []
# A label selector on Deployments, as in kubectl.
selector: ''
# Deployment labels that become label_<key> on metrics and alerts, for routing.
deploymentLabels: [team]
# Says why a release fails, and alerts on it sooner. Grants list on Pods.
pods:
  enabled: false
# Says why a volume does not mount, or what a probe got. Needs pods.enabled, and grants list on Events.
events:
  enabled: false
# Namespaces that raise no alert, such as preview-*. They stay on the status page.
muteNamespaces: []
# Where people reach the status page, for the links in alerts. Empty follows the Ingress.
externalUrl: ''
interval: 30s
logLevel: info
extraArgs: [] # Such as --stall-after=20m
extraEnv: []

# TLS, client certificates and passwords.
webConfig:
  existingSecret: '' # A Secret that holds the web configuration file.
  key: web-config.yml
  tls: false # Set it if that file turns TLS on. The chart cannot see into the Secret.
  tlsSecret: '' # A second Secret, such as cert-manager's, whose files appear beside that one.

replicas: 1
resources:
  requests:
    cpu: 50m
    memory: 256Mi
  limits:
    memory: 384Mi
podLabels: {}
podAnnotations: {}
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints: []
priorityClassName: ''

service:
  annotations: {}

# Exposes the status page, and /metrics with it. Protect it with webConfig or in the Ingress controller.
ingress:
  enabled: false
  host: ''
  className: ''
  annotations: {}
  tlsSecret: '' # A Secret with the host's certificate.

rbac:
  create: true
serviceAccount:
  create: true
  name: ''

serviceMonitor:
  enabled: false
  labels: {} # Whatever your Prometheus selects by, such as release: kube-prometheus-stack
  interval: 30s
  scheme: '' # Empty follows webConfig.tls.
  tlsConfig: {}
  basicAuth: {}
  relabelings: []
  metricRelabelings: []

prometheusRule:
  enabled: false
  plainFile: false # Only for `helm template`: writes the rules as a file for Prometheus itself.
  labels: {} # On the PrometheusRule object.
  alertLabels: {} # On every alert.
  runbookUrl: '' # Where your copy of docs/runbook.md is published.
  # By name, such as DeploymentBelowFloor: { enabled: true, severity: info, after: 30m, labels: {} }
  # ManyDeploymentsDown also takes count, which is 10.
  alerts: {}

# A ConfigMap for Grafana's dashboard sidecar.
dashboard:
  enabled: false
  namespace: '' # Empty is the release's.
  labels:
    grafana_dashboard: '1'
  annotations: {}

networkPolicy:
  enabled: false
  from: [] # The peers that may connect, such as Prometheus.
  egress: [] # Empty says nothing about egress. Rules given here must allow the API server.

podDisruptionBudget:
  enabled: false
