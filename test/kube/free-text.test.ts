import { expect, test } from 'vitest';
import { LONGEST_TEXT, safeChangeCause, safeImage, safeMessage } from '../../src/text/secrets.ts';
import { family, listingOf } from '../support/objects.ts';

const DIGEST = `@sha256:${'ab'.repeat(32)}`;

test.each([
  ['helm upgrade web --set db.password=x', 'helm upgrade web …'],
  ['sudo kubectl set env deploy/web PW=x', 'sudo kubectl set env deploy/web …'],
  ['oc --token x edit deploy/web', 'oc …'],
  ['k patch deploy web -p {"a":"x"}', 'k patch deploy web …'],
  ['deploy "-p" x', 'deploy …'],
  ['deploy.sh \\\n\t--password x', 'deploy.sh \\ …'],
  ['["helm","--password","x"]', '…'],
  ['PW=x make deploy', '…'],
  ['kubectl apply https://ci:x@git.example/web.yaml', 'kubectl apply …'],
])('the change cause %j is cut to %j', (whole, kept) => expect(safeChangeCause(whole)).toBe(kept));

test.each(['Faster search - by ann@example.com', 'oc-proxy: a new port', `Pin web:1${DIGEST}`])(
  'the change cause %j is kept',
  (whole) => expect(safeChangeCause(whole)).toBe(whole),
);

test.each([
  ['ci:x@host/web', '***@host/web'],
  ['token@host:5000/web:1', '***@host:5000/web:1'],
  ['https://ci:a/b@c@host/web', '***@host/web'],
  [`ci:x@host/web${DIGEST}`, `***@host/web${DIGEST}`],
  ['ci:x@sha256:5000/web', '***@sha256:5000/web'],
  ['ci:x@shared.example/web', '***@shared.example/web'],
  [`host:5000/web:1${DIGEST}`, `host:5000/web:1${DIGEST}`],
])('the image %j is shown as %j', (whole, kept) => expect(safeImage(whole)).toBe(kept));

test('a login that is longer than any image is hidden too', () => {
  expect(safeImage(`ci:${'x'.repeat(250_000)}@host/web`)).toBe('***@host/web');
});

test.each([
  ['Pod "a" is invalid: spec.hostname: Invalid value', ': "x\\": y": must be a label'],
  [
    'Pod "a" is invalid: [spec.containers[0].env[0]: Invalid value',
    ': core.EnvVar{Value:"x"}: bad, spec.b: bad]',
  ],
  ['Pod "a" is invalid: spec.dnsPolicy: Unsupported value', ': "x": supported values: "None"'],
  ['Pod "a" is invalid: spec.volumes[1].name: Duplicate value', ': "x"'],
  ['Pod "a" is invalid: spec.containers[0].volumeMounts[0].name: Not found', ': "x"'],
  ['admission webhook "policy.example" denied the request', ':\n\nPW is x'],
  [`pods "a" is forbidden: ValidatingAdmissionPolicy 'p' with binding 'b' denied request`, ': PW is x'],
  ['pods "a" is forbidden: image policy webhook backend denied one or more images', ': ci:x@host/web'],
  ['Pod in version "v1" cannot be handled', ' as a Pod: near "x"'],
])('a refusal ends after %j', (kept, rest) => expect(safeMessage(kept + rest)).toBe(`${kept} …`));

test.each([
  'pods "a" is forbidden: exceeded quota: limits, requested: pods=1, used: pods=4, limited: pods=4',
  'pods "a" is forbidden: error looking up service account shop/web: serviceaccount "web" not found',
])('the refusal %j is kept', (whole) => expect(safeMessage(whole)).toBe(whole));

test('no free text enters the model at its full length', () => {
  const long = 'oc.'.repeat(83_000);
  const items = family({ version: long, sets: { v1: [4, 4, 4, { history: '1,'.repeat(125_000) }] } });
  for (const { metadata, spec, status } of items) {
    const keys = [
      'kubernetes.io/change-cause',
      'meta.helm.sh/release-name',
      'meta.helm.sh/release-namespace',
    ];
    metadata.annotations = { ...metadata.annotations, ...Object.fromEntries(keys.map((key) => [key, long])) };
    spec.template.spec.containers[0].image = long;
    status.conditions = [{ type: 'ReplicaFailure', status: 'True', reason: long, message: long }];
  }
  const lengths = [];
  JSON.stringify(listingOf(items).families, (_, value) => (lengths.push(value?.length ?? 0), value));
  expect(Math.max(...lengths)).toBe(LONGEST_TEXT);
});
