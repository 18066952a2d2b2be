import { z } from 'zod';
import type { Malformed } from '../../model/objects.js';
import type { EndedRun, Pod, PodContainer, Volume } from '../../model/pod.js';
import { safeImage } from '../../text/secrets.js';
import { decodePlain, text, time } from './json.js';
import { onServerClock } from './node-clock.js';
import { isMalformed } from './wire.js';

const state = z
  .object({
    waiting: z.object({ reason: text, message: text }).nullish(),
    running: z.object({ startedAt: time }).nullish(),
    terminated: z
      .object({ reason: text, exitCode: z.int().nullish(), startedAt: time, finishedAt: time })
      .nullish(),
  })
  .nullish();
const containerStatus = z.object({
  name: z.string(),
  imageID: text,
  ready: z.boolean().nullish(),
  restartCount: z.int().nonnegative().nullish(),
  state,
  lastState: state,
});
const limits = z.object({ memory: z.union([z.string(), z.number().transform(String)]).nullish() });
const resources = z.object({ limits: limits.nullish() }).nullish();
const exitCodes = z.object({ operator: text, values: z.array(z.int()).nullish() });
const containerSpec = z.object({
  name: text,
  image: text,
  imagePullPolicy: text,
  restartPolicy: text,
  restartPolicyRules: z.array(z.object({ exitCodes: exitCodes.nullish() })).nullish(),
  resources,
});
const volume = z.object({
  name: z.string(),
  configMap: z.object({ name: text }).nullish(),
  secret: z.object({ secretName: text }).nullish(),
  persistentVolumeClaim: z.object({ claimName: text }).nullish(),
  image: z.object({ reference: text }).nullish(),
});

const pod = z.object({
  metadata: z.object({
    name: z.string(),
    namespace: text,
    uid: text,
    creationTimestamp: time,
    deletionTimestamp: time,
    ownerReferences: z.array(z.object({ uid: text, controller: z.boolean().nullish() })).nullish(),
    managedFields: z.array(z.object({ time })).nullish(),
  }),
  spec: z
    .object({
      nodeName: text,
      restartPolicy: text,
      resources,
      containers: z.array(containerSpec).nullish(),
      initContainers: z.array(containerSpec).nullish(),
      volumes: z.array(volume).nullish(),
      readinessGates: z.array(z.object({})).nullish(),
    })
    .nullish(),
  status: z
    .object({
      phase: text,
      reason: text,
      message: text,
      startTime: time,
      conditions: z
        .array(z.object({ type: text, status: text, reason: text, message: text, lastTransitionTime: time }))
        .nullish(),
      containerStatuses: z.array(containerStatus).nullish(),
      initContainerStatuses: z.array(containerStatus).nullish(),
    })
    .nullish(),
});

/** One Pod, parsed from JSON or YAML. */
export function podFromPlain(value: unknown): Pod | Malformed {
  const parsed = decodePlain('Pod', pod, value);
  return isMalformed(parsed) ? parsed : podOf(parsed);
}

function podOf({ metadata, spec, status }: z.infer<typeof pod>): Pod {
  const conditions = status?.conditions ?? [];
  // A Job's containers are meant to end, and so are those of a pod that is deleted, evicted or shut down.
  const isStopped = conditions.some(({ type, status }) => type === 'DisruptionTarget' && status === 'True');
  const isMeantToRun =
    (spec?.restartPolicy ?? 'Always') === 'Always' &&
    !metadata.deletionTimestamp &&
    !status?.reason &&
    !isStopped;
  const containers = [
    ...(status?.initContainerStatuses ?? []).map((one) => containerOf(one, spec, true, isMeantToRun)),
    ...(status?.containerStatuses ?? []).map((one) => containerOf(one, spec, false, isMeantToRun)),
  ];
  const scheduling = conditions.find(({ type }) => type === 'PodScheduled');
  const since = (wanted: string, state: string): number | null =>
    conditions.find(({ type, status }) => type === wanted && status === state)?.lastTransitionTime ?? null;
  const times = [
    status?.startTime,
    ...conditions.filter((one) => one !== scheduling).map((condition) => condition.lastTransitionTime),
    ...containers.flatMap((one) => [one.running?.startedAt, one.ended?.finishedAt, one.previous?.finishedAt]),
  ];
  const read: Pod = {
    namespace: metadata.namespace ?? 'default',
    name: metadata.name,
    uid: metadata.uid ?? '',
    setUid: metadata.ownerReferences?.find((owner) => owner.controller)?.uid ?? null,
    live: !metadata.deletionTimestamp && status?.phase !== 'Failed' && status?.phase !== 'Succeeded',
    ready: conditions.some((condition) => condition.type === 'Ready' && condition.status === 'True'),
    node: spec?.nodeName ?? null,
    createdAt: metadata.creationTimestamp ?? null,
    startedAt: status?.startTime ?? null,
    preparedAt: since('PodReadyToStartContainers', 'True'),
    initializedAt: since('Initialized', 'True'),
    containersUnreadySince: since('ContainersReady', 'False'),
    unreadySince: since('Ready', 'False'),
    hasReadinessGates: !!spec?.readinessGates?.length,
    newestTime: newest(times),
    unschedulable: scheduling?.reason === 'Unschedulable' ? (scheduling.message ?? '') : null,
    gated: scheduling?.reason === 'SchedulingGated',
    rejectedFor: wasRejected(status) ? (status?.reason ?? null) : null,
    evicted: evictionOf(status),
    volumes: (spec?.volumes ?? []).map(volumeOf),
    containers,
  };
  const placedAt = newest([read.createdAt, scheduling?.lastTransitionTime]);
  return onServerClock(read, placedAt, newest((metadata.managedFields ?? []).map((entry) => entry.time)));
}

