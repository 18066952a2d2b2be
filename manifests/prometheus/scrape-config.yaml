# For a Prometheus that runs in the cluster without the Operator: add this job to its configuration.
scrape_configs:
  - job_name: rollout-census
    # `namespace` is the Deployment's. Without this, a target label of that name would push it aside to
    # `exported_namespace`, which the alerts allow for and the dashboard does not.
    honor_labels: true
    # The alerting times in docs/alerts.md count on this.
    scrape_interval: 30s
    # The Service, as SERVICE.NAMESPACE.svc. This suits one replica. With more, or with several releases,
    # successive scrapes would mix their counters, so put this in its place:
    #   kubernetes_sd_configs:
    #     - role: pod
    #       selectors: [{ role: pod, label: app.kubernetes.io/name=rollout-census }]
    static_configs:
      - targets: [rollout-census.rollout-census.svc:10180]
