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

/** It may read nothing but the row, since its lines are kept with that. They also get `namespace` and `deployment`, and with `copiesLabels` those of --deployment-labels. */
export interface PerRow {
  ofRow: (row: Row, emit: Emit) => void;
  copiesLabels?: boolean;
}
export interface PerSnapshot {
  ofSnapshot: (snapshot: Snapshot, emit: Emit, settings: MetricSettings) => void;
  /** Without this, its snapshot has only the rows that are active. */
  countsAll?: boolean;
}
export type Metric = { name: string; help: string } & (PerRow | PerSnapshot);
