# Values for kube-prometheus-stack itself. Without them, an AlertmanagerConfig sees only the alerts of its own
# namespace. With them, one in Alertmanager's namespace sees all alerts, and a tenant's still sees only its own.
# That needs Prometheus Operator 0.84 or later.
# Give the stack the notification template too:
#   --set-file 'alertmanager.templateFiles.rollout-census\.tmpl=manifests/alertmanager/rollout-census.tmpl'
alertmanager:
  alertmanagerSpec:
    alertmanagerConfigMatcherStrategy: { type: OnNamespaceExceptForAlertmanagerNamespace }
