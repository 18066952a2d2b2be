// Fingerprints a pod template from its bytes. The API server writes fields in a fixed order and sorts
// map keys, so equal templates are equal bytes apart from the `pod-template-hash` label.
import { hash } from 'node:crypto';
import type { Container, Template } from '../../model/objects.js';
import type { Fields, Reader } from './protobuf-reader.js';
import { TEMPLATE_HASH_LABEL } from './wire.js';

interface Reading {
  /** Where the metadata's content starts, and where its hash label lies. */
  start: number;
  label: { from: number; to: number } | null;
  containers: Container[];
  initContainers: Container[];
}

const container: Fields<Container> = {
  1: (into, reader) => (into.name = reader.string()),
  2: (into, reader) => (into.image = reader.string()),
};

// concat, unlike push, leaves no spare room in an array that is kept.
const podSpec: Fields<Reading> = {
  2: (into, reader) =>
    (into.containers = into.containers.concat(reader.message(container, { name: '', image: '' }))),
  20: (into, reader) =>
    (into.initContainers = into.initContainers.concat(reader.message(container, { name: '', image: '' }))),
};

const labelKey: Fields<{ key: string }> = { 1: (into, reader) => (into.key = reader.string()) };
const metadata: Fields<Reading> = {
  11: (into, reader) => {
    const from = reader.position - 1;
    if (reader.message(labelKey, { key: '' }).key === TEMPLATE_HASH_LABEL)
      into.label = { from, to: reader.position };
  },
};

const podTemplate: Fields<Reading> = {
  1: (into, reader) => {
    // The metadata's own length depends on the label, and is left out with it.
    into.start = reader.contentStart();
    reader.message(metadata, into);
  },
  2: (into, reader) => reader.message(podSpec, into),
};

const NONE: Container[] = [];

export function readTemplate(reader: Reader): Template {
  const empty: Reading = { start: reader.position, label: null, containers: NONE, initContainers: NONE };
  const { start, label, containers, initContainers } = reader.message(podTemplate, empty);
  const { bytes, position: end } = reader;
  // Closes the gap in place: these bytes have been read, and nothing looks at them again.
  const gap = label ? label.to - label.from : 0;
  if (label) bytes.copyWithin(start + gap, start, label.from);
  return {
    // It only tells one Deployment's templates apart. SHA-256 takes twice as long on many processors.
    fingerprint: hash('sha1', bytes.subarray(start + gap, end), 'base64').slice(0, 12),
    containers,
    initContainers,
  };
}
