# Says why a volume or a probe fails: sets --events, and grants list on Events. It needs pods; list it after that.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: { kind: Deployment, labelSelector: app.kubernetes.io/name=rollout-census }
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/args/-
        value: --events
  - target: { kind: ClusterRole|Role, labelSelector: app.kubernetes.io/name=rollout-census }
    patch: |
      - op: add
        path: /rules/-
        value: { apiGroups: [''], resources: [events], verbs: [list] }
