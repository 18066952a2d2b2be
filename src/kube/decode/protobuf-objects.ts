// Field numbers are those of generated.proto in kubernetes/api (apps/v1) and kubernetes/apimachinery (meta/v1).
import type { Labels } from '../../model/objects.js';
import { Damaged, type Fields, type Reader } from './protobuf-reader.js';
import { readTemplate } from './protobuf-template.js';
import { ANNOTATIONS_READ } from './to-model.js';
import type * as Wire from './wire.js';

const timestamp: Fields<{ ms: number | null }> = { 1: (into, reader) => (into.ms = reader.integer() * 1000) };
const time = (reader: Reader): number | null => reader.message(timestamp, { ms: null }).ms;

interface Entry {
  key: string;
  value: string;
}
const label: Fields<Entry> = {
  1: (into, reader) => (into.key = reader.string()),
  2: (into, reader) => (into.value = reader.string()),
};
// An annotation such as last-applied-configuration can be as large as the rest of the object.
const annotation: Fields<Entry> = {
  ...label,
  2: (into, reader) => (ANNOTATIONS_READ.has(into.key) ? (into.value = reader.string()) : reader.skip()),
};
function addEntry(map: Labels | null | undefined, fields: Fields<Entry>, reader: Reader): Labels {
  const { key, value } = reader.message(fields, { key: '', value: '' });
  const entries: Record<string, string> = map ?? {};
  if (fields === label || ANNOTATIONS_READ.has(key)) entries[key] = value;
  return entries;
}

const owner: Fields<Wire.WireOwner> = {
  1: (into, reader) => (into.kind = reader.string()),
  3: (into, reader) => (into.name = reader.string()),
  4: (into, reader) => (into.uid = reader.string()),
  5: (into, reader) => (into.apiVersion = reader.string()),
  6: (into, reader) => (into.controller = reader.count() !== 0),
};

const write: Fields<Wire.WireWrite> = {
  4: (into, reader) => (into.time = time(reader)),
  8: (into, reader) => (into.subresource = reader.string()),
};

// Only a Deployment's writers are of interest. Its `fieldsV1` is JSON, in which a quote inside a key is escaped.
const namedWrite: Fields<Wire.WireWrite> = {
  ...write,
  1: (into, reader) => (into.manager = reader.string()),
  7: (into, reader) => (into.ownsTemplate = reader.slice().includes('"f:template":')),
};

const metadata: Fields<Wire.WireMetadata> = {
  1: (into, reader) => (into.name = reader.string()),
  3: (into, reader) => (into.namespace = reader.string()),
  5: (into, reader) => (into.uid = reader.string()),
  6: (into, reader) => (into.resourceVersion = reader.string()),
  7: (into, reader) => (into.generation = reader.count()),
  8: (into, reader) => (into.creationTimestamp = time(reader)),
  9: (into, reader) => (into.deletionTimestamp = time(reader)),
  11: (into, reader) => (into.labels = addEntry(into.labels, label, reader)),
  12: (into, reader) => (into.annotations = addEntry(into.annotations, annotation, reader)),
  13: (into, reader) => (into.ownerReferences ??= []).push(reader.message(owner, {})),
  17: (into, reader) => (into.managedFields ??= []).push(reader.message(write, {})),
};

const deploymentMetadata: Fields<Wire.WireMetadata> = {
  ...metadata,
  17: (into, reader) => (into.managedFields ??= []).push(reader.message(namedWrite, {})),
};

const requirement: Fields<Wire.WireRequirement> = {
  1: (into, reader) => (into.key = reader.string()),
  2: (into, reader) => (into.operator = reader.string()),
  3: (into, reader) => (into.values ??= []).push(reader.string()),
};
const selector: Fields<Wire.WireSelector> = {
  1: (into, reader) => (into.matchLabels = addEntry(into.matchLabels, label, reader)),
  2: (into, reader) => (into.matchExpressions ??= []).push(reader.message(requirement, {})),
};

const intOrString: Fields<{ isText: boolean; count: number; text: string }> = {
  1: (into, reader) => (into.isText = reader.count() === 1),
  2: (into, reader) => (into.count = reader.count()),
  3: (into, reader) => (into.text = reader.string()),
};
function amount(reader: Reader): number | string {
  const { isText, count, text } = reader.message(intOrString, { isText: false, count: 0, text: '' });
  return isText ? text : count;
}
const rollingUpdate: Fields<Wire.WireRollingUpdate> = {
  1: (into, reader) => (into.maxUnavailable = amount(reader)),
  2: (into, reader) => (into.maxSurge = amount(reader)),
};
const strategy: Fields<Wire.WireStrategy> = {
  1: (into, reader) => (into.type = reader.string()),
  2: (into, reader) => (into.rollingUpdate = reader.message(rollingUpdate, {})),
};

