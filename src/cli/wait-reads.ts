// What a gate reads besides the census: the specs of its workloads, their Pods, and the Events of Jobs that have gone.
import { arrivalOf } from '../gate/arrival.js';
import type { Poll } from '../gate/follow.js';
import { manifestOf, nameOf, type Goal, type Manifest } from '../gate/goal.js';
import { LATELY, unfinishedPods, type GoneJob } from '../gate/job.js';
import { seeDeployment, seeWorkload, type Seen } from '../gate/kinds.js';
import { hasRolledOut } from '../history/state.js';
import { asReadError, ReadError, type Source } from '../kube/source.js';
import { groups } from '../model/groups.js';
import type { ClusterEvent } from '../model/event.js';
import type { Pod } from '../model/pod.js';
import type { Workload } from '../model/workload.js';
import type { Snapshot } from '../refresh/snapshot.js';
import { diagnose } from '../status/cause.js';
import { withAnswer } from '../status/diagnosis.js';
import { answerIn } from '../status/warnings.js';
import type { Row } from '../track/row.js';

type Reads = Omit<Poll, 'from' | 'at' | 'snapshot'>;
/** It reads after the census. The function that it gives takes the rows as the closer look has left them. */
export type ReadWorkloads = (
  snapshot: Snapshot,
  signal: AbortSignal,
) => Promise<(rows: readonly Row[]) => Reads>;
type Spec = Pick<Seen, 'workload' | 'arrival'>;
/** Gives null if the read failed, or is turned off. */
type Attempt = <T>(read: (signal: AbortSignal) => Promise<T>, of?: 'pods' | 'events') => Promise<T | null>;

/** Keeps a selector within what proxies accept. */
const SETS_IN_A_LIST = 40;
/** These run their own hooks only on some occasions, and wait for them. */
const RUNS_HOOKS = /^(?:helm|argocd)/;

