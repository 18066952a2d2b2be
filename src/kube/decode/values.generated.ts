// Written by `npm run generate:protobuf` from values.proto. Do not edit.
import type { Reader } from './protobuf-reader.js';

export interface Timestamp {
    seconds: number;
}

export interface IntOrString {
    isText: boolean;
    intVal: number;
    strVal: string;
}

export interface LabelKey {
    key: string;
}

export interface PodSpec {
    containers: Container[];
    initContainers: Container[];
}

export interface Container {
    name: string;
    image: string;
}

export function readTimestamp(pbf: Reader, end: number): Timestamp {
    const obj: Timestamp = {seconds: 0};
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 1) obj.seconds = pbf.readVarint(true);
    }
    return obj;
}

export function readIntOrString(pbf: Reader, end: number): IntOrString {
    const obj: IntOrString = {isText: false, intVal: 0, strVal: ""};
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 1) obj.isText = pbf.readBoolean();
        else if (field === 2) obj.intVal = pbf.readVarint(true);
        else if (field === 3) obj.strVal = pbf.readString();
    }
    return obj;
}

export function readLabelKey(pbf: Reader, end: number): LabelKey {
    const obj: LabelKey = {key: ""};
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 1) obj.key = pbf.readString();
    }
    return obj;
}

export function readPodSpec(pbf: Reader, end: number): PodSpec {
    const obj: PodSpec = {containers: [], initContainers: []};
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 2) obj.containers.push(readContainer(pbf, pbf.readVarint() + pbf.pos));
        else if (field === 20) obj.initContainers.push(readContainer(pbf, pbf.readVarint() + pbf.pos));
    }
    return obj;
}

export function readContainer(pbf: Reader, end: number): Container {
    const obj: Container = {name: "", image: ""};
    let field;
    while ((field = pbf.nextField(end))) {
        if (field === 1) obj.name = pbf.readString();
        else if (field === 2) obj.image = pbf.readString();
    }
    return obj;
}
