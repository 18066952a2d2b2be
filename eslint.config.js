import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';
import noCycle from './scripts/no-cycle.js';

// What each folder of src/ may import besides itself, types included.
const layers = { text: [], model: ['text'], kube: ['text', 'model'] };
const stages = ['status', 'history', 'advice', 'track'];
for (const [index, stage] of stages.entries()) layers[stage] = ['text', 'model', ...stages.slice(0, index)];
const core = ['text', 'model', ...stages];
Object.assign(layers, {
  words: core,
  refresh: [...core, 'kube'],
  gate: [...core, 'words', 'kube', 'refresh'],
  views: [...core, 'words', 'refresh', 'gate'],
  metrics: [...core, 'words', 'kube', 'refresh'],
  http: [...core, 'refresh', 'views'],
  cli: [...core, 'words', 'kube', 'refresh', 'gate', 'views', 'metrics', 'http'],
});
const homes = {
  '@kubernetes/client-node': 'kube',
  'prom-client': 'metrics',
  fastify: 'http',
  commander: 'cli',
};

const importRules = Object.entries(layers).map(([layer, allowed]) => ({
  files: [`src/${layer}/**/*.ts`],
  rules: {
    'no-restricted-imports': [
      'error',
      {
        paths: Object.keys(homes).filter((name) => homes[name] !== layer),
        patterns: [
          ...Object.keys(layers)
            .filter((other) => other !== layer && !allowed.includes(other))
            .map((other) => ({ group: [`../**/${other}/**`] })),
          ...(['model', ...stages].includes(layer) ? [{ group: ['node:*'] }] : []),
        ],
      },
    ],
  },
}));

export default defineConfig(
  { ignores: ['dist', '.tools', '**/node_modules', '**/*.generated.ts'] },
  js.configs.recommended,
  { files: ['**/*.ts'], extends: [ts.configs.recommended] },
  { languageOptions: { globals: globals.node } },
  { files: ['src/views/page/assets/*.js'], languageOptions: { globals: globals.browser } },
  {
    files: ['src/**/*.ts'],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { own: { rules: { 'no-cycle': noCycle } } },
    rules: {
      'own/no-cycle': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
    },
  },
  { files: ['src/*/**/*.ts'], rules: { 'no-restricted-globals': ['error', 'process', 'console'] } },
  importRules,
);
