// What a gate reads besides the census: the templates of its Deployments, and its other workloads with their Pods.
import { diagnose } from '../status/cause.js';
import { needsTemplate, type Poll } from '../gate/follow.js';
import { manifestOf, nameOf, type Goal } from '../gate/goal.js';
import { seeWorkload } from '../gate/kinds.js';
import { statusOf, type Snapshot } from '../refresh/snapshot.js';
import { asReadError, ReadError, type Source } from '../kube/source.js';
import type { Row } from '../track/row.js';
import type { Failure } from '../model/objects.js';
import type { Workload, WorkloadKind } from '../model/workload.js';

type Reads = Pick<Poll, 'workloads' | 'diagnoses' | 'failures'>;
export type ReadWorkloads = (snapshot: Snapshot, signal: AbortSignal) => Promise<Reads>;

/** `scopes` is where to look for a manifest that names no namespace. */
export function workloadReader(
  source: Source,
  goal: Goal,
  scopes: readonly string[],
  readsPods: boolean,
): ReadWorkloads {
  /** Those that change only with their generation are not read again until then. */
  const deployments = new Map<string, Workload>();
  const diagnoses = new Map<string, ReturnType<typeof diagnose>>();
  const asShown = ({ status: { deployment } }: Row): Workload | undefined => {
    const known = deployments.get(nameOf(deployment));
    return known?.uid === deployment.uid && known.generation === deployment.generation ? known : undefined;
  };
  const others = [...goal.manifests.values()]
    .filter(({ kind }) => kind !== 'Deployment')
    .flatMap(({ kind, namespace, name }) =>
      (namespace === null ? scopes : [namespace]).map((scope) => ({ kind, scope, name })),
    );

  return async (snapshot, signal) => {
    const failures: Failure[] = [];
    const attempt = <T>(reading: Promise<T>): Promise<T | null> =>
      reading.catch((error: unknown) => {
        const late = new ReadError(
          'timeout',
          'The last list of the workloads got no answer.',
          'Check the API server.',
        );
        failures.push(signal.aborted ? late : asReadError(error, 'Reading the workloads'));
        return null;
      });

    const rows = snapshot.rows.filter((row) => needsTemplate(row, goal));
    const scopeOf = new Map(
      [...new Set(rows.map(({ status }) => status.deployment.namespace))].map((namespace) => [
        namespace,
        statusOf(snapshot, namespace),
      ]),
    );
    const unread = rows.flatMap((row) => {
      const { namespace, name } = row.status.deployment;
      const status = scopeOf.get(namespace);
      return status?.up && !asShown(row) ? { kind: 'Deployment' as const, scope: status.scope, name } : [];
    });
    const lists = await Promise.all(
      inLists([...unread, ...others]).map(({ kind, scope, names }) =>
        attempt(source.workloads(kind, scope, names, signal)),
      ),
    );
    const listed = lists.flatMap((list) => list ?? []);
    for (const workload of listed)
      if (workload.kind === 'Deployment') deployments.set(nameOf(workload), workload);
    const rest = listed.filter((workload) => workload.kind !== 'Deployment' && manifestOf(workload, goal));

    await Promise.all(
      (readsPods ? rest : []).map(async (workload) => {
        const [name, manifest] = [nameOf(workload), manifestOf(workload, goal)];
        const runs =
          workload.kind === 'Job'
            ? manifest && seeWorkload(workload, manifest, null).state === 'waiting'
            : workload.status.observedGeneration >= workload.generation;
        const read = runs ? await attempt(source.workloadPods(workload, signal)) : null;
        if (read)
          diagnoses.set(name, diagnose(read.pods, read.now ?? Date.now(), diagnoses.get(name)?.crashes));
        else diagnoses.delete(name);
      }),
    );
    const workloads = [...rows.flatMap((row) => asShown(row) ?? []), ...rest];
    return {
      workloads: new Map(workloads.map((workload) => [nameOf(workload), workload])),
      diagnoses,
      failures,
    };
  };
}

function inLists(
  objects: { kind: WorkloadKind; scope: string; name: string }[],
): { kind: WorkloadKind; scope: string; names: string[] }[] {
  const lists = new Map<string, { kind: WorkloadKind; scope: string; names: string[] }>();
  for (const { kind, scope, name } of objects) {
    const list = lists.get(`${kind} ${scope}`) ?? { kind, scope, names: [] };
    lists.set(`${kind} ${scope}`, list);
    list.names.push(name);
  }
  return [...lists.values()];
}
