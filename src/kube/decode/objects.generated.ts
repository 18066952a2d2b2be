// Written by `npm run generate:protobuf` from objects.proto. Do not edit.
import type { Reader } from './protobuf-reader.js';
import { readTime } from './protobuf-values.js';
import { readAmount } from './protobuf-values.js';
import { readTemplate } from './protobuf-values.js';
import { readOwnsTemplate } from './protobuf-values.js';

type Time = ReturnType<typeof readTime>;

type Amount = ReturnType<typeof readAmount>;

type Template = ReturnType<typeof readTemplate>;

type OwnsTemplate = ReturnType<typeof readOwnsTemplate>;

export interface TypeMeta {
    kind: string;
}

export interface Envelope {
    typeMeta: TypeMeta | undefined;
    raw: Uint8Array | undefined;
}

export interface ListMeta {
    selfLink: string;
    resourceVersion: string;
    continueToken: string;
    remainingItemCount: number;
}

export interface Status {
    message: string;
}

export interface Owner {
    kind: string;
    name: string;
    uid: string;
    apiVersion: string;
    controller: boolean;
}

export interface Deployment {
    metadata: Metadata | undefined;
    spec: DeploymentSpec | undefined;
    status: DeploymentStatus | undefined;
}

export interface Metadata {
    name: string;
    namespace: string;
    uid: string;
    resourceVersion: string;
    generation: number;
    creationTimestamp: Time | undefined;
    deletionTimestamp: Time | undefined;
    labels: {[key: string]: string};
    annotations: {[key: string]: string};
    ownerReferences: Owner[];
    managedFields: Write[];
}

export interface MetadataLabelsEntry {
    key: string;
    value: string;
}

export interface MetadataAnnotationsEntry {
    key: string;
    value: string;
}

export interface Write {
    manager: string;
    time: Time | undefined;
    ownsTemplate: OwnsTemplate | undefined;
    subresource: string;
}

export interface DeploymentSpec {
    replicas: number;
    selector: Selector | undefined;
    template: Template | undefined;
    strategy: Strategy | undefined;
    minReadySeconds: number;
    revisionHistoryLimit: number;
    paused: boolean;
    progressDeadlineSeconds: number;
}

export interface Selector {
    matchLabels: {[key: string]: string};
    matchExpressions: Requirement[];
}

export interface SelectorMatchLabelsEntry {
    key: string;
    value: string;
}

export interface Requirement {
    key: string;
    operator: string;
    values: string[];
}

export interface Strategy {
    type: string;
    rollingUpdate: RollingUpdate | undefined;
}

export interface RollingUpdate {
    maxUnavailable: Amount | undefined;
    maxSurge: Amount | undefined;
}

export interface DeploymentStatus {
    observedGeneration: number;
    replicas: number;
    updatedReplicas: number;
    availableReplicas: number;
    unavailableReplicas: number;
    conditions: Condition[];
    readyReplicas: number;
    terminatingReplicas: number;
}

export interface Condition {
    type: string;
    status: string;
    reason: string;
    message: string;
    lastUpdateTime: Time | undefined;
    lastTransitionTime: Time | undefined;
}

export interface ReplicaSet {
    metadata: SetMetadata | undefined;
    spec: SetSpec | undefined;
    status: SetStatus | undefined;
}

export interface SetMetadata {
    name: string;
    namespace: string;
    uid: string;
    resourceVersion: string;
    generation: number;
    creationTimestamp: Time | undefined;
    labels: {[key: string]: string};
    annotations: {[key: string]: string};
    ownerReferences: Owner[];
    managedFields: SetWrite[];
}

export interface SetMetadataLabelsEntry {
    key: string;
    value: string;
}

export interface SetMetadataAnnotationsEntry {
    key: string;
    value: string;
}

export interface SetWrite {
    time: Time | undefined;
    subresource: string;
}

export interface SetSpec {
    replicas: number;
    template: Template | undefined;
}

export interface SetStatus {
    replicas: number;
    observedGeneration: number;
    readyReplicas: number;
    availableReplicas: number;
    conditions: Condition[];
}

export function readTypeMeta(pbf: Reader, end: number, obj: TypeMeta = {kind: ""}): TypeMeta {
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 2) obj.kind = pbf.readString();
    }
    return obj;
}

