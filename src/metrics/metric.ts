// What a row in the tables of series is made of.
import type { Snapshot } from '../refresh/snapshot.js';
import type { Row } from '../track/row.js';

export interface MetricSettings {
  labelKeys?: readonly string[] | undefined;
  /** Without it, nobody has looked for what is failing. */
  pods?: boolean | undefined;
  externalUrl?: URL | undefined;
}

export type Emit = (value: number | null | undefined, labels?: Record<string, string>) => void;

/** Its series also get `namespace` and `deployment`, and with `copiesLabels` those of --deployment-labels. */
export interface PerRow {
  ofRow: (row: Row, emit: Emit, now: number) => void;
  copiesLabels?: boolean;
}
export interface PerSnapshot {
  ofSnapshot: (snapshot: Snapshot, emit: Emit, settings: MetricSettings) => void;
}
export type Metric = { name: string; help: string } & (PerRow | PerSnapshot);
