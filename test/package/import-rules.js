import assert from 'node:assert/strict';
import { Linter } from 'eslint';
import typescript from 'typescript-eslint';
import config from '../../eslint.config.js';

const LAYERS = [
  { files: ['**/*.ts'], languageOptions: { parser: typescript.parser } },
  ...config.filter(({ rules }) => rules?.['no-restricted-imports'] || rules?.['imports/layers']),
];
const isRefused = (file, code) => new Linter().verify(code, LAYERS, file).some(({ ruleId }) => ruleId);

describe('the import rules', () => {
  for (const [file, allowed, refused] of [
    [
      'checks/dns/a.ts',
      '../../src/built-in.js ../../src/cluster/images.js ../../src/formats/pem.js ./lib/b.js ../shared/dns.js',
      'net node:net fs node:fs/promises dns/promises tls undici ../../src/probes/net/tcp.js ../lb/lib/b.js ../lb/api.js',
    ],
    ['checks/shared/a.ts', './dns.js', '../dns/lib/b.js'],
    [
      'src/formats/a.ts',
      '../util/lists.js ./pem.js node:crypto',
      'fs net ../input/files.js ../cluster/images.js ../api.js',
    ],
    ['src/util/a.ts', './lists.js', 'fs net ../formats/pem.js'],
    ['src/input/a.ts', 'fs ../formats/pem.js', 'net child_process ../probes/net/tcp.js ../built-in.js'],
    ['src/probes/a.ts', 'net fs ../formats/pem.js', '../engine/round.js ../built-in.js'],
    // These two close a circle: the first at once, the second through other files.
    ['src/built-in.ts', './api.js', '../checks/shared/findings.js ../checks/index.js'],
  ]) {
    it(`hold for ${file}, however a module is imported`, () => {
      const modules = `${allowed} ${refused}`.split(' ');
      for (const form of ["import * as a from '%';", "await import('%');", "type A = import('%').A;"]) {
        const found = modules.filter((name) => isRefused(file, form.replace('%', name)));
        assert.equal(found.join(' '), refused, form);
      }
    });
  }

  it("let a check import a probe's types, and not its code", () => {
    const from = "from '../../src/probes/net/tcp.js';";
    assert.equal(isRefused('checks/dns/a.ts', `import type { Dial } ${from}`), false);
    assert.equal(isRefused('checks/dns/a.ts', `import { type Dial } ${from}`), true);
  });

  it('let any layer ask whether text is an address', () => {
    assert.equal(isRefused('src/util/a.ts', "import { isIP } from 'node:net';"), false);
  });

  it('refuse a module name that they cannot read', () => {
    assert.equal(isRefused('checks/dns/a.ts', 'await import(`net`);'), true);
  });
});