function newest(times: (number | null | undefined)[]): number | null {
  return times.reduce<number>((latest, one) => Math.max(latest, one ?? 0), 0) || null;
}

function volumeOf(source: z.infer<typeof volume>): Volume {
  const { name, configMap, secret, persistentVolumeClaim: claim, image } = source;
  if (image?.reference) return { name, object: null, image: safeImage(image.reference) };
  const kind = configMap ? 'ConfigMap' : secret ? 'Secret' : 'PersistentVolumeClaim';
  const named = configMap?.name ?? secret?.secretName ?? claim?.claimName;
  return { name, object: named ? `${kind} ${named}` : null };
}

/** The kubelet has three messages: for the pod's limit, a container's, and an emptyDir's. */
function evictionOf(status: z.infer<typeof pod>['status']): Pod['evicted'] {
  const own = /(?:total limit of containers|local ephemeral storage limit|exceeds the limit) "?(\w+)/;
  const [, limit] = own.exec(status?.message ?? '') ?? [];
  return status?.reason === 'Evicted' && limit ? { limit } : null;
}

/** Mirrors the kubelet's `rejectPod`. Its reasons are many, and a device plugin can add more. */
function wasRejected(status: z.infer<typeof pod>['status']): boolean {
  const said = `${status?.reason ?? ''}: ${status?.message ?? ''}`;
  return status?.phase === 'Failed' && /^(?:OutOf|UnexpectedAdmissionError|\w+: Pod was rejected)/.test(said);
}

function containerOf(
  { name, imageID, ready, restartCount, state: now, lastState }: z.infer<typeof containerStatus>,
  podSpec: z.infer<typeof pod>['spec'],
  isInit: boolean,
  isMeantToRun: boolean,
): PodContainer {
  const spec = (isInit ? podSpec?.initContainers : podSpec?.containers)?.find((one) => one.name === name);
  const ownLimit = spec?.resources?.limits?.memory;
  const amount = ownLimit ?? podSpec?.resources?.limits?.memory;
  return {
    name,
    image: spec?.image ? safeImage(spec.image) : null,
    digest: /@(sha256:\w+)$/.exec(imageID ?? '')?.[1] ?? null,
    pullsAlways: spec?.imagePullPolicy === 'Always' && !spec.image?.includes('@sha256:'),
    runsOnce: isInit && spec?.restartPolicy !== 'Always',
    staysDown: isMeantToRun && !!spec && staysDown(spec, now?.terminated?.exitCode ?? -1, isInit),
    memoryLimit: amount ? { amount, ofPod: !ownLimit } : null,
    ready: ready ?? false,
    restarts: restartCount ?? 0,
    waiting: now?.waiting ? { reason: now.waiting.reason ?? '', message: now.waiting.message ?? '' } : null,
    running: now?.running ? { startedAt: now.running.startedAt ?? null } : null,
    ended: endedRun(now),
    previous: endedRun(lastState),
  };
}

/** Mirrors the kubelet's `ContainerShouldRestart`. An init container that succeeds has done what it is for. */
function staysDown(spec: z.infer<typeof containerSpec>, exitCode: number, isInit: boolean): boolean {
  const hasRule = spec.restartPolicyRules?.some(
    ({ exitCodes }) => !!exitCodes?.values?.includes(exitCode) === (exitCodes?.operator === 'In'),
  );
  const policies = exitCode !== 0 ? ['Never'] : isInit ? [] : ['Never', 'OnFailure'];
  return !hasRule && policies.includes(spec.restartPolicy ?? '');
}

function endedRun(of: z.infer<typeof state>): EndedRun | null {
  if (!of?.terminated) return null;
  const { reason = null, exitCode = null, startedAt = null, finishedAt = null } = of.terminated;
  return { reason, exitCode, startedAt, finishedAt };
}
