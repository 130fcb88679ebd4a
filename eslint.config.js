import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

const SOCKETS = '^(node:(dgram|tls|https?|http2|dns.*|child_process)|undici.*|dns2)$';
const FILES = '^node:fs';

/** Imports run one way, and only probes open sockets. */
function layer(files, ...forbidden) {
  const opensSockets = files.includes('probes');
  const patterns = [...forbidden, ...(opensSockets ? [] : [SOCKETS])].map((regex) => ({ regex }));
  const paths = opensSockets ? [] : [{ name: 'node:net', allowImportNames: ['isIP', 'isIPv4', 'isIPv6'] }];
  return {
    files: [files],
    rules: {
      'no-restricted-imports': ['error', { patterns, paths }],
      'no-restricted-globals': ['error', 'fetch', 'WebSocket'],
    },
  };
}

export default defineConfig(
  { ignores: ['dist', 'build'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: 'error' } },
  { files: ['test/**', '**/*.test.js'], languageOptions: { globals: globals.mocha } },
  {
    files: ['src/**/*.ts', 'checks/**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
    },
  },

  layer('src/model/**', '^\\.\\./', FILES),
  layer('src/input/**', '/(probes|engine|report|cli|checks)/|/api\\.js'),
  layer('src/probes/**', '/(input|engine|report|cli|checks)/|/api\\.js'),
  layer('src/report/**', '/(input|probes|engine|cli|checks)/', FILES),
  layer('src/engine/**', '/(report|cli)/'),
  layer('src/cli/**'),
  layer('checks/**', '/src/(?!api\\.js$)', FILES),
);
