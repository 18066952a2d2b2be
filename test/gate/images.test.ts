import { expect, test } from 'vitest';
import { imageMatches, mayBeRewriteOf } from '../../src/gate/images.ts';

const [A, B] = ['a', 'b'].map((digit) => `sha256:${digit.repeat(64)}`);

test.each([
  ['reg.example/shop/web:2', 'reg.example/shop/web:2', true],
  ['reg.example/shop/web:2', 'reg.example/shop/web:1', false],
  ['reg.example/shop/web:2', 'reg.example/shop/web:2.1', false],
  ['nginx', 'docker.io/library/nginx:latest', true],
  ['nginx', 'nginx:1.27', false],
  ['localhost:5000/web', 'localhost:5000/web:latest', true],
  ['localhost:5000/web:2', 'localhost:5000/web', false],
  ['nginx:1.27', 'vendor/nginx:1.27', false],
  ['reg.example/shop/web:2', 'mirror.example/shop/web:2', false],
  ['reg.example/shop/web:2', 'reg.example/bank/web:2', false],
  ['reg.example/web:2', 'reg.example/old-web:2', false],
  // Digests.
  ['reg.example/web:2', `reg.example/web:2@${A}`, true],
  ['reg.example/web:2', `reg.example/web:1@${A}`, false],
  ['reg.example/web:2', `reg.example/web@${A}`, false],
  ['reg.example/web', `reg.example/web@${A}`, false],
  [`reg.example/web@${A}`, `mirror.example/flat-web:2@${A}`, true],
  [`reg.example/web:2@${A}`, `reg.example/web@${A}`, true],
  [`reg.example/web:2@${A}`, `reg.example/web:2@${B}`, false],
  [`reg.example/web:2@${A}`, 'reg.example/web:2', false],
])('%s, found as %s: %s', (expected, found, matches) => expect(imageMatches(expected, found)).toBe(matches));

test.each([
  ['reg.example/web:2', `mirror.example/web@${A}`, true],
  ['reg.example/web:2', 'mirror.example/flat-web:2', true],
  ['reg.example/web:2', `reg.example/web:1@${A}`, false],
  [`reg.example/web@${B}`, `reg.example/web@${A}`, false],
])('%s may have been rewritten to %s: %s', (expected, found, may) =>
  expect(mayBeRewriteOf(expected, found)).toBe(may),
);