export function readEnvelope(pbf: Reader, end: number): Envelope {
    const obj: Envelope = {typeMeta: undefined, raw: undefined};
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 1) obj.typeMeta = readTypeMeta(pbf, pbf.readVarint() + pbf.pos, obj.typeMeta);
        else if (field === 2) obj.raw = pbf.readBytes();
    }
    return obj;
}

export function readListMeta(pbf: Reader, end: number): ListMeta {
    const obj: ListMeta = {selfLink: "", resourceVersion: "", continueToken: "", remainingItemCount: 0};
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 1) obj.selfLink = pbf.readString();
        else if (field === 2) obj.resourceVersion = pbf.readString();
        else if (field === 3) obj.continueToken = pbf.readString();
        else if (field === 4) obj.remainingItemCount = pbf.readVarint(true);
    }
    return obj;
}

export function readStatus(pbf: Reader, end: number): Status {
    const obj: Status = {message: ""};
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 3) obj.message = pbf.readString();
    }
    return obj;
}

export function readOwner(pbf: Reader, end: number): Owner {
    const obj: Owner = {kind: "", name: "", uid: "", apiVersion: "", controller: false};
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 1) obj.kind = pbf.readString();
        else if (field === 3) obj.name = pbf.readString();
        else if (field === 4) obj.uid = pbf.readString();
        else if (field === 5) obj.apiVersion = pbf.readString();
        else if (field === 6) obj.controller = pbf.readBoolean();
    }
    return obj;
}

export function readDeployment(pbf: Reader, end: number): Deployment {
    const obj: Deployment = {metadata: undefined, spec: undefined, status: undefined};
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 1) obj.metadata = readMetadata(pbf, pbf.readVarint() + pbf.pos, obj.metadata);
        else if (field === 2) obj.spec = readDeploymentSpec(pbf, pbf.readVarint() + pbf.pos, obj.spec);
        else if (field === 3) obj.status = readDeploymentStatus(pbf, pbf.readVarint() + pbf.pos, obj.status);
    }
    return obj;
}

export function readMetadata(pbf: Reader, end: number, obj: Metadata = {name: "", namespace: "", uid: "", resourceVersion: "", generation: 0, creationTimestamp: undefined, deletionTimestamp: undefined, labels: {}, annotations: {}, ownerReferences: [], managedFields: []}): Metadata {
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 1) obj.name = pbf.readString();
        else if (field === 3) obj.namespace = pbf.readString();
        else if (field === 5) obj.uid = pbf.readString();
        else if (field === 6) obj.resourceVersion = pbf.readString();
        else if (field === 7) obj.generation = pbf.readVarint(true);
        else if (field === 8) obj.creationTimestamp = readTime(pbf, pbf.readVarint() + pbf.pos);
        else if (field === 9) obj.deletionTimestamp = readTime(pbf, pbf.readVarint() + pbf.pos);
        else if (field === 11) { const {key, value} = readMetadataLabelsEntry(pbf, pbf.readVarint() + pbf.pos); obj.labels[key] = value; }
        else if (field === 12) { const {key, value} = readMetadataAnnotationsEntry(pbf, pbf.readVarint() + pbf.pos); obj.annotations[key] = value; }
        else if (field === 13) obj.ownerReferences.push(readOwner(pbf, pbf.readVarint() + pbf.pos));
        else if (field === 17) obj.managedFields.push(readWrite(pbf, pbf.readVarint() + pbf.pos));
    }
    return obj;
}

export function readMetadataLabelsEntry(pbf: Reader, end: number): MetadataLabelsEntry {
    const obj: MetadataLabelsEntry = {key: "", value: ""};
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 1) obj.key = pbf.readString();
        else if (field === 2) obj.value = pbf.readString();
    }
    return obj;
}

export function readMetadataAnnotationsEntry(pbf: Reader, end: number): MetadataAnnotationsEntry {
    const obj: MetadataAnnotationsEntry = {key: "", value: ""};
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 1) obj.key = pbf.readString();
        else if (field === 2) obj.value = pbf.readString();
    }
    return obj;
}

export function readWrite(pbf: Reader, end: number): Write {
    const obj: Write = {manager: "", time: undefined, ownsTemplate: undefined, subresource: ""};
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 1) obj.manager = pbf.readString();
        else if (field === 4) obj.time = readTime(pbf, pbf.readVarint() + pbf.pos);
        else if (field === 7) obj.ownsTemplate = readOwnsTemplate(pbf, pbf.readVarint() + pbf.pos);
        else if (field === 8) obj.subresource = pbf.readString();
    }
    return obj;
}

