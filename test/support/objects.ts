// Kubernetes objects as a controller would leave them, for tests that need a state no recording has.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { orphanOf } from '../../src/refresh/snapshot.ts';
import { dumpOf } from '../../src/kube/file/documents.ts';
import { objectsOf } from '../../src/kube/file/objects.ts';
import { follower } from './follow.ts';

export const FIXTURES = join(import.meta.dirname, '../fixtures');
export const THREE_ROWS = join(FIXTURES, 'three-rows.json');
export const DEMO = join(import.meta.dirname, '../../demo/fleet.json');
export const recordingPath = (name) => join(FIXTURES, 'recordings', `${name}.json`);
export const itemsOf = (path) => JSON.parse(readFileSync(path, 'utf8')).items;
export const recording = (name) => itemsOf(recordingPath(name));
export const listOf = (items) => JSON.stringify({ apiVersion: 'v1', items, kind: 'List' });
export const listingOf = (items) => dumpOf(objectsOf(listOf(items)), false).listing;
/** Of a dump, or with `readAt` of a live cluster at first sight. */
export function censusOf(items, readAt = null) {
  const listing = listingOf(items);
  return {
    rows: follower().list(listing, readAt && { from: readAt }),
    orphans: listing.orphans.map((set) => orphanOf(set)),
  };
}

export const EPOCH = Date.parse('2030-01-01T00:00:00Z');
export const at = (seconds) => new Date(EPOCH + seconds * 1000).toISOString().replace('.000', '');

/**
 * A Deployment and its sets. `sets` maps a version to `[available, current, desired, more]`, oldest first;
 * the last two numbers default to the one before. `says` is Progressing: `[reason, version it names, second]`.
 */
export function family({
  name = 'web',
  namespace = 'shop',
  version,
  sets,
  says,
  generation = 1,
  observed = generation,
  metadata,
  status,
  ...spec
}) {
  const uid = `${namespace}-${name}`;
  const template = (tag, labels = {}) => ({
    metadata: { labels: { app: name, ...labels } },
    spec: { containers: [{ name, image: `registry.example/${name}:${tag}` }] },
  });
  const replicaSets = Object.entries(sets).map(
    ([tag, [available, current = available, desired = current, more = {}]], index) => {
      const { revision = index + 1, history, sizedFor, ready = available, created = 0 } = more;
      return {
        apiVersion: 'apps/v1',
        kind: 'ReplicaSet',
        metadata: {
          name: `${name}-${tag}`,
          namespace,
          uid: `${uid}-${tag}`,
          creationTimestamp: at(created),
          labels: { app: name, 'pod-template-hash': tag },
          annotations: {
            'deployment.kubernetes.io/revision': String(revision),
            'deployment.kubernetes.io/revision-history': history,
            'deployment.kubernetes.io/desired-replicas': sizedFor?.toString(),
          },
          ownerReferences: [{ apiVersion: 'apps/v1', kind: 'Deployment', name, uid, controller: true }],
        },
        spec: { replicas: desired, template: template(tag, { 'pod-template-hash': tag }) },
        status: { replicas: current, readyReplicas: ready, availableReplicas: available },
      };
    },
  );
  const sum = (key) => replicaSets.reduce((total, set) => total + set.status[key], 0);
  const [reason, about, second = 0] = says ?? [];
  const progressing = {
    type: 'Progressing',
    status: reason === 'ProgressDeadlineExceeded' ? 'False' : 'True',
    reason,
    message: about === undefined ? undefined : `ReplicaSet "${name}-${about}" is as the reason says.`,
    lastUpdateTime: at(second),
  };
  const deployment = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: {
      name,
      namespace,
      uid,
      generation,
      resourceVersion: String(generation),
      labels: { app: name },
      ...metadata,
    },
    spec: {
      replicas: 4,
      selector: { matchLabels: { app: name } },
      strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } },
      template: template(version),
      ...spec,
    },
    status: {
      observedGeneration: observed,
      replicas: sum('replicas'),
      updatedReplicas: replicaSets.find((set) => set.metadata.name === `${name}-${version}`)?.status.replicas,
      readyReplicas: sum('readyReplicas'),
      availableReplicas: sum('availableReplicas'),
      conditions: says ? [progressing] : [],
      ...status,
    },
  };
  return [deployment, ...replicaSets];
}

/** Quiet Deployments named `app-0` and up, each with `history` empty old sets. */
export function quietFleet(size, { history = 0, namespaces = 1 } = {}) {
  const sets = {
    ...Object.fromEntries(Array.from({ length: history }, (_, index) => [`old${index}`, [0]])),
    v1: [4],
  };
  return Array.from({ length: size }, (_, index) =>
    family({ name: `app-${index}`, namespace: `team-${index % namespaces}`, version: 'v1', sets }),
  ).flat();
}