/** `scopes` is where to look for a manifest that names no namespace. */
export function workloadReader(source: Source, goal: Goal, scopes: readonly string[]): ReadWorkloads {
  const started = performance.now();
  /** The last that was seen of each workload, by name. */
  const last = new Map<string, Seen>();

  function seeArrival(workload: Workload): Spec {
    const fields = manifestOf(workload, goal)?.fields;
    return { workload, arrival: fields ? arrivalOf(fields, workload, goal.ignored) : null };
  }

  /** A spec that has arrived is not read again until its generation changes. */
  function arrived({ status: { deployment } }: Row): Spec | null {
    const { workload, arrival } = last.get(nameOf(deployment)) ?? {};
    return workload && isSame(workload, deployment) && arrival?.differences.length === 0
      ? { workload, arrival }
      : null;
  }

  async function seeOther(workload: Workload, now: number, attempt: Attempt): Promise<Seen> {
    const seen = { ...seeWorkload(workload, manifestOf(workload, goal)), ...seeArrival(workload) };
    const isJob = workload.kind === 'Job';
    const runs = isJob ? seen.state !== 'done' : workload.status.observedGeneration >= workload.generation;
    const read = runs && (await attempt((signal) => source.workloadPods(workload, signal), 'pods'));
    if (!read) return seen;
    const before = last.get(nameOf(workload));
    const current = read.filter(({ isCurrent }) => isCurrent);
    const diagnosis = diagnose(isJob ? unfinishedPods(current) : current, now, before?.diagnosis?.crashes);
    const { cause } = diagnosis;
    const warningsOf = ({ name, uid }: Pick<Pod, 'name' | 'uid'>): Promise<ClusterEvent[] | null> =>
      attempt(
        (signal) => source.events(workload.namespace, { kind: 'Pod', name, uid, warningsOnly: true }, signal),
        'events',
      );
    if (cause?.question)
      diagnosis.cause = withAnswer(cause, answerIn((await warningsOf(cause.pod)) ?? [], cause));
    const found: Seen = { ...seen, podList: read, diagnosis, tags: diagnosis.failing ? ['failing'] : [] };

    const gone =
      before?.podList?.filter(({ live, uid }) => live && !read.some((pod) => pod.uid === uid)) ?? [];
    // A Job that fails deletes the pods that were still being restarted.
    if (seen.state === 'failed') return { ...found, podList: [...read, ...gone] };
    // The other two delete an evicted pod at once, so only its Events tell it from a drained one. Else the counts decide.
    const warnings = await Promise.all((before?.finished ? gone : []).map(warningsOf));
    const wereDrained = warnings.every((events) => events?.every(({ reason }) => reason !== 'Evicted'));
    return wereDrained ? found : { ...found, podList: null };
  }

  async function traceJob(manifest: Manifest, now: number, attempt: Attempt): Promise<GoneJob | null> {
    const seen = [...last.values()].find(({ object }) => manifestOf(object, goal) === manifest);
    const isOtherSpec = !!seen?.arrival?.differences.length;
    const mayHaveEndedUnseen = seen && !isOtherSpec ? seen.state !== 'done' : manifest.ttl < LATELY;
    if (manifest.isHook || !mayHaveEndedUnseen) return null;
    const namespace = seen?.object.namespace ?? manifest.namespace ?? scopes[0] ?? '';
    const all = await attempt((signal) => source.events(namespace, manifest, signal), 'events');
    const events = (all ?? []).filter(({ about }) => !isOtherSpec || about.uid !== seen.object.uid);
    return {
      namespace,
      events,
      gateBeganAt: Math.floor((now - (performance.now() - started)) / 1000) * 1000,
    };
  }

  /** Only Pods tell one that crashes during the soak from one that is drained. By the uid of their set. */
  async function soakedPods(rows: readonly Row[], attempt: Attempt): Promise<Map<string, Pod[]>> {
    const found = new Map<string, Pod[]>();
    if (goal.soak === 0 || !rows.every(hasRolledOut)) return found;
    const lists = groups(
      rows,
      (row, at) => `${row.status.deployment.namespace} ${Math.floor(at / SETS_IN_A_LIST)}`,
    );
    await Promise.all(
      lists.map(async (some) => {
        const sets = some.flatMap(({ status: { newSet } }) => (newSet?.podKeys ? newSet : []));
        const read = await attempt(
          (signal) => source.pods(some[0].status.deployment.namespace, sets, signal),
          'pods',
        );
        if (!read || read.cutShort) return;
        for (const { podKeys } of sets)
          found.set(
            podKeys?.uid ?? '',
            read.pods.filter(({ setUid }) => setUid === podKeys?.uid),
          );
      }),
    );
    return found;
  }

  return async (snapshot, signal) => {
    const failures: Poll['failures'][number][] = [];
    const attempt: Attempt = async (read, of) =>
      of && goal[of] === 'off'
        ? null
        : read(signal).catch((error: unknown) => {
            const late = new ReadError(
              'timeout',
              'The last list of the workloads got no answer.',
              'Check the API server.',
            );
            failures.push({
              failure: signal.aborted ? late : asReadError(error, 'Reading the workloads'),
              of,
            });
            return null;
          });
    const [present, unread] = [new Map<string, Seen>(), new Set<string>()];
    const [specs, goneJobs] = [new Map<string, Workload>(), new Map<string, GoneJob>()];

    const rows = snapshot.scopes.every(({ up }) => up) ? snapshot.rows : [];
    const stale = new Set(
      rows.filter((row) => !arrived(row)).map(({ status }) => manifestOf(status.deployment, goal)),
    );
    const wanted = [...goal.manifests.values()].filter(
      (one) => one.kind !== 'Deployment' || (one.fields && stale.has(one)),
    );
    const readKind = async (manifests: [Manifest, ...Manifest[]]): Promise<void> => {
      const [{ kind, namespace }] = manifests;
      const names = manifests.map(({ name }) => name);
      const lists = await attempt((signal) =>
        Promise.all(
          (namespace ? [namespace] : scopes).map((scope) => source.workloads(kind, scope, names, signal)),
        ),
      );
      const [workloads, now] = [
        lists?.flatMap((list) => list.workloads) ?? [],
        lists?.[0]?.now ?? Date.now(),
      ];
      const readOne = async (manifest: Manifest): Promise<void> => {
        const own = workloads.filter(
          (one) => one.name === manifest.name && manifestOf(one, goal) === manifest,
        );
        for (const workload of own)
          if (kind === 'Deployment') specs.set(nameOf(workload), workload);
          else if (!manifest.isHook || !RUNS_HOOKS.test(workload.writing.manager ?? ''))
            present.set(nameOf(workload), await seeOther(workload, now, attempt));
        const gone =
          kind === 'Job' && own.every(({ deleting }) => deleting) && (await traceJob(manifest, now, attempt));
        if (gone) goneJobs.set(nameOf(manifest), gone);
      };
      if (lists) await Promise.all(manifests.map(readOne));
      else for (const manifest of manifests) unread.add(nameOf(manifest));
    };
    const [pods] = await Promise.all([
      soakedPods(rows, attempt),
      ...groups(wanted, ({ kind, namespace }) => `${kind} ${namespace ?? ''}`).map(readKind),
    ]);

    return (looked) => {
      for (const row of looked) {
        const { deployment, newSet } = row.status;
        const name = nameOf(deployment);
        const workload = specs.get(name);
        const spec = workload && isSame(workload, deployment) ? seeArrival(workload) : arrived(row);
        // It changed between the two lists, or the second failed.
        if (!spec && !deployment.deleting && manifestOf(deployment, goal)?.fields) unread.add(name);
        present.set(name, {
          ...seeDeployment(row),
          ...spec,
          podList: pods.get(newSet?.podKeys?.uid ?? '') ?? null,
        });
      }
      for (const [name, seen] of present) last.set(name, seen);
      return { present, unread, goneJobs, failures };
    };
  };
}

function isSame(workload: Workload, { uid, generation }: Pick<Workload, 'uid' | 'generation'>): boolean {
  return workload.uid === uid && workload.generation === generation;
}
