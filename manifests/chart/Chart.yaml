apiVersion: v2
name: rollout-census
description: A read-only Prometheus exporter that says which Kubernetes rollouts need a person, and why.
type: application
version: 0.4.0
appVersion: 0.4.0
keywords: [prometheus, exporter, deployment, rollout]
