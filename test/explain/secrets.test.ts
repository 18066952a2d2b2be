// Plants secrets wherever a template or a Pod can hold one, and looks for them in everything that is written.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { apiServer } from '../support/api-server.ts';
import { at, EPOCH, family, listOf } from '../support/objects.ts';
import { check, serve } from '../support/program.ts';
import { until } from '../support/until.ts';
import { STALLED } from './rows.ts';

/** Every secret holds this, which no escaping would alter. */
const MARK = 'hunter2';
const secret = fc
  .tuple(fc.string({ maxLength: 6 }), fc.string({ maxLength: 6, unit: 'grapheme' }))
  .map((ends) => ends.join(MARK));

const COMMAND_LINES = [
  (text) => `kubectl set env deploy/web PASSWORD=${text} --record=true`,
  (text) => `helm upgrade --set db.password=${text}`,
  (text) => `sudo kubectl set env deploy/web PW=${text}`,
];
const REFUSALS = [
  (text) =>
    `Pod "web-a" is invalid: spec.containers[0].env[0].name: Invalid value: ${JSON.stringify(text)}: bad`,
  (text) => `admission webhook "policy.example" denied the request: PASSWORD is set to ${text}`,
];

const exec = (text) => ({ exec: { command: ['sh', '-c', text] } });
const httpGet = (text) => ({
  httpGet: { port: 80, path: `/?key=${text}`, host: text, httpHeaders: [{ name: 'Key', value: text }] },
});
/** Each puts a text in a container, or in its template. */
const PLACES = [
  (text) => ({ container: { env: [{ name: 'PASSWORD', value: text }] } }),
  (text) => ({ container: { env: [{ name: 'A].image', value: text }] } }),
  (text) => ({ container: { image: `ci:${text}@registry.example/web` } }),
  (text) => ({ container: { args: [`--password=${text}`] } }),
  (text) => ({ container: { command: [text], workingDir: text } }),
  (text) => ({ container: { livenessProbe: exec(text), readinessProbe: httpGet(text) } }),
  (text) => ({ container: { lifecycle: { postStart: exec(text), preStop: httpGet(text) } } }),
  (text) => ({ metadata: { annotations: { 'checksum/config': text, 'x].image': text } } }),
  (text) => ({ metadata: { annotations: { 'kubectl.kubernetes.io/restartedAt': text } } }),
  (text) => ({ spec: { initContainers: [{ name: 'init', image: 'init:1', args: [text] }] } }),
  (text) => ({ spec: { volumes: [{ name: 'keys', csi: { volumeAttributes: { password: text } } }] } }),
];
const ended = (reason, message) => ({
  terminated: { reason, message, exitCode: 1, startedAt: at(800), finishedAt: at(805) },
});
const STATES = [
  (text) => ({ state: ended('Error', text), lastState: ended('Error', text) }),
  (text) => ({ state: ended('StartError', `exec: "${text}": not found`) }),
  (text) => ({ state: { waiting: { reason: 'CrashLoopBackOff' } }, lastState: ended('OOMKilled', text) }),
  ...['ErrImagePull', 'CreateContainerError', 'RunContainerError', 'PostStartHookError'].map(
    (reason) => (message) => ({ state: { waiting: { reason, message } } }),
  ),
];

/** A stalled release for each place. The secret is changed, added or removed by it. */
const fleet = fc.tuple(
  ...PLACES.map((place, index) =>
    fc
      .record({ old: secret, current: secret, absent: fc.constantFrom(null, null, 'old', 'current') })
      .filter(({ old, current }) => old !== current)
      .map((texts) => release(index, place, texts)),
  ),
);

function release(index, place, texts) {
  const name = `app-${index}`;
  const [state, commandLine] = [STATES, COMMAND_LINES].map((all) => all[index % all.length]);
  const annotations = {
    'kubectl.kubernetes.io/last-applied-configuration': texts.current,
    'kubernetes.io/change-cause': commandLine(texts.current),
  };
  const [deployment, old, current] = family({ ...STALLED, name, metadata: { annotations } });
  current.metadata.annotations['kubernetes.io/change-cause'] = annotations['kubernetes.io/change-cause'];
  // Each refusal is given once on a Deployment, and once on its set alone.
  const refusal = REFUSALS[index >> 1]?.(texts.current);
  if (refusal) {
    const { status } = index % 2 ? current : deployment;
    (status.conditions ??= []).push({ type: 'ReplicaFailure', status: 'True', message: refusal });
  }
  for (const object of [deployment, old, current]) {
    const side = object === old ? 'old' : 'current';
    const { container, metadata, spec } = side === texts.absent ? {} : place(texts[side]);
    const { template } = object.spec;
    Object.assign(template.spec.containers[0], container);
    Object.assign(template.metadata, metadata);
    Object.assign(template.spec, spec);
  }
  const { namespace, uid, labels } = current.metadata;
  const pod = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, namespace, labels, annotations, ownerReferences: [{ uid, controller: true }] },
    spec: current.spec.template.spec,
    status: {
      startTime: at(600),
      message: texts.current,
      containerStatuses: [{ name, restartCount: 5, ...state(texts.current) }],
    },
  };
  return [deployment, old, current, pod];
}

async function fromExporter(args) {
  const exporter = await serve(args);
  const rows = await until('the closer look', async () => {
    const { deployments } = await exporter.census();
    return (
      deployments.every(({ tags, changes }) => tags.includes('failing') && changes?.length > 0) && deployments
    );
  });
  const paths = [
    '/',
    '/metrics',
    '/rollouts',
    '/api/v1/census',
    '/api/v1/rollouts',
    ...rows.map(({ name }) => `/deployments/shop/${name}`),
  ];
  const answers = await Promise.all(paths.map((path) => exporter.get(path)));
  expect(answers.map(({ status }) => status)).toEqual(paths.map(() => 200));
  return [...answers.map(({ text }) => text), (await exporter.stop()).stderr];
}

async function fromCheck(args, stdin, code = 1) {
  const result = await check(args, { stdin });
  expect(result.code).toBe(code);
  return [result.stdout, result.stderr];
}

test('no secret is in any output or log', { timeout: 120_000 }, () =>
  fc.assert(
    fc.asyncProperty(fleet, async (releases) => {
      const dump = listOf(releases.flat());
      const api = await apiServer(releases.flat());
      api.now = () => EPOCH + 840_000;
      const common = ['--pods', '--log.level=debug'];
      const [live, file] = [api.args, ['--from-file', '-']].map((args) => [...args, ...common]);
      const texts = await fromExporter(live);
      for (const format of ['line', 'table', 'json', 'markdown'])
        for (const args of [live, file, [...live, '--wait', '-f', '-']])
          texts.push(...(await fromCheck([...args, '-o', format], dump)));
      // Input that is refused is not quoted either.
      const cut = dump.slice(0, dump.lastIndexOf(MARK) + MARK.length);
      for (const args of [file, [...live, '--wait', '-f', '-']])
        texts.push(...(await fromCheck(args, cut, 2)));

      expect(texts.join('\n')).toContain('env PASSWORD');
      for (const shown of [
        '"changeCause":"helm upgrade …"',
        '"changeCause":"sudo kubectl set env deploy/web …"',
        '***@registry.example/web',
        'env[0].name: Invalid value …',
        'denied the request …',
      ])
        expect(texts.join('\n')).toContain(shown);
      expect(texts.flatMap((text) => text.split('\n')).filter((line) => line.includes(MARK))).toEqual([]);
    }),
    { seed: 11, numRuns: 5, endOnFailure: true },
  ),
);
