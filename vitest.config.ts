import { defineConfig } from 'vitest/config';

/** These mostly wait out real time, such as the 90 s after which a pull error is `failing`, so they run side by side. */
const WAITING = ['walkthrough', 'gate-workloads', 'gate', 'blame', 'outages'].map(
  (name) => `test/e2e/${name}.test.ts`,
);

const E2E = {
  globalSetup: 'test/e2e/harness/setup.ts',
  maxConcurrency: 20,
  testTimeout: 420_000,
  hookTimeout: 420_000,
  expect: { poll: { timeout: 45_000, interval: 200 } },
};

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: ['test/e2e/**'],
          testTimeout: 30_000,
          // No test mocks a module, so each worker loads the source once.
          isolate: false,
          maxWorkers: '100%',
          sequence: { groupOrder: 1 },
        },
      },
      {
        test: {
          ...E2E,
          name: 'e2e',
          include: ['test/e2e/**/*.test.ts'],
          exclude: ['**/node_modules/**', ...WAITING],
          // Each file runs its own control plane, and the stall tests watch real deadlines.
          maxWorkers: 1,
          sequence: { groupOrder: 3 },
        },
      },
      { test: { ...E2E, name: 'e2e-waiting', include: WAITING, maxWorkers: 3, sequence: { groupOrder: 2 } } },
    ],
  },
});
