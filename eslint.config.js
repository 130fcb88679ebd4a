import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

const SOCKETS = '^((node:)?(dgram|tls|https?|http2|dns(/.*)?|child_process)|undici(/.*)?|dns2(/.*)?)$';
const NET = '^(node:)?net$';
const FILES = '^(node:)?fs(/|$)';

/** Imports run one way, and only probes open sockets. */
function layer(files, ...forbidden) {
  const opensSockets = files.includes('probes');
  const patterns = [
    ...forbidden.map((regex) => ({ regex })),
    ...(opensSockets
      ? []
      : [{ regex: SOCKETS }, { regex: NET, allowImportNames: ['isIP', 'isIPv4', 'isIPv6'] }]),
  ];
  // no-restricted-imports does not see import().
  const calls = patterns.map(({ regex }) => ({
    selector: `:matches(ImportExpression, TSImportType)[source.value=/${regex.replaceAll('/', '\\x2f')}/]`,
    message: 'This layer may not import that.',
  }));
  const computed = {
    selector: 'ImportExpression[source.type!="Literal"]',
    message: 'Name the module in plain quotes, so that the import rules see it.',
  };
  return {
    files: [files],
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

  layer('src/model/**', '^\\.\\./', FILES),
  layer('src/model/keys/**', '^\\.\\./\\.\\./', FILES),
  layer('src/parsers/**', '^\\.\\./(?!model/)', FILES),
  layer('src/input/**', '/(probes|engine|report|cli|checks)/|/(api|built-in)\\.js'),
  layer('src/probes/**', '/(input|engine|report|cli|checks)/|/(api|built-in)\\.js'),
  layer('src/report/**', '/(input|probes|engine|cli|checks)/', FILES),
  layer('src/engine/**', '/(report|cli)/'),
  layer('src/cli/**'),
  layer('checks/**', '/src/(?!(api|built-in)\\.js$|model/|parsers/)', FILES),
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
