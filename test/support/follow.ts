// Feeds lists to `step`, as one process would.
import { pairOf } from '../../src/history/revision.ts';
import { serverClock } from '../../src/kube/server-clock.ts';
import { snapshotRenderer } from '../../src/metrics/snapshot-text.ts';
import { eventsBetween } from '../../src/track/events.ts';
import { step, stepWithTemplates } from '../../src/track/step.ts';
import { rowJson } from '../../src/views/json.ts';

const SETTINGS = { stallAfter: 600_000 };
const processOf = new WeakMap();

/** `list` takes a listing and `{ from, to, offset }`, or null for a dump, and gives the rows. */
export function follower(settings = {}) {
  const process = { rows: new Map(), events: [], settings: { ...SETTINGS, ...settings } };
  const [live, dump] = [serverClock(true), serverClock(false)];
  return {
    events: process.events,
    list({ families, dumpedAt = null }, time) {
      const { from = 0, to = from, offset = 0 } = time ?? {};
      const list = (time === null ? dump : live)({ dumpedAt, clockOffset: offset }, { from, to, wall: to });
      list.afterFailure = time?.missed;
      return families.map((family) => {
        const before = list.isDump ? undefined : process.rows.get(family.deployment.uid);
        return keep(process, step(before, family, list, process.settings));
      });
    },
  };
}

function keep(process, row) {
  const { uid } = row.status.deployment;
  process.events.push(...eventsBetween(process.rows.get(uid), row));
  process.rows.set(uid, row);
  processOf.set(row, process);
  return row;
}

const SYMPTOMS = {
  image_pull: 'no_such_image',
  container_config: 'missing_object',
  out_of_memory: 'killed_for_memory',
  crash_loop: 'exited',
  unschedulable: 'no_node_fits',
  not_ready: 'probe_not_passed',
  starting: 'being_created',
};
const ONE_POD = {
  container: 'checkout',
  pods: 1,
  nodes: 1,
  restarts: 0,
  node: null,
  worksElsewhere: null,
  joinedAt: null,
  build: null,
  pod: { name: 'checkout-x', uid: 'x', volumes: [] },
};
const causeOf = (cause, now) =>
  cause ? { ...ONE_POD, since: now, notBefore: now, symptom: SYMPTOMS[cause.reason], ...cause } : null;

/** The same row once a closer look has found this. Its follower goes on from there. */
export function looked(row, { cause, earlierCause, failing = false, failingSince = null, changes, ...more }) {
  const process = processOf.get(row);
  process.settings.pods = true;
  const { reads = [], earlierReads = reads } = more;
  const { list, deployment } = row.status;
  const diagnosis = {
    ...{
      readsPods: true,
      due: true,
      readAt: list.to,
      triedAt: list.to,
      failure: null,
      events: null,
      unreadySince: null,
    },
    ...{ cause: causeOf(cause, list.to), earlierCause: causeOf(earlierCause, list.to) },
    ...{ failing, failingSince, crashes: more.crashes ?? (failing ? { app: {} } : {}) },
  };
  const comparison = changes ? { changes, reads, earlierReads } : null;
  const diagnosed = stepWithTemplates({ ...row, diagnosis }, { pair: '', comparison: null });
  const pair = pairOf(diagnosed.advice.baseline?.name, deployment.template) ?? '';
  return keep(process, stepWithTemplates(diagnosed, { pair, comparison }));
}

/** A row as `/api/v1/census` gives it. */
export const shown = (row) => rowJson(row, []);

export const renderSnapshot = (snapshot, settings) => [...snapshotRenderer(settings)(snapshot)].join('');
