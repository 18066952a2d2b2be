import { chosenLabels, type Labels } from '../model/objects.js';

/** A Kubernetes label key as kube-state-metrics names it: `app.kubernetes.io/partOf` is `label_app_kubernetes_io_part_of`. */
export function metricLabelName(key: string): string {
  return `label_${key
    .replace(/\W/g, '_')
    .replace(/([a-z0-9])([A-Z])/g, '$1_$2')
    .toLowerCase()}`;
}

/** A Deployment's labels of --deployment-labels, under their names in a metric. */
export function copiedLabels(labels: Labels, keys: readonly string[]): Record<string, string> {
  const chosen = Object.entries(chosenLabels(labels, keys));
  return Object.fromEntries(chosen.map(([key, value]) => [metricLabelName(key), value]));
}
