import assert from 'node:assert/strict';
import { Linter } from 'eslint';
import typescript from 'typescript-eslint';
import config from '../../eslint.config.js';

const LAYERS = [
  { files: ['**/*.ts'], languageOptions: { parser: typescript.parser } },
  ...config.filter(({ rules }) => rules?.['no-restricted-imports']),
];
const isRefused = (file, code) => new Linter().verify(code, LAYERS, file).some(({ ruleId }) => ruleId);

describe('the import rules', () => {
  for (const [file, allowed, refused] of [
    [
      'checks/dns/a.ts',
      '../../src/api.js ../../src/built-in.js ../../src/model/images.js ../../src/parsers/pem.js',
      'net node:net fs node:fs/promises dns/promises tls undici ../../src/probes/tcp.js',
    ],
    ['src/parsers/a.ts', '../model/images.js ./pem.js node:crypto', 'fs net ../input/files.js ../api.js'],
    ['src/model/a.ts', './images.js', 'fs net ../parsers/pem.js'],
    ['src/input/a.ts', 'fs ../parsers/pem.js', 'net child_process ../probes/tcp.js ../built-in.js'],
    ['src/probes/a.ts', 'net fs ../parsers/pem.js', '../engine/round.js ../built-in.js'],
  ]) {
    it(`hold for ${file}, however a module is imported`, () => {
      const modules = `${allowed} ${refused}`.split(' ');
      for (const form of ["import * as a from '%';", "await import('%');", "type A = import('%').A;"]) {
        const found = modules.filter((name) => isRefused(file, form.replace('%', name)));
        assert.equal(found.join(' '), refused, form);
      }
    });
  }

  it('let any layer ask whether text is an address', () => {
    assert.equal(isRefused('src/model/a.ts', "import { isIP } from 'node:net';"), false);
  });

  it('refuse a module name that they cannot read', () => {
    assert.equal(isRefused('checks/dns/a.ts', 'await import(`net`);'), true);
  });
});