const replicaSetSpec: Fields<Wire.WireSpec> = {
  1: (into, reader) => (into.replicas = reader.count()),
  3: (into, reader) => (into.template = readTemplate(reader)),
};
const deploymentSpec: Fields<Wire.WireSpec> = {
  ...replicaSetSpec,
  2: (into, reader) => (into.selector = reader.message(selector, {})),
  4: (into, reader) => (into.strategy = reader.message(strategy, {})),
  5: (into, reader) => (into.minReadySeconds = reader.count()),
  6: (into, reader) => (into.revisionHistoryLimit = reader.count()),
  7: (into, reader) => (into.paused = reader.count() !== 0),
  9: (into, reader) => (into.progressDeadlineSeconds = reader.count()),
};

const replicaSetCondition: Fields<Wire.WireCondition> = {
  1: (into, reader) => (into.type = reader.string()),
  2: (into, reader) => (into.status = reader.string()),
  4: (into, reader) => (into.reason = reader.string()),
  5: (into, reader) => (into.message = reader.string()),
};
const deploymentCondition: Fields<Wire.WireCondition> = {
  ...replicaSetCondition,
  6: (into, reader) => (into.lastUpdateTime = time(reader)),
  7: (into, reader) => (into.lastTransitionTime = time(reader)),
};

const replicaSetStatus: Fields<Wire.WireStatus> = {
  1: (into, reader) => (into.replicas = reader.count()),
  3: (into, reader) => (into.observedGeneration = reader.count()),
  4: (into, reader) => (into.readyReplicas = reader.count()),
  5: (into, reader) => (into.availableReplicas = reader.count()),
  6: (into, reader) => (into.conditions ??= []).push(reader.message(replicaSetCondition, {})),
};
const deploymentStatus: Fields<Wire.WireStatus> = {
  1: (into, reader) => (into.observedGeneration = reader.count()),
  2: (into, reader) => (into.replicas = reader.count()),
  3: (into, reader) => (into.updatedReplicas = reader.count()),
  4: (into, reader) => (into.availableReplicas = reader.count()),
  5: (into, reader) => (into.unavailableReplicas = reader.count()),
  6: (into, reader) => (into.conditions ??= []).push(reader.message(deploymentCondition, {})),
  7: (into, reader) => (into.readyReplicas = reader.count()),
  9: (into, reader) => (into.terminatingReplicas = reader.count()),
};

/** A part that comes twice means that a damaged length has swallowed the next item. */
function object(
  meta: Fields<Wire.WireMetadata>,
  spec: Fields<Wire.WireSpec>,
  status: Fields<Wire.WireStatus>,
): Fields<Wire.WireObject> {
  const once = <T>(seen: unknown, fields: Fields<T>, reader: Reader, empty: T): T => {
    if (seen) throw new Damaged();
    return reader.message(fields, empty);
  };
  return {
    1: (into, reader) => (into.metadata = once(into.metadata, meta, reader, {})),
    2: (into, reader) => (into.spec = once(into.spec, spec, reader, {})),
    3: (into, reader) => (into.status = once(into.status, status, reader, {})),
  };
}

export const OBJECT_FIELDS: Record<Wire.Kind, Fields<Wire.WireObject>> = {
  Deployment: object(deploymentMetadata, deploymentSpec, deploymentStatus),
  ReplicaSet: object(metadata, replicaSetSpec, replicaSetStatus),
};

/**
 * Of the next item, without moving on: its size, UID and resource version, or '' if it lacks those. The size
 * changes alone when an upgraded API server fills in a new default, and so changes the template's fingerprint.
 */
export function stampOf(reader: Reader): string {
  return reader.peek(() => {
    const size = reader.enter();
    if (!reader.seek(1)) return '';
    reader.enter();
    if (!reader.seek(5)) return '';
    const from = reader.skip();
    if (!reader.seek(6) || reader.skip() === reader.position) return '';
    return [size, reader.bytes.toString('latin1', from, reader.position)].join();
  });
}