export function readDeploymentSpec(pbf: Reader, end: number, obj: DeploymentSpec = {replicas: 1, selector: undefined, template: undefined, strategy: undefined, minReadySeconds: 0, revisionHistoryLimit: 10, paused: false, progressDeadlineSeconds: 600}): DeploymentSpec {
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 1) obj.replicas = pbf.readVarint(true);
        else if (field === 2) obj.selector = readSelector(pbf, pbf.readVarint() + pbf.pos, obj.selector);
        else if (field === 3) obj.template = readTemplate(pbf, pbf.readVarint() + pbf.pos);
        else if (field === 4) obj.strategy = readStrategy(pbf, pbf.readVarint() + pbf.pos, obj.strategy);
        else if (field === 5) obj.minReadySeconds = pbf.readVarint(true);
        else if (field === 6) obj.revisionHistoryLimit = pbf.readVarint(true);
        else if (field === 7) obj.paused = pbf.readBoolean();
        else if (field === 9) obj.progressDeadlineSeconds = pbf.readVarint(true);
    }
    return obj;
}

export function readSelector(pbf: Reader, end: number, obj: Selector = {matchLabels: {}, matchExpressions: []}): Selector {
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 1) { const {key, value} = readSelectorMatchLabelsEntry(pbf, pbf.readVarint() + pbf.pos); obj.matchLabels[key] = value; }
        else if (field === 2) obj.matchExpressions.push(readRequirement(pbf, pbf.readVarint() + pbf.pos));
    }
    return obj;
}

export function readSelectorMatchLabelsEntry(pbf: Reader, end: number): SelectorMatchLabelsEntry {
    const obj: SelectorMatchLabelsEntry = {key: "", value: ""};
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 1) obj.key = pbf.readString();
        else if (field === 2) obj.value = pbf.readString();
    }
    return obj;
}

export function readRequirement(pbf: Reader, end: number): Requirement {
    const obj: Requirement = {key: "", operator: "", values: []};
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 1) obj.key = pbf.readString();
        else if (field === 2) obj.operator = pbf.readString();
        else if (field === 3) obj.values.push(pbf.readString());
    }
    return obj;
}

export function readStrategy(pbf: Reader, end: number, obj: Strategy = {type: "", rollingUpdate: undefined}): Strategy {
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 1) obj.type = pbf.readString();
        else if (field === 2) obj.rollingUpdate = readRollingUpdate(pbf, pbf.readVarint() + pbf.pos, obj.rollingUpdate);
    }
    return obj;
}

export function readRollingUpdate(pbf: Reader, end: number, obj: RollingUpdate = {maxUnavailable: undefined, maxSurge: undefined}): RollingUpdate {
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 1) obj.maxUnavailable = readAmount(pbf, pbf.readVarint() + pbf.pos);
        else if (field === 2) obj.maxSurge = readAmount(pbf, pbf.readVarint() + pbf.pos);
    }
    return obj;
}

export function readDeploymentStatus(pbf: Reader, end: number, obj: DeploymentStatus = {observedGeneration: 0, replicas: 0, updatedReplicas: 0, availableReplicas: 0, unavailableReplicas: 0, conditions: [], readyReplicas: 0, terminatingReplicas: -1}): DeploymentStatus {
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 1) obj.observedGeneration = pbf.readVarint(true);
        else if (field === 2) obj.replicas = pbf.readVarint(true);
        else if (field === 3) obj.updatedReplicas = pbf.readVarint(true);
        else if (field === 4) obj.availableReplicas = pbf.readVarint(true);
        else if (field === 5) obj.unavailableReplicas = pbf.readVarint(true);
        else if (field === 6) obj.conditions.push(readCondition(pbf, pbf.readVarint() + pbf.pos));
        else if (field === 7) obj.readyReplicas = pbf.readVarint(true);
        else if (field === 9) obj.terminatingReplicas = pbf.readVarint(true);
    }
    return obj;
}

