import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';
import * as imports from './scripts/import-rules.js';

const SOCKETS = '^((node:)?(dgram|tls|https?|http2|dns(/.*)?|child_process)|undici(/.*)?|dns2(/.*)?)$';
const NET = '^(node:)?net$';
const FILES = '^(node:)?fs(/|$)';

const NO_SOCKETS = [{ regex: SOCKETS }, { regex: NET, allowImportNames: ['isIP', 'isIPv4', 'isIPv6'] }];

/** Keeps these files from importing modules of Node.js or of a package. */
function forbid(files, patterns) {
  // no-restricted-imports does not see import().
  const calls = patterns.map(({ regex }) => ({
    selector: `:matches(ImportExpression, TSImportType)[source.value=/${regex.replaceAll('/', '\\x2f')}/]`,
    message: 'This folder may not import that.',
  }));
  const computed = {
    selector: 'ImportExpression[source.type!="Literal"]',
    message: 'Name the module in plain quotes, so that the import rules see it.',
  };
  return {
    files,
    ignores: ['src/input/import-file.ts'],
    rules: {
      'no-restricted-imports': ['error', { patterns }],
      'no-restricted-syntax': ['error', ...calls, computed],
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
    files: ['src/**/*.ts', 'checks/**/*.ts', 'test/site/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
    },
  },

  {
    files: ['src/**/*.ts', 'checks/**/*.ts'],
    plugins: { imports },
    rules: {
      complexity: ['error', 15],
      'imports/layers': 'error',
      'imports/groups': 'error',
      'imports/no-circles': 'error',
    },
  },
  // Only probes open sockets. Only they, input/, engine/ and cli/ touch files. A later line overrides an earlier one.
  forbid(['src/**', 'checks/**'], [...NO_SOCKETS, { regex: FILES }]),
  forbid(['src/{input,engine,cli}/**'], NO_SOCKETS),
  forbid(['src/probes/**'], []),
  // A judge that shared the product's code would share its mistakes.
  {
    files: ['test/lab/agreement/**'],
    rules: { 'no-restricted-imports': ['error', { patterns: [{ regex: '/(src|checks)/' }] }] },
  },
  {
    files: ['checks/**'],
    rules: {
      'no-restricted-properties': [
        'error',
        { property: 'isOutside', message: 'Set mayBeOurPath on the finding, and the engine decides.' },
      ],
    },
  },
);
