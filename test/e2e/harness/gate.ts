// What the tests of the gate share.
import { expect } from 'vitest';
import { startProgram } from './exporter.ts';

export const ended = (code, pattern) => ({ code, stderr: expect.stringMatching(pattern) });

export function gateOn(cluster) {
  return {
    /** Starts a gate, which does not soak unless it is told to. `says` waits for a line of its progress. */
    gate(namespace, args = [], input?) {
      const common = ['--kubeconfig', cluster.reader.kubeconfig, '--wait', '--interval=500ms', '--soak=0s'];
      const program = startProgram(['check', ...common, ...(namespace ? ['-n', namespace] : []), ...args], {
        input,
      });
      return { ...program, says: (text) => program.ready(() => program.output.stderr.includes(text)) };
    },
    apply: (namespace, input, ...more) =>
      cluster.kubectl(['-n', namespace, 'apply', '-f-', ...more], { input }),
  };
}