export function readCondition(pbf: Reader, end: number): Condition {
    const obj: Condition = {type: "", status: "", reason: "", message: "", lastUpdateTime: undefined, lastTransitionTime: undefined};
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 1) obj.type = pbf.readString();
        else if (field === 2) obj.status = pbf.readString();
        else if (field === 4) obj.reason = pbf.readString();
        else if (field === 5) obj.message = pbf.readString();
        else if (field === 6) obj.lastUpdateTime = readTime(pbf, pbf.readVarint() + pbf.pos);
        else if (field === 7) obj.lastTransitionTime = readTime(pbf, pbf.readVarint() + pbf.pos);
    }
    return obj;
}

export function readReplicaSet(pbf: Reader, end: number): ReplicaSet {
    const obj: ReplicaSet = {metadata: undefined, spec: undefined, status: undefined};
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 1) obj.metadata = readSetMetadata(pbf, pbf.readVarint() + pbf.pos, obj.metadata);
        else if (field === 2) obj.spec = readSetSpec(pbf, pbf.readVarint() + pbf.pos, obj.spec);
        else if (field === 3) obj.status = readSetStatus(pbf, pbf.readVarint() + pbf.pos, obj.status);
    }
    return obj;
}

export function readSetMetadata(pbf: Reader, end: number, obj: SetMetadata = {name: "", namespace: "", uid: "", resourceVersion: "", generation: 0, creationTimestamp: undefined, labels: {}, annotations: {}, ownerReferences: [], managedFields: []}): SetMetadata {
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 1) obj.name = pbf.readString();
        else if (field === 3) obj.namespace = pbf.readString();
        else if (field === 5) obj.uid = pbf.readString();
        else if (field === 6) obj.resourceVersion = pbf.readString();
        else if (field === 7) obj.generation = pbf.readVarint(true);
        else if (field === 8) obj.creationTimestamp = readTime(pbf, pbf.readVarint() + pbf.pos);
        else if (field === 11) { const {key, value} = readSetMetadataLabelsEntry(pbf, pbf.readVarint() + pbf.pos); obj.labels[key] = value; }
        else if (field === 12) { const {key, value} = readSetMetadataAnnotationsEntry(pbf, pbf.readVarint() + pbf.pos); obj.annotations[key] = value; }
        else if (field === 13) obj.ownerReferences.push(readOwner(pbf, pbf.readVarint() + pbf.pos));
        else if (field === 17) obj.managedFields.push(readSetWrite(pbf, pbf.readVarint() + pbf.pos));
    }
    return obj;
}

export function readSetMetadataLabelsEntry(pbf: Reader, end: number): SetMetadataLabelsEntry {
    const obj: SetMetadataLabelsEntry = {key: "", value: ""};
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 1) obj.key = pbf.readString();
        else if (field === 2) obj.value = pbf.readString();
    }
    return obj;
}

export function readSetMetadataAnnotationsEntry(pbf: Reader, end: number): SetMetadataAnnotationsEntry {
    const obj: SetMetadataAnnotationsEntry = {key: "", value: ""};
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 1) obj.key = pbf.readString();
        else if (field === 2) obj.value = pbf.readString();
    }
    return obj;
}

export function readSetWrite(pbf: Reader, end: number): SetWrite {
    const obj: SetWrite = {time: undefined, subresource: ""};
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 4) obj.time = readTime(pbf, pbf.readVarint() + pbf.pos);
        else if (field === 8) obj.subresource = pbf.readString();
    }
    return obj;
}

export function readSetSpec(pbf: Reader, end: number, obj: SetSpec = {replicas: 1, template: undefined}): SetSpec {
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 1) obj.replicas = pbf.readVarint(true);
        else if (field === 3) obj.template = readTemplate(pbf, pbf.readVarint() + pbf.pos);
    }
    return obj;
}

export function readSetStatus(pbf: Reader, end: number, obj: SetStatus = {replicas: 0, observedGeneration: 0, readyReplicas: 0, availableReplicas: 0, conditions: []}): SetStatus {
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 1) obj.replicas = pbf.readVarint(true);
        else if (field === 3) obj.observedGeneration = pbf.readVarint(true);
        else if (field === 4) obj.readyReplicas = pbf.readVarint(true);
        else if (field === 5) obj.availableReplicas = pbf.readVarint(true);
        else if (field === 6) obj.conditions.push(readCondition(pbf, pbf.readVarint() + pbf.pos));
    }
    return obj;
}
