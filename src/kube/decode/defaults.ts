// What the API server fills in. Mirrors `defaults.go` of the groups core, apps and batch.

/** By the end of a field's place. Both sides are patterns. */
const DEFAULTS = {
  dnsPolicy: 'ClusterFirst',
  '(?<=^.)restartPolicy': 'Always',
  schedulerName: 'default-scheduler',
  terminationGracePeriodSeconds: '30',
  // Once set, it is filled in again from its alias `serviceAccount`.
  serviceAccountName: '.*',
  // It goes by the tag that the container first had.
  '(?:imageP|p)ullPolicy': 'IfNotPresent|Always',
  terminationMessagePath: '/dev/termination-log',
  terminationMessagePolicy: 'File',
  protocol: 'TCP',
  'httpGet.scheme': 'HTTP',
  'httpGet.path': '/',
  '(?:timeoutSeconds|successThreshold)': '1',
  periodSeconds: '10',
  failureThreshold: '3',
  'fieldRef.apiVersion': 'v1',
  divisor: '0',
  'fileKeyRef.optional': 'false',
  defaultMode: '420',
  expirationSeconds: '3600',
  volumeMode: 'Filesystem',
  'spec.(?:replicas|parallelism|completions)': '1',
  'spec.revisionHistoryLimit': '10',
  'spec.progressDeadlineSeconds': '600',
  'spec.(?:updateS|s)trategy.type': 'RollingUpdate',
  'spec.strategy.rollingUpdate.max(?:Surge|Unavailable)': '25%',
  'spec.updateStrategy.rollingUpdate.maxUnavailable': '1',
  'spec.updateStrategy.rollingUpdate.maxSurge': '0',
  'spec.podManagementPolicy': 'OrderedReady',
  'when(?:Deleted|Scaled)': 'Retain',
  'spec.backoffLimit': '6|2147483647',
  'spec.completionMode': 'NonIndexed',
  'spec.(?:suspend|manualSelector)': 'false',
  'spec.podReplacementPolicy': '.*',
  'onPodConditions...status': 'True',
};
const rules = Object.entries(DEFAULTS).map(([place, value]) => `${place}=(?:${value})`);
const DEFAULT = new RegExp(`\\.(?:${rules.join('|')})$`);

export function isDefault(place: string, value: string): boolean {
  return value.length < 256 && DEFAULT.test(`${place}=${value}`);
}
