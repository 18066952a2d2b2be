# kubectl apply -k manifests
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - base
images:
  - name: rollout-census
    # No image is published. Put the one that you pushed here.
    newName: rollout-census
# components:
#   - components/prometheus-operator # A ServiceMonitor and the alerts.
#   - components/pods # Says why a release fails. Grants list on Pods.
#   - components/events # With pods: says why a volume or a probe fails. Grants list on Events.
