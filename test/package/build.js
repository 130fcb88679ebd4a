// What the build leaves in dist/. Each run is offline.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import lock from '../../package-lock.json' with { type: 'json' };
import manifest from '../../package.json' with { type: 'json' };

const read = (path) => readFileSync(path, 'utf8');
const filesUnder = (directory, ending) =>
  readdirSync(directory, { recursive: true })
    .filter((name) => name.endsWith(ending))
    .map((name) => join(directory, name));

describe('the build', () => {
  it('keeps its code cache when copied, and drops it after an edit of the same length', () => {
    const copy = mkdtempSync(join(tmpdir(), 'dist-'));
    const start = `console.error(require(${JSON.stringify(join(copy, 'cli.cjs'))}).script.cachedDataRejected)`;
    const help = () => spawnSync(process.execPath, ['-', '--help'], { input: start, encoding: 'utf8' });
    try {
      cpSync('dist', copy, { recursive: true });
      assert.equal(help().stderr, 'false\n');
      const bundle = join(copy, 'command.cjs');
      writeFileSync(bundle, read(bundle).replaceAll('Finds what would break', 'FINDS WHAT WOULD BREAK'));
      assert.match(help().stdout, /FINDS WHAT WOULD BREAK/);
    } finally {
      rmSync(copy, { recursive: true });
    }
  });

  it('names the source files in a crash, wherever it is copied to', () => {
    const cwd = mkdtempSync(join(tmpdir(), 'dist-'));
    try {
      cpSync('dist', join(cwd, 'installed'), { recursive: true });
      cpSync('examples/configs/upi-proxy', cwd, { recursive: true });
      writeFileSync(join(cwd, 'ocp-preflight.config.yaml'), 'plugins: [./site.mjs]');
      writeFileSync(
        join(cwd, 'site.mjs'),
        "export default { id: 'site.a', offline: true, run: () => null.a };",
      );
      const command = ['installed/cli.cjs', '--offline', '--only', 'site.a', '--format', 'json'];
      const { results } = JSON.parse(spawnSync(process.execPath, command, { cwd, encoding: 'utf8' }).stdout);
      assert.match(results[0].evidence.join(), /^at site\.mjs:1,at src\/engine\/plugin-guard\.ts:\d+/);
    } finally {
      rmSync(cwd, { recursive: true });
    }
  });

  it('lists each bundled package in its SBOM, at the locked version', () => {
    const { bomFormat, metadata, components } = JSON.parse(read('dist/sbom.cdx.json'));
    assert.deepEqual([bomFormat, metadata.component.version], ['CycloneDX', manifest.version]);
    const listed = components.map(({ name, version }) => `${name}@${version}`);
    const mapped = filesUnder('dist', '.map')
      .flatMap((path) => JSON.parse(read(path)).sources)
      .flatMap((source) => /(?<=\.\.\/)(?:.*\/)?node_modules\/(?:@[^/]+\/)?[^/]+/.exec(source)?.[0] ?? [])
      .map((root) => root.replaceAll('../', ''))
      .map((root) => `${root.split('node_modules/').at(-1)}@${lock.packages[root].version}`);
    assert.ok(mapped.includes(`undici@${lock.packages['node_modules/undici'].version}`));
    assert.deepEqual(
      [...new Set(mapped)].filter((each) => !listed.includes(each)),
      [],
    );
    assert.deepEqual(listed, [...new Set(listed)]);
    assert.deepEqual(
      listed.filter((each) => /^(mocha|esbuild|typescript)@/.test(each)),
      [],
    );
    assert.deepEqual(
      components.filter(({ purl, licenses }) => !purl || !licenses),
      [],
    );
  });

  it('holds no path of the machine that made it', () => {
    const texts = ['js', '.map', '.json', '.cache'].flatMap((ending) => filesUnder('dist', ending));
    assert.deepEqual(
      texts.filter((path) => read(path).includes(`${process.cwd()}/`)),
      [],
    );
  });

  it('imports no package by an inner path', () => {
    const files = [...filesUnder('src', '.ts'), ...filesUnder('checks', '.ts'), 'scripts/bundle.js'];
    const source = files.map(read).join('');
    const imported = Object.keys(manifest.devDependencies).filter((name) =>
      [`'${name}/`, `node_modules/${name}/`].some((path) => source.includes(path)),
    );
    assert.deepEqual(imported, []);
  });
});
